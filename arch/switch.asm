; See switch.h. What is saved lies on the firmware's stack, which is not mapped while the job runs.
%include "arch/common.inc"

section .text

; Makes a far return to the next instruction, in the code segment that AX selects.
%macro reload_cs 0
        push    rax
        lea     rax, [%%next]
        push    rax
        o64 retf
%%next:
%endmacro

; Loads a data segment register from the saved selector. Firmware can hold one that its GDT no longer allows (U-Boot
; has its TSS's in FS); null serves as well in 64-bit mode.
%macro restore_segment 2
        xor     ecx, ecx
        movzx   eax, word [rsp + SAVED_SEGMENTS + %2]
        verr    ax
        cmovnz  eax, ecx
        mov     %1, eax
%endmacro

function switch_and_call
        push    rbx
        push    rbp
%assign SAVED_GDT 0
%assign SAVED_IDT 16
%assign SAVED_SEGMENTS 32
%assign SAVED_CR4 48
        sub     rsp, 56
        sgdt    [rsp + SAVED_GDT]
        sidt    [rsp + SAVED_IDT]
        mov     [rsp + SAVED_SEGMENTS], cs
        mov     [rsp + SAVED_SEGMENTS + 2], ss
        mov     [rsp + SAVED_SEGMENTS + 4], ds
        mov     [rsp + SAVED_SEGMENTS + 6], es
        mov     [rsp + SAVED_SEGMENTS + 8], fs
        mov     [rsp + SAVED_SEGMENTS + 10], gs
        mov     rax, cr4
        mov     [rsp + SAVED_CR4], rax
        mov     rbx, cr3
        mov     rbp, rsp

        ; CR4 comes first here and last below. If the firmware has shadow stacks on, they are off for all between.
        mov     rax, [rdi + SWITCH_CR4]
        mov     cr4, rax
        mov     rsp, rsi
        ; Our IDT works on either set of page tables, so an NMI finds a handler at all but one instruction each way.
        lgdt    [rdi + SWITCH_GDT]
        lidt    [rdi + SWITCH_IDT]
        mov     eax, SELECTOR_DATA0
        mov     ss, eax
        mov     ds, eax
        mov     es, eax
        mov     eax, SELECTOR_CODE0
        reload_cs
        ltr     [rdi + SWITCH_TASK]
        mov     rax, [rdi + SWITCH_CR3]
        mov     cr3, rax

        mov     rdi, rcx
        call    rdx

        mov     cr3, rbx
        mov     rsp, rbp
        lgdt    [rsp + SAVED_GDT]
        lidt    [rsp + SAVED_IDT]
        mov     ss, [rsp + SAVED_SEGMENTS + 2]
        movzx   eax, word [rsp + SAVED_SEGMENTS]
        reload_cs
        restore_segment ds, 4
        restore_segment es, 6
        restore_segment fs, 8
        restore_segment gs, 10
        mov     rax, [rsp + SAVED_CR4]
        mov     cr4, rax
        add     rsp, 56
        pop     rbp
        pop     rbx
        ret
