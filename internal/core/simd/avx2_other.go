//go:build !amd64 || purego

package simd

import "unsafe"

const hasAVX2 = false

const noAVX2 = "simd: built without assembly"

func selectRangeAVX2(dst *uint32, words *int64, n int, lo, span int64) int { panic(noAVX2) }
func missesInBitmapAVX2(*uint64, *int64, int, int64, int64, *uint64, int)  { panic(noAVX2) }
func selectLessAVX2(dst *uint32, a, b *int64, n, invert int) int           { panic(noAVX2) }
func selectEqualAVX2(dst *uint32, a, b *int64, n, invert int) int          { panic(noAVX2) }
func selectClearAVX2(dst *uint32, bitmap *uint64, n int, first uint32) int { panic(noAVX2) }
func addAVX2(dst, a, b *int64, n int) bool                                 { panic(noAVX2) }
func subAVX2(dst, a, b *int64, n int) bool                                 { panic(noAVX2) }
func mul32AVX2(dst, a, b *int64, n int) bool                               { panic(noAVX2) }
func minMaxAVX2(lanes *[8]int64, words *int64, n int)                      { panic(noAVX2) }
func sumAVX2(lanes *[8]int64, words *int64, n int)                         { panic(noAVX2) }
func widenUint8AVX2(dst *int64, src *uint8, n int, base int64)             { panic(noAVX2) }
func widenUint16AVX2(dst *int64, src *uint16, n int, base int64)           { panic(noAVX2) }
func widenUint32AVX2(dst *int64, src *uint32, n int, base int64)           { panic(noAVX2) }
func widenInt32AVX2(dst *int64, src *int32, n int, base int64)             { panic(noAVX2) }
func widenCodes8AVX2(dst *uint32, src *uint8, n int)                       { panic(noAVX2) }
func widenCodes16AVX2(dst *uint32, src *uint16, n int)                     { panic(noAVX2) }
func addDigitsAVX2(*uint64, *int64, int, int64, uint64, uint64)            { panic(noAVX2) }
func distancesAVX2(dst *uint32, words *int64, n int, base int64)           { panic(noAVX2) }
func computeFloatsAVX2(dst, a, b *float64, n int, op Operator)             { panic(noAVX2) }
func applyAVX2(dst, src *float64, n int, f Function)                       { panic(noAVX2) }
func magnitudesWithinAVX2(floats *float64, n int, lo, hi float64) bool     { panic(noAVX2) }
func floatKeysAVX2(dst *int64, floats *float64, n int)                     { panic(noAVX2) }
func toFloatsAVX2(dst *float64, words *int64, n int) bool                  { panic(noAVX2) }
func containsAVX2(*int64, *string, int, *[maxPartBytes]byte, int) int      { panic(noAVX2) }
func pickAscendingAVX2(_, _ unsafe.Pointer, _ *uint32, _ int, _ uintptr)   { panic(noAVX2) }
func totalLengthAVX2(texts *string, n int) int                             { panic(noAVX2) }
func endsAVX2(*int32, *string, int, *byte) (bool, bool)                    { panic(noAVX2) }
func concatenateAVX2(*byte, *int32, *byte, int, int, *uint32, int) int     { panic(noAVX2) }
func flipCaseAVX2(dst, text *byte, n int, first byte) bool                 { panic(noAVX2) }
