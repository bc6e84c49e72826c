package kube

import (
	"context"
	"errors"
	"io"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ErrUnsupported is the answer to a request that an adapted reader cannot make.
var ErrUnsupported = errors.ErrUnsupported

// Interface is all that a wait reads from a cluster. Objects and lists passed to it must have their kind set.
type Interface interface {
	client.Reader
	watcher
	logReader
	logFollower
	scaleReader
	skewReader
	// CanWatch tells whether Watch is supported.
	CanWatch() bool
	Mapper() meta.RESTMapper
}

// The methods that a plain reader may or may not have.
type (
	watcher interface {
		Watch(ctx context.Context, list client.ObjectList, options ...client.ListOption) (watch.Interface, error)
	}
	logReader interface {
		Logs(ctx context.Context, namespace, pod, container string, previous bool, lines int) (string, error)
	}
	logFollower interface {
		FollowLogs(ctx context.Context, namespace, pod string, options LogOptions) (io.ReadCloser, error)
	}
	scaleReader interface {
		Scale(ctx context.Context, kind Kind, namespace, name string) (*autoscalingv1.Scale, error)
	}
	skewReader interface{ Skew() time.Duration }
)

// IsAbsent tells the API server's answer that this object does not exist from
// any other 404, such as a proxy's or that for an unknown path.
func IsAbsent(err error, name string) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsNotFound(err) || apierrors.IsUnexpectedServerError(err) {
		return false
	}
	return status.ErrStatus.Details != nil && status.ErrStatus.Details.Name == name
}
