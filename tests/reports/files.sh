#!/bin/bash
# Where a program's symbols are: its segments, perf's cache, JIT maps, and files that were replaced while they ran.
source tests/support/product.sh
source tests/support/recordings.sh

export HOME=$scratch/home
unset PERF_BUILDID_DIR PERF_CONFIG
program=$scratch/demo data=$scratch/perf.data root=$scratch/root
mkdir -p "$HOME" "$root/tmp"

# build OUTPUT FUNCTION PADDING [FLAG...]: the function loops from +3 to +1, after that many bytes of other code.
build() {
    cat >"$scratch/demo.s" <<END
        .section .early, "ax"
        .globl _start
_start: ret
        .text
        .fill $3, 1, 0x90
        .type "$2", @function
"$2":   nop
1:      dec %edi
        jnz 1b
        ret
        .size "$2", 6
END
    # Enough lines for their table to be worth compressing
    printf 'nop\n%.0s' {1..300} >>"$scratch/demo.s"
    "${CC:-cc}" -g -nostdlib -static -no-pie -Wl,--build-id "${@:4}" "$scratch/demo.s" -o "$1"
}

# turn PID FILE FUNCTION
turn() {
    local start

    start=$(address_of "$2" "$3")
    echo "sample $1 5 $((start + 1)) $((start + 3)) $((start + 1)) 2"
}

# record FILE FUNCTION [RECORDED_PATH]
record() {
    { map_line 1 0 "$1" 0 "${3:-$1}" && turn 1 "$1" "$2"; } | "$compose" "$data"
}

# sources [OPTION...]: each branch's function, offset and line.
sources() {
    query '[.branches[].from | "\(.symbol)+\(.offset):\(.line)"] | sort | join(" ")' report --sort addr "$@" "$data"
}

cat >"$scratch/layout" <<'END'
PHDRS { first PT_LOAD FLAGS(5); second PT_LOAD FLAGS(5); }
SECTIONS { .early 0x200000 : { *(.early) *(.note*) } :first
           .text 0x202100 : { *(.text) } :second }
END
build "$program" spin 0 -T "$scratch/layout"
check_equal "two segments share a page of the file" \
    "$(readelf -lW "$program" | awk '$1 == "LOAD" { print substr($2, 1, 5) }' | uniq -c | awk '{ print $1 }')" 2
page=$(($(readelf -lW "$program" | awk '$1 == "LOAD" { print $2; exit }') & ~4095))
printf '%s\n' "map 1 0 0x200000 0x1000 $page $program" "map 1 0 0x202000 0x1000 $page $program" "$(turn 1 "$program" spin)" |
    "$compose" "$data"
check_equal "and each has its own addresses" "$(sources)" spin+3:9

build "$program" spin 0
record "$program" spin /demo
for method in zlib zlib-gnu zstd; do
    objcopy --compress-debug-sections=$method "$program" "$root/demo"
    check "$method packs the table of lines" grep -qE 'zdebug_line |debug_line .* C ' <(readelf -SW "$root/demo")
    check_equal "which is still read" "$(sources --symfs "$root")" spin+3:9
done
LC_ALL=C sed -i 's/\x28\xb5\x2f\xfd/torn/' "$root/demo"
run "$lbrlab" report --sort addr --symfs "$root" "$data"
expect "a damaged one gets a note" 0 'spin\+0x3' 'demo has no source lines: its section .debug_[a-z_]+ is damaged'
objcopy --only-keep-debug "$program" "$scratch/demo.debug"
xz <"$scratch/demo.debug" >"$scratch/mini"
objcopy --strip-all --add-section .gnu_debugdata="$scratch/mini" "$program" "$root/demo"
check_equal "MiniDebugInfo" "$(sources --symfs "$root")" spin+3:null
strip "$program" -o "$scratch/stripped"

# in_cache PATH [FILE]: leaves that file, by default the program, as all that there is in the cache.
in_cache() {
    rm -rf "$HOME/.debug"
    install -D "${2:-$program}" "$HOME/.debug/$1"
}

id=$(build_id_of "$program") entry=.build-id/${id:0:2}/${id:2}
for path in "$entry/elf" "$entry" "demo/$id/elf"; do
    in_cache "$path"
    check_equal "perf's copy as ${path/${id:2}/ID}" "$(sources)" spin+3:9
done
check_equal "a cache under --symfs" "$(HOME=/absent sources --symfs "$scratch/home")" spin+3:9
check_equal "one that PERF_BUILDID_DIR names" "$(HOME=/absent PERF_BUILDID_DIR=$scratch/home/.debug sources)" spin+3:9
mkdir "$scratch/other"
printf '%s\r\n' '[BuildId]' $'\tdir = "'"$HOME/.debug\" # mine" '[report]' 'dir = /absent' >"$scratch/other/.perfconfig"
check_equal "one that perf config names" "$(HOME=$scratch/other sources)" spin+3:9
check_equal "in the file that PERF_CONFIG names" "$(HOME=/absent PERF_CONFIG=$scratch/other/.perfconfig sources)" spin+3:9
cp "$scratch/stripped" "$root/demo"
check_equal "a copy from before the file was stripped" "$(sources --symfs "$root")" spin+3:9
in_cache "$entry/elf" "$scratch/stripped"
cp "$scratch/demo.debug" "$HOME/.debug/$entry/debug"
check_equal "perf's copy of the debug file" "$(sources)" spin+3:9
in_cache "$entry/vdso"
record "$program" spin '[vdso]'
check_equal "its copy of the vDSO" "$(sources)" spin+3:9
build "$scratch/short" spin 0 -Wl,--build-id=0x0123456789abcdef
record "$scratch/short" spin /short
for digits in 23456789abcdef 23456789abcdef000000000000000000000000; do
    in_cache ".build-id/01/$digits/elf" "$scratch/short"
    check_equal "a short id, as $((${#digits} + 2)) digits" "$(sources)" spin+3:9
