package resolver_test

import (
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

func serviceFor(app string) *corev1.Service {
	return &corev1.Service{ObjectMeta: named("front"), Spec: corev1.ServiceSpec{
		Selector: map[string]string{"app": app}, Ports: []corev1.ServicePort{{Port: 80}},
	}}
}

func TestServiceWarnings(t *testing.T) {
	const typo = "its selector app=wbe matches no pod; the nearest have app=web"
	warning := func(r *trial, seconds float64) string {
		return r.ends(resolver.OutcomeMet, seconds).Resources[0].Warning
	}
	for name, options := range map[string]resolver.Options{"a wait": {Strict: true}, "a single look": {Once: true}} {
		scenario(t, "a misspelt selector, in "+name, func(t *testing.T) {
			r := newWorld(serviceFor("wbe"), ready("web")).waitFor(t, options, serviceFor("wbe"), ready("web"))
			expect(t, "the warning", warning(r, 0), typo)
		})
	}
	scenario(t, "a target's template settles it with no read", func(t *testing.T) {
		w := newWorld(serviceFor("web"), ready("web"))
		expect(t, "the warning", warning(w.waitFor(t, defaults, serviceFor("web"), ready("web")), 0), "")
		expect(t, "the reads of pods", w.asked("Pod"), 0)
	})
	scenario(t, "only once the workloads are ready", func(t *testing.T) {
		w := newWorld(serviceFor("wbe"), deployment("web"))
		r := w.waitFor(t, defaults, serviceFor("wbe"), deployment("web")).at(10)
		for _, event := range r.received() {
			expect(t, "an early warning", event.EventResource.Warning, "")
		}
		w.put(ready("web"))
		expect(t, "the warning", warning(r, 10), typo)
	})
	atZero := replicaSetOf(deployment("web"))
	for name, other := range map[string]client.Object{"another's pod": barePod("a"), "a workload at zero": atZero} {
		scenario(t, "not with "+name, func(t *testing.T) {
			expect(t, "the warning",
				warning(newWorld(serviceFor("web"), other).waitFor(t, defaults, serviceFor("web")), 0), "")
		})
	}
	scenario(t, "an earlier revision's labels are no excuse", func(t *testing.T) {
		relabelled := edited(ready("web"), func(d *appsv1.Deployment) { d.Spec.Template.Labels["app"] = "shop" })
		w := newWorld(serviceFor("web"), numberedSet(ready("web"), 1, 0), numberedSet(relabelled, 2, 0))
		expectText(t, warning(w.waitFor(t, defaults, serviceFor("web")), 0), "the nearest have app=shop")
	})
	scenario(t, "a named port that no pod has", func(t *testing.T) {
		service := edited(serviceFor("web"),
			func(s *corev1.Service) { s.Spec.Ports[0].TargetPort = intstr.FromString("http") })
		r := newWorld(service, ready("web"), barePod("a")).waitFor(t, defaults, service, ready("web"))
		expectText(t, warning(r, 0), "has a port named http")
	})
	for seconds, fault := range map[float64]error{0: errRefused, 2: errHang} {
		scenario(t, "unreadable pods change nothing: "+fault.Error(), func(t *testing.T) {
			r := newWorld(serviceFor("wbe")).fail(fault, "Pod").waitFor(t, defaults, serviceFor("wbe"))
			expect(t, "the warning", warning(r, seconds), "")
		})
	}
	scenario(t, "an Ingress with a misspelt backend", func(t *testing.T) {
		ingress := &networkingv1.Ingress{ObjectMeta: named("site")}
		ingress.Spec.DefaultBackend = &networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{Name: "frnt"}}
		r := newWorld(ingress, serviceFor("web")).waitFor(t, defaults, ingress)
		expectText(t, warning(r, 0), `service/frnt does not exist; did you mean "front"?`)
	})
}

func TestWebhookEndpoints(t *testing.T) {
	type configuration = admissionv1.ValidatingWebhookConfiguration
	blocking := edited(&configuration{ObjectMeta: named("policy"), Webhooks: []admissionv1.ValidatingWebhook{{
		Name: "check", Rules: make([]admissionv1.RuleWithOperations, 1),
		ClientConfig: admissionv1.WebhookClientConfig{
			CABundle: []byte("ca"), Service: &admissionv1.ServiceReference{Namespace: "shop", Name: "front"},
		},
	}}}, inNoNamespace)
	endpoints := func(ready bool) *discoveryv1.EndpointSlice {
		slice := &discoveryv1.EndpointSlice{ObjectMeta: named("front-abc")}
		slice.Labels[discoveryv1.LabelServiceName] = "front"
		slice.Endpoints = []discoveryv1.Endpoint{{Conditions: discoveryv1.EndpointConditions{Ready: &ready}}}
		return slice
	}
	scenario(t, "one must be ready", func(t *testing.T) {
		w := newWorld(blocking)
		r := w.waitFor(t, defaults, blocking)
		r.at(50).shows("policy", status.InProgress, "webhook check calls service/front in shop, which does not exist")
		w.put(serviceFor("web"), endpoints(false))
		r.at(100).shows("policy", status.InProgress, "which has no ready endpoint")
		w.put(endpoints(true))
		r.ends(resolver.OutcomeMet, 100)
	})
	scenario(t, "not for a webhook that cannot block", func(t *testing.T) {
		ignored := edited(blocking, func(c *configuration) { c.Webhooks[0].FailurePolicy = new(admissionv1.Ignore) })
		ruleless := edited(blocking, func(c *configuration) { c.Name, c.Webhooks[0].Rules = "other", nil })
		newWorld(ignored, ruleless).waitFor(t, defaults, ignored, ruleless).ends(resolver.OutcomeMet, 0)
	})
	scenario(t, "not behind an ExternalName", func(t *testing.T) {
		external := edited(serviceFor("web"), func(s *corev1.Service) { s.Spec.Type = corev1.ServiceTypeExternalName })
		newWorld(blocking, external).waitFor(t, defaults, blocking).ends(resolver.OutcomeMet, 0)
	})
	scenario(t, "with no right to look, it passes with a notice", func(t *testing.T) {
		r := newWorld(blocking).fail(errRefused, "EndpointSlice").waitFor(t, resolver.Options{Strict: true}, blocking)
		expectText(t, r.ends(resolver.OutcomeMet, 1.5).Notices[0], "not allowed to read endpointslices")
	})
	scenario(t, "a CA that is asked for is never assumed away", func(t *testing.T) {
		asking := edited(blocking, func(c *configuration) {
			c.Annotations = map[string]string{"cert-manager.io/inject-ca-from": "shop/front"}
			c.Webhooks[0].ClientConfig.CABundle = nil
		})
		newWorld(asking, endpoints(true)).waitFor(t, defaults, asking).ends(resolver.OutcomeTimeout, timeout.Seconds())
	})
}
