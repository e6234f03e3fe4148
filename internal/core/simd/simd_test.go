package simd

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomWords mixes small words with ones at the edges of 32 and 64 bits, in a share that varies by call.
func randomWords(r *rand.Rand, n int) []int64 {
	edges := []int64{math.MinInt64, math.MaxInt64, math.MinInt32, math.MaxInt32, 1 << 31, 1 << 32, 1 << 50, -1 << 50, 1 << 62}
	share := []float64{0, 0.02, 0.5}[r.IntN(3)]
	words := make([]int64, n)
	for i := range words {
		words[i] = r.Int64N(9) - 4
		if r.Float64() < share {
			words[i] += edges[r.IntN(len(edges))]
		}
	}
	return words
}

func forRandomPairs(check func(r *rand.Rand, a, b []int64)) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		n := r.IntN(70)
		check(r, randomWords(r, n), randomWords(r, n))
	}
}

func TestSelectionsMatchTheirGoTwins(t *testing.T) {
	forRandomPairs(func(r *rand.Rand, a, b []int64) {
		rows := func() []uint32 { return make([]uint32, len(a)) }
		bounds, want := randomWords(r, 2), r.IntN(2) == 0
		slices.Sort(bounds)
		for name, pair := range map[string][2][]uint32{
			"range": {SelectRange(rows(), a, bounds[0], bounds[1]), selectRangeGo(rows(), 0, a, 0, bounds[0], bounds[1])},
			"less":  {SelectLess(rows(), a, b, want), selectLessGo(rows(), 0, a, b, 0, want)},
			"equal": {SelectEqual(rows(), a, b, want), selectEqualGo(rows(), 0, a, b, 0, want)},
		} {
			if !slices.Equal(pair[0], pair[1]) {
				t.Fatalf("%s of %v and %v in %v: got %v, want %v", name, a, b, bounds, pair[0], pair[1])
			}
		}
	})
}

func TestArithmeticIsExactOrSaysSo(t *testing.T) {
	for name, op := range map[string]struct {
		forms []func(dst, a, b []int64) bool
		exact func(z, x, y *big.Int) *big.Int
	}{
		"add": {[]func(dst, a, b []int64) bool{Add, addGo}, (*big.Int).Add},
		"sub": {[]func(dst, a, b []int64) bool{Sub, subGo}, (*big.Int).Sub},
		"mul": {[]func(dst, a, b []int64) bool{Mul, mulGo}, (*big.Int).Mul},
	} {
		forRandomPairs(func(_ *rand.Rand, a, b []int64) {
			want, fits := make([]int64, len(a)), true
			for i := range a {
				z := op.exact(new(big.Int), big.NewInt(a[i]), big.NewInt(b[i]))
				want[i], fits = z.Int64(), fits && z.IsInt64()
			}
			for _, form := range op.forms {
				got := make([]int64, len(a))
				if ok := form(got, a, b); ok != fits || ok && !slices.Equal(got, want) {
					t.Fatalf("%s of %v and %v: got %v, %v; want %v, %v", name, a, b, got, ok, want, fits)
				}
			}
		})
	}
}

func TestReductionsMatchTheirGoTwins(t *testing.T) {
	forRandomPairs(func(_ *rand.Rand, a, _ []int64) {
		lo, hi := MinMax(a)
		if wantLo, wantHi := minMaxGo(a); lo != wantLo || hi != wantHi {
			t.Fatalf("bounds of %v: got %d, %d", a, lo, hi)
		}
		sum, ok := Sum(a)
		if want, magnitude := sumGo(a); sum != want || ok != (magnitude>>51 == 0) {
			t.Fatalf("sum of %v: got %d, %v", a, sum, ok)
		}
	})
}

func narrowed[T Narrow](words []int64) []T {
	src := make([]T, len(words))
	for i, w := range words {
		src[i] = T(w)
	}
	return src
}

func checkWiden[T Narrow](t *testing.T, words []int64) {
	got, want := make([]int64, len(words)), make([]int64, len(words))
	Widen(got, narrowed[T](words), -77)
	widenGo(want, narrowed[T](words), -77)
	if !slices.Equal(got, want) {
		t.Fatalf("%T: got %v, want %v", T(0), got, want)
	}
}

func checkCodes[T uint8 | uint16](t *testing.T, words []int64) {
	got, want := make([]uint32, len(words)), make([]uint32, len(words))
	WidenCodes(got, narrowed[T](words))
	widenCodesGo(want, narrowed[T](words))
	if !slices.Equal(got, want) {
		t.Fatalf("%T: got %v, want %v", T(0), got, want)
	}
}

func TestWideningMatchesItsGoTwin(t *testing.T) {
	forRandomPairs(func(_ *rand.Rand, a, _ []int64) {
		for _, check := range []func(*testing.T, []int64){
			checkWiden[uint8], checkWiden[uint16], checkWiden[uint32], checkWiden[int32], checkCodes[uint8], checkCodes[uint16],
		} {
			check(t, a)
		}
	})
}

func TestSelectClearFindsEveryClearBit(t *testing.T) {
	bitmap := []uint64{0xf0f0_0001_8000_ff5a, 0, ^uint64(0), 0x1234_5678_9abc_def0}
	for n := range 64*len(bitmap) + 1 {
		var want []uint32
		for i := range n {
			if bitmap[i/64]>>(i%64)&1 == 0 {
				want = append(want, uint32(1000+i))
			}
		}
		if got := SelectClear(make([]uint32, n), bitmap, 1000); !slices.Equal(got, want) {
			t.Fatalf("of %d bits: %v, want %v", n, got, want)
		}
	}
}

func TestDigitsMatchTheirGoTwins(t *testing.T) {
	forRandomPairs(func(r *rand.Rand, a, _ []int64) {
		field := randomWords(r, 3)
		base, span, stride := field[0], uint64(field[1]), uint64(field[2])
		got, want := slices.Repeat([]uint64{7}, len(a)), slices.Repeat([]uint64{7}, len(a))
		AddDigits(got, a, base, span, stride)
		addDigitsGo(want, a, base, span, stride)
		if !slices.Equal(got, want) {
			t.Fatalf("digits of %v for %v: got %v, want %v", a, field, got, want)
		}
		distances := make([]uint32, len(a))
		Distances(distances, a, base)
		if !slices.EqualFunc(distances, a, func(distance uint32, w int64) bool { return distance == uint32(w-base) }) {
			t.Fatalf("distances of %v from %d: got %v", a, base, distances)
		}
	})
}

func checkPick[T int64 | uint32](t *testing.T, r *rand.Rand, words []int64) {
	var values, want []T
	var rows []uint32
	share := []float64{1, 0.95, 0.3}[r.IntN(3)]
	for i, w := range words {
		values = append(values, T(w))
		if i == 0 || r.Float64() < share {
			rows, want = append(rows, uint32(1000+i)), append(want, T(w))
		}
	}
	got := make([]T, len(rows))
	PickAscending(got, values, rows)
	if !slices.Equal(got, want) {
		t.Fatalf("rows %v of %v: got %v", rows, values, got)
	}
}

func TestPickAscendingTakesItsRows(t *testing.T) {
	forRandomPairs(func(r *rand.Rand, a, _ []int64) {
		checkPick[int64](t, r, a)
		checkPick[uint32](t, r, a)
	})
}
