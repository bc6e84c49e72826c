package argument

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/kube"
)

// definition is the part of a CustomResourceDefinition that discovery would show.
type definition struct {
	Spec struct {
		Group string `json:"group"`
		Scope string `json:"scope"`
		Names struct {
			Kind       string   `json:"kind"`
			Plural     string   `json:"plural"`
			ShortNames []string `json:"shortNames"`
			Categories []string `json:"categories"`
		} `json:"names"`
		Versions []struct {
			Name         string               `json:"name"`
			Subresources map[string]*struct{} `json:"subresources"`
		} `json:"versions"`
	} `json:"spec"`
}

// Defined returns each version of the kind that a CRD defines. It returns none for any object but a valid v1 CRD: a
// v1beta1 CRD may declare its subresources elsewhere.
func Defined(object *unstructured.Unstructured) []kube.Kind {
	if object.GetAPIVersion() != "apiextensions.k8s.io/v1" || object.GetKind() != "CustomResourceDefinition" {
		return nil
	}
	var crd definition
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd)
	if err != nil || crd.Spec.Names.Plural == "" {
		return nil
	}
	var versions []kube.Kind
	names := crd.Spec.Names
	for _, version := range crd.Spec.Versions {
		versions = append(versions, kube.Kind{
			GVK:    schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: names.Kind},
			Plural: names.Plural, Singular: strings.ToLower(names.Kind),
			ShortNames: names.ShortNames, Categories: names.Categories, Namespaced: crd.Spec.Scope != "Cluster",
			HasStatus: version.Subresources["status"] != nil, HasScale: version.Subresources["scale"] != nil,
		})
	}
	return versions
}

// Guess describes a kind that no catalog has, with the names and the scope that most CRDs would give it.
func Guess(kind schema.GroupKind) kube.Kind {
	singular := strings.ToLower(kind.Kind)
	resource, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
	plural := resource.Resource
	// The library would write "gatewaies" and "sandboxs".
	suffixes := map[string]string{"ay": "s", "ey": "s", "oy": "s", "x": "es", "ch": "es", "sh": "es"}
	for ending, suffix := range suffixes {
		if strings.HasSuffix(singular, ending) {
			plural = singular + suffix
		}
	}
	return kube.Kind{GVK: kind.WithVersion(""), Singular: singular, Plural: plural, Namespaced: true}
}
