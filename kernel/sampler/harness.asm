; See harness.h.
%include "arch/common.inc"
%include "kernel/sampler/harness.constants.inc"

extern current_window, pmi_state

section .bss
alignb 8
global harness_state:data hidden
harness_state: resb HARNESS_STATE_SIZE

section .text

%macro call_with_arg 1
        mov     rdi, [rsp + HARNESS_ARG]
        call    [rsp + %1]
%endmacro

%macro next_call_or_finish 1
        inc     qword [rsp + HARNESS_CALLS]
        dec     qword [rsp + HARNESS_CALLS_LEFT]
        jnz     %1
        int     VECTOR_FINISH
%endmacro

; Needs ring 0, with interrupts off.
%macro stop_measuring 0
        stop_recording
        make_msr_write harness_state + HARNESS_STOP_COUNTING
        mov     dword [pmi_state + PMI_RESUME_COUNT], 0
%endmacro

function harness_start
        mov     rsp, rsi
        jmp     harness_resume.start

function harness_start_paused
        mov     rsp, rsi
        jmp     harness_iret

function harness_resume
        mov     eax, [harness_state + HARNESS_PMI_RESUME_COUNT]
        mov     [pmi_state + PMI_RESUME_COUNT], eax
        make_msr_write harness_state + HARNESS_THAW
.start: make_msr_write current_window + WINDOW_START
        make_msr_write current_window + WINDOW_START_COUNTER
function harness_iret
        iretq

function harness_pause
        stop_measuring
        iretq

function harness_pass_over
        inc     dword [harness_state + HARNESS_PASSED_OVER]
        iretq

function harness_loop
        call_with_arg HARNESS_FUNCTION
        next_call_or_finish harness_loop

function harness_pausing_loop3
        call_with_arg HARNESS_BEFORE
        int     VECTOR_RESUME
        call_with_arg HARNESS_FUNCTION
        int     VECTOR_PAUSE
        next_call_or_finish harness_pausing_loop3

function harness_pausing_loop0
        call_with_arg HARNESS_BEFORE
        int     VECTOR_RESUME
        call_with_arg HARNESS_FUNCTION
        cli
        stop_measuring
        sti
        next_call_or_finish harness_pausing_loop0

; Stores counter %2 in the array at %1, if that many are in use.
%macro read_counter 2
        cmp     dword [rsp + HARNESS_COUNTER_COUNT], %2
        jbe     %%unused
        mov     ecx, [rsp + HARNESS_COUNTERS + 4 * %2]
        rdpmc
        mov     [rsp + %1 + 8 * %2], eax
        mov     [rsp + %1 + 8 * %2 + 4], edx
%%unused:
%endmacro

; RDPMC does not wait for the instructions before it, nor hold back those after, so it is fenced (SDM, "RDPMC"). The
; readings nest round the call, which puts the jumps over the unused ones outside them all.
align 64, int3
function harness_count
        call_with_arg HARNESS_BEFORE
        mfence
        lfence
%assign slot MAX_COUNTERS
%rep MAX_COUNTERS
%assign slot slot - 1
        read_counter HARNESS_STARTS, slot
%endrep
        lfence
        call_with_arg HARNESS_FUNCTION
        lfence
%rep MAX_COUNTERS
        read_counter HARNESS_ENDS, slot
%assign slot slot + 1
%endrep
        lfence
        int     VECTOR_FINISH

function harness_empty
        ret
