package kinds

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// This fails when a new client-go brings a new group.
func TestEveryGroupOfClientGoIsBuiltIn(t *testing.T) {
	for _, version := range scheme.Scheme.PrioritizedVersionsAllGroups() {
		if !IsBuiltInGroup(version.Group) {
			t.Errorf("group %q is missing", version.Group)
		}
	}
}

func TestOnlyExists(t *testing.T) {
	for kind, want := range map[string]bool{
		"ConfigMap": true, "Secret": true, "Namespace": true, "Role.rbac.authorization.k8s.io": true,
		"Pod": false, "CronJob.batch": false, "Ingress.extensions": false,
		"ReferenceGrant.gateway.networking.k8s.io": false, "VolumeSnapshot.snapshot.storage.k8s.io": false, "ConfigMap.example.com": false,
	} {
		if got := OnlyExists(schema.ParseGroupKind(kind)); got != want {
			t.Errorf("OnlyExists(%s) = %t", kind, got)
		}
	}
}

func TestSuccessor(t *testing.T) {
	for kind, want := range map[string]string{
		"Ingress.extensions": "Ingress.networking.k8s.io", "DaemonSet.extensions": "DaemonSet.apps",
		"PodSecurityPolicy.extensions": "PodSecurityPolicy.extensions", "Ingress.example.com": "Ingress.example.com",
	} {
		if got := Successor(schema.ParseGroupKind(kind)).String(); got != want {
			t.Errorf("Successor(%s) = %s, want %s", kind, got, want)
		}
	}
}
