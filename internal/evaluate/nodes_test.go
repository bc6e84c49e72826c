package evaluate

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

func TestExcuseLostNodes(t *testing.T) {
	set := &appsv1.DaemonSet{
		ObjectMeta: metaOf("web"), Spec: appsv1.DaemonSetSpec{Selector: webSelector, Template: podTemplate(true)},
		Status: appsv1.DaemonSetStatus{
			ObservedGeneration: 1, DesiredNumberScheduled: 2, CurrentNumberScheduled: 2, UpdatedNumberScheduled: 2, NumberAvailable: 1,
		},
	}
	set.Annotations = map[string]string{appsv1.DeprecatedTemplateGeneration: "1"}
	up, down := podOfWeb(daemonSets, "a", true, upSince(-100, 0)), podOfWeb(daemonSets, "b", true, corev1.ContainerStatus{})
	up.Labels["pod-template-generation"], down.Labels["pod-template-generation"] = "1", "1"
	pods := all(put(workload.Pods, up), put(workload.Pods, down))
	lost := put(workload.Nodes, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node-b"}})
	first := moment{object: set, want: status.InProgress, says: "waiting on node-b", requeue: 2}
	waits := []moment{first, {at: 2, want: status.InProgress}, {at: 100, want: status.InProgress}}
	tell(t,
		story{"a node that is down is excused after the grace", daemonSets, all(pods, lost), []moment{
			first, {at: 2, want: status.InProgress, requeue: 32}, {at: 32, want: status.Current, says: "node-b", check: isAssumed},
		}},
		story{"not when strict", daemonSets, all(pods, lost, strict), waits},
		story{"nor one that is up", daemonSets, pods, waits},
	)
}
