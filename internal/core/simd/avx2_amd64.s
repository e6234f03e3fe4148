//go:build !purego

#include "textflag.h"

// Throughout, AX is the row, CX the number of rows and DI the output.

// AHEAD is how many bytes early a stored column is fetched. The processor itself stops at the end of each page.
#define AHEAD 2048

#define BROADCAST(value, x, y) \
	MOVQ value, R8; \
	VMOVQ R8, x; \
	VPBROADCASTQ x, y

// A selection counts its rows in BX and keeps the number of the block's first row in each lane of Y6.
#define START_SELECTION \
	XORQ AX, AX; \
	XORQ BX, BX; \
	LEAQ ·setBits(SB), R11; \
	VPXOR Y6, Y6, Y6; \
	BROADCAST($0x0000000800000008, X7, Y7)

// APPEND_SELECTED takes the masks of eight rows in Y0 and Y1, inverted by R10. It always stores eight
// row numbers, which fit because no more rows are selected than read.
#define APPEND_SELECTED \
	VMOVMSKPD Y0, R8; \
	VMOVMSKPD Y1, R9; \
	SHLL $4, R9; \
	ORL R9, R8; \
	XORL R10, R8; \
	APPEND_MASK

// APPEND_MASK takes the mask in R8.
#define APPEND_MASK \
	VPMOVZXBD (R11)(R8*8), Y0; \
	VPADDD Y6, Y0, Y0; \
	VMOVDQU Y0, (DI)(BX*4); \
	POPCNTL R8, R8; \
	ADDQ R8, BX; \
	VPADDD Y7, Y6, Y6; \
	ADDQ $8, AX; \
	CMPQ AX, CX

#define STORE_WIDENED \
	VPADDQ Y2, Y0, Y0; \
	VPADDQ Y2, Y1, Y1; \
	VMOVDQU Y0, (DI)(AX*8); \
	VMOVDQU Y1, 32(DI)(AX*8); \
	ADDQ $8, AX; \
	CMPQ AX, CX

