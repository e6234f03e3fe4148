//go:build !purego

#include "textflag.h"

// IF_NO_GAP leaves the first of eight rows in AX, and jumps if the others follow it one by one.
#define IF_NO_GAP(label) \
	MOVL (BX), AX; \
	MOVL 28(BX), DX; \
	SUBL AX, DX; \
	CMPL DX, $7; \
	JEQ label

#define NEXT_OR_RETURN(size, loop) \
	ADDQ $(8*size), DI; \
	ADDQ $32, BX; \
	SUBQ $8, CX; \
	JNZ loop; \
	VZEROUPPER; \
	RET

TEXT ·pickAscendingAVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ values+8(FP), SI
	MOVQ rows+16(FP), BX
	MOVQ n+24(FP), CX
	MOVQ size+32(FP), DX
	MOVL (BX), AX
	IMULQ DX, AX
	SUBQ AX, SI // where row 0 would be
	CMPQ DX, $4
	JEQ codes

words:
	IF_NO_GAP(copyWords)
	VMOVDQU (BX), X2
	VMOVDQU 16(BX), X3
	VPCMPEQD Y4, Y4, Y4
	VPCMPEQD Y5, Y5, Y5
	VPGATHERDQ Y4, (SI)(X2*8), Y0
	VPGATHERDQ Y5, (SI)(X3*8), Y1
	JMP storeWords

copyWords:
	VMOVDQU (SI)(AX*8), Y0
	VMOVDQU 32(SI)(AX*8), Y1

storeWords:
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	NEXT_OR_RETURN(8, words)

codes:
	IF_NO_GAP(copyCodes)
	VMOVDQU (BX), Y2
	VPCMPEQD Y4, Y4, Y4
	VPGATHERDD Y4, (SI)(Y2*4), Y0
	JMP storeCodes

copyCodes:
	VMOVDQU (SI)(AX*4), Y0

storeCodes:
	VMOVDQU Y0, (DI)
	NEXT_OR_RETURN(4, codes)
