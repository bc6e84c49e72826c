package resolver

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/internal/revision"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

// observation is all that the loop gets of an object. It is made in the feed's goroutine.
type observation struct {
	want       *want
	key        client.ObjectKey
	uid        types.UID
	generation int64
	version    string
	deleting   bool
	// The times are by our clock, and zero if the object does not tell.
	created, specWritten, statusWritten time.Time

	// verdict is that of the object alone, relative to the goal.
	verdict  status.Verdict
	err      error
	revision revision.Result
	// ended is a Job or Pod whose verdict stays; finished is any Job that has run to its end.
	ended, finished bool
	// discarded is a dead pod that its controller replaces.
	discarded bool
	// inTime is a workload with no ProgressDeadlineExceeded.
	inTime bool

	// workload is nil if pods cannot bear on the verdict.
	workload           *workload.Workload
	zone, storageClass string
}

func (o *observation) isWantedRevision() bool { return o.revision.ImagesMatch && o.revision.MarksMatch }

func isKind(kind schema.GroupKind, group string, names ...string) bool {
	return kind.Group == group && slices.Contains(names, kind.Kind)
}

func isJob(kind schema.GroupKind) bool { return isKind(kind, batchv1.GroupName, "Job") }

// controlsPods holds for the built-in kinds that create pods.
func controlsPods(kind schema.GroupKind) bool {
	return isJob(kind) || isKind(kind, "", "ReplicationController") ||
		isKind(kind, "apps", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")
}

// formFor gives the least that must be read of a want's object.
func (o Options) formFor(w *want) feed.Form {
	kind := w.ID.GroupKind
	switch {
	case w.goal.NeedsFields():
		return feed.Unstructured
	case w.goal.Delete() && (controlsPods(kind) || isKind(kind, "", "Namespace")):
		return feed.Typed
	case w.goal.Delete() || w.goal.CreateOnly():
		return feed.Metadata
	case o.StatusFunc != nil || !kinds.IsBuiltInGroup(kind.Group) || o.Rules.HasUserRule(kind):
		return feed.Unstructured
	case isKind(kind, "", "Secret") && (w.Manifest == nil || w.Manifest.ServiceAccountToken):
		return feed.Typed // Only its type tells whether it waits for a token.
	case kinds.OnlyExists(kind):
		return feed.Metadata
	default:
		return feed.Typed
	}
}

// look reduces an object. It runs outside the loop, and reads nothing that the loop changes.
func (l *loop) look(w *want, kind kube.Kind, object client.Object) *observation {
	skew := l.skew()
	o := &observation{
		want: w, key: client.ObjectKeyFromObject(object), uid: object.GetUID(), generation: object.GetGeneration(),
		version: object.GetResourceVersion(), deleting: object.GetDeletionTimestamp() != nil,
		created: skew.Local(object.GetCreationTimestamp()), revision: revision.Result{ImagesMatch: true, MarksMatch: true},
	}
	o.noteWrites(object.GetManagedFields(), skew)

	var ready status.Verdict
	if !w.goal.Delete() && (w.goal.NeedsFields() || !w.goal.CreateOnly() || o.deleting) {
		ready, o.err = l.options.judge(w, kind, object)
	}
	if o.err == nil || !w.goal.Ready() {
		o.verdict, o.err = w.goal.Judge(object, ready), nil
	}
	if w.Manifest != nil && !w.goal.Delete() {
		expected := *w.Manifest
		if !w.goal.Ready() {
			expected.Images = nil
		}
		o.revision = revision.Compare(&expected, object, l.options.Strict)
	}
	if l.options.StatusFunc == nil || w.goal.Delete() {
		o.noteFacts(workload.Describe(kind.GVK.GroupKind()), typedForm(kind, object), ready, skew)
	}
	if o.workload != nil && o.verdict.Status == status.Current && !l.options.mayDoubt(o.workload) {
		o.workload = nil // Most of a large wait is ready, and this is a fifth of its memory.
	}
	if isKind(kind.GVK.GroupKind(), "", "Node") {
		o.zone = cmp.Or(object.GetLabels()[corev1.LabelTopologyZone], object.GetLabels()[corev1.LabelFailureDomainBetaZone])
	}
	return o
}

func (o Options) judge(w *want, kind kube.Kind, object client.Object) (status.Verdict, error) {
	if loose, ok := object.(*unstructured.Unstructured); ok && o.StatusFunc != nil {
		return o.StatusFunc(loose)
	}
	return status.Compute(object, status.Options{Strict: o.Strict, Manifest: w.Manifest, Rules: o.Rules, NoStatusSubresource: !kind.HasStatus})
}

// noteWrites finds when the status, and when anything else, last changed.
func (o *observation) noteWrites(writes []metav1.ManagedFieldsEntry, skew workload.Skew) {
	o.specWritten = o.created
	for _, write := range writes {
		latest := &o.specWritten
		if write.Subresource == "status" {
			latest = &o.statusWritten
		}
		if write.Time != nil {
			*latest = workload.Latest(*latest, skew.Local(*write.Time))
		}
	}
}

// typedForm gives nil for a kind that has no facts, or an object too malformed to have any.
func typedForm(kind kube.Kind, object client.Object) runtime.Object {
	loose, isLoose := object.(*unstructured.Unstructured)
	if !isLoose {
		return object
	}
	if groupKind := kind.GVK.GroupKind(); !controlsPods(groupKind) && !isKind(groupKind, "", "Pod", "PersistentVolumeClaim") {
		return nil
	}
	typed, err := scheme.Scheme.New(kind.GVK)
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(loose.Object, typed) != nil {
		return nil
	}
	return typed
}

func (o *observation) noteFacts(descriptor *workload.Descriptor, object runtime.Object, ready status.Verdict, skew workload.Skew) {
	if descriptor != nil && object != nil {
		o.workload = descriptor.Reduce(object, skew)
	}
	o.inTime = o.workload != nil && !o.workload.DeadlineExceeded
	decided := o.verdict.Status == status.Current || o.verdict.Status == status.Failed
	over := decided && o.isWantedRevision() && (ready.Reason == reason.Completed || ready.Status == status.Failed)
	switch object := object.(type) {
	case *corev1.PersistentVolumeClaim:
		o.storageClass = workload.NewClaim(object).StorageClass
	case *corev1.Pod:
		o.ended = over
		// Under a goal about its fields, a dead pod may be just what is asked for.
		asked := o.want.goal.Delete() || o.want.goal.NeedsFields() && o.verdict.Status == status.Current
		o.discarded = o.workload.Pod.Discarded() && !asked && !o.deleting
	case *batchv1.Job:
		o.ended = over
		o.finished = slices.ContainsFunc(object.Status.Conditions, func(c batchv1.JobCondition) bool {
			return c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed)
		})
	}
}
