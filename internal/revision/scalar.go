package revision

import (
	"crypto/sha256"
	"encoding/base64"
	"regexp"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/api/resource"
)

const (
	// maxKeptText is the length up to which a fingerprint holds a value itself.
	maxKeptText      = 80
	hashPrefix       = "\x00"
	finalBlockPrefix = "\x01"
)

// FinalBlock marks a block scalar at the end of a document that Helm printed. Helm changes the white space there in one
// way when it prints the document, and in another when it installs it. So of the trailing white space, only whether it
// ends in a line break is compared.
type FinalBlock string

func trimEnd(text string) string {
	trimmed := strings.TrimRightFunc(text, unicode.IsSpace)
	if trimmed != "" && strings.HasSuffix(text, "\n") {
		return trimmed + "\n"
	}
	return trimmed
}

// placeholder finds what is filled in after a manifest is written.
var placeholder = regexp.MustCompile(strings.Join([]string{
	`\$+\{[^}]*\}+`, `\$[A-Z_][A-Z0-9_]*\b`, // Flux and envsubst
	`<path:[^>]*>`,      // Argo CD's Vault plugin
	`ENC\[[^\]]*\]`,     // SOPS
	`\bref\+\w+://\S+`,  // vals
	`^(>>)?vault:.*#.*`, // Bank-Vaults
}, "|"))

// quantity matches a Kubernetes quantity, except one with a large exponent, which would take long to compare.
var quantity = regexp.MustCompile(`^[+-]?[0-9.]{1,40}([numkMGTPE]|[KMGTPE]i|[eE][+-]?[0-9]{1,2})?$`)

func hasPlaceholder(text string) bool {
	// Most text is ruled out far faster than the regular expression could.
	possible := strings.ContainsAny(text, "$<[+#")
	return possible && placeholder.MatchString(text)
}

// shorten gives what a fingerprint holds of a value.
func shorten(text string) string {
	if len(text) <= maxKeptText || hasPlaceholder(text) {
		return text
	}
	return hash(text)
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hashPrefix + base64.RawStdEncoding.EncodeToString(sum[:15])
}

// sameText compares a value from a fingerprint with one from an object.
func sameText(want, have string) bool {
	switch {
	case want == have:
		return true
	case strings.HasPrefix(want, finalBlockPrefix):
		return sameText(want[len(finalBlockPrefix):], trimEnd(have))
	case strings.HasPrefix(want, hashPrefix):
		return want == hash(have)
	default:
		return hasPlaceholder(want) && fills(want, have)
	}
}

// fills tells whether text is the template with its placeholders filled in. The
// text around them must match, or any script that uses a variable would pass.
func fills(template, text string) bool {
	var literals []string
	start := 0
	unfilled := map[string]bool{}
	for _, span := range placeholder.FindAllStringIndex(template, -1) {
		name := template[span[0]:span[1]]
		if _, counted := unfilled[name]; !counted {
			unfilled[name] = strings.Count(text, name) >= strings.Count(template, name)
		}
		if !unfilled[name] {
			literals, start = append(literals, template[start:span[0]]), span[1]
		}
	}
	if len(literals) == 0 {
		return template == text
	}
	rest, ok := strings.CutPrefix(text, literals[0])
	for _, literal := range literals[1:] {
		if ok {
			_, rest, ok = strings.Cut(rest, literal)
		}
	}
	return ok && strings.HasSuffix(rest, template[start:])
}

// sameAmount holds for two spellings of a quantity or a duration. The server respells a quantity, and rounds a
// resource up to thousandths. A Go program that updates the object respells a duration.
func sameAmount(a, b string, isResource bool) bool {
	if a = strings.TrimSpace(a); quantity.MatchString(a) && quantity.MatchString(b) {
		first, firstErr := resource.ParseQuantity(a)
		second, secondErr := resource.ParseQuantity(b)
		if isResource {
			first.RoundUp(resource.Milli)
			second.RoundUp(resource.Milli)
		}
		return firstErr == nil && secondErr == nil && first.Cmp(second) == 0
	}
	first, firstErr := time.ParseDuration(a)
	second, secondErr := time.ParseDuration(b)
	return firstErr == nil && secondErr == nil && first == second
}

func isZero(text string) bool { return text == "" || text == "0" || text == "false" }
