package evaluate

import (
	"cmp"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/warning"
)

// historyFacts places a ReplicaSet or a ControllerRevision among the revisions of its owner.
type historyFacts struct {
	owner types.UID
	// number is raised above all others when its owner returns to it.
	number int64
	// created is by the server's clock, in seconds.
	created int64
	// isReused is known only of a ReplicaSet.
	isReused bool
}

func newHistoryFacts(object Object) *historyFacts {
	var facts historyFacts
	switch o := object.(type) {
	case *appsv1.ReplicaSet:
		// One with no number counts as the oldest.
		facts.number, _ = strconv.ParseInt(o.Annotations["deployment.kubernetes.io/revision"], 10, 64)
		facts.isReused = o.Annotations["deployment.kubernetes.io/revision-history"] != ""
	case *appsv1.ControllerRevision:
		facts.number = o.Revision
	default:
		return nil
	}
	owner := metav1.GetControllerOfNoCopy(object)
	if owner == nil {
		return nil
	}
	facts.owner, facts.created = owner.UID, object.GetCreationTimestamp().Unix()
	return new(facts)
}

// historyKind gives the kind that records the revisions of a workload.
func historyKind(kind schema.GroupKind) (history schema.GroupKind, found bool) {
	if kind.Group != appsv1.GroupName {
		return schema.GroupKind{}, false
	}
	if kind.Kind == "Deployment" {
		return schema.GroupKind{Group: appsv1.GroupName, Kind: "ReplicaSet"}, true
	}
	return schema.GroupKind{Group: appsv1.GroupName, Kind: "ControllerRevision"}, true
}

type rollbackState struct {
	latest *Snapshot
	// change is nil until the pod template is seen to change.
	change *templateChange
}

// templateChange is the last change of a pod template.
type templateChange struct {
	// from is the last version with the template before.
	from *Snapshot
	// earlier are the hashes of all templates seen before.
	earlier []uint64
	// podLabels narrow the read of its revisions, if they are known.
	podLabels map[string]string
}

func (r *rollbackState) observeTemplate(snapshot *Snapshot) {
	if snapshot.links.template == nil {
		return
	}
	if r.latest != nil && r.latest.links.template.hash != snapshot.links.template.hash {
		r.change = cmp.Or(r.change, &templateChange{})
		r.change.from = r.latest
		r.change.earlier = append(r.change.earlier, r.latest.links.template.hash)
	}
	if r.change != nil && snapshot.workload != nil {
		r.change.podLabels = snapshot.workload.Labels
	}
	r.latest = snapshot
}

// checkRollback is for a workload that is ready on a template that it took during the wait. If it had that template
// before, the release that was waited for is gone, even where its manifest cannot show it.
func (e *evaluation) checkRollback(verdict status.Verdict) status.Verdict {
	change := e.object.revision.change
	isWanted := !e.isOtherRevision && !e.Spec.Role.IsFoundByOwner() && e.Spec.Goal.Ready()
	if change == nil || verdict.Status != status.Current || !isWanted {
		return verdict
	}
	direction := e.directionOf(change)
	if direction < 0 {
		return verdict
	}
	rolledBack, known := e.isRollback(change)
	switch {
	case !known:
		return e.reading(verdict, "looking whether it was rolled back")
	case !rolledBack:
		return verdict
	case direction > 0:
		drift := e.snapshot.revision.describeDrift()
		return failed(reason.Superseded, text.Join("rolled back to an earlier revision", drift))
	default:
		return e.assume(verdict, warning.RolledBack,
			"it was rolled back during the wait, and the earlier revision is assumed to be the one wanted")
	}
}

// directionOf is negative if a change led towards the manifest, positive if away, and zero if nothing tells.
func (e *evaluation) directionOf(change *templateChange) int {
	from, to := change.from, e.object.revision.latest
	manifest := e.Spec.Manifest
	switch {
	case !from.revision.isWanted():
		return -1
	case manifest == nil || manifest.Fingerprint == "":
		return 0
	}
	// Both have all the settings of the manifest, so any more of them are not from it.
	return cmp.Or(
		cmp.Compare(len(to.revision.Drift), len(from.revision.Drift)),
		cmp.Compare(to.links.template.settings, from.links.template.settings))
}

// isRollback goes by what was seen, and else by the workload's revisions if they may be read.
func (e *evaluation) isRollback(change *templateChange) (rolledBack, known bool) {
	if template := e.snapshot.links.template; template != nil && slices.Contains(change.earlier, template.hash) {
		return true, true
	}
	kind, hasHistory := historyKind(e.ID.GroupKind)
	if !hasHistory {
		return false, true
	}
	revisions := watchAll(kind, e.ID.Namespace, change.podLabels)
	revisions.ExplainsOnly = true
	access := e.watch(revisions)
	if access.State == Synced && !e.showsReturn(revisions) {
		// One new read before the pass checks this answer for all the workloads that share the watch.
		revisions.Confirms = true
		e.watch(revisions)
		return false, true
	}
	// The controller renumbers the revisions before it reports the workload ready.
	revisions.SyncSince = e.generation.ready.since
	if access = e.watch(revisions); !access.SyncedSince(revisions.SyncSince) {
		return false, access.Persistent || e.Phase != Waiting
	}
	return true, true
}

// showsReturn reports whether the workload's current revision is one that it had before.
func (e *evaluation) showsReturn(revisions Watch) bool {
	var current historyFacts
	var lastCreated int64
	for _, s := range e.Related.Snapshots(revisions) {
		if facts := s.links.history; facts != nil && facts.owner == e.snapshot.UID {
			lastCreated = max(lastCreated, facts.created)
			if facts.number > current.number {
				current = *facts
			}
		}
	}
	return current.isReused || current.number > 0 && current.created < lastCreated
}
