//go:build !amd64 || purego

package encoding

func unpackGroups([]int64, []byte, *frame, int64, int) int { return 0 }
func unpackCodeGroups([]uint32, []byte, int) int           { return 0 }
func divideGroups([]int64, float64, bool) int              { return 0 }

func gatherGroups[T int64 | uint32]([]T, []byte, Span, *frame, int64) int { return 0 }

func (t *symbolTable) decodeGroups(_, _ []byte) (written, read int) { return 0, 0 }
