package resolver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

// recording is versions of objects, in the order in which they were written.
type recording []*unstructured.Unstructured

func readRecording(t *testing.T, names ...string) recording {
	var all recording
	for _, name := range names {
		for _, line := range lines(t, "testdata/operators", name+".jsonl") {
			object := &unstructured.Unstructured{}
			must(object.UnmarshalJSON([]byte(line)))
			all = append(all, object)
		}
	}
	return all
}

func (r recording) indexOf(resourceVersion string) int {
	return slices.IndexFunc(r, func(o *unstructured.Unstructured) bool { return o.GetResourceVersion() == resourceVersion })
}

// play writes each version at the time that its managed fields give, and at least a moment after the one before.
func (w *world) play(versions recording) *world {
	for _, object := range versions {
		w.serve(object.GroupVersionKind(), meta.RESTScopeNamespace)
		for _, write := range object.GetManagedFields() {
			time.Sleep(time.Until(write.Time.Time))
		}
		time.Sleep(10 * time.Millisecond)
		w.put(object)
	}
	return w
}

func typed[T any](object *unstructured.Unstructured) *T {
	result := new(T)
	must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, result))
	return result
}

// keepCrashing restarts the containers that have crashed every ten seconds, as a kubelet goes on doing.
func (w *world) keepCrashing(t *testing.T, versions recording) {
	var pods []*corev1.Pod
	for _, object := range versions {
		if object.GetKind() == "Pod" {
			pods = append(pods, typed[corev1.Pod](object))
		}
	}
	go func() {
		for {
			select {
			case <-time.After(10 * time.Second):
			case <-t.Context().Done():
				return
			}
			for _, pod := range pods {
				for i, container := range pod.Status.ContainerStatuses {
					if container.RestartCount > 0 {
						container.RestartCount++
						container.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
						pod.Status.ContainerStatuses[i] = container
						w.put(pod)
					}
				}
			}
		}
	}()
}

// playWithPods also gives each ReplicaSet the pods that its status counts. One that was ready and is not has crashed.
func (w *world) playWithPods(versions recording, pods map[string]*corev1.Pod) *world {
	for _, object := range versions {
		w.play(recording{object})
		if object.GetKind() != "ReplicaSet" {
			continue
		}
		set := typed[appsv1.ReplicaSet](object)
		for i := range int32(4) {
			name := fmt.Sprint(set.Name, "-", i)
			pod := pods[name]
			switch {
			case i >= set.Status.Replicas && pod != nil:
				w.remove(pod)
				delete(pods, name)
				continue
			case i >= set.Status.Replicas:
				continue
			case pod == nil:
				pod = podOf(set, name, set.Spec.Template)
				pod.Labels = set.Spec.Template.Labels
			}
			container := corev1.ContainerStatus{}
			if len(pod.Status.ContainerStatuses) > 0 {
				container = pod.Status.ContainerStatuses[0]
			}
			if isReady := i < set.Status.ReadyReplicas; isReady && !container.Ready {
				runningAfter(container.RestartCount)(pod)
			} else if !isReady && container.Ready {
				crashed(container.RestartCount + 1)(pod)
			}
			for j := range pod.Status.ContainerStatuses {
				pod.Status.ContainerStatuses[j].Name = pod.Spec.Containers[0].Name
			}
			pods[name] = pod
			w.put(pod)
		}
	}
	return w
}

func TestRecordedOperatorsWhosePodsCrash(t *testing.T) {
	for name, cause := range map[string]string{
		"prometheus-crash":        "prometheus/p → statefulset/prometheus-p → pod/prometheus-p-0: container prometheus is crash-looping",
		"rollout-canary-crash":    "is crash-looping in 1 of 1 new pod",
		"rollout-bluegreen-crash": "is crash-looping in 4 of 4 new pods",
	} {
		scenario(t, name, func(t *testing.T) {
			state := readRecording(t, name)
			w := newWorld().play(state)
			w.keepCrashing(t, state)
			summary := w.waitFor(t, defaults, state[0]).ends(resolver.OutcomeFailed, 30)
			expectText(t, summary.Resources[0].Diagnosis.Cause, cause)
			expect(t, "the exit code", *summary.Resources[0].Diagnosis.ExitCode, 1)
		})
	}
}

