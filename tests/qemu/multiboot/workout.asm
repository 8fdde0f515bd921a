; Runs a loop with Skylake's LBR on. Its arguments, in hexadecimal, are the loop's number, its turns, and the event select
; and period to sample by, or zeros. Each PMI and the end add the stack, the place and four counters to a digest, which
; the end prints; so does each PMI in the last loop.
;
; Loops 0 to 3 have integer, SSE, x87 and 32-bit code: 25 instructions a turn, of which 4 are branches. Loop 4 has all
; that breaks the flow of a block.
%include "tests/qemu/multiboot/boot.inc"

IDT             equ 0x510000
BUFFER          equ 0x520000
USER_STACK      equ 0x580000
UNMAPPED        equ 0x40000000
APIC            equ 0xFEE00000
PMI_VECTOR      equ 0x50
IPI_VECTOR      equ 0x51
INT_VECTOR      equ 0x52
SELF_IPI        equ 1 << 18 | IPI_VECTOR
MIXED_LOOP      equ 4
DEPTH           equ 32

%macro write_msr 2-3 0
        mov     ecx, %1
        mov     eax, %2
        mov     edx, %3
        wrmsr
%endmacro

%macro set_gate 2
        mov     dword [IDT + 16 * %1], CODE << 16 | (%2 - header) & 0xFFFF
        mov     dword [IDT + 16 * %1 + 4], BASE | 0xEE00
%endmacro

        mov     esi, ebp
.name:  lodsb
        cmp     al, ' '
        jne     .name
        mov     edi, arguments
.number:
        xor     ebx, ebx
.digit: lodsb
        cmp     al, ' '
        jbe     .store
        cmp     al, '9'
        jbe     .add
        add     al, 9
.add:   and     al, 15
        shl     ebx, 4
        or      bl, al
        jmp     .digit
.store: mov     [rdi], ebx
        add     edi, 4
        test    al, al
        jnz     .number

        set_gate 0, skip_two_bytes
        set_gate 3, return
        set_gate 6, skip_two_bytes
        set_gate 14, page_fault
        set_gate PMI_VECTOR, pmi
        set_gate IPI_VECTOR, end_interrupt
        set_gate INT_VECTOR, chain
        or      byte [IDT + 5], 1               ; a trap gate
        lidt    [idt_register]
        mov     eax, TASK
        ltr     ax
        mov     al, 0xFF                        ; masks the old interrupt controller
        out     0x21, al
        mov     r15d, APIC
        mov     dword [r15 + 0xF0], 0x1FF
        mov     dword [r15 + 0x340], PMI_VECTOR
        write_msr MSR_EFER, 0x501
        write_msr 0xC0000081, 0, CODE_32 << 16 | CODE
        write_msr 0xC0000082, system_call
        write_msr 0xC0000084, 0x200
        fninit
        fld1
        fld1

        cmp     dword [event], 0
        je      .record
        write_msr 0x186, [event]
        write_msr 0x187, 0x4300C4
        write_msr 0x188, 0x4300C5
        write_msr 0x38D, 0x33
        call    reload
        write_msr 0x38F, 7, 3
.record:
        write_msr 0x1D9, 0x1801
        sti
        mov     ebp, [turns]
        mov     esi, 1
        mov     eax, [which]
        jmp     [loops + 8 * rax]

finish: cli
        write_msr 0x1D9, 0
        write_msr 0x38F, 0
        xor     edi, edi
        call    add_to_digest
        call    print_digest
        xor     eax, eax
        out     EXIT_PORT, eax
        hlt

; The branch on ESI is taken at random, 7 times in 8. %1 is four instructions.
%macro plain_loop 1
%%turn: imul    esi, esi, 1103515245
        add     esi, 12345
        %1
        test    esi, 0x70000000
        jnz     %%call
        inc     ebx
%%call: %1
        call    %%leaf
        %1
        dec     ebp
        jnz     %%turn
        jmp     %%done
%%leaf: %1
        inc     edi
        ret
%%done:
%endmacro

%macro integer_work 0
        mov     eax, [BUFFER]
        add     eax, esi
        xor     ebx, eax
        mov     [BUFFER + 4], ebx
%endmacro

%macro sse_work 0
        movaps  xmm0, [BUFFER]
        paddd   xmm1, xmm0
        pxor    xmm2, xmm1
        movaps  [BUFFER + 16], xmm2
%endmacro

%macro x87_work 0
        fld     qword [BUFFER]
        fadd    st0, st1
        fchs
        fstp    qword [BUFFER + 8]
%endmacro

integer_loop:
        plain_loop integer_work
        jmp     finish
sse_loop:
        plain_loop sse_work
        jmp     finish
x87_loop:
        plain_loop x87_work
        jmp     finish
loop_32:
        jmp     far dword [.pointer]
.pointer:
        dd      .code, CODE_32
        bits    32
.code:  plain_loop integer_work
        jmp     CODE:finish
        bits    64

; A little work that the interpreter lacks, so that the plugin takes over.
%macro pad 0
        pxor    xmm0, xmm1
        paddd   xmm1, xmm0
        inc     ebx
