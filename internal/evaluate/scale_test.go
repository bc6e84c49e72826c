package evaluate

import (
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

func TestCheckScale(t *testing.T) {
	pools := widgets
	pools.HasScale = true
	answer := func(scale Scale) func(*scene) {
		return func(s *scene) {
			scale.Of = s.state.Snapshot()
			s.Scale = ScaleRead{Last: &scale, AskedAt: s.Now}
		}
	}
	errs := func(n int) func(*scene) { return func(s *scene) { s.Scale = ScaleRead{Errors: n, AskedAt: s.Now} } }
	asks := func(t *testing.T, _ Result, needs Needs) {
		if !needs.Scale {
			t.Error("it does not ask for its scale")
		}
	}
	first := moment{object: widget("True"), want: status.Unknown, check: asks}
	selected := answer(Scale{Wanted: 1, Actual: 1, Selector: labels.SelectorFromSet(webSelector.MatchLabels)})
	tell(t,
		story{"a ready status must have its replicas", pools, nil, []moment{
			first, {at: 1, change: answer(Scale{Wanted: 3, Actual: 2}), want: status.InProgress, says: "2 of 3 replicas"},
		}},
		story{"its pods explain it and never fail it", pools, put(workload.Pods, podOfWeb(pools, "a", true, lacksSecret)), []moment{
			first, {at: 1, change: selected, want: status.InProgress, says: "keys"}, {at: 100, want: status.InProgress},
		}},
		story{"one that leaves out its replicas has no scale", pools, strict, []moment{
			first, {at: 1, change: answer(Scale{Unset: true}), want: status.Current},
		}},
		story{"after three errors it is assumed, and still asked for", pools, nil, []moment{
			first, {at: 1, change: errs(2), want: status.InProgress, requeue: 3},
			{at: 3, change: errs(3), want: status.Current, check: isAssumed, requeue: 7},
			{at: 7, want: status.Current, check: asks},
		}},
		story{"when strict it passes only once it is read", pools, strict, []moment{
			first, {at: 1, change: errs(9), want: status.InProgress, says: "/scale cannot be read", requeue: 31},
			{at: 31, change: answer(Scale{Wanted: 1, Actual: 1}), want: status.Current},
		}},
	)
}
