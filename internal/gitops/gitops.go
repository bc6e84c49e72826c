// Package gitops reads what Flux and Argo CD say of a deploy: which commit they are at, how far they have got with it,
// and which objects it consists of. It is pure. Whether such an object is ready is for its rule to say.
package gitops

import (
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/pkg/target"
)

// The kinds that deploy commits.
var (
	Kustomization = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	HelmRelease   = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	Application   = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
)

var readers = map[schema.GroupKind]func(*unstructured.Unstructured) *Deploy{
	Kustomization: reader(readKustomization),
	HelmRelease:   reader(readHelmRelease),
	Application:   reader(readApplication),
}

// Stage is how far a tool has got with a revision.
type Stage int

// The stages.
const (
	// Preparing has changed nothing that is known of: the objects are still the old release.
	Preparing Stage = iota
	// Applying is writing the objects. Those written since Deploy.Began are the revision's.
	Applying
	// Applied has written them, whatever the tool makes of their health.
	Applied
)

// Deploy is the revision that a tool is working on, or last worked on.
type Deploy struct {
	// Revision is as the tool writes it, and empty before its first attempt. Commits are what it stands for.
	Revision string
	Commits  []string
	// Unsettled tells that the status mixes two revisions, as it does between two writes.
	Unsettled bool
	// Requested tells that a new sync has been asked for, which the status does not show yet.
	Requested bool
	Stage     Stage
	Began     metav1.Time
	Objects   []Object

	// Error is the tool's last complaint. CannotBuild tells that it is about this revision's own content.
	Error       string
	CannotBuild bool
	Suspended   bool
	// Remote tells that the objects are in another cluster.
	Remote bool
	// Source has no name unless another object fetches the commits.
	Source target.ID
	// NoCommits, unless empty, says why it will never report one.
	NoCommits string
}

// Object is one of the objects of a revision.
type Object struct {
	ID      target.ID
	Version string
	// IsHook tells that the tool judges it for itself, and may delete it.
	IsHook bool
}

// Deploys tells whether objects of the kind deploy commits.
func Deploys(kind schema.GroupKind) bool { return readers[kind] != nil }

// Read gives nil for any other kind.
func Read(object *unstructured.Unstructured) *Deploy {
	if read := readers[object.GroupVersionKind().GroupKind()]; read != nil {
		return read(object)
	}
	return nil
}

func reader[T any](read func(*T) *Deploy) func(*unstructured.Unstructured) *Deploy {
	return func(object *unstructured.Unstructured) *Deploy {
		typed := new(T)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
			return &Deploy{Unsettled: true, Error: "its status cannot be understood: " + err.Error()}
		}
		return read(typed)
	}
}

// shortest is the fewest digits that git abbreviates a commit to.
const shortest = 7

// HasCommit tells whether any of the commits is any of those wanted. Either may be cut short.
func HasCommit(commits, wanted []string) bool {
	return slices.ContainsFunc(commits, func(commit string) bool {
		return slices.ContainsFunc(wanted, func(other string) bool {
			digits := min(len(commit), len(other))
			return digits >= shortest && strings.EqualFold(commit[:digits], other[:digits])
		})
	})
}

// A hash ends a revision: "main@sha1:HEX", "main/HEX" in early Flux, "1.2.3+HEX" for a chart, or "HEX" alone.
var hash = regexp.MustCompile(`(?:^|[:/+])([0-9a-f]{7,64})(?:\.\d+)?$`)

func commitsOf(revisions ...string) []string {
	var commits []string
	for _, revision := range revisions {
		if match := hash.FindStringSubmatch(revision); match != nil {
			commits = append(commits, match[1])
		}
	}
	return commits
}

var longHash = regexp.MustCompile(`\b([0-9a-f]{7})[0-9a-f]{33,57}\b`)

// Short cuts each whole hash in a text to seven digits.
func Short(text string) string { return longHash.ReplaceAllString(text, "$1") }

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
	Namespace  string `json:"namespace"`
	Generation int64  `json:"generation"`
}
