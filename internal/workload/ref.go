package workload

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	kindDeployment            = "Deployment"
	kindStatefulSet           = "StatefulSet"
	kindDaemonSet             = "DaemonSet"
	kindReplicaSet            = "ReplicaSet"
	kindReplicationController = "ReplicationController"
	kindControllerRevision    = "ControllerRevision"
	kindJob                   = "Job"
	kindCronJob               = "CronJob"
	kindPod                   = "Pod"
	kindClaim                 = "PersistentVolumeClaim"
)

// Key names an object within its namespace.
type Key struct{ Kind, Name string }

func (k Key) String() string { return strings.ToLower(k.Kind) + "/" + k.Name }

// IsClaim tells that it names a PersistentVolumeClaim.
func (k Key) IsClaim() bool { return k.Kind == kindClaim }

// Ref is a Key with a UID, which tells an object from a later one of the same name.
type Ref struct {
	Key
	UID types.UID
}

func refOf(kind string, object metav1.Object) Ref {
	return Ref{Key{kind, object.GetName()}, object.GetUID()}
}

func controllerOf(object metav1.Object) Ref {
	owner := metav1.GetControllerOfNoCopy(object)
	if owner == nil {
		return Ref{}
	}
	return Ref{Key{owner.Kind, owner.Name}, owner.UID}
}

// Skew is how far the cluster's clock is ahead of the local one.
type Skew time.Duration

// Local converts a time of the cluster to the local clock. The zero time stays zero.
func (s Skew) Local(t metav1.Time) time.Time {
	if t.IsZero() {
		return time.Time{}
	}
	return t.Add(-time.Duration(s))
}

// Latest gives the latest of some times.
func Latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
