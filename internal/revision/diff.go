package revision

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/jsonview"
)

// mismatch is how an object fails to have a wanted value.
type mismatch int

const (
	// changed is a field in which the object has another value.
	changed mismatch = iota
	// missing is a field that the object lacks.
	missing
	// omitted is a zero value that the object leaves out, which mostly means the same.
	omitted
	// defaulted is an empty or zero value in whose place the object has another.
	defaulted
)

type difference struct {
	field fieldPath
	how   mismatch
	// repeated tells that the field is in a variable which the manifest sets more than once.
	repeated bool
}

// diff finds the values of a fingerprint that an object does not have. Fields that only the object has are ignored.
func diff(kind schema.GroupKind, want tree, object any) []difference {
	d := differ{kind: kind, at: make(fieldPath, 0, 16)}
	d.compare(want, jsonview.Of(object))
	return d.found
}

type differ struct {
	kind  schema.GroupKind
	at    fieldPath
	found []difference
}

func (d *differ) report(how mismatch) {
	d.found = append(d.found, difference{field: slices.Clone(d.at), how: how})
}

func (d *differ) compareAt(next step, want tree, have jsonview.Value) {
	d.at = append(d.at, next)
	d.compare(want, have)
	d.at = d.at[:len(d.at)-1]
}

func (d *differ) compare(want tree, have jsonview.Value) {
	switch {
	case want.is(scalarTag):
		d.compareScalar(want.text(), have)
	case have.IsScalar() && hasPlaceholder(have.Text()):
	case want.is(mapTag):
		for key, field := range want.fields() {
			if child, known := have.Field(key); known {
				d.compareAt(step{key: key}, field, child)
			}
		}
	default:
		items := want.items()
		switch {
		case isEnv(d.kind, d.at):
			d.compareEnv(items, have.Items())
		case slices.ContainsFunc(items, func(item tree) bool { return !item.is(scalarTag) }):
			d.compareItems(items, have.Items())
		case len(items) > 0:
			d.compareScalars(items, have.Items())
		}
	}
}

func (d *differ) compareScalar(want string, have jsonview.Value) {
	text := have.Text()
	if have.IsScalar() && sameText(want, text) {
		return
	}
	parent, key := d.at.last()
	isEntry := isDataField(parent) || parent == "labels" || parent == "annotations"
	isVerbatim := isEntry || key == "value" && parent == "env" || strings.HasSuffix(strings.ToLower(key), "version")
	switch {
	case have.IsAbsent() && isEntry:
		d.report(missing)
	case !have.IsScalar() && hasPlaceholder(want) && (!have.IsAbsent() || fills(want, "")):
		// The placeholder stood for a whole list or map, or was filled in with nothing.
	case have.IsAbsent() && (want == "" || isZero(want) && !isVerbatim):
		d.report(omitted)
	case have.IsAbsent():
		d.report(missing)
	case isVerbatim && (want != "" || key != "apiVersion"):
		d.report(changed)
	case isZero(want) && isZero(text), sameAmount(want, text, isResourceList(parent)):
	case want == "", want == "0" && key != "replicas":
		d.report(defaulted)
	default:
		d.report(changed)
	}
}

// isResourceList holds for the fields that map resources, such as cpu, to quantities.
func isResourceList(key string) bool {
	switch key {
	case "requests", "limits", "overhead", "capacity", "hard",
		"min", "max", "default", "defaultRequest", "maxLimitRequestRatio":
		return true
	}
	return false
}

// compareScalars compares a list of scalars as a set. In an identifying field, such as a command line, the order counts
// too.
func (d *differ) compareScalars(want []tree, have []jsonview.Value) {
	texts, set := make([]string, len(have)), map[string]bool{}
	for i, item := range have {
		texts[i] = item.Text()
	}
	if slices.EqualFunc(want, texts, func(item tree, text string) bool { return sameText(item.text(), text) }) {
		return
	}
	if len(have) == 0 {
		d.report(missing)
		return
	}
	for _, text := range texts {
		set[text] = true
	}
	isLacking := func(item tree) bool {
		wanted := item.text()
		return !set[wanted] && !slices.ContainsFunc(texts, func(text string) bool { return sameText(wanted, text) })
	}
	if identifies(d.kind, d.at) || slices.ContainsFunc(want, isLacking) {
		d.report(changed)
	}
}

// compareEnv goes by the last variable of each name, as the kubelet does.
func (d *differ) compareEnv(want []tree, have []jsonview.Value) {
	want, repeated := lastOfEachName(want, func(variable tree) string { return variable.get("name").text() })
	have, _ = lastOfEachName(have, func(variable jsonview.Value) string { return variable.Get("name").Text() })
	before := len(d.found)
	d.compareItems(want, have)
	for i := before; i < len(d.found); i++ {
		d.found[i].repeated = repeated[d.found[i].field[len(d.at)].name]
	}
}

func lastOfEachName[T any](items []T, nameOf func(T) string) (kept []T, repeated map[string]bool) {
	repeated = make(map[string]bool, len(items))
	for _, item := range slices.Backward(items) {
		name := nameOf(item)
		_, seen := repeated[name]
		if repeated[name] = seen; !seen {
			kept = append(kept, item)
		}
	}
	slices.Reverse(kept)
	return kept, repeated
}

// listKeys are the fields by which Kubernetes tells the items of a list apart, the most telling first.
var listKeys = [...]string{
	"mountPath", "devicePath", "name", "containerPort", "port", "ip", "topologyKey", "key", "type",
}

// compareItems compares each wanted item with the live item that is most like it. An item that has one of the listKeys
// is matched by that key. An item with none is matched among the live items after the previous match, so their order
// counts.
func (d *differ) compareItems(want []tree, have []jsonview.Value) {
	next := 0
	for i, item := range want {
		at := step{index: i, name: item.get("name").text()}
		before := len(d.found)
		key := keyOf(item)
		if key == "" {
			best, equal := d.closest(at, item, have[next:])
			if equal {
				next += best + 1
			} else if best < 0 || len(want) > len(have) {
				d.found = d.found[:before]
				d.compareAt(at, item, jsonview.Value{})
			}
			continue
		}
		// Most items are where the manifest has them, which spares the search.
		if i < len(have) {
			d.compareAt(at, item, have[i])
			if countDefinite(d.found[before:]) == 0 {
				continue
			}
			d.found = d.found[:before]
		}
		if best, _ := d.closest(at, item, withKey(have, key, item.get(key).text())); best < 0 {
			d.compareAt(at, item, jsonview.Value{})
		}
	}
}

func countDefinite(differences []difference) int {
	count := 0
	for _, d := range differences {
		if d.how == changed || d.how == missing {
			count++
		}
	}
	return count
}

func keyOf(item tree) string {
	for _, key := range listKeys {
		if !isZero(item.get(key).text()) {
			return key
		}
	}
	return ""
}

// withKey gives the items that have that value of a key.
func withKey(items []jsonview.Value, key, want string) []jsonview.Value {
	var found []jsonview.Value
	for _, item := range items {
		if text := item.Get(key).Text(); sameText(want, text) || hasPlaceholder(text) && fills(text, want) {
			found = append(found, item)
		}
	}
	return found
}

// closest reports the differences from the candidate that has the fewest. It gives that candidate's index, or -1 if
// there are no candidates.
func (d *differ) closest(at step, want tree, candidates []jsonview.Value) (best int, equal bool) {
	before := len(d.found)
	best, fewest := -1, 0
	var kept []difference
	for i, candidate := range candidates {
		d.compareAt(at, want, candidate)
		count := countDefinite(d.found[before:])
		if count == 0 {
			return i, true
		}
		if best < 0 || count < fewest {
			best, fewest, kept = i, count, slices.Clone(d.found[before:])
		}
		d.found = d.found[:before]
	}
	d.found = append(d.found, kept...)
	return best, false
}
