package vector

import (
	"math/bits"
	"sync"
	"unsafe"
)

// Slices of 2^9 to 2^20 elements, and up to 8 MB, are worth keeping. Smaller ones are cheap, and larger ones too much to hold.
const (
	minPooledBits  = 9
	maxPooledBits  = 20
	maxPooledBytes = 8 << 20
)

// The pools of the commonest slices.
var (
	PooledWords SlicePool[int64]
	PooledRows  SlicePool[uint32]
)

// SlicePool passes large slices from the operators that are done with them to those that start. Each one that
// is reused is neither zeroed nor collected. The zero value is ready, and safe for concurrent use.
type SlicePool[T any] struct{ bySize [maxPooledBits + 1]sync.Pool }

// keeps reports whether the pool takes slices of 2^size elements.
func (p *SlicePool[T]) keeps(size int) bool {
	var element T
	return size >= minPooledBits && size <= maxPooledBits && unsafe.Sizeof(element)<<size <= maxPooledBytes
}

// Take returns a slice of length n with arbitrary contents.
func (p *SlicePool[T]) Take(n int) []T {
	size := bits.Len(uint(n - 1))
	if !p.keeps(size) {
		return Make[T](n, n)
	}
	if first, ok := p.bySize[size].Get().(*T); ok {
		return unsafe.Slice(first, 1<<size)[:n]
	}
	return Make[T](n, 1<<size)
}

// Give hands over a slice to which nothing refers any more, and that holds no pointer.
func (p *SlicePool[T]) Give(s []T) {
	if size := bits.Len(uint(cap(s))) - 1; p.keeps(size) && uintptr(cap(s))*unsafe.Sizeof(s[0]) <= maxPooledBytes {
		p.bySize[size].Put(unsafe.SliceData(s))
	} else {
		Discard(s)
	}
}

// Zeroed returns n zeros, in s if it is large enough. Otherwise it gives s away.
func (p *SlicePool[T]) Zeroed(s []T, n int) []T {
	if cap(s) < n {
		p.Give(s)
		s = p.Take(n)
		if !p.keeps(bits.Len(uint(n - 1))) {
			return s
		}
	}
	clear(s[:n])
	return s[:n]
}

// Grow is the package's Grow, except that it gives an outgrown s away and that new elements are arbitrary.
func (p *SlicePool[T]) Grow(s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	grown := p.Take(max(n, 2*cap(s)))
	copyInSteps(grown, s)
	p.Give(s)
	return grown[:n]
}
