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
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - name: Cache the control plane and the linters
        uses: actions/cache@v4
        with:
          path: ~/.cache/kwait-test
          key: programs-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('test/programs/*.go') }}
      - run: .ci/run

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
