//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Throughout, AX is the row, CX the number of rows, SI the input and DI the output.

// STORE_OR_RETURN stores four rows from Y0, and goes on with the loop while there are more.
#define STORE_OR_RETURN(loop) \
	VMOVDQU Y0, (DI)(AX*8); \
	ADDQ $4, AX; \
	CMPQ AX, CX; \
	JB loop; \
	VZEROUPPER; \
	RET

// ALL_BUT_SIGN sets every bit but the highest of each lane.
#define ALL_BUT_SIGN(y) \
	VPCMPEQQ y, y, y; \
	VPSRLQ $1, y, y

TEXT ·computeFloatsAVX2(SB), NOSPLIT, $0-33
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVQ n+24(FP), CX
	MOVBLZX op+32(FP), BX
	XORQ AX, AX
	CMPL BX, $'+'
	JEQ add
	CMPL BX, $'-'
	JEQ subtract
	CMPL BX, $'*'
	JEQ multiply

divide:
	VMOVDQU (SI)(AX*8), Y0
	VDIVPD (DX)(AX*8), Y0, Y0
	STORE_OR_RETURN(divide)

add:
	VMOVDQU (SI)(AX*8), Y0
	VADDPD (DX)(AX*8), Y0, Y0
	STORE_OR_RETURN(add)

subtract:
	VMOVDQU (SI)(AX*8), Y0
	VSUBPD (DX)(AX*8), Y0, Y0
	STORE_OR_RETURN(subtract)

multiply:
	VMOVDQU (SI)(AX*8), Y0
	VMULPD (DX)(AX*8), Y0, Y0
	STORE_OR_RETURN(multiply)

TEXT ·applyAVX2(SB), NOSPLIT, $0-25
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	MOVBLZX f+24(FP), BX
	XORQ AX, AX
	CMPL BX, $const_RoundToEven
	JEQ even
	CMPL BX, $const_Floor
	JEQ floor
	CMPL BX, $const_Ceil
	JEQ ceil
	CMPL BX, $const_Trunc
	JEQ trunc
	CMPL BX, $const_Sqrt
	JEQ root
	ALL_BUT_SIGN(Y1)

abs:
	VPAND (SI)(AX*8), Y1, Y0
	STORE_OR_RETURN(abs)

even:
	VROUNDPD $0, (SI)(AX*8), Y0
	STORE_OR_RETURN(even)

floor:
	VROUNDPD $1, (SI)(AX*8), Y0
	STORE_OR_RETURN(floor)

ceil:
	VROUNDPD $2, (SI)(AX*8), Y0
	STORE_OR_RETURN(ceil)

trunc:
	VROUNDPD $3, (SI)(AX*8), Y0
	STORE_OR_RETURN(trunc)

root:
	VSQRTPD (SI)(AX*8), Y0
	STORE_OR_RETURN(root)

// The predicates of VCMPPD. The first two are true of NaN.
#define NOT_AT_LEAST $0x19
#define NOT_AT_MOST $0x16
#define UNORDERED $0x03

TEXT ·magnitudesWithinAVX2(SB), NOSPLIT, $0-33
	MOVQ floats+0(FP), SI
	MOVQ n+8(FP), CX
	VBROADCASTSD lo+16(FP), Y2
	VBROADCASTSD hi+24(FP), Y3
	ALL_BUT_SIGN(Y4)
	VPXOR Y5, Y5, Y5
	XORQ AX, AX

loop:
	VPAND (SI)(AX*8), Y4, Y0
	VCMPPD NOT_AT_LEAST, Y2, Y0, Y1
	VCMPPD NOT_AT_MOST, Y3, Y0, Y0
	VPOR Y1, Y0, Y0
	VPOR Y0, Y5, Y5
	ADDQ $4, AX
	CMPQ AX, CX
	JB loop
	VPTEST Y5, Y5
	SETEQ ret+32(FP)
	VZEROUPPER
	RET

TEXT ·floatKeysAVX2(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ floats+8(FP), SI
	MOVQ n+16(FP), CX
	ALL_BUT_SIGN(Y4)
	VPXOR Y3, Y3, Y3
	XORQ AX, AX

loop:
	VADDPD (SI)(AX*8), Y3, Y0 // which makes -0 into 0
	VCMPPD UNORDERED, Y0, Y0, Y2
	VPCMPGTQ Y0, Y3, Y1
	VPAND Y4, Y1, Y1
	VPXOR Y1, Y0, Y0
	VBLENDVPD Y2, Y4, Y0, Y0
	STORE_OR_RETURN(loop)

// Added to the bits of 1.5 * 2^52, a small integer is added to that float. A larger one changes the exponent.
TEXT ·toFloatsAVX2(SB), NOSPLIT, $0-25
	MOVQ dst+0(FP), DI
	MOVQ words+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ $0x4338000000000000, AX
	VMOVQ AX, X2
	VPBROADCASTQ X2, Y2
	VPXOR Y5, Y5, Y5
	XORQ AX, AX

loop:
	VPADDQ (SI)(AX*8), Y2, Y0
	VPXOR Y0, Y2, Y1
	VPOR Y1, Y5, Y5
	VSUBPD Y2, Y0, Y0
	VMOVDQU Y0, (DI)(AX*8)
	ADDQ $4, AX
	CMPQ AX, CX
	JB loop
	VPSRLQ $52, Y5, Y5
	VPTEST Y5, Y5
	SETEQ ret+24(FP)
	VZEROUPPER
	RET
