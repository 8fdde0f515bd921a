; kernel/cases/suite.asm finds this file in place of the image's. It gives the macros that touch the hardware a meaning in a
; Linux process, and then includes the same cases. catalog.c chooses those that can run there.
%include "tools/witness/run.constants.inc"

%define SELECTOR_CODE0 LINUX_CODE
%define SELECTOR_OTHER_CODE0 LINUX_CODE
%define SELECTOR_CODE3 LINUX_CODE
%define SELECTOR_DATA0 LINUX_DATA
%define SELECTOR_DATA3 LINUX_DATA
%define RING0_ALIAS RING3_ALIAS

extern current_run, run_wait

; Enables the event. RAX is left with the number of no system call, for the cases that make one.
%unmacro start 0
%macro start 0
        push    rdi
        push    rsi
        push    r11
        mov     edi, [current_run + RUN_EVENT]
        mov     esi, EVENT_ENABLE
        mov     edx, 0
        mov     eax, SYS_IOCTL
        syscall
.enabled:
        pop     r11
        pop     rsi
        pop     rdi
        mov     rax, -1
        expect  SYSRET, UNKNOWN_ADDRESS, .enabled
%endmacro

; A case may have several of these, so RCX says which jump was the last transfer.
%unmacro finish 0
%macro finish 0
        lea     rcx, [%%jump]
%%jump: jmp     near run_wait
%endmacro

; Linux serves the system call, and the case ends when it returns.
%unmacro syscall_entry 0
%macro syscall_entry 0
        finish
%endmacro

%include "kernel/cases/branch.asm"
%include "kernel/cases/int.asm"
%include "kernel/cases/ring.asm"
%include "kernel/cases/stack.asm"
%include "kernel/cases/filter.asm"
%include "kernel/cases/callstack.asm"
