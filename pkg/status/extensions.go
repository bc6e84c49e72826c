package status

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/internal/serving"
	"github.com/kwait/kwait/pkg/reason"
)

// conditioned stands for kinds that are judged by their conditions alone, which
// saves linking the modules that define them.
type conditioned struct {
	Metadata struct {
		Generation int64 `json:"generation"`
	} `json:"metadata"`
	Status struct {
		ObservedGeneration int64              `json:"observedGeneration"`
		Conditions         []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// condition gives the zero condition if there is none of that type.
func (o *conditioned) condition(conditionType string) metav1.Condition {
	for _, c := range o.Status.Conditions {
		if c.Type == conditionType {
			return c
		}
	}
	return metav1.Condition{}
}

func (o *conditioned) isStale(used ...metav1.Condition) bool {
	for _, c := range used {
		if behind(c.ObservedGeneration, o.Metadata.Generation) {
			return true
		}
	}
	return behind(o.Status.ObservedGeneration, o.Metadata.Generation)
}

func definition(d *conditioned, _ Options) Verdict {
	names, established := d.condition("NamesAccepted"), d.condition("Established")
	switch {
	case d.condition("Terminating").Status == metav1.ConditionTrue:
		return Verdict{Status: Terminating, Reason: reason.Deleting, Message: "being deleted"}
	case d.isStale(names, established):
		return stale(d.Metadata.Generation)
	case names.Status == metav1.ConditionFalse:
		// Established stays true when an update brings the conflict.
		return failed(names.Reason, withDetail("its names are not accepted", names.Message))
	case established.Status == metav1.ConditionTrue:
		return current(reason.Ready, "established")
	}
	return waiting(reason.Pending, "not yet established")
}

func apiService(s *conditioned, _ Options) Verdict {
	available := s.condition("Available")
	switch {
	case s.isStale(available):
		return stale(s.Metadata.Generation)
	case available.Status == metav1.ConditionTrue:
		return current(reason.Available, "available")
	}
	return waiting(reason.Unavailable, withDetail("not available", available.Message))
}

func migration(m *conditioned, _ Options) Verdict {
	if c := m.condition("Failed"); c.Status == metav1.ConditionTrue {
		return failed(c.Reason, withDetail("failed", c.Message))
	}
	if m.condition("Succeeded").Status == metav1.ConditionTrue {
		return current(reason.Completed, "completed")
	}
	return waiting(reason.Running, "not yet finished")
}

func mutatingWebhooks(c *admissionv1.MutatingWebhookConfiguration, _ Options) Verdict {
	return webhooks(serving.BlockingWebhooks(c), c.Annotations)
}

func validatingWebhooks(c *admissionv1.ValidatingWebhookConfiguration, _ Options) Verdict {
	return webhooks(serving.BlockingWebhooks(c), c.Annotations)
}

// caInjectionKeys are the annotations by which cert-manager and OpenShift are asked to inject a CA.
var caInjectionKeys = []string{
	"cert-manager.io/inject-ca-from", "cert-manager.io/inject-ca-from-secret", "cert-manager.io/inject-apiserver-ca",
	"service.beta.openshift.io/inject-cabundle", "service.alpha.openshift.io/inject-cabundle",
}

func webhooks(blocking []serving.Webhook, annotations map[string]string) Verdict {
	const shown = 3
	injection := slices.IndexFunc(caInjectionKeys, func(key string) bool {
		return annotations[key] != "" && annotations[key] != "false"
	})
	var lacking []string
	for _, hook := range blocking {
		// A server at a URL commonly has a publicly trusted certificate.
		if !hook.HasCABundle && (hook.Service.Name != "" || injection >= 0) {
			lacking = append(lacking, hook.Name)
		}
	}
	if len(lacking) == 0 {
		return current(reason.Ready, "no webhook is waiting for a caBundle")
	}
	names := strings.Join(lacking[:min(shown, len(lacking))], ", ")
	message := "no caBundle yet in " + plural(len(lacking), "webhook") + " " + names
	if len(lacking) > shown {
		message += " and others"
	}
	if injection >= 0 {
		return waiting(reason.CANotInjected, message+", though "+caInjectionKeys[injection]+" asks for one")
	}
	return waiting(reason.NoCABundle, message)
}
