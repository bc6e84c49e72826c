package goal

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/util/jsonpath"
)

// pathCheck is jsonpath={PATH}[=VALUE].
type pathCheck struct {
	// path is safe for concurrent use, since only "range" makes it keep state, and that is refused.
	path *jsonpath.JSONPath
	text string
	// want is empty when any value will do.
	want string
}

func compileJSONPath(argument string) (check, error) {
	const example = "write jsonpath='{.status.phase}'=Running, or jsonpath='{.status.podIP}' for any value"
	text, want, hasValue := cutValue(argument)
	if strings.HasPrefix(want, "=") {
		return nil, errors.New("compare with a single =; " + example)
	}
	if want = strings.Trim(want, `'"`); hasValue && want == "" {
		return nil, errors.New("there is no value after the =; " + example)
	}
	// As in kubectl, the braces and the first dot may be left out.
	if strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") {
		text = text[1 : len(text)-1]
	}
	if text == "" || strings.ContainsAny(text, "{}") {
		return nil, errors.New("expected one path; " + example)
	}
	text = "{." + strings.TrimPrefix(text, ".") + "}"

	tree, err := jsonpath.Parse("goal", text)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, example)
	}
	if err := checkNodes(tree.Root); err != nil {
		return nil, err
	}
	path := jsonpath.New("goal").AllowMissingKeys(true)
	return pathCheck{path: path, text: text, want: want}, path.Parse(text)
}

// cutValue cuts at the first = outside braces and brackets. An = inside them belongs to a filter.
func cutValue(argument string) (path, value string, found bool) {
	depth := 0
	for i, r := range argument {
		switch {
		case r == '{' || r == '[':
			depth++
		case r == '}' || r == ']':
			depth--
		case r == '=' && depth <= 0:
			return argument[:i], argument[i+1:], true
		}
	}
	return argument, "", false
}

// checkNodes refuses what the parser accepts but no object can be evaluated with.
func checkNodes(nodes ...jsonpath.Node) error {
	for _, node := range nodes {
		var err error
		switch node := node.(type) {
		case *jsonpath.IdentifierNode:
			err = fmt.Errorf("unexpected word %s; a string needs quotes that the shell leaves alone, "+
				`as in '{.status.conditions[?(@.type=="Ready")].status}'`, node.Name)
		case *jsonpath.ListNode:
			err = checkNodes(node.Nodes...)
		case *jsonpath.UnionNode:
			for _, branch := range node.Nodes {
				err = errors.Join(err, checkNodes(branch))
			}
		case *jsonpath.FilterNode:
			if !slices.Contains([]string{"exists", "==", "!=", "<", "<=", ">", ">="}, node.Operator) {
				return fmt.Errorf("unknown operator %s in a filter; use ==, !=, <, <=, > or >=", node.Operator)
			}
			err = checkNodes(node.Left, node.Right)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// met follows kubectl, and so takes no account of the status's generation.
func (c pathCheck) met(s subject) checkResult {
	values, result := c.find(s)
	switch len(values) {
	case 0:
		return result
	case 1:
		return c.compare(s, values[0])
	}
	problem := fmt.Sprintf("%s gives %d values, not one; narrow the path, or use cel=", c.text, len(values))
	return checkResult{unevaluated: true, text: problem}
}

// matches holds if any of the path's values does.
func (c pathCheck) matches(s subject) checkResult {
	if strings.HasPrefix(c.text, "{.status") && s.isStale() {
		return checkResult{}
	}
	values, result := c.find(s)
	for _, value := range values {
		if result = c.compare(s, value); result.holds {
			break
		}
	}
	return result
}

// find gives the path's values, or else the result that there are none.
func (c pathCheck) find(s subject) ([]any, checkResult) {
	results, err := c.path.FindResults(s.content)
	// A list that is still too short is a field that is not there yet.
	if err != nil && !strings.HasPrefix(err.Error(), "array index out of bounds") {
		text := c.text + " cannot be evaluated"
		if !s.secret {
			text += ": " + clip(err.Error())
		}
		return nil, checkResult{unevaluated: true, text: text}
	}
	var values []any
	for _, value := range slices.Concat(results...) {
		values = append(values, value.Interface())
	}
	return values, checkResult{text: c.text + " is not set"}
}

func (c pathCheck) compare(s subject, value any) checkResult {
	if c.want == "" {
		return checkResult{holds: true, text: c.text + " is set"}
	}
	switch value.(type) {
	case map[string]any, []any:
		problem := c.text + " is a map or a list, which cannot be compared with a value; lead the path to one field"
		return checkResult{unevaluated: true, text: problem}
	}
	got, want := strings.TrimSpace(fmt.Sprint(value)), strings.TrimSpace(c.want)
	switch {
	case s.secret && got == want:
		return checkResult{holds: true, text: c.text + " has the given value"}
	case s.secret:
		return checkResult{text: c.text + " has another value"}
	case got == want:
		return checkResult{holds: true, text: fmt.Sprintf("%s is %q", c.text, clip(got))}
	}
	return checkResult{text: fmt.Sprintf("%s is %q, not %q", c.text, clip(got), clip(want))}
}
