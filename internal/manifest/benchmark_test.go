package manifest

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kwait/kwait/internal/manifest/decode"
)

// BenchmarkRead reads 10,000 Deployments of 3 KB as YAML and as JSON.
func BenchmarkRead(b *testing.B) {
	const count = 10_000
	asYAML := strings.Replace(sampleDeployment(b), "name: web", "name: NAME", 1)
	asJSON, err := yaml.YAMLToJSON([]byte(asYAML))
	must(b, err)
	for _, form := range []struct{ name, text string }{
		{"YAML", asYAML + "---\n"},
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
				if input, err := readText(b, text.String(), decode.Options{}); err != nil || len(input.Objects) != count {
					b.Fatal("not all were read:", err)
				}
			}
		})
	}
}
