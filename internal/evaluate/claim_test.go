package evaluate

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

func TestExcuseUnusedClaim(t *testing.T) {
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: metaOf("web"), Spec: corev1.PersistentVolumeClaimSpec{StorageClassName: new("local")},
		Status: corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimPending},
	}
	class := func(mode storagev1.VolumeBindingMode) func(*scene) {
		return put(workload.StorageClasses, &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "local"}, VolumeBindingMode: &mode})
	}
	event := put(workload.Events, eventAbout(claims, corev1.EventTypeNormal, "WaitForFirstConsumer", 0))
	passes := []moment{{object: claim, want: status.Current, says: "until a pod uses it"}}
	tell(t,
		story{"its class binds late", claims, class(storagev1.VolumeBindingWaitForFirstConsumer), passes},
		story{"or an event says so", claims, all(watchIs("storageclasses", Forbidden), event), passes},
		story{"any other waits", claims, class(storagev1.VolumeBindingImmediate), []moment{{object: claim, want: status.InProgress}}},
	)
}
