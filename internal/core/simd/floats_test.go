package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// asFloats makes halves, huge numbers and, in a share that varies by call, the special values.
func asFloats(r *rand.Rand, words []int64) []float64 {
	special := []float64{math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), math.MaxFloat64, 5e-324}
	share := []float64{0, 0.02, 0.5}[r.IntN(3)]
	floats := make([]float64, len(words))
	for i, w := range words {
		floats[i] = float64(w) / 2
		if r.Float64() < share {
			floats[i] = special[r.IntN(len(special))]
		}
	}
	return floats
}

func sameFloats(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) || x != x && y != y })
}

func TestFloatKernelsMatchTheirGoTwins(t *testing.T) {
	forRandomPairs(func(r *rand.Rand, words, others []int64) {
		a, b := asFloats(r, words), asFloats(r, others)
		got, want := make([]float64, len(a)), make([]float64, len(a))
		for _, op := range []Operator{'+', '-', '*', '/'} {
			ComputeFloats(op, got, a, b)
			computeFloatsGo(op, want, a, b)
			if !sameFloats(got, want) {
				t.Fatalf("%v %c %v: got %v, want %v", a, op, b, got, want)
			}
		}
		for f := range Abs + 1 {
			f.Apply(got, a)
			f.applyGo(want, a)
			if !sameFloats(got, want) {
				t.Fatalf("function %d of %v: got %v, want %v", f, a, got, want)
			}
		}
		for _, bounds := range [][2]float64{{0, math.MaxFloat64}, {5e-324, math.MaxFloat64}, {0, 2}} {
			if within := MagnitudesWithin(a, bounds[0], bounds[1]); within != magnitudesWithinGo(a, bounds[0], bounds[1]) {
				t.Fatalf("%v within %v: got %v", a, bounds, within)
			}
		}
		keys := make([]int64, len(a))
		FloatKeys(keys, a)
		ToFloats(got, words)
		for i := range a {
			if keys[i] != FloatKey(a[i]) || math.Float64bits(got[i]) != math.Float64bits(float64(words[i])) {
				t.Fatalf("the key of %v is %d, and %d as a float is %v", a[i], keys[i], words[i], got[i])
			}
		}
	})
}

func TestToFloatsAtTheEdgeOfItsShortcut(t *testing.T) {
	for _, word := range []int64{1<<51 - 1, 1 << 51, 1<<51 + 1, -1 << 51, -1<<51 - 1, 1<<53 + 1} {
		got := make([]float64, block)
		ToFloats(got, slices.Repeat([]int64{word}, block))
		if got[0] != float64(word) {
			t.Errorf("%d became %v", word, got[0])
		}
	}
}
