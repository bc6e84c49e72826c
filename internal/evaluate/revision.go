package evaluate

import (
	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/internal/revision"
	"github.com/kwait/kwait/pkg/status"
)

// revisionFacts is how an object compares with its manifest.
type revisionFacts revision.Result

func (r revisionFacts) isWanted() bool { return r.ImagesMatch && r.MarksMatch }

func (p *Policy) compareRevision(spec *Spec, object Object) revisionFacts {
	if spec.Manifest == nil || spec.Goal.Delete() {
		return revisionFacts{ImagesMatch: true, MarksMatch: true}
	}
	expected := *spec.Manifest
	if !spec.Goal.Ready() {
		expected.Images = nil
	}
	return revisionFacts(revision.Compare(&expected, object, p.Strict))
}

type revisionState struct{ matched bool }

func (r *revisionState) observe(snapshot *Snapshot) {
	r.matched = r.matched || snapshot.revision.ImagesMatch
}

// otherRevision is the verdict on an object that is not what the manifest says. Its status and pods are not ours.
func (e *evaluation) otherRevision() status.Verdict {
	e.object.pods.forgetAssessment()
	found := e.snapshot.revision
	if e.object.revision.matched && !found.ImagesMatch {
		return failed(reason.Superseded, "superseded by another rollout: "+found.Message)
	}
	return inProgress(reason.OtherRevision, "not this revision yet: "+found.Message)
}

// qualifyRevision says so when the object is only taken to be the manifest's.
func (e *evaluation) qualifyRevision(verdict status.Verdict) status.Verdict {
	if warning := e.snapshot.revision.Warning; verdict.Status == status.Current && warning != "" {
		return e.assume(sameRevision, verdict, warning)
	}
	return verdict
}
