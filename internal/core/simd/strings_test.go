package simd

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func endsOf(texts []string) []int32 {
	ends, size := make([]int32, len(texts)), 0
	for i, s := range texts {
		size += len(s)
		ends[i] = int32(size)
	}
	return ends
}

func TestStringsAdjoinUntilOneIsMoved(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	block := strings.Repeat("abcdefg", 1000)
	for range 3000 {
		texts, at := make([]string, r.IntN(70)), 1
		var filled []int
		for i := range texts {
			if n := r.IntN(4) * r.IntN(20); n > 0 {
				texts[i], at, filled = block[at:at+n], at+n, append(filled, i)
			}
		}
		want := len(filled) < 2 || r.IntN(2) == 0
		if !want {
			moved := filled[r.IntN(len(filled))]
			texts[moved] = block[6000:][:len(texts[moved])]
		}
		ends := make([]int32, len(texts))
		bytes, fits := Ends(ends, texts)
		if !fits || !slices.Equal(ends, endsOf(texts)) || TotalLength(texts) != at-1 {
			t.Fatalf("%q: got %v and %v, and a total of %d", texts, fits, ends, TotalLength(texts))
		}
		if want && string(bytes) != strings.Join(texts, "") || !want && bytes != nil {
			t.Fatalf("%q: got the bytes %q", texts, bytes)
		}
	}
}

func TestEndsPastTwoGigabytesDoNotFit(t *testing.T) {
	megabyte := strings.Repeat("x", 1<<20)
	for n, want := range map[int]bool{2040: true, 2047: true, 2048: false, 2051: false, 4096: false, 4105: false} {
		if _, fits := Ends(make([]int32, n), slices.Repeat([]string{megabyte}, n)); fits != want {
			t.Errorf("%d MB: got %v", n, fits)
		}
	}
}

func TestConcatenateMatchesJoin(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	var padded Padded
	for range 1000 {
		words := make([]string, 1+r.IntN(MaxPaddedLength+1))
		for i := range words {
			words[i] = strings.Repeat(string(rune('a'+i)), i)
		}
		padded.Set(words, len(words)-1)
		index := make([]uint32, r.IntN(70))
		texts := make([]string, len(index))
		for i := range index {
			index[i] = r.Uint32N(uint32(len(words)))
			texts[i] = words[index[i]]
		}
		ends := make([]int32, len(index))
		got := padded.Concatenate(make([]byte, padded.Room(len(index))), ends, index)
		if string(got) != strings.Join(texts, "") || !slices.Equal(ends, endsOf(texts)) {
			t.Fatalf("%q: got %q and %v", texts, got, ends)
		}
	}
}
