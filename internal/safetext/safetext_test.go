package safetext

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

var lineCases = []struct{ name, text, want string }{
	{"plain", "3 of 3 ready: #1 [ok] a::b", "3 of 3 ready: #1 [ok] a::b"},
	{"other scripts", "準備 é ✓ שלום", "準備 é ✓ שלום"},
	{"colours", "\x1b[1;31mERROR\x1b[0m no disk", "ERROR no disk"},
	{"window title", "\x1b]0;title\a", "]0;title"},
	{"C0 and DEL", "a\x00\b\r\x7fb", "ab"},
	{"C1", "a\u009b2J\u0085b", "a2Jb"},
	{"C1 as a raw byte", "a\x9bb", "a\ufffdb"},
	{"bidi", "a\u202e\u2066\u200f\u061cb", "ab"},
	{"line breaks", "a\r\nb\u2028c", "a b c"},
	{"tab", "\tat main.go", "    at main.go"},
	{"GitHub", "::error::x", `\::error::x`},
	{"GitHub after blanks", " \t\u00a0::stop-commands::x", "     \u00a0" + `\::stop-commands::x`},
	{"GitHub after invisible characters", "\u200b\ufe0f:\u034f:error::x", `\::error::x`},
	{"GitHub's old form", "a ##[error]x ###[group]", `a ##\[error]x ###\[group]`},
	{"Azure", "a ##vso[task.complete]##VSO[x]", `a ##vso\[task.complete]##VSO\[x]`},
	{"joined by stripping", "#\x00#v\x1b[0mso\u00ad[x]", `##vso\[x]`},
	{"GitLab", "\x1b[0Ksection_start:1:a\r\x1b[0K", "section_start:1:a"},
}

func TestLine(t *testing.T) {
	for _, c := range lineCases {
		if got := Line(c.text); got != c.want {
			t.Errorf("%s: Line(%q) = %q, want %q", c.name, c.text, got, c.want)
		}
	}
}

func TestBlockGuardsEachLine(t *testing.T) {
	if got, want := Block("a\r\n  ::error::x\n"), "a\n  \\::error::x\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStripKeepsTheTextOfCommands(t *testing.T) {
	if got, want := Strip("::a\n\t##[b]\x1b[2J"), "::a\n\t##[b]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzLine(f *testing.F) {
	for _, c := range lineCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Line(text)
		acts := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
		if !utf8.ValidString(got) || strings.ContainsFunc(got, acts) ||
			strings.HasPrefix(strings.TrimSpace(got), "::") ||
			strings.Contains(got, "##[") || strings.Contains(got, "##vso[") {
			t.Errorf("Line(%q) = %q is not inert", text, got)
		}
		if again := Line(got); again != got {
			t.Errorf("Line(%q) = %q, but a second pass gives %q", text, got, again)
		}
	})
}
