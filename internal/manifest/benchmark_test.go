package manifest

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// BenchmarkRead reads 10,000 Deployments of 3 KB with each of the three parsers.
func BenchmarkRead(b *testing.B) {
	const count = 10_000
	simple := strings.Replace(sampleDeployment(b), "name: web", "name: NAME", 1)
	asJSON, err := yaml.YAMLToJSON([]byte(simple))
	must(b, err)
	for _, form := range []struct{ name, text string }{
		{"simple", simple + "---\n"},
		{"anchors", strings.Replace(simple, "spec:", "spec: &anchor", 1) + "---\n"},
		{"JSON", string(asJSON) + "\n"},
	} {
		b.Run(form.name, func(b *testing.B) {
			var text strings.Builder
			for i := range count {
				text.WriteString(strings.Replace(form.text, "NAME", fmt.Sprint("web-", i), 1))
			}
			b.SetBytes(int64(text.Len()))
			b.ReportAllocs()
			for b.Loop() {
				if input, err := readText(b, text.String(), Options{CheckImages: true}); err != nil || len(input.Objects) != count {
					b.Fatal("not all were read:", err)
				}
			}
		})
	}
}
