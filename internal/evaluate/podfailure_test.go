package evaluate

import (
	"testing"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

func TestFailOnPods(t *testing.T) {
	broken := put(workload.Pods, podOfWeb(statefulSets, "web-0", true, lacksSecret))
	first := moment{object: statefulSet(0, true), want: status.InProgress, says: `secret "keys" not found`}
	repaired := statefulSet(0, true)
	repaired.Generation = 2
	tell(t,
		story{"it fails after the grace, until the spec changes", statefulSets, broken, []moment{
			first,
			{at: 29, want: status.InProgress, requeue: 30},
			{at: 30, want: status.Failed, says: "keys"},
			{at: 31, object: repaired, want: status.InProgress},
		}},
		story{"only on reads that began once it was due", statefulSets, broken, []moment{
			first,
			{at: 30, change: staleReads, want: status.InProgress, check: asksForNewRead},
			{at: 31, change: freshReads, want: status.Failed},
		}},
		story{"a dependency holds the grace", statefulSets, all(broken, heldByDB), []moment{
			first,
			{at: 100, want: status.InProgress, says: "while deployment/db is on its way"},
			{at: 110, change: releasedNow, want: status.InProgress, requeue: 140},
			{at: 140, want: status.Failed},
		}},
		story{"pods that cannot be read fail nothing", statefulSets, broken, []moment{
			first,
			{at: 100, change: watchIs("pods", Failing), want: status.InProgress},
		}},
	)
}
