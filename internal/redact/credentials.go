package redact

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// secretWord ends the name of a credential. A name such as token-file or secretName only refers to one.
	secretWord = `(?i:password|passwd|passphrase|(?:\b|_|require)pass|pwd|token|secret|credentials?|masterauth|` +
		`(?:api|access|account|private|secret|license|encryption)[_.-]?key|signature|\bsig)`
	secretName = `(?P<name>[\w.-]*` + secretWord + `)`
	quote      = `\\*["']`
	anyQuote   = `(?:` + quote + `)?`
	// value is in quotes, or reaches to the next space.
	value = `(\\*["']|[^\s"'\x60\\][^\s"\x60]*)`
)

var (
	isSecretName = regexp.MustCompile(secretWord + `$`).MatchString
	// A reference to a variable, a switch, and what has been masked are no secrets.
	isPlain = regexp.MustCompile(
		`^(?:\$\(\w+\)|\$\{\w+\}|\$[A-Z_]+|true|false|\*\*\*|masked-\d+|\{\.\.\.\})?$`).MatchString
	// In registry:5000/app@sha256:... the number is a port.
	isPort = regexp.MustCompile(`^\d+[/?,]`).MatchString

	// secretHints has a part of each secretWord.
	secretHints = []string{"pass", "pwd", "token", "secret", "credential", "auth", "key", "sig"}
)

// form is one way to write a credential. The last group of its pattern is the value, or the quote that opens it.
type form struct {
	// hint is a lower-case part of all text that the pattern matches. Most messages lack it, and skip the slow pattern.
	hint    string
	pattern *regexp.Regexp
	// isNamed tells that the pattern has secretName in it.
	isNamed bool
}

func newForm(hint, pattern string) form {
	return form{hint, regexp.MustCompile(pattern), strings.Contains(pattern, secretName)}
}

var forms = []form{
	newForm("private key", `(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----(.*?)(?:-----END|$)`),
	newForm("://", `://[^\s:/@"\[]*:(?P<password>[^\s@"]+(?:@[^\s@/",]*)*)@`),
	// Git hosts take a token in place of the user.
	newForm("://", `https?://([\w.%-]{16,})@`),
	newForm("@tcp(", `\w:([^\s:"]+)@tcp\(`),
	newForm("bearer ", `Bearer ([\w.~+/=-]{16,})`),
	newForm("authorization", `(?i:authorization)`+anyQuote+`[:=] ?`+anyQuote+`(?:Basic|Bearer|[Tt]oken) `+value),
	// Argo CD's errors quote its call of helm template.
	newForm("--set", `--set(?:-string|-json|-literal)?[ =](?P<name>[^\s=]+)=(.*?)(?: --[a-z]| <api |\x60|\n|$)`),
	newForm("does not match sops", `Input string (.*) does not match sops`),
	// An env variable, as JSON or as Go prints it.
	newForm("value", `(?i:name)`+anyQuote+`: ?`+quote+`(?P<name>[^"\\]*)`+quote+`, ?`+anyQuote+`(?i:value)`+anyQuote+
		`: ?(\\*")`),
	newForm("=", `[?&]`+secretName+`=([^\s"'\x60&\\]+)`),
	newForm("=", `(?:^|[^?&\w.-])`+secretName+`=`+value),
	newForm("--", `(?:^|[^\w-])--`+secretName+`(?: +|`+quote+`, ?)(`+quote+`|[^\s"'\x60\\-][^\s"\x60]*)`),
	newForm(`":`, secretName+`\\*": ?(`+quote+`|\d+)`),
	newForm(`': '`, secretName+`': (')`),
	newForm("invalid value", secretName+`\]?: Invalid value: (`+quote+`|\d+)`),
}

// maskCredentials masks the value in each form.
func maskCredentials(text string, mask maskFunc) string {
	lower := strings.ToLower(text)
	has := func(hint string) bool { return strings.Contains(lower, hint) }
	for _, f := range forms {
		if has(f.hint) && (!f.isNamed || slices.ContainsFunc(secretHints, has)) {
			text = f.mask(text, mask)
		}
	}
	return text
}

func (f form) mask(text string, mask maskFunc) string {
	var masked strings.Builder
	for {
		match := f.pattern.FindStringSubmatchIndex(text)
		if match == nil {
			return masked.String() + text
		}
		var name string
		if group := f.pattern.SubexpIndex("name"); group > 0 {
			name = text[match[2*group]:match[2*group+1]]
		}
		start, end := valueBounds(text, match[len(match)-2], match[len(match)-1])
		found := text[start:end]
		if !isPlain(found) && (f.pattern.SubexpIndex("password") < 0 || !isPort(found)) {
			found = mask(name, found)
		}
		masked.WriteString(text[:start] + found)
		text = text[end:]
	}
}

// valueBounds gives the bounds of the secret for a match. If the match is an opening quote, the secret is the string's
// content, up to the end of the line at most. Any other match loses the punctuation of the sentence around it.
func valueBounds(text string, start, end int) (int, int) {
	line, _, _ := strings.Cut(text[end:], "\n")
	switch opening := text[start:end]; strings.TrimLeft(opening, `\`) {
	case `"`:
		closed := endOfString(text[:end+len(line)], end-1)
		return end, end + len(strings.TrimSuffix(text[end:closed], opening))
	case `'`:
		content, _, _ := strings.Cut(line, opening)
		return end, end + len(content)
	default:
		return start, start + len(strings.TrimRight(opening, `:,;'\`))
	}
}
