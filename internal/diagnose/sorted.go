package diagnose

import (
	"iter"

	"k8s.io/utils/third_party/forked/golang/btree"
)

const btreeDegree = 8

// ordered is a type whose values have a total order. Values that compare as 0 are the same value.
type ordered[T any] interface{ compare(T) int }

// sortedSet keeps values in order. The zero value is empty.
type sortedSet[T ordered[T]] struct{ tree *btree.BTree[T] }

// set adds the value, or with false removes it.
func (s *sortedSet[T]) set(value T, member bool) {
	if member && s.tree == nil {
		less := func(a, b T) bool { return a.compare(b) < 0 }
		s.tree = btree.NewWithFreeList(btreeDegree, less, btree.NewFreeList[T](0))
	}
	if member {
		s.tree.ReplaceOrInsert(value)
	} else if s.tree != nil {
		s.tree.Delete(value)
	}
}

func (s *sortedSet[T]) len() int {
	if s.tree == nil {
		return 0
	}
	return s.tree.Len()
}

// first gives the least value, or the zero value if there is none.
func (s *sortedSet[T]) first() (least T) {
	if s.tree != nil {
		least, _ = s.tree.Min()
	}
	return least
}

func (s *sortedSet[T]) all() iter.Seq[T] {
	return func(yield func(T) bool) {
		if s.tree != nil {
			s.tree.Ascend(yield)
		}
	}
}

// sign gives the change to a count: 1 for adding, and -1 for removing.
func sign(add bool) int {
	if add {
		return 1
	}
	return -1
}

// countIf adds the change to a count if the condition holds.
func countIf(count *int, change int, condition bool) {
	if condition {
		*count += change
	}
}
