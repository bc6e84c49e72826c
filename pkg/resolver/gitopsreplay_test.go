package resolver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

const gitOpsFolder = "testdata/gitops"

// A deployerWrite is one version of an object in a recording of Flux or Argo CD.
type deployerWrite struct {
	at     time.Time
	object *unstructured.Unstructured
}

func readDeployerWrites(t *testing.T, name string) []deployerWrite {
	var writes []deployerWrite
	latest := map[string][]byte{}
	for _, text := range lines(t, gitOpsFolder, name+".jsonl") {
		var line struct {
			At    time.Time
			Of    string
			Patch json.RawMessage
		}
		must(json.Unmarshal([]byte(text), &line))
		content := []byte(line.Patch)
		if before := latest[line.Of]; before != nil {
			var err error
			content, err = jsonpatch.MergePatch(before, line.Patch)
			must(err)
		}
		latest[line.Of] = content
		object := &unstructured.Unstructured{}
		must(object.UnmarshalJSON(content))
		writes = append(writes, deployerWrite{line.At, object})
	}
	return writes
}

// playDeployer moves the clock to the start of a recording, and plays the rest in the background.
func (w *world) playDeployer(t *testing.T, writes []deployerWrite) {
	for _, write := range writes {
		if kind := write.object.GroupVersionKind(); strings.Contains(kind.Group, ".") {
			w.serve(kind, meta.RESTScopeNamespace)
		}
	}
	time.Sleep(time.Until(writes[0].at))
	go func() {
		stopCrashing := map[string]context.CancelFunc{}
		for _, write := range writes {
			select {
			case <-time.After(time.Until(write.at)):
			case <-t.Context().Done():
				return
			}
			w.put(write.object)
			if write.object.GetKind() != "Deployment" {
				continue
			}
			d := typed[appsv1.Deployment](write.object)
			stop, crashes := stopCrashing[d.Namespace], strings.HasSuffix(d.Spec.Template.Spec.Containers[0].Image, ":crash")
			switch {
			case d.Status.ObservedGeneration != d.Generation:
			case crashes && stop == nil:
				stopCrashing[d.Namespace] = w.crashLoop(t, d)
			case !crashes && stop != nil:
				stop()
				delete(stopCrashing, d.Namespace)
			}
		}
	}()
	synctest.Wait()
}

// crashLoop gives a Deployment a pod that crashes every five seconds, until the returned function removes it.
func (w *world) crashLoop(t *testing.T, d *appsv1.Deployment) context.CancelFunc {
	ctx, cancel := context.WithCancel(t.Context())
	set := replicaSetOf(d)
	set.UID = types.UID(d.Namespace) + set.UID
	pod := podOf(set, fmt.Sprint(set.Name, "-", d.Generation), d.Spec.Template)
	w.put(set, pod)
	go func() {
		for restarts := int32(1); ; restarts++ {
			select {
			case <-time.After(5 * time.Second):
				w.put(edited(pod, crashed(restarts)))
			case <-ctx.Done():
				w.remove(pod)
				return
			}
		}
	}()
	return cancel
}

// A deployerCase is a wait on a recording or a state, and what it must come to.
type deployerCase struct {
	file, name string
	// kind is that of the target, which is the first such object in the file.
	kind, commit string
	// start is the second of the recording at which the wait begins.
	start   float64
	options resolver.Options

	want resolver.Outcome
	// The verdict must come between these seconds of the recording. They do not apply to a timeout.
	earliest, latest float64
	says             []string
	isAssumed        bool
}

func (c deployerCase) check(t *testing.T, w *world, objects []*unstructured.Unstructured) {
	time.Sleep(time.Duration(c.start * float64(time.Second)))
	synctest.Wait()
	object := objects[slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == c.kind })]
	r := w.wait(t, c.options, atCommit(object, strings.Fields(c.commit)...))
	summary := r.summary()
	at := c.start + summary.Elapsed.Seconds()
	t.Logf("%s at %.1fs:\n%s", summary.Outcome, at, r.output())
	if summary.Outcome != c.want || c.want != resolver.OutcomeTimeout && (at < c.earliest || at > c.latest) {
		t.Fatalf("want %s between %gs and %gs", c.want, c.earliest, c.latest)
	}
	for _, text := range c.says {
		expectText(t, r.output()+summary.Resources[0].Message, text)
	}
	if c.want == resolver.OutcomeMet {
		expect(t, "being assumed", summary.Resources[0].Basis == status.BasisAssumed, c.isAssumed)
	}
}

