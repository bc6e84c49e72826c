name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: lint, command: .ci/run lint}
          - {name: unit, command: .ci/run unit}
          - {name: cluster, command: .ci/run cluster}
          - {name: scripts, command: .ci/run scripts}
          - {name: demo, command: .ci/run demo}
          - {name: operators, command: make test-operators ARGOCD="$RUNNER_TEMP/argocd-linux-amd64"}
          - {name: release, command: make test-release}
          - {name: vulnerabilities, command: make vulncheck}
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          # The newest patch: go.mod names the oldest, whose standard library lacks later security fixes.
          go-version: 1.26.x
          check-latest: true
          # Its one cache would hold only what the quickest job compiles.
          cache: false
      - name: Cache the pinned programs and Go's builds
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/kwait-test
            ~/.cache/go-build
            ~/go/pkg/mod
          key: ${{ matrix.name }}-${{ runner.arch }}-${{ hashFiles('**/go.sum', 'test/programs/*.go') }}
          restore-keys: ${{ matrix.name }}-${{ runner.arch }}-
      - name: Download Argo CD's release
        if: matrix.name == 'operators'
        working-directory: ${{ runner.temp }}
        env:
          RELEASE: https://github.com/argoproj/argo-cd/releases/download/v3.4.3
        run: |
          curl --fail --location --silent --show-error --retry 3 --remote-name-all \
            "$RELEASE/argocd-linux-amd64" "$RELEASE/cli_checksums.txt"
          sha256sum --check --ignore-missing cli_checksums.txt
          chmod +x argocd-linux-amd64
          # The tests run it in a network namespace, which Ubuntu lets only root set up by default.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ${{ matrix.command }}

  unit:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          check-latest: true
      # On Windows, bash also puts sh on the PATH, which the tests of credential plugins run.
      - shell: bash
        run: go test ./...

  action:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Wait with no cluster
        id: kwait
        continue-on-error: true
        uses: ./
        with:
          args: deployment/web
          timeout: 10s
      - name: Expect the exit code for that
        shell: bash
        env:
          EXIT_CODE: ${{ steps.kwait.outputs.exit-code }}
        run: test "$EXIT_CODE" = 4
