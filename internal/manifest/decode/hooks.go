package decode

import (
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/marker"
)

// nonDeployEvents are the events of Helm that no install or upgrade sets off.
var nonDeployEvents = []string{
	"test", "test-success", "test-failure", "pre-delete", "post-delete", "pre-rollback", "post-rollback",
}

// helmEvents gives the events of a hook that a chart rendered, and none for any other object.
func helmEvents(metadata node) []string {
	annotations := metadata.get("annotations")
	switch {
	case metadata.get("uid").String() != "":
		return nil // It was read from the cluster, so this very run of the hook is meant.
	case annotations.has(marker.ArgoHook):
		return nil // Argo CD then ignores Helm's annotation.
	case strings.EqualFold(annotations.get(marker.Skip).String(), "false"):
		return nil
	}
	list := strings.ToLower(annotations.get(marker.HelmHook).String())
	return strings.Fields(strings.ReplaceAll(list, ",", " "))
}

// isNonDeployHook tells whether all the events are tests, deletions or rollbacks. If such a hook is in the cluster, it
// is left from an earlier run, and says nothing about this deploy.
func isNonDeployHook(events []string) bool {
	mayDeploy := func(event string) bool { return !slices.Contains(nonDeployEvents, event) }
	return len(events) > 0 && !slices.ContainsFunc(events, mayDeploy)
}

// isInstallOnlyHook tells whether an install runs the hook and an upgrade does not.
func isInstallOnlyHook(events []string) bool {
	runsOn := func(action string) bool {
		return slices.Contains(events, "pre-"+action) || slices.Contains(events, "post-"+action)
	}
	return runsOn("install") && !runsOn("upgrade")
}

// mergeHooks merges two hooks of one name. The live object may be either, so it is compared only where they agree.
func mergeHooks(into *Object, other Object) {
	into.InstallHook = into.InstallHook && other.InstallHook
	if into.Manifest.Fingerprint != other.Manifest.Fingerprint {
		into.Manifest.Fingerprint = ""
	}
	if !slices.Equal(into.Manifest.Images, other.Manifest.Images) {
		into.Manifest.Images = nil
	}
}

// keepLoneHooks takes back the skipping of hooks if nothing else is left to wait for. Such input, like a
// chart's tests alone, is no release: the hooks are what was asked about, and skipping them would be a false pass.
// For the same reason, hooks that come with no ordinary object are compared even once they have succeeded.
func keepLoneHooks(objects []Object) {
	if !slices.ContainsFunc(objects, func(object Object) bool { return object.SkipIfAbsent == "" }) {
		for _, object := range objects {
			object.Manifest.HelmHook = false
		}
	}
	if slices.ContainsFunc(objects, func(object Object) bool { return object.Skip == "" }) {
		return
	}
	for i := range objects {
		if skippedAsHook := objects[i].Skip == objects[i].SkipIfAbsent; skippedAsHook {
			objects[i].Skip = ""
		}
	}
}
