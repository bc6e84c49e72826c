package diagnose

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/workload"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomWorkload gives one of each way to find pods. Its revision and its policies vary.
func randomWorkload(r *rand.Rand, kind int) *workload.Workload {
	revision, object := pick(r, "1", "2"), meta("web", workload.Ref{})
	switch kind {
	case 0:
		return deployment("web:"+revision, 4)
	case 1:
		set := &appsv1.StatefulSet{ObjectMeta: object, Status: appsv1.StatefulSetStatus{UpdateRevision: revision}}
		set.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(pick[int32](r,
			0, 3))}
		set.Spec.MinReadySeconds, set.Spec.Replicas = pick[int32](r, 0, 10), new(int32(9))
		return reduce("apps", "StatefulSet", set)
	case 2:
		object.Annotations = map[string]string{appsv1.DeprecatedTemplateGeneration: revision}
		set := &appsv1.DaemonSet{ObjectMeta: object}
		set.Spec.UpdateStrategy.Type = pick(r, appsv1.OnDeleteDaemonSetStrategyType,
			appsv1.RollingUpdateDaemonSetStrategyType)
		return reduce("apps", "DaemonSet", set)
	case 3:
		return job(pick[int32](r, 0, 6))
	case 4:
		return workload.Custom(ref("Rollout", "web"), labels.Set{"app": "web"},
			labels.Set{"pod-template-hash": revision}, "", 4)
	case 5:
		return workload.Custom(ref("Deployment", "web"), nil, labels.Set{"pod-template-hash": revision}, "", 4)
	case 6:
		return workload.Selected(ref("Rollout", "web"),
			labels.SelectorFromSet(labels.Set{"pod-template-hash": revision}), 4)
	default:
		return workload.OwnedBy(ref("Database", "web"),
			[]workload.Ref{ref("ReplicaSet", "web-"+revision), ref("Job", "migrate")})
	}
}

func randomPod(r *rand.Rand, now time.Time, w *workload.Workload) *Pod {
	revision, earlier := pick(r, "1", "2"), now.Add(-time.Duration(r.IntN(20))*time.Second)
	set := ref("ReplicaSet", "web-"+revision)
	pod := &Pod{
		Ref:   ref("Pod", fmt.Sprint("web-", r.IntN(8))),
		Owner: pick(r, w.Ref, w.Ref, set, set, ref("Job", pick(r, "migrate", "web-29000000"))),
		Labels: map[string]string{
			"app": pick(r, "web", "web", "db"), "pod-template-hash": revision,
			"controller-revision-hash": revision, "pod-template-generation": revision,
		},
		Node: fmt.Sprint("node-", r.IntN(8)), Scheduled: r.IntN(8) > 0, Scheduler: "volcano",
		Created: earlier, ReadySince: earlier, Terminating: r.IntN(8) == 0, Main: "app",
		RestartPolicy: pick(r, corev1.RestartPolicyAlways, corev1.RestartPolicyAlways, corev1.RestartPolicyNever),
		Claims:        pick(r, nil, []string{"data"}),
	}
	pod.UID += types.UID(pick(r, "", "", "", "", "again"))
	exit := &Exit{Code: r.Int32N(2), Finished: earlier, Lasted: time.Second, Final: pod.RunsOnce()}
	for _, name := range pick(r, []string{"app"}, []string{"app", "proxy"}) {
		c := pick(r,
			Container{Running: true, Ready: true, Started: earlier},
			Container{Running: true, Ready: true, Started: earlier, Liveness: workload.ProbeTiming{Period: time.Second}},
			Container{Running: true, Probed: true, Started: earlier, LastExit: exit},
			Container{WaitingReason: "ContainerCreating"},
			Container{WaitingReason: pick(r, "ErrImagePull", "InvalidImageName"), WaitingMessage: "manifest unknown"},
			Container{WaitingReason: "CrashLoopBackOff", LastExit: exit, Restarts: r.Int32N(4)},
			Container{Exit: exit},
		)
		c.Name, c.Image = name, "web:"+revision
		pod.Containers = append(pod.Containers, c)
	}
	pod.Ready = pod.Containers[0].Ready
	if r.IntN(8) == 0 {
		pod.Phase, pod.Reason, pod.Message, pod.Ready = corev1.PodFailed, pick(r, "", "Evicted"), overLimit, false
	}
	return pod
}

