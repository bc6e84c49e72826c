package evaluate

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// evaluation is one run of Evaluate.
type evaluation struct {
	Input
	*State
	result Result
	needs  Needs

	// Identify leaves these for the later stages. release is the one to judge, which is not the snapshot's own once a
	// later commit has overtaken it. isOtherRevision tells that the object's faults are not the wanted commit's.
	release         *parent.Release
	isOtherRevision bool
	// Judge leaves these. isReady is its verdict, before any hold or child.
	pods    podView
	isReady bool

	// These say how the resource bears on the others. rarelyHeals tells of a problem that rarely heals, in the object or
	// beneath it, and speaksThroughChildren that all which is left to happen will happen to its children.
	assumable                          assumable
	rarelyHeals, speaksThroughChildren bool

	// stableSince and failureDue are taken out of the State for each evaluation. A clock runs on only if its step runs
	// and puts it back.
	stableSince, failureDue time.Time
	// readErr is the error of a failing watch that the verdict depends on.
	readErr error
	// podsLeft counts the pods that must go, for the measure of progress.
	podsLeft int
}

// Evaluator runs one evaluation after another in the same memory. An evaluation takes some kilobytes, and a large wait
// runs tens of thousands. The zero value is ready for use.
type Evaluator struct{ evaluation evaluation }

// Evaluate gives the resource's verdict, and what must be read to take it further. The next call overwrites the watches
// of the needs.
func (v *Evaluator) Evaluate(s *State, in Input) (Result, Needs) {
	if s.snapshot != nil && s.snapshot.grace != nil {
		own := *in.Policy
		own.Grace, in.Policy = *s.snapshot.grace, &own
	}
	e := &v.evaluation
	*e = evaluation{Input: in, State: s, needs: Needs{Watches: e.needs.Watches[:0]}}
	// Each of these clocks stops, unless its step comes to renew it.
	e.stableSince, s.generation.ready.stability.since = s.generation.ready.stability.since, time.Time{}
	e.failureDue, s.generation.failureDue = s.generation.failureDue, time.Time{}
	s.generation.retry.pausedAt = cmp.Or(s.generation.retry.pausedAt, in.Now)
	verdict := e.runStages()
	if in.Phase == Ending && in.Previous.Verdict.Status == status.Failed {
		verdict = in.Previous.Verdict
	}
	e.rememberPass(verdict)
	e.result.Verdict = verdict
	e.result.Problem = cmp.Or(e.result.Problem, s.object.pods.problem())
	e.result.Timeline = e.timeline()
	e.followLogs()
	e.checkTimeout()
	e.result.Progress = e.measureProgress()
	e.result.Effect = e.peerEffect()
	e.result.listing = e.listing()
	return e.result, e.needs
}

func (e *evaluation) unknown(err error) status.Verdict {
	e.result.Err = err
	return status.Verdict{Status: status.Unknown, Reason: reason.Unreadable, Message: text.Brief(err.Error())}
}

// requeueAt asks for another evaluation at that moment, or sooner.
func (e *evaluation) requeueAt(moment time.Time) {
	if moment.After(e.Now) && (e.result.RequeueAt.IsZero() || moment.Before(e.result.RequeueAt)) {
		e.result.RequeueAt = moment
	}
}

// isWithin tells whether less than that length of time has passed since a moment. If so, the resource is evaluated
// again when it has.
func (e *evaluation) isWithin(since time.Time, length time.Duration) bool {
	until := since.Add(length)
	e.requeueAt(until)
	return e.Now.Before(until)
}

// watch asks for a watch, and gives its present state. Data that could not be read is unknown, not empty. A server that
// restarts refuses everyone for a moment, so a refusal counts only once it has lasted.
func (e *evaluation) watch(w Watch) Access {
	e.needs.Watches = append(e.needs.Watches, w)
	access := e.Related.Access(w)
	if access.State == Forbidden && !e.isRefused(access) && !w.ExplainsOnly {
		access.State = Syncing
	}
	if access.State == Failing && !w.ExplainsOnly {
		e.readErr = access.Err
	}
	return access
}

// isRefused tells that a refusal has lasted, or that there is no time left to see whether it does.
func (e *evaluation) isRefused(access Access) bool {
	return access.State == Forbidden && (access.Persistent || e.Phase != Waiting)
}

// facts describes a watch of the resource's namespace, or of the cluster for a kind that has none.
func (e *evaluation) facts(resource workload.Resource) Watch {
	info := resource.Info()
	w := Watch{Kind: info.GVK.GroupKind(), Keep: Facts, Detail: Typed}
	if info.MetadataOnly {
		w.Detail = Metadata
	}
	if info.Namespaced {
		w.Namespace = FactsNamespace(e.ID)
	}
	return w
}

// FactsNamespace is where an object's facts are. The events of cluster-scoped objects go to "default".
func FactsNamespace(id target.ID) string { return cmp.Or(id.Namespace, metav1.NamespaceDefault) }

func (e *evaluation) store() *workload.Store { return e.Related.Store(FactsNamespace(e.ID)) }

// ref has the UID of the last object seen, or else the manifest's, or none.
func (e *evaluation) ref() workload.Ref {
	return workload.Ref{Key: workload.Key{Kind: e.ID.GroupKind.Kind, Name: e.ID.Name}, UID: e.knownUID(e.Spec)}
}

// reading makes a verdict wait for a read. Printers do not show a verdict with this reason.
func (e *evaluation) reading(verdict status.Verdict, what string) status.Verdict {
	return e.whileReading(pending(verdict, reason.Reading, what))
}

// whileReading keeps a resource unreported, for a moment, while a read that may decide it is under way. If that read
// still fails when time is up, nothing shows that the resource is not ready, so the wait ends with no verdict.
func (e *evaluation) whileReading(otherwise status.Verdict) status.Verdict {
	if e.Phase == LastCheck && e.readErr != nil && otherwise.Status == status.InProgress {
		e.needs.Abort = e.readErr
	}
	if e.Previous.IsUnread() && e.Phase != Ending && e.isWithin(e.readAt, e.Policy.QuietRead) {
		return notRead()
	}
	return otherwise
}

// confirmFailure asks for new reads of the object and of the given watches, and reports whether they have arrived. A
// failure that a timer causes must not rest on a watch that has gone silent.
func (e *evaluation) confirmFailure(watches []Watch) bool {
	since := cmp.Or(e.failureDue, e.Now)
	e.generation.failureDue = since
	if e.Phase == LastCheck {
		since = e.CheckBegan
	}
	e.needs.SyncSince = since
	access := e.Source
	for _, w := range watches {
		w.SyncSince = since
		access = access.and(e.watch(w))
	}
	return access.SyncedSince(since)
}
