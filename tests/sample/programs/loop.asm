; A loop of `arg` turns: so many conditional branches, of which all but the last are taken, and twice the instructions.
global bench_main:function

section .text
bench_main:
        dec     rdi
at_branch:
        jnz     bench_main
        ret
