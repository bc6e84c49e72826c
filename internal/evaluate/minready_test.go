package evaluate

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

func TestAwaitMinReady(t *testing.T) {
	started := put(workload.Pods, podOfWeb(statefulSets, "web-0", false, upSince(0, 0)))
	live, livePod := statefulSet(1, false), podOfWeb(statefulSets, "web-0", false, upSince(-8, 0))
	live.Spec.Template.Spec.Containers[0].LivenessProbe = &corev1.Probe{}
	tell(t,
		story{"a container with no probe must stay up", statefulSets, started, []moment{
			{object: statefulSet(1, false), want: status.InProgress, says: "no readiness probe", requeue: 5},
			{at: 5, want: status.Current},
		}},
		story{"one with a probe need not", statefulSets, nil, []moment{{object: statefulSet(1, true), want: status.Current}}},
		story{"nor when StableFor is off", statefulSets, func(s *scene) { s.Policy.StableFor = -1 }, []moment{
			{object: statefulSet(1, false), want: status.Current},
		}},
		story{"with no right to pods the workload must", statefulSets, watchIs("pods", Forbidden), []moment{
			{object: statefulSet(0, false), want: status.InProgress},
			{at: 2, object: statefulSet(1, false), want: status.InProgress, requeue: 7},
			{at: 7, want: status.Current},
		}},
		story{"a liveness probe takes the events", statefulSets, all(put(workload.Pods, livePod), watchIs("events", Syncing)), []moment{
			{object: live, want: status.Unknown},
			{at: 9, want: status.InProgress},
			{at: 10, change: watchIs("events", Synced), want: status.Current},
		}},
	)
}
