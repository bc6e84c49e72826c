package rules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kwait/kwait/internal/fixture"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/status/rules"
)

func TestStoredFilesKeepTheirMeaning(t *testing.T) {
	files, err := filepath.Glob("testdata/frozen/*.rules.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("%d files, error %v", len(files), err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		set := rules.Catalogue()
		if err := set.Load(file, strings.NewReader(string(text))); err != nil {
			t.Fatal(err)
		}
		for _, c := range fixture.Read(t, strings.Replace(file, ".rules.", ".cases.", 1)) {
			got := judge(t, c, set)
			if outcome(got) != c.Want || !strings.Contains(got.Message, c.Says) || got.Reason == reason.NoStatus {
				t.Errorf("%s: %s: %+v, want %s with %q", file, c.Name, got, c.Want, c.Says)
			}
		}
	}
}

func ExampleSet_Load() {
	set := rules.Catalogue()
	err := set.Load("rules.yaml", strings.NewReader(`
- apiVersion: example.com/v1
  kind: Database
  current: status.role == 'Leader'
`))
	if err != nil {
		fmt.Println(err)
		return
	}
	database := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1", "kind": "Database", "status": map[string]any{"role": "Leader"},
	}}
	verdict, err := status.Compute(database, status.Options{Rules: set})
	fmt.Println(verdict.Status, verdict.Rule, verdict.Message, err)
	// Output: Current rules.yaml:2 role is Leader <nil>
}
