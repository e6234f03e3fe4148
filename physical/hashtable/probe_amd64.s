//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// AHEAD is how many hashes early a bucket is fetched.
#define AHEAD 24

TEXT ·probe(SB), NOSPLIT, $8-96
	MOVQ x+0(FP), AX
	MOVQ hashIndex_buckets(AX), R8
	MOVQ hashIndex_hashes(AX), R9
	MOVQ hashIndex_shift(AX), CX
	MOVQ hashes_base+8(FP), SI
	MOVQ hashes_len+16(FP), AX
	SUBQ $AHEAD, AX
	MOVQ AX, lastAhead-8(SP)
	MOVQ groups_base+32(FP), DI
	MOVQ $const_lowBits, R10
	MOVQ $const_highBits, R11
	MOVQ $const_lastSlot, R12
	XORL BX, BX

candidate:
	CMPQ       BX, lastAhead-8(SP)
	JGE        fetched
	MOVQ       (8*AHEAD)(SI)(BX*8), AX
	SHRQ       CX, AX
	SHLQ       $5, AX
	PREFETCHT0 (R8)(AX*1)

fetched:
	MOVQ    (SI)(BX*8), AX
	SHRQ    CX, AX
	SHLQ    $5, AX
	ADDQ    R8, AX               // the bucket
	MOVBLZX 3(SI)(BX*8), DX
	ORL     $0x80, DX
	IMULQ   R10, DX              // the tag, in each byte
	MOVQ    (AX), R13
	XORQ    R13, DX
	ANDQ    R12, R13
	MOVQ    DX, R14
	SUBQ    R10, R14
	NOTQ    DX
	ANDQ    R14, DX
	ANDQ    R11, DX
	ORQ     R13, DX              // the candidates
	CMPQ    DX, $1
	SBBL    R13, R13             // Missing if there are none
	ORQ     R12, DX
	TZCNTQ  DX, DX               // which an older processor runs as the equivalent BSFQ
	SHRL    $3, DX
	MOVL    bucket_groups(AX)(DX*4), DX
	ORL     R13, DX
	MOVL    DX, (DI)(BX*4)
	NOTL    R13
	ANDL    R13, DX
	PREFETCHT0 (R9)(DX*8)
	INCQ    BX
	CMPQ    BX, groups_len+40(FP)
	JLT     candidate

	MOVQ unsure_base+56(FP), R8
	MOVL listsMissing+80(FP), R10
	MOVQ groups_len+40(FP), R11
	MOVL $-1, R12
	XORL BX, BX
	XORL CX, CX

verify:
	MOVL    (DI)(BX*4), AX
	XORL    DX, DX
	XORL    R13, R13
	TESTL   AX, AX
	CMOVLPL AX, DX
	MOVQ    (R9)(DX*8), DX
	CMPQ    DX, (SI)(BX*8)
	SETNE   R13
	MOVL    AX, DX
	CMOVLNE R12, DX
	MOVL    DX, (DI)(BX*4)
	TESTL   AX, AX
	CMOVLMI R10, R13
	MOVL    BX, (R8)(CX*4)
	ADDQ    R13, CX
	INCQ    BX
	CMPQ    BX, R11
	JLT     verify

	MOVQ CX, n+88(FP)
	RET
