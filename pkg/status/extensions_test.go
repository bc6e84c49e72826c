package status

import (
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/internal/fixture"
	"github.com/kwait/kwait/pkg/reason"
)

func TestAWebhookThatAsksForACA(t *testing.T) {
	service := admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Name: "hook"}}
	url := admissionv1.WebhookClientConfig{URL: new("https://example.com")}
	injected := admissionv1.WebhookClientConfig{Service: service.Service, CABundle: []byte("ca")}
	for _, test := range []struct {
		key, value string
		client     admissionv1.WebhookClientConfig
		want       string
	}{
		{"cert-manager.io/inject-ca-from", "system/hook", service, reason.CANotInjected},
		{"cert-manager.io/inject-ca-from", "system/hook", url, reason.CANotInjected},
		{"cert-manager.io/inject-ca-from", "system/hook", injected, reason.Ready},
		{"service.beta.openshift.io/inject-cabundle", "true", service, reason.CANotInjected},
		{"service.beta.openshift.io/inject-cabundle", "false", service, reason.NoCABundle},
	} {
		got, err := Compute(&admissionv1.ValidatingWebhookConfiguration{
			ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{test.key: test.value}},
			Webhooks:   []admissionv1.ValidatingWebhook{{Name: "a", ClientConfig: test.client}},
		}, Options{})
		if err != nil || got.Reason != test.want {
			t.Errorf("%+v: %+v, error %v", test, got, err)
		}
	}
}

func TestALabelThatIsNamedLikeACounterStaysText(t *testing.T) {
	const object = `admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration:
- webhooks: [{name: a, namespaceSelector: {matchLabels: {active: "1"}}}]`
	if got, err := Compute(fixture.Parse(t, object)[0].Object, Options{}); err != nil || got.Status != Current {
		t.Errorf("%+v, error %v", got, err)
	}
}
