//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define LOAD(i, length, x) \
	MOVBLZX i(SI), length     \
	MOVQ    (DX)(length*8), x \
	MOVBLZX symbolTable_lengths(DX)(length*1), length

#define STORE(i, length, x) \
	MOVQ x, (DI) \
	ADDQ length, DI

#define EIGHT(STEP) \
	STEP(0, AX, X0); STEP(1, BX, X1); STEP(2, CX, X2); STEP(3, R8, X3); \
	STEP(4, R9, X4); STEP(5, R10, X5); STEP(6, R11, X6); STEP(7, R12, X7)

// func decodeSymbols(dst *byte, room int, codes *byte, count int, table *symbolTable) (written, read int)
TEXT ·decodeSymbols(SB), NOSPLIT, $0-56
	MOVQ    dst+0(FP), DI
	MOVQ    room+8(FP), R13
	LEAQ    -64(DI)(R13*1), R13
	MOVQ    codes+16(FP), SI
	MOVQ    count+24(FP), R14
	LEAQ    -9(SI)(R14*1), R14 // the eighth code may be an escape
	MOVQ    table+32(FP), DX
	PCMPEQB X8, X8

group:
	CMPQ     SI, R14
	JGT      done
	CMPQ     DI, R13
	JGT      done
	MOVQ     (SI), X0
	PCMPEQB  X8, X0
	PMOVMSKB X0, AX
	TESTL    AX, AX
	JNZ      single

	// All are loaded first, since a load may wait until the earlier stores know their addresses.
	EIGHT(LOAD)
	EIGHT(STORE)
	ADDQ $8, SI
	JMP  group

single:
	CMPB (SI), $const_escape
	JEQ  escaped
	LOAD(0, AX, X0)
	STORE(0, AX, X0)
	INCQ SI
	JMP  single

escaped:
	MOVBLZX 1(SI), AX
	MOVB    AX, (DI)
	INCQ    DI
	ADDQ    $2, SI
	JMP     group

done:
	SUBQ dst+0(FP), DI
	MOVQ DI, written+40(FP)
	SUBQ codes+16(FP), SI
	MOVQ SI, read+48(FP)
	RET
