package e2e

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"sigs.k8s.io/yaml"
)

// jsonLine wants a line of the last standard output that matches a pattern, which is written as YAML.
func jsonLine(ts *testscript.TestScript, args []string) {
	var pattern any
	ts.Check(yaml.UnmarshalStrict([]byte(args[0]), &pattern))
	for line := range strings.Lines(ts.ReadFile("stdout")) {
		var value any
		ts.Check(json.Unmarshal([]byte(line), &value))
		if matches(value, pattern) {
			return
		}
	}
	ts.Fatalf("no line matches")
}

// matches allows more fields and more items than the pattern has, since a release may add them.
func matches(value, pattern any) bool {
	switch pattern := pattern.(type) {
	case map[string]any:
		object, ok := value.(map[string]any)
		for key, want := range pattern {
			ok = ok && matches(object[key], want)
		}
		return ok
	case []any:
		items, ok := value.([]any)
		for _, want := range pattern {
			i := slices.IndexFunc(items, func(item any) bool { return matches(item, want) })
			if i < 0 {
				return false
			}
			items = items[i+1:]
		}
		return ok
	}
	switch value.(type) {
	case string:
		return pattern == "STRING" || pattern == value
	case float64:
		return pattern == "NUMBER" || pattern == value
	default:
		return pattern == value
	}
}
