package evaluate

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/pkg/warning"
)

func TestJudgeByChildren(t *testing.T) {
	owns := func(name string, verdict status.Verdict) func(*scene) {
		return func(s *scene) {
			child := statefulSet(0, true)
			child.Name, child.UID = name, types.UID(name)
			child.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(widget(""), widgets.GVK)}
			s.owners.Add(s.Policy.ReduceRelated(Owned, statefulSets, child, 0).Link)
			s.children[name] = &Result{Verdict: verdict}
		}
	}
	ready, slow := owns("a", current(reason.Ready, "fine")), owns("b", inProgress(reason.Creating, "slow"))
	broken := owns("c", failed("CrashLoopBackOff", "crashed"))
	guessed := all(owns("d", current(reason.Ready, "fine")), func(s *scene) {
		s.children["d"].Warnings = []Warning{{warning.NoStatus, target.ID{GroupKind: statefulSets.GVK.GroupKind(), Name: "d"}, "a guess"}}
	})
	holdsNothing := func(t *testing.T, result Result, _ Needs) {
		if result.Effect.Holds || result.Effect.Blocks {
			t.Errorf("a parent that only waits for its children has the effect %+v", result.Effect)
		}
	}
	tell(t,
		story{"ready ones pass it", widgets, ready, []moment{{object: widget("True"), want: status.Current}}},
		story{"but not against its word", widgets, ready, []moment{{object: widget("False"), want: status.InProgress}}},
		story{"a pending one holds it", widgets, all(ready, slow), []moment{
			{object: widget("True"), want: status.InProgress, says: "statefulset/b: slow", check: holdsNothing},
		}},
		story{"the gravest is the cause", widgets, all(slow, broken), []moment{
			{object: widget("False"), want: status.Failed, says: "statefulset/c: crashed"},
		}},
		story{"it is no surer than they are", widgets, guessed, []moment{
			{object: widget("True"), want: status.Current, says: "statefulset/d: a guess", check: isAssumed},
		}},
		story{"it does not pass before they are read", widgets, watchIs("DaemonSet", Syncing), []moment{
			{object: widget("True"), want: status.Unknown}, {at: 5, want: status.InProgress},
			{at: 6, change: watchIs("DaemonSet", Forbidden), want: status.Current},
		}},
	)
}
