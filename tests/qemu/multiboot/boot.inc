; The start of a multiboot ELF. It begins as kvm-unit-tests do: in 32-bit mode, with MSR accesses on the way to long mode.
; What follows runs in ring 0 with the command line in RBP, and must end with the label image_end. The first GiB and
; the fourth are mapped for every ring.
BASE            equ 0x400000
TABLES          equ 0x500000
STACK           equ 0x600000
COM1            equ 0x3F8
EXIT_PORT       equ 0xF4
MAGIC           equ 0x1BADB002
INFO_ARGUMENTS  equ 16
MSR_EFER        equ 0xC0000080

CODE            equ 0x08
CODE_32         equ 0x18
USER_DATA       equ 0x23
USER_CODE       equ 0x2B
TASK            equ 0x30

        org     BASE
        bits    32
header: db      0x7F, "ELF", 1, 1, 1
        times   9 db 0
        dw      2, 3                            ; an executable for the i386
        dd      1, start, segments - header, 0, 0
        dw      segments - header, 32, 1, 0, 0, 0
segments:
        dd      1, 0, BASE, BASE, image_end - header, image_end - header, 7, 4096
        dd      MAGIC, 0, -MAGIC

start:  mov     esp, STACK
        mov     ebp, [ebx + INFO_ARGUMENTS]
        mov     dword [TABLES], TABLES + 0x1007
        mov     dword [TABLES + 0x1000], 0x87
        mov     dword [TABLES + 0x1018], 0xC0000087
        mov     eax, TABLES
        mov     cr3, eax
        mov     eax, 1 << 5 | 1 << 9            ; PAE and SSE
        mov     cr4, eax
        mov     ecx, MSR_EFER
        rdmsr
        bts     eax, 8
        wrmsr
        mov     eax, cr0
        bts     eax, 31
        mov     cr0, eax
        lgdt    [gdt_register]
        jmp     CODE:long_mode

        align   8
gdt:    dq      0, 0x00AF9A000000FFFF, 0x00CF92000000FFFF, 0x00CF9A000000FFFF, 0x00CFF2000000FFFF, 0x00AFFA000000FFFF
        dw      103, (task - header + BASE) & 0xFFFF, 0x8900 | BASE >> 16, 0
        dq      0
gdt_register:
        dw      $ - gdt - 1
        dd      gdt
task:   dd      0, STACK
        times   96 db 0

        bits    64
        default abs
; Sends the bytes from RSI up to a zero; uses AL and DX.
print:  mov     dx, COM1
.next:  lodsb
        test    al, al
        jz      .done
        out     dx, al
        jmp     .next
.done:  ret

long_mode:
        mov     eax, CODE + 8
        mov     ds, eax
        mov     es, eax
        mov     ss, eax
