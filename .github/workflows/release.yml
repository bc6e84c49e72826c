name: release

on:
  push:
    tags: ["v*"]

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
      contents: write
    env:
      # A repository variable, as REGISTRY/OWNER/NAME. Without it, no image is made.
      KWAIT_IMAGE: ${{ vars.KWAIT_IMAGE }}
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
      - name: Log in to the image's registry
        if: env.KWAIT_IMAGE != ''
        env:
          REGISTRY_USER: ${{ vars.REGISTRY_USER }}
          REGISTRY_TOKEN: ${{ secrets.REGISTRY_TOKEN }}
        run: docker login "${KWAIT_IMAGE%%/*}" --username "$REGISTRY_USER" --password-stdin <<<"$REGISTRY_TOKEN"
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          args: release --clean ${{ env.KWAIT_IMAGE == '' && '--skip=docker' || '' }}
        env:
          GITHUB_TOKEN: ${{ github.token }}
