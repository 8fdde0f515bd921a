#!/bin/bash
# Benchmarks are built as a user builds them, and run on the host through the image's loader.
source tests/support/checks.sh
source tests/support/elf.sh

export BENCH_INSPECT=$BUILD/bench-inspect
unset BENCH_CFLAGS
runner=$BUILD/tests/events/run-bench
elf=$scratch/out.elf

# build NAME TEXT
build() {
    printf '%s\n' "$2" >"$scratch/$1"
    run tools/run/bench-elf.sh "$scratch/$1" "$elf"
}

# shellcheck disable=SC2317 # called through check and run
runs() {
    "$runner" <"$1"
}

flag_sets=('-O2 -g' -O0 '-O3 -flto')
! grep -qw avx2 /proc/cpuinfo || flag_sets+=('-O3 -mavx2')
for flags in "${flag_sets[@]}"; do
    rm -f "$elf"
    BENCH_CFLAGS=$flags run tools/run/bench-elf.sh tests/events/ordinary.c "$elf"
    expect "ordinary C builds with $flags" 0 '!warning'
    check "and runs" runs "$elf"
done
check_equal "there is one executable segment" "$(readelf -lW "$elf" | grep -c 'LOAD.* E ')" 1
check "stripped, it still runs" runs <(strip "$elf" -o "$scratch/stripped.elf" && cat "$scratch/stripped.elf")

build false.c $'#include <assert.h>\nvoid bench_main(void) { assert(0); }'
run runs "$elf"
expect "a false assertion is an invalid opcode" 132

build table.asm 'global bench_main
bench_main: mov ecx, [turns]
.loop:  jmp [table]
.next:  loop .loop
        ret
section .rodata
table:  dq bench_main.next
turns:  dd 5'
expect "nasm builds, with a table of addresses" 0
check_equal "and runs its five turns" "$("$runner" --trace <"$elf" | wc -l)" 12
check_empty "its local labels do not split the function" matching -F bench_main.loop <(nm "$elf")

cp "$elf" "$scratch/before.elf"
build libc.c $'#include <stdio.h>\n#include <stdlib.h>\nvoid bench_main(void) { printf("%p", malloc(1)); }'
expect "calls into the C library are named" 2 'uses malloc, printf, which it does not define'
build main.c 'int main(void) { return 0; }'
expect "so is a missing entry" 2 'has no global bench_main'
build wrong.c 'void bench_main(void) {'
expect "and a syntax error" 2 'wrong.c:1' 'does not compile'
build absolute.asm $'global bench_main\nbench_main: jmp [table + rax * 8]\ntable: dq 0'
expect "and an absolute address" 2 'not position-independent'
build tls.c '_Thread_local int count; void bench_main(void) { count++; }'
expect "and thread-local data" 2 'thread-local storage'
build early.c 'volatile int n; __attribute__((constructor)) void early(void) { n++; } void bench_main(void) { n++; }'
expect "and a constructor" 2 'constructors, which would not run'
build pick.c 'static void one(void) {} void (*pick(void))(void) { return one; }
void picked(void) __attribute__((ifunc("pick"))); void bench_main(void) { picked(); }'
expect "and an indirect function" 2 IRELATIVE
build text.elf 'not a program'
expect "and a file that is no ELF" 2 'not an ELF file'
build notes.txt ''
expect "and one of another kind" 2 'is not a \.c, '
run tools/run/bench-elf.sh "$scratch/absent.c" "$elf"
expect "and one that is not there" 2 "absent.c' is not a file"
check "each left the old file alone" cmp "$elf" "$scratch/before.elf"

# shellcheck disable=SC2016 # no shell may expand it
odd='my $(shell false) `bench`; x'
printf '%s\n' '_Static_assert(sizeof TEXT == 4, ""); void bench_main(void) {}' >"$scratch/$odd.c"
run make BUILD="$scratch/build" bench-elf BENCH="$scratch/$odd.c" BENCH_CFLAGS="-DTEXT='\"a b\"'"
expect "make bench-elf takes names and flags as text" 0
check "and names the file after its source" runs "$scratch/build/bench/$odd.elf"
run make BUILD="$scratch/build" bench-elf
expect "it asks for BENCH=" 2 'as in BENCH=my\.c'

for source in kernel/workloads/programs/*.c; do
    name=$(basename "$source" .c)
    file=$BUILD/image/bench/$name.elf
    stripped=$BUILD/image/stripped/$name.elf
    check_equal "$name keeps its build id in the image" "$(build_id_of "$stripped")" "$(build_id_of "$file")"
    # The studies are not for sampling, and tests/sample/trace.sh runs them.
    [[ $name != @(return-stack|mispredict) ]] || continue
    "$runner" --trace <"$stripped" >"$scratch/$name.trace"
    steps=$(wc -l <"$scratch/$name.trace")
    check "$name takes 20,000 to 50,000 instructions, not $steps" test "$steps" -ge 20000 -a "$steps" -le 50000
done

# visits NAME SYMBOL
visits() {
    grep -cx "$(address_of "$BUILD/image/bench/$1.elf" "$2")" "$scratch/$1.trace"
}

file=$BUILD/image/bench/biased.elf
taken=$(grep -x -A 1 "$(address_of "$file" biased_branch)" "$scratch/biased.trace" |
    grep -cx "$(address_of "$file" biased_target)")
check_equal "the biased branch is taken three times in four" "$taken/$(visits biased biased_branch)" 4500/6000
check_equal "virtual calls go 2:1:1" \
    "$(visits virtual square_area) $(visits virtual triangle_area) $(visits virtual circle_area)" '1536 768 768'
check_equal "recursion stays recursion" "$(visits recursion descend)" $((80 * 40))
run objdump --disassemble=interpret "$BUILD/image/bench/jump-table.elf"
expect "the switch is an indirect jump" 0 'jmpq? +\*'
shares=$(sort "$scratch/random.trace" | uniq -c | awk '$1 > 1900 && $1 < 2100' | wc -l)
check "the random branch skips its arm half of the time" test "$shares" -gt 0

finish
