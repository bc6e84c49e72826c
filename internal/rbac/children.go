package rbac

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/internal/cluster"
	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/pkg/target"
)

// Cluster is what a Finder knows of one cluster.
type Cluster struct {
	// Reader is nil if the cluster cannot be reached.
	Reader    client.Reader
	Kinds     argument.Catalog
	IsSkipped func(target.ID) bool
}

// Finder finds what a wait reads beneath the parents that list their children.
type Finder struct {
	// Open is called once for each context that a target or a child is in.
	Open func(context string) Cluster
	// Destination returns the context that a deployer's children are in, if the wait has one for them.
	Destination func(parent.Destination) (context string, found bool)
	// Children is false if the wait goes by each parent's own status.
	Children bool

	// Found has the children without their names, which the next revision may change. A Secret keeps its name, since
	// the role would otherwise allow all Secrets to be read.
	Found   []Target
	Notices []string
	visited map[visit]bool
	opened  map[string]Cluster
}

// visit is a deployer whose children have been found. A wait reads more beneath one that must reach a commit.
type visit struct {
	id        target.ID
	hasCommit bool
}

// In returns the cluster of a context.
func (f *Finder) In(context string) Cluster {
	if f.opened == nil {
		f.opened, f.visited = map[string]Cluster{}, map[visit]bool{}
	}
	if _, isOpen := f.opened[context]; !isOpen {
		f.opened[context] = f.Open(context)
	}
	return f.opened[context]
}

// Add finds the children of a target, if it is a Helm release or a deployer.
func (f *Finder) Add(ctx context.Context, wanted target.Target) {
	compiled, err := goal.Compile(wanted.Goal) // Roles reports the error.
	switch {
	case err != nil || wanted.Skip != "":
	case wanted.ID.IsHelmRelease():
		f.addRelease(ctx, wanted, compiled)
	case compiled.Ready():
		f.addDeployers(ctx, wanted.ID, wanted.Selector, len(wanted.Revisions) > 0)
	}
}

func (f *Finder) addRelease(ctx context.Context, wanted target.Target, compiled *goal.Goal) {
	driver, releases := cluster.FindReleases(ctx, f.In(wanted.ID.Context).Reader, wanted)
	f.Found = append(f.Found, Target{Target: wanted, Kind: kube.Kind{GVK: driver.Kind, Plural: driver.Resource}})
	if !f.Children {
		return
	}
	if len(releases) == 0 {
		f.Notices = append(f.Notices, fmt.Sprintf("%s was not found, so the role covers only the usual workloads; "+
			"for the rest, add the output of helm template with -f", wanted.ID))
		f.addWorkloads(wanted.ID.Context, wanted.ID.Namespace, wanted.Goal)
	}
	for id, records := range releases {
		// A hook may have yet to run, and a revision that is not deployed lists only some of its objects.
		job := target.Target{ID: target.ID{GroupKind: parent.JobKind, Namespace: id.Namespace}, Goal: wanted.Goal}
		objects := append([]target.Target{job}, records.Ours.Objects...)
		for _, child := range parent.OfHelm(id, records, compiled, "").Children {
			objects = append(objects, child.Target)
		}
		for _, object := range objects {
			object.ID.Context = id.Context
			if f.addChild(object) && compiled.Ready() {
				f.addDeployers(ctx, object.ID, nil, false)
			}
		}
	}
}

func (f *Finder) addWorkloads(context, namespace string, wanted target.Goal) {
	for _, kind := range append(slices.Clone(parent.WorkloadKinds), parent.JobKind) {
		f.addChild(target.Target{ID: target.ID{GroupKind: kind, Namespace: namespace, Context: context}, Goal: wanted})
	}
}

// addDeployers adds what the objects of Flux or Argo CD with that name or selector have applied, and so on downwards.
func (f *Finder) addDeployers(ctx context.Context, id target.ID, selector *target.Selector, hasCommit bool) {
	if !f.Children || !parent.ListsChildren(id.GroupKind) || f.visited[visit{id, hasCommit}] && selector == nil {
		return
	}
	objects := f.In(id.Context).read(ctx, id, selector)
	f.visited[visit{id, hasCommit}] = true
	if len(objects) == 0 {
		f.Notices = append(f.Notices, fmt.Sprintf("%s could not be read, so the roles do not cover what it applies; "+
			"add its manifests with -f or -k", id))
	}
	for i := range objects {
		release := parent.Read(&objects[i])
		f.addInput(id.Context, release.Source, true, "why a commit has not been applied")
		if id.GroupKind == parent.Application {
			f.addInput(id.Context, release.Project, true, "whether a sync window holds an Application")
		}
		if in := release.Inputs; in != nil && hasCommit {
			for _, input := range append([]target.ID{in.Chart}, in.Values...) {
				f.addInput(id.Context, input, false, "whether a HelmRelease has acted on its chart and values")
			}
		}
		context, isFollowed := id.Context, true
		if release.Destination != nil {
			context, isFollowed = f.Destination(*release.Destination)
		}
		if !isFollowed {
			continue
		}
		if in := release.Inputs; in != nil {
			f.addWorkloads(context, in.TargetNamespace, target.Goal{})
		}
		for _, child := range parent.EverListed(&objects[i]) {
			child.ID.Context = context
			if f.addChild(child.Target) {
				f.addDeployers(ctx, child.ID, nil, hasCommit)
			}
		}
	}
}

// read returns the named object, or those that the selector matches. It returns none on any error.
func (c Cluster) read(ctx context.Context, id target.ID, selector *target.Selector) []unstructured.Unstructured {
	kind, err := c.Kinds.Lookup(id.GroupKind, "")
	if err != nil || c.Reader == nil {
		return nil
	}
	if selector == nil {
		var object unstructured.Unstructured
		object.SetGroupVersionKind(kind.GVK)
		if c.Reader.Get(ctx, client.ObjectKey{Namespace: id.Namespace, Name: id.Name}, &object) != nil {
			return nil
		}
		return []unstructured.Unstructured{object}
	}
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(kind.GVK.GroupVersion().WithKind(kind.GVK.Kind + "List"))
	raw := &metav1.ListOptions{LabelSelector: selector.Labels, FieldSelector: selector.Fields}
	if c.Reader.List(ctx, &list, &client.ListOptions{Namespace: id.Namespace, Raw: raw}) != nil {
		return nil
	}
	return list.Items
}

// addChild adds a child unless it is skipped, and reports whether it did.
func (f *Finder) addChild(child target.Target) bool {
	if f.In(child.ID.Context).IsSkipped(child.ID) {
		return false
	}
	child.SkipIfAbsent = ""
	f.add(Target{Target: child, IsChild: true})
	return true
}

func (f *Finder) addInput(context string, id target.ID, explainsOnly bool, purpose string) {
	if id.Context = context; id.Name != "" {
		f.add(Target{Target: target.Target{ID: id}, IsChild: true, input: purpose, explainsOnly: explainsOnly})
	}
}

func (f *Finder) add(found Target) {
	var err error
	if found.Kind, err = f.In(found.ID.Context).Kinds.Lookup(found.ID.GroupKind, ""); err != nil {
		found.Kind = argument.Guess(found.ID.GroupKind)
	}
	if found.ID.GroupKind != secretKind {
		found.ID.Name = ""
	}
	f.Found = append(f.Found, found)
}