func TestRecordedDeployers(t *testing.T) {
	const met, failed, timedOut = resolver.OutcomeMet, resolver.OutcomeFailed, resolver.OutcomeTimeout
	const app, set, kustomization, crash = "Application", "ApplicationSet", "Kustomization", "is crash-looping"
	says := func(texts ...string) []string { return texts }
	descendant := func(commit string) resolver.Options {
		return resolver.Options{IsAncestor: func(_ context.Context, _, later string) (bool, error) {
			return strings.HasPrefix(later, commit), nil
		}}
	}
	for _, c := range []deployerCase{
		{file: "app-of-apps-crash", kind: app, commit: "56e93cb", want: failed, earliest: 48, latest: 60, says: says("application/shop-web", crash)},
		{file: "app-of-apps-repair", kind: app, commit: "eb55910", want: met, earliest: 56, latest: 59},
		{file: "app-of-apps-repair", name: "with a short grace", kind: app, commit: "eb55910", options: resolver.Options{Grace: time.Second}, want: met, earliest: 56, latest: 59},

		{file: "applicationset-install", kind: set, commit: "333d17e", want: met, earliest: 34, latest: 35},
		{file: "applicationset-install", name: "with no commit", kind: set, want: met, earliest: 34, latest: 35},
		{file: "applicationset-install", name: "with a commit that never comes", kind: set, commit: "fffffff", want: timedOut, says: says("fffffff")},
		// The first Application has the commit a moment before the generator adds the second.
		{file: "applicationset-new-app", name: "before the new app", kind: set, commit: "e6f85d1", want: met, earliest: 1.6, latest: 1.8, says: says("more Applications may come")},
		{file: "applicationset-new-app", kind: set, commit: "e6f85d1", start: 2, want: failed, earliest: 34, latest: 45, says: says("application/shop-b", crash)},
		{file: "progressive-sync-crash", kind: set, commit: "60bc8bc", want: failed, earliest: 42, latest: 55, says: says("application/shop-dev", crash)},
		{file: "progressive-sync-crash", name: "in time for no verdict", kind: set, commit: "60bc8bc", options: resolver.Options{Grace: time.Hour}, want: timedOut, says: says("step 1 of 3")},

		{file: "overtaken-before-fetch", kind: app, commit: "fffffff", want: timedOut, says: says("waiting for commit fffffff")},
		{file: "overtaken-before-fetch", name: "or later", kind: app, commit: "fffffff", options: descendant("2c3df3a"), want: met, earliest: 20, latest: 22, says: says("2c3df3a")},
		{file: "overtaken-during-rollout", kind: app, commit: "db64298", want: met, earliest: 12.8, latest: 15},
		{file: "overtaken-during-rollout", name: "before the wait", kind: app, commit: "db64298", start: 5, want: met, earliest: 12.8, latest: 15},
		{file: "overtaken-crash", kind: app, commit: "a90c22a", want: failed, earliest: 51, latest: 62, says: says(crash)},
		{file: "overtaken-crash", name: "before the wait", kind: app, commit: "a90c22a", start: 26, want: failed, earliest: 51, latest: 62, says: says(crash)},
		{file: "overtaken-flux", kind: kustomization, commit: "6d5d1b1", want: met, earliest: 3.7, latest: 5},
		{file: "manual-rollback", kind: app, commit: "a64c50a", want: met, earliest: 13.2, latest: 17},
		{file: "revert-blocked-by-old-sync", kind: app, commit: "f9bc1f7", want: timedOut, says: says("the sync of c7420bd")},

		{file: "render-error", kind: app, commit: "fffffff", want: failed, earliest: 31, latest: 33, says: says("failed to generate manifest")},
		{file: "render-error", name: "of the commit before", kind: app, commit: "fffffff", start: 120, want: timedOut, says: says("failed to generate manifest")},
		{file: "render-error-multi-source", kind: app, commit: "9e0bac6,fffffff", want: failed, earliest: 36, latest: 38, says: says("tag is required")},
		// The hook's second run fails at 48 s. The retry before that only deletes the first run's Job.
		{file: "failed-hook-retried", kind: app, commit: "5a8b0e6", want: failed, earliest: 78, latest: 80, says: says("job/migrate")},
		{file: "refused-apply-retried", kind: app, commit: "ce7c42d", want: failed, earliest: 45, latest: 47, says: says("deployment/web", "is invalid")},
		{file: "postsync-failed-then-other-commit", kind: app, commit: "1049f5d", want: met, earliest: 2.9, latest: 4, says: says("98647a2", "failed")},
		{file: "postsync-failed-then-other-commit", name: "the one that failed", kind: app, commit: "98647a2", start: 4, want: failed, earliest: 4, latest: 5},
		{file: "out-of-sync-crash", kind: app, commit: "ef6b1be", want: failed, earliest: 53, latest: 62, says: says(crash)},

		// In another cluster Degraded is all that shows, and it may heal until the time is up.
		{file: "remote-degraded", kind: app, commit: "eaff01f", want: failed, earliest: 300, latest: 302, says: says("Degraded")},
		{file: "remote-repair", kind: app, commit: "0e640e3", options: resolver.Options{Grace: time.Second}, want: met, earliest: 25, latest: 27},

		{file: "flux-chart-in-same-repository", kind: kustomization, commit: "a64b127", want: failed, earliest: 33, latest: 42, says: says("helmrelease/web", crash)},
		{file: "flux-values-from", kind: kustomization, commit: "4d2f57b", want: failed, earliest: 86, latest: 96, says: says("helmrelease/web", crash)},
		{file: "helmrelease-first-install", kind: kustomization, commit: "b74a2d8", want: failed, earliest: 37, latest: 46, says: says("helmrelease/web", crash)},
		{file: "helmrelease-rolled-back", kind: "HelmRelease", commit: "6211c4a", want: failed, earliest: 34, latest: 121, says: says(crash)},
	} {
		scenario(t, strings.TrimSpace(c.file+" "+c.name), func(t *testing.T) {
			w, writes := newWorld(), readDeployerWrites(t, c.file)
			var objects []*unstructured.Unstructured
			for _, write := range writes {
				objects = append(objects, write.object)
			}
			w.playDeployer(t, writes)
			c.check(t, w, objects)
		})
	}
}

