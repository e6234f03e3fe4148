//go:build !amd64 || purego

package simd

import "unsafe"

// PrefetchStrings does nothing without assembly.
func PrefetchStrings([]string, int) {}

// PrefetchRows does nothing here.
func PrefetchRows(unsafe.Pointer, uintptr, []uint32) {}
