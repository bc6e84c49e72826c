#!/usr/bin/env bash
# Builds the action's own checkout into $FOLDER.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"

# The job may have set these for a build of its own.
GOOS='' GOARCH='' GOFLAGS='' GOWORK=off GOTOOLCHAIN=auto CGO_ENABLED=0 \
	go build -trimpath -buildvcs=false -o "$FOLDER/" ./cmd/kwait
