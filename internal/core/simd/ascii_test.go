package simd

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFlipCaseAndASCIIPrefixMatchAByteLoop(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for round := range 3000 {
		text, first := make([]byte, r.IntN(150)), "Aa"[r.IntN(2)]
		if round == 0 {
			text = make([]byte, maxFlippedBytes+100)
		}
		want, rarity := slices.Clone(text), 1<<r.IntN(10)
		for i := range text {
			text[i] = byte(r.IntN(128) + 128*bit(r.IntN(rarity) == 0))
			want[i] = text[i] ^ byte(0x20*bit(text[i] >= first && text[i] < first+26))
		}
		prefix := slices.IndexFunc(append(text, 0x80), func(c byte) bool { return c >= 0x80 })
		if got := ASCIIPrefix(text); got != prefix {
			t.Fatalf("%.200q starts with %d bytes of ASCII, not %d", text, prefix, got)
		}
		got := make([]byte, len(text))
		if allASCII := FlipCase(got, text, first); allASCII != (prefix == len(text)) || !bytes.Equal(got, want) {
			t.Fatalf("%.200q from %c: got %.200q, %v", text, first, got, allASCII)
		}
	}
}
