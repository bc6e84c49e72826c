package evaluate

import (
	"testing"

	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

func TestAwaitDeletion(t *testing.T) {
	deletion := func(s *scene) { s.Spec.Goal, _ = goal.Compile(target.Goal{For: []string{"delete"}}) }
	pod, successor := podOfWeb(statefulSets, "web-0", true, upSince(0, 0)), statefulSet(1, true)
	successor.UID = "another"
	present := moment{object: statefulSet(1, true), want: status.InProgress}
	tell(t,
		story{"the object must go, and then its pods", statefulSets, all(deletion, put(workload.Pods, pod)), []moment{
			present, {at: 1, gone: true, want: status.Terminating, says: "1 pod left"},
			{at: 2, change: remove(workload.Pods, pod), want: status.Current},
		}},
		story{"another of its name proves it gone", statefulSets, deletion, []moment{
			present, {at: 1, object: successor, want: status.Current, says: "taken its name"},
		}},
		story{"a member that matches again is back", statefulSets, all(deletion, func(s *scene) { s.Spec.Selector = &target.Selector{} }), []moment{
			present, {at: 1, gone: true, want: status.Current}, {at: 2, object: statefulSet(1, true), want: status.InProgress},
		}},
	)
}
