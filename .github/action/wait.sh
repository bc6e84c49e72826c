#!/usr/bin/env bash
# Runs $FOLDER/kwait with the action's inputs.
set -uo pipefail

arguments=()

# add PREFIX TEXT makes an argument of each line of TEXT that is not blank.
add() {
	local line
	while read -r line; do
		if [[ -n $line ]]; then arguments+=("$1$line"); fi
	done <<<"${2//$'\r'/}"
}

finish() {
	echo "exit-code=$1" >>"$GITHUB_OUTPUT"
	exit "$1"
}

add --filename= "$INPUT_FILENAME"
add --kustomize= "$INPUT_KUSTOMIZE"
add --helm= "$INPUT_HELM"
if [[ -z ${INPUT_REVISION//[[:space:]]/} ]]; then
	export KWAIT_ACTION_EMPTY_REVISION=1
elif [[ $INPUT_REVISION != "(not set)" ]]; then
	add --revision= "$INPUT_REVISION"
fi
add --namespace= "$INPUT_NAMESPACE"
add --context= "$INPUT_CONTEXT"
if [[ -z ${INPUT_CONTEXTS//[[:space:]]/} ]]; then
	# A wait in the current context alone would pass for the whole fleet.
	echo "::error::The input contexts is empty. Check its expression, or leave the input out." >&2
	finish 2
elif [[ $INPUT_CONTEXTS != "(not set)" ]]; then
	add --contexts= "$INPUT_CONTEXTS"
fi
add --destination-context= "$INPUT_DESTINATION_CONTEXT"
add --timeout= "$INPUT_TIMEOUT"
add "" "$INPUT_ARGS"

# In the background, so that a cancelled job's signal reaches kwait and the reports are written.
trap 'kill -TERM $!; wait $!; finish $?' INT TERM
"$FOLDER/kwait" ${arguments[@]+"${arguments[@]}"} &
wait $!
finish $?