// An update is a race, so a wait starts at each of its versions.
func TestRecordedUpdatesThatCrash(t *testing.T) {
	for _, c := range []struct{ timeline, after, update string }{
		{"prometheus-update-crash-timeline", "prometheus-update-crash-after", "3629"},
		{"rollout-canary-crash-timeline", "rollout-canary-crash", "8960"},
	} {
		timeline := readRecording(t, c.timeline)
		for start := timeline.indexOf(c.update); start < len(timeline); start++ {
			scenario(t, c.timeline+"/"+timeline[start].GetResourceVersion(), func(t *testing.T) {
				w, after := newWorld().play(timeline[:start+1]), readRecording(t, c.after)
				r := w.waitFor(t, defaults, after[0])
				w.play(timeline[start+1:]).play(after).keepCrashing(t, after)
				expect(t, "the outcome", r.summary().Outcome, resolver.OutcomeFailed)
				expectText(t, r.output(), "crash-looping")
			})
		}
	}
}

func TestRecordedRolloutsOfArgo(t *testing.T) {
	repair := readRecording(t, "rollout-fix-after-abort-timeline")
	for start := repair.indexOf("9986"); start < len(repair); start++ {
		scenario(t, "a repair after an abort does not fail/"+repair[start].GetResourceVersion(), func(t *testing.T) {
			w := newWorld().play(repair[:start+1])
			r := w.waitFor(t, defaults, repair[0])
			w.play(repair[start+1:])
			r.at(100).shows("web", status.InProgress, "")
		})
	}
	scenario(t, "an abort fails", func(t *testing.T) {
		w := newWorld().play(repair[:repair.indexOf("9927")+1])
		expectText(t, w.waitFor(t, defaults, repair[0]).ends(resolver.OutcomeFailed, 0).Resources[0].Message, "aborted")
	})
	scenario(t, "a pause says where it is", func(t *testing.T) {
		w := newWorld().play(repair[:repair.indexOf("9247")+1])
		w.waitFor(t, defaults, repair[0]).at(100).shows("web", status.InProgress, "25%, waiting for promotion")
	})
	scenario(t, "pods with no probe are held, and then fail", func(t *testing.T) {
		timeline, pods := readRecording(t, "rollout-noprobe-crash-timeline"), map[string]*corev1.Pod{}
		update, healthy := timeline.indexOf("8940"), timeline.indexOf("9336")
		w := newWorld().playWithPods(timeline[:update+1], pods)
		r := w.waitFor(t, defaults, timeline[1])
		w.playWithPods(timeline[update+1:healthy+1], pods)
		r.shows("web", status.InProgress, "no readiness probe")

		w.playWithPods(timeline[healthy+1:timeline.indexOf("9433")+1], pods)
		var crashing recording
		for _, pod := range pods {
			crashing = append(crashing, loose(pod))
		}
		w.keepCrashing(t, crashing)
		expect(t, "the outcome", r.summary().Outcome, resolver.OutcomeFailed)
		expectText(t, r.output(), "crash-looping")
	})
	scenario(t, "--drain waits for the pods that blue-green keeps", func(t *testing.T) {
		timeline, pods := readRecording(t, "rollout-bluegreen-drain-timeline"), map[string]*corev1.Pod{}
		w := newWorld().playWithPods(timeline, pods)
		r := w.waitFor(t, resolver.Options{Drain: true}, timeline[1]).at(30)
		r.shows("web", status.InProgress, "4 old pods left")
		for name, pod := range pods {
			if strings.HasPrefix(name, timeline[0].GetName()) {
				w.remove(pod)
			}
		}
		r.ends(resolver.OutcomeMet, 30)
	})
}

func TestRecordedCertificate(t *testing.T) {
	scenario(t, "its request names the missing issuer", func(t *testing.T) {
		state := readRecording(t, "certificate-missing-issuer")
		summary := newWorld().play(state).waitFor(t, defaults, state[1]).ends(resolver.OutcomeTimeout, timeout.Seconds())
		cause := summary.Resources[0].Diagnosis.Cause
		expectText(t, cause, "certificate/typo → certificaterequest/typo-1: ")
		expectText(t, cause, `Referenced "Issuer" not found`)
	})
}
