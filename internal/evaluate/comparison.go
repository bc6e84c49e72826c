package evaluate

import (
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/changes"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/pkg/target"
)

// Comparison asks how a revision of a Helm release, or the newest of a workload, differs from the one before.
type Comparison struct {
	ID target.ID
	// Revision is a Helm release's.
	Revision int
	// UID, History and Labels find a workload's revisions.
	UID     types.UID
	History schema.GroupKind
	Labels  string
	Focus   changes.Focus
}

// Comparison tells how to find what the resource's release has changed. It reports false if there is no way, or if
// the object is not yet the wanted revision.
func (s *State) Comparison(focus changes.Focus) (Comparison, bool) {
	last := s.snapshot
	if last == nil || !last.revision.isWanted() {
		return Comparison{}, false
	}
	if last.ID.IsHelmRelease() {
		return Comparison{ID: last.ID, Revision: int(last.Generation), Focus: focus}, last.Generation > 1
	}
	history, has := historyKind(last.ID.GroupKind)
	if !has || last.workload == nil || !last.workload.RollsOut {
		return Comparison{}, false
	}
	selector := labels.SelectorFromValidatedSet(last.workload.Labels).String()
	return Comparison{ID: last.ID, UID: last.UID, History: history, Labels: selector, Focus: focus}, true
}

// PreviousCommit gives the revision that Flux or Argo CD had deployed before the present one, or "".
func (s *State) PreviousCommit() string {
	if s.snapshot == nil || s.snapshot.release == nil {
		return ""
	}
	release, first := s.snapshot.release, s.object.commit.first
	// A Kustomization that does not wait calls a commit applied whatever becomes of it, and so forgets the one before.
	if release.Previous == "" && first.Revision.Name != release.Revision.Name && s.object.commit.overtakenAt.IsZero() {
		return parent.Short(first.Revision.Name)
	}
	return parent.Short(release.Previous)
}
