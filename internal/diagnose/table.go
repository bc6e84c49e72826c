package diagnose

import (
	"iter"
	"maps"
)

// Fact is something that a Table can hold.
type Fact interface {
	// Place gives its namespace, its name, and the object that it belongs to.
	Place() (namespace, name string, parent Key)
}

// Place implements Fact. The parent of a Deployment's pod is its ReplicaSet.
func (p *Pod) Place() (namespace, name string, parent Key) { return p.Namespace, p.Name, p.Owner.Key }

// Place implements Fact.
func (r *Revision) Place() (namespace, name string, parent Key) {
	return r.Namespace, r.Name, r.Owner.Key
}

// Place implements Fact.
func (e *Event) Place() (namespace, name string, parent Key) { return e.Namespace, e.Name, e.About.Key }

// Place implements Fact.
func (c *Claim) Place() (namespace, name string, parent Key) { return c.Namespace, c.Name, c.Key }

// Table holds facts by name and by parent. The zero value is empty.
type Table[T Fact] struct {
	byName   map[string]T
	byParent map[Key]map[string]T
	// byMaker holds the parents by what, going by their names, made them.
	byMaker map[Key]map[Key]struct{}
}

// Put adds or replaces a fact.
func (t *Table[T]) Put(fact T) {
	_, name, parent := fact.Place()
	t.Remove(name)
	if t.byName == nil {
		t.byName, t.byParent, t.byMaker = map[string]T{}, map[Key]map[string]T{}, map[Key]map[Key]struct{}{}
	}
	if t.byParent[parent] == nil {
		t.byParent[parent] = map[string]T{}
		if maker, made := makerOf(parent); made && t.byMaker[maker] == nil {
			t.byMaker[maker] = map[Key]struct{}{parent: {}}
		} else if made {
			t.byMaker[maker][parent] = struct{}{}
		}
	}
	t.byName[name], t.byParent[parent][name] = fact, fact
}

// Remove drops the fact of that name, if there is one.
func (t *Table[T]) Remove(name string) {
	fact, found := t.byName[name]
	if !found {
		return
	}
	_, _, parent := fact.Place()
	delete(t.byName, name)
	if delete(t.byParent[parent], name); len(t.byParent[parent]) == 0 {
		delete(t.byParent, parent)
		maker, _ := makerOf(parent)
		if delete(t.byMaker[maker], parent); len(t.byMaker[maker]) == 0 {
			delete(t.byMaker, maker)
		}
	}
}

// Get finds a fact by name.
func (t *Table[T]) Get(name string) (T, bool) {
	fact, found := t.byName[name]
	return fact, found
}

func (t *Table[T]) under(parent Key) iter.Seq[T] { return maps.Values(t.byParent[parent]) }
