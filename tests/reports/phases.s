# A benchmark whose exact totals are plain from its code. The virtual LBR charges a cycle for an instruction.
        .intel_syntax noprefix
        .globl  bench_main
        .type   bench_main, @function
bench_main:
        call    fat
        call    thin
        call    coin
        ret
        .size   bench_main, . - bench_main

# 2,000 turns of 15 instructions, 4 of them branches, of which one is taken.
        .type   fat, @function
fat:    mov     ecx, 2000
1:      .rept   3
        add     eax, 1
        add     eax, 1
        test    ecx, ecx
        jz      2f
        .endr
        nop
        dec     ecx
        jnz     1b
2:      ret
        .size   fat, . - fat

# 15,000 turns of 2 instructions, one of them a taken branch.
        .type   thin, @function
thin:   mov     ecx, 15000
1:      dec     ecx
        jnz     1b
        ret
        .size   thin, . - thin

# 4,000 turns of 8 instructions, 2 of them taken branches. The jump goes three times in four to its second target, and has nearly
# all the mispredicts of the benchmark.
        .type   coin, @function
coin:   mov     ecx, 4000
        mov     eax, 1
        lea     rsi, [rip + .Lheads]
        lea     rdi, [rip + .Ltails]
1:      imul    eax, eax, 1103515245
        add     eax, 12345
        test    eax, 0x30000000
        mov     rdx, rdi
        cmovz   rdx, rsi
        jmp     rdx
.Lheads:
        dec     ecx
        jnz     1b
        ret
.Ltails:
        dec     ecx
        jnz     1b
        ret
        .size   coin, . - coin

        .section .note.GNU-stack, "", @progbits
