package evaluate

import "github.com/kwait/kwait/pkg/status"

// savedSteps take the place of readySteps for saved objects. They are those that go by what is there: none waits for
// time to pass, assumes, or draws a conclusion from an object's absence.
var savedSteps = []step{
	(*evaluation).awaitCommit,
	(*evaluation).readPods,
	(*evaluation).awaitCurrentPods,
	(*evaluation).failOnPods,
	(*evaluation).followChildren,
	(*evaluation).explainByEvent,
}

// ForSaved makes the policy one for objects that were saved earlier, with no cluster behind them.
func (p *Policy) ForSaved() { p.saved, p.StableFor, p.OperatorDelay = true, -1, 0 }

func (e *evaluation) judgeSaved() status.Verdict {
	switch {
	case e.snapshot == nil:
		e.result.Hidden = e.Spec.Role != Requested // A child that was not saved may well exist.
		return e.notFound("not saved")
	case e.snapshot.err != nil:
		return e.unknown(e.snapshot.err)
	case e.Spec.Goal.Delete() || e.Spec.Goal.CreateOnly():
		return e.snapshot.verdict
	default:
		return e.run(savedSteps)
	}
}
