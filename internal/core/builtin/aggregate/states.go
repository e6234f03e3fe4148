package aggregate

import (
	"unsafe"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// states gives Grow and Size to an accumulator whose state for a group is an S that starts as zero.
type states[S any] struct{ of []S }

func (s *states[S]) Grow(n int) {
	if had := len(s.of); n > had {
		s.of = vector.Grow(s.of, n)
		// The new states are zero already, but writing them first is faster. A fresh page that is read and then written faults
		// twice, and the second fault interrupts every other thread.
		clear(s.of[had:])
	}
}

func (s *states[S]) Size() int64 {
	var state S
	return int64(cap(s.of)) * int64(unsafe.Sizeof(state))
}

// plainStates is states for an S that is whole words without a pointer. They lie in pooled slices, and so are recycled.
type plainStates[S any] struct {
	states[S]
	words []int64
}

func (s *plainStates[S]) Grow(n int) {
	if had := len(s.of); n > had {
		width := int(unsafe.Sizeof(s.of[0]) / 8)
		s.words = vector.PooledWords.Grow(s.words, n*width)
		s.of = unsafe.Slice((*S)(unsafe.Pointer(&s.words[0])), cap(s.words)/width)[:n]
		clear(s.of[had:])
	}
}

func (s *plainStates[S]) Release() {
	vector.PooledWords.Give(s.words)
	s.of, s.words = nil, nil
}

// cachedStateBytes is the size up to which states stay in a core's own cache.
const cachedStateBytes = 1 << 20

// Prefetch implements builtin.Prefetcher.
func (s *states[S]) Prefetch(groups []uint32) {
	if width := unsafe.Sizeof(s.of[0]); uintptr(len(s.of))*width > cachedStateBytes {
		simd.PrefetchRows(unsafe.Pointer(&s.of[0]), width, groups)
	}
}
