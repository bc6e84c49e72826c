package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kwait/kwait/internal/manifest/decode"
)

func TestTheSizeLimitHoldsForEachItemOfAList(t *testing.T) {
	half := strings.Repeat("x", maxDocumentBytes/2)
	asYAML := func(name string) string {
		return "- " + strings.ReplaceAll(configMap(name), "\n", "\n  ") + "data: {x: " + half + "}\n"
	}
	asJSON := func(name string) string { return `{"data": {"x": "` + half + `"},` + configMapJSON(name)[1:] }
	for _, form := range []fileForm{
		{"YAML", "apiVersion: v1\nitems:\n" + asYAML("a") + asYAML("b") + "kind: List\n---\n" + configMap("c"),
			"a@3 b@8 c@15"},
		{"YAML sequence", asYAML("a") + asYAML("b"), "a@1 b@6"},
		{"JSON", "{\"items\" :\n[" + asJSON("a") + ",\n" + asJSON("b") + "],\n\"kind\": \"List\"}\n" + configMapJSON("c"),
			"a@2 b@3 c@5"},
		{"JSON array", "[" + asJSON("a") + ",\n" + asJSON("b") + "]", "a@1 b@2"},
	} {
		t.Run(form.name, func(t *testing.T) {
			wantEqual(t, places(mustRead(t, form.text, decode.Options{})), form.want)
		})
	}

	items := "items:\n" + asYAML("a") + asYAML("b")
	for name, test := range map[string]struct{ text, want string }{
		"no List":          {configMap("a") + items, "<stdin>:1: the document is larger than 16 MiB"},
		"fault in an item": {items + "- x: y\nkind: List\n", "<stdin>:12: this object has no kind"},
		"fault at the end": {items + "kind: List\nkind: Pod\n", "<stdin>:13: the key kind appears twice"},
		"cut short": {`{"kind": "List", "items": [` + asJSON("a") + ",\n" + asJSON("b"),
			"<stdin>:2: broken JSON: the input ends inside"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := readText(t, test.text, decode.Options{})
			wantError(t, err, test.want)
		})
	}
}

func TestAListThatIsReadAgainWholeCountsEachItemOnce(t *testing.T) {
	text := fmt.Sprintf("kind: List\nitems:\n- &a %s\n- {<<: *a, metadata: {name: b}}\n", configMapJSON("a"))
	input := mustRead(t, text, decode.Options{Whole: true})
	wantEqual(t, places(input), "a@3 b@4")
	wantEqual(t, input.Total, 2)
}
