// Package serving tells whether what routes requests leads anywhere: a webhook
// to an endpoint, an Ingress to a Service, and a Service to pods. It is pure.
package serving

import (
	"bytes"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// Webhook is an admission webhook that refuses requests while it cannot be called.
type Webhook struct {
	Name string
	// Service is zero for a webhook that is called by URL.
	Service     types.NamespacedName
	HasCABundle bool
	// HasRules is false for a webhook that no request reaches.
	HasRules bool
}

// BlockingWebhooks gives the webhooks of a typed configuration whose failurePolicy is Fail.
func BlockingWebhooks(configuration runtime.Object) []Webhook {
	var hooks []Webhook
	add := func(name string, client admissionv1.WebhookClientConfig, policy *admissionv1.FailurePolicyType, rules int) {
		if ptr.Deref(policy, admissionv1.Fail) != admissionv1.Fail {
			return
		}
		// Generated manifests hold a newline ("Cg==") in place of the bundle.
		hook := Webhook{Name: name, HasCABundle: len(bytes.TrimSpace(client.CABundle)) > 0, HasRules: rules > 0}
		if client.Service != nil {
			hook.Service = types.NamespacedName{Namespace: client.Service.Namespace, Name: client.Service.Name}
		}
		hooks = append(hooks, hook)
	}
	switch configuration := configuration.(type) {
	case *admissionv1.MutatingWebhookConfiguration:
		for _, hook := range configuration.Webhooks {
			add(hook.Name, hook.ClientConfig, hook.FailurePolicy, len(hook.Rules))
		}
	case *admissionv1.ValidatingWebhookConfiguration:
		for _, hook := range configuration.Webhooks {
			add(hook.Name, hook.ClientConfig, hook.FailurePolicy, len(hook.Rules))
		}
	}
	return hooks
}

// Endpoints is one EndpointSlice of a Service.
type Endpoints struct {
	Service  string
	HasReady bool
}

// NewEndpoints reduces an EndpointSlice.
func NewEndpoints(slice *discoveryv1.EndpointSlice) *Endpoints {
	isReady := func(endpoint discoveryv1.Endpoint) bool { return ptr.Deref(endpoint.Conditions.Ready, true) }
	return &Endpoints{
		Service:  slice.Labels[discoveryv1.LabelServiceName],
		HasReady: slices.ContainsFunc(slice.Endpoints, isReady),
	}
}
