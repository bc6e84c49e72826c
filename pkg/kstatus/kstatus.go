// Package kstatus converts to and from the types of cli-utils, so that a program which uses its kstatus can move to
// kwait a piece at a time. It is apart from the other packages because those types link cli-runtime.
package kstatus

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/cli-utils/pkg/object"

	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// Targets returns a target for each of the objects, with the goal of being ready.
func Targets(objects object.ObjMetadataSet) []target.Target {
	targets := make([]target.Target, len(objects))
	for i, metadata := range objects {
		targets[i].ID = FromObjMetadata(metadata)
	}
	return targets
}

// FromObjMetadata returns the same object's ID.
func FromObjMetadata(metadata object.ObjMetadata) target.ID {
	return target.ID{GroupKind: metadata.GroupKind, Namespace: metadata.Namespace, Name: metadata.Name}
}

// ToObjMetadata returns the same object's metadata.
func ToObjMetadata(id target.ID) object.ObjMetadata {
	return object.ObjMetadata{GroupKind: id.GroupKind, Namespace: id.Namespace, Name: id.Name}
}

// FromStatus returns the status of the same name. The two have the same six.
func FromStatus(from kstatus.Status) status.Status { return status.Status(from) }

// ToStatus returns the status of the same name.
func ToStatus(from status.Status) kstatus.Status { return kstatus.Status(from) }

// Func lets a function like kstatus's own Compute judge a kind, in resolver.Options.StatusFuncs.
func Func(compute func(*unstructured.Unstructured) (*kstatus.Result, error)) status.Func {
	return func(object *unstructured.Unstructured) (status.Verdict, error) {
		result, err := compute(object)
		if err != nil {
			return status.Verdict{Status: status.Unknown}, err
		}
		return status.Verdict{Status: FromStatus(result.Status), Message: result.Message, Basis: status.BasisRule}, nil
	}
}
