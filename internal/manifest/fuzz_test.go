package manifest

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/kwait/kwait/internal/manifest/decode"
)

func addSeeds(f *testing.F) {
	f.Add(sampleDeployment(f))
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

// FuzzRead checks that no input panics, that an error names its place, and that
// no document which kubectl would apply is dropped.
func FuzzRead(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		input, err := readText(t, text, decode.Options{})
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
