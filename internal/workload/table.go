package workload

// table holds objects by name, and by the object that they belong to. The zero value is empty.
type table[T any] struct {
	byName   map[string]T
	parents  map[string]Key
	byParent index[Key, string, T]
}

func (t *table[T]) put(name string, parent Key, object T) {
	if t.byName == nil {
		t.byName, t.parents = map[string]T{}, map[string]Key{}
	}
	if before, found := t.parents[name]; found && before != parent {
		t.byParent.remove(before, name)
	}
	t.byName[name], t.parents[name] = object, parent
	t.byParent.add(parent, name, object)
}

func (t *table[T]) remove(name string) {
	t.byParent.remove(t.parents[name], name)
	delete(t.byName, name)
	delete(t.parents, name)
}

// index is a map of maps, none of them empty. The zero value is ready for use.
type index[K, N comparable, T any] map[K]map[N]T

func (x *index[K, N, T]) add(key K, name N, value T) {
	if *x == nil {
		*x = index[K, N, T]{}
	}
	if (*x)[key] == nil {
		(*x)[key] = map[N]T{}
	}
	(*x)[key][name] = value
}

func (x *index[K, N, T]) remove(key K, name N) {
	delete((*x)[key], name)
	if len((*x)[key]) == 0 {
		delete(*x, key)
	}
}
