package resolver_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/status/rules"
	"github.com/kwait/kwait/pkg/warning"
)

var linkKind = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Shard"}

func ownedBy[T client.Object](owner client.Object) func(T) {
	return func(object T) { controlledBy(object, owner) }
}

// withParent gives a world with a widget whose Ready condition has that status.
func withParent(readyStatus string) (*world, *unstructured.Unstructured) {
	parent := widget("db", readyStatus)
	return newWorld(parent).serve(widgetKind, meta.RESTScopeNamespace).serve(linkKind, meta.RESTScopeNamespace), parent
}

// written sets when the spec and the status were last written, in seconds from now.
func written[T client.Object](spec, status int) func(T) {
	at := func(seconds int) *metav1.Time {
		return new(metav1.NewTime(time.Now().Add(time.Duration(seconds) * time.Second)))
	}
	return func(object T) {
		object.SetCreationTimestamp(*at(-3600))
		object.SetManagedFields([]metav1.ManagedFieldsEntry{
			{Manager: "kubectl", Time: at(spec), FieldsV1: metav1.NewFieldsV1(`{"f:spec":{}}`)},
			{Manager: "operator", Time: at(status), Subresource: "status"},
		})
	}
}

// secondGeneration also sets the generation that the status reports, unless that is zero.
func secondGeneration(observed int64) func(*unstructured.Unstructured) {
	return func(object *unstructured.Unstructured) {
		object.SetGeneration(2)
		if observed > 0 {
			must(unstructured.SetNestedField(object.Object, observed, "status", "observedGeneration"))
		}
	}
}

func TestOwnedWorkloads(t *testing.T) {
	type deploy = *appsv1.Deployment
	scenario(t, "one holds a parent that says it is ready, and no longer than it takes", func(t *testing.T) {
		w, parent := withParent("True")
		child := edited(deployment("server"), ownedBy[deploy](parent))
		w.put(child, deployment("stranger"))
		r := w.waitFor(t, defaults, parent).at(10)
		r.shows("db", status.InProgress, "deployment/server: 0 of 1")
		w.put(edited(child, available))
		summary := r.ends(resolver.OutcomeMet, 10)
		expect(t, "the number of rows", len(summary.Resources), 1)
		expect(t, "the child", summary.Resources[0].Children.All()[0].ResourceIdentifier.String(), "deployment/server in shop")
	})
	for _, says := range []string{"True", "False"} {
		scenario(t, "one fails a parent whose Ready is "+says+", through another resource", func(t *testing.T) {
			w, parent := withParent(says)
			link := edited(widget("shard", ""), ownedBy[*unstructured.Unstructured](parent))
			link.SetGroupVersionKind(linkKind)
			w.put(link, edited(w.family(edited(deployment("server"), ownedBy[deploy](link))), secretMissing))
			diagnosis := w.waitFor(t, defaults, parent).ends(resolver.OutcomeFailed, 30).Resources[0].Diagnosis
			expectText(t, diagnosis.Cause, `widget/db → deployment/server → pod/server-abc-1: container app cannot be created`)
		})
	}
	scenario(t, "the old release neither fails nor explains a parent that has yet to act", func(t *testing.T) {
		w, parent := withParent("False")
		w.put(edited(parent, secondGeneration(1), written[*unstructured.Unstructured](0, -100)))
		w.put(edited(w.family(edited(deployment("server"), ownedBy[deploy](parent), written[deploy](-100, -90))), secretMissing))
		summary := w.waitFor(t, defaults, parent).ends(resolver.OutcomeTimeout, timeout.Seconds())
		expect(t, "the number of children", len(summary.Resources[0].Children.All()), 0)
	})
	scenario(t, "a parent that stamps its status before it changes the workload does not pass", func(t *testing.T) {
		w, parent := withParent("True")
		child := edited(ready("server"), ownedBy[deploy](parent), written[deploy](-100, -90))
		w.put(edited(parent, secondGeneration(2), written[*unstructured.Unstructured](0, 0)), child)
		r := w.waitFor(t, defaults, parent).at(1)
		w.put(edited(child, written[deploy](0, -90), func(d deploy) { d.Generation++ }))
		r.at(20).shows("db", status.InProgress, "deployment/server")
	})
	scenario(t, "nor does it if the operator is late with both", func(t *testing.T) {
		w, parent := withParent("True")
		child := edited(ready("server"), ownedBy[deploy](parent), written[deploy](-100, -90))
		w.put(edited(parent, secondGeneration(1), written[*unstructured.Unstructured](0, -90)), child)
		r := w.waitFor(t, defaults, parent).at(10)
		w.put(edited(parent, secondGeneration(2), written[*unstructured.Unstructured](-10, 0)))
		r.at(11)
		w.put(edited(child, written[deploy](0, -90), func(d deploy) { d.Generation++ }))
		r.at(20).shows("db", status.InProgress, "deployment/server")
	})
	for name, c := range map[string]struct{ spec, childSpec, childStatus int }{
		"the wait begins just after a late status":            {-10, -100, -90},
		"the last rollout ended in the second of the change":  {0, 0, 0},
		"the operator has rewritten a workload, to no effect": {-3, -1, -90},
	} {
		scenario(t, "nor if "+name, func(t *testing.T) {
			w, parent := withParent("True")
			child := edited(ready("server"), ownedBy[deploy](parent), written[deploy](c.childSpec, c.childStatus))
			w.put(edited(parent, secondGeneration(2), written[*unstructured.Unstructured](c.spec, 0)), child)
			r := w.waitFor(t, defaults, parent).at(1)
			w.put(edited(child, written[deploy](0, -90), func(d deploy) { d.Generation++ }))
			r.at(20).shows("db", status.InProgress, "deployment/server")
		})
	}
	scenario(t, "a workload that has rolled out since the change needs no such wait", func(t *testing.T) {
		w, parent := withParent("True")
		w.put(edited(parent, secondGeneration(2), written[*unstructured.Unstructured](-10, 0)))
		w.put(edited(ready("server"), ownedBy[deploy](parent), written[deploy](-10, -1)))
		w.waitFor(t, defaults, parent).ends(resolver.OutcomeMet, 0)
	})
	scenario(t, "a change that touches no workload passes after a moment", func(t *testing.T) {
		w, parent := withParent("True")
		w.put(edited(parent, secondGeneration(2), written[*unstructured.Unstructured](0, 0)))
		w.put(edited(ready("server"), ownedBy[deploy](parent), written[deploy](-100, -90)))
		w.waitFor(t, defaults, parent).ends(resolver.OutcomeMet, 2)
	})
	scenario(t, "the children are read again after the parent has turned ready", func(t *testing.T) {
		w, parent := withParent("False")
		r := w.waitFor(t, defaults, parent).at(1)
		w.holdKind("Deployment")
		w.put(edited(deployment("server"), ownedBy[deploy](parent)), widget("db", "True"))
		r.at(5).shows("db", status.InProgress, "deployment/server")
	})
	scenario(t, "a child that is skipped, paused or being deleted does not hold", func(t *testing.T) {
		w, parent := withParent("True")
		paused := func(d deploy) { d.Spec.Paused, d.Status.UpdatedReplicas = true, 0 }
		w.put(edited(deployment("a"), ownedBy[deploy](parent)), edited(deployment("b"), ownedBy[deploy](parent), paused))
		w.put(edited(deployment("c"), ownedBy[deploy](parent), deleting))
		skip := targetOf(deployment("a"))
		skip.Skip = "not ours"
		w.wait(t, defaults, targetOf(parent), skip).ends(resolver.OutcomeMet, 0)
	})
	scenario(t, "nor one whose own annotation says so", func(t *testing.T) {
		w, parent := withParent("True")
		w.put(edited(deployment("a"), ownedBy[deploy](parent), func(d deploy) { d.Annotations = map[string]string{"kwait/skip": "true"} }))
		w.waitFor(t, defaults, parent).ends(resolver.OutcomeMet, 0)
	})
	scenario(t, "a child that loses its owner is missed at once, and holds for the grace period", func(t *testing.T) {
		w, parent := withParent("True")
		w.put(edited(deployment("a"), ownedBy[deploy](parent)))
		r := w.waitFor(t, defaults, parent).at(3)
		w.put(deployment("a"))
		r.ends(resolver.OutcomeMet, 33)
	})
	scenario(t, "a goal about the parent's fields, or IgnoreChildren, reads none", func(t *testing.T) {
		w, parent := withParent("True")
		w.put(edited(deployment("server"), ownedBy[deploy](parent)))
		w.wait(t, defaults, withGoal(parent, "condition=Ready")).ends(resolver.OutcomeMet, 0)
		summary := w.waitFor(t, resolver.Options{IgnoreChildren: true}, parent).ends(resolver.OutcomeMet, 0)
		expect(t, "the requests and notices", w.asked("Deployment")+len(summary.Notices), 0)
	})
	scenario(t, "with no right to them the parent's own status decides once the refusal has lasted, also when strict", func(t *testing.T) {
		w, parent := withParent("True")
		w.fail(errRefused, "Deployment", "StatefulSet", "DaemonSet", "Pod")
		summary := w.waitFor(t, resolver.Options{Strict: true}, parent).ends(resolver.OutcomeMet, 1.5)
		expect(t, "the number of notices", len(summary.Notices), 1)
		expect(t, "the warning", summary.Resources[0].Warnings.All()[0].Code, warning.Unread)
	})
	scenario(t, "an outage of theirs is no verdict", func(t *testing.T) {
		w, parent := withParent("True")
		w.fail(errDown, "StatefulSet").waitFor(t, defaults, parent).ends(resolver.OutcomeError, timeout.Seconds())
	})
	scenario(t, "but that of another operator's kind holds it for the grace period only", func(t *testing.T) {
		w, parent := withParent("True")
		other := widget("other", "")
		other.SetGroupVersionKind(linkKind)
		w.fail(errDown, "Shard").put(edited(deployment("theirs"), ownedBy[deploy](other)))
		summary := w.waitFor(t, defaults, parent).ends(resolver.OutcomeMet, 30)
		expect(t, "the warning", summary.Resources[0].Warnings.All()[0].Code, warning.OwnerUnread)
	})
	scenario(t, "a thousand parents cost three watches more", func(t *testing.T) {
		w, _ := withParent("True")
		var parents []client.Object
		for i := range 1000 {
			parent := widget(fmt.Sprint("db", i), "True")
			w.put(parent, edited(ready(fmt.Sprint("server", i)), ownedBy[deploy](parent)))
			parents = append(parents, parent)
		}
		w.waitFor(t, defaults, parents...).ends(resolver.OutcomeMet, 0)
		expect(t, "the number of requests", w.asked(""), 4)
	})
}

func TestWhatOnlyExplains(t *testing.T) {
	backup := func(parent client.Object) *batchv1.Job {
		return edited(job("backup"), ownedBy[*batchv1.Job](parent), ended(batchv1.JobFailed))
	}
	scenario(t, "a failed Job and a crashing pod are nothing to a ready parent", func(t *testing.T) {
		w, parent := withParent("True")
		w.put(backup(parent), edited(podOf(parent, "db-0", template("db")), crashed(3)))
		w.waitFor(t, defaults, parent).ends(resolver.OutcomeMet, 0)
	})
	scenario(t, "a failed Job explains one that is not ready, and never fails it", func(t *testing.T) {
		w, parent := withParent("False")
		w.put(backup(parent))
		summary := w.waitFor(t, defaults, parent).ends(resolver.OutcomeTimeout, timeout.Seconds())
		expectText(t, summary.Resources[0].Diagnosis.Cause, "widget/db → job/backup")
	})
	scenario(t, "nor does a pod, also beneath a ReplicaSet", func(t *testing.T) {
		w, parent := withParent("False")
		set := edited(replicaSetOf(deployment("db")), ownedBy[*appsv1.ReplicaSet](parent))
		w.put(set, edited(podOf(set, "db-0", template("db")), secretMissing))
		summary := w.waitFor(t, defaults, parent).ends(resolver.OutcomeTimeout, timeout.Seconds())
		expectText(t, summary.Resources[0].Diagnosis.Cause, `secret "keys" not found`)
		expect(t, "the pod", summary.Resources[0].Diagnosis.Pod, "db-0")
	})
	scenario(t, "a pod that has healed is no longer blamed", func(t *testing.T) {
		w, parent := withParent("False")
		pod := podOf(parent, "db-0", template("db"))
		w.put(edited(pod, secretMissing))
		r := w.waitFor(t, defaults, parent).at(5)
		r.shows("db", status.InProgress, "keys")
		w.put(edited(pod, running, func(p *corev1.Pod) { p.Generation++ }))
		expect(t, "the pod", r.ends(resolver.OutcomeTimeout, timeout.Seconds()).Resources[0].Diagnosis.Pod, "")
	})
}

