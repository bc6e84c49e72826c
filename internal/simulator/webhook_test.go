package simulator

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
)

// webhookActor is a webhook configuration, its Service and that one's endpoint. The pod behind it is not waited for.
type webhookActor struct {
	object
	node   *node
	serves bool
}

func newWebhook(c *cluster, n *node) *webhookActor {
	return &webhookActor{object: c.newObject(webhook, "", n.name), node: n}
}

func (w *webhookActor) apply(_ version, by applier) {
	c, n := w.c, w.node
	service, slice := c.newObject("Service", n.namespace, n.name), c.newObject("EndpointSlice", n.namespace, n.name+"-1")
	service.changeSpec(by)
	service.write(&corev1.Service{ObjectMeta: service.ObjectMeta})
	writeEndpoint := func() {
		slice.changeSpec(applier{manager: controllerManager, labels: map[string]string{discoveryv1.LabelServiceName: n.name}, owner: &service})
		endpoint := discoveryv1.Endpoint{Addresses: []string{"10.0.0.1"}, Conditions: discoveryv1.EndpointConditions{Ready: new(w.serves)}}
		slice.write(&discoveryv1.EndpointSlice{ObjectMeta: slice.ObjectMeta, Endpoints: []discoveryv1.Endpoint{endpoint}})
	}
	writeEndpoint()
	w.changeSpec(by)
	w.write(&admissionv1.ValidatingWebhookConfiguration{ObjectMeta: w.ObjectMeta, Webhooks: []admissionv1.ValidatingWebhook{{
		Name: "check.example.com", FailurePolicy: new(admissionv1.Fail), Rules: []admissionv1.RuleWithOperations{{}},
		ClientConfig: admissionv1.WebhookClientConfig{CABundle: []byte("ca"), Service: &admissionv1.ServiceReference{Namespace: n.namespace, Name: n.name}},
	}}})
	if n.fate == healthy {
		c.spawn(func() {
			c.sleep(n.takes)
			w.serves = true
			writeEndpoint()
		})
	}
}

func (w *webhookActor) isHealthy() bool { return w.exists() }

func (w *webhookActor) facts() facts {
	return applied.when(w.exists()) | drained | (ready | settled).when(w.serves)
}
