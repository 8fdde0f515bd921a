#!/bin/bash
# Each point gets its argument and a fresh benchmark, and a crash takes only its own point. Mistakes show before a boot.
source tests/support/sampling.sh

staged=$programs/staged.elf

# staged.elf faults in its second call at 13, and in bench_setup at 14.
for command in trace count 'sample period=32 samples=8'; do
    read -ra words <<<"$command"
    measure haswell "${words[@]}" bench=staged.elf arg=12..15,40 repeat=2
    expect "${words[0]}: a crash is BROKEN, and names its point" 3 '^# lbrlab: BROKEN staged.elf arg=13 crashed; kept' \
        '^# staged.elf arg=14, set-up and warm-up'
    expect_same_offline "${words[0]}"
    check_equal "${words[0]}: the other points are kept" \
        "$(query '[.points[] | [.arg, .broken]], ([.counts[].arg] | unique - [13])' report "$log" | xargs)" \
        '[[12,false],[13,true],[14,true],[15,false],[40,false]] [12,15,40]'
    run "$lbrlab" report "$log" --arg 14
    expect "${words[0]}: a point whose set-up crashed has its row" 0 '^ +staged.elf +14 .*crashed$'
done
check_equal "lbrlab check gives each repeat's point" "$(query_log '[.repeats[] | select(.crash) | [.arg, .number]]')" '[[13,1],[14,0]]'
check_equal "sample: no record is of bench_before" \
    "$(query '[.branches[].from.symbol | values] | unique' report "$log" --elf "$staged" --arg 40)" '["in_main"]'
check_equal "sample: nor are its branches counted" \
    "$(query '.counts[] | select(.event == "branches") | .min <= 44 and 44 <= .max and .max < 94' report "$log" --arg 40)" true

# Several sources and a static library, whose one member has bench_before and is needed for nothing else.
echo 'extern int ready; int twice(int); void bench_main(unsigned long arg) { if (ready != twice((int)arg & 0xff)) __builtin_trap(); ready = -1; }' \
    >"$scratch/main.c"
echo 'int ready = -1;' >"$scratch/my data.c"
printf 'global twice\ntwice: lea eax, [rdi + rdi]\nret\n' >"$scratch/twice.asm"
echo 'extern int ready; void bench_before(unsigned long arg) { ready = 2 * (arg & 0xff); }' >"$scratch/before.c"
"${CC:-cc}" -fPIE -O2 -c "$scratch/before.c" -o "$scratch/before.o"
ar rcs "$scratch/libbefore.a" "$scratch/before.o"

# build_with LIBRARIES
build_with() {
    BENCH_LIBS=$1 BENCH_INSPECT=$BUILD/bench-inspect run tools/run/bench-elf.sh "$scratch/main.c" "$scratch/=a+b.elf"
}
build_with "$scratch/absent.a"
expect "a missing library is named" 2 'absent.a. is not a file'
build_with "$scratch/twice.asm"
expect "so is a missing symbol, with where to put it" 2 'uses ready, .*BENCH_LIBS='
build_with "$scratch/libbefore.a '$scratch/my data.c' $scratch/twice.asm"
expect "sources and a library build" 0 'a\+b.elf'
boot "--cpu unknown --file $scratch/=a+b.elf" count bench==a+b.elf events=branches arg=3,0xffffffffffffffff,1024,3 repeat=2
expect "and run, at each point once, though the CPU has no known LBR" 0 '^# lbrlab: DONE 6 calls counted in a sweep of 3 points'
run "$lbrlab" report "$log" --csv
expect "an argument keeps its 64 bits, and a name is no formula" 0 "^'=a\+b.elf,18446744073709551615,branches,3,3,3\$"
check_equal "in JSON too" "$(query '[.counts[].arg]' report "$log")" '[3,1024,"18446744073709551615"]'
run "$lbrlab" report "$log" --html "$scratch/page.html"
check_equal "and on a plot" "$status $(matching -c '<circle' "$scratch/page.html")" '0 3'

# refused OPTIONS PATTERN: by the image's own checks, as make usb runs them.
refused() {
    run "$BUILD/media-options" "$programs" <<<"$1"
    expect "'$1' is refused" 2 "$2"
}
refused 'count arg=9..3' "'arg=9..3'.*must not end below its start"
refused 'count arg=1..9:0' "'arg=1..9:0'.*step must not be 0"
refused 'trace arg=0..0xffffffffffffffff' 'there may be 4096 points'
refused 'trace arg=1..4096,0' 'there may be 4096 points'
for value in '' 1.. ..4 1...4 1:2 -1 4k 1,,2 1-8 18446744073709551616; do
    refused "trace arg=$value" "wrong value in 'arg=$value'"
done
refused 'sample arg=1..101 repeat=1000' '101000 measurements'
refused 'count events=cycles,brnches' "event 'brnches'"
refused 'count events=cycles,,branches' "wrong value in 'events="
refused 'count event=cycles' "did you mean 'events=cycles'"
refused 'trace events=cycles' 'events= is for count'
refused 'trace filter=stack' 'filter=stack is for sample'
refused 'trace bench=absent.elf' 'bench=absent.elf: there is no such file'
run "$BUILD/media-options" "$programs" <<<'COUNT bench = loop.elf  arg = "1, 2, 0x10..0x40:16"  events = Cycles, r20C4'
expect "options may be typed loosely" 0 '^count events=cycles,r20c4 bench="loop.elf" arg=1,2,0x10..0x40:16 '

finish
