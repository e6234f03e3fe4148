//go:build !purego

#include "textflag.h"

// AHEAD is how many bytes early a chunk is fetched. The processor itself stops at the end of each page.
#define AHEAD 2048

// SPREAD moves the packed deltas of two registers into the lanes of Y0 and Y1.
#define SPREAD(first, second) \
	VPSHUFB Y2, first, Y0  \
	VPSHUFB Y3, second, Y1 \
	VPSRLVQ Y4, Y0, Y0     \
	VPSRLVQ Y5, Y1, Y1     \
	VPAND   Y6, Y0, Y0     \
	VPAND   Y6, Y1, Y1

// DELTAS leaves the eight deltas at SI in Y0 and Y1.
#define DELTAS \
	PREFETCHT0  AHEAD(SI)               \
	VMOVDQU     (SI), X0                \
	VINSERTI128 $1, (SI)(R8*1), Y0, Y0  \
	VMOVDQU     (SI)(R9*1), X1          \
	VINSERTI128 $1, (SI)(R10*1), Y1, Y1 \
	SPREAD(Y0, Y1)

// NARROW_DELTAS is DELTAS for eight that lie within 16 bytes.
#define NARROW_DELTAS \
	PREFETCHT0     AHEAD(SI) \
	VBROADCASTI128 (SI), Y11 \
	SPREAD(Y11, Y11)

// STORE adds the line in Y7, which rises by Y8 every four values, and moves on to the next group.
#define STORE \
	VPADDQ  Y7, Y0, Y0 \
	VPADDQ  Y8, Y7, Y7 \
	VPADDQ  Y7, Y1, Y1 \
	VPADDQ  Y8, Y7, Y7 \
	VMOVDQU Y0, (DI)   \
	VMOVDQU Y1, 32(DI) \
	ADDQ    CX, SI     \
	ADDQ    $64, DI

// MULTIPLY multiplies 32-bit lanes by the step, whose halves are in Y9 and Y10.
#define MULTIPLY(lanes) \
	VPMULUDQ Y10, lanes, Y11  \
	VPMULUDQ Y9, lanes, lanes \
	VPSLLQ   $32, Y11, Y11    \
	VPADDQ   Y11, lanes, lanes

// func unpackAVX2(dst *int64, src *byte, groups, width int, plan *wordPlan, line *[4]int64, slope, step int64)
TEXT ·unpackAVX2(SB), NOSPLIT, $0-64
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         groups+16(FP), DX
	MOVQ         width+24(FP), CX
	MOVQ         plan+32(FP), AX
	VMOVDQU      (AX), Y2
	VMOVDQU      32(AX), Y3
	VMOVDQU      64(AX), Y4
	VMOVDQU      96(AX), Y5
	MOVQ         136(AX), R8
	MOVQ         144(AX), R9
	MOVQ         152(AX), R10
	VPBROADCASTQ 160(AX), Y6
	MOVQ         line+40(FP), AX
	VMOVDQU      (AX), Y7
	MOVQ         slope+48(FP), AX
	VMOVQ        AX, X8
	VPBROADCASTQ X8, Y8
	MOVQ         step+56(FP), AX
	CMPQ         AX, $1
	JNE          stepped
	TESTQ        R10, R10
	JZ           narrowGroup
	PCALIGN      $64

group:
	DELTAS
	STORE
	DECQ DX
	JNZ  group
	VZEROUPPER
	RET
	PCALIGN $64

narrowGroup:
	NARROW_DELTAS
	STORE
	DECQ DX
	JNZ  narrowGroup
	VZEROUPPER
	RET

stepped:
	VMOVQ        AX, X9
	VPBROADCASTQ X9, Y9
	VPSRLQ       $32, Y9, Y10

steppedGroup:
	DELTAS
	MULTIPLY(Y0)
	MULTIPLY(Y1)
	STORE
	DECQ DX
	JNZ  steppedGroup
	VZEROUPPER
	RET

// func unpackCodesAVX2(dst *uint32, src *byte, groups, width int, plan *codePlan)
TEXT ·unpackCodesAVX2(SB), NOSPLIT, $0-40
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         groups+16(FP), DX
	MOVQ         width+24(FP), CX
	MOVQ         plan+32(FP), AX
	VMOVDQU      (AX), Y1
	VMOVDQU      32(AX), Y2
	VPBROADCASTD 64(AX), Y3

