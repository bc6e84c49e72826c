# Helm 3 and Helm 4 both read this format. packaging/stage fills in the version.
name: kwait
version: 0.0.0
usage: wait until a release is ready, and say why when it is not
description: Waits until a Helm release is ready, down to its pods, and says why when it is not.
command: $HELM_PLUGIN_DIR/bin/helm-kwait
hooks:
  install: sh "$HELM_PLUGIN_DIR/install-hook.sh"