func randomObject(r *rand.Rand, now time.Time, w *workload.Workload) workload.Object {
	switch r.IntN(12) {
	case 0:
		revision := pick(r, "1", "2")
		return setOf("web-"+revision, "web:"+revision)
	case 1:
		return &workload.Claim{Ref: ref("PersistentVolumeClaim", "data"), Bound: r.IntN(2) == 0}
	case 2:
		object := meta(pick(r, "migrate", "web-29000000"), ref("CronJob", pick(r, "web", "other")))
		return workload.Jobs.Reduce(&metav1.PartialObjectMetadata{ObjectMeta: object}, 0)
	case 3, 4, 5:
		pod := ref("Pod", fmt.Sprint("web-", r.IntN(8)))
		event := pick(r,
			Event{About: pod, Reason: "Unhealthy", Message: "Liveness probe failed"},
			Event{About: pod, Reason: "Pulling"},
			Event{About: pod, Reason: "Failed", Message: "Failed to pull image: 403 Forbidden"},
			Event{About: pod, Reason: "FailedMount"},
			Event{About: ref("PersistentVolumeClaim", "data"), Reason: "ProvisioningFailed", Message: now.String()},
			Event{About: w.Ref, Reason: "FailedCreate", Message: "is forbidden"},
		)
		event.Name = fmt.Sprint(r.IntN(12))
		event.Container, event.First, event.Last, event.Seen, event.Warning = "app", now, now, now, true
		return &event
	default:
		return randomPod(r, now, w)
	}
}

func describeProblem(p *Problem) string {
	if p == nil {
		return ""
	}
	if p.Pod == nil {
		return p.String()
	}
	return p.Pod.Name + " " + p.String()
}

func describeAssessment(a Assessment) string {
	problem := describeProblem(a.Problem)
	a.Problem = nil
	return fmt.Sprintf("%s %+v %s", problem, a, describe(a.Slowest))
}

func describePods(p *OwnedPods, nodes *workload.Store) string {
	blocker := ""
	if pod := p.blocker(); pod != nil {
		blocker = pod.Name
	}
	return fmt.Sprint(p.Counts(), p.Owners(), p.Unprobed(), p.HasLiveness(), p.WaitsOnClaims(), p.terminating,
		p.Draining().Describe("pod"), p.Lag(nodes), blocker)
}

// forgetFindings leaves a tracker only what it cannot work out again: the histories.
func forgetFindings(tracker *Tracker) {
	if tracker.state == nil {
		return
	}
	current := &tracker.state.current
	*current = ledger{byName: current.byName}
	for _, state := range current.byName {
		state.finding, state.dirty = podFinding{}, false
	}
	current.markAll()
}

