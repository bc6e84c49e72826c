package expr

import (
	"errors"
	"strings"
	"testing"
)

func object() map[string]any {
	numbers := make([]any, 200)
	for i := range numbers {
		numbers[i] = int64(i)
	}
	return map[string]any{
		"kind": "Database", "type": "Opaque", "numbers": numbers,
		"spec":   map[string]any{"size": int64(3), "ratio": 3.0},
		"status": map[string]any{"phase": "Ready", "conditions": nil, "token": "aGk="},
	}
}

func TestDialect(t *testing.T) {
	for _, source := range []string{
		`kind == 'Database' && type == 'Opaque'`,
		`spec.size == spec.ratio && spec.size < 3.5`,
		`status.?absent.orValue('none') == 'none' && !has(status.absent)`,
		`status.phase.lowerAscii().startsWith('read') && '%d'.format([spec.size]) == '3'`,
		`sets.contains(numbers, [1, 2])`,
		`string(base64.decode(status.token)) == 'hi'`,
		`timestamp('2025-01-01T03:00:00+02:00').getHours() == 1`,
		`!status.conditions.exists(c, c.type == 'Ready')`,
		`status.absent || true`,
	} {
		program, err := Compile(source)
		if err != nil {
			t.Errorf("%s: %v", source, err)
			continue
		}
		subject := object()
		if holds, err := program.Bool(subject); !holds || err != nil {
			t.Errorf("%s: %t, %v", source, holds, err)
		}
		if subject["status"].(map[string]any)["conditions"] != nil {
			t.Errorf("%s changed the object", source)
		}
	}
}

func TestFaultsInTheSource(t *testing.T) {
	for source, want := range map[string]string{
		" ":                            "column 1: the expression is empty",
		"status.phase = 'Ready'":       "column 14: Syntax error",
		"true &&\n  status.phase.up()": "line 2, column 18: undeclared reference to 'up'",
		"size(status.phase)":           "gives int, not bool",
		"status.phase.matches('(')":    "missing closing )",
		strings.Repeat("(", 500) + "true" + strings.Repeat(")", 500): "recursion",
	} {
		_, err := Compile(source)
		if _, placed := errors.AsType[*Error](err); !placed || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %v, want %q", source, err, want)
		}
	}
}

func TestFaultsOfEvaluation(t *testing.T) {
	for _, c := range []struct {
		source, want string
		missing      bool
	}{
		{"status.ready", `no field "ready"`, true},
		{"data.key == 'a'", `no field "data"`, true},
		{"status.phase", "gives string, not bool", false},
		{"status.phase > 3", "no such overload", false},
		{"numbers.all(a, numbers.all(b, numbers.all(c, a + b + c >= 0)))", "cost limit", false},
		// The limit is not an error that "||" can absorb.
		{"numbers.all(a, numbers.all(b, numbers.all(c, a + b + c >= 0))) || kind != ''", "cost limit", false},
	} {
		program, err := Compile(c.source)
		if err != nil {
			t.Fatal(err)
		}
		holds, err := program.Bool(object())
		if holds || err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, ErrMissing) != c.missing {
			t.Errorf("%s: %t, %v; want %q", c.source, holds, err, c.want)
		}
	}
}

func TestText(t *testing.T) {
	if _, err := CompileText("1 < 2"); err == nil {
		t.Error("a boolean compiled as text")
	}
	program, err := CompileText("'phase ' + status.phase + spec.?name.orValue('')")
	if err != nil {
		t.Fatal(err)
	}
	if text, err := program.Text(object()); text != "phase Ready" || err != nil {
		t.Errorf("%q, %v", text, err)
	}
	if !program.Mentions("phase ") || program.Mentions("phase") || !program.Selects("phase") || !program.Selects("name") || program.Selects("size") {
		t.Errorf("found %v and %v", program.literals, program.fields)
	}
}
