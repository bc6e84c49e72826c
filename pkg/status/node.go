package status

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
)

func node(n *corev1.Node, _ Options) Verdict {
	verdict := waiting(reason.Pending, "its kubelet has not reported yet")
	var notes []string
	if n.Spec.Unschedulable {
		notes = append(notes, "cordoned")
	}
	for _, c := range n.Status.Conditions {
		if c.Type == corev1.NodeReady {
			verdict = nodeReadiness(c)
		} else if note := nodeProblems[c.Type]; note != "" && c.Status == corev1.ConditionTrue {
			notes = append(notes, note)
		}
	}
	if len(notes) > 0 {
		verdict.Message += " (" + strings.Join(notes, ", ") + ")"
	}
	return verdict
}

func nodeReadiness(ready corev1.NodeCondition) Verdict {
	switch {
	case ready.Status == corev1.ConditionTrue:
		return current(reason.Ready, "ready")
	case ready.Status == corev1.ConditionFalse:
		return waiting(reason.NotReady, text.Join("not ready", ready.Message))
	case ready.Reason == "NodeStatusNeverUpdated":
		return waiting(reason.KubeletSilent, "its kubelet never reported")
	}
	return waiting(reason.KubeletSilent, "its kubelet stopped reporting")
}

var nodeProblems = map[corev1.NodeConditionType]string{
	corev1.NodeMemoryPressure:     "memory pressure",
	corev1.NodeDiskPressure:       "disk pressure",
	corev1.NodePIDPressure:        "PID pressure",
	corev1.NodeNetworkUnavailable: "network unavailable",
}