func TestStatesOfDeployers(t *testing.T) {
	const met, timedOut, kustomization = resolver.OutcomeMet, resolver.OutcomeTimeout, "Kustomization"
	for _, c := range []deployerCase{
		{file: "argo-valuesobject-null", kind: "Application", want: met, latest: 1},
		{file: "flux-ssa-ignore", kind: kustomization, commit: "bbbbbbb", want: met, latest: 1},
		{file: "helmrelease-crds-skip", kind: "HelmRelease", want: met, latest: 1},
		{file: "helmrelease-values-not-picked-up", kind: kustomization, commit: "bbbbbbb", want: met, earliest: 29, latest: 31, isAssumed: true},
		{file: "helmrelease-values-not-picked-up", name: "strictly", kind: kustomization, commit: "bbbbbbb", options: resolver.Options{Strict: true}, want: timedOut, says: []string{"web-values"}},
		{file: "nested-kustomization-old-commit", kind: kustomization, commit: "bbbbbbb", want: timedOut, says: []string{"kustomization/apps", "aaaaaaa"}},
		{file: "repair-fails-on-old-stall", kind: kustomization, commit: "bbbbbbb", want: timedOut, says: []string{"ocirepository/web"}},
		{file: "resourceset-not-followed", kind: "ResourceSet", want: resolver.OutcomeFailed, latest: 31, says: []string{"helmrelease/web"}},
		{file: "suspended-child", kind: kustomization, commit: "bbbbbbb", want: met, latest: 1, says: []string{"suspended"}},
	} {
		scenario(t, strings.TrimSpace(c.file+" "+c.name), func(t *testing.T) {
			content, err := os.ReadFile(filepath.Join(gitOpsFolder, "states", c.file+".yaml"))
			must(err)
			w := newWorld().serve(schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}, meta.RESTScopeRoot)
			var objects []*unstructured.Unstructured
			for document := range strings.SplitSeq(string(content), "---\n") {
				object := &unstructured.Unstructured{}
				must(yaml.Unmarshal([]byte(document), object))
				object.SetUID(types.UID(object.GetKind() + object.GetName()))
				if kind := object.GroupVersionKind(); kind.Group != "" {
					w.serve(kind, meta.RESTScopeNamespace)
				}
				w.put(object)
				objects = append(objects, object)
			}
			c.check(t, w, objects)
		})
	}
}
