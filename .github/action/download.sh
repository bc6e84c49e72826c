#!/usr/bin/env bash
# Installs the release of the commit that the action runs at, and sets the output "folder". If that commit has no
# release, it says so and sets nothing, and the next steps build kwait.
set -euo pipefail

no_release() {
	echo "kwait is built from its source, since $1."
	exit
}

# The runner unpacks an action into _actions/OWNER/NAME/REF. github.action_repository and github.action_ref would be
# simpler, but inside another composite action they name that other action.
layout='/_actions/([^/]+/[^/]+)/(.*[^/])/?$'
[[ ${GITHUB_ACTION_PATH//\\//} =~ $layout ]] || no_release "the action runs from a local folder"
repository=$GITHUB_SERVER_URL/${BASH_REMATCH[1]}
ref=${BASH_REMATCH[2]}

# With no credentials, as the download below has none.
refs=$(GIT_TERMINAL_PROMPT=0 git -C "$RUNNER_TEMP" -c credential.helper= ls-remote --heads --tags "$repository") ||
	no_release "the tags of $repository cannot be read"

# The ref is a commit, a branch or a tag. The commit of an annotated tag is on a second line, whose name ends in ^{}.
tags=$(awk -v ref="$ref" '
	{ sub(/\^[{][}]$/, "", $2); commit[$2] = $1 }
	END {
		wanted = ref
		if (("refs/heads/" ref) in commit) wanted = commit["refs/heads/" ref]
		if (("refs/tags/" ref) in commit) wanted = commit["refs/tags/" ref]
		for (name in commit)
			if (commit[name] == wanted "" && name ~ /^refs\/tags\/v[0-9]+\.[0-9]+\.[0-9]+/) print substr(name, 11)
	}' <<<"$refs" | LC_ALL=C sort)
# A commit may have several versions, such as a release candidate and the release. A ref that names one gets that one.
if grep -qxF -- "$ref" <<<"$tags"; then tags=$ref; fi

for tag in $tags; do
	release=$repository/releases/download/$tag
	status=$(curl --silent --show-error --location --retry 3 --max-time 60 --head --output /dev/null \
		--write-out '%{http_code}' "$release/checksums.txt")
	# A tag has no release until its workflow has finished. Any other trouble, such as a wrong checksum, fails the step.
	if [[ $status != 404 ]]; then
		folder=$RUNNER_TEMP/kwait-$tag
		sh "$GITHUB_ACTION_PATH/install.sh" --from "$release" --dir "$folder" >/dev/null
		echo "kwait $tag was downloaded, and its checksum is right."
		echo "folder=$folder" >>"$GITHUB_OUTPUT"
		exit
	fi
done
no_release "$ref has no release"
