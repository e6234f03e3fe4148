//go:build !purego

#include "textflag.h"

// A prefetch never faults, so the addresses need no checks.
TEXT ·PrefetchStrings(SB), NOSPLIT, $0-32
	MOVQ strings_base+0(FP), SI
	MOVQ strings_len+8(FP), CX
	MOVQ offset+24(FP), DX
	JMP  test

loop:
	MOVQ       (SI), AX
	MOVQ       8(SI), BX
	PREFETCHT0 (AX)(DX*1)
	PREFETCHT0 -1(AX)(BX*1)
	ADDQ       $16, SI

test:
	DECQ CX
	JGE  loop
	RET

TEXT ·PrefetchRows(SB), NOSPLIT, $0-40
	MOVQ array+0(FP), DI
	MOVQ width+8(FP), DX
	MOVQ rows_base+16(FP), SI
	MOVQ rows_len+24(FP), CX
	JMP  test

loop:
	MOVL       (SI), AX
	IMULQ      DX, AX
	PREFETCHT1 (DI)(AX*1)
	ADDQ       $4, SI

test:
	DECQ CX
	JGE  loop
	RET
