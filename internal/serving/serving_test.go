package serving

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/yaml"
)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	parsed := new(T)
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestServiceProblems(t *testing.T) {
	backends := []Backend{
		NewBackend(map[string]string{"app": "api", "tier": "back"}, &corev1.PodSpec{}),
		NewBackend(map[string]string{"app": "web", "tier": "front"}, parse[corev1.PodSpec](t,
			`containers: [{ports: [{name: http}, {containerPort: 1}]}], initContainers: [{ports: [{name: proxy}]}]`)),
	}
	const noPort = "no pod that it selects has a port named "
	for spec, want := range map[string]string{
		`selector: {app: web}, ports: [{targetPort: http}, {targetPort: proxy}, {targetPort: 9}]`: "",
		`type: ExternalName, selector: {app: none}`:                                               "",
		`ports: [{targetPort: none}]`:                                                             "",

		`selector: {app: wbe}`:                  "its selector app=wbe matches no pod; the nearest have app=web",
		`selector: {ap: web}`:                   "its selector ap=web matches no pod; the nearest have app=web",
		`selector: {app: website, tier: front}`: "its selector app=website,tier=front matches no pod; the nearest have app=web,tier=front",
		`selector: {app: web, track: stable}`:   "its selector app=web,track=stable matches no pod; the nearest have app=web",
		`selector: {component: cache}`:          "its selector component=cache matches no pod",

		`selector: {app: web}, ports: [{targetPort: htpp}]`:    noPort + `htpp; did you mean "http"?`,
		`selector: {app: web}, ports: [{targetPort: metrics}]`: noPort + "metrics; they have http, proxy",
		`selector: {app: api}, ports: [{targetPort: http}]`:    noPort + "http",
	} {
		if got := NewService(parse[corev1.Service](t, "spec: {"+spec+"}")).Problem(backends); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", spec, got, want)
		}
	}
}

func TestRouteProblems(t *testing.T) {
	services := map[string]*Service{
		"web":     NewService(parse[corev1.Service](t, `spec: {ports: [{name: http, port: 80, targetPort: 8080}]}`)),
		"outside": NewService(parse[corev1.Service](t, `spec: {type: ExternalName}`)),
	}
	for backend, want := range map[string]string{
		`service: {name: web, port: {number: 80}}`:                "",
		`service: {name: web, port: {name: http}}`:                "",
		`service: {name: outside, port: {number: 443}}`:           "",
		`service: {name: redirect, port: {name: use-annotation}}`: "",
		`resource: {kind: Bucket, name: assets}`:                  "",

		`service: {name: webb, port: {number: 80}}`:  `its backend service/webb does not exist; did you mean "web"?`,
		`service: {name: shop, port: {number: 80}}`:  "its backend service/shop does not exist; the namespace has outside, web",
		`service: {name: web, port: {number: 8080}}`: `its backend service/web has no port 8080; did you mean "80"?`,
		`service: {name: web, port: {name: admin}}`:  "its backend service/web has no port admin; it has 80, http",
	} {
		for _, spec := range []string{"defaultBackend: {X}", "rules: [{}, {http: {paths: [{backend: {X}}, {backend: {X}}]}}]"} {
			var got []string
			ingress := parse[networkingv1.Ingress](t, "spec: {"+strings.ReplaceAll(spec, "X", backend)+"}")
			for _, route := range Routes(ingress) {
				got = append(got, route.Problem(services))
			}
			if strings.Join(got, "|") != want {
				t.Errorf("%s in %s:\ngot  %q\nwant %s", backend, spec, got, want)
			}
		}
	}
}

func TestReadyEndpoints(t *testing.T) {
	for endpoints, want := range map[string]bool{
		``:                             false,
		`{conditions: {ready: false}}`: false,
		`{conditions: {}}`:             true,
		`{conditions: {ready: false}}, {conditions: {ready: true}}`: true,
	} {
		if got := NewEndpoints(parse[discoveryv1.EndpointSlice](t,
			"endpoints: ["+endpoints+"]")); got.HasReady != want {
			t.Errorf("%s: ready is %t", endpoints, got.HasReady)
		}
	}
}
