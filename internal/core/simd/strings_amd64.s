//go:build !purego

#include "textflag.h"

// A string is an address and a length, so a register holds two.

TEXT ·totalLengthAVX2(SB), NOSPLIT, $0-24
	MOVQ texts+0(FP), SI
	MOVQ n+8(FP), CX
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1

loop:
	VPADDQ (SI), Y0, Y0
	VPADDQ 32(SI), Y1, Y1
	VPADDQ 64(SI), Y0, Y0
	VPADDQ 96(SI), Y1, Y1
	ADDQ $128, SI
	SUBQ $8, CX
	JNZ loop
	VPADDQ Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPADDQ X1, X0, X0
	VPEXTRQ $1, X0, AX
	MOVQ AX, ret+16(FP)
	VZEROUPPER
	RET

// PAIR loads a string and the fourth after it, and makes their addresses distances from the first byte.
#define PAIR(at, x, y) \
	VMOVDQU at(SI), x; \
	VINSERTI128 $1, (at+64)(SI), y, y; \
	VPSUBQ Y8, y, y

// Y6 has the length so far in each lane, and Y7 gathers the bits in which a string's distance is not that length. Y10
// gathers the bits of the ends, one of which is negative if they overflow.
TEXT ·endsAVX2(SB), NOSPLIT, $0-34
	MOVQ ends+0(FP), DI
	MOVQ texts+8(FP), SI
	MOVQ n+16(FP), CX
	VMOVQ first+24(FP), X8
	VINSERTI128 $1, X8, Y8, Y8
	VPXOR Y6, Y6, Y6
	VPXOR Y7, Y7, Y7
	VPXOR Y9, Y9, Y9
	VPXOR Y10, Y10, Y10

loop:
	PAIR(0, X0, Y0)
	PAIR(16, X1, Y1)
	PAIR(32, X2, Y2)
	PAIR(48, X3, Y3)

	// The low halves of eight distances go to Y0, their high halves to Y1, and the lengths to Y2.
	VPUNPCKLDQ Y1, Y0, Y4
	VPUNPCKLDQ Y3, Y2, Y5
	VPUNPCKHDQ Y1, Y0, Y1
	VPUNPCKHDQ Y3, Y2, Y3
	VPUNPCKLQDQ Y3, Y1, Y2
	VPUNPCKLQDQ Y5, Y4, Y0
	VPUNPCKHQDQ Y5, Y4, Y1

	// The running sum goes to Y3: within each half of the register, and then across.
	VPSLLDQ $4, Y2, Y3
	VPADDD Y2, Y3, Y3
	VPSLLDQ $8, Y3, Y4
	VPADDD Y4, Y3, Y3
	VPSHUFD $0xff, Y3, Y4
	VPERM2I128 $0x08, Y4, Y4, Y5
	VPADDD Y5, Y3, Y3
	VPADDD Y6, Y3, Y3
	VMOVDQU Y3, (DI)
	VPOR Y3, Y10, Y10
	VPERM2I128 $0x01, Y4, Y4, Y5
	VPADDD Y4, Y5, Y5
	VPADDD Y5, Y6, Y6

	// An empty string may lie anywhere.
	VPADDD Y2, Y0, Y0
	VPXOR Y3, Y0, Y0
	VPOR Y1, Y0, Y0
	VPCMPEQD Y9, Y2, Y2
	VPANDN Y0, Y2, Y0
	VPOR Y0, Y7, Y7
	ADDQ $128, SI
	ADDQ $32, DI
	SUBQ $8, CX
	JNZ loop
	VPTEST Y7, Y7
	SETEQ adjoin+32(FP)
	VTESTPS Y10, Y10
	SETEQ fits+33(FP)
	VZEROUPPER
	RET
