#!/bin/bash
# Usage: bench-elf.sh SOURCE OUTPUT [FLAG...]
# Builds a benchmark from a .c, .asm (nasm), .s or .S file; an .elf file is copied. An OUTPUT that ends in / is a
# folder, and the file in it is named after SOURCE. Prints the path of the result. On failure the old file stays, and
# the status is 2. Reads IMAGE_CC, NASM, OBJCOPY and BENCH_CFLAGS; BENCH_INSPECT names a bench-inspect program to judge
# the result.
set -eu -o pipefail
export LC_ALL=C

# shellcheck source=mk/home.sh
source "${BASH_SOURCE[0]%/*}/../../mk/home.sh"

fail() {
    printf 'bench-elf: %s\n' "${1//[[:cntrl:]]/?}" >&2
    exit 2
}

(($# >= 2)) || fail "usage: bench-elf.sh SOURCE OUTPUT [FLAG...]"
source=$(expand_home "$1")
output=$2
[[ -n $source ]] || fail "name the benchmark, as in BENCH=my.c or BENCH=my.asm"
[[ $source != [-@]* ]] || source=./$source
[[ -f $source && -r $source ]] || fail "'$source' is not a file that can be read"
name=${source##*/}
[[ $output != */ ]] || output+=${name%.*}.elf

read -ra compiler <<<"${IMAGE_CC:-cc}"
# Quotes group words, as in -DNAME='"a b"', but nothing is expanded or run.
words=$(xargs --no-run-if-empty printf '%s\n' <<<"${BENCH_CFLAGS--O2 -g}" 2>/dev/null) ||
    fail "BENCH_CFLAGS has an unmatched quote"
mapfile -t user_flags < <(printf '%s' "$words")
# Nothing sets up the thread pointer, behind which the stack protector's canary and errno would lie.
flags=(-fPIE -fno-stack-protector -U_FORTIFY_SOURCE -fno-math-errno "${@:3}")

mkdir -p -- "$(dirname -- "$output")"
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch" "$output.$$"' EXIT

assemble() {
    "${NASM:-nasm}" -f elf64 -g -F dwarf --before 'default rel' -I "$(dirname -- "$source")/" "$source" \
        -o "$scratch/bench.o" || return
    # perf would take each local label, such as bench_main.loop, for the start of another function.
    "${OBJCOPY:-objcopy}" --wildcard --strip-symbol='[!.]*.*' "$scratch/bench.o"
}

explain_link_failure() {
    local missing

    missing=$(sed -n "s/.*undefined reference to \`\(.*\)'.*/\1/p" "$scratch/errors" | sort -u | paste -sd ' ')
    if grep -q "required symbol \`bench_main'" "$scratch/errors"; then
        fail "'$source' has no global bench_main: define 'void bench_main(void)', or in nasm add 'global bench_main'"
    fi
    cat "$scratch/errors" >&2
    if [[ -n $missing ]]; then
        fail "'$source' uses ${missing// /, }, which it does not define. A benchmark runs without an operating system, \
and of the C library it has only the mem* functions, a few str* functions, sqrt, assert and abort"
    elif grep -q 'R_X86_64_32' "$scratch/errors"; then
        fail "'$source' is not position-independent: take an address with 'lea rax, [rel label]', then index it"
    fi
    fail "'$source' does not link"
}

link() {
    local runtime=${BASH_SOURCE[0]%/*}/../../kernel/workloads/runtime/runtime.c

    "${compiler[@]}" "${flags[@]}" -O2 -ffreestanding -ffunction-sections -c "$runtime" -o "$scratch/runtime.o"
    # The entries are exported so that they outlast strip. Profilers want all code in one segment of its own. The loader
    # relocates before it protects, so a table of addresses may lie in any section.
    "${compiler[@]}" "${flags[@]}" "$scratch/bench.o" "$scratch/runtime.o" "${user_flags[@]}" -nostdlib -static-pie \
        -Wno-unused-command-line-argument -lgcc -o "$scratch/bench.elf" \
        -Wl,--entry=bench_main,--require-defined=bench_main,--gc-sections,--build-id=sha1 \
        -Wl,--export-dynamic-symbol=bench_main,--export-dynamic-symbol=bench_setup \
        -Wl,-z,separate-code,-z,max-page-size=4096,-z,notext,-z,norelro,-z,noexecstack 2>"$scratch/errors" ||
        explain_link_failure
    cat "$scratch/errors" >&2
}

case $name in
*.c | *.s | *.S)
    "${compiler[@]}" "${flags[@]}" "${user_flags[@]}" -c "$source" -o "$scratch/bench.o" ||
        fail "'$source' does not compile"
    link
    ;;
*.asm)
    assemble || fail "'$source' does not assemble"
    link
    ;;
*.elf) cp -- "$source" "$scratch/bench.elf" ;;
*) fail "'$source' is not a .c, .asm, .s, .S or .elf file" ;;
esac

if [[ -n ${BENCH_INSPECT:-} ]]; then
    refusal=$("$BENCH_INSPECT" "'$source'" <"$scratch/bench.elf" 2>&1) || fail "$refusal"
fi
cp -- "$scratch/bench.elf" "$output.$$"
mv -fT -- "$output.$$" "$output"
printf '%s\n' "$output"
