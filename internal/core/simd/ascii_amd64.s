//go:build !purego

#include "textflag.h"

#define BROADCAST_BYTE(value, x, y) \
	MOVL value, R8; \
	VMOVQ R8, x; \
	VPBROADCASTB x, y

// Adding Y1 takes the first letter to -128, so that one signed comparison finds all 26.
TEXT ·flipCaseAVX2(SB), NOSPLIT, $0-33
	MOVQ dst+0(FP), DI
	MOVQ text+8(FP), SI
	MOVQ n+16(FP), CX
	MOVBLZX first+24(FP), BX
	MOVL $0x80, AX
	SUBL BX, AX
	BROADCAST_BYTE(AX, X1, Y1)
	BROADCAST_BYTE($(26-128), X2, Y2)
	BROADCAST_BYTE($0x20, X3, Y3)
	VPXOR Y4, Y4, Y4
	XORQ AX, AX

loop:
	VMOVDQU (SI)(AX*1), Y0
	VPOR Y0, Y4, Y4
	VPADDB Y1, Y0, Y5
	VPCMPGTB Y5, Y2, Y5
	VPAND Y3, Y5, Y5
	VPXOR Y5, Y0, Y0
	VMOVDQU Y0, (DI)(AX*1)
	ADDQ $32, AX
	CMPQ AX, CX
	JB loop
	VPMOVMSKB Y4, AX
	TESTL AX, AX
	SETEQ allASCII+32(FP)
	VZEROUPPER
	RET
