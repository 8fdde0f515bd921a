; Prints its command line and whether a jump left its record. The last letter of the command line chooses what else it
; does: U reads an MSR that nobody knows, and G one that faults, both in the middle of a line; F fails; S skips; R resets;
; H halts.
%include "tests/qemu/multiboot/boot.inc"

MSR_TOS         equ 0x1C9
MSR_DEBUGCTL    equ 0x1D9
MSR_FROM        equ 0x680
MSR_ARCH_CTL    equ 0x14CE
MSR_UNKNOWN     equ 0x12345

        mov     esi, ebp
        call    print
        mov     bl, [rsi - 2]
        xor     edx, edx
        mov     ecx, MSR_DEBUGCTL
        mov     eax, 1
        wrmsr
.jump:  jmp     .stop
        ud2
.stop:  xor     eax, eax
        wrmsr
        mov     ecx, MSR_TOS
        rdmsr
        lea     ecx, [rax + MSR_FROM]
        rdmsr
        mov     ebp, eax

        mov     ecx, MSR_UNKNOWN
        cmp     bl, 'U'
        je      .read
        mov     ecx, MSR_ARCH_CTL
        cmp     bl, 'G'
        jne     .tell
.read:  rdmsr
        mov     edi, 100000000                  ; time for a note that would not wait
.wait:  dec     edi
        jnz     .wait
        rdmsr
.tell:  mov     esi, found
        cmp     ebp, .jump
        je      .print
        mov     esi, missing
.print: call    print

        cmp     bl, 'H'
        je      .halt
        cmp     bl, 'R'
        jne     .exit
        ud2
.exit:  xor     eax, eax
        cmp     bl, 'F'
        sete    al
        mov     ecx, 77 >> 1
        cmp     bl, 'S'
        cmove   eax, ecx
        out     EXIT_PORT, eax
.halt:  hlt

found:  db      10, "the jump was recorded", 13, 10, 0
missing:
        db      10, "no record", 13, 10, 0
image_end:
