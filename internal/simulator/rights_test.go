package simulator

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kwait/kwait/internal/apitest"
	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/rbac"
	"github.com/kwait/kwait/pkg/target"
)

func resourceOf(kind schema.GroupKind) schema.GroupResource {
	if kind.Kind == apitest.LogKind {
		return schema.GroupResource{Resource: "pods/log"}
	}
	served, err := servedKinds().Lookup(kind, "")
	utilruntime.Must(err)
	return schema.GroupResource{Group: kind.Group, Resource: served.Plural}
}

var servedKinds = sync.OnceValue(func() argument.Catalog {
	var custom []kube.Kind
	for name := range apiVersions {
		if kind := kindOf(name); !scheme.Scheme.Recognizes(kind) {
			custom = append(custom, argument.Guess(kind.GroupKind()))
			custom[len(custom)-1].GVK = kind
		}
	}
	return argument.BuiltIn().With(custom)
})

// roles gives what kwait rbac prints for the wait, on the cluster as the wait left it. It reports false if kwait rbac
// says that they do not cover everything.
func (w *wait) roles() (roles []rbac.Role, isComplete bool) {
	finder := rbac.Finder{
		Children: true,
		Open: func(string) rbac.Cluster {
			return rbac.Cluster{Reader: w.hub, Kinds: servedKinds(), IsSkipped: func(target.ID) bool { return false }}
		},
		// Only the requests to the first cluster are checked.
		Destination: func(parent.Destination) (string, bool) { return "", false },
	}
	var targets []rbac.Target
	for _, wanted := range w.targets {
		wanted.ID.Context = ""
		if kind, err := servedKinds().Lookup(wanted.ID.GroupKind, ""); err == nil {
			targets = append(targets, rbac.Target{Target: wanted, Kind: kind})
		}
		finder.Add(context.Background(), wanted)
	}
	roles, err := rbac.Roles(append(targets, finder.Found...), w.options)
	utilruntime.Must(err)
	return roles, len(finder.Notices) == 0
}

func (w *wait) checkRights() []violation {
	roles, isComplete := w.roles()
	for _, request := range w.requests {
		if request.Verb == "get" && request.Kind.Kind != apitest.LogKind && w.wasRefused() {
			request.Verb = "list" // A get is tried when a list is refused.
		}
		if isComplete && !allows(roles, request) && !w.isOutsideRolesByDesign(request) {
			return w.broke("6 a read of "+request.Kind.Kind+" outside kwait rbac", "%+v", request)
		}
	}
	return nil
}

func (w *wait) wasRefused() bool {
	return w.denied != "" || slices.ContainsFunc(w.faults, fault.refuses)
}

func allows(roles []rbac.Role, request apitest.Request) bool {
	resource := resourceOf(request.Kind)
	return slices.ContainsFunc(roles, func(role rbac.Role) bool {
		return (role.Namespace == "" || role.Namespace == request.Namespace) && slices.ContainsFunc(role.Rules, func(rule rbac.Rule) bool {
			// A read of a namespace is tried first for more than 4 names, and narrowed if it is refused.
			coversName := rule.Names == nil || slices.Contains(rule.Names, request.Name) || request.Name == "" && len(rule.Names) > 4
			return rule.Resource == resource && coversName && slices.Contains(rule.Verbs, request.Verb)
		})
	})
}

// isOutsideRolesByDesign is for the reads that the manual says a wait tries without a right to them.
func (w *wait) isOutsideRolesByDesign(request apitest.Request) bool {
	has := func(test func(*node) bool) bool { return slices.ContainsFunc(w.nodes, test) }
	switch kind := request.Kind.Kind; kind {
	case shard, cache, database: // kwait rbac cannot know the kinds that own workloads.
		return has((*node).isOperator)
	case "ConfigMap": // Helm's records may be in either kind.
		return has(func(n *node) bool { return n.kind == helm })
	case kustomization, helmRelease, application: // It shows the applier's error "if it may".
		return slices.ContainsFunc(w.named, func(n *node) bool { return n.parent != nil && n.parent.kind == kind })
	case "Node": // An operator's resource alone is no reason for a ClusterRole.
		return has(func(n *node) bool { return n.kind == daemonSet && n.parent != nil && n.parent.isOperator() })
	default:
		return false
	}
}
