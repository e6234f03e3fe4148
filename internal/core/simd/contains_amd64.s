//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define PAGE 4096

// It tests 32 places at a time for the part's first and last byte, and compares the whole part only where both match. That reads
// up to 31 bytes past a text. So it stops before a text that ends so near the end of a page, and before a long one.
TEXT ·containsAVX2(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ texts+8(FP), BX
	MOVQ part+24(FP), AX
	MOVQ size+32(FP), CX
	VMOVDQU (AX), Y3
	VPBROADCASTB (AX), Y1
	VPBROADCASTB -1(AX)(CX*1), Y2
	MOVQ $-1, R11
	SHLQ CX, R11 // the bytes past the part, which need not match
	XORQ AX, AX

text:
	MOVQ (BX), SI
	MOVQ 8(BX), R8
	MOVQ $0, (DI)(AX*8)
	LEAQ -1(SI)(R8*1), R9
	SUBQ CX, R8 // the last place at which the part can start
	JLT next
	CMPQ R8, $const_maxSearchedBytes
	JGT stop
	ANDL $(PAGE-1), R9
	CMPL R9, $(PAGE-32)
	JGE stop

block:
	VPCMPEQB (SI), Y1, Y0
	VPCMPEQB -1(SI)(CX*1), Y2, Y4
	VPAND Y4, Y0, Y0
	VPMOVMSKB Y0, DX
	TESTL DX, DX
	JNZ candidate

advance:
	ADDQ $32, SI
	SUBQ $32, R8
	JGE block

next:
	ADDQ $16, BX
	INCQ AX
	CMPQ AX, n+16(FP)
	JLT text

stop:
	MOVQ AX, done+40(FP)
	VZEROUPPER
	RET

candidate:
	TZCNTL DX, R9
	CMPQ R9, R8
	JGT next
	VPCMPEQB (SI)(R9*1), Y3, Y0
	VPMOVMSKB Y0, R10
	ORL R11, R10
	INCL R10
	JZ found
	BLSRL DX, DX
	JNZ candidate
	JMP advance

found:
	MOVQ $1, (DI)(AX*8)
	JMP next
