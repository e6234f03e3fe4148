//go:build !purego

#include "textflag.h"

// AVX2 compares only signed words, so the distance and the span have their sign bits flipped. It multiplies only halves of words,
// so the product is made of three.
TEXT ·addDigitsAVX2(SB), NOSPLIT, $0-48
	MOVQ codes+0(FP), DI
	MOVQ words+8(FP), SI
	MOVQ n+16(FP), CX
	VPBROADCASTQ base+24(FP), Y4
	VPBROADCASTQ span+32(FP), Y5
	VPBROADCASTQ stride+40(FP), Y6
	VPSRLQ $32, Y6, Y7
	VPCMPEQQ Y8, Y8, Y8
	VPSLLQ $63, Y8, Y9
	VPXOR Y9, Y5, Y10
	XORQ AX, AX

loop:
	VMOVDQU (SI)(AX*8), Y0
	VPSUBQ Y4, Y0, Y0
	VPXOR Y9, Y0, Y1
	VPCMPGTQ Y10, Y1, Y1
	VBLENDVPD Y1, Y5, Y0, Y0
	VPSUBQ Y8, Y0, Y0
	VPSRLQ $32, Y0, Y1
	VPMULUDQ Y6, Y1, Y1
	VPMULUDQ Y7, Y0, Y2
	VPMULUDQ Y6, Y0, Y0
	VPADDQ Y2, Y1, Y1
	VPSLLQ $32, Y1, Y1
	VPADDQ (DI)(AX*8), Y0, Y0
	VPADDQ Y1, Y0, Y0
	VMOVDQU Y0, (DI)(AX*8)
	ADDQ $4, AX
	CMPQ AX, CX
	JB loop
	VZEROUPPER
	RET

TEXT ·distancesAVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ words+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ base+24(FP), AX
	VMOVQ AX, X2
	VPBROADCASTD X2, Y2
	XORQ AX, AX

loop:
	VMOVDQU (SI)(AX*8), Y0
	VSHUFPS $0x88, 32(SI)(AX*8), Y0, Y0
	VPERMQ $0xd8, Y0, Y0
	VPSUBD Y2, Y0, Y0
	VMOVDQU Y0, (DI)(AX*4)
	ADDQ $8, AX
	CMPQ AX, CX
	JB loop
	VZEROUPPER
	RET
