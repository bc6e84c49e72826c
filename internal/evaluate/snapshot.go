package evaluate

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/marker"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// Object is a Kubernetes object, typed or not.
type Object interface {
	metav1.Object
	runtime.Object
}

// Snapshot is all that is kept of one version of an object. It does not change once it is made.
type Snapshot struct {
	ID              target.ID
	UID             types.UID
	Generation      int64
	ResourceVersion string
	// Ended is a Job or a Pod whose verdict stays, whatever becomes of the object.
	Ended bool
	// Discarded is a dead pod that its controller replaces.
	Discarded bool
	// Ownership is set for the objects of a watch of Children or Links.
	Ownership *Ownership

	deleting bool
	// skipped is a child with no manifest whose own annotations say not to wait for it.
	skipped bool
	// The times are by our clock, and zero if the object does not tell. written is the last change to anything but
	// the status, and specWritten the last by a manager of the spec.
	created, written, specWritten, statusWritten time.Time

	// verdict is on the object alone, for the goal.
	verdict  status.Verdict
	err      error
	revision revisionFacts
	links    linkFacts
	// workload is nil if no pod can bear on the verdict.
	workload *workload.Workload
	// withinDeadline is a workload with no ProgressDeadlineExceeded.
	withinDeadline bool
	// zone is a Node's, and storageClass a claim's.
	zone, storageClass string
	// content is that of a Namespace which is being deleted.
	content *Content
	// custom is set for a custom kind that is to be ready.
	custom *customFacts
	gitOps gitOpsFacts
	// release is set for a Helm release.
	release *releaseFacts
}

// Reduce makes the snapshot of a target's object. It is safe for concurrent use: of the Spec it reads only the goal,
// the manifest and the role, which never change.
func (p *Policy) Reduce(spec *Spec, kind Kind, object Object, skew workload.Skew) *Snapshot {
	s := newSnapshot(kind, object, skew)
	var ready status.Verdict
	existenceIsEnough := spec.Goal.CreateOnly() && !spec.Goal.NeedsFields() && !s.deleting
	if !spec.Goal.Delete() && !existenceIsEnough {
		ready, s.err = p.compute(spec, kind, object)
	}
	if s.err == nil || !spec.Goal.Ready() {
		s.verdict, s.err = spec.Goal.Judge(object, ready), nil
	}
	s.revision = p.compareRevision(spec, object)
	s.links = newLinkFacts(spec, s.ID.GroupKind, object)
	s.addGitOps(object, skew)
	s.skipped = spec.Role != Requested && spec.Manifest == nil && marker.IsSkipped(object)
	if p.StatusFunc == nil || spec.Goal.Delete() {
		s.addWorkload(spec, object, ready, skew)
	}
	if s.workload != nil && s.verdict.Status == status.Current && !p.mayNeedPodsWhenReady(s.workload) {
		s.workload = nil // Most of a large wait is ready, and this is a fifth of its memory.
	}
	switch s.ID.GroupKind {
	case nodeKind:
		labels := object.GetLabels()
		s.zone = cmp.Or(labels[corev1.LabelTopologyZone], labels[corev1.LabelFailureDomainBetaZone])
	case namespaceKind:
		s.content = remainingContent(object)
	case claimKind:
		if claim, ok := workload.Claims.Reduce(object, skew).(*workload.Claim); ok {
			s.storageClass = claim.StorageClass
		}
	}
	content, isLoose := object.(*unstructured.Unstructured)
	if isLoose && isCustom(s.ID.GroupKind) && spec.Goal.Ready() && p.StatusFunc == nil {
		p.addCustomFacts(s, content)
	}
	return s
}

func newSnapshot(kind Kind, object Object, skew workload.Skew) *Snapshot {
	s := &Snapshot{
		ID:  target.ID{GroupKind: kind.GVK.GroupKind(), Namespace: object.GetNamespace(), Name: object.GetName()},
		UID: object.GetUID(), Generation: object.GetGeneration(), ResourceVersion: object.GetResourceVersion(),
		deleting: object.GetDeletionTimestamp() != nil, created: skew.Local(object.GetCreationTimestamp()),
	}
	s.written, s.specWritten = s.created, s.created
	for _, write := range writesOf(object) {
		at := skew.Local(write.at)
		if write.subresource == "status" {
			s.statusWritten = workload.Latest(s.statusWritten, at)
			continue
		}
		s.written = workload.Latest(s.written, at)
		if write.ownsSpec {
			s.specWritten = workload.Latest(s.specWritten, at)
		}
	}
	return s
}

func (p *Policy) compute(spec *Spec, kind Kind, object Object) (status.Verdict, error) {
	own := p.StatusFuncs[kind.GVK.GroupKind()]
	if own == nil {
		own = p.StatusFunc
	}
	if loose, isLoose := object.(*unstructured.Unstructured); isLoose && own != nil {
		return own(loose)
	}
	return status.Compute(object, status.Options{
		Strict: p.Strict, Manifest: spec.Manifest, Rules: p.Rules, NoStatusSubresource: !kind.HasStatus,
	})
}

func (s *Snapshot) addWorkload(spec *Spec, object Object, ready status.Verdict, skew workload.Skew) {
	descriptor := workload.Describe(s.ID.GroupKind)
	if descriptor == nil {
		return
	}
	s.workload = descriptor.Reduce(object, skew)
	if s.workload == nil {
		return
	}
	s.withinDeadline = !s.workload.DeadlineExceeded
	if descriptor.IsPod || descriptor.RunsToEnd {
		hasRun := ready.Reason == reason.Completed || ready.Status == status.Failed
		s.Ended = hasRun && isDecided(s.verdict) && s.revision.isWanted()
	}
	if descriptor.IsPod {
		// Under a goal about its fields, a dead pod may be just what is asked for.
		askedFor := spec.Goal.Delete() || spec.Goal.NeedsFields() && s.verdict.Status == status.Current
		s.Discarded = s.workload.Pod.Discarded() && !askedFor && !s.deleting
	}
}

// mayNeedPodsWhenReady holds for a Job too, which may yet be deleted unfinished.
func (p *Policy) mayNeedPodsWhenReady(w *workload.Workload) bool {
	hasMinReady := p.StableFor == 0 && w.Unprobed
	return p.Drain || p.StableFor > 0 || hasMinReady || w.RunsToEnd || p.FollowLogs && w.IsPod
}

func (s *Snapshot) ref() workload.Ref {
	return workload.Ref{Key: workload.Key{Kind: s.ID.GroupKind.Kind, Name: s.ID.Name}, UID: s.UID}
}

func (s *Snapshot) meetsGoal() bool {
	return s.verdict.Status == status.Current && s.revision.isWanted()
}
