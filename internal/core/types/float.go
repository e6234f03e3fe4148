package types

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
)

// The floating-point types.
var (
	Float4 = declare(definition{
		Identity: Identity{OID: 700, ArrayOID: 1021, Name: "float4"}, sqlName: "real",
		kind: KindFloat4, category: CategoryNumeric, size: 4, codec: floatCodec,
	})
	Float8 = declare(definition{
		Identity: Identity{OID: 701, ArrayOID: 1022, Name: "float8"}, sqlName: "double precision",
		kind: KindFloat8, category: CategoryNumeric, size: 8, preferred: true, codec: floatCodec,
	})
)

var floatCodec = codec{
	inWord:      true,
	sessionText: true,
	parse: func(t Type, text string, _ *Settings) (Value, error) {
		f, err := ParseFloat(t, text)
		return FloatValue(f), err
	},
	appendText: func(dst []byte, t Type, v Value, s *Settings) []byte {
		return AppendFloat(dst, v.Float(), 8*int(t.Size()), s.ExtraFloatDigits)
	},
	parseBinary: func(t Type, data []byte) (Value, error) {
		v, err := parseBinaryInteger(t, data)
		if t.Kind == KindFloat4 {
			v = FloatValue(float64(math.Float32frombits(uint32(v.Word))))
		}
		return v, err
	},
	appendBinary: func(dst []byte, t Type, v Value) []byte {
		if t.Kind == KindFloat4 {
			return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(v.Float())))
		}
		return binary.BigEndian.AppendUint64(dst, uint64(v.Word))
	},
	compare: func(_ Type, a, b Value) int { return cmp.Compare(FloatKey(a.Float()), FloatKey(b.Float())) },
	appendKey: func(dst []byte, _ Type, v Value) []byte {
		return binary.BigEndian.AppendUint64(dst, FloatKey(v.Float()))
	},
}

// FloatKey returns simd.FloatKey as an unsigned integer in the same order. Stored keys hold it.
func FloatKey(f float64) uint64 { return uint64(simd.FloatKey(f)) ^ 1<<63 }

// quietNaN has the bits of C's NAN, which Go's has not.
var quietNaN = math.Float64frombits(0x7ff8 << 48)

// ParseFloat reads a float of type t.
func ParseFloat(t Type, text string) (float64, error) {
	f, err := strconv.ParseFloat(text, 8*int(t.Size()))
	if ordinary := err == nil && math.Abs(f) > 0; ordinary && strings.IndexByte(text, '_') < 0 {
		return f, nil
	}
	s, exponentMarks := trimSpace(text), "eE"
	if len(s) == len("+nan") && (s[0] == '+' || s[0] == '-') && strings.EqualFold(s[1:], "nan") {
		return quietNaN, nil
	}
	if strings.ContainsAny(s, "xX") {
		exponentMarks = "pP"
		if !strings.ContainsAny(s, exponentMarks) {
			s += "p0"
		}
	}
	f, err = strconv.ParseFloat(s, 8*int(t.Size()))
	switch {
	case errors.Is(err, strconv.ErrSyntax) || strings.IndexByte(s, '_') >= 0:
		return 0, invalidSyntax(t, text)
	case math.IsNaN(f):
		return quietNaN, nil
	case err != nil || f == 0 && !isZeroText(s, exponentMarks):
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, trimSpace(text), t)
	}
	return f, nil
}

func isZeroText(s, exponentMarks string) bool {
	s = strings.TrimLeft(s, "+-0.xX")
	return s == "" || strings.IndexByte(exponentMarks, s[0]) >= 0
}

// AppendFloat appends a float of 32 or 64 bits as PostgreSQL shows it under a setting of extra_float_digits.
func AppendFloat(dst []byte, f float64, bitSize, extraDigits int) []byte {
	digits, fixedBelow, integersFrom := 15, 1e15, float64(1<<53)
	fixedFrom := 1e-4
	if bitSize == 32 {
		digits, fixedBelow, integersFrom, fixedFrom = 6, 1e6, 1<<24, float64(float32(1e-4))
	}
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case extraDigits <= 0:
		return strconv.AppendFloat(dst, f, 'g', max(digits+extraDigits, 1), 64)
	case size == 0 || size >= fixedFrom && size < fixedBelow:
		return strconv.AppendFloat(dst, f, 'f', -1, bitSize)
	case size >= integersFrom && size < maxHalfwayDecimal:
		return appendUnambiguous(dst, f, bitSize)
	}
	return strconv.AppendFloat(dst, f, 'e', -1, bitSize)
}

// No decimal of 17 digits above this lies halfway between two floats, since 5^24 does not fit 54 bits.
const maxHalfwayDecimal = 1e41

// appendUnambiguous appends the shortest decimal that is nearer to f than to any other float. Go also
// takes one that lies halfway and rounds to f, so that it shows 1e+23 for 9.999999999999999e+22.
func appendUnambiguous(dst []byte, f float64, bitSize int) []byte {
	text := strconv.AppendFloat(dst, f, 'e', -1, bitSize)
	for precision := 1; !isNearest(string(text[len(dst):]), f, bitSize); precision++ {
		text = strconv.AppendFloat(dst, f, 'e', precision, bitSize)
	}
	return text
}

func isNearest(text string, f float64, bitSize int) bool {
	const exactBits = 160
	x, _, _ := big.ParseFloat(text, 10, exactBits, big.ToNearestEven)
	mantissaBits := uint(53)
	if bitSize == 32 {
		mantissaBits = 24
	}
	read, _ := strconv.ParseFloat(text, bitSize)
	return read == f && x.MinPrec() != mantissaBits+1
}
