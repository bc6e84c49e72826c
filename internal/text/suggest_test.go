package text

import (
	"strings"
	"testing"
)

func TestClosest(t *testing.T) {
	long := strings.Repeat("a", 400)
	known := []string{"pod", "pods", "service", "deployment", long}
	for typed, want := range map[string]string{
		"pot": "pod", "podz": "pod", "job": "", "SERVCE": "service", "dploymnt": "deployment", "dplmnt": "", long: "",
	} {
		if got := Closest(known, typed); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestDidYouMean(t *testing.T) {
	for word, want := range map[string]string{"": "", "web": `did you mean "web"?`} {
		if got := DidYouMean(word); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}
