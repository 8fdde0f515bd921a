; What every assembly file starts with.
bits 64
default rel

; Without this, nasm 3 makes a near branch short where it can.
%idefine near strict near

%include "arch/trap.constants.inc"

section .note.GNU-stack noalloc noexec nowrite progbits

%macro function 1
global %1:function hidden
%1:
%endmacro

; Makes the struct msr_write at the given address. Changes RAX, RCX and RDX, but no flag.
%macro make_msr_write 1
        mov     ecx, [%1 + MSR_WRITE_MSR]
        mov     eax, [%1 + MSR_WRITE_VALUE]
        mov     edx, [%1 + MSR_WRITE_VALUE + 4]
        wrmsr
%endmacro

; Changes RAX, RCX, RDX and the flags. The file must declare current_window.
%macro stop_recording 0
        mov     ecx, [current_window + WINDOW_CONTROL_MSR]
        xor     eax, eax
        xor     edx, edx
        wrmsr
%endmacro

; For the start of a handler: changes only the flags, which the frame has.
%macro stop_recording_unseen 0
        push    rax
        push    rcx
        push    rdx
        stop_recording
        pop     rdx
        pop     rcx
        pop     rax
%endmacro
