package status

import (
	"bytes"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kwait/kwait/internal/reason"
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
	var lacking []string
	for _, hook := range c.Webhooks {
		if lacksCABundle(hook.ClientConfig, hook.FailurePolicy) {
			lacking = append(lacking, hook.Name)
		}
	}
	return webhooks(lacking)
}

func validatingWebhooks(c *admissionv1.ValidatingWebhookConfiguration, _ Options) Verdict {
	var lacking []string
	for _, hook := range c.Webhooks {
		if lacksCABundle(hook.ClientConfig, hook.FailurePolicy) {
			lacking = append(lacking, hook.Name)
		}
	}
	return webhooks(lacking)
}

// lacksCABundle tells whether a webhook refuses every request until a CA is injected.
// Generated manifests hold a newline ("Cg==") in its place.
func lacksCABundle(client admissionv1.WebhookClientConfig, policy *admissionv1.FailurePolicyType) bool {
	return client.Service != nil && ptr.Deref(policy, admissionv1.Fail) == admissionv1.Fail && len(bytes.TrimSpace(client.CABundle)) == 0
}

func webhooks(lacking []string) Verdict {
	const shown = 3
	if len(lacking) == 0 {
		return current(reason.Ready, "no webhook is waiting for a caBundle")
	}
	message := "no caBundle yet in " + plural(len(lacking), "webhook") + " " + strings.Join(lacking[:min(shown, len(lacking))], ", ")
	if len(lacking) > shown {
		message += " and others"
	}
	return waiting(reason.NoCABundle, message)
}
