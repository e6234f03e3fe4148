package simd

import "unsafe"

// PickAscending sets dst[i] to values[rows[i]-rows[0]], for rows that ascend strictly. It is quickest where they have few gaps.
func PickAscending[T int64 | uint32](dst, values []T, rows []uint32) {
	rows = rows[:len(dst)]
	done := blocks(len(dst))
	if done > 0 {
		_ = values[rows[done-1]-rows[0]]
		pickAscendingAVX2(unsafe.Pointer(&dst[0]), unsafe.Pointer(&values[0]), &rows[0], done, unsafe.Sizeof(dst[0]))
	}
	for i := done; i < len(dst); i++ {
		dst[i] = values[rows[i]-rows[0]]
	}
}
