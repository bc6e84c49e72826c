package rulebook

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const head = "- apiVersion: example.com/v1\n  kind: Database\n"

var database = schema.GroupKind{Group: "example.com", Kind: "Database"}

func load(t *testing.T, book *Book, name, text string) {
	t.Helper()
	if err := book.Load(name, strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := head + "  current: |-\n    status.up &&\n    true\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"BOM":             "\ufeff" + clean,
		"UTF-16":          utf16,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"empty documents": "---\n# nothing\n--- # rules\n" + clean + "...\n---\n",
		"JSON":            "[\n\t{\"apiVersion\": \"example.com/v1\", \"kind\": \"Database\", \"current\": \"status.up &&\\ntrue\"}\n]",
		"fragment":        "healthCheckExprs:\n" + clean,
		"twice":           clean + clean,
		"lower case":      strings.Replace(clean, "Database", "database", 1),
		"merge key":       head + "  <<: {current: \"status.up &&\\ntrue\"}\n",
		"other objects":   "kind: Odd\nmetadata: {name: a}\nspec: [1]\nmessage: hello\n---\n" + clean,
	} {
		t.Run(name, func(t *testing.T) {
			var book Book
			load(t, &book, "r.yaml", text)
			if rule := book.UserRule(database); rule == nil || rule.Current.Source != "status.up &&\ntrue" {
				t.Errorf("read as %+v", rule)
			}
		})
	}
}

func TestFaultsAreNamedAndPlaced(t *testing.T) {
	bomb := "- &a0 {apiVersion: a.example/v1, noStatus: true}\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("- &a%d {<<: [*a%d, *a%[2]d, *a%[2]d]}\n", i, i-1)
	}
	for _, c := range []struct{ text, want string }{
		{head + "  current: status.up = 1\n", "r.yaml:3:22: current: Syntax error"},
		{head + "  current: 'status.up = 1'\n", "r.yaml:3:23: current: Syntax error"},
		{head + "  current: >-\n    status.up &&\n    status.a.b()\n", "r.yaml:5:15: current: undeclared reference to 'b'"},
		{head + "  current: |\r\n    true &&\r\n      @\r\n", "r.yaml:5:7: current: Syntax error"},
		{"kind: Kustomization\nspec:\n  healthCheckExprs:\n  - apiVersion: a.b/v1\n    current: 1 + 1\n", "r.yaml:5:14: current: the expression gives int"},
		{head + "  current: status.up\n  message: 'true'\n", "r.yaml:4:13: message: the expression gives bool, not string"},
		{head + "  current:\n", "r.yaml:3:11: current: the expression is empty"},
		{head + "  current: !status.down\n", `starts with "!"`},
		{head + "  current: ! status.down\n", `starts with "!"`},
		{head + "  current: !!status.up\n", `starts with "!"`},
		{head + "  current: [a]\n", "expected a CEL expression"},
		{head + "  current: a ? b : c\n", "r.yaml:3: not valid YAML"},
		{head + "  curent: status.up\n", `r.yaml:3:3: unknown key "curent"; did you mean "current"?`},
		{head + "  current: status.up\n  timeout: 5m\n", `unknown key "timeout"`},
		{head + "  current: a\n  current: b\n", "already defined"},
		{head + "  noStatus: maybe\n", "expected true or false"},
		{head + "  pods: app\n", `expected "labels"`},
		{head + "  pods: {replicas: spec.size}\n", `needs "labels"`},
		{head + "  pods: {label: spec.labels}\n", `r.yaml:3:10: unknown key "label"; did you mean "labels"?`},
		{head + "  pods: {labels: '1'}\n", "labels: the expression gives int, not map"},
		{head + "  pods: {labels: {app: web}}\n", "labels: expected a CEL expression"},
		{"- {apiVersion: apps/v1, kind: Deployment, current: a, pods: {labels: a}}", "for custom kinds"},
		{head + "  explainedBy: Order.example.com\n", "must be a list"},
		{head + "  explainedBy: [Order]\n", "r.yaml:3:17: \"Order\" is not a kind with its group"},
		{head + "  explainedBy: [example.com/v1]\n", "is not a kind with its group"},
		{head + "  checked: v1\n", "the rule says nothing"},
		{head + "  noStatus: true\n  checked: [v1]\n", "takes a version"},
		{head, "the rule says nothing"},
		{head + "  message:\n", "the rule says nothing"},
		{head + "  kinds: [A]\n  noStatus: true\n", `either "kind" or "kinds"`},
		{head + "  current: a\n" + head + "  current: b\n", "r.yaml:4:3: the rule at r.yaml:1 is for the same kind"},
		{"- {kind: A, current: a}", "no apiVersion"},
		{"- {apiVersion: Example.com/v1, current: a}", "is not of the form"},
		{"- {apiVersion: a.b/v1, kind: '*', current: a}", `leave "kind" out`},
		{"- {apiVersion: apps/v1, kind: Deployment, failed: a}", "--fail-on"},
		{"spec:\n  healthCheckExpr: []\n", `did you mean "healthCheckExprs"?`},
		{"spec:\n  healthCheckExprs: {a: b}\n", "expected a list of rules"},
		{"kind: Kustomization\nmetadata: {name: a}\nspec: {interval: 1m}\n", "no rules here"},
		{"", "no rules here"},
		{"```yaml\n" + head + "```\n", "remove the Markdown fence"},
		{"spec:\n\thealthCheckExprs: []\n", "not tabs"},
		{"- apiVersion:\u00a0a.b/v1\n  kind: A\n", "no-break space"},
		{"// rules\n[]", `not "//"`},
		{head + "  message: not up yet\n", `write fixed text as "'text'"`},
		{"hello", "expected a list of rules"},
		{head + "  current: \xe9\n", "UTF-8"},
		{strings.Repeat("# padding\n", 110_000), "at most 1 MiB"},
		{strings.Repeat("- {apiVersion: a.b/v1, noStatus: true}\n", maxEntries+1), "at most 5000"},
		{bomb, "aliasing"},
	} {
		var book Book
		err := book.Load("r.yaml", strings.NewReader(c.text))
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.HasPrefix(err.Error(), "r.yaml:") {
			t.Errorf("%.120q: %v, want %q", c.text, err, c.want)
		}
		if len(book.UserRules()) > 0 {
			t.Errorf("%.120q: a refused file left rules behind", c.text)
		}
	}
}

