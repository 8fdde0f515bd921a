; See harness.h.
%include "arch/common.inc"
%include "kernel/sampler/harness.constants.inc"

extern current_window

section .text

function harness_start
        mov     rsp, rsi
        make_msr_write current_window + WINDOW_START
        make_msr_write current_window + WINDOW_START_COUNTER
function harness_iret
        iretq

function harness_loop
        call    [rsp + HARNESS_FUNCTION]
        inc     qword [rsp + HARNESS_CALLS]
        mov     rax, [rsp + HARNESS_CALLS]
        xor     rax, [rsp + HARNESS_CALL_LIMIT]
        jnz     harness_loop
        int     VECTOR_FINISH
