package decode

import (
	"context"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRenderedTakesSourcesFromComments(t *testing.T) {
	const manifest = `---
# Source: shop/templates/disabled.yaml
---
# Source: shop/templates/web.yaml
# Source: a comment of the template's own
{apiVersion: v1, kind: Service, metadata: {name: web}}
---
{apiVersion: v1, kind: Service, metadata: {name: bare, namespace: own}}
---
# Source: shop/charts/db/templates/all.yaml
kind: List
items:
- {apiVersion: v1, kind: Service, metadata: {name: db}}
`
	result, err := Rendered(t.Context(), "release shop", manifest, Options{Namespace: "shop"})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, next := range result.Targets() {
		got = append(got, next.ID.String()+" from "+next.Source.String())
	}
	want := []string{
		"service/web in shop from shop/templates/web.yaml",
		"service/bare in own from release shop",
		"service/db in shop from shop/charts/db/templates/all.yaml",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestARenderedManifestMayBeEmpty(t *testing.T) {
	if result, err := Rendered(t.Context(), "release shop", "", Options{}); err != nil || len(result.Objects) > 0 {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestAStreamCountsTowardsTheLimit(t *testing.T) {
	open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("kind: Pod")), nil }
	var err error
	for _, err = range documentsOf(t.Context(), []Stream{{Name: "early", Open: open}, {Name: "late", Open: open}}, 10) {
	}
	if want := "cannot read late: " + ErrInputTooLarge.Error(); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestKustomizeIsNotLinked(t *testing.T) {
	imports, err := exec.CommandContext(t.Context(), "go", "list", "-deps").Output()
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(imports), "go.yaml.in/yaml/v3") || strings.Contains(string(imports), "kustomize") {
		t.Errorf("want the YAML library and no kustomize among:\n%s", imports)
	}
}
