package workload

import (
	"cmp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/internal/text"
)

// Event is a Kubernetes Event.
type Event struct {
	Namespace, Name string
	About           Ref
	Container       string
	Warning         bool
	Reason, Message string
	Count           int32
	First, Last     time.Time
	// Seen is when the Event happened, if that was during the wait, and otherwise zero. The reader of the Events sets
	// it.
	Seen time.Time
}

// newEvent reduces an Event. It gives nil for the routine events that explain nothing.
func newEvent(event *corev1.Event, skew Skew) *Event {
	if !explains(event) {
		return nil
	}
	about, count := event.InvolvedObject, max(event.Count, 1)
	first := cmp.Or(event.FirstTimestamp, metav1.Time(event.EventTime), event.CreationTimestamp)
	last := cmp.Or(event.LastTimestamp, metav1.Time(event.EventTime), event.CreationTimestamp)
	if event.Series != nil {
		count, last = event.Series.Count, metav1.Time(event.Series.LastObservedTime)
	}
	_, container, _ := strings.Cut(strings.TrimSuffix(about.FieldPath, "}"), "{")
	return &Event{
		Namespace: event.Namespace, Name: event.Name,
		About: Ref{Key{about.Kind, about.Name}, about.UID}, Container: container,
		Warning: event.Type == corev1.EventTypeWarning, Reason: event.Reason, Count: count,
		First: skew.Local(first), Last: skew.Local(last),
		Message: text.Brief(strings.TrimPrefix(event.Message, "(combined from similar events): ")),
	}
}

func explains(event *corev1.Event) bool {
	switch kind := event.InvolvedObject.Kind; {
	case event.Reason == "Unhealthy" && probedExitedContainer(event.Message):
		return false
	case event.Type == corev1.EventTypeWarning, kind == kindJob, kind == kindClaim:
		return true
	}
	switch event.Reason {
	case "Pulling", "TriggeredScaleUp", "NotTriggerScaleUp":
		return true
	case "Pulled": // It is also the reason when the image was already there.
		return strings.HasPrefix(event.Message, "Successfully pulled")
	case "Killing":
		return strings.Contains(event.Message, " probe")
	default:
		return false
	}
}

// probedExitedContainer recognises what containerd and CRI-O say when a probe meets a container that has just exited.
func probedExitedContainer(message string) bool {
	return text.ContainsAny(message, "CONTAINER_EXITED", "no running task found", "cannot exec in a stopped",
		"container is not created or running")
}
