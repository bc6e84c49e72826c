package warning_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kwait/kwait/pkg/warning"
)

func TestTheManualListsEveryCode(t *testing.T) {
	page, err := os.ReadFile("../../docs/warnings.md")
	if err != nil {
		t.Fatal(err)
	}
	_, tables, _ := strings.Cut(string(page), "## Assumptions")
	assumptions, _, _ := strings.Cut(tables, "## Other warnings")

	var listed []warning.Code
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\|").FindAllStringSubmatch(tables, -1) {
		code := warning.Code(row[1])
		listed = append(listed, code)
		if strings.Contains(assumptions, row[0]) != code.IsAssumption() {
			t.Errorf("docs/warnings.md has %s in the wrong table", code)
		}
	}
	if !slices.Equal(listed, warning.Codes()) {
		t.Errorf("docs/warnings.md lists\n%q\nbut the codes are\n%q", listed, warning.Codes())
	}
}
