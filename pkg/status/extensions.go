package status

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/serving"
	"github.com/kwait/kwait/internal/text"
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

func (o *conditioned) condition(conditionType string) kinds.Condition {
	return kinds.FindCondition(o.Status.Conditions, conditionType)
}

func (o *conditioned) isStale(used ...kinds.Condition) bool {
	isBehind := func(c kinds.Condition) bool { return kinds.IsBehind(c.ObservedGeneration, o.Metadata.Generation) }
	return slices.ContainsFunc(used, isBehind) || kinds.IsBehind(o.Status.ObservedGeneration, o.Metadata.Generation)
}

func definition(d *conditioned, _ Options) Verdict {
	names, established := d.condition("NamesAccepted"), d.condition("Established")
	switch {
	case d.condition("Terminating").IsTrue():
		return Verdict{Status: Terminating, Reason: reason.Deleting, Message: "being deleted"}
	case d.isStale(names, established):
		return stale(d.Metadata.Generation)
	case names.Status == metav1.ConditionFalse:
		// Established stays true when an update brings the conflict.
		return failed(names.Reason, text.Join("its names are not accepted", names.Message))
	case established.IsTrue():
		return current(reason.Ready, "established")
	}
	return waiting(reason.Pending, "not yet established")
}

func apiService(s *conditioned, _ Options) Verdict {
	available := s.condition("Available")
	switch {
	case s.isStale(available):
		return stale(s.Metadata.Generation)
	case available.IsTrue():
		return current(reason.Available, "available")
	}
	return waiting(reason.Unavailable, text.Join("not available", available.Message))
}

func migration(m *conditioned, _ Options) Verdict {
	if c := m.condition("Failed"); c.IsTrue() {
		return failed(c.Reason, text.Join("failed", c.Message))
	}
	if m.condition("Succeeded").IsTrue() {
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
