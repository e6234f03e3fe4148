package aggregate

import (
	"unsafe"

	"github.com/penstockdb/penstock/internal/vector"
)

// states gives Grow and Size to an accumulator whose state for a group is an S that starts as zero.
type states[S any] struct{ of []S }

func (s *states[S]) Grow(n int) {
	if n > len(s.of) {
		s.of = vector.Grow(s.of, n)
	}
}

func (s *states[S]) Size() int64 {
	var state S
	return int64(cap(s.of)) * int64(unsafe.Sizeof(state))
}