func TestIncrementalEqualsFullRecomputation(t *testing.T) {
	nodes := &workload.Store{}
	nodes.Put(&workload.Node{Name: "node-1"})
	seen := map[string]bool{}
	for seed := range uint64(48) {
		r, kind := rand.New(rand.NewPCG(seed, 1)), int(seed%8)
		in := Input{
			Now: noon, Store: &workload.Store{}, Workload: randomWorkload(r, kind),
			Timing: DefaultTiming(), Grace: 10 * time.Second,
		}
		in.Timing.RecentDeath = time.Minute
		in.Store.Replace(workload.Jobs, nil)
		deleted := workload.Deleted{Ref: pick(r, in.Workload.Ref, ref("CronJob", "web"), ref("Deployment", "web"))}
		var incremental, full Tracker
		var remaining RemainingPods
		for step := range 400 {
			// Now and then there are more changes than the store keeps.
			for range pick(r, 0, 1, 1, 1, 1, 1, 1, 2, 3, r.IntN(2)*r.IntN(300)) {
				if object := randomObject(r, in.Now, in.Workload); r.IntN(4) == 0 {
					in.Store.Remove(object)
				} else {
					in.Store.Put(object)
				}
			}
			in.Now = in.Now.Add(time.Duration(r.IntN(5000)) * time.Millisecond)
			switch r.IntN(80) {
			case 0, 1:
				in.Workload = randomWorkload(r, kind)
			case 2:
				in.Held, in.Released = !in.Held, in.Now
			case 3:
				in.EventsKnown = !in.EventsKnown
			case 4:
				in.AtDeadline = !in.AtDeadline
			case 5:
				in.Store.Replace(pick(r, workload.Pods, workload.Events, workload.Claims, workload.ReplicaSets), nil)
			}

			forgetFindings(&full)
			assessment := incremental.Assess(in)
			for what, pair := range map[string][2]string{
				"the assessment": {describeAssessment(assessment), describeAssessment(full.Assess(in))},
				"the owned pods": {
					describePods(incremental.OwnedPods(in.Store, in.Workload), nodes),
					describePods(new(Tracker).OwnedPods(in.Store, in.Workload), nodes),
				},
				"the remaining pods": {
					remaining.Update(in.Store, deleted).Describe("pod"),
					new(RemainingPods).Update(in.Store, deleted).Describe("pod"),
				},
			} {
				if pair[0] != pair[1] {
					t.Fatalf("seed %d, step %d: %s:\n%s\nfrom scratch:\n%s", seed, step, what, pair[0], pair[1])
				}
			}
			if assessment.Problem != nil {
				seen[assessment.Problem.Reason] = true
			}
			seen["fatal"] = seen["fatal"] || assessment.Fatal
		}
	}
	if len(seen) < 15 || !seen["fatal"] {
		t.Errorf("the runs met only %v", slices.Sorted(maps.Keys(seen)))
	}
}

// BenchmarkOnePodChanges times a change to one pod, with all that the wait then asks.
func BenchmarkOnePodChanges(b *testing.B) {
	crashing := Container{WaitingReason: "CrashLoopBackOff", Restarts: 3, LastExit: &Exit{Code: 1}}
	ready := Container{Running: true, Ready: true, Probed: true}
	set, daemonSet := ref("ReplicaSet", "web-2"), &appsv1.DaemonSet{ObjectMeta: meta("web", workload.Ref{})}
	daemonSet.Annotations = map[string]string{appsv1.DeprecatedTemplateGeneration: "2"}
	podLabels := labels.Set{"app": "web", "pod-template-hash": "2", "pod-template-generation": "2"}
	for _, c := range []struct {
		name      string
		workload  *workload.Workload
		owner     workload.Ref
		container Container
	}{
		{"ready", deployment("web:2", 1), set, ready},
		{"pending", deployment("web:2", 1), set, Container{WaitingReason: "ContainerCreating"}},
		{"crashing", deployment("web:2", 1), set, crashing},
		{"draining", deployment("web:3", 1), set, ready},
		{"daemonset", reduce("apps", "DaemonSet", daemonSet), ref("DaemonSet", "web"), crashing},
		{"selector", workload.Selected(ref("Rollout", "web"), podLabels.AsSelector(), 1), set, crashing},
		{"deleted", nil, set, ready},
	} {
		for _, count := range []int{500, 5000} {
			b.Run(fmt.Sprint(c.name, "/", count), func(b *testing.B) {
				in := Input{Now: noon, Store: &workload.Store{}, Workload: c.workload, Timing: DefaultTiming(),
					Grace: time.Hour}
				in.Store.Put(setOf("web-2", "web:2"))
				c.container.Name = "app"
				pods := make([]Pod, count)
				for i := range pods {
					pods[i] = *podWith(c.container)
					pod := &pods[i]
					pod.Ref, pod.Owner, pod.Labels = ref("Pod", fmt.Sprint("web-", i)), c.owner, podLabels
					pod.Node, pod.Scheduled, pod.Ready = fmt.Sprint("node-", i), true, c.container.Ready
					in.Store.Put(pod)
				}
				var tracker Tracker
				var remaining RemainingPods
				ask := func() {
					if c.workload == nil {
						remaining.Update(in.Store, workload.Deleted{Ref: ref("Deployment", "web")}).Describe("pod")
						return
					}
					tracker.Assess(in)
					owned := tracker.OwnedPods(in.Store, c.workload)
					owned.Draining().Describe("old pod")
					owned.Lag(in.Store)
				}
				ask()
				for i := 0; b.Loop(); i++ {
					in.Store.Put(new(pods[i%count]))
					ask()
				}
			})
		}
	}
}
