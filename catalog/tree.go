package catalog

import (
	"iter"

	"github.com/benbjohnson/immutable"
)

// tree is a persistent sorted map.
type tree[K, V any] struct{ *immutable.SortedMap[K, V] }

type comparer[K any] func(a, b K) int

// Compare implements immutable.Comparer, which wants exactly -1, 0 or 1.
func (c comparer[K]) Compare(a, b K) int { return c(a, b) }

func newTree[K, V any](compare comparer[K]) tree[K, V] {
	return tree[K, V]{immutable.NewSortedMap[K, V](compare)}
}

func (t tree[K, V]) with(key K, value V) tree[K, V] { return tree[K, V]{t.Set(key, value)} }
func (t tree[K, V]) without(key K) tree[K, V]       { return tree[K, V]{t.Delete(key)} }
func (t tree[K, V]) all() iter.Seq2[K, V]           { return t.walk(func(*immutable.SortedMapIterator[K, V]) {}) }

// get returns the zero value for a key that is not there.
func (t tree[K, V]) get(key K) V {
	value, _ := t.Get(key)
	return value
}

func (t tree[K, V]) from(key K) iter.Seq2[K, V] {
	return t.walk(func(it *immutable.SortedMapIterator[K, V]) { it.Seek(key) })
}

func (t tree[K, V]) walk(start func(*immutable.SortedMapIterator[K, V])) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		if t.Len() == 0 {
			return
		}
		it := t.Iterator()
		for start(it); !it.Done(); {
			if key, value, _ := it.Next(); !yield(key, value) {
				return
			}
		}
	}
}
