package serving

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kwait/kwait/internal/text"
)

// Service is a Service, reduced to what routing depends on.
type Service struct {
	// IsExternal tells that it is only a DNS name, with no endpoints and any port.
	IsExternal bool
	// Selector is empty if the Service's endpoints are managed by other means.
	Selector map[string]string
	ports    []corev1.ServicePort
}

// NewService reduces a Service.
func NewService(service *corev1.Service) *Service {
	if service.Spec.Type == corev1.ServiceTypeExternalName {
		return &Service{IsExternal: true}
	}
	return &Service{Selector: service.Spec.Selector, ports: service.Spec.Ports}
}

// Backend is a pod or a pod template, as a Service sees it. It can be compared with ==.
type Backend struct {
	// labels has the form "a=1,b=2", and ports the form "http,metrics". A large wait keeps many of these.
	labels, ports string
}

// NewBackend reduces a pod or a pod template.
func NewBackend(podLabels map[string]string, spec *corev1.PodSpec) Backend {
	var ports []string
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			for _, port := range containers[i].Ports {
				if port.Name != "" {
					ports = append(ports, port.Name)
				}
			}
		}
	}
	return Backend{labels: labels.Set(podLabels).String(), ports: strings.Join(ports, ",")}
}

// Labels gives each label in the form "app=web".
func (b Backend) Labels() []string { return split(b.labels) }

func split(list string) []string {
	return strings.FieldsFunc(list, func(char rune) bool { return char == ',' })
}

// Terms gives the selector's labels in the form "app=web", in order.
func (s *Service) Terms() []string { return split(labels.Set(s.Selector).String()) }

// Selected gives those of the backends that the selector matches.
func (s *Service) Selected(backends []Backend) []Backend {
	terms := s.Terms()
	var selected []Backend
	for _, backend := range backends {
		if !slices.ContainsFunc(terms, backend.lacks) {
			selected = append(selected, backend)
		}
	}
	return selected
}

func (b Backend) lacks(term string) bool {
	for label := range strings.SplitSeq(b.labels, ",") {
		if label == term {
			return false
		}
	}
	return true
}

// Problem says why the Service leads to none of the backends. It gives "" if the Service leads to one.
func (s *Service) Problem(backends []Backend) string {
	if len(s.Selector) == 0 {
		return ""
	}
	selected := s.Selected(backends)
	if len(selected) == 0 {
		problem := "its selector " + labels.Set(s.Selector).String() + " matches no pod"
		return text.Clauses(problem, s.nearestLabels(backends))
	}
	var names []string
	for _, backend := range selected {
		names = append(names, split(backend.ports)...)
	}
	for _, port := range s.ports {
		if name := port.TargetPort.StrVal; port.TargetPort.Type == intstr.String && !slices.Contains(names, name) {
			problem := fmt.Sprintf("no pod that it selects has a port named %s", name)
			return text.Clauses(problem, nearest(names, name, "they have"))
		}
	}
	return ""
}

// nearestLabels names the labels of the backend that comes closest to the selector. An exact label counts most, then a
// misspelling of one, then the same key with another value.
func (s *Service) nearestLabels(backends []Backend) string {
	terms := s.Terms()
	scores := map[string]int{}
	for _, backend := range backends {
		present := backend.Labels()
		var alike []string
		score := 0
		for _, term := range terms {
			key, _, _ := strings.Cut(term, "=")
			sameKey := slices.IndexFunc(present, func(label string) bool { return strings.HasPrefix(label, key+"=") })
			if slices.Contains(present, term) {
				alike, score = append(alike, term), score+3
			} else if misspelt := text.Closest(present, term); misspelt != "" {
				alike, score = append(alike, misspelt), score+2
			} else if sameKey >= 0 {
				alike, score = append(alike, present[sameKey]), score+1
			}
		}
		if score > 0 {
			scores[strings.Join(alike, ",")] = score
		}
	}
	if len(scores) == 0 {
		return ""
	}
	best := slices.MaxFunc(slices.Sorted(maps.Keys(scores)), func(a, b string) int { return scores[a] - scores[b] })
	return "the nearest have " + best
}

// nearest suggests the name that was meant, or else lists those that there are.
func nearest(names []string, wanted, listing string) string {
	if meant := text.Closest(slices.Sorted(slices.Values(names)), wanted); meant != "" || len(names) == 0 {
		return text.DidYouMean(meant)
	}
	return listing + " " + text.List(names)
}
