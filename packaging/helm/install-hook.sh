#!/bin/sh
# Helm runs this after it has unpacked the plugin, which is the same for every platform and holds no binary.
set -eu
plugin=${HELM_PLUGIN_DIR:?is not set; Helm runs this script}

# Helm keeps a plugin whose hook has failed, and would then refuse to install it again.
if ! sh "$plugin/install.sh" --dir "$plugin/bin" >/dev/null; then
	rm -rf "$plugin"
	exit 1
fi

# kwait acts as Helm's plugin when it has this name. On Windows the name ends in .exe.
cd "$plugin/bin"
for binary in kwait*; do mv "$binary" "helm-$binary"; done
