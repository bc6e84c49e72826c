package operators

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A state is what an update leads to, read from the cluster without kwait. It returns nil once it is reached.
type state func(context.Context) error

// await returns once the state is reached. It asks less often than Await would, since many rounds wait at once.
func (b testbed) await(t *testing.T, what string, reached state) {
	t.Helper()
	must(t, b.Await(t.Context(), what, func(ctx context.Context) error {
		err := reached(ctx)
		if err != nil {
			time.Sleep(300 * time.Millisecond)
		}
		return err
	}))
}

// fieldHas is reached when a field, such as status.conditions, of the object at a path of the API contains the text.
func (b testbed) fieldHas(path, field, text string) state {
	return func(ctx context.Context) error {
		var object unstructured.Unstructured
		content, err := b.Client.CoreV1().RESTClient().Get().AbsPath(path).DoRaw(ctx)
		if err != nil {
			return err
		}
		if err := json.Unmarshal(content, &object); err != nil {
			return err
		}
		value, _, err := unstructured.NestedFieldNoCopy(object.Object, strings.Split(field, ".")...)
		if err == nil && !strings.Contains(fmt.Sprint(value), text) {
			return fmt.Errorf("%s of %s does not have %q: %v", field, object.GetName(), text, value)
		}
		return err
	}
}

// podsAreReady is reached when all replicas are ready with that image tag.
func (r round) podsAreReady(tag string) state {
	return r.pods(tag, replicas, "ready", func(pod corev1.Pod) bool {
		return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		})
	})
}

// aPodCrashes is reached when a container of the crashing release has restarted.
func (r round) aPodCrashes() state {
	return r.pods(crash, 1, "restarting", func(pod corev1.Pod) bool {
		return slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
			return c.RestartCount > 0
		})
	})
}

// podsExist is reached when all replicas with that image tag have been created.
func (r round) podsExist(tag string) state {
	return r.pods(tag, replicas, "created", func(corev1.Pod) bool { return true })
}

func (r round) pods(tag string, want int, adjective string, counts func(corev1.Pod) bool) state {
	return func(ctx context.Context) error {
		pods, err := r.Client.CoreV1().Pods(r.namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		got := 0
		for _, pod := range pods.Items {
			if strings.HasSuffix(pod.Spec.Containers[0].Image, ":"+tag) && counts(pod) {
				got++
			}
		}
		if got < want {
			return fmt.Errorf("%d of %d pods with the tag %s are %s", got, want, tag, adjective)
		}
		return nil
	}
}
