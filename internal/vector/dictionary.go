package vector

// DictionaryCache keeps something computed for every entry of a dictionary. It computes only once the
// dictionary has served as many rows as it has entries, so it at most doubles the work of going row by row.
// The zero value is ready.
type DictionaryCache[T any] struct {
	dictionary *Vector
	rows       int
	computed   bool
	value      T
}

// Get counts the rows of v, and returns what compute gave for its dictionary if that is worth having.
func (c *DictionaryCache[T]) Get(v *Vector, compute func(dictionary *Vector) T) (value T, ok bool) {
	dictionary := v.Dictionary()
	if dictionary == nil {
		return value, false
	}
	if dictionary != c.dictionary {
		*c = DictionaryCache[T]{dictionary: dictionary}
	}
	if c.rows += v.Len; !c.computed && c.rows >= dictionary.Len {
		c.value, c.computed = compute(dictionary), true
	}
	return c.value, c.computed
}
