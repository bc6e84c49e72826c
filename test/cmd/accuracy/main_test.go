package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFigures(t *testing.T) {
	folder := t.TempDir()
	const database = "{apiVersion: example.com/v1, kind: Database, metadata: {name: a}, status: "
	for name, content := range map[string]string{
		"labels.tsv":   "file\tlabel\nplain.yaml\tready\nup.yaml\tdegraded\nstalled.yaml\tprogressing\n",
		"plain.yaml":   "{apiVersion: traefik.io/v1alpha1, kind: Middleware, metadata: {name: a}}",
		"up.yaml":      database + "{phase: Ready}}",
		"stalled.yaml": database + "{conditions: [{type: Stalled, status: 'True'}]}}",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	if err := run(t.Context(), folder, &out); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"Current, though not ready 1 of 2 (50.0%) 1 of 2 (50.0%)",
		"Not Current, though ready 0 of 1 (0.0%) 1 of 1 (100.0%)",
		"Failed, though not degraded 1 of 2 (50.0%) 1 of 2 (50.0%)",
		"up.yaml is Current, labelled degraded",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, out.String())
		}
	}
}
