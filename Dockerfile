# Packs a static binary that is already built, by GoReleaser or with:
#   CGO_ENABLED=0 GOOS=linux go build ./cmd/kwait

# Manifests from https URLs, and some API servers, need the public authorities.
FROM --platform=$BUILDPLATFORM alpine:3.22 AS certificates

FROM scratch
LABEL org.opencontainers.image.title=kwait org.opencontainers.image.licenses=Apache-2.0
COPY --from=certificates /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY kwait /usr/bin/kwait
# A number, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["/usr/bin/kwait"]
