package status

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/kwait/kwait/pkg/reason"
)

// service asks for no endpoints: they are the business of the workload behind it.
func service(s *corev1.Service, _ Options) Verdict {
	if s.Spec.Type != corev1.ServiceTypeLoadBalancer {
		return exists("exists")
	}
	for _, point := range s.Status.LoadBalancer.Ingress {
		if address := cmp.Or(point.IP, point.Hostname); address != "" {
			return current(reason.Ready, "has address "+address)
		}
	}
	if len(s.Spec.ExternalIPs) > 0 {
		return current(reason.Ready, "has external IP "+s.Spec.ExternalIPs[0])
	}
	return waiting(reason.NoAddress, "waiting for a load balancer address")
}

func ingress(i *networkingv1.Ingress, options Options) Verdict {
	for _, point := range i.Status.LoadBalancer.Ingress {
		if address := cmp.Or(point.IP, point.Hostname); address != "" {
			return current(reason.Ready, "has address "+address)
		}
	}
	if options.Strict {
		return waiting(reason.NoAddress, "waiting for an address from an ingress controller")
	}
	return exists("exists, with no address; not every ingress controller publishes one")
}
