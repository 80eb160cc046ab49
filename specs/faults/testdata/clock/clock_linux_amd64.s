#include "textflag.h"

// gettime is clock_gettime as C calls it: the clock is in DI, and SI points to the result.
TEXT gettime<>(SB),NOSPLIT|NOFRAME,$0
	TESTL	DI, DI // CLOCK_REALTIME
	JEQ	wall
	MOVQ	·kernel(SB), AX
	JMP	AX
wall:
	MOVQ	$228, AX // SYS_clock_gettime
	SYSCALL
	MOVQ	·ahead(SB), CX
	MOVQ	(CX), CX
	ADDQ	CX, (SI)
	RET

TEXT ·install(SB),NOSPLIT,$0
	MOVQ	runtime·vdsoClockgettimeSym(SB), AX
	MOVQ	AX, ·kernel(SB)
	LEAQ	gettime<>(SB), AX
	MOVQ	AX, runtime·vdsoClockgettimeSym(SB)
	RET
