; A loop of `arg` turns that faults unless bench_setup and a fresh bench_before got the same argument. bench_before has
; branches of its own, which no result may show. At 13 the second call faults, and at 14 bench_setup does.
global bench_setup:function, bench_before:function, bench_main:function

section .bss
set_up_for: resq 1
prepared_for: resq 1
calls:  resq 1

section .text
bench_setup:
        cmp     rdi, 14
        je      fault
        add     [set_up_for], rdi       ; a sum, which shows a load that was not fresh
        ret

bench_before:
        mov     [prepared_for], rdi
        mov     ecx, 50
in_before:
        dec     ecx
        jnz     in_before
        ret

; Of its branches, two are not taken.
bench_main:
        xor     eax, eax
        xchg    rax, [prepared_for]
        xor     rax, rdi
        mov     rdx, [set_up_for]
        xor     rdx, rdi
        or      rax, rdx
        jnz     fault
        inc     qword [calls]
        imul    rax, [calls], 1000000
        add     rax, rdi
        cmp     rax, 2000013
        je      fault
in_main:
        dec     rdi
        jnz     in_main
        ret

fault:  ud2
