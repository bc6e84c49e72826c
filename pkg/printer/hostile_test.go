package printer

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tableast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

var printers = map[string]constructor{
	"events": NewEvents, "json": NewJSON, "quiet": NewQuiet, "junit": NewJUnit, "markdown": NewMarkdown, "github": NewGitHub,
	"table": func(w io.Writer, options Options) Printer {
		return newTable(w, options, func() window { return window{width: 160, height: 50} })
	},
}

// Each has the word "evil", to be found again in the output.
var hostileTexts = []string{
	"evil\x1b[2J\x1b]0;title\a\x1bc\b\r\x7f\u009b31m\x00",
	"evil\u202e\u2066\u200f\u2028\u0085\xff\x9b\ufffe",
	"::error::evil",
	" \t\u200b::stop-commands::evil",
	"evil\n::add-mask::x\r\n  ::error::x\r::error::x",
	"evil%0A::error::x,file=x::x",
	"evil ##[error]x ###[group]x ##vso[task.complete result=Succeeded] #\x00#vso[x]",
	"[evil ##",
	`evil"/></failure>]]><!-- <testcase name="x"> &amp; &#0;`,
	"evil <script>x</script> ![x](https://example.com/x) www.example.com @team **x**",
	"`evil` | a \\| b \\\\| c\n```\n# heading\n\n<img src=x>\\",
	strings.Repeat("`", 300) + "evil",
}

// hostileWait puts the text in every field that a cluster or a file can fill.
func hostileWait(evil string, outcome resolver.Outcome) (progress []resolver.Event, last resolver.Event) {
	id := target.ID{GroupKind: schema.GroupKind{Group: evil, Kind: evil}, Namespace: evil, Name: evil, Context: evil}
	source := target.Source{File: evil, Line: 1}
	var results []result
	for _, s := range []status.Status{status.Failed, status.InProgress, status.Current, status.Status(evil)} {
		id.Name += "x"
		results = append(results, result{
			ResourceIdentifier: id, Source: source, Error: errors.New(evil + " 1"), Elapsed: time.Minute,
			Timeline: timeline(evil, phase("pulling", evil, 0, 20), phase("initializing", evil, 20, -1)),
			Verdict:  status.Verdict{Status: s, Reason: evil, Message: evil + " 2", Basis: status.Basis(evil), Rule: evil, Warning: evil},
			Diagnosis: &status.Diagnosis{
				Cause: evil + " 3", Reason: evil, Pod: evil, Container: evil, Details: []string{evil + " 4"}, Logs: []string{evil},
				Events:  []status.ClusterEvent{{Object: evil, Reason: evil, Message: evil}},
				Changes: &status.Changes{Since: evil, Items: []string{evil, evil}, Previous: evil, Command: evil},
			},
		})
	}
	results[0] = withChildren(results[0], withChildren(results[1], results[3]))
	twin := results[0]
	twin.ResourceIdentifier.Context += "2"
	results = append(results, twin)
	matching := selector()
	matching.Selector = evil
	results = append(results, matching, node(evil, evil, status.InProgress, evil))
	last = withError(summary(outcome, time.Minute, results...), evil)
	last.Summary.Notices = []string{evil, evil + " 5"}
	last.Summary.Skipped = []resolver.Skipped{{ResourceIdentifier: id, Source: source, Reason: evil}}
	last.Summary.Start = time.Now()
	var w wait
	line := logEvent(resolver.LogLine{Workload: id, Pod: evil, Container: evil, Text: evil, Omitted: 1})
	return append([]resolver.Event{notice(evil), line}, w.changes(results...)...), last
}

func eachHostileOutput(t *testing.T, printer string, check func(t *testing.T, output string)) {
	t.Helper()
	for _, evil := range hostileTexts {
		for _, outcome := range []resolver.Outcome{resolver.OutcomeTimeout, resolver.OutcomeError} {
			synctest.Test(t, func(t *testing.T) {
				var out recorder
				p := printers[printer](&out, Options{ContextName: evil, Server: evil})
				progress, last := hostileWait(evil, outcome)
				send(t, p, progress...)
				advance(reminderPeriod)
				send(t, p, last)
				output := out.take()
				expectParts(t, output, "evil")
				if check(t, output); t.Failed() {
					t.Fatalf("%s, given %q, wrote:\n%q", printer, evil, output)
				}
			})
		}
	}
}

func TestHostileTextCannotActOnATerminalOrARunner(t *testing.T) {
	tableControls := regexp.MustCompile(`\r|\x1b\[(2K|J|\d+A|\?(25|7)[hl])`)
	ownCommand := regexp.MustCompile(`^::(error|warning) title=[^:,]*::`)
	acts := func(r rune) bool {
		return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == '\u200b'
	}
	for name := range printers {
		eachHostileOutput(t, name, func(t *testing.T, output string) {
			if name == "table" {
				output = tableControls.ReplaceAllString(output, "\n")
			}
			commands := 0
			for line := range strings.SplitSeq(output, "\n") {
				if !utf8.ValidString(line) || strings.ContainsFunc(line, acts) || strings.Contains(line, "##[") || strings.Contains(line, "##vso[") {
					t.Errorf("not inert: %q", line)
				}
				if strings.HasPrefix(strings.TrimSpace(line), "::") {
					if commands++; name != "github" || !ownCommand.MatchString(line) {
						t.Errorf("a command: %q", line)
					}
				}
			}
			// Five errors and a warning on a timeout; two and a warning with no verdict.
			if name == "github" && commands != 6 && commands != 3 {
				t.Errorf("%d commands", commands)
			}
		})
	}
}

func TestHostileTextStaysTextInJSON(t *testing.T) {
	eachHostileOutput(t, "json", func(t *testing.T, output string) {
		for line := range strings.Lines(output) {
			if !json.Valid([]byte(line)) || strings.Contains(line, `\u001b`) {
				t.Errorf("bad line %q", line)
			}
		}
	})
}

func TestHostileTextStaysTextInXML(t *testing.T) {
	eachHostileOutput(t, "junit", func(t *testing.T, output string) {
		var parsed junitReport
		if err := xml.Unmarshal([]byte(output), &parsed); err != nil {
			t.Fatal(err)
		}
		if got := len(parsed.Suite.Cases); got != parsed.Tests {
			t.Errorf("%d test cases, want %d", got, parsed.Tests)
		}
	})
}

func TestHostileTextStaysCodeInMarkdown(t *testing.T) {
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()
	eachHostileOutput(t, "markdown", func(t *testing.T, output string) {
		source := []byte(output)
		rows := 0
		err := ast.Walk(parser.Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			switch node := node.(type) {
			case *ast.CodeSpan, *ast.CodeBlock:
				return ast.WalkSkipChildren, nil
			case *ast.FencedCodeBlock:
				if string(node.Language(source)) != "mermaid" {
					t.Errorf("a fence other than the chart's: %q", node.Language(source))
				}
			case *ast.Text:
				if strings.Contains(string(node.Value(source)), "evil") {
					t.Errorf("outside code: %q", node.Value(source))
				}
			case *tableast.TableRow:
				if entering {
					rows++
				}
			case *ast.Document, *ast.Heading, *ast.Paragraph, *tableast.Table, *tableast.TableHeader, *tableast.TableCell:
			default:
				t.Errorf("a node of kind %s", node.Kind())
			}
			return ast.WalkContinue, nil
		})
		if err != nil || rows != 8 {
			t.Errorf("%d rows, %v", rows, err)
		}
	})
}
