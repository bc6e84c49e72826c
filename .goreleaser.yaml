# docs/releasing.md tells how to publish, and how to try this file without publishing.
version: 2

project_name: kwait

env:
  # The repository that gets the release: the one that the workflow runs in. Every URL in a release follows from it.
  - REPOSITORY={{ envOrDefault "GITHUB_REPOSITORY" "kwait/kwait" }}
  - SERVER={{ envOrDefault "GITHUB_SERVER_URL" "https://github.com" }}
  # The registry that gets the image, and the image's name.
  - KO_DOCKER_REPO=ghcr.io/{{ envOrDefault "GITHUB_REPOSITORY" "kwait/kwait" | tolower }}

before:
  hooks:
    - packaging/stage {{ .Version }} {{ .Env.SERVER }}/{{ .Env.REPOSITORY }}/releases/download/{{ .Tag }}

builds:
  - main: ./cmd/kwait
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X {{ .ModulePath }}/internal/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  # install.sh finds these in checksums.txt by their names.
  - id: kwait
    name_template: kwait_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    files:
      - LICENSE
      - README.md
      - docs/*
      - {src: bin/release/completions/*, dst: completions}
    format_overrides:
      - goos: windows
        formats: [zip]
  # The name has no version, so that one URL always gives the latest.
  - id: helm-plugin
    name_template: helm-kwait
    meta: true
    files:
      - LICENSE
      - {src: bin/release/plugin.yaml, strip_parent: true}
      - {src: bin/release/install.sh, strip_parent: true}
      - {src: packaging/helm/install-hook.sh, strip_parent: true}
      - {src: packaging/helm/plugin.complete, strip_parent: true}

nfpms:
  - formats: [deb, rpm]
    description: &summary Wait until a deploy is ready, or say why it is not
    homepage: &homepage "{{ .Env.SERVER }}/{{ .Env.REPOSITORY }}"
    maintainer: The kwait authors
    license: Apache-2.0
    section: admin
    contents:
      # kubectl finds its plugins, and their completions, by name.
      - {src: kwait, dst: /usr/bin/kubectl-kwait, type: symlink}
      - {src: kwait, dst: /usr/bin/kubectl_complete-kwait, type: symlink}
      - {src: bin/release/completions/kwait.bash, dst: /usr/share/bash-completion/completions/kwait}
      - {src: bin/release/completions/kwait.fish, dst: /usr/share/fish/vendor_completions.d/kwait.fish}
      - {src: bin/release/completions/kwait.zsh, dst: /usr/share/zsh/vendor-completions/_kwait, packager: deb}
      - {src: bin/release/completions/kwait.zsh, dst: /usr/share/zsh/site-functions/_kwait, packager: rpm}
      - {src: LICENSE, dst: /usr/share/doc/kwait/copyright, packager: deb}
      - {src: LICENSE, dst: /usr/share/licenses/kwait/LICENSE, packager: rpm}

kos:
  # The base has no shell. It has the public certificate authorities, for manifests from https URLs.
  - base_image: cgr.dev/chainguard/static
    platforms: [linux/amd64, linux/arm64]
    bare: true
    tags: ["{{ .Version }}", "{{ if not .Prerelease }}latest{{ end }}"]
    # A number, so that Kubernetes can verify runAsNonRoot.
    user: 65532:65532
    creation_time: "{{ .CommitTimestamp }}"
    labels:
      org.opencontainers.image.title: kwait
      org.opencontainers.image.description: *summary
      org.opencontainers.image.licenses: Apache-2.0
      org.opencontainers.image.source: *homepage
      org.opencontainers.image.version: "{{ .Version }}"
      org.opencontainers.image.revision: "{{ .FullCommit }}"

krews:
  - ids: [kwait]
    homepage: *homepage
    short_description: *summary
    description: |
      Waits for manifests, an operator's resource, a Helm release or a commit.
      It follows each down to its pods, stops early on a rollout that cannot
      succeed, and names the cause. It only reads.
    # krew's index takes a plugin by a pull request. The manifest is a file of the release.
    skip_upload: true

homebrew_casks:
  - ids: [kwait]
    homepage: *homepage
    description: *summary
    completions:
      bash: completions/kwait.bash
      zsh: completions/kwait.zsh
      fish: completions/kwait.fish
    hooks:
      post:
        # The binary is not notarized, and macOS would refuse to start it while it is marked as a download.
        install: |
          system_command "/usr/bin/xattr", args: ["-dr", "com.apple.quarantine", staged_path.to_s] if OS.mac?
    repository:
      owner: "{{ dir .Env.REPOSITORY }}"
      name: homebrew-tap
      token: "{{ .Env.HOMEBREW_TAP_TOKEN }}"
    skip_upload: '{{ if isEnvSet "HOMEBREW_TAP_TOKEN" }}auto{{ else }}true{{ end }}'

sboms:
  - ids: [kwait]
    artifacts: archive
    env: [SYFT_CHECK_FOR_APP_UPDATE=false]

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: bin/release/install.sh

# There is no key: the signature's certificate names the workflow and the tag.
signs:
  - artifacts: checksum
    cmd: cosign
    signature: ${artifact}.sigstore.json
    args: [sign-blob, --yes, "--bundle=${signature}", "${artifact}"]

github_urls:
  download: "{{ .Env.SERVER }}"

release:
  prerelease: auto
  github:
    owner: "{{ dir .Env.REPOSITORY }}"
    name: "{{ base .Env.REPOSITORY }}"
  extra_files:
    - glob: bin/release/install.sh
    - glob: dist/krew/kwait.yaml
    - glob: dist/homebrew/Casks/kwait.rb
