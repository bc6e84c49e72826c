package text

import (
	"strings"
	"testing"
	"time"
)

func TestPieces(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{Brief(" a\n\tb  c "), "a b c"},
		{Brief(strings.Repeat("a ", 1000)), strings.Repeat("a ", 500) + "..."},
		{Clip(strings.Repeat("a", 1000)), strings.Repeat("a", 1000)},
		{ClipTo("ééé", 6), "ééé"},
		{ClipTo("ééé", 5), "éé..."},
		{Join("", "a", "", "b"), "a: b"},
		{Join("", ""), ""},
		{Clauses("a", "b"), "a; b"},
		{JoinWith(" on ", "a", ""), "a"},
		{Count(0, "pod"), "0 pods"},
		{Count(int32(1), "pod"), "1 pod"},
		{Duration(0), "0s"},
		{Duration(500 * time.Millisecond), "500ms"},
		{Duration(90 * time.Second), "1m30s"},
		{Duration(10 * time.Minute), "10m"},
		{Duration(time.Hour), "1h"},
		{Duration(70 * time.Minute), "1h10m"},
		{Duration(time.Hour + 10*time.Second), "1h0m10s"},
		{List(nil), ""},
		{List([]string{"b", "a", "b"}), "a, b"},
		{List(strings.Fields("g f e d c b a")), "a, b, c, d, e and 2 more"},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}
