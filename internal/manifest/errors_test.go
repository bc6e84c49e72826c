package manifest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/kwait/kwait/internal/manifest/decode"
)

const maxDocumentBytes = 16 << 20

type badInput struct {
	name, text string
	line       int
	// cause and wayOut are parts of the message.
	cause, wayOut string
}

func badInputs() []badInput {
	a, b := configMap("a"), configMap("b")
	return []badInput{
		{"indentation", a + "data:\n  x:\n    y: 1\n   z: 2\n", 8, "broken YAML", "check the indentation"},
		{"tab", a + "data:\n\tx: 1\n", 6, "broken YAML", "indent with spaces"},
		{"colon in a value", a + "data:\n  x: a: b\n  y: c\n", 6, "broken YAML", "colons"},
		{"missing colon", a + "data:\n  x: 1\n  y\n  z: 2\n", 7, "broken YAML", "colons"},
		{"open quote", a + "data:\n  x: \"a\n  y: b\n", 6, "broken YAML", "quotes"},
		{"open bracket", a + "data: [a,\n", 5, "broken YAML", "check"},
		{"unknown alias", a + "data: *x\nmore: 1\n", 5, "unknown anchor", "check"},
		{"merge conflict", a + "<<<<<<< HEAD\nx: 1\n=======\nx: 2\n>>>>>>> main\n", 5, "broken YAML", "merge conflict"},
		{"template action", a + "{{- if .Values.x }}\nx: 1\n{{- end }}\n", 5, "broken YAML", "render the template"},
		{"Markdown fence", "```yaml\n" + a + "```\n", 1, "broken YAML", "Markdown"},
		{"no-break space", "apiVersion:\u00a0v1\nkind: Pod\n", 2, "broken YAML", "no-break spaces"},
		{"comment in JSON", "// web\n{\n\"kind\": \"Pod\"}\n", 3, "broken YAML", "JSON has none"},
		{"full stop after a kind", "apiVersion: x.io/v1\nkind: Widget.\n", 2, `"Widget."`, "letters and digits"},
		{"full-width kind", "apiVersion: v1\nkind: \uff30od\n", 2, `"\uff30od"`, "ASCII"},
		{"kind in lower case", "apiVersion: apps/v1\nkind: statefulset\nmetadata: {name: a}\n", 1, "no kind statefulset", "StatefulSet"},
		{"broken JSON", "{\"kind\": \"Pod\",\n\"a\": 1\n\"b\": 2}", 3, "broken JSON", "commas"},
		{"cut JSON", "{\"kind\": \"Pod\",\n\"a\": [", 2, "ends inside", "complete"},
		{"Latin-1", a + "data:\n  x: caf\xe9\n", 6, "not UTF-8", "save the file as UTF-8"},
		{"UTF-16 with no BOM", utf16(unicode.LittleEndian, a)[2:], 1, "not UTF-8", "byte order mark"},
		{"colours", "\x1b[1m" + a, 1, "control character U+001B", "colours"},
		{"prose", "Error: chart not found.", 1, "no kind", "not a manifest"},
		{"text", "deployment.apps/web created\n", 1, "this is text", "-o yaml"},
		{"web page", "<!DOCTYPE html>\n<html><body>Sign in</body></html>\n", 1, "web page", "raw file"},
		{"Helm's report", "NAME: shop\nREVISION: 1\nMANIFEST:\n---\n" + a, 1, "Helm's report", "helm get manifest"},
		{"no kind", "apiVersion: v1\nmetadata: {name: a}\n", 1, "no kind", "add one"},
		{"no apiVersion", "kind: Pod\nmetadata: {name: a}\n", 1, "no apiVersion", "add one"},
		{"bad apiVersion", "kind: Pod\napiVersion: a/b/c\nmetadata: {name: a}\n", 2, "group/version", "apps/v1"},
		{"no name", "apiVersion: v1\nkind: Pod\nmetadata:\n  labels: {}\n", 1, "no metadata.name", "add one"},
		{"no metadata", "apiVersion: v1\nkind: Pod\n", 1, "no metadata.name", "add one"},
		{"generateName", "apiVersion: batch/v1\nkind: Job\nmetadata:\n  generateName: a-\n", 4, "only generateName", "kubectl create"},
		{"template as a name", configMap("{{ .Name }}"), 4, "unrendered template", "render"},
		{"template in a name", configMap(`"a-{{ .Name }}"`), 4, "unrendered template", "render"},
		{"variable in a name", configMap("a-${NAME}"), 4, "unrendered template", "render"},
		{"variable with no braces", configMap("$NAME"), 4, "unrendered template", "render"},
		{"variable as a namespace", a + "  namespace: ${NS}\n", 5, "metadata.namespace holds an unrendered template", "render"},
		{"list as a name", configMap("[a]"), 4, "must be text", "check"},
		{"slash in a name", configMap("a/b"), 4, "not a name", "remove"},
		{"line break in a name", configMap(`"a\nb"`), 4, "line break", "remove"},
		{"no-break space after a name", configMap("a\u00a0"), 4, "space at one end", "remove"},
		{"two names", a + "  name: b\n", 5, "appears twice", "keep one"},
		{"objects run together", a + b, 7, "appears twice", "---"},
		{"indented marker", a + "  ---\n" + b, 5, "broken YAML", "check"},
		{"marker joined to the last line", strings.TrimSuffix(a, "\n") + "---\n" + b, 7, "appears twice", "---"},
		{"marker joined to the next line", a + "---" + b, 7, "appears twice", "---"},
		{"List with no items", "kind: List\nitem:\n- " + configMapJSON("a") + "\n", 1, "no list of items", "under items"},
		{"item with no kind", "kind: List\nitems:\n- " + configMapJSON("a") + "\n- metadata: {name: b}\n", 4, "no kind", "add one"},
		{"kustomization", "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n", 1, "kustomization", "-k"},
		{"kwait/skip", a + "  annotations:\n    kwait/skip: maybe\n", 6, `"maybe"`, `"true" or "false"`},
		{"kwait/timeout", a + "  annotations:\n    kwait/timeout: 30\n", 6, `"30"`, "90s"},
		{"kwait/for", a + "  annotations:\n    kwait/for: Available\n", 6, "kwait/for", "condition=Available"},
		{"kwait/ignore-fields", a + "  annotations:\n    kwait/ignore-fields: [a]\n", 6, "must be text", "commas"},
		{"empty kwait/for", a + "  annotations:\n    kwait/for: ''\n", 6, "kwait/for", "condition=Available"},
		{"alias inside its anchor", a + "spec: &x {template: *x}\n", 1, "alias bomb", "write the repeated parts out"},
		{"alias bomb", a + aliasBomb("[*%[1]s, *%[1]s, *%[1]s]"), 1, "alias bomb", "write the repeated parts out"},
		{"merge bomb", a + aliasBomb("{<<: [*%[1]s, *%[1]s, *%[1]s]}"), 1, "alias bomb", "write the repeated parts out"},
		{"aliases of a long text", a + "x: &x " + strings.Repeat("x", 1<<20) + "\ny: [" + strings.Repeat("*x, ", 100) + "]\n", 1, "alias bomb", "write"},
		{"long flow list", a + "x: [" + strings.Repeat("a,", 250_000) + "]\n", 1, "250,000 values", "of its own"},
		{"long block list", a + "x:\n" + strings.Repeat("-\n", 250_000), 1, "250,000 values", "of its own"},
		{"long JSON array", `{"x": [` + strings.Repeat("1,", 250_000) + "1]}\n", 1, "250,000 values", "of its own"},
		{"endless nesting", a + "data: " + strings.Repeat("[", 20_000), 5, "broken YAML", "depth"},
	}
}

