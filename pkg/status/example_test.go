package status_test

import (
	"fmt"
	"log"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/kwait/kwait/pkg/status"
)

func ExampleCompute() {
	replicas := int32(3)
	web := &appsv1.Deployment{
		Spec:   appsv1.DeploymentSpec{Replicas: &replicas},
		Status: appsv1.DeploymentStatus{ObservedGeneration: 1, Replicas: 3, UpdatedReplicas: 3, AvailableReplicas: 2},
	}
	verdict, err := status.Compute(web, status.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %s\n", verdict.Status, verdict.Message)
	// Output: InProgress: 2 of 3 updated pods available
}
