package resolver_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

var (
	settingsID = resolver.ResourceIdentifier{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Namespace: "shop", Name: "settings"}
	migrateID  = resolver.ResourceIdentifier{GroupKind: schema.GroupKind{Group: "batch", Kind: "Job"}, Namespace: "shop", Name: "migrate"}
)

// newResolver stands in for resolver.NewForConfig. Its cluster has a ConfigMap and a failed Job.
func newResolver() *resolver.Resolver {
	cluster := fake.NewClientBuilder().WithObjects(
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "settings", Labels: map[string]string{"app": "shop"}}},
		&batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "migrate"}, Status: batchv1.JobStatus{
			Conditions: []batchv1.JobCondition{{Type: batchv1.JobFailed, Status: corev1.ConditionTrue, Reason: "DeadlineExceeded"}},
		}},
	).Build()
	return resolver.New(cluster, testrestmapper.TestOnlyStaticRESTMapper(scheme.Scheme), resolver.Options{})
}

func ExampleResolver_FetchAndResolve() {
	for _, result := range newResolver().FetchAndResolve(context.Background(), []resolver.ResourceIdentifier{settingsID, migrateID}) {
		fmt.Println(result.ResourceIdentifier, "is", result.Status)
	}
	// Output:
	// configmap/settings in shop is Current
	// job/migrate in shop is Failed
}

func ExampleResolver_Wait() {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	err := newResolver().Wait(ctx, []resolver.ResourceIdentifier{migrateID})
	if unmet, ok := errors.AsType[*resolver.WaitError](err); ok {
		fmt.Println(unmet.Summary.Outcome, unmet.Summary.Resources[0].Reason)
	}
	// Output: failed DeadlineExceeded
}

func ExampleResolver_WaitForStatus() {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	for event := range newResolver().WaitForStatus(ctx, []resolver.ResourceIdentifier{settingsID}) {
		if result := event.EventResource; result != nil {
			fmt.Println(result.ResourceIdentifier, result.Message)
		} else {
			fmt.Println(event.AggregateStatus, event.Summary.Outcome)
		}
	}
	// Output:
	// configmap/settings in shop exists
	// Current met
}

func ExampleResolver_WaitForTargets() {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	configMaps := target.Target{
		ID:       target.ID{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Namespace: "shop"},
		Selector: &target.Selector{Labels: "app=shop"},
		Goal:     target.Goal{For: []string{"jsonpath={.metadata.labels.app}=shop"}},
	}
	for event := range newResolver().WaitForTargets(ctx, []target.Target{configMaps}) {
		if event.Summary != nil {
			fmt.Println(event.Counts.Current, "of", event.Counts.Total, event.Summary.Outcome)
		}
	}
	// Output: 1 of 1 met
}