done

# The old program has the same code as the new, so only its build id or the user can tell them apart.
mkdir "$scratch/old"
build "$scratch/old/demo" older 0
old_id=$(build_id_of "$scratch/old/demo")
in_cache ".build-id/${old_id:0:2}/${old_id:2}/elf" "$scratch/old/demo"
record "$scratch/old/demo" older "$program^(deleted)"
check_equal "a replaced file is found by its build id" "$(sources)" older+3:9
{ map_line 1 0 "$scratch/old/demo" 0 "$program^(deleted)" | grep -v '^id ' && turn 1 "$program" spin; } | "$compose" "$data"
run "$lbrlab" report "$data"
expect "without one, its successor is not taken for it" 0 'demo is not used: it replaced the file that ran' '!spin'
check_equal "but --elf is" "$(sources --elf "$scratch/old/demo")" older+3:9

# versions ID...: process 1 runs the old file, and processes 2 and 3 copies of the new one, all under one path.
versions() {
    local pid=0 file

    for file in "$scratch/old/demo older" "$program spin" "$program spin"; do
        echo "inode $((++pid))"
        map_line "$pid" 0 "${file% *}" 0 "$program" | grep -v '^id '
        turn "$pid" "${file% *}" "${file##* }"
    done
    printf "id $program %s\n" "$@"
}

build "$scratch/old/demo" older 16
old_id=$(build_id_of "$scratch/old/demo")
in_cache ".build-id/${old_id:0:2}/${old_id:2}/elf" "$scratch/old/demo"
versions "$id" "$old_id" | "$compose" "$data"
check_equal "each inode gets the listed file that it fits" "$(sources)" 'older+3:9 spin+3:9'
versions "$id" | "$compose" "$data"
check_equal "or none" "$(sources)" 'null+null:null spin+3:9'
run "$lbrlab" report "$data"
expect "with a note" 0 'demo with inode 1 has no symbols or code'
check_equal "unless --elf names its file" "$(sources --elf "$scratch/old/demo")" 'older+3:9 spin+3:9'
versions "$id" | sed -n '1,3p; $p' | "$compose" "$data"
check_equal "a file rebuilt before perf read its id" "$(sources)" 'null+null:null'

printf '%s\r\n' '5000 20 void Old.gone()' '0x5000 0x40 int Grid.walk(int, int)' 'no entry' '6000 10 JS:*sum a.js:3' \
    >"$root/tmp/perf-7.map"
printf '%s\n' 'map 7 0 0x5000 0x1000 0x5000 //anon' 'map 7 0 0x6000 0x1000 0 /memfd:jit^(deleted)' \
    'map 8 0 0x5000 0x1000 0x5000 //anon' 'sample 7 1 0 0x5010 0x6000 2 0x6004 0x5000 2 0x5040 0x5000 2' \
    'sample 8 1 0 0x5010 0x5000 2' | "$compose" "$data"
check_equal "a JIT's map names its own process's code" "$(sources --symfs "$root")" \
    'JS:*sum a.js:3+4:null int Grid.walk(int, int)+16:null null+null:null null+null:null'
run "$lbrlab" report --symfs "$root" "$data"
expect "code that was overwritten gets a note" 0 'perf-7.map lists functions that later ones overwrote \(1\)'

# As perf inject --jit wrote them before Linux 6.0: without segments.
cp "$program" "$root/jitted-7-1.so"
printf '\0\0' | dd of="$root/jitted-7-1.so" bs=1 seek=56 conv=notrunc status=none
record "$program" spin /jitted-7-1.so
rm -r "$HOME/.debug"
check_equal "a function from a JIT's dump" "$(sources --symfs "$root")" spin+3:9

build "$program" _ZN4demo4spin17h0123456789abcdefE 0
record "$program" _ZN4demo4spin17h0123456789abcdefE
mv "$data" "$scratch/first.data"
build "$scratch/second" _ZN4demo4spin17hfedcba9876543210E 0
record "$scratch/second" _ZN4demo4spin17hfedcba9876543210E
run "$lbrlab" diff --symbol demo::spin "$scratch/first.data" "$data"
expect "diff pairs a Rust function whose hash has changed" 0 'points +demo::spin$'
run "$lbrlab" annotate --symbol spin "$data"
expect "a part of a name leads to the whole" 2 "try 'demo::spin'"

while read -r linker_name library shown typed; do
    build "$program" "$linker_name" 0 "-Wl,--defsym=$library=0"
    record "$program" "$linker_name"
    check_equal "--symbol $typed" "$(sources --symbol "$typed")" "$shown+3:9"
done <<'END'
grid__walk      __gnat_malloc   grid.walk  Grid.Walk
grid__walk      none            grid__walk grid__walk
__grid_MOD_walk none            grid::walk Walk
solve_          _gfortran_abort solve_     SOLVE
END
finish
