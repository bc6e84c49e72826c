package decode

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func TestAListIsTheSameItemByItemAsWhole(t *testing.T) {
	const pod = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}`
	lists := []string{
		"items:\n- " + pod + "\n# note\n- kind: Pod\n  apiVersion: v1\n  metadata: {name: b}\n  x: |+\n   y\n\nkind: List\n",
		"kind: PodList\napiVersion: v1\nitems:\n  - metadata:\n      name: a\n  -\n    metadata: {name: 'b\n  - c'}\n",
		"- &a " + pod + "\n- *a\n- " + pod,
		`{"items": [` + pod + ",\n" + pod + `], "kind": "List"}`,
		"[" + pod + ",\n" + pod + "]",
	}
	edits := []string{"\n", "\n- ", "\n  ", "\n  - ", "\n# ", "\nitems:\n", " ", "\t", "'", `"`, "[", "]", "{", "}", ",", "|"}
	random := rand.New(rand.NewPCG(1, 2))
	var documents splitter
	compared := 0
	for range 20_000 {
		text := []byte(lists[random.IntN(len(lists))])
		for range 1 + random.IntN(2) {
			text = slices.Insert(text, random.IntN(len(text)+1), []byte(edits[random.IntN(len(edits))])...)
		}
		documents.reset(&Stream{}, bytes.NewReader(text))
		list, err := documents.next()
		if err != nil || len(list.items) == 0 {
			continue
		}
		if !bytes.Contains(append(text, newline...), list.whole().text) {
			t.Fatalf("%q was put together as %q", text, list.whole().text)
		}
		whole := decodeBatch([]document{list.whole()}, &Options{Whole: true}, nil)
		if whole.err != nil {
			continue
		}
		compared++
		cut := decodeBatch([]document{list}, &Options{Whole: true}, nil)
		if cut.err != nil || !reflect.DeepEqual(cut.objects, whole.objects) {
			t.Fatalf("%q\nitem by item: %+v, %v\nwhole: %+v", text, cut.objects, cut.err, whole.objects)
		}
	}
	if compared < 1000 {
		t.Errorf("only %d lists were compared", compared)
	}
}
