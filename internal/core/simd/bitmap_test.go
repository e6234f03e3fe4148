package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSelectInBitmapAgreesWithItsTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		lo, span := []int64{0, -70, math.MinInt64, math.MaxInt64 - 300}[r.IntN(4)], r.Int64N(300)
		bitmap := make([]uint64, span/64+2)
		for at := range span + 1 {
			bitmap[at/64] |= r.Uint64N(2) << (at % 64)
		}
		words := make([]int64, r.IntN(70))
		for i := range words {
			words[i] = lo + r.Int64N(span+20) - 10 + r.Int64N(5)/4<<32
		}
		got := SelectInBitmap(make([]uint32, len(words)), words, lo, lo+span, bitmap)
		if want := selectInBitmapGo(make([]uint32, len(words)), 0, words, 0, lo, uint64(span)+1, bitmap); !slices.Equal(got, want) {
			t.Fatalf("%v from %d to %d: got %v, want %v", words, lo, lo+span, got, want)
		}
	}
}

func TestSelectInBitmapOfClusteredKeys(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		lo, span, step := r.Int64N(100)-50, r.Int64N(1<<r.IntN(14)), 1+r.Int64N(1<<r.IntN(7))
		bitmap := make([]uint64, (span+1)/64+1)
		for range span / 3 {
			at := r.Int64N(span + 1)
			bitmap[at/64] |= 1 << (at % 64)
		}
		words := make([]int64, r.IntN(5000))
		for i, key := 0, lo-20; i < len(words); i, key = i+1, key+r.Int64N(step+1) {
			words[i] = key
		}
		got := SelectInBitmap(make([]uint32, len(words)), words, lo, lo+span, bitmap)
		if want := selectInBitmapGo(make([]uint32, len(words)), 0, words, 0, lo, uint64(span)+1, bitmap); !slices.Equal(got, want) {
			t.Fatalf("in %d keys from %d, by steps of up to %d: got %v, want %v", span+1, lo, step, got, want)
		}
	}
}
