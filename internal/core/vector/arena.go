package vector

import "unsafe"

const (
	minChunk = 256
	maxChunk = 64 << 10
	minSpare = 64
	maxSpare = maxChunk / 16
)

// Arena copies strings into chunks, so that a kernel allocates once for thousands of rows. A chunk is
// never reused; the collector frees it with its last string. The zero value is ready.
type Arena struct {
	chunk []byte
	size  int64
	// longest is the length of the longest string that has outgrown a Spare, up to maxSpare.
	longest int
}

// Copy returns a copy of s.
func (a *Arena) Copy(s string) string {
	if s == "" {
		return ""
	}
	if len(s) > cap(a.chunk)-len(a.chunk) {
		a.grow(len(s))
	}
	start := len(a.chunk)
	a.chunk = append(a.chunk, s...)
	return unsafe.String(&a.chunk[start], len(s))
}

// CopyRun copies the first of some strings and those after it that adjoin it in memory, as a table's do, with one move. It
// returns the copy and how many strings that holds. A run may by chance span two allocations, which the strings keep alive.
//
//go:nocheckptr
func (a *Arena) CopyRun(texts []string) (run string, n int) {
	start, size := unsafe.StringData(texts[0]), len(texts[0])
	room := cap(a.chunk) - len(a.chunk)
	for n = 1; n < len(texts) && size+len(texts[n]) <= room; n++ {
		if uintptr(unsafe.Pointer(unsafe.StringData(texts[n]))) != uintptr(unsafe.Pointer(start))+uintptr(size) {
			break
		}
		size += len(texts[n])
	}
	return a.Copy(unsafe.String(start, size)), n
}

// CopyAll sets each of dst to a copy of one of texts.
func (a *Arena) CopyAll(dst, texts []string) {
	for len(texts) > 0 {
		run, n := a.CopyRun(texts)
		for i, s := range texts[:n] {
			dst[i], run = run[:len(s)], run[len(s):]
		}
		dst, texts = dst[n:], texts[n:]
	}
}

func (a *Arena) grow(n int) {
	a.chunk = make([]byte, 0, max(n, min(max(2*cap(a.chunk), minChunk), maxChunk)))
	a.size += int64(cap(a.chunk))
}

// Spare returns an empty buffer in which to build the next string, for Keep.
func (a *Arena) Spare() []byte {
	if room := minSpare + a.longest; cap(a.chunk)-len(a.chunk) < room {
		a.grow(room)
	}
	return a.chunk[len(a.chunk):]
}

// Keep is CopyBytes, but copies nothing if b is the last Spare with bytes appended.
func (a *Arena) Keep(b []byte) string {
	if spare := a.chunk[len(a.chunk):]; len(b) > 0 && len(b) <= cap(spare) && &b[0] == unsafe.SliceData(spare) {
		a.chunk = a.chunk[:len(a.chunk)+len(b)]
		return AsString(b)
	}
	a.longest = min(max(a.longest, len(b)), maxSpare)
	return a.CopyBytes(b)
}

// CopyBytes returns a copy of b as a string.
func (a *Arena) CopyBytes(b []byte) string { return a.Copy(AsString(b)) }

// Size is the number of bytes allocated so far.
func (a *Arena) Size() int64 { return a.size }

// AsString returns b as a string without a copy. The bytes must not change while the string is in use.
func AsString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