%endmacro

mixed_loop:
        pad
        ud2                                     ; faults at the start of a block, and inside one
        pad
        xor     ecx, ecx
        div     ecx
        mov     eax, UNMAPPED
        mov     eax, [rax]
        pad
        int3
        int     INT_VECTOR
        mov     eax, [r15 + 0x30]               ; QEMU leaves the block, and goes on at the head of this loop
.again: pad
        test    bl, 1
        jnz     .again
        inc     byte [.patch + 1]               ; likewise for a store to its own code
.patch: mov     al, 0
        mov     edi, BUFFER
        mov     ecx, 3
        rep stosb
        rep stosb
        mov     eax, UNMAPPED                   ; a fault in the fetch, which the handler returns from
        call    rax
        pad
        mov     dword [r15 + 0x300], SELF_IPI   ; late, in code that branches
        times 5 call leaf
        cli                                     ; pending, and taken after a branch in the shadow of STI
        mov     dword [r15 + 0x300], SELF_IPI
        times 5 call leaf
        sti
        jmp     .shadow
        nop
.shadow:
        cli                                     ; likewise within a REP
        mov     dword [r15 + 0x300], SELF_IPI
        times 5 call leaf
        mov     ecx, 2
        pause
        sti
        rep stosb
        cli                                     ; and behind a trap gate, at another handler's first instruction
        mov     dword [r15 + 0x300], SELF_IPI
        times 5 call leaf
        xor     ecx, ecx
        pad
        sti
        div     ecx
        pad
        push    USER_DATA
        push    USER_STACK
        push    0x202
        push    USER_CODE
        push    .user
        iretq
.user:  pad
        ud2
        xor     eax, eax
        syscall
        call    leaf
        inc     eax
        syscall
.kernel:
        mov     esp, STACK
        sti
        jmp     far dword [.pointer]
.pointer:
        dd      .narrow, CODE_32
        bits    32
.narrow:
        dec     eax
        ud2
        jmp     CODE:.across
        bits    64
        align   4096
        times   4096 - 12 db 0
.across:                                        ; its last instruction lies in two pages
        pad
        mov     eax, 1
        test    ebp, 31                         ; now and then, what the plugin must leave to the tracer
        jnz     .next
        jz      $ + 2
        jnz     $ + 2
        mov     ecx, 0x309
        rdmsr
        add     [digest], eax
.next:  dec     ebp
        jnz     mixed_loop
        jmp     finish

leaf:   pxor    xmm0, xmm1
        ret

chain:  pad                                     ; one handler goes on to another
        mov     eax, return
        jmp     rax

system_call:
        test    eax, eax
        jnz     mixed_loop.kernel
        o64 sysret

page_fault:
        add     rsp, 8
        cmp     dword [rsp], UNMAPPED
        jne     skip_two_bytes
        mov     rax, [rsp + 24]
        mov     rax, [rax]
        mov     [rsp], rax
        add     qword [rsp + 24], 8
        iretq
skip_two_bytes:
        add     qword [rsp], 2
return: iretq

pmi:    push    rax
        push    rcx
        push    rdx
        push    rsi
        push    rdi
        mov     rdi, [rsp + 40]
        call    add_to_digest
        cmp     dword [which], MIXED_LOOP
        jne     .rearm
        call    print_digest
.rearm: call    reload
        mov     dword [r15 + 0x340], PMI_VECTOR
        write_msr 0x390, 1, 3 << 26
        pop     rdi
        pop     rsi
        pop     rdx
        pop     rcx
        pop     rax
end_interrupt:
        mov     dword [r15 + 0xB0], 0
        iretq

reload: mov     eax, [period]
        neg     eax
        mov     ecx, 0xC1
        wrmsr
        ret

; Adds RDI, and the registers in the table.
add_to_digest:
        add     rdi, [digest]
        mov     esi, registers
.range: movzx   ecx, word [rsi]
.next:  rdmsr
        shl     rdx, 32
        add     rdi, rax
        add     rdi, rdx
        imul    rdi, rdi, 1000003
        rol     rdi, 17
        inc     ecx
        cmp     cx, [rsi + 2]
        jne     .next
        add     esi, 4
        cmp     esi, registers.end
        jne     .range
        mov     [digest], rdi
        ret

; As letters from a to p.
print_digest:
        mov     rdi, [digest]
        mov     dx, COM1
        mov     ecx, 16
.next:  rol     rdi, 4
        mov     eax, edi
        and     al, 15
        add     al, 'a'
        out     dx, al
        loop    .next
        mov     al, 10
        out     dx, al
        ret

        align   4096                            ; away from code, to which stores are slow
registers:
        dw      0x680, 0x680 + DEPTH, 0x6C0, 0x6C0 + DEPTH, 0xDC0, 0xDC0 + DEPTH, 0xC1, 0xC4, 0x309, 0x30B
.end:
loops:  dq      integer_loop, sse_loop, x87_loop, loop_32, mixed_loop
idt_register:
        dw      4095
        dq      IDT
digest: dq      0
arguments:
which:  dd      0
turns:  dd      0
event:  dd      0
period: dd      0
image_end:
