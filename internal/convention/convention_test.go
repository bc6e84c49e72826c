package convention

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kwait/kwait/internal/fixture"
)

var states = map[string]State{"Unrecognised": Unrecognised, "Ready": Ready, "Stale": Stale, "Waiting": Waiting, "Failed": Failed}

func allCases(tb testing.TB) []fixture.Case {
	tb.Helper()
	files, err := filepath.Glob("testdata/*.yaml")
	if err != nil || len(files) == 0 {
		tb.Fatalf("%d files, error %v", len(files), err)
	}
	var all []fixture.Case
	for _, file := range files {
		for _, c := range fixture.Read(tb, file) {
			c.Name = filepath.Base(file) + "/" + c.Name
			all = append(all, c)
		}
	}
	return all
}

func TestRead(t *testing.T) {
	for _, c := range allCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			before := c.Object.DeepCopy()
			got := Read(c.Object.Object, Options{})
			if want, known := states[c.Want]; !known || got.State != want || !strings.Contains(got.Message, c.Says) {
				t.Errorf("%+v, want %s with %q, for %v", got, c.Want, c.Says, c.Object.Object["status"])
			}
			if got.State != Unrecognised && (got.Message == "" || got.Convention == "") {
				t.Errorf("%+v does not say what it rests on", got)
			}
			if fresh := Read(c.Object.Object, Options{IgnoreGeneration: true}); fresh.State == Stale {
				t.Errorf("%+v, though generations are ignored", fresh)
			}
			if diff := cmp.Diff(before, c.Object); diff != "" {
				t.Errorf("the object changed:\n%s", diff)
			}
		})
	}
}

type everything struct{}

func (everything) Mentions(string) bool { return true }
func (everything) Selects(string) bool  { return true }

// No object may cause a panic, or read differently a second time.
func FuzzRead(f *testing.F) {
	for _, c := range allCases(f) {
		text, err := c.Object.MarshalJSON()
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	f.Add([]byte(`{"spec":[],"metadata":7,"status":{"":"","phase":"-","conditions":[null,3,{"type":"/"},{"type":"..ed","status":"False"}]}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var object map[string]any
		if json.Unmarshal(text, &object) != nil {
			t.Skip()
		}
		if first, second := Read(object, Options{}), Read(WithTextStatuses(object), Options{}); first.State != second.State {
			t.Errorf("%+v, then %+v", first, second)
		}
		for _, state := range []State{Ready, Waiting, Failed} {
			if first, second := Describe(object, everything{}, state), Describe(object, everything{}, state); first != second {
				t.Errorf("%q, then %q", first, second)
			}
		}
	})
}
