package vector

import "math/bits"

// ExactDivisor divides the multiples of a number by it, with a multiplication in place of the division.
type ExactDivisor struct {
	// By is 0 in the zero value, which cannot divide.
	By uint64
	// inverse is that of the divisor's odd part, modulo 2^64, and zeros counts its factors of two.
	inverse uint64
	zeros   int
}

// NewExactDivisor returns the divisor for a positive number.
func NewExactDivisor(by uint64) ExactDivisor {
	d := ExactDivisor{By: by, zeros: bits.TrailingZeros64(by)}
	odd := by >> d.zeros
	// Each round of Newton's method doubles the bits that are right, and an odd number is its own inverse in the last three.
	d.inverse = odd
	for range 5 {
		d.inverse *= 2 - odd*d.inverse
	}
	return d
}

// Divide returns n / By. If the division leaves a remainder, the result is larger than any exact quotient.
func (d ExactDivisor) Divide(n uint64) uint64 { return bits.RotateLeft64(n*d.inverse, -d.zeros) }

// GCD is the greatest common divisor of two numbers that are not negative.
func GCD[T int64 | uint64](a, b T) T {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