// A row is out of range if word-lo > span, unsigned. Flipping both sign bits makes that a signed comparison.
TEXT ·selectRangeAVX2(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ words+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ lo+24(FP), R9
	MOVQ span+32(FP), R10
	BTCQ $63, R9
	BTCQ $63, R10
	BROADCAST(R9, X2, Y2)
	BROADCAST(R10, X3, Y3)
	MOVQ $0xff, R10
	START_SELECTION

loop:
	VMOVDQU (SI)(AX*8), Y0
	VMOVDQU 32(SI)(AX*8), Y1
	VPSUBQ Y2, Y0, Y0
	VPSUBQ Y2, Y1, Y1
	VPCMPGTQ Y3, Y0, Y0
	VPCMPGTQ Y3, Y1, Y1
	APPEND_SELECTED
	JB loop
	MOVQ BX, ret+40(FP)
	VZEROUPPER
	RET

TEXT ·selectClearAVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ bitmap+8(FP), SI
	MOVQ n+16(FP), CX
	START_SELECTION
	MOVL first+24(FP), R8
	VMOVQ R8, X6
	VPBROADCASTD X6, Y6

loop:
	MOVBLZX (SI), R8
	INCQ SI
	XORL $0xff, R8
	APPEND_MASK
	JB loop
	MOVQ BX, ret+32(FP)
	VZEROUPPER
	RET

// DISTANCES leaves the low 32 bits of eight words' distances from lo in Y0, the places of their 32 bits of the bitmap in Y1, and
// which of them are in range in Y4. The rows are in the order 0 1 4 5 2 3 6 7.
#define DISTANCES \
	VMOVDQU (SI)(AX*8), Y0; \
	VMOVDQU 32(SI)(AX*8), Y1; \
	VPSUBQ Y2, Y0, Y0; \
	VPSUBQ Y2, Y1, Y1; \
	VPCMPGTQ Y0, Y3, Y4; \
	VPCMPGTQ Y1, Y3, Y5; \
	VSHUFPS $0x88, Y1, Y0, Y0; \
	VSHUFPS $0x88, Y5, Y4, Y4; \
	VPSRLD $5, Y0, Y1

// STORE_MISSES takes each row's 32 bits of the bitmap in Y5.
#define STORE_MISSES \
	VPANDN Y8, Y0, Y0; \
	VPSLLVD Y0, Y5, Y5; \
	VPERMQ $0xd8, Y5, Y5; \
	VMOVMSKPS Y5, R8; \
	NOTL R8; \
	MOVB R8, (DI); \
	INCQ DI; \
	ADDQ $8, AX; \
	CMPQ AX, CX

// A gather is slow. So while eight rows lie within 256 bits of the bitmap, as clustered keys do, it loads those at once.
TEXT ·missesInBitmapAVX2(SB), NOSPLIT, $0-56
	MOVQ misses+0(FP), DI
	MOVQ words+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ lo+24(FP), R9
	MOVQ span+32(FP), R10
	MOVQ bitmap+40(FP), DX
	MOVQ lastWindow+48(FP), R11
	MOVQ R9, BX
	INCQ R10
	BTCQ $63, R9
	BTCQ $63, R10
	BROADCAST(R9, X2, Y2)
	BROADCAST(R10, X3, Y3)
	BROADCAST($0x0000001f0000001f, X8, Y8)
	BROADCAST($0xfffffff8fffffff8, X7, Y7)
	XORQ AX, AX
	TESTQ R11, R11
	JLT scattered

clustered:
	DISTANCES
	MOVQ (SI)(AX*8), R8
	SUBQ BX, R8
	SHRQ $5, R8
	CMPQ R8, R11
	CMOVQHI R11, R8
	VMOVD R8, X6
	VPBROADCASTD X6, Y6
	VPSUBD Y6, Y1, Y1
	VPAND Y4, Y1, Y1
	VPTEST Y7, Y1
	JNZ scattered
	VPERMD (DX)(R8*4), Y1, Y5
	VPAND Y4, Y5, Y5
	STORE_MISSES
	JB clustered
	VZEROUPPER
	RET

scattered:
	DISTANCES
	VPXOR Y5, Y5, Y5
	VPGATHERDD Y4, (DX)(Y1*4), Y5
	STORE_MISSES
	JB scattered
	VZEROUPPER
	RET

TEXT ·selectLessAVX2(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVQ n+24(FP), CX
	MOVQ invert+32(FP), R10
	START_SELECTION

loop:
	VMOVDQU (DX)(AX*8), Y0
	VMOVDQU 32(DX)(AX*8), Y1
	VPCMPGTQ (SI)(AX*8), Y0, Y0
	VPCMPGTQ 32(SI)(AX*8), Y1, Y1
	APPEND_SELECTED
	JB loop
	MOVQ BX, ret+40(FP)
	VZEROUPPER
	RET

TEXT ·selectEqualAVX2(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVQ n+24(FP), CX
	MOVQ invert+32(FP), R10
	START_SELECTION

loop:
	VMOVDQU (DX)(AX*8), Y0
	VMOVDQU 32(DX)(AX*8), Y1
	VPCMPEQQ (SI)(AX*8), Y0, Y0
	VPCMPEQQ 32(SI)(AX*8), Y1, Y1
	APPEND_SELECTED
	JB loop
	MOVQ BX, ret+40(FP)
	VZEROUPPER
	RET

// The sign bits of Y5 gather the overflows.
TEXT ·addAVX2(SB), NOSPLIT, $0-33
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVQ n+24(FP), CX
	XORQ AX, AX
	VPXOR Y5, Y5, Y5

loop:
	VMOVDQU (SI)(AX*8), Y0
	VMOVDQU (DX)(AX*8), Y1
	VPADDQ Y1, Y0, Y2
	VPXOR Y2, Y0, Y0
	VPXOR Y2, Y1, Y1
	VPAND Y1, Y0, Y0
	VPOR Y0, Y5, Y5
	VMOVDQU Y2, (DI)(AX*8)
	ADDQ $4, AX
	CMPQ AX, CX
	JB loop
	VMOVMSKPD Y5, AX
	TESTL AX, AX
	SETEQ ret+32(FP)
	VZEROUPPER
	RET

TEXT ·subAVX2(SB), NOSPLIT, $0-33
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVQ n+24(FP), CX
	XORQ AX, AX
	VPXOR Y5, Y5, Y5

loop:
	VMOVDQU (SI)(AX*8), Y0
	VMOVDQU (DX)(AX*8), Y1
	VPSUBQ Y1, Y0, Y2
	VPXOR Y0, Y1, Y1
	VPXOR Y2, Y0, Y0
	VPAND Y1, Y0, Y0
	VPOR Y0, Y5, Y5
	VMOVDQU Y2, (DI)(AX*8)
	ADDQ $4, AX
	CMPQ AX, CX
	JB loop
	VMOVMSKPD Y5, AX
	TESTL AX, AX
	SETEQ ret+32(FP)
	VZEROUPPER
	RET

// A factor fits 32 bits if adding 2^31 leaves its upper half clear.
TEXT ·mul32AVX2(SB), NOSPLIT, $0-33
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVQ n+24(FP), CX
	XORQ AX, AX
	VPXOR Y5, Y5, Y5
	BROADCAST($0x80000000, X4, Y4)

loop:
	VMOVDQU (SI)(AX*8), Y0
	VMOVDQU (DX)(AX*8), Y1
	VPMULDQ Y1, Y0, Y2
	VPADDQ Y4, Y0, Y0
	VPADDQ Y4, Y1, Y1
	VPOR Y1, Y0, Y0
	VPOR Y0, Y5, Y5
	VMOVDQU Y2, (DI)(AX*8)
	ADDQ $4, AX
	CMPQ AX, CX
	JB loop
	VPSRLQ $32, Y5, Y5
	VPTEST Y5, Y5
	SETEQ ret+32(FP)
	VZEROUPPER
	RET

// Ordering each pair of rows first halves the work that waits on the running bounds.
TEXT ·minMaxAVX2(SB), NOSPLIT, $0-24
	MOVQ lanes+0(FP), DI
	MOVQ words+8(FP), SI
	MOVQ n+16(FP), CX
	XORQ AX, AX
	VMOVDQU (SI), Y4
	VMOVDQA Y4, Y5

loop:
	VMOVDQU (SI)(AX*8), Y0
	VMOVDQU 32(SI)(AX*8), Y1
	VPCMPGTQ Y1, Y0, Y2
	VBLENDVPD Y2, Y1, Y0, Y6
	VBLENDVPD Y2, Y0, Y1, Y7
	VPCMPGTQ Y6, Y4, Y2
	VPCMPGTQ Y5, Y7, Y3
	VBLENDVPD Y2, Y6, Y4, Y4
	VBLENDVPD Y3, Y7, Y5, Y5
	ADDQ $8, AX
	CMPQ AX, CX
	JB loop
	VMOVDQU Y4, (DI)
	VMOVDQU Y5, 32(DI)
	VZEROUPPER
	RET

TEXT ·sumAVX2(SB), NOSPLIT, $0-24
	MOVQ lanes+0(FP), DI
	MOVQ words+8(FP), SI
	MOVQ n+16(FP), CX
	XORQ AX, AX
	VPXOR Y4, Y4, Y4
	VPXOR Y5, Y5, Y5
	BROADCAST($(1<<50), X3, Y3)
	PCALIGN $64

loop:
	VPADDQ (SI)(AX*8), Y3, Y0
	VPADDQ 32(SI)(AX*8), Y3, Y1
	VPADDQ Y0, Y1, Y2
	VPOR Y0, Y1, Y1
	VPADDQ Y2, Y4, Y4
	VPOR Y1, Y5, Y5
	ADDQ $8, AX
	CMPQ AX, CX
	JB loop
	VMOVDQU Y4, (DI)
	VMOVDQU Y5, 32(DI)
	VZEROUPPER
	RET

TEXT ·widenUint8AVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	VPBROADCASTQ base+24(FP), Y2
	XORQ AX, AX

loop:
	VPMOVZXBQ (SI)(AX*1), Y0
	VPMOVZXBQ 4(SI)(AX*1), Y1
	STORE_WIDENED
	JB loop
	VZEROUPPER
	RET

TEXT ·widenUint16AVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	VPBROADCASTQ base+24(FP), Y2
	XORQ AX, AX

loop:
	PREFETCHT0 AHEAD(SI)(AX*2)
	VPMOVZXWQ (SI)(AX*2), Y0
	VPMOVZXWQ 8(SI)(AX*2), Y1
	STORE_WIDENED
	JB loop
	VZEROUPPER
	RET

TEXT ·widenUint32AVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	VPBROADCASTQ base+24(FP), Y2
	XORQ AX, AX

loop:
	PREFETCHT0 AHEAD(SI)(AX*4)
	VPMOVZXDQ (SI)(AX*4), Y0
	VPMOVZXDQ 16(SI)(AX*4), Y1
	STORE_WIDENED
	JB loop
	VZEROUPPER
	RET

TEXT ·widenInt32AVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	VPBROADCASTQ base+24(FP), Y2
	XORQ AX, AX

loop:
	VPMOVSXDQ (SI)(AX*4), Y0
	VPMOVSXDQ 16(SI)(AX*4), Y1
	STORE_WIDENED
	JB loop
	VZEROUPPER
	RET

TEXT ·widenCodes8AVX2(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	XORQ AX, AX

loop:
	VPMOVZXBD (SI)(AX*1), Y0
	VMOVDQU Y0, (DI)(AX*4)
	ADDQ $8, AX
	CMPQ AX, CX
	JB loop
	VZEROUPPER
	RET

TEXT ·widenCodes16AVX2(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	XORQ AX, AX

loop:
	VPMOVZXWD (SI)(AX*2), Y0
	VMOVDQU Y0, (DI)(AX*4)
	ADDQ $8, AX
	CMPQ AX, CX
	JB loop
	VZEROUPPER
	RET
