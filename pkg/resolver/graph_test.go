package resolver_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// kustomization is ready, and lists the inventory entries given.
func (w *world) kustomization(name string, entries ...string) *unstructured.Unstructured {
	var listed []any
	for _, entry := range entries {
		listed = append(listed, map[string]any{"id": "shop_" + entry, "v": "v1"})
	}
	object := widget(name, "True")
	object.SetGroupVersionKind(parent.Kustomization.WithVersion("v1"))
	must(unstructured.SetNestedSlice(object.Object, listed, "status", "inventory", "entries"))
	w.serve(object.GroupVersionKind(), meta.RESTScopeNamespace).put(object)
	return object
}

func nested(names ...string) (entries []string) {
	for _, name := range names {
		entries = append(entries, name+"_kustomize.toolkit.fluxcd.io_Kustomization")
	}
	return entries
}

func expectAtMost(t *testing.T, what string, got, most int) {
	t.Helper()
	if got > most {
		t.Errorf("%s is %d; want at most %d", what, got, most)
	}
}

func TestGraph(t *testing.T) {
	scenario(t, "parents that all list each other are read once, and lead to the cause", func(t *testing.T) {
		w, names := withBrokenWeb(), strings.Fields("a b c d e f g h i j k l m n o p q r s t")
		for _, name := range names {
			w.kustomization(name, nested(names...)...)
		}
		w.kustomization("t", append(nested(names...), "web_apps_Deployment")...)
		r := w.waitFor(t, defaults, w.kustomization("a", nested(names...)...)).at(1)
		expectAtMost(t, "the number of requests", w.asked(""), 10)
		path := r.ends(fails, 30).Resources[0].Cause.Path
		expect(t, "the cause", path[len(path)-1].String(), "deployment/web in shop")
	})
	scenario(t, "nesting has no limit", func(t *testing.T) {
		w := withBrokenWeb()
		top := w.kustomization("level0", "web_apps_Deployment")
		for i := range 20 {
			top = w.kustomization(fmt.Sprint("level", i+1), nested(top.GetName())...)
		}
		expect(t, "the length of the path", len(w.waitFor(t, defaults, top).ends(fails, 30).Resources[0].Cause.Path), 21)
	})
	scenario(t, "a child that two parents list holds both", func(t *testing.T) {
		w := newWorld(deployment("web"))
		r := w.waitFor(t, defaults, w.kustomization("a", "web_apps_Deployment"), w.kustomization("b", "web_apps_Deployment")).at(1)
		r.shows("a", status.InProgress, "deployment/web")
		w.kustomization("a")
		r.at(2).shows("b", status.InProgress, "deployment/web")
		expect(t, "the watches of Deployments", w.watching("Deployment", "shop"), 1)
		w.kustomization("b", "config__ConfigMap")
		r.at(3)
		expect(t, "the watches of Deployments", w.watching("Deployment", "shop"), 0)
	})
	scenario(t, "a child that joins a lagging watch neither passes nor fails on what that has", func(t *testing.T) {
		names := strings.Fields("a b c d e")
		var entries []string
		w := newWorld(edited(job("migrate"), ended(batchv1.JobFailed)))
		for _, name := range names {
			w.put(edited(job(name), ended(batchv1.JobComplete)))
			entries = append(entries, name+"_batch_Job")
		}
		r := w.waitFor(t, defaults, w.kustomization("app", append(entries, "config__ConfigMap")...)).at(1)
		w.holdKind("Job")
		w.put(edited(job("migrate"), anotherUID, ended(batchv1.JobComplete)))
		w.kustomization("app", append(entries, "migrate_batch_Job")...)
		r.ends(met, 1)
	})
	scenario(t, "the time of StableFor passes once for all levels", func(t *testing.T) {
		w := newWorld(ready("web"))
		w.kustomization("inner", "web_apps_Deployment")
		w.waitFor(t, resolver.Options{StableFor: time.Minute}, w.kustomization("outer", nested("inner")...)).ends(met, 60)
	})
	scenario(t, "fifty releases share their watches", func(t *testing.T) {
		w := newWorld()
		var releases []target.Target
		for i := range 50 {
			name := fmt.Sprint("web", i)
			record := helmRecord(1, "deployed")
			record.Manifest = strings.Replace(webManifest, "name: web", "name: "+name, 1)
			secret := record.Secret()
			secret.Name, secret.Labels["name"] = name, name
			w.put(secret, ready(name))
			releases = append(releases, target.HelmRelease("shop", name))
		}
		w.wait(t, defaults, releases...).ends(met, 0)
		expectAtMost(t, "the number of requests", w.asked(""), 5)
	})
	scenario(t, "a refusal is found by errors.Is", func(t *testing.T) {
		summary := newWorld().fail(errRefused, "Deployment").waitFor(t, defaults, ready("web")).ends(rejected, 3)
		expect(t, "being forbidden", errors.Is(summary.Err(), resolver.ErrForbidden), true)
	})
}

func TestJobsInAnInventory(t *testing.T) {
	scenario(t, "one that is gone is listed as skipped", func(t *testing.T) {
		w := newWorld()
		summary := w.waitFor(t, defaults, w.kustomization("app", "migrate_batch_Job")).ends(met, 0)
		expect(t, "what is skipped", summary.Skipped[0].ResourceIdentifier.String(), "job/migrate in shop")
	})
	scenario(t, "unless an Event shows that it failed", func(t *testing.T) {
		w := newWorld(eventOn(job("migrate"), corev1.EventTypeWarning, "BackoffLimitExceeded", "too many"))
		w.waitFor(t, defaults, w.kustomization("app", "migrate_batch_Job")).ends(fails, 0)
	})
	scenario(t, "so too with a chart's", func(t *testing.T) {
		record := helmRecord(1, "deployed")
		record.Manifest = "{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}}"
		w := newWorld(record.Secret())
		w.wait(t, defaults, shopRelease()).ends(met, 0)
		w.put(eventOn(job("migrate"), corev1.EventTypeWarning, "BackoffLimitExceeded", "too many"))
		w.wait(t, defaults, shopRelease()).ends(fails, 0)
	})
	scenario(t, "one that is suspended holds nothing, unless Kueue queues it", func(t *testing.T) {
		suspended := edited(job("migrate"), func(j *batchv1.Job) { j.Spec.Suspend = new(true) })
		w := newWorld(suspended)
		app := w.kustomization("app", "migrate_batch_Job")
		w.waitFor(t, defaults, app).ends(met, 0)
		suspended.Labels["kueue.x-k8s.io/queue-name"] = "main"
		w.put(suspended)
		w.waitFor(t, defaults, app).ends(waits, timeout.Seconds())
	})
}
