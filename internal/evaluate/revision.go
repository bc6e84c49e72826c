package evaluate

import (
	"time"

	"github.com/kwait/kwait/internal/revision"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// revisionFacts is how an object compares with its manifest.
type revisionFacts revision.Result

// matchesManifest compares the images and the configuration. It leaves out the labels and annotations of --match, which
// may be set and removed without a deploy.
func (r revisionFacts) matchesManifest() bool { return !r.ImagesDiffer && !r.ConfigDiffers }

func (r revisionFacts) isWanted() bool { return r.matchesManifest() && !r.MarksDiffer }

func (r revisionFacts) describeDrift() string {
	if len(r.Drift) == 0 {
		return ""
	}
	return text.Clip("it differs from the manifest in " + text.List(r.Drift))
}

func (p *Policy) compareRevision(spec *Spec, object Object) revisionFacts {
	if spec.Manifest == nil || spec.Goal.Delete() {
		return revisionFacts{}
	}
	expected := *spec.Manifest
	if !spec.Goal.Ready() {
		expected.Images, expected.Fingerprint = nil, ""
	}
	return revisionFacts(revision.Compare(&expected, object, p.Strict))
}

type revisionState struct {
	matched bool
	// spec stands for the pod template, or else the whole spec. specWritten is when the present one was written, and
	// specChangedAt when it was seen to take the place of another.
	spec                       uint64
	specWritten, specChangedAt time.Time
	// passed is nil unless the object was ready when it was last taken for the wanted commit's.
	passed *pass
	zero   zeroState
	rollbackState
}

// pass is what a ready verdict rested on.
type pass struct {
	specWritten time.Time
	warnings    []Warning
}

func (r *revisionState) observe(snapshot *Snapshot, isFirst bool, now time.Time) {
	spec := snapshot.specVersion
	if template := snapshot.links.template; template != nil && template.hash != 0 {
		spec = template.hash
	}
	if isFirst || spec != r.spec {
		r.spec, r.specWritten, r.zero = spec, snapshot.applied, zeroState{}
		if !isFirst {
			r.specChangedAt = now
		}
	}
	r.matched = r.matched || snapshot.revision.matchesManifest()
	r.zero.observe(snapshot)
	r.observeTemplate(snapshot)
}

func (e *evaluation) requireManifest() (status.Verdict, bool) {
	if e.snapshot.revision.isWanted() || e.snapshot.verdict.Status == status.Terminating {
		return goOn()
	}
	return e.explainByApplier(e.otherRevision()), true
}

// otherRevision is the verdict on an object that is not what the manifest says. Its status and pods are not ours.
func (e *evaluation) otherRevision() status.Verdict {
	e.object.pods.forgetAssessment()
	found := e.snapshot.revision
	if hint := revision.Result(found).Hint(); hint != "" {
		e.result.Details = append(e.result.Details, hint)
	}
	switch {
	case e.object.revision.matched && found.ImagesDiffer:
		return failed(reason.Superseded, "superseded by another rollout: "+found.Message)
	case e.object.revision.matched && found.ConfigDiffers:
		return failed(reason.Superseded, "superseded or rolled back: "+found.Message)
	default:
		return inProgress(reason.OtherRevision, "not this revision yet: "+found.Message)
	}
}
