package simulator

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/kwait/kwait/internal/apitest"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/rbac"
	"github.com/kwait/kwait/pkg/target"
)

func resourceOf(kind schema.GroupKind) schema.GroupResource {
	if kind.Kind == apitest.LogKind {
		return schema.GroupResource{Resource: "pods/log"}
	}
	plural, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
	return plural.GroupResource()
}

// roles gives what kwait rbac prints for the wait.
func (w *wait) roles() []rbac.Role {
	var targets []rbac.Target
	add := func(wanted target.Target, name string) {
		kind := kube.Kind{GVK: kindOf(name), Plural: resourceOf(kindOf(name).GroupKind()).Resource, Namespaced: name != webhook}
		targets = append(targets, rbac.Target{Target: wanted, Kind: kind})
	}
	for i, n := range w.named {
		if n.kind == helm {
			add(w.targets[i], "Secret")
		} else {
			add(w.targets[i], n.kind)
		}
	}
	for _, n := range w.nodes {
		if id := idOf(n); n.anyAbove(w.isNamed) && !n.parent.isOperator() {
			id.Name = ""
			add(target.Target{ID: id}, n.kind)
		}
	}
	roles, err := rbac.Roles(targets, w.options)
	utilruntime.Must(err)
	return roles
}

func (w *wait) checkRights() []violation {
	roles := w.roles()
	for _, request := range w.server.Requests {
		if !allows(roles, request) && !w.isOutsideRolesByDesign(request) {
			return w.broke("6 a read of "+request.Kind.Kind+" outside kwait rbac", "%+v", request)
		}
	}
	return nil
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
	switch kind := request.Kind.Kind; {
	case request.Verb == "get" && request.Name != "" && kind != apitest.LogKind: // It follows a list that was refused.
		request.Verb = "list"
		return allows(w.roles(), request) || w.isOutsideRolesByDesign(request)
	case kind == shard, kind == cache, kind == database: // kwait rbac cannot know the kinds that own workloads.
		return has((*node).isOperator)
	case kind == "ConfigMap": // Helm's records may be in either kind.
		return has(func(n *node) bool { return n.kind == helm })
	case kind == kustomization, kind == helmRelease, kind == application: // It shows the applier's error "if it may".
		return slices.ContainsFunc(w.named, func(n *node) bool { return n.parent != nil && n.parent.kind == kind })
	case kind == "Node": // An operator's resource alone is no reason for a ClusterRole.
		return has(func(n *node) bool { return n.kind == daemonSet && n.parent != nil && n.parent.isOperator() })
	default:
		return false
	}
}
