package evaluate

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

func TestAwaitDrain(t *testing.T) {
	drain := func(s *scene) { s.Policy.Drain = true }
	old := podOfWeb(statefulSets, "web-1", true, upSince(-100, 0))
	old.DeletionTimestamp = new(metav1.NewTime(epoch))
	tell(t,
		story{"old pods must go", statefulSets, all(drain, put(workload.Pods, old)), []moment{
			{object: statefulSet(1, true), want: status.InProgress, says: "1 old pod left"},
			{at: 1, change: remove(workload.Pods, old), want: status.Current},
		}},
		story{"with no right to pods that is assumed", statefulSets, all(drain, watchIs("pods", Forbidden)), []moment{
			{object: statefulSet(1, true), want: status.Current, check: isAssumed},
		}},
		story{"unless strict", statefulSets, all(drain, strict, watchIs("pods", Forbidden)), []moment{
			{object: statefulSet(1, true), want: status.InProgress, says: "not allowed"},
		}},
	)
}
