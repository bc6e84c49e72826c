// Package parent knows the kinds of parent: an operator's resource, a Helm release, and the objects of Flux and Argo CD.
// Each gives the same answer, a [Release]: which revision it is working on, how far it has got, and which objects are
// its children. The wait, kwait rbac and --save all go by that. The package makes no request and reads no clock.
//
// To add a kind of parent, write a file that makes a Release of its object, and list it in readers.
package parent

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/pkg/warning"
)

// The kinds that list their children in their status.
var (
	Kustomization  = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	HelmRelease    = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	ResourceSet    = schema.GroupKind{Group: "fluxcd.controlplane.io", Kind: "ResourceSet"}
	Application    = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
	ApplicationSet = schema.GroupKind{Group: "argoproj.io", Kind: "ApplicationSet"}
)

var readers = map[schema.GroupKind]func(*unstructured.Unstructured) *Release{
	Kustomization:  reader(readKustomization),
	HelmRelease:    reader(readHelmRelease),
	ResourceSet:    reader(readResourceSet),
	Application:    reader(readApplication),
	ApplicationSet: reader(readApplicationSet),
}

// Stage is how far a parent has got with its revision.
type Stage int

// The stages.
const (
	// Preparing has changed nothing yet, so the objects in the cluster are still the old release.
	Preparing Stage = iota
	// Applying is writing the objects. Those written since Release.Began belong to the revision.
	Applying
	// Applied has written the objects, whatever the parent makes of their health.
	Applied
)

// Release is the revision that a parent is working on, or last worked on. It does not change once it is made.
type Release struct {
	Revision Revision
	// Previous names the last other revision that was deployed, if the parent tells.
	Previous string
	Stage    Stage
	// Began is by the server's clock, and zero if the parent does not tell.
	Began   metav1.Time
	Problem Problem

	Children []Child
	// Partial tells that the parent is going to list more children for this revision.
	Partial bool
	// RolledBack tells that the parent has undone this revision, or is undoing it.
	RolledBack bool
	// Unlisted, when set, finds the workloads that the parent has written and does not list yet.
	Unlisted *Labelled
	// Destination is nil unless the children are in another cluster than the parent.
	Destination *Destination
	// Degraded, unless zero, is since when Argo CD has found the objects of this revision's sync to be Degraded.
	Degraded metav1.Time

	// Verdict is set where the parent has no status that a rule could judge, or where that status misleads.
	Verdict *status.Verdict
	// Unsettled, unless empty, says why a ready status cannot be trusted yet.
	Unsettled string
	// Obstacle says what the parent is doing, or what keeps it from being ready.
	Obstacle string
	// Idle tells that the parent waits for a person or for another object, so that nothing depends on its progress.
	Idle bool
	// Suspended is the state of spec.suspend. WasReady tells that the status was ready when the parent last ran.
	Suspended, WasReady bool
	Warnings            []Warning
	// Notices are about the parent's input, and Advice is for the diagnosis if the parent never finishes.
	Notices []string
	Advice  string

	// LastSync is an Application's last sync, if that was of another revision than the one it has now compared.
	LastSync *Release
	// Source is the Flux object that fetches the commits. Project is the AppProject of an Application. Either has no
	// name if there is none.
	Source, Project target.ID
	// AwaitsSync tells that an automatic sync is due and has not begun, as when a sync window is shut.
	AwaitsSync bool
	// Inputs is set for a Flux HelmRelease.
	Inputs *Inputs
	// MayIgnoreCommits tells that a commit which changes none of the parent's files is not noticed for minutes.
	MayIgnoreCommits bool
}

// Problem is the deployer's own error.
type Problem struct {
	Message string
	// Lasting tells that no retry of this revision can succeed.
	Lasting bool
	// Since is set if the error names no commit, so that only its time tells which commit caused it.
	Since metav1.Time
	// HookFailed tells that a hook has failed the last try. HookRerunning tells that a retry is running a hook.
	HookFailed, HookRerunning bool
}

// Warning is something that a ready parent leaves unproved.
type Warning struct {
	Code    warning.Code
	Message string
}

// Child is one of the objects of a release.
type Child struct {
	target.Target
	Role Role
	// Run tells apart the children of one name that must not share a verdict, such as two runs of a hook. Parents that
	// list the same object with the same role and run share one resource.
	Run string
	// Later tells that the parent starts this child only once the others are ready, so they cannot depend on it.
	Later bool
}

