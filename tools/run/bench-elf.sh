#!/bin/bash
# Usage: bench-elf.sh SOURCE OUTPUT [FLAG...]
# Builds a benchmark from a .c, .asm (nasm), .s or .S file; an .elf file is copied. An OUTPUT that ends in / is a
# folder, and the file in it is named after SOURCE. Prints the path of the result. On failure the old file stays, and
# the status is 2. Reads IMAGE_CC, NASM, OBJCOPY and BENCH_CFLAGS. BENCH_LIBS has further sources, objects and static
# libraries, and -L and -l options. BENCH_INSPECT names a bench-inspect program to judge the result.
set -eu -o pipefail
export LC_ALL=C

# shellcheck source=mk/home.sh
source "${BASH_SOURCE[0]%/*}/../../mk/home.sh"

fail() {
    printf 'bench-elf: %s\n' "${1//[[:cntrl:]]/?}" >&2
    exit 2
}

# input_path FILE: prints it as a compiler can take it.
input_path() {
    local path

    path=$(expand_home "$1")
    [[ $path != [-@]* ]] || path=./$path
    [[ -f $path && -r $path ]] || fail "'$path' is not a file that can be read"
    printf '%s\n' "$path"
}

# split_words ARRAY VARIABLE TEXT. Quotes group words, as in -DNAME='"a b"', but nothing is expanded or run.
split_words() {
    local words

    words=$(xargs --no-run-if-empty printf '%s\n' <<<"$3" 2>/dev/null) || fail "$2 has an unmatched quote"
    mapfile -t "$1" < <(printf '%s' "$words")
}

(($# >= 2)) || fail "usage: bench-elf.sh SOURCE OUTPUT [FLAG...]"
[[ -n $1 ]] || fail "name the benchmark, as in BENCH=my.c or BENCH=my.asm"
source=$(input_path "$1")
output=$2
name=${source##*/}
[[ $output != */ ]] || output+=${name%.*}.elf

read -ra compiler <<<"${IMAGE_CC:-cc}"
declare -a user_flags libraries
split_words user_flags BENCH_CFLAGS "${BENCH_CFLAGS--O2 -g}"
split_words libraries BENCH_LIBS "${BENCH_LIBS:-}"
# Nothing sets up the thread pointer, behind which the stack protector's canary and errno would lie.
flags=(-fPIE -fno-stack-protector -U_FORTIFY_SOURCE -fno-math-errno "${@:3}")

mkdir -p -- "$(dirname -- "$output")"
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch" "$output.$$"' EXIT

inputs=() # for the linker

# assemble SOURCE OBJECT
assemble() {
    "${NASM:-nasm}" -f elf64 -g -F dwarf --before 'default rel' -I "$(dirname -- "$1")/" "$1" -o "$2" || return
    # perf would take each local label, such as bench_main.loop, for the start of another function.
    "${OBJCOPY:-objcopy}" --wildcard --strip-symbol='[!.]*.*' "$2"
}

# add_source SOURCE 'THE OTHER KINDS OF FILE THAT WOULD DO'
add_source() {
    local object=$scratch/${#inputs[@]}.o

    case $1 in
    *.c | *.s | *.S)
        "${compiler[@]}" "${flags[@]}" "${user_flags[@]}" -c "$1" -o "$object" || fail "'$1' does not compile"
        ;;
    *.asm) assemble "$1" "$object" || fail "'$1' does not assemble" ;;
    *) fail "'$1' is not a .c, .asm, .s, .S$2 file" ;;
    esac
    inputs+=("$object")
}

add_libraries() {
    local word path

    for word in "${libraries[@]}"; do
        if [[ $word == -[lL]?* ]]; then
            inputs+=("$word")
            continue
        fi
        path=$(input_path "$word")
        case $path in
        *.o | *.a) inputs+=("$path") ;;
        *.so | *.so.*) fail "'$path' is a shared library, and nothing can load one; give its static library, the .a file" ;;
        *) add_source "$path" ", .o or .a" ;;
        esac
    done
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
and of the C library it has only the mem* functions, a few str* functions, sqrt, assert and abort. Name its other sources and \
static libraries in BENCH_LIBS=; a program that needs a C library belongs under make linux-run"
    elif grep -q 'R_X86_64_32' "$scratch/errors"; then
        fail "'$source' is not position-independent: take an address with 'lea rax, [rel label]', then index it, \
and compile any library with -fPIE"
    fi
    fail "'$source' does not link"
}

link() {
    local runtime=${BASH_SOURCE[0]%/*}/../../kernel/workloads/runtime/runtime.c

    "${compiler[@]}" "${flags[@]}" -O2 -ffreestanding -ffunction-sections -c "$runtime" -o "$scratch/runtime.o"
    # The entries are exported so that they outlast strip. Profilers want all code in one segment of its own. The loader
    # relocates before it protects, so a table of addresses may lie in any section.
    "${compiler[@]}" "${flags[@]}" -Wl,--start-group "${inputs[@]}" "$scratch/runtime.o" -Wl,--end-group \
        "${user_flags[@]}" -nostdlib -static-pie -Wno-unused-command-line-argument -lgcc -o "$scratch/bench.elf" \
        -Wl,--entry=bench_main,--require-defined=bench_main,--gc-sections,--build-id=sha1 \
        -Wl,--undefined=bench_{setup,before} -Wl,--export-dynamic-symbol=bench_{main,setup,before} \
        -Wl,-z,separate-code,-z,max-page-size=4096,-z,notext,-z,norelro,-z,noexecstack 2>"$scratch/errors" ||
        explain_link_failure
    cat "$scratch/errors" >&2
}

if [[ $name == *.elf ]]; then
    cp -- "$source" "$scratch/bench.elf"
else
    add_source "$source" " or .elf"
    add_libraries
    link
fi

if [[ -n ${BENCH_INSPECT:-} ]]; then
    refusal=$("$BENCH_INSPECT" "'$source'" <"$scratch/bench.elf" 2>&1) || fail "$refusal"
fi
cp -- "$scratch/bench.elf" "$output.$$"
mv -fT -- "$output.$$" "$output"
printf '%s\n' "$output"
