package evaluate

import (
	"cmp"
	"encoding/json"
	"hash/fnv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/marker"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/internal/writes"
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

	deleting bool
	// skipped is a child with no manifest whose own annotations say not to wait for it.
	skipped bool
	// The times are by our clock, and zero if the object does not tell. written is the last change to anything but
	// the status, and specWritten the last by a manager of the spec.
	created, written, specWritten, statusWritten time.Time
	// applied is specWritten, less the writes through /scale.
	applied time.Time
	skew    workload.Skew
	// specVersion changes with the spec. It is the generation, unless that changes with the status too.
	specVersion uint64
	// milestones are kept under a stall timeout, and labels by a watch of Labelled.
	milestones milestones
	labels     labels.Set

	// verdict is on the object alone, for the goal.
	verdict  status.Verdict
	err      error
	revision revisionFacts
	links    linkFacts
	// workload is nil if no pod can bear on the verdict.
	workload  *workload.Workload
	config    *configFacts
	tolerance *toleranceFacts
	// grace, unless nil, is the object's own grace period.
	grace *time.Duration
	// isManagedAtZero is a workload that an autoscaler or Flagger has scaled to zero.
	isManagedAtZero bool
	// withinDeadline is a workload with no ProgressDeadlineExceeded.
	withinDeadline bool
	// zone is a Node's, and storageClass a claim's.
	zone, storageClass string
	// content is that of a Namespace which is being deleted.
	content *Content
	// custom is set for a custom kind that is to be ready.
	custom *customFacts

	// release is set for a parent that lists its children.
	release *parent.Release
	// artifact is set for a source of Flux, and syncWindows for an AppProject.
	artifact    *parent.Artifact
	syncWindows string
	// applier is set for an object that is not yet its manifest's, and that Flux or Argo CD applies.
	applier *target.ID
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
	if spec.wantsOnlyReady() && !p.HasUserJudgement(s.ID.GroupKind) {
		p.tolerate(s, object)
		s.config = newConfigFacts(object, skew)
		s.isManagedAtZero = s.verdict.Reason == reason.ScaledToZero && isManagedAtZero(object)
	}
	if own, isSet := object.GetAnnotations()[marker.Grace]; isSet {
		s.grace, _ = marker.ParseGrace(own) // A manifest's is checked when it is read. Any other counts as none.
	}
	s.revision = p.compareRevision(spec, object)
	s.links = newLinkFacts(spec, s.ID, object)
	p.addRelease(s, object)
	if p.StallTimeout > 0 {
		s.milestones = milestonesOf(object)
	}
	s.skipped = spec.Role != parent.Requested && spec.Manifest == nil && marker.IsSkipped(object)
	if p.StatusFunc == nil || spec.Goal.Delete() {
		s.addWorkload(spec, object, ready, skew)
	}
	if s.workload != nil && s.verdict.Status == status.Current && s.tolerance == nil &&
		!p.mayNeedPodsWhenReady(s.workload) {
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
		ID: kind.idOf(object), skew: skew, specVersion: specVersionOf(kind, object),
		UID: object.GetUID(), Generation: object.GetGeneration(), ResourceVersion: object.GetResourceVersion(),
		deleting: object.GetDeletionTimestamp() != nil, created: skew.Local(object.GetCreationTimestamp()),
	}
	s.written, s.specWritten, s.applied = s.created, s.created, s.created
	for _, write := range writes.Of(object) {
		at := skew.Local(write.Time)
		if write.Subresource == "status" {
			s.statusWritten = workload.Latest(s.statusWritten, at)
			continue
		}
		s.written = workload.Latest(s.written, at)
		if write.OwnsSpec() {
			s.specWritten = workload.Latest(s.specWritten, at)
		}
		if write.OwnsSpec() && write.Subresource == "" {
			s.applied = workload.Latest(s.applied, at)
		}
	}
	return s
}

// specVersionOf hashes the spec of a kind with no status subresource, whose generation rises with each status.
func specVersionOf(kind Kind, object Object) uint64 {
	loose, isLoose := object.(*unstructured.Unstructured)
	if !isLoose || kind.HasStatus && kind.GVK.GroupKind() != parent.Application || loose.Object["status"] == nil {
		return uint64(object.GetGeneration()) //nolint:gosec // A generation is not negative.
	}
	hash := fnv.New64a()
	_ = json.NewEncoder(hash).Encode(loose.Object["spec"]) // What was decoded can be encoded.
	return hash.Sum64()
}

func (p *Policy) compute(spec *Spec, kind Kind, object Object) (status.Verdict, error) {
	options := status.Options{
		Strict: p.Strict, Manifest: spec.Manifest, Rules: p.Rules, NoStatusSubresource: !kind.HasStatus,
	}
	if spec.Manifest == nil && spec.Role != parent.Requested && isJob(kind.GVK.GroupKind()) {
		options.Manifest = &target.Manifest{Suspended: true} // What has suspended it is taken to be its parent's manifest.
	}
	loose, isLoose := object.(*unstructured.Unstructured)
	switch own := p.StatusFuncs[kind.GVK.GroupKind()]; {
	case isLoose && own != nil:
		return own.Compute(loose, options)
	case isLoose && p.StatusFunc != nil:
		return p.StatusFunc(loose)
	default:
		return status.Compute(object, options)
	}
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
		// A selector's members come and go, so one that has ended says nothing of the others.
		if ready.Reason == reason.Completed && spec.Selector == nil && s.verdict.Status == status.InProgress &&
			spec.Goal.LacksCondition(object) {
			s.verdict = failed(reason.GoalNotMet,
				"it has completed, so it can no longer meet its goal: "+s.verdict.Message)
		}
		s.Ended = hasRun && isDecided(s.verdict) && s.revision.isWanted()
	}
	if descriptor.IsPod {
		// Under a goal about its fields, a dead pod may be just what is asked for.
		askedFor := spec.Goal.Delete() || spec.Goal.NeedsFields() && s.verdict.Status == status.Current
		s.Discarded = s.workload.Pod.Discarded() && !askedFor && !s.deleting
	}
}

// mayNeedPodsWhenReady reports whether a ready workload's snapshot must keep what finds its pods. That is always so for
// a Job, which may yet be deleted before it finishes.
func (p *Policy) mayNeedPodsWhenReady(w *workload.Workload) bool {
	mayNotStayUp := p.StableFor == 0 && (w.Unprobed || w.HasLiveness)
	return p.Drain || p.StableFor > 0 || mayNotStayUp || w.RunsToEnd || p.FollowLogs && w.IsPod
}

func (s *Snapshot) ref() workload.Ref {
	return workload.Ref{Key: workload.Key{Kind: s.ID.GroupKind.Kind, Name: s.ID.Name}, UID: s.UID}
}

func (s *Snapshot) meetsGoal() bool {
	return s.verdict.Status == status.Current && s.revision.isWanted()
}
