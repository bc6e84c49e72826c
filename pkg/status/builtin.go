package status

import (
	"cmp"
	"fmt"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
)

// builtInRule judges one built-in kind, in any of its versions.
type builtInRule struct {
	group string
	judge func(runtime.Object, Options) (Verdict, error)
}

// builtInRules has the kinds that must do more than exist, each with the fields
// that its rule reads outside metadata and status.
var builtInRules = map[string]builtInRule{
	"Deployment":            typedRule("apps", deployment, "spec.replicas", "spec.paused"),
	"StatefulSet":           typedRule("apps", statefulSet, "spec.replicas", "spec.updateStrategy"),
	"DaemonSet":             typedRule("apps", daemonSet, "spec.updateStrategy.type"),
	"ReplicaSet":            typedRule("apps", replicaSet, "spec.replicas"),
	"ReplicationController": typedRule("", replicationController, "spec.replicas"),
	"Job":                   typedRule("batch", job, "spec.suspend", "spec.completions", "spec.parallelism"),

	"Pod": typedRule("", pod, "spec.restartPolicy", "spec.containers", "spec.initContainers", "metadata.managedFields"),

	"PersistentVolumeClaim": typedRule("", claim,
		"spec.resources.requests", "spec.volumeName", "spec.storageClassName"),
	"PersistentVolume": typedRule("", volume),

	"Service": typedRule("", service, "spec.type", "spec.externalIPs"),
	"Ingress": typedRule("networking.k8s.io", ingress),

	"Node":                    typedRule("", node, "spec.unschedulable"),
	"Secret":                  typedRule("", secret, "type", "data.token"),
	"HorizontalPodAutoscaler": typedRule("autoscaling", autoscaler),
	"PodDisruptionBudget":     typedRule("policy", disruptionBudget),

	"CustomResourceDefinition":       typedRule("apiextensions.k8s.io", definition),
	"APIService":                     typedRule("apiregistration.k8s.io", apiService),
	"MutatingWebhookConfiguration":   typedRule("admissionregistration.k8s.io", mutatingWebhooks, "webhooks"),
	"ValidatingWebhookConfiguration": typedRule("admissionregistration.k8s.io", validatingWebhooks, "webhooks"),
	"CertificateSigningRequest":      typedRule("certificates.k8s.io", signingRequest),
	"StorageVersionMigration":        typedRule("storagemigration.k8s.io", migration),
}

func typedRule[T any](group string, judge func(*T, Options) Verdict, fields ...string) builtInRule {
	return builtInRule{group: group, judge: func(object runtime.Object, options Options) (Verdict, error) {
		typed, err := decode[T](object, fields...)
		if err != nil {
			return Verdict{}, err
		}
		return judge(typed, options), nil
	}}
}

func computeBuiltIn(kind schema.GroupKind, object runtime.Object, options Options) (Verdict, error) {
	rule, found := builtInRules[kind.Kind]
	if !found {
		return exists("exists"), nil
	}
	if rule.group != kind.Group {
		return Verdict{}, fmt.Errorf("%s belongs to the API group %q, not %q: correct its apiVersion",
			kind.Kind, rule.group, kind.Group)
	}
	if _, partial := object.(*metav1.PartialObjectMetadata); partial {
		if kind.Kind == "Secret" && (options.Manifest == nil || !options.Manifest.ServiceAccountToken) {
			return exists("exists"), nil
		}
		return Verdict{}, metadataOnly(kind)
	}
	verdict, err := rule.judge(object, options)
	if err != nil {
		return Verdict{}, malformed(kind, err)
	}
	if verdict.Basis == "" {
		verdict.Basis, verdict.Rule = BasisRule, "built-in "+kind.Kind
	}
	return verdict, nil
}

func exists(message string) Verdict {
	return Verdict{
		Status: Current, Reason: reason.Exists, Message: message,
		Basis: BasisExists, Rule: "built-in kind that only has to exist",
	}
}

func current(why, message string) Verdict {
	return Verdict{Status: Current, Reason: why, Message: message}
}

func waiting(why, message string) Verdict {
	return Verdict{Status: InProgress, Reason: why, Message: message}
}

// failed takes the reason that Kubernetes gave, which may be empty.
func failed(why, message string) Verdict {
	return Verdict{Status: Failed, Reason: cmp.Or(why, reason.Failed), Message: message}
}

func stale(generation int64) Verdict {
	if generation <= 1 {
		return waiting(reason.Stale, "not yet seen by its controller")
	}
	return waiting(reason.Stale, fmt.Sprintf("generation %d not yet seen by its controller", generation))
}

// unobserved tells whether a status is stale, for a controller that always reports the generation that it has seen.
func unobserved(observed, generation int64) bool {
	return observed == 0 || kinds.IsBehind(observed, generation)
}

func plural[N int | int32](n N, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// fraction gives "2 of 3 pods available".
func fraction(n, total int32, noun, state string) string {
	return strconv.Itoa(int(n)) + " of " + text.Count(total, noun) + " " + state
}