func aliasBomb(level string) string {
	text := "a0: &a0 {x: y}\n"
	for i := range 60 {
		text += fmt.Sprintf("a%[1]d: &a%[1]d ", i+1) + fmt.Sprintf(level, fmt.Sprint("a", i)) + "\n"
	}
	return text + "spec: *a60\n"
}

func TestBadInputNamesItsLineCauseAndWayOut(t *testing.T) {
	for _, bad := range badInputs() {
		t.Run(bad.name, func(t *testing.T) {
			_, err := readText(t, bad.text, decode.Options{})
			wantError(t, err, fmt.Sprintf("<stdin>:%d: ", bad.line), bad.cause, bad.wayOut)

			_, err = readText(t, configMap("first")+"---\n"+bad.text, decode.Options{Whole: true})
			wantError(t, err, fmt.Sprintf("<stdin>:%d: ", bad.line+5), bad.cause, bad.wayOut)
		})
	}
}

func TestErrorsDoNotQuoteASecret(t *testing.T) {
	for _, value := range []string{"hunter2: x", `"hunter2`, "[hunter2", "*hunter2", "@hunter2"} {
		_, err := readText(t, "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  password: "+value+"\n", decode.Options{})
		if wantError(t, err, "<stdin>:5: broken YAML"); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q shows the password", err)
		}
	}
}

