; One call of 20 million instructions, half of them vector ones. The last fifth are in a function of their own.
        global  bench_main:function (last_phase - bench_main), last_phase:function (last_phase.end - last_phase)

%macro phase 1
        mov     ecx, %1 / 4 - 1
.turn:  paddd   xmm0, xmm1
        pxor    xmm1, xmm0
        dec     ecx
        jnz     .turn
%endmacro

        section .text
bench_main:
        phase   16000000
last_phase:
        phase   4000000
        ret
.end:
