package resolver_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

func podsOfWeb(least int, goals ...string) target.Target {
	return target.Target{
		ID:       target.ID{GroupKind: schema.GroupKind{Kind: "Pod"}, Namespace: "shop"},
		Selector: &target.Selector{Labels: "app=web", MinCount: least}, Goal: target.Goal{For: goals},
	}
}

func namesIn(summary *resolver.Summary) (names string) {
	for _, result := range summary.Resources {
		names += result.ResourceIdentifier.Name + ";"
	}
	return names
}

func TestSelectors(t *testing.T) {
	up := func(name string) *corev1.Pod { return edited(barePod(name), running) }
	scenario(t, "no match is never success", func(t *testing.T) {
		summary := newWorld().wait(t, resolver.Options{IgnoreNotFound: true}, podsOfWeb(0)).ends(resolver.OutcomeTimeout, timeout.Seconds())
		expect(t, "the selector", summary.Resources[0].Selector, "app=web")
		expect(t, "the status", summary.Resources[0].Status, status.NotFound)
	})
	scenario(t, "except for a deletion", func(t *testing.T) {
		newWorld().wait(t, defaults, podsOfWeb(0, "delete")).ends(resolver.OutcomeMet, 0)
	})
	scenario(t, "members come and go", func(t *testing.T) {
		w := newWorld(up("c"), barePod("b"))
		r := w.wait(t, defaults, podsOfWeb(2)).at(5)
		w.put(edited(up("b"), func(p *corev1.Pod) { p.Labels = nil }))
		r.at(9).shows("", status.InProgress, "only 1 of the 2")
		w.put(up("a"))
		expect(t, "the members", namesIn(r.ends(resolver.OutcomeMet, 9)), "a;c;")
	})
	scenario(t, "a dead pod that is replaced is no member", func(t *testing.T) {
		evicted := edited(podOf(replicaSetOf(ready("web")), "evicted", template("web")), inPhase(corev1.PodFailed))
		expect(t, "the members", namesIn(newWorld(evicted, up("a")).wait(t, defaults, podsOfWeb(1)).ends(resolver.OutcomeMet, 0)), "a;")
	})
	scenario(t, "a dead pod that nothing replaces is a failure", func(t *testing.T) {
		newWorld(edited(barePod("b"), inPhase(corev1.PodFailed)), up("a")).wait(t, defaults, podsOfWeb(1)).ends(resolver.OutcomeFailed, 0)
	})
	scenario(t, "a member that is also named counts once, and a skipped one not at all", func(t *testing.T) {
		skipped := targetOf(barePod("c"))
		skipped.Skip = "not ours"
		r := newWorld(up("a"), up("b"), barePod("c")).wait(t, defaults, podsOfWeb(2), podsOfWeb(1), targetOf(up("a")), skipped)
		summary := r.ends(resolver.OutcomeMet, 0)
		expect(t, "the members", namesIn(summary), "b;a;")
	})
	scenario(t, "kinds that share a selector count together", func(t *testing.T) {
		pods := podsOfWeb(2)
		deployments := pods
		deployments.ID.GroupKind = schema.GroupKind{Group: "apps", Kind: "Deployment"}
		newWorld(up("a"), ready("web")).wait(t, defaults, pods, deployments).ends(resolver.OutcomeMet, 0)
	})
	scenario(t, "a deletion waits for a member that comes back", func(t *testing.T) {
		w := newWorld(up("a"), up("b"))
		r := w.wait(t, defaults, podsOfWeb(0, "delete")).at(1)
		w.remove(up("a"))
		r.at(2).shows("a", status.Current, "deleted")
		w.put(edited(up("a"), anotherUID))
		w.remove(up("b"))
		r.at(9)
		w.remove(edited(up("a"), anotherUID))
		r.ends(resolver.OutcomeMet, 9)
	})
}
