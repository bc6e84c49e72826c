package marker

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTheReferenceListsEveryMarker(t *testing.T) {
	reference, err := os.ReadFile("../../docs/reference.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, next := range slices.Concat(Skips, Hooks, Keeps) {
		if !strings.Contains(string(reference), "`"+next.key) {
			t.Errorf("docs/reference.md lacks %s", next.key)
		}
	}
}