// Role is how an object came to be in a wait, and so how much it counts.
type Role int

// The roles.
const (
	// Requested is a target that the user gave. All the other roles are those of children.
	Requested Role = iota
	// Listed is named by its parent. It holds the parent and can fail it.
	Listed
	// Hook is named by its parent, which judges it for itself. It only explains the parent.
	Hook
	// Owned is found by its owner references. It holds the parent and can fail it.
	Owned
	// Migration is an owned Job of the present change. It only explains its parent, but others may depend on it.
	Migration
	// Explaining is found by its owner references, and only explains its parent.
	Explaining
)

// Counts tells that a child with this role holds its parent, and can fail it.
func (r Role) Counts() bool { return r == Listed || r == Owned }

// IsFoundByOwner tells that the child comes from a watch of owned objects, and needs no read of its own.
func (r Role) IsFoundByOwner() bool { return r >= Owned }

// Labelled stands for the workloads in a namespace that carry some labels.
type Labelled struct {
	Namespace string
	Labels    map[string]string
}

// Destination is another cluster, as a parent names it. Either field may be empty.
type Destination struct {
	Server, Name string
	isFollowed   bool
}

func (d Destination) String() string { return cmp.Or(d.Name, d.Server) }

// ListsChildren tells whether objects of the kind name their children in their status.
func ListsChildren(kind schema.GroupKind) bool { return readers[kind] != nil }

// TakesCommit tells whether a commit can be waited for on objects of the kind.
func TakesCommit(kind schema.GroupKind) bool { return ListsChildren(kind) && kind != ResourceSet }

// Read gives nil for an object of a kind that does not list its children.
func Read(object *unstructured.Unstructured) *Release {
	if read := readers[object.GroupVersionKind().GroupKind()]; read != nil {
		return read(object)
	}
	return nil
}

// EverListed gives all the objects that a parent names, at whatever stage it is, and with its hooks. A wait may come
// to read any of them.
func EverListed(object *unstructured.Unstructured) []Child {
	if object.GroupVersionKind().GroupKind() == Application {
		return reader(readApplicationResources)(object).Children
	}
	return Read(object).Children
}

func reader[T any](read func(*T) *Release) func(*unstructured.Unstructured) *Release {
	return func(object *unstructured.Unstructured) *Release {
		typed := new(T)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
			return &Release{Unsettled: "its status cannot be understood: " + err.Error()}
		}
		return read(typed)
	}
}

// Locate says which clusters the objects are in. own is the parent's. contextOf, which may be nil, gives that of a
// destination if the wait has been given it. Call Locate before the release is shared.
func (r *Release) Locate(own string, contextOf func(Destination) (context string, found bool)) {
	r.Source.Context, r.Project.Context = own, own
	children := own
	if r.Destination != nil && contextOf != nil {
		children, r.Destination.isFollowed = contextOf(*r.Destination)
	}
	for i := range r.Children {
		r.Children[i].ID.Context = children
	}
	if r.LastSync != nil {
		r.LastSync.Locate(own, contextOf)
	}
}

// IsElsewhere tells that the children are in a cluster that the wait cannot read.
func (r *Release) IsElsewhere() bool { return r.Destination != nil && !r.Destination.isFollowed }

func verdictOf(state status.Status, why, message string) *status.Verdict {
	return &status.Verdict{Status: state, Reason: why, Message: message, Basis: status.BasisRule}
}

// condition is a metav1.Condition that does not insist on every field.
type condition struct {
	Type               string      `json:"type"`
	Status             string      `json:"status"`
	Reason             string      `json:"reason"`
	Message            string      `json:"message"`
	ObservedGeneration int64       `json:"observedGeneration"`
	LastTransitionTime metav1.Time `json:"lastTransitionTime"`
}

type conditions []condition

// find gives the zero value if there is none.
func (c conditions) find(conditionType string) condition {
	if i := slices.IndexFunc(c, func(one condition) bool { return one.Type == conditionType }); i >= 0 {
		return c[i]
	}
	return condition{}
}

type metadata struct {
	Name        string            `json:"name"`
	Namespace   string            `json:"namespace"`
	Generation  int64             `json:"generation"`
	Annotations map[string]string `json:"annotations"`
}
