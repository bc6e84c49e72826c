package manifest

import (
	"bufio"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// simpleForms are those that the simple parser must not give up on.
var simpleForms = []string{
	"a: b\nc:\n  d: 1\n  e:\nf: http://x#y # note\n",
	"a:\n- b\n- c: 1\n  d:\n  - -2\n-\n  e: é\nf:\n    -   g: h\n        i: j\n",
	"# note\n\"a\": 'it''s'\n\n  # note\n'b': \"x \\\"y\\\"\\n\" # note\nc: \"\"\n",
	"a: |\n  one\n\n    # two\n   \n\nb: |-\n  x: y\n# note\nc:\n- |\n  z\n",
	"a: []\nb: {}\nc: [x, \"y, z\", [1,2], {d: e, 'f': [g]}, ] # note\nd: {e: f:g }",
}

func addSeeds(f *testing.F) {
	f.Add(sampleDeployment(f))
	for _, text := range simpleForms {
		f.Add(text)
	}
	const small = 1000
	for _, form := range fileForms() {
		if len(form.text) < small {
			f.Add(form.text)
		}
	}
	for _, bad := range badInputs() {
		if len(bad.text) < small {
			f.Add(bad.text)
		}
	}
}

func TestTheSimpleParserCoversCommonManifests(t *testing.T) {
	for _, text := range append([]string{sampleDeployment(t)}, simpleForms...) {
		if _, understood := parseSimple([]byte(text), nil); !understood {
			t.Errorf("gave up on:\n%s", text)
		}
	}
}

// FuzzSimpleParser checks that the full parser agrees with whatever the simple one understands.
func FuzzSimpleParser(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		compareParsers(t, text)
	})
}

// TestTheParsersAgreeOnRandomLines reaches odd structures, which changes to single bytes rarely do.
func TestTheParsersAgreeOnRandomLines(t *testing.T) {
	starts := []string{"kind: ", "kind: ", "spec:", "x:", "x: ", "- ", "- x: ", "- spec:", "-", "", `"a b": `, "x : ", "<<: ", "? ", "- - ", "---"}
	parts := []string{
		"", "", "", "a", "a", "a b", "a:b", "-1", " ", " # c", "#", "|", "|-", "|+", ">", `"q"`, `'it''s'`, `"\n"`, `"`, "'", `\`,
		"[]", "{}", "[a, b]", "{x: y}", "[", "]", "{", "}", ",", ":", ": ", "-", "?", "~", "&n ", "*n", "!", "é",
	}
	random, understood := rand.New(rand.NewPCG(1, 2)), 0
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	for range 300_000 {
		text := pick(starts[:9]) + pick(parts)
		for range random.IntN(4) {
			text += "\n" + strings.Repeat(" ", random.IntN(5)) + pick(starts) + pick(parts)
		}
		for range random.IntN(4) {
			text += pick(parts)
		}
		if compareParsers(t, text+pick([]string{"\n", "\n", "\n\n", ""})) {
			understood++
		}
	}
	if understood < 10_000 {
		t.Errorf("only %d texts were compared", understood)
	}
}

func compareParsers(t *testing.T, text string) (compared bool) {
	for _, keep := range []shape{nil, targetShape} {
		if got, understood := parseSimple([]byte(text), keep); understood {
			want, err := parseYAML(document{source: &source{}, line: 1, text: []byte(text)}, keep)
			if compared = true; err != nil || !reflect.DeepEqual(want, []node{got}) {
				t.Fatalf("%q\nsimple: %+v\n  full: %+v, %v", text, got, want, err)
			}
		}
	}
	return compared
}

// FuzzRead checks that no input panics, that an error names its place, and that
// no document which kubectl would apply is dropped.
func FuzzRead(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		input, err := readText(t, text, Options{CheckImages: true})
		if err != nil {
			wantError(t, err, stdinName)
			return
		}
		read := map[string]bool{}
		for _, object := range input.Objects {
			if object.Skip == "" && (object.ID.Name == "" || object.ID.GroupKind.Kind == "") || object.Source.Line < 1 {
				t.Fatalf("%q gave %+v", text, object)
			}
			read[object.ID.Name] = true
		}
		for _, name := range namesAsKubectlReads(text) {
			if !read[name] {
				t.Fatalf("%q: dropped %q", text, name)
			}
		}
	})
}

// namesAsKubectlReads gives the names of the ConfigMaps at the top of each document.
func namesAsKubectlReads(text string) (names []string) {
	documents := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text)))
	for {
		next, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return names
		}
		var object unstructured.Unstructured
		if err != nil || yaml.Unmarshal(next, &object.Object) != nil {
			return nil
		}
		if object.GetKind() == "ConfigMap" && object.GetName() != "" {
			names = append(names, object.GetName())
		}
	}
}
