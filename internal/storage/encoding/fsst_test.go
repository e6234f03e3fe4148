package encoding

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

// sampleLog returns lines as a server would write them, with a few bytes that are too rare to get a symbol.
func sampleLog(r *rand.Rand, size int) (text []byte) {
	verbs := []string{"opened", "closed", "retried", "timed out on", "was refused by"}
	for len(text) < size {
		text = fmt.Appendf(text, "request %d %s /shop/items/%x", r.IntN(1e6), verbs[r.IntN(len(verbs))], r.IntN(1e4))
		if r.IntN(20) == 0 {
			text = append(text, byte(r.IntN(256)))
		}
	}
	return text[:size:size]
}

func TestEachCompressedBlockDecodesByItself(t *testing.T) {
	r, c := rand.New(rand.NewPCG(7, 8)), new(compressor)
	text := sampleLog(r, minCompressedBytes)
	c.train(text)
	for range 200 {
		// Some blocks are empty, and there may be fewer than lanes.
		bounds, longest := []int64{0}, 1<<r.IntN(16)
		for end := int64(0); end < int64(len(text)); bounds = append(bounds, end) {
			end = min(end+int64(r.IntN(3)*r.IntN(longest+1)), int64(len(text)))
		}
		codes, starts := c.compress(text, bounds)
		for i := range len(bounds) - 1 {
			want := text[bounds[i]:bounds[i+1]]
			got := make([]byte, len(want)+maxSymbolBytes)
			c.decode(got, codes[starts[i]:starts[i+1]])
			if !bytes.Equal(got[:len(want)], want) {
				t.Fatalf("block %d of %d: got %q, want %q", i, len(bounds)-1, got, want)
			}
		}
	}
}

func TestLongTextDecodesWholeAndNeverPastItsBuffer(t *testing.T) {
	c, text := new(compressor), sampleLog(rand.New(rand.NewPCG(9, 10)), 1<<20)
	c.train(text)
	codes, _ := c.compress(text, []int64{0, int64(len(text))})
	// A damaged chunk may have more codes than its offsets allow for.
	for _, size := range []int{0, 1, 55, 56, 57, 1000, len(text) / 2, len(text)} {
		got := make([]byte, size+maxSymbolBytes+100)
		c.decode(got[:size+maxSymbolBytes], codes)
		if !bytes.Equal(got[:size], text[:size]) || !bytes.Equal(got[size+maxSymbolBytes:], make([]byte, 100)) {
			t.Errorf("%d bytes are decoded wrongly, or more are written", size)
		}
	}
}

func BenchmarkText(b *testing.B) {
	c, text := new(compressor), sampleLog(rand.New(rand.NewPCG(7, 8)), 1<<20)
	c.train(text)
	var bounds []int64
	for at := 0; at <= len(text); at += 128 {
		bounds = append(bounds, int64(at))
	}
	codes, _ := c.compress(text, bounds)
	b.Run("compress", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			c.compress(text, bounds)
		}
	})
	b.Run("decode", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for dst := make([]byte, len(text)+maxSymbolBytes); b.Loop(); {
			c.decode(dst, codes)
		}
	})
}
