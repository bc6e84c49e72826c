package resolver_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

func TestRunDoesNotWaitForTheReceiver(t *testing.T) {
	kind := schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}
	mapper := meta.NewDefaultRESTMapper([]schema.GroupVersion{kind.GroupVersion()})
	mapper.Add(kind, meta.RESTScopeNamespace)
	r := resolver.New(fake.NewClientBuilder().Build(), mapper, resolver.Options{Once: true})
	targets := []target.Target{{ID: target.ID{GroupKind: kind.GroupKind(), Namespace: "shop", Name: "settings"}}}

	events := make(chan resolver.Event)
	summary := r.Run(t.Context(), targets, events)
	if summary.Outcome != resolver.OutcomeTimeout || r.Run(t.Context(), targets, nil).Outcome != summary.Outcome {
		t.Errorf("got %+v", summary)
	}
	var received []resolver.Event
	for event := range events {
		received = append(received, event)
	}
	if len(received) != 2 || received[0].EventResource == nil || received[1].Summary != summary {
		t.Errorf("got %+v", received)
	}
}

// synctest fails a test that leaves a goroutine behind.
func TestRunLetsGoOfAReceiverThatHasLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		events := make(chan resolver.Event)
		resolver.New(fake.NewClientBuilder().Build(), meta.NewDefaultRESTMapper(nil), resolver.Options{}).Run(ctx, nil, events)
		time.Sleep(time.Hour)
		cancel()
		time.Sleep(2 * time.Second)
		if event, open := <-events; open {
			t.Errorf("got %+v", event)
		}
	})
}
