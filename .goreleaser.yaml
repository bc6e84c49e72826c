version: 2

project_name: kwait

before:
  hooks:
    - packaging/completions

builds:
  - main: ./cmd/kwait
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/kwait/kwait/internal/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - files: [LICENSE, README.md, docs/*, completions/*]
    format_overrides:
      - goos: windows
        formats: [zip]

checksum:
  name_template: checksums.txt

nfpms:
  - formats: [deb, rpm]
    description: Waits until what was deployed to Kubernetes is ready, and says why when it is not.
    maintainer: The kwait authors
    license: Apache-2.0
    section: admin
    contents:
      # kubectl finds its plugins by name.
      - {src: kwait, dst: /usr/bin/kubectl-kwait, type: symlink}
      - {src: completions/kwait.bash, dst: /usr/share/bash-completion/completions/kwait}
      - {src: completions/kwait.fish, dst: /usr/share/fish/vendor_completions.d/kwait.fish}
      - {src: completions/kwait.zsh, dst: /usr/share/zsh/vendor-completions/_kwait, packager: deb}
      - {src: completions/kwait.zsh, dst: /usr/share/zsh/site-functions/_kwait, packager: rpm}
      - {src: LICENSE, dst: /usr/share/doc/kwait/copyright, packager: deb}
      - {src: LICENSE, dst: /usr/share/licenses/kwait/LICENSE, packager: rpm}

# KWAIT_IMAGE names the image, without a tag. With no registry to push to, use --skip=docker.
dockers:
  - goarch: amd64
    use: buildx
    image_templates: ["{{ .Env.KWAIT_IMAGE }}:{{ .Version }}-amd64"]
    build_flag_templates:
      - --platform=linux/amd64
      - --provenance=false
      - --label=org.opencontainers.image.version={{ .Version }}
      - --label=org.opencontainers.image.revision={{ .FullCommit }}
  - goarch: arm64
    use: buildx
    image_templates: ["{{ .Env.KWAIT_IMAGE }}:{{ .Version }}-arm64"]
    build_flag_templates:
      - --platform=linux/arm64
      - --provenance=false
      - --label=org.opencontainers.image.version={{ .Version }}
      - --label=org.opencontainers.image.revision={{ .FullCommit }}

docker_manifests:
  - name_template: "{{ .Env.KWAIT_IMAGE }}:{{ .Version }}"
    image_templates:
      - "{{ .Env.KWAIT_IMAGE }}:{{ .Version }}-amd64"
      - "{{ .Env.KWAIT_IMAGE }}:{{ .Version }}-arm64"

release:
  prerelease: auto
  # Named here, so that "goreleaser check" also passes in a clone with no remote.
  github:
    owner: '{{ envOrDefault "GITHUB_REPOSITORY_OWNER" "kwait" }}'
    name: kwait
