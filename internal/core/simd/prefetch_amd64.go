//go:build !purego

package simd

import "unsafe"

// PrefetchStrings starts to load the byte at an offset of each string, and its last, without waiting for them.
//
//go:noescape
func PrefetchStrings(strings []string, offset int)

// PrefetchRows starts to load the given rows of an array whose rows are width bytes long.
//
//go:noescape
func PrefetchRows(array unsafe.Pointer, width uintptr, rows []uint32)
