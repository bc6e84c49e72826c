package workload

import (
	"fmt"
	"testing"
)

func TestCovering(t *testing.T) {
	var many []map[string]string
	for i := range maxValues + 1 {
		many = append(many, map[string]string{"app": fmt.Sprint("web", i), "team": "shop"})
	}
	for want, sets := range map[string][]map[string]string{
		"app in (a,b)":       {{"app": "a", "tier": "front"}, {"app": "b"}},
		"":                   {{"app": "a"}, {"name": "b"}},
		"app,team in (shop)": many,
	} {
		if got := Covering(sets).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
