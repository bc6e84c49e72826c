package resolver_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/apitest"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

var following = resolver.Options{FollowLogs: true}

// kubelet serves the logs of a world's pods. Its fields are under the world's lock.
type kubelet struct {
	*world
	// runs are each pod's, the latest last.
	runs map[string][]*containerRun
	// cuts counts the times that all streams were cut, the last time with cutBy.
	cuts  int
	cutBy error
}

type containerRun struct {
	lines []string
	ended bool
}

func newKubelet(objects ...client.Object) *kubelet {
	return &kubelet{world: newWorld(objects...), runs: map[string][]*containerRun{}}
}

// print starts a run if none is going on. All its lines have the same time.
func (k *kubelet) print(pod string, lines ...string) *kubelet {
	k.With(func() {
		if runs := k.runs[pod]; len(runs) == 0 || runs[len(runs)-1].ended {
			k.runs[pod] = append(runs, &containerRun{})
		}
		run := k.runs[pod][len(k.runs[pod])-1]
		stamp := time.Now().Add(time.Duration(len(k.runs[pod]))).Format(time.RFC3339Nano)
		for _, line := range lines {
			run.lines = append(run.lines, stamp+" "+line+"\n")
		}
	})
	return k
}

func (k *kubelet) exit(pod string) { k.With(func() { k.runs[pod][len(k.runs[pod])-1].ended = true }) }

func (k *kubelet) cutLogs(by error) { k.With(func() { k.cuts, k.cutBy = k.cuts+1, by }) }

// FollowLogs takes no notice of Since, so that every line comes again.
func (k *kubelet) FollowLogs(ctx context.Context, namespace, pod string, o kube.LogOptions) (io.ReadCloser, error) {
	if err := k.Receive(ctx, apitest.Request{Verb: "follow", Kind: schema.GroupKind{Kind: apitest.LogKind}, Namespace: namespace}); err != nil {
		return nil, err
	}
	k.DelayAnswer(ctx, "log")
	stream := &runReader{kubelet: k, done: ctx.Done()}
	k.With(func() {
		runs := k.runs[pod]
		if o.Previous && len(runs) > 0 && !runs[len(runs)-1].ended {
			runs = runs[:len(runs)-1]
		}
		if len(runs) > 0 {
			stream.run, stream.cutsBefore = runs[len(runs)-1], k.cuts
		}
	})
	if stream.run == nil {
		return nil, apierrors.NewBadRequest("no such run")
	}
	return io.NopCloser(stream), nil
}

type runReader struct {
	*kubelet
	done             <-chan struct{}
	run              *containerRun
	cutsBefore, sent int
}

