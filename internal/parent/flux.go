package parent

import (
	"cmp"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/pkg/target"
)

type sourceRef struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

func (r sourceRef) id(of metadata) target.ID {
	kind := schema.GroupKind{Group: sourceGroup, Kind: r.Kind}
	return target.ID{GroupKind: kind, Namespace: cmp.Or(r.Namespace, of.Namespace), Name: r.Name}
}

type inventory struct {
	Entries []struct {
		ID      string `json:"id"`
		Version string `json:"v"`
	} `json:"entries"`
}

// An entry is NAMESPACE_NAME_GROUP_KIND, with "__" for each colon in the name. cli-utils has a parser, in a package
// that would link all of cli-runtime.
var entryID = regexp.MustCompile(`^([^_]*)_(.+)_([^_]*)_([^_]+)$`)

func (i inventory) children() []Child {
	var children []Child
	for _, entry := range i.Entries {
		if match := entryID.FindStringSubmatch(entry.ID); match != nil {
			kind := schema.GroupKind{Group: match[3], Kind: match[4]}
			id := target.ID{GroupKind: kind, Namespace: match[1], Name: strings.ReplaceAll(match[2], "__", ":")}
			children = append(children, Child{Target: target.Target{ID: id, Version: entry.Version}, Role: Listed})
		}
	}
	return children
}

// kubeConfig names the object that holds the way to another cluster. kwait never reads that object.
type kubeConfig struct {
	SecretRef    sourceRef `json:"secretRef"`
	ConfigMapRef sourceRef `json:"configMapRef"`
}

// fluxSpec is what the specs of a Kustomization and a HelmRelease have in common.
type fluxSpec struct {
	Suspend    bool        `json:"suspend"`
	KubeConfig *kubeConfig `json:"kubeConfig"`
}

// newFluxRelease reads what all of Flux's deployers report in the same way.
func newFluxRelease(spec fluxSpec, ready condition, objects inventory) *Release {
	r := &Release{
		Children: objects.children(), Suspended: spec.Suspend, WasReady: ready.Status == "True",
		Idle: spec.Suspend || ready.Reason == "DependencyNotReady",
	}
	if config := spec.KubeConfig; config != nil {
		r.Destination = &Destination{Name: cmp.Or(config.SecretRef.Name, config.ConfigMapRef.Name)}
	}
	if ready.Status == "False" {
		r.Problem.Message = ready.Message
	}
	return r
}

type kustomization struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		fluxSpec
		Wait      bool      `json:"wait"`
		SourceRef sourceRef `json:"sourceRef"`
	} `json:"spec"`
	Status struct {
		Conditions                conditions `json:"conditions"`
		LastAttemptedRevision     string     `json:"lastAttemptedRevision"`
		LastAppliedRevision       string     `json:"lastAppliedRevision"`
		LastAppliedOriginRevision string     `json:"lastAppliedOriginRevision"`
		Inventory                 inventory  `json:"inventory"`
	} `json:"status"`
}

// The Reconciling condition names its step and revision, and keeps them when that step fails.
var reconcilingStep = regexp.MustCompile(`^(.+) for revision (\S+) with a timeout`)

// readKustomization cannot go by the two revisions alone. lastAttemptedRevision is set before the build, when the
// objects are still the old ones, and lastAppliedRevision only once they are healthy, which a bad release never is.
func readKustomization(k *kustomization) *Release {
	state, ready := &k.Status, k.Status.Conditions.find("Ready")
	r := newFluxRelease(k.Spec.fluxSpec, ready, state.Inventory)
	r.Source = k.Spec.SourceRef.id(k.Metadata)
	step, name := "", cmp.Or(state.LastAttemptedRevision, state.LastAppliedRevision)
	if match := reconcilingStep.FindStringSubmatch(state.Conditions.find("Reconciling").Message); match != nil {
		step, name = match[1], match[2]
	}
	hashes := hashesOf(name)
	if name == state.LastAppliedRevision {
		hashes = append(hashes, hashesOf(state.LastAppliedOriginRevision)...)
	} else {
		r.Previous = state.LastAppliedRevision
	}
	r.Revision = Revision{Name: name, Commits: Commits{r.Source.String(): hashes}}
	if k.Spec.SourceRef.Kind == "Bucket" {
		r.Revision.NoCommits = "its source is a Bucket, which reports no commits; name no revision"
	}

	// Flux writes the conditions first, and the rest of the status in a second patch.
	if ready.Status == "True" && name != state.LastAppliedRevision {
		r.Unsettled = "its status is not yet that of " + name
	}
	// status.observedGeneration moves only on success, so it is the condition's that tells. Suspending moves neither.
	if ready.ObservedGeneration != 0 && ready.ObservedGeneration < k.Metadata.Generation && !r.Suspended {
		return r
	}
	isReady := ready.Status == "True" && r.Unsettled == ""
	if isReady || ready.Status == "Unknown" && step == "Running health checks" || ready.Reason == "HealthCheckFailed" {
		r.Stage = Applied
	}
	// The inventory also lists what is marked "ssa: Ignore". Flux's own check has seen all that it did apply.
	if isReady && k.Spec.Wait {
		for i := range r.Children {
			r.Children[i].SkipIfAbsent = "Flux lists it, and is ready without it"
		}
	}
	lacksPath := ready.Reason == "ArtifactFailed" && strings.Contains(ready.Message, "path not found")
	if ready.Status == "False" && (ready.Reason == "BuildFailed" || lacksPath) {
		r.Problem = Problem{Message: name + " does not build: " + ready.Message, Lasting: true}
	}
	return r
}

type resourceSet struct {
	Metadata metadata `json:"metadata"`
	Status   struct {
		Conditions conditions `json:"conditions"`
		Inventory  inventory  `json:"inventory"`
	} `json:"status"`
}

// readResourceSet is for flux-operator, which writes the inventory together with the outcome of an apply.
func readResourceSet(s *resourceSet) *Release {
	ready := s.Status.Conditions.find("Ready")
	r := newFluxRelease(fluxSpec{}, ready, s.Status.Inventory)
	r.Revision.NoCommits = "it reports no commits; wait for the commit on the Kustomization that applies it"
	hasActed := ready.ObservedGeneration == 0 || ready.ObservedGeneration >= s.Metadata.Generation
	if hasActed && (ready.Status == "True" || ready.Reason == "HealthCheckFailed") {
		r.Stage = Applied
	}
	return r
}
