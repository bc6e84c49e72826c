package parent

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const sourceGroup = "source.toolkit.fluxcd.io"

// The kinds of Flux's sources that a wait reads most often.
var (
	GitRepository = schema.GroupKind{Group: sourceGroup, Kind: "GitRepository"}
	HelmChart     = schema.GroupKind{Group: sourceGroup, Kind: "HelmChart"}
)

// Artifact is what a source of Flux has fetched or built.
type Artifact struct {
	Revision string
	// Hashes are the commits that the artifact is made of. NoCommits tells that it is known only by its digest.
	Hashes    []string
	NoCommits bool
	// BuiltFrom is set for a HelmChart. It has the revision of its own source that it last looked at.
	BuiltFrom Commits
	// Working tells that the source is fetching or building a new artifact.
	Suspended, Working bool
}

type source struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		Suspend   bool      `json:"suspend"`
		SourceRef sourceRef `json:"sourceRef"`
	} `json:"spec"`
	Status struct {
		Conditions conditions `json:"conditions"`
		Artifact   struct {
			Revision string            `json:"revision"`
			Metadata map[string]string `json:"metadata"`
		} `json:"artifact"`
		ObservedSourceArtifactRevision string `json:"observedSourceArtifactRevision"`
	} `json:"status"`
}

// ReadArtifact gives nil for an object that is no source of Flux.
func ReadArtifact(object *unstructured.Unstructured) *Artifact {
	var s source
	kind := object.GroupVersionKind().GroupKind()
	if kind.Group != sourceGroup || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &s) != nil {
		return nil
	}
	// An OCI artifact's own revision is its digest. This is where flux push records the commit.
	name, origin := s.Status.Artifact.Revision, s.Status.Artifact.Metadata["org.opencontainers.image.revision"]
	artifact := &Artifact{
		Revision: name, Hashes: hashesOf(name, origin), Suspended: s.Spec.Suspend,
		Working:   s.Status.Conditions.find("Ready").Status == "Unknown",
		NoCommits: kind != GitRepository && strings.Contains(name, "sha256:") && len(hashesOf(origin)) == 0,
	}
	if kind == HelmChart {
		artifact.BuiltFrom = Commits{
			s.Spec.SourceRef.id(s.Metadata).String(): hashesOf(s.Status.ObservedSourceArtifactRevision),
		}
	}
	return artifact
}
