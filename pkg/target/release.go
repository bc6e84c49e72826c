package target

import "k8s.io/apimachinery/pkg/runtime/schema"

// NextRevision, as a Helm release's revision, is the first one that had not ended when the wait began.
const NextRevision = "next"

// IsHelmRelease tells that the ID names a Helm release, which is no kind that a cluster serves.
func (id ID) IsHelmRelease() bool { return id.GroupKind == helmReleaseKind() }

func helmReleaseKind() schema.GroupKind { return schema.GroupKind{Group: "helm.sh", Kind: "Release"} }
