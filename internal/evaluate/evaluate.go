package evaluate

import (
	"cmp"
	"reflect"
	"runtime"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// step adjusts the verdict so far. It leaves alone one that does not concern it.
type step func(*evaluation, status.Verdict) status.Verdict

// Step names the last step that changed the status or the reason. It is "status" if none did.
func (r *Result) Step() string {
	if r.decidedBy == nil {
		return "status"
	}
	name := runtime.FuncForPC(reflect.ValueOf(r.decidedBy).Pointer()).Name()
	return name[strings.LastIndex(name, ".")+1:]
}

// readySteps take the verdict on an object alone to that of the wait, in this order.
var readySteps = []step{
	(*evaluation).awaitCommit,
	(*evaluation).doubtOldStatus,
	(*evaluation).readPods,
	(*evaluation).delayProgressDeadline,
	(*evaluation).awaitCurrentPods,
	(*evaluation).awaitMinReady,
	(*evaluation).awaitDrain,
	(*evaluation).excuseLostNodes,
	(*evaluation).failOnPods,
	(*evaluation).checkScale,
	(*evaluation).excuseUnusedClaim,
	(*evaluation).assumeNothingToWaitFor,
	(*evaluation).awaitWebhookEndpoints,
	(*evaluation).warnOfDeadEnds,
	(*evaluation).awaitAutoscaler,
	(*evaluation).checkRollback,
	(*evaluation).followChildren,
	(*evaluation).failOnRetries,
	(*evaluation).explainByEvent,
	(*evaluation).awaitStability,
	(*evaluation).qualifyRevision,
}

// existenceSteps are for a goal that the object's existence meets, and for a caller's own StatusFunc.
var existenceSteps = []step{
	(*evaluation).awaitCommit,
	(*evaluation).awaitStability,
	(*evaluation).qualifyRevision,
}

// evaluation is one run of Evaluate.
type evaluation struct {
	Input
	*State
	result Result
	needs  Needs

	// What the steps leave for those after them.
	pods      podView
	assumable assumable
	// troubled tells of a problem that rarely heals, in the object or beneath it.
	troubled bool
	// retrying tells of a failure that the object's controller keeps retrying.
	retrying bool
	// leftToChildren tells that the object itself is ready.
	leftToChildren bool
	// due tells that a failure by the clock waits for a new read.
	due bool
}

// Evaluate gives the resource's verdict, and what must be read to take it further.
func (s *State) Evaluate(in Input) (Result, Needs) {
	e := &evaluation{Input: in, State: s}
	verdict := e.verdict()
	if in.Phase == Ending && in.Previous.Verdict.Status == status.Failed {
		verdict = in.Previous.Verdict
	}
	if !e.due {
		s.generation.failureDue = time.Time{}
	}
	e.result.Verdict = verdict
	e.result.Problem = cmp.Or(e.result.Problem, s.object.pods.problem())
	if last := s.object.last; last != nil {
		e.result.written = last.written
	}
	e.result.Timeline = e.timeline()
	e.followLogs()
	e.checkTimeout()
	e.result.Progress = e.measureProgress()
	e.result.Effect = e.peerEffect()
	e.result.listing = e.listing()
	return e.result, e.needs
}

func (e *evaluation) verdict() status.Verdict {
	switch {
	case e.Spec.Invalid != nil:
		return e.unknown(e.Spec.Invalid)
	case e.ID.Name == "":
		return e.countMatches()
	case e.object.final != nil:
		return *e.object.final
	}
	hasEnded := e.snapshot != nil && e.snapshot.Ended
	if !hasEnded && !isReadable(e.Source, e.isRead()) {
		return e.unreadable(e.Source)
	}
	if verdict, excused := e.excuseOldHook(); excused {
		return verdict
	}
	switch {
	case e.snapshot != nil && e.snapshot.release != nil:
		return e.judgeRelease()
	case e.Policy.saved:
		return e.judgeSaved()
	case e.Spec.Goal.Delete():
		return e.awaitDeletion()
	case e.snapshot == nil:
		return e.absent()
	case e.snapshot.skipped:
		e.result.Hidden = true
		return e.snapshot.verdict
	case e.snapshot.err != nil:
		return e.unknown(e.snapshot.err)
	case !e.snapshot.revision.isWanted() && e.snapshot.verdict.Status != status.Terminating:
		return e.explainByApplier(e.otherRevision())
	case e.Policy.StatusFunc != nil || e.Spec.Goal.CreateOnly():
		return e.run(existenceSteps)
	default:
		return e.run(readySteps)
	}
}

func (e *evaluation) run(steps []step) status.Verdict {
	verdict := e.snapshot.verdict
	for _, step := range steps {
		before := verdict
		verdict = step(e, verdict)
		if verdict.Status != before.Status || verdict.Reason != before.Reason {
			e.result.decidedBy = step
		}
	}
	return verdict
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

// watch adds a need, and gives how it stands.
func (e *evaluation) watch(w Watch) Access {
	e.needs.Watches = append(e.needs.Watches, w)
	return e.Related.Access(w)
}

// facts describes a watch of the resource's namespace, or of the cluster for a kind that has none.
func (e *evaluation) facts(resource workload.Resource) Watch {
	w := Watch{Subject: Subject{Resource: resource}}
	if resource.Info().Namespaced {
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

// reading makes a verdict wait for a read. Printers leave that out, as an inner step.
func (e *evaluation) reading(verdict status.Verdict, what string) status.Verdict {
	return e.whileReading(pending(verdict, reason.Reading, what))
}

// whileReading keeps a resource unreported, for a moment, while a read that may decide it is under way.
func (e *evaluation) whileReading(otherwise status.Verdict) status.Verdict {
	until := e.readAt.Add(e.Policy.QuietRead)
	if e.Previous.IsUnread() && e.Phase != Ending && e.Now.Before(until) {
		e.requeueAt(until)
		return notRead()
	}
	return otherwise
}

// confirmFailure asks for new reads of the object and of those watches, and tells whether they have come. A failure by
// the clock must not rest on a watch that has gone silent.
func (e *evaluation) confirmFailure(watches []Watch) bool {
	e.due = true
	if e.generation.failureDue.IsZero() {
		e.generation.failureDue = e.Now
	}
	since := e.generation.failureDue
	if e.Phase == LastLook {
		since = e.LookBegan
	}
	e.needs.SyncSince = since
	access := e.Source
	for _, w := range watches {
		w.SyncSince = since
		access = access.and(e.watch(w))
	}
	return access.SyncedSince(since)
}
