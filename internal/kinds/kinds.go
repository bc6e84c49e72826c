// Package kinds knows which kinds Kubernetes itself serves, and how much of an
// object must be read to judge it.
package kinds

import "k8s.io/apimachinery/pkg/runtime/schema"

// IsBuiltInGroup tells whether Kubernetes itself serves the group, or once did.
// The suffix does not tell: gateway.networking.k8s.io is made of custom resources.
func IsBuiltInGroup(group string) bool {
	switch group {
	case "", "apps", "autoscaling", "batch", "extensions", "policy",
		"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io",
		"authentication.k8s.io", "authorization.k8s.io", "certificates.k8s.io",
		"coordination.k8s.io", "discovery.k8s.io", "events.k8s.io",
		"flowcontrol.apiserver.k8s.io", "internal.apiserver.k8s.io", "lifecycle.k8s.io",
		"networking.k8s.io", "node.k8s.io", "rbac.authorization.k8s.io", "resource.k8s.io",
		"scheduling.k8s.io", "storage.k8s.io", "storagemigration.k8s.io":
		return true
	}
	return false
}

// OnlyExists tells whether the kind is built in and can be judged from its
// metadata alone. That holds for a Secret unless it is a service-account token.
// It does not hold for a CronJob, whose images are compared with its manifest's.
func OnlyExists(kind schema.GroupKind) bool {
	if !IsBuiltInGroup(kind.Group) {
		return false
	}
	switch kind.Kind {
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController",
		"Job", "CronJob", "Pod", "PersistentVolumeClaim", "PersistentVolume", "Service", "Ingress",
		"CustomResourceDefinition", "APIService", "Node", "HorizontalPodAutoscaler", "PodDisruptionBudget",
		"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
		"CertificateSigningRequest", "StorageVersionMigration":
		return false
	}
	return true
}

// Successor gives the kind that took the place of one in the retired
// "extensions" group. Any other kind is returned as it is.
func Successor(kind schema.GroupKind) schema.GroupKind {
	if kind.Group != "extensions" {
		return kind
	}
	switch kind.Kind {
	case "Deployment", "DaemonSet", "ReplicaSet":
		kind.Group = "apps"
	case "Ingress", "NetworkPolicy":
		kind.Group = "networking.k8s.io"
	}
	return kind
}
