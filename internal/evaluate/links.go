package evaluate

import (
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/serving"
	"github.com/kwait/kwait/pkg/target"
)

// linkFacts is what ties an object to others that it does not own. Each is nil for the kinds that it is not about.
type linkFacts struct {
	template   *templateFacts
	routing    *routingFacts
	autoscaler *autoscalerFacts
	history    *historyFacts
	helm       *helmFacts
}

// routingFacts has the one field that goes with the object's kind.
type routingFacts struct {
	service   *serving.Service
	routes    []serving.Route
	webhooks  []serving.Webhook
	endpoints *serving.Endpoints
}

func newLinkFacts(spec *Spec, id target.ID, object Object) linkFacts {
	if !spec.Goal.Ready() {
		return linkFacts{}
	}
	typed := asTyped(object)
	facts := linkFacts{
		template: newTemplateFacts(id.GroupKind, typed), history: newHistoryFacts(typed), helm: newHelmFacts(spec, typed),
	}
	switch typed := typed.(type) {
	case *corev1.Service:
		facts.routing = &routingFacts{service: serving.NewService(typed)}
	case *networkingv1.Ingress:
		facts.routing = &routingFacts{routes: serving.Routes(typed)}
	case *discoveryv1.EndpointSlice:
		facts.routing = &routingFacts{endpoints: serving.NewEndpoints(typed)}
	default:
		if webhooks := serving.BlockingWebhooks(typed); len(webhooks) > 0 {
			facts.routing = &routingFacts{webhooks: webhooks}
		}
	}
	if id.GroupKind == autoscalerKind {
		facts.autoscaler = newAutoscalerFacts(id, object)
	}
	return facts
}

// asTyped converts an unstructured object of a built-in kind, and gives any other as it is.
func asTyped(object Object) Object {
	loose, isLoose := object.(*unstructured.Unstructured)
	if !isLoose {
		return object
	}
	if typed, ok := kinds.Typed(loose).(Object); ok {
		return typed
	}
	return object
}

// watchAll describes a watch of whole snapshots.
func watchAll(kind schema.GroupKind, namespace string, labels map[string]string) Watch {
	return Watch{Kind: kind, Namespace: namespace, Labels: labels, Keep: All, Detail: Typed}
}
