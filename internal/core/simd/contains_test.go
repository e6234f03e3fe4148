//go:build unix

package simd

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The texts lie before a page that cannot be read, so a read too far past one of them faults.
func TestContainsAgreesWithTheLibrary(t *testing.T) {
	size := 2 * os.Getpagesize()
	pages, err := unix.Mmap(-1, 0, size+os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(pages) })
	if err := unix.Mprotect(pages[size:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(3, 4))
	for i := range size {
		pages[i] = "aab\x00"[r.IntN(4)]
	}
	all := unsafe.String(&pages[0], size)
	piece := func(longest int) string {
		end := size - r.IntN(150)
		return all[end-r.IntN(longest) : end]
	}
	for range 2000 {
		texts, part := []string{"", all}, piece(40)
		for range 50 {
			texts = append(texts, piece(120))
		}
		got := make([]int64, len(texts))
		Contains(got, texts, part)
		for i, text := range texts {
			if got[i] != int64(bit(strings.Contains(text, part))) {
				t.Fatalf("%q in %q: got %d", part, text, got[i])
			}
		}
	}
}
