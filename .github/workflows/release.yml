# docs/releasing.md tells how to publish.
name: release

on:
  push:
    # Whole versions only, so that a tag such as v1 can follow the releases for the action's users.
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  release:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write # The release and its files.
      packages: write # The image.
      id-token: write # The certificate of the signature.
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          # The newest patch: go.mod names the oldest, whose standard library lacks later security fixes.
          go-version: 1.26.x
          check-latest: true
          cache: false
      - uses: anchore/sbom-action/download-syft@v0.24.0
      - uses: sigstore/cosign-installer@v4.1.2
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          args: release --clean --timeout 50m
        env:
          GITHUB_TOKEN: ${{ github.token }}
          # The commit may also have the tag of a release candidate.
          GORELEASER_CURRENT_TAG: ${{ github.ref_name }}
          HOMEBREW_TAP_TOKEN: ${{ secrets.HOMEBREW_TAP_TOKEN }}