group:
	VBROADCASTI128 (SI), Y0
	VPSHUFB        Y1, Y0, Y0
	VPSRLVD        Y2, Y0, Y0
	VPAND          Y3, Y0, Y0
	VMOVDQU        Y0, (DI)
	ADDQ           CX, SI
	ADDQ           $32, DI
	DECQ           DX
	JNZ            group
	VZEROUPPER
	RET

// GATHER_SETUP loads the plan at AX. GATHER then leaves in Y0 the deltas of the eight rows at SI, from the bytes at BX, in
// 32-bit lanes. No load starts past the plan's limit.
#define GATHER_SETUP \
	VPBROADCASTD (AX), Y2          \
	VPBROADCASTD 4(AX), Y3         \
	VPBROADCASTD 8(AX), Y4         \
	VPBROADCASTD 12(AX), Y5        \
	VPCMPEQD     Y6, Y6, Y6        \
	VPSRLD       $29, Y6, Y6

#define GATHER \
	VPMULLD    (SI), Y2, Y1      \
	VPADDD     Y3, Y1, Y1        \
	VPSRLD     $3, Y1, Y12       \
	VPMINUD    Y5, Y12, Y12      \
	VPAND      Y6, Y1, Y1        \
	VPCMPEQD   Y13, Y13, Y13     \
	VPXOR      Y0, Y0, Y0        \
	VPGATHERDD Y13, (BX)(Y12*1), Y0 \
	VPSRLVD    Y1, Y0, Y0        \
	VPAND      Y4, Y0, Y0        \
	ADDQ       $32, SI

// func gatherAVX2(dst *int64, src *byte, offsets *uint32, groups int, plan *gatherPlan)
TEXT ·gatherAVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), BX
	MOVQ offsets+16(FP), SI
	MOVQ groups+24(FP), DX
	MOVQ plan+32(FP), AX
	GATHER_SETUP
	VPBROADCASTQ 16(AX), Y7
	VPBROADCASTQ 24(AX), Y9
	VPSRLQ       $32, Y9, Y10
	MOVQ         24(AX), CX

group:
	GATHER
	VEXTRACTI128 $1, Y0, X1
	VPMOVZXDQ    X0, Y0
	VPMOVZXDQ    X1, Y1
	CMPQ         CX, $1
	JEQ          store
	MULTIPLY(Y0)
	MULTIPLY(Y1)

store:
	VPADDQ  Y7, Y0, Y0
	VPADDQ  Y7, Y1, Y1
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	ADDQ    $64, DI
	DECQ    DX
	JNZ     group
	VZEROUPPER
	RET

// func gatherCodesAVX2(dst *uint32, src *byte, offsets *uint32, groups int, plan *gatherPlan)
TEXT ·gatherCodesAVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), BX
	MOVQ offsets+16(FP), SI
	MOVQ groups+24(FP), DX
	MOVQ plan+32(FP), AX
	GATHER_SETUP

group:
	GATHER
	VMOVDQU Y0, (DI)
	ADDQ    $32, DI
	DECQ    DX
	JNZ     group
	VZEROUPPER
	RET

// func divideAVX2(words *int64, groups int, divisor float64, single bool)
TEXT ·divideAVX2(SB), NOSPLIT, $0-25
	MOVQ         words+0(FP), DI
	MOVQ         groups+8(FP), DX
	SHLQ         $1, DX
	VBROADCASTSD divisor+16(FP), Y1
	MOVBLZX      single+24(FP), CX

	// Added to the bits of 1.5 * 2^52, a small integer is added to that float.
	MOVQ         $0x4338000000000000, AX
	VMOVQ        AX, X2
	VPBROADCASTQ X2, Y2

four:
	VPADDQ     (DI), Y2, Y0
	VSUBPD     Y2, Y0, Y0
	VDIVPD     Y1, Y0, Y0
	TESTL      CX, CX
	JZ         store
	VCVTPD2PSY Y0, X0
	VCVTPS2PD  X0, Y0

store:
	VMOVDQU Y0, (DI)
	ADDQ    $32, DI
	DECQ    DX
	JNZ     four
	VZEROUPPER
	RET
