#!/usr/bin/env bash
# Builds the action's own checkout into $FOLDER. It changes no variable, PATH or Go setting of the job.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"

# actions/setup-go would leave its Go and its GOTOOLCHAIN to the job's later steps. GitHub's runners keep several
# versions in their tool cache, and any of them can fetch the one that go.mod asks for.
if ! go=$(command -v go); then
	for cached in "${RUNNER_TOOL_CACHE-}"/go/*/*/bin/go; do
		if [[ -x $cached ]]; then go=$cached; fi
	done
fi
if [[ -z $go ]]; then
	echo "::error::This commit of kwait has no release, and the runner has no Go to build it." \
		"Use the action at a release, or run actions/setup-go first."
	exit 1
fi

# The job may have set these for a build of its own. An empty value would not override one from "go env -w".
export GOFLAGS=-buildvcs=false GOWORK=off GOTOOLCHAIN=auto CGO_ENABLED=0
GOOS=$("$go" env GOHOSTOS) GOARCH=$("$go" env GOHOSTARCH) "$go" build -o "$FOLDER/" ./cmd/kwait
