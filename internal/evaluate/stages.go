package evaluate

import (
	"iter"

	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// Every resource goes through the same stages, and the type of a step says what it may do.
type (
	// identifyFunc asks whether this is the release that was asked for. It may end the evaluation with a verdict.
	identifyFunc func(*evaluation) (verdict status.Verdict, stop bool)
	// judgeFunc asks what the object and its pods say. It may give any status.
	judgeFunc func(*evaluation, status.Verdict) status.Verdict
	// holdFunc runs only for a resource that is ready, and can only make it wait.
	holdFunc func(*evaluation) hold
	// childrenFunc lets the children hold, fail or explain their parent.
	childrenFunc func(*evaluation, status.Verdict) status.Verdict
	// describeFunc gives the message for a resource that is not ready, and cannot change its status.
	describeFunc func(*evaluation, status.Verdict) string
)

// hold is why a ready resource must wait. The zero value lets it pass.
type hold struct {
	reason, message string
	// isReading keeps the resource unreported for a moment, since a read that is under way may end the hold.
	isReading bool
}

// mode is what an evaluation is for. Each step lists the modes in which it runs.
type mode int

const (
	forReady mode = 1 << iota
	// forExistence is for a goal that the object's existence meets, and for a caller's own StatusFunc.
	forExistence
	forDeletion
	// forSaved goes by what was saved: no step waits for time to pass, assumes, or concludes from an absence.
	forSaved
	// forSavedGoal is for a saved object whose goal is to exist or to be gone.
	forSavedGoal

	whilePresent = forReady | forExistence
	always       = whilePresent | forDeletion | forSaved | forSavedGoal
)

type step[F any] struct {
	name  string
	modes mode
	run   F
}

// Within a stage the order matters only where a comment says so.
var (
	// The first step that stops decides, so those that need less of the object come first.
	identifySteps = []step[identifyFunc]{
		{"rejectInvalid", always, (*evaluation).rejectInvalid},
		{"countMatches", always, (*evaluation).countMatches},
		{"skipUnwritten", always, (*evaluation).skipUnwritten},
		{"keepFinalVerdict", always, (*evaluation).keepFinalVerdict},
		{"requireRead", always, (*evaluation).requireRead},
		{"skipOldHook", always, (*evaluation).skipOldHook},
		{"excuseReplaced", whilePresent, (*evaluation).excuseReplaced},
		{"requireObject", always &^ forDeletion, (*evaluation).requireObject},
		{"requireManifest", whilePresent, (*evaluation).requireManifest},
		{"requireCommit", whilePresent | forSaved, (*evaluation).requireCommit},
	}
	judgeSteps = []step[judgeFunc]{
		{"judgeDeletion", forDeletion, (*evaluation).judgeDeletion},
		{"judgeDeployer", whilePresent | forSaved, (*evaluation).judgeDeployer},
		// A stale status has no pods of its own, so this comes before readPods.
		{"distrustOldStatus", forReady, (*evaluation).distrustOldStatus},
		// The steps from here to failOnPods use the pods that this one finds.
		{"readPods", forReady | forSaved, (*evaluation).readPods},
		{"delayProgressDeadline", forReady, (*evaluation).delayProgressDeadline},
		{"awaitCurrentPods", forReady | forSaved, (*evaluation).awaitCurrentPods},
		{"excuseLostNodes", forReady, (*evaluation).excuseLostNodes},
		{"failOnPods", forReady | forSaved, (*evaluation).failOnPods},
		// The pods of /scale can speak for an object with no status, so this comes before assumeNothingToWaitFor.
		{"checkScale", forReady, (*evaluation).checkScale},
		{"excuseUnusedClaim", forReady, (*evaluation).excuseUnusedClaim},
		{"assumeNothingToWaitFor", forReady, (*evaluation).assumeNothingToWaitFor},
		// These two look only at what is ready, so they follow the steps that can make it so.
		{"awaitWebhookEndpoints", forReady, (*evaluation).awaitWebhookEndpoints},
		{"checkRollback", forReady, (*evaluation).checkRollback},
		{"failOnRetries", forReady, (*evaluation).failOnRetries},
	}
	// The first step that holds decides. The time of --stable-for starts once the others are through.
	holdSteps = []step[holdFunc]{
		{"awaitMinReady", forReady, (*evaluation).awaitMinReady},
		{"awaitLiveness", forReady, (*evaluation).awaitLiveness},
		{"awaitDrain", forReady, (*evaluation).awaitDrain},
		{"warnOfDeadEnds", forReady, (*evaluation).warnOfDeadEnds},
		{"warnOfUnusedData", forReady, (*evaluation).warnOfUnusedData},
		{"warnOfZero", forReady, (*evaluation).warnOfZero},
		{"warnOfUnavailable", forReady, (*evaluation).warnOfUnavailable},
		{"awaitAutoscaler", forReady, (*evaluation).awaitAutoscaler},
		{"awaitStability", whilePresent, (*evaluation).awaitStability},
	}
	childrenSteps = []step[childrenFunc]{
		{"followListed", forReady | forDeletion | forSaved, (*evaluation).followListed},
		{"followOwned", forReady | forSaved, (*evaluation).followOwned},
	}
	describeSteps = []step[describeFunc]{
		{"recallFault", forReady, (*evaluation).recallFault},
		{"nameOldPod", forReady | forSaved, (*evaluation).nameOldPod},
		{"suggestGoal", forReady | forSaved, (*evaluation).suggestGoal},
		{"explainByEvent", forReady | forSaved, (*evaluation).explainByEvent},
	}
)

func (e *evaluation) mode() mode {
	wanted := e.Spec.Goal
	switch {
	case wanted == nil: // It does not compile, which rejectInvalid reports.
		return forReady
	case e.Policy.Saved && (wanted.Delete() || wanted.CreateOnly()):
		return forSavedGoal
	case e.Policy.Saved:
		return forSaved
	case wanted.Delete():
		return forDeletion
	case wanted.CreateOnly(), e.Policy.StatusFunc != nil && !e.ID.IsHelmRelease():
		return forExistence
	default:
		return forReady
	}
}

// stepsFor gives the names and functions of the steps that run in a mode.
func stepsFor[F any](m mode, steps []step[F]) iter.Seq2[string, F] {
	return func(yield func(string, F) bool) {
		for _, s := range steps {
			if s.modes&m != 0 && !yield(s.name, s.run) {
				return
			}
		}
	}
}

func (e *evaluation) runStages() status.Verdict {
	m := e.mode()
	for name, identify := range stepsFor(m, identifySteps) {
		if verdict, stop := identify(e); stop {
			e.result.Step = name
			return e.conclude(verdict)
		}
	}

	var verdict status.Verdict
	if e.snapshot != nil {
		verdict = e.snapshot.verdict
	}
	e.result.Step = "status"
	change := func(name string, next status.Verdict) {
		if next.Status != verdict.Status || next.Reason != verdict.Reason {
			e.result.Step = name
		}
		verdict = next
	}
	for name, judge := range stepsFor(m, judgeSteps) {
		change(name, judge(e, verdict))
	}
	// The holds of a parent run beside those of its children, so that nesting does not multiply their times.
	e.isReady = verdict.Status == status.Current
	for name, await := range stepsFor(m, holdSteps) {
		if verdict.Status == status.Current {
			change(name, e.held(verdict, await(e)))
		}
	}
	for name, follow := range stepsFor(m, childrenSteps) {
		if e.snapshot != nil && verdict.Status != status.Terminating {
			change(name, follow(e, verdict))
		}
	}
	for _, describe := range stepsFor(m, describeSteps) {
		if verdict.Status != status.Current && verdict.Reason != reason.NotRead {
			verdict.Message = describe(e, verdict)
		}
	}
	return e.conclude(verdict)
}

func (e *evaluation) held(verdict status.Verdict, h hold) status.Verdict {
	if h.reason != "" {
		verdict = pending(verdict, h.reason, h.message)
	}
	if h.isReading {
		return e.whileReading(verdict)
	}
	return verdict
}

// conclude applies what is true of every verdict, whichever step gave it.
func (e *evaluation) conclude(verdict status.Verdict) status.Verdict {
	return e.settleWarnings(e.limitFailure(verdict))
}
