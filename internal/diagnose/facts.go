package diagnose

import (
	"cmp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The kinds that this package tells apart.
const (
	KindDeployment            = "Deployment"
	KindStatefulSet           = "StatefulSet"
	KindDaemonSet             = "DaemonSet"
	KindReplicaSet            = "ReplicaSet"
	KindReplicationController = "ReplicationController"
	KindJob                   = "Job"
	KindCronJob               = "CronJob"
	KindPod                   = "Pod"
	KindClaim                 = "PersistentVolumeClaim"
)

// Skew is how far the cluster's clock is ahead of ours. Facts hold our time.
type Skew time.Duration

// Local converts a time of the cluster. The zero time stays zero.
func (s Skew) Local(t metav1.Time) time.Time {
	if t.IsZero() {
		return time.Time{}
	}
	return t.Add(-time.Duration(s))
}

// Key names an object within its namespace.
type Key struct{ Kind, Name string }

// Ref is one incarnation of an object.
type Ref struct {
	Key
	UID types.UID
}

func (k Key) String() string { return strings.ToLower(k.Kind) + "/" + k.Name }

func controllerOf(object metav1.Object) Ref {
	owner := metav1.GetControllerOfNoCopy(object)
	if owner == nil {
		return Ref{}
	}
	return Ref{Key{owner.Kind, owner.Name}, owner.UID}
}

// Event is a Kubernetes Event.
type Event struct {
	Namespace, Name string
	About           Ref
	Container       string
	Warning         bool
	Reason, Message string
	Count           int32
	Last            time.Time
	// Seen is when it happened, if that was during the wait.
	Seen time.Time
}

// NewEvent gives nil for the routine events that explain nothing.
func NewEvent(event *corev1.Event, skew Skew) *Event {
	about, count := event.InvolvedObject, max(event.Count, 1)
	last := cmp.Or(event.LastTimestamp, metav1.Time(event.EventTime), event.CreationTimestamp)
	if event.Series != nil {
		count, last = event.Series.Count, metav1.Time(event.Series.LastObservedTime)
	}
	warning := event.Type == corev1.EventTypeWarning
	telling := about.Kind == KindJob || about.Kind == KindClaim || event.Reason == reasonPulling ||
		event.Reason == "Killing" && strings.Contains(event.Message, " probe") ||
		event.Reason == "TriggeredScaleUp" || event.Reason == "NotTriggerScaleUp"
	if !warning && !telling || event.Reason == "Unhealthy" && probedTheDead(event.Message) {
		return nil
	}
	_, container, _ := strings.Cut(strings.TrimSuffix(about.FieldPath, "}"), "{")
	return &Event{
		Namespace: event.Namespace, Name: event.Name, About: Ref{Key{about.Kind, about.Name}, about.UID}, Container: container,
		Warning: warning, Reason: event.Reason, Count: count, Last: skew.Local(last),
		Message: Brief(strings.TrimPrefix(event.Message, "(combined from similar events): ")),
	}
}

// Claim is a PersistentVolumeClaim.
type Claim struct {
	Namespace string
	Ref
	Bound        bool
	StorageClass string
}

// NewClaim reduces a claim.
func NewClaim(claim *corev1.PersistentVolumeClaim) *Claim {
	class := claim.Annotations[corev1.BetaStorageClassAnnotation]
	if class == "" && claim.Spec.StorageClassName != nil {
		class = *claim.Spec.StorageClassName
	}
	return &Claim{
		Namespace: claim.Namespace, Ref: Ref{Key{KindClaim, claim.Name}, claim.UID},
		Bound: claim.Status.Phase == corev1.ClaimBound, StorageClass: class,
	}
}
