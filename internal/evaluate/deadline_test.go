package evaluate

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

func TestDelayProgressDeadline(t *testing.T) {
	progressing := func(why string) *appsv1.Deployment {
		return &appsv1.Deployment{
			ObjectMeta: metaOf("web"), Spec: appsv1.DeploymentSpec{Selector: webSelector, Template: podTemplate(true)},
			Status: appsv1.DeploymentStatus{ObservedGeneration: 1, Conditions: []appsv1.DeploymentCondition{
				{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionFalse, Reason: why},
			}},
		}
	}
	exceeded := progressing(reason.ProgressDeadlineExceeded)
	tell(t,
		story{"one that was there from the start gets the grace", deployments, nil, []moment{
			{object: exceeded, want: status.InProgress, says: "earlier rollout", requeue: 30},
			{at: 30, want: status.Failed},
		}},
		story{"one that is seen to come fails at once", deployments, nil, []moment{
			{object: progressing("ReplicaSetUpdated"), want: status.InProgress},
			{at: 1, object: exceeded, want: status.Failed},
		}},
		story{"a single look takes it as it is", deployments, func(s *scene) { s.Policy.Once = true }, []moment{
			{object: exceeded, want: status.Failed},
		}},
	)
}
