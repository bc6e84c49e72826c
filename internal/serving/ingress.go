package serving

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/kwait/kwait/internal/text"
)

// Route is a backend of an Ingress: a Service, and the name or number of its port.
type Route struct{ Service, Port string }

// Routes gives the backends of an Ingress that are Services, each once.
func Routes(ingress *networkingv1.Ingress) []Route {
	var routes []Route
	add := func(backend *networkingv1.IngressBackend) {
		// For the AWS Load Balancer Controller, this port name makes the backend an action in an annotation.
		if backend == nil || backend.Service == nil || backend.Service.Port.Name == "use-annotation" {
			return
		}
		port := backend.Service.Port
		route := Route{Service: backend.Service.Name, Port: cmp.Or(port.Name, strconv.Itoa(int(port.Number)))}
		if !slices.Contains(routes, route) {
			routes = append(routes, route)
		}
	}
	add(ingress.Spec.DefaultBackend)
	for _, rule := range ingress.Spec.Rules {
		if rule.HTTP != nil {
			for i := range rule.HTTP.Paths {
				add(&rule.HTTP.Paths[i].Backend)
			}
		}
	}
	return routes
}

// Problem says why the route leads to none of the services, which are keyed by name. It gives "" if the route is sound.
func (r Route) Problem(services map[string]*Service) string {
	service := services[r.Service]
	if service == nil {
		problem := fmt.Sprintf("its backend service/%s does not exist", r.Service)
		return text.Clauses(problem, nearest(slices.Collect(maps.Keys(services)), r.Service, "the namespace has"))
	}
	var ports []string
	for _, port := range service.ports {
		ports = append(ports, strconv.Itoa(int(port.Port)))
		if port.Name != "" {
			ports = append(ports, port.Name)
		}
	}
	if service.IsExternal || slices.Contains(ports, r.Port) {
		return ""
	}
	problem := fmt.Sprintf("its backend service/%s has no port %s", r.Service, r.Port)
	return text.Clauses(problem, nearest(ports, r.Port, "it has"))
}
