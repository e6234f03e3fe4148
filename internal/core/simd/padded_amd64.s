//go:build !purego

#include "textflag.h"

// A LOAD leaves an entry in a register. The STORE after it replaces that by where the entry ends, which R15 keeps count of.
#define LOAD_WORD(row, r, x) \
	MOVL (4*row)(SI), r; \
	MOVQ (DX)(r*8), r

#define STORE_WORD(row, r, x) \
	MOVQ r, (DI)(R15*1); \
	SHRQ $56, r; \
	ADDQ r, R15; \
	MOVL R15, r

#define LOAD_TWO_WORDS(row, r, x) \
	MOVL (4*row)(SI), r; \
	ADDQ r, r; \
	VMOVDQU (DX)(r*8), x; \
	MOVBLZX 15(DX)(r*8), r

#define STORE_TWO_WORDS(row, r, x) \
	VMOVDQU x, (DI)(R15*1); \
	ADDQ r, R15; \
	MOVL R15, r

#define STORE_END(row, r, x) MOVL r, (4*row)(R14)

#define EIGHT(STEP) \
	STEP(0, AX, X0); STEP(1, BX, X1); STEP(2, R8, X2); STEP(3, R9, X3); \
	STEP(4, R10, X4); STEP(5, R11, X5); STEP(6, R12, X6); STEP(7, R13, X7)

// The steps are not mixed, which would take up to three times as long: a load may wait until all earlier stores know their
// addresses, and stores that alternate between two cache lines are not combined.
#define BLOCK(LOAD, STORE) \
	VPMAXUD (SI), Y8, Y0; \
	VPXOR Y8, Y0, Y0; \
	VPTEST Y0, Y0; \
	JNZ stop; \
	EIGHT(LOAD); \
	EIGHT(STORE); \
	EIGHT(STORE_END); \
	ADDQ $32, SI; \
	ADDQ $32, R14; \
	ADDQ $8, CX

TEXT ·concatenateAVX2(SB), NOSPLIT, $0-64
	MOVQ dst+0(FP), DI
	MOVQ ends+8(FP), R14
	MOVQ entries+16(FP), DX
	VMOVQ last+32(FP), X8
	VPBROADCASTD X8, Y8
	MOVQ index+40(FP), SI
	XORQ R15, R15
	XORQ CX, CX
	CMPQ width+24(FP), $8
	JNE twoWords

oneWord:
	BLOCK(LOAD_WORD, STORE_WORD)
	CMPQ CX, n+48(FP)
	JB oneWord
	JMP stop

twoWords:
	BLOCK(LOAD_TWO_WORDS, STORE_TWO_WORDS)
	CMPQ CX, n+48(FP)
	JB twoWords

stop:
	MOVQ CX, done+56(FP)
	VZEROUPPER
	RET