func (r *runReader) Read(buffer []byte) (n int, err error) {
	for {
		r.With(func() {
			switch {
			case r.cuts > r.cutsBefore:
				err = cmp.Or(r.cutBy, io.EOF)
			case r.sent < len(r.run.lines):
				n = copy(buffer, r.run.lines[r.sent])
				r.sent++
			case r.run.ended:
				err = io.EOF
			}
		})
		if n > 0 || err != nil {
			return n, err
		}
		select {
		case <-r.done:
			return 0, context.Canceled
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (k *kubelet) waitFor(t *testing.T, options resolver.Options, objects ...client.Object) *trial {
	return startTrial(t, timeout, resolver.New(k, k.mapper(), options), targetsOf(objects))
}

// logs gives each line as "pod#attempt text".
func (r *trial) logs() string {
	var lines []string
	for _, event := range r.received() {
		if line := event.Log; line != nil {
			lines = append(lines, fmt.Sprintf("%s#%d %s", line.Pod, line.Attempt, line.Text))
		}
	}
	return strings.Join(lines, ", ")
}

func succeeded(pod *corev1.Pod) {
	exit := &corev1.ContainerStateTerminated{StartedAt: pod.CreationTimestamp, FinishedAt: metav1.Now()}
	setContainer(pod, corev1.ContainerStatus{State: corev1.ContainerState{Terminated: exit}})
	pod.Status.Phase = corev1.PodSucceeded
}

func migration() (*batchv1.Job, *corev1.Pod) {
	j := job("migrate")
	return j, edited(podOf(j, "m", j.Spec.Template), running)
}

func TestFollowLogs(t *testing.T) {
	complete := ended(batchv1.JobComplete)
	scenario(t, "each line of each attempt comes once, through cuts", func(t *testing.T) {
		j, pod := migration()
		k := newKubelet(j, pod).print("m", "before", "same", "same")
		r := k.waitFor(t, following, j).at(1)
		expect(t, "the log", r.logs(), "m#1 before, m#1 same, m#1 same")
		k.cutLogs(errors.New("reset"))
		k.print("m", "in the cut")
		r.at(4)
		k.cutLogs(nil)
		k.print("m", "fatal").exit("m")
		k.print("m", "again")
		k.put(edited(pod, crashed(1), func(p *corev1.Pod) {
			p.Status.ContainerStatuses[0].State = pod.Status.ContainerStatuses[0].State
		}))
		r.at(8)
		k.print("m", "done").exit("m")
		k.put(edited(j, complete))
		r.ends(resolver.OutcomeMet, 8)
		expect(t, "the log", r.logs(),
			"m#1 before, m#1 same, m#1 same, m#1 in the cut, m#1 fatal, m#2 again, m#2 done")
	})
	scenario(t, "a Job and a Pod that had ended", func(t *testing.T) {
		j, pod := migration()
		bare := edited(podOf(nil, "bare", j.Spec.Template), succeeded)
		k := newKubelet(edited(j, complete), edited(pod, succeeded), bare)
		k.print("m", "migrated").exit("m")
		k.print("bare", "tested").exit("bare")
		k.delay("log", 300*time.Millisecond)
		r := k.waitFor(t, following, j, bare)
		expect(t, "the time of the verdict", r.ends(resolver.OutcomeMet, 0).Elapsed, 0)
		expectText(t, r.logs(), "m#1 migrated")
		expectText(t, r.logs(), "bare#1 tested")
	})
	scenario(t, "the news of the pod is behind that of the Job", func(t *testing.T) {
		j, pod := migration()
		k := newKubelet(j)
		r := k.waitFor(t, following, j).at(1)
		k.holdKind("Pod")
		k.print("m", "migrated").exit("m")
		k.put(edited(pod, succeeded), edited(j, complete))
		r.ends(resolver.OutcomeMet, 1)
		expect(t, "the log", r.logs(), "m#1 migrated")
	})
	scenario(t, "a log that hangs changes nothing, and is owned up to", func(t *testing.T) {
		j, pod := migration()
		web := ready("web")
		k := newKubelet(edited(j, complete), edited(pod, succeeded), web)
		k.fail(errHang, "log")
		r := k.waitFor(t, following, j, web).at(0.5)
		k.put(deployment("web"))
		summary := r.ends(resolver.OutcomeMet, 0)
		expect(t, "the time to the summary", time.Since(r.start), time.Second)
		r.shows("web", status.Current, "")
		expectText(t, strings.Join(summary.Notices, "\n"), "lines may be missing from the log of pod/m")
	})
	scenario(t, "a refusal is one notice", func(t *testing.T) {
		j, pod := migration()
		k := newKubelet(j, pod)
		k.fail(errRefused, "log")
		r := k.waitFor(t, following, j).at(10)
		k.put(edited(pod, succeeded), edited(j, complete))
		expectText(t, strings.Join(r.ends(resolver.OutcomeMet, 10).Notices, "\n"), "not allowed to read logs")
		expect(t, "the requests", k.asked("follow log"), 1)
	})
	scenario(t, "a flood is counted, and keeps its last lines", func(t *testing.T) {
		j, pod := migration()
		k := newKubelet(j, pod)
		const total = 10000
		for i := range total {
			k.print("m", fmt.Sprint("row ", i+1))
		}
		r := k.waitFor(t, following, j).at(1)
		var sent, omitted int
		for _, event := range r.received() {
			if event.Log != nil {
				sent, omitted = sent+1, omitted+event.Log.Omitted
				expect(t, "the line", event.Log.Text, fmt.Sprint("row ", sent+omitted))
			}
		}
		expect(t, "the lines sent", sent, 2020)
		expect(t, "the lines accounted for", sent+omitted, total)
	})
	scenario(t, "many pods take turns, up to a limit", func(t *testing.T) {
		j, first := migration()
		k := newKubelet(j)
		var pods []*corev1.Pod
		for i := range 30 {
			pods = append(pods, edited(first, renamed(fmt.Sprintf("m%02d", i))))
			k.print(pods[i].Name, "hello").put(pods[i])
		}
		r := k.waitFor(t, following, j).at(5)
		expect(t, "the streams", k.asked("follow log"), 10)
		for _, pod := range pods {
			k.exit(pod.Name)
			k.put(edited(pod, succeeded))
		}
		k.put(edited(j, complete))
		expectText(t, strings.Join(r.ends(resolver.OutcomeMet, 5).Notices, "\n"), "only 20 of its pods")
		expect(t, "the lines", strings.Count(r.logs(), "hello"), 20)
	})
	scenario(t, "one crashing container of the new revision", func(t *testing.T) {
		web := edited(deployment("web"), withReplicas(3))
		k := newKubelet()
		pod, old := k.family(web), oldSetOf(web)
		k.put(old, edited(oldPodOf(old, "old"), crashed(0)), edited(pod, renamed("fine"), running))
		k.print("old", "old").exit("old")
		k.print("fine", "GET /")
		for _, name := range []string{"a", "b"} {
			k.print(name, "fatal").exit(name)
			k.put(edited(pod, renamed(name), crashed(0)))
		}
		r := k.waitFor(t, following, web).at(2)
		for _, name := range []string{"b", "a"} {
			k.print(name, "fatal again").exit(name)
			k.put(edited(pod, renamed(name), crashed(1)))
		}
		expect(t, "the log", r.at(4).logs(), "a#1 fatal, a#2 fatal again")
	})
	scenario(t, "an operator's Job", func(t *testing.T) {
		j, pod := migration()
		parent := widget("db", "False")
		controlledBy(j, parent)
		k := newKubelet(parent, j, pod).print("m", "migrating")
		k.serve(widgetKind, meta.RESTScopeNamespace)
		expect(t, "the log", k.waitFor(t, following, parent).at(3).logs(), "m#1 migrating")
	})
	scenario(t, "nothing is read or sent unasked", func(t *testing.T) {
		j, pod := migration()
		k := newKubelet(j, edited(pod, stuck("ContainerCreating", ""))).print("m", "migrating")
		r := k.waitFor(t, resolver.Options{}, j).at(3)
		k.put(edited(pod, running))
		for _, event := range r.at(6).received() {
			expect(t, "the type", event.Type, resolver.ResourceEvent)
		}
		expect(t, "the requests", k.asked("follow log"), 0)
	})
}
