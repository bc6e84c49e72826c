package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Resource is a kind that is read for the sake of the targets.
type Resource int

// The resources, and their number.
const (
	Pods Resource = iota
	ReplicaSets
	ControllerRevisions
	Jobs
	Events
	Claims
	Nodes
	StorageClasses
	NumResources
)

// ResourceInfo says how a Resource is read.
type ResourceInfo struct {
	GVK        schema.GroupVersionKind
	Plural     string
	Namespaced bool
	// FindsPods tells that the resource is read whenever a workload's pods are. Other resources are read on demand.
	FindsPods bool
	// HasPodLabels tells that a workload's objects of this kind have the labels in Workload.Labels.
	HasPodLabels bool
	// MetadataOnly tells that Reduce needs no more than the metadata.
	MetadataOnly bool
}

var resourceInfos = [NumResources]ResourceInfo{
	Pods: {
		GVK: corev1.SchemeGroupVersion.WithKind(kindPod), Plural: "pods",
		Namespaced: true, FindsPods: true, HasPodLabels: true,
	},
	ReplicaSets: {
		GVK: appsv1.SchemeGroupVersion.WithKind(kindReplicaSet), Plural: "replicasets",
		Namespaced: true, FindsPods: true, HasPodLabels: true,
	},
	ControllerRevisions: {
		GVK: appsv1.SchemeGroupVersion.WithKind(kindControllerRevision), Plural: "controllerrevisions",
		Namespaced: true, FindsPods: true, HasPodLabels: true,
	},
	Jobs: {
		GVK: batchv1.SchemeGroupVersion.WithKind(kindJob), Plural: "jobs",
		Namespaced: true, FindsPods: true, MetadataOnly: true,
	},
	Events: {GVK: corev1.SchemeGroupVersion.WithKind("Event"), Plural: "events", Namespaced: true},
	Claims: {GVK: corev1.SchemeGroupVersion.WithKind(kindClaim), Plural: "persistentvolumeclaims", Namespaced: true},
	Nodes:  {GVK: corev1.SchemeGroupVersion.WithKind("Node"), Plural: "nodes"},

	StorageClasses: {GVK: storagev1.SchemeGroupVersion.WithKind("StorageClass"), Plural: "storageclasses"},
}

// Info describes the resource.
func (r Resource) Info() ResourceInfo { return resourceInfos[r] }

// Key stands for any object of the resource. A Store gives it for changes to Pods, Nodes and StorageClasses.
func (r Resource) Key() Key { return Key{Kind: r.Info().GVK.Kind} }

// Object is a reduced object of one of the resources.
type Object interface {
	Location() (namespace, name string)
}

func (p *Pod) Location() (namespace, name string)          { return p.Namespace, p.Name }
func (r *Revision) Location() (namespace, name string)     { return r.Namespace, r.Name }
func (e *Event) Location() (namespace, name string)        { return e.Namespace, e.Name }
func (c *Claim) Location() (namespace, name string)        { return c.Namespace, c.Name }
func (n *Node) Location() (namespace, name string)         { return "", n.Name }
func (c *StorageClass) Location() (namespace, name string) { return "", c.Name }

// Reduce takes a typed or an unstructured object. It gives nil for one that is malformed or of no interest.
func (r Resource) Reduce(object runtime.Object, skew Skew) Object {
	switch r {
	case Pods:
		return reduce(object, func(pod *corev1.Pod) *Pod { return NewPod(pod, skew) })
	case ReplicaSets:
		return reduce(object, newReplicaSet)
	case ControllerRevisions:
		return reduce(object, newControllerRevision)
	case Jobs:
		if job, ok := object.(metav1.Object); ok {
			return newJob(job)
		}
	case Events:
		return reduce(object, func(event *corev1.Event) *Event { return newEvent(event, skew) })
	case Claims:
		return reduce(object, newClaim)
	case Nodes:
		return reduce(object, newNode)
	case StorageClasses:
		return reduce(object, newStorageClass)
	}
	return nil
}

// reducedObject is a pointer type, and can be compared with nil.
type reducedObject interface {
	comparable
	Object
}

func reduce[T any, R reducedObject](object runtime.Object, convert func(*T) R) Object {
	typed := typedAs[T](object)
	if typed == nil {
		return nil
	}
	var none R
	if reduced := convert(typed); reduced != none {
		return reduced
	}
	return nil
}

// typedAs gives nil for an object that is not a T, and cannot be converted to one.
func typedAs[T any](object runtime.Object) *T {
	loose, isUnstructured := object.(*unstructured.Unstructured)
	if !isUnstructured {
		typed, _ := any(object).(*T)
		return typed
	}
	typed := new(T)
	if runtime.DefaultUnstructuredConverter.FromUnstructured(loose.Object, typed) != nil {
		return nil
	}
	return typed
}
