package argument

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/pkg/target"
)

func TestRevisions(t *testing.T) {
	kinds := map[string]schema.GroupKind{
		"helm": {Group: "helm.sh", Kind: "Release"},
		"flux": {Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"},
		"argo": {Group: "argoproj.io", Kind: "Application"},
		"set":  {Group: "argoproj.io", Kind: "ApplicationSet"},
		"web":  {Group: "apps", Kind: "Deployment"},
	}
	for _, test := range []struct{ values, targets, want, wantError string }{
		{values: "", targets: "web helm", want: "|"},
		{values: "12", targets: "helm web", want: "12|"},
		{values: "next ABCDEF0 1234567", targets: "helm flux argo", want: "next|abcdef0 1234567|abcdef0 1234567"},
		{values: "ABCDEF0,1234567", targets: "argo set", want: "abcdef0,1234567|abcdef0,1234567"},
		{values: "abcdef0,1234567 7654321", targets: "argo flux", want: "abcdef0,1234567 7654321|7654321"},
		{values: "abcdef0,1234567", targets: "argo flux", wantError: "has one source"},
		{values: "abcdef0,", targets: "argo", wantError: "is no revision"},
		{values: "2,3", targets: "helm", wantError: "is no revision"},
		{values: "3", targets: "web", wantError: "needs a target that has one"},
		{values: "1234567", targets: "helm", wantError: "is a commit"},
		{values: "123456", targets: "flux", wantError: "is for Helm"},
		{values: "next", targets: "argo web", wantError: "is for Helm"},
		{values: "2 3", targets: "helm", wantError: "takes one"},
		{values: "0", targets: "helm", wantError: "is no revision"},
		{values: "main", targets: "flux", wantError: "is no revision"},
		{values: "abc123", targets: "flux", wantError: "is no revision"},
	} {
		var targets []target.Target
		for name := range strings.FieldsSeq(test.targets) {
			targets = append(targets, target.Target{ID: target.ID{GroupKind: kinds[name], Name: name}})
		}
		revisions, err := ParseRevisions(strings.Fields(test.values))
		if err == nil {
			err = revisions.Apply(targets)
		}
		if test.wantError != "" {
			if err == nil || !strings.Contains(err.Error(), test.wantError) {
				t.Errorf("%q for %q: got %v, want an error with %q", test.values, test.targets, err, test.wantError)
			}
			continue
		}
		var given []string
		for _, next := range targets {
			given = append(given, strings.Join(next.Revisions, " "))
		}
		if got := strings.Join(given, "|"); err != nil || got != test.want {
			t.Errorf("%q for %q: got %q and %v, want %q", test.values, test.targets, got, err, test.want)
		}
	}
}
