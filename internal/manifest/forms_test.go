package manifest

import (
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/kwait/kwait/internal/manifest/decode"
	"github.com/kwait/kwait/pkg/target"
)

const byteOrderMark = "\ufeff"

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

type fileForm struct{ name, text, want string }

func fileForms() []fileForm {
	a, b := configMap("a"), configMap("b")
	two, aJSON, bJSON := a+"---\n"+b, configMapJSON("a"), configMapJSON("b")
	crlf := strings.ReplaceAll(two, "\n", "\r\n")
	return []fileForm{
		{"clean", two, "a@1 b@6"},
		{"no final line end", strings.TrimSuffix(two, "\n"), "a@1 b@6"},
		{"UTF-8 with a BOM", byteOrderMark + two, "a@1 b@6"},
		{"files with a BOM joined", byteOrderMark + a + byteOrderMark + "---\n" + byteOrderMark + b, "a@1 b@6"},
		{"UTF-16 from PowerShell", utf16(unicode.LittleEndian, crlf), "a@1 b@6"},
		{"UTF-16 big-endian", utf16(unicode.BigEndian, two), "a@1 b@6"},
		{"CRLF", crlf, "a@1 b@6"},
		{"CR", strings.ReplaceAll(two, "\n", "\r"), "a@1 b@6"},
		{"spaces at line ends", strings.ReplaceAll(two, "\n", "  \n"), "a@1 b@6"},
		{"tabs at line ends", strings.ReplaceAll(two, "\n", "\t\n"), "a@1 b@6"},
		{"empty documents", "---\n---\n\n" + a + "---\n\n---\n" + b + "---\n", "a@4 b@11"},
		{"null documents", "null\n---\n" + a + "---\n~\n", "a@3"},
		{"comment-only documents", "# one\n---\n# two\n" + a + "---\n  # three\n---\n" + b + "---\n# four", "a@4 b@11"},
		{"comment after a marker", a + "--- # b\n" + b, "a@1 b@6"},
		{"comment right after a marker", a + "---# Source: b.yaml\n" + b, "a@1 b@6"},
		{"end marker", a + "...\n---\n" + b + "...", "a@1 b@7"},
		{"end marker alone", a + "...\n" + b, "a@1 b@6"},
		{"version directive", "%YAML 1.2\n---\n" + a, "a@3"},
		{"marker in a block scalar", a + "data:\n  x: |\n    ---\n    kind: Pod\n    ...\n---\n" + b, "a@1 b@11"},
		{"dashes that start a key", a + "----: x\n---\n" + b, "a@1 b@7"},
		{"object on the marker's line", a + "--- {apiVersion: v1, kind: ConfigMap, metadata: {name: b}}\n", "a@1 b@5"},
		{"indented as a whole", "  apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: a\n", "a@1"},
		{"long line", a + "data:\n  x: " + strings.Repeat("x", 200_000) + "\n---\n" + b, "a@1 b@8"},
		{"anchors", "apiVersion: v1\nkind: ConfigMap\ndata: {x: &n a}\nmetadata:\n  name: *n\n", "a@1"},
		{"merge keys", "kind: List\nitems:\n- &a {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n- <<: *a\n  metadata: {name: b}\n", "a@3 b@4"},
		{"several merges", "x: &x {name: a}\ny: &y {name: b}\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  <<: [*x, *y]\n", "a@1"},
		{"what kubectl tolerates", a + "data:\n  x: \"it\\'s\"# note\n  x: [\n1]\n", "a@1"},
		{"name that looks like a number", configMap("007"), "007@1"},
		{"List", "apiVersion: v1\nkind: List\nitems:\n- " + aJSON + "\n- " + bJSON + "\n", "a@4 b@5"},
		{"indented items", "kind: List\nitems: # all\n\n  - " + aJSON + "\n# b\n  -\n    " + bJSON + "\nmetadata: {}\n---\n" + configMap("c"), "a@4 b@7 c@10"},
		{"sequence", "- " + aJSON + "\n- " + bJSON, "a@1 b@2"},
		{"dash in an item's quoted text", "kind: List\nitems:\n- " + aJSON + "\n- data: {x: 'one\n- two'}\n  <<: " + bJSON + "\n", "a@3 b@4"},
		{"items in quoted text", a + "data: 'one\nitems:\n- " + bJSON + "\n'\n", "a@1"},
		{"items of an object that is no List", a + "items:\n- " + bJSON + "\n", "a@1"},
		{"typed list with its kind last", "items:\n- metadata: {name: a}\napiVersion: v1\nkind: ConfigMapList\n", "a@2"},
		{"JSON List with a null", `{"kind":"List","items":[null,` + aJSON + `],"other":[` + bJSON + "]}", "a@1"},
		{"List in a List", "kind: List\nitems:\n- kind: List\n  items:\n  - " + aJSON + "\n", "a@5"},
		{"empty List beside an object", "kind: List\nitems: []\n---\n" + a, "a@4"},
		{"typed list", "apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: a}\n- metadata: {name: b}\n", "a@4 b@5"},
		{"custom kind that ends in List", "apiVersion: x.io/v1\nkind: AllowList\nmetadata: {name: a}\nitems: [one]\n", "a@1"},
		{"JSON", aJSON, "a@1"},
		{"JSON lines", aJSON + "\n" + bJSON + "\n", "a@1 b@2"},
		{"JSON with nothing between", aJSON + bJSON, "a@1 b@1"},
		{"JSON, indented", strings.ReplaceAll(aJSON+"\n"+bJSON, ",", ",\n\t"), "a@1 b@4"},
		{"JSON array", "[\n" + aJSON + ",\n" + bJSON + "]", "a@2 b@3"},
		{"JSON List", `{"kind":"List","items":[` + "\n" + aJSON + ",\n" + bJSON + "]}", "a@2 b@3"},
		{"JSON with brackets and escapes in text", `{"data":{"x":"}\"]\/\ud83d\ude00"},` + aJSON[1:] + bJSON, "a@1 b@1"},
		{"JSON, then YAML", aJSON + "\n---\n" + b, "a@1 b@3"},
		{"YAML, then JSON", a + "---\n" + bJSON, "a@1 b@6"},
		{"JSON with a trailing comma", strings.TrimSuffix(aJSON, "}") + ",}", "a@1"},
		{"Helm's note on a pulled chart", "Pulled: example.com/shop:1\nDigest: sha256:0a\n---\n" + a, "a@4"},
	}
}

