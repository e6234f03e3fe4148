package simd

import "math"

// Operator is one of + - * /.
type Operator byte

// ComputeFloats sets dst to a op b.
func ComputeFloats(op Operator, dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	done := blocks(len(dst))
	if done > 0 {
		computeFloatsAVX2(&dst[0], &a[0], &b[0], done, op)
	}
	computeFloatsGo(op, dst[done:], a[done:], b[done:])
}

func computeFloatsGo(op Operator, dst, a, b []float64) {
	for i := range dst {
		switch op {
		case '+':
			dst[i] = a[i] + b[i]
		case '-':
			dst[i] = a[i] - b[i]
		case '*':
			dst[i] = a[i] * b[i]
		default:
			dst[i] = a[i] / b[i]
		}
	}
}

// Function is a function of a float that takes one instruction.
type Function byte

// The functions. RoundToEven takes ties to the even neighbour.
const (
	RoundToEven Function = iota
	Floor
	Ceil
	Trunc
	Sqrt
	Abs
)

// Apply sets dst to f of src.
func (f Function) Apply(dst, src []float64) {
	src = src[:len(dst)]
	done := blocks(len(dst))
	if done > 0 {
		applyAVX2(&dst[0], &src[0], done, f)
	}
	f.applyGo(dst[done:], src[done:])
}

func (f Function) applyGo(dst, src []float64) {
	for i, x := range src {
		switch f {
		case RoundToEven:
			dst[i] = math.RoundToEven(x)
		case Floor:
			dst[i] = math.Floor(x)
		case Ceil:
			dst[i] = math.Ceil(x)
		case Trunc:
			dst[i] = math.Trunc(x)
		case Sqrt:
			dst[i] = math.Sqrt(x)
		default:
			dst[i] = math.Abs(x)
		}
	}
}

// MagnitudesWithin reports whether the absolute value of each float lies from lo to hi. That of NaN never does.
func MagnitudesWithin(floats []float64, lo, hi float64) bool {
	done := blocks(len(floats))
	return (done == 0 || magnitudesWithinAVX2(&floats[0], done, lo, hi)) && magnitudesWithinGo(floats[done:], lo, hi)
}

func magnitudesWithinGo(floats []float64, lo, hi float64) bool {
	for _, f := range floats {
		if within := math.Abs(f) >= lo && math.Abs(f) <= hi; !within {
			return false
		}
	}
	return true
}

// FloatKey maps a float to an integer in SQL's order: the zeros are one value, and NaN is the largest.
func FloatKey(f float64) int64 {
	if f != f {
		return math.MaxInt64
	}
	bits := int64(math.Float64bits(f + 0))
	return bits ^ int64(uint64(bits>>63)>>1)
}

// FloatOfKey undoes FloatKey.
func FloatOfKey(key int64) float64 {
	return math.Float64frombits(uint64(key) ^ uint64(key>>63)>>1)
}

// FloatKeys sets dst to the FloatKey of each float.
func FloatKeys(dst []int64, floats []float64) {
	floats = floats[:len(dst)]
	done := blocks(len(dst))
	if done > 0 {
		floatKeysAVX2(&dst[0], &floats[0], done)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = FloatKey(floats[i])
	}
}

// ToFloats sets dst, which does not overlap words, to the nearest float of each.
func ToFloats(dst []float64, words []int64) {
	words = words[:len(dst)]
	done := blocks(len(dst))
	// AVX2 has no such conversion, and the way around that holds only within ±2^51.
	if done > 0 && !toFloatsAVX2(&dst[0], &words[0], done) {
		done = 0
	}
	for i := done; i < len(dst); i++ {
		dst[i] = float64(words[i])
	}
}
