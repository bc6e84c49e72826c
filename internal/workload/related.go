package workload

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kwait/kwait/internal/kinds"
)

// Revision is what ties pods to a workload: a ReplicaSet, a ControllerRevision, or a CronJob's Job.
type Revision struct {
	Namespace string
	Ref
	Owner Ref

	// These fields are set only for a ReplicaSet.
	template          uint64
	revision, refusal string
	// These fields are set only for a ControllerRevision.
	number int64
	hash   string
}

func newReplicaSet(set *appsv1.ReplicaSet) *Revision {
	return &Revision{
		Namespace: set.Namespace, Ref: refOf(kindReplicaSet, set), Owner: controllerOf(set),
		template: hashTemplate(set.Spec.Template), revision: set.Annotations[revisionAnnotation],
		refusal: refusalIn(set.Status.Conditions),
	}
}

func newControllerRevision(revision *appsv1.ControllerRevision) *Revision {
	return &Revision{
		Namespace: revision.Namespace, Ref: refOf(kindControllerRevision, revision), Owner: controllerOf(revision),
		number: revision.Revision, hash: revision.Labels[appsv1.DefaultDaemonSetUniqueLabelKey],
	}
}

func newJob(job metav1.Object) *Revision {
	revision := &Revision{Namespace: job.GetNamespace(), Ref: refOf(kindJob, job)}
	// Any owner counts, as it does for the garbage collector, and not only the controller.
	for _, owner := range job.GetOwnerReferences() {
		if owner.Kind == kindCronJob {
			revision.Owner = Ref{Key{owner.Kind, owner.Name}, owner.UID}
		}
	}
	return revision
}

// Claim is a reduced PersistentVolumeClaim.
type Claim struct {
	Namespace string
	Ref
	Bound        bool
	StorageClass string
}

func newClaim(claim *corev1.PersistentVolumeClaim) *Claim {
	class := cmp.Or(claim.Annotations[corev1.BetaStorageClassAnnotation], ptr.Deref(claim.Spec.StorageClassName, ""))
	return &Claim{
		Namespace: claim.Namespace, Ref: refOf(kindClaim, claim),
		Bound: claim.Status.Phase == corev1.ClaimBound, StorageClass: class,
	}
}

// Node is a reduced Node.
type Node struct {
	Name  string
	Ready bool
}

func newNode(node *corev1.Node) *Node {
	return &Node{Name: node.Name, Ready: kinds.FindCondition(node.Status.Conditions, corev1.NodeReady).IsTrue()}
}

// StorageClass is a reduced StorageClass.
type StorageClass struct {
	Name string
	// BindsLate tells that a claim is bound only once a pod uses it.
	BindsLate bool
}

func newStorageClass(class *storagev1.StorageClass) *StorageClass {
	mode := ptr.Deref(class.VolumeBindingMode, "")
	return &StorageClass{Name: class.Name, BindsLate: mode == storagev1.VolumeBindingWaitForFirstConsumer}
}