func TestInputWithNoObjects(t *testing.T) {
	for _, text := range []string{"", "\n", "# nothing\n---\n", "kind: List\nitems: []\n", "[]"} {
		_, err := readText(t, text, decode.Options{})
		wantError(t, err, "<stdin> holds no objects")
	}
}

func TestAStreamThatBreaksIsNoShortInput(t *testing.T) {
	broken := io.MultiReader(strings.NewReader(configMap("a")+"---\n"+configMap("b")), iotest.ErrReader(errors.New("reset")))
	_, err := Read(t.Context(), Options{Filenames: []string{"-"}, Stdin: broken})
	wantError(t, err, "cannot read <stdin>: reset")
}

func TestCancellingEndsAStuckRead(t *testing.T) {
	reader, writer := io.Pipe()
	defer func() { _ = writer.Close() }()
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("interrupted")
	go func() {
		_, _ = io.WriteString(writer, configMap("a"))
		cancel(cause)
	}()
	if _, err := Read(ctx, Options{Filenames: []string{"-"}, Stdin: reader}); !errors.Is(err, cause) {
		t.Errorf("got %v, want the cause", err)
	}
}

// endless repeats its text for ever.
type endless struct {
	text   string
	offset int
}

func (e *endless) Read(buffer []byte) (int, error) {
	n := copy(buffer, e.text[e.offset:])
	e.offset = (e.offset + n) % len(e.text)
	return n, nil
}

func TestEndlessInputIsRefused(t *testing.T) {
	filler := strings.Repeat("x", 4096)
	for name, test := range map[string]struct{ start, repeated, want string }{
		"one line":    {"a: ", filler, "larger than 16 MiB"},
		"lines":       {"", "a: " + filler + "\n", "larger than 16 MiB"},
		"comments":    {"", "#" + filler + "\n", "larger than 16 MiB"},
		"JSON":        {`{"a":"`, filler, "larger than 16 MiB"},
		"a YAML item": {"items:\n- a: b\n", "  a: " + filler + "\n", ":2: this item of a List is larger than 16 MiB"},
		"a JSON item": {"{\"items\": [\n{\"a\":\"", filler, ":2: this item of a List is larger than 16 MiB"},
		"YAML items":  {"items:\n", "- a\n", "more than 200,000 objects"},
		"JSON items":  {`{"items": [`, "{},", "more than 200,000 objects"},
		"the objects": {"", configMap("a") + "---\n", "more than 200,000 objects"},
	} {
		t.Run(name, func(t *testing.T) {
			stream := io.MultiReader(strings.NewReader(test.start), &endless{text: test.repeated})
			_, err := Read(t.Context(), Options{Filenames: []string{"-"}, Stdin: stream})
			wantError(t, err, "<stdin>:", test.want)
		})
	}
}

func TestADocumentOfExactlyTheLimit(t *testing.T) {
	text := configMap("a") + "data: "
	text += strings.Repeat("x", maxDocumentBytes-len(text))
	wantEqual(t, places(mustRead(t, text, decode.Options{})), "a@1")
	_, err := readText(t, text+"x", decode.Options{})
	wantError(t, err, "<stdin>:1: the document is larger than 16 MiB")
}

func TestFilesOverTheLimitAreRefusedUnread(t *testing.T) {
	writeFiles(t, map[string]string{"a.yaml": "", "b.yaml": ""})
	must(t, os.Truncate("a.yaml", decode.MaxInputBytes/2))
	must(t, os.Truncate("b.yaml", decode.MaxInputBytes/2+1))
	_, err := Read(t.Context(), Options{Filenames: []string{"."}})
	wantError(t, err, "b.yaml: the input is larger than 1 GiB")
}
