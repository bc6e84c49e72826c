package evaluate

import (
	"strings"
	"testing"

	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/status/rules"
)

func TestFailOnRetries(t *testing.T) {
	withRule := func(s *scene) {
		s.Policy.Rules = &rules.Set{}
		rule := `[{apiVersion: example.com/v1, retrying: "status.conditions[0].status == 'False'", current: "status.conditions[0].status == 'True'"}]`
		if err := s.Policy.Rules.Load("rules.yaml", strings.NewReader(rule)); err != nil {
			t.Fatal(err)
		}
	}
	first := moment{object: widget("False"), want: status.InProgress}
	trying := func(at float64) moment { return moment{at: at, object: widget("Unknown"), want: status.InProgress} }
	tell(t,
		story{"it fails after the grace, on a new read", widgets, withRule, []moment{
			first, {at: 30, change: staleReads, want: status.InProgress, check: asksForNewRead},
			{at: 31, change: freshReads, want: status.Failed},
		}},
		story{"a short new try does not stop the clock", widgets, withRule, []moment{
			first, trying(10), {at: 11, object: widget("False"), want: status.InProgress, requeue: 30},
		}},
		story{"a long one does", widgets, withRule, []moment{
			first, trying(10), {at: 40, object: widget("False"), want: status.InProgress, requeue: 70},
		}},
		story{"a dependency holds it", widgets, all(withRule, heldByDB), []moment{
			first, {at: 100, want: status.InProgress, says: "deployment/db"},
			{at: 110, change: releasedNow, want: status.InProgress, requeue: 140},
		}},
	)
}