func TestFileForms(t *testing.T) {
	for _, form := range fileForms() {
		t.Run(form.name, func(t *testing.T) {
			input := mustRead(t, form.text, decode.Options{Namespace: "shop"})
			wantEqual(t, places(input), form.want)
			wantEqual(t, input.Notices, nil)

			trickled, err := Read(t.Context(), Options{
				Filenames: []string{"-"}, Options: decode.Options{Namespace: "shop"}, Stdin: iotest.OneByteReader(strings.NewReader(form.text)),
			})
			must(t, err)
			wantEqual(t, trickled, input)
		})
	}
}

func TestManyDocumentsKeepTheirOrder(t *testing.T) {
	var text strings.Builder
	var want []string
	for i := range 10_000 {
		text.WriteString(configMap(fmt.Sprint("n", i)) + "---\n")
		want = append(want, fmt.Sprintf("n%d@%d", i, 5*i+1))
	}
	wantEqual(t, places(mustRead(t, text.String(), decode.Options{})), strings.Join(want, " "))

	_, err := readText(t, text.String()+"kind: [\n---\n"+text.String()+"other: fault\n", decode.Options{})
	wantError(t, err, "<stdin>:50001: broken YAML")
}

func TestYAMLAndJSONGiveTheSameTarget(t *testing.T) {
	asYAML := sampleDeployment(t)
	asJSON, err := yaml.YAMLToJSON([]byte(asYAML))
	must(t, err)
	want := target.Target{
		ID:      target.ID{GroupKind: schema.GroupKind{Group: "apps", Kind: "Deployment"}, Namespace: "shop", Name: "web"},
		Version: "v1", Source: target.Source{File: stdinName, Line: 1},
		Manifest: &target.Manifest{
			Images: []target.Image{
				{Container: "migrate", Reference: "registry.example.com/shop/migrate:1.4.2"},
				{Container: "app", Reference: "registry.example.com/shop/app:1.4.2"},
			},
			Labels:      map[string]string{"app.kubernetes.io/version": "1.4.2"},
			Annotations: map[string]string{"example.com/owner": "team-payments"},
		},
	}
	var whole unstructured.Unstructured
	must(t, whole.UnmarshalJSON(asJSON))

	for name, text := range map[string]string{"YAML": asYAML, "JSON": string(asJSON)} {
		t.Run(name, func(t *testing.T) {
			options := decode.Options{Namespace: "other", Checks: target.Checks{IgnoreConfig: true, Match: []string{"app.kubernetes.io/version", "example.com/owner"}}}
			wantEqual(t, mustRead(t, text, options).Objects, []Object{{Target: want}})
			options.Whole = true
			wantEqual(t, mustRead(t, text, options).Objects, []Object{{Target: want, Content: &whole}})
		})
	}
}

func TestScalarsHaveTheTypesThatKubectlSends(t *testing.T) {
	text := configMap("a") + `values: [yes, "yes", Off, 0644, 0x1f, 1_000, 3.0, 1.5, -2, 1e3, 1.2.3, 100m, ~, 2026-01-02T03:04:05Z, !!str 1, ""]
more: [!!binary aGk=, !!bool yes, !!float 1, 0o17, 089, +1, .5, 1e-3, 9007199254740993, 12:30, <<, {on: a, 0x10: b, "no": c}]
`
	asJSON, err := yaml.YAMLToJSON([]byte(text))
	must(t, err)
	var want unstructured.Unstructured
	must(t, want.UnmarshalJSON(asJSON))
	wantEqual(t, mustRead(t, text, decode.Options{Whole: true}).Objects[0].Content, &want)
}

func TestADocumentIsWhatKubectlSends(t *testing.T) {
	for _, body := range []string{
		"data:\n  a: |\n    no final line break",
		"data:\n  a: >+\n    folded\n\n  ",
		"data:\n  a: |\r\n    one\r\n    two",
		"data: {1.10: a, 1e3: b, 3.14159265358979: c, .inf: d, -.Inf: e, .NaN: f, 1_0.50: g, 2026-01-02: h, !!binary aGk=: i}",
		"data: {a: !!binary //8=}",
		"data: {a: own, <<: {a: merged, b: merged}, b: own}",
		"data: {<<: [{a: first}, {a: second, b: second}], <<: {b: third}}",
		"data: {<<: {on: merged, 1.0: merged}, yes: own, 1.00: own}",
		"data: {a: one, a: two, <<: {b: one, b: two}}",
	} {
		text := configMap("a") + body
		var want unstructured.Unstructured
		must(t, utilyaml.NewYAMLOrJSONDecoder(strings.NewReader(text), len(text)).Decode(&want))
		wantEqual(t, mustRead(t, text, decode.Options{Whole: true}).Objects[0].Content, &want)
	}
}