func TestPodsThatARuleNames(t *testing.T) {
	withRule := func() resolver.Options {
		set := &rules.Set{}
		must(set.Load("rules.yaml", strings.NewReader(`
- apiVersion: example.com/v1
  kind: Widget
  pods: {labels: "{'app': metadata.name}", image: "'`+image+`'", replicas: "1"}`)))
		return resolver.Options{Rules: set}
	}
	current := podOf(nil, "db-1", template("db"))
	old := edited(current, renamed("db-0"), func(p *corev1.Pod) { p.Spec.Containers[0].Image = "shop/web:v1" })
	scenario(t, "old ones hold a parent that says it is ready, and never fail it", func(t *testing.T) {
		w, parent := withParent("True")
		w.put(edited(old, secretMissing))
		r := w.waitFor(t, withRule(), parent).at(100)
		r.shows("db", status.InProgress, "0 of 1 new pod ready")
		w.put(edited(current, running))
		r.ends(resolver.OutcomeMet, 100)
	})
	scenario(t, "a current one fails it", func(t *testing.T) {
		w, parent := withParent("True")
		w.put(edited(current, secretMissing))
		w.waitFor(t, withRule(), parent).ends(resolver.OutcomeFailed, 30)
	})
	scenario(t, "with none at all its word stands, and a workload with their labels does not count", func(t *testing.T) {
		w, parent := withParent("True")
		w.put(edited(deployment("db"), ownedBy[*appsv1.Deployment](parent)))
		w.waitFor(t, withRule(), parent).ends(resolver.OutcomeMet, 0)
	})
}

func TestStatusWithNoGeneration(t *testing.T) {
	changed := func(says string, spec, status int) (*world, *unstructured.Unstructured) {
		w, parent := withParent(says)
		parent = edited(parent, secondGeneration(0), written[*unstructured.Unstructured](spec, status))
		w.put(parent)
		return w, parent
	}
	scenario(t, "one from before the change waits for the next", func(t *testing.T) {
		w, parent := changed("True", 0, -100)
		r := w.waitFor(t, defaults, parent).at(5)
		w.put(edited(parent, written[*unstructured.Unstructured](-5, 0)))
		expect(t, "the warning", r.ends(resolver.OutcomeMet, 5).Resources[0].Warning, "")
	})
	scenario(t, "if none comes it stands after the grace, with a warning, also when strict", func(t *testing.T) {
		w, parent := changed("True", -11, -100)
		summary := w.waitFor(t, resolver.Options{Strict: true}, parent).ends(resolver.OutcomeMet, 20)
		expectText(t, summary.Resources[0].Warning, "older than the last change")
	})
	scenario(t, "a single look refuses it, but not one from the same second", func(t *testing.T) {
		w, parent := changed("True", 0, -1)
		w.waitFor(t, resolver.Options{Once: true}, parent).ends(resolver.OutcomeTimeout, 0)
		w, parent = changed("True", 0, 0)
		w.waitFor(t, resolver.Options{Once: true}, parent).ends(resolver.OutcomeMet, 0)
	})
	scenario(t, "one from the same second is doubted for a moment", func(t *testing.T) {
		w, parent := changed("True", 0, 0)
		w.waitFor(t, defaults, parent).ends(resolver.OutcomeMet, 2)
	})
}
