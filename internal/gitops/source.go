package gitops

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const sourceGroup = "source.toolkit.fluxcd.io"

// GitRepository is the usual kind of Flux's sources.
var GitRepository = schema.GroupKind{Group: sourceGroup, Kind: "GitRepository"}

// Artifact is what a source of Flux has fetched.
type Artifact struct {
	Revision  string
	Commits   []string
	Suspended bool
}

// ReadArtifact gives nil for any other object.
func ReadArtifact(object *unstructured.Unstructured) *Artifact {
	if object.GroupVersionKind().Group != sourceGroup {
		return nil
	}
	revision, _, _ := unstructured.NestedString(object.Object, "status", "artifact", "revision")
	// An OCI artifact's own revision is its digest. This is where flux push records the commit.
	origin, _, _ := unstructured.NestedString(object.Object, "status", "artifact", "metadata", "org.opencontainers.image.revision")
	suspended, _, _ := unstructured.NestedBool(object.Object, "spec", "suspend")
	return &Artifact{Revision: revision, Commits: commitsOf(revision, origin), Suspended: suspended}
}
