package target

import "k8s.io/apimachinery/pkg/runtime/schema"

// NextRevision stands for the first revision of a Helm release that had not ended when the wait began.
const NextRevision = "next"

// HelmRelease returns the target for a release of Helm 3 or 4. It is ready once Helm has deployed its newest revision,
// or the one in Revisions, and that revision's objects are ready. Its goal may also be "create" or "delete".
//
// With no name and a Selector, the target stands for every release in the namespace, or with no namespace in the
// cluster, that is not uninstalled and whose own labels match.
//
// The wait needs the right to list and watch the Secrets, or the ConfigMaps, in which Helm keeps its records.
func HelmRelease(namespace, name string) Target {
	return Target{ID: ID{GroupKind: helmReleaseKind(), Namespace: namespace, Name: name}}
}

// IsHelmRelease reports whether the ID names a Helm release, which is no kind that a cluster serves.
func (id ID) IsHelmRelease() bool { return id.GroupKind == helmReleaseKind() }

func helmReleaseKind() schema.GroupKind { return schema.GroupKind{Group: "helm.sh", Kind: "Release"} }
