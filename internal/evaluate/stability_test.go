package evaluate

import (
	"testing"
	"time"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

func TestAwaitStability(t *testing.T) {
	forTen := func(s *scene) { s.Policy.StableFor = 10 * time.Second }
	sourceIs := func(state ReadState) func(*scene) { return func(s *scene) { s.Source.State = state } }
	restarts := func(n int32) func(*scene) {
		return put(workload.Pods, podOfWeb(statefulSets, "web-0", true, upSince(-100, n)))
	}
	first := moment{object: statefulSet(1, true), want: status.InProgress, says: "stays so for 10s", requeue: 10}
	tell(t,
		story{"it passes after the time", statefulSets, forTen, []moment{first, {at: 10, want: status.Current}}},
		story{"a restart begins it anew", statefulSets, all(forTen, restarts(2)), []moment{
			first, {at: 4, change: restarts(3), want: status.InProgress, requeue: 9},
			{at: 10, want: status.InProgress, requeue: 14},
		}},
		story{"so does an outage, however short", statefulSets, forTen, []moment{
			first, {at: 4, change: sourceIs(Failing), want: status.InProgress},
			{at: 5, change: sourceIs(Synced), want: status.InProgress, requeue: 15},
		}},
		story{"and a gap in the watch", statefulSets, forTen, []moment{
			first, {at: 10, change: func(s *scene) { s.state.ObserveGap() }, want: status.InProgress, requeue: 20},
		}},
	)
}
