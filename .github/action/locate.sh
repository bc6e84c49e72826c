#!/usr/bin/env bash
# Tells the action's other steps where the binary that they build goes, and its key in the cache.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"

# The runner unpacks an action without its history, and a tag can move: hash the files.
source_hash=$(find go.mod go.sum cmd internal pkg -type f | LC_ALL=C sort | tr '\n' '\0' | xargs -0 git hash-object | git hash-object --stdin)

{
	echo "folder=$RUNNER_TEMP/kwait-$source_hash"
	echo "key=kwait-$RUNNER_OS-$RUNNER_ARCH-$source_hash"
} >>"$GITHUB_OUTPUT"