func TestWhichRuleJudges(t *testing.T) {
	book := New(fstest.MapFS{"all/one.yaml": {Data: []byte(`
- {apiVersion: example.com/v1, kinds: [Database, Cache], current: "not CEL ("}
- {apiVersion: "*.k8s.io/v1", noStatus: true}
- {apiVersion: "*.example.com/v1", kind: Queue, noStatus: true}
- {apiVersion: a.example.com/v1, noStatus: true}
`)}}, "all")
	load(t, book, "first", head+"  noStatus: true\n")
	load(t, book, "second", head+"  noStatus: false\n")
	for kind, want := range map[string]string{
		"Database.example.com":              "second:1",
		"Cache.example.com":                 "all/one.yaml:2",
		"Gateway.gateway.networking.k8s.io": "all/one.yaml:3",
		"Ingress.networking.k8s.io":         "",
		"Queue.a.example.com":               "all/one.yaml:4",
		"Topic.a.example.com":               "all/one.yaml:5",
		"Queue.example.com":                 "",
		"Queue.badexample.com":              "",
	} {
		rule, err := book.Find(schema.ParseGroupKind(kind))
		got := ""
		if rule != nil {
			got = fmt.Sprintf("%s:%d", rule.File, rule.Line)
		}
		// That there is no error shows that the catalogue is not compiled until it is used.
		if got != want || err != nil {
			t.Errorf("%s: %q, %v; want %q", kind, got, err, want)
		}
	}
	if own := book.UserRules(); len(own) != 1 || own[0].File != "second" {
		t.Errorf("the user's rules are %v", own)
	}
}

// Whatever is read can be printed and read again as the same rules.
func FuzzLoad(f *testing.F) {
	f.Add("# why\n" + head + "  current: |\n    a &&\n      b\n  message: ' c'\n  ignoreGeneration: true\n")
	f.Add("items:\n- spec: {healthCheckExprs: [{apiVersion: '*.a/v1', kinds: [A, 'No'], noStatus: false}]}\n")
	f.Add(head + "  checked: 1.10\n  stale: a\n  retrying: b\n  checksGeneration: true\n  explainedBy: [A.b.c]\n" +
		"  pods: {labels: a, revisionLabels: b, image: c, replicas: 1}\n")
	f.Fuzz(func(t *testing.T, text string) {
		var first, second Book
		if first.Load("r.yaml", strings.NewReader(text)) != nil {
			t.Skip()
		}
		printed, err := Format(first.UserRules())
		if err != nil {
			t.Fatal(err)
		}
		load(t, &second, "printed", printed)
		for key, rule := range first.user {
			if again := second.user[key]; again == nil || !again.sameAs(rule) {
				t.Errorf("%s came back as %+v from\n%s", key, again, printed)
			}
		}
	})
}
