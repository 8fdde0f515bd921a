#!/bin/bash
# From a C file to perf's reports with `make qemu-run`, and then what `lbrlab export` makes of other input.
# shellcheck disable=SC2016 # the dollars are awk's
source tests/support/sampling.sh

stage=$scratch/build
elf=$stage/bench/threshold.elf
profgen=$(command -v llvm-profgen || compgen -G '/usr/bin/llvm-profgen-*' | sort -V | tail -n 1)
mkdir "$stage"
ln -s "$(realpath "$BUILD")"/{lbrlab,lbrlab-qemu,lbrlab.efi,bench-inspect,image} "$stage"

qemu_run() {
    run make BUILD="$stage" -o "$stage/lbrlab" -o "$stage/lbrlab-qemu" -o "$stage/lbrlab.efi" -o "$stage/bench-inspect" \
        qemu-run "$@"
}

# count CONDITION: the records for which an awk condition holds.
count() {
    awk "$1 { found++ } END { print found + 0 }" "$records"
}

qemu_run BENCH=docs/examples/threshold.c
expect "qemu-run samples on skylake, and says what to do next" 0 '^== skylake$' 'synthetic' \
    '^# lbrlab: DONE 300 samples' "lbrlab export $stage/logs/skylake.log --elf $elf -o perf.data$" '!^# [0-9]+[:+] '
cp "$stage/logs/skylake.log" "$log"
run "$lbrlab" export "$log" --elf "$elf" -o "$data"
expect "the export says what it wrote" 0 "perf.data: 300 samples, $((300 * 32)) records$" 'synthetic' '!warning'

run perf report -i "$data" --header-only
expect "the header has the event and the period, and is marked" 0 'name = instructions,.*config = 0xc0,.* = 254,' \
    'cpudesc.*synthetic' 'cpuid : GenuineIntel,6,94,3'
run "$lbrlab" report "$data"
expect "and report heeds the mark" 0 '^Mispredicts and cycles are synthetic'
run "$lbrlab" report --html "$scratch/page.html" "$data"
check "on a page too" grep -q 'class="notice">[^<]*synthetic' "$scratch/page.html"
check_equal "it has the build id" "$(perf buildid-list -i "$data")" "$(build_id_of "$elf") $(realpath "$elf")"

# Of the example's 1024 values, this many are at least 192.
state=1 above=0
for ((i = 0; i < 1024; i++)); do
    state=$(((state * 1664525 + 1013904223) & 0xffffffff))
    above=$((above + (state >> 24 >= 192)))
done
percent=$((100 * above / 1024))

list_records --elf "$elf"
check_equal "perf script has every record" "$(count 1)" "$(query_log .records)"
objdump -d --no-show-raw-insn "$elf" | awk '$2 ~ /^j/ { sub(":", ""); print "0x" $1, "0x" $3 }' >"$scratch/jumps"
check_empty "each conditional one is a jump in the disassembly, at its link-time address" \
    matching -vxFf "$scratch/jumps" <(awk '$6 == "COND" && length($2) <= 6 { print $2, $3 }' "$records")

run perf report -i "$data" -b --stdio -n --sort mispredict
check_between "some records are mispredicted" "$(count '$4 == "M"')" 100 5000
expect "perf report -b counts them" 0 " $(count '$4 == "M"') +Y" " $(count '$4 == "P"') +N"
run perf report -i "$data" -b --stdio --sort addr_from,addr_to
check_between "its backward branches outnumber the forward ones as the data says" \
    "$(awk '/COND_FWD/ { forward = $2 } /COND_BWD/ { print 100 - 100 * forward / $2 }' "$stdout")" \
    $((percent - 2)) $((percent + 3))
run perf report -i "$data" -b --stdio -n
expect "by default it shows symbols and cycles" 0 \
    " $(count 'length($2) <= 6 && length($3) <= 6 && $5 == 3') +synthetic +threshold.elf +... bench_main +... bench_main +3 "

run perf annotate -i "$data" --stdio
expect "perf annotate shows source and coverage" 0 'values\[i\] >= 192' '# \+[0-9.]+%' '# -99\.[0-9]+% \(p:'
check_between "the share that falls through is the data's" \
    "$(sed -nE 's/.*# -([0-9.]+)% \(p:.*/\1/p' "$stdout" | awk 'NR == 1 { print 100 - $1 }')" \
    $((percent - 2)) $((percent + 3))

run "$profgen" --perfdata "$data" --binary "$elf" --format=text -o "$scratch/profile"
expect "llvm-profgen reads it" 0
# Its lines are counted from the function's own: the test is the third after it, and the sum the fourth.
check_between "and finds that share on that line" \
    "$(awk '$1 == "3:" { tests = $2 } $1 == "4:" { print 100 * $2 / tests }' "$scratch/profile")" \
    $((percent - 2)) $((percent + 3))

cp "$data" "$scratch/good.data"
run "$lbrlab" export "$log" --elf "$programs/mixed.elf" -o "$data"
expect "a wrong ELF is noticed" 2 'mixed.elf is not the file that was sampled: it has build id [0-9a-f]{40}; .*threshold'
run "$lbrlab" export "$log" --elf "$log" -o "$data"
expect "so is a file that is no ELF" 2 'not an ELF file'
head -c 3000 "$elf" >"$scratch/cut.elf"
run "$lbrlab" export "$log" --elf "$scratch/cut.elf" -o "$data"
expect "and one that is cut off" 2 'cut off'
run "$lbrlab" export tests/logs/haswell.log -o "$data"
expect "and a log without samples" 2 "it is a log of 'check'"
run bash -c 'ulimit -f 8; "$@"' - "$lbrlab" export "$log" -o "$data"
expect "a failed write is reported" 3 'cannot write .*perf.data: File too large'
check "after all these the old file is whole" cmp "$data" "$scratch/good.data"
check_empty "and no temporary one is left" find "$scratch" -name "${data##*/}.??????"
run "$lbrlab" export "$log" -o "$log"
expect "the log is never overwritten" 2 'is an input'
cp "$log" "$scratch/other.log"
run "$lbrlab" export "$log" -o "$scratch/other.log"
expect "nor another log" 2 'other.log is not a perf.data file'
cp "$data" "$scratch/copy"
cp "$log" "$scratch/copy.old"
run "$lbrlab" export "$scratch/copy.old" -o "$scratch/copy"
expect "nor one that has the name of the old file" 2 'copy.old is not a perf.data file'
run "$lbrlab" export "$log" -o "$scratch"
expect "nor is a folder" 2 'regular file'
run "$lbrlab" export "$log" --elf
expect "an option needs its value" 2 "'--elf' needs a value"

cp "$records" "$scratch/with-elf"
run "$lbrlab" export - -o "$data" <"$log"
expect "without --elf it says what is lost" 0 'without --elf.*no symbols'
check "the file that it replaces is kept" cmp "$data.old" "$scratch/good.data"
list_records
check "but the records are the same" cmp "$records" "$scratch/with-elf"

cat "$log" tests/logs/haswell.log tests/logs/knl-samples.log >"$scratch/three.log"
run "$lbrlab" export "$scratch/three.log" -o "$data"
expect "of several runs the last is taken" 0 'this is the last, run 3' ': 40 samples'
run "$lbrlab" export "$scratch/three.log" --run 1 --elf "$elf" -o "$data"
expect "or the one asked for" 0 ': 300 samples'
run "$lbrlab" export "$scratch/three.log" --run 4 -o "$data"
expect "if there is one" 2 'no run 4, only 3'

sed -i '0,/: s /s/: s /: s A/' "$log"
run "$lbrlab" check "$log"
expect "a damaged line is a warning" 0 '^# lbrlab: DONE 300 .*warning: the log has lost [1-3] of 300 samples' \
    '^damage: line [0-9]+ is damaged'
run "$lbrlab" export "$log" --elf "$elf" -o "$data"
expect "and the rest is exported" 0 'warning: the log has lost' ': 29[7-9] samples'

mkdir "$scratch/new version"
sed 's/>= 192/>= 64/' docs/examples/threshold.c >"$scratch/new version/threshold.c"
qemu_run BENCH="docs/examples/threshold.c,$scratch/new version/threshold.c,biased" CPU=knl ARGS='samples=5 repeat=2'
expect "qemu-run takes two versions with one name, and a built-in" 0 '^# lbrlab: DONE 30 samples in 6 repeats' \
    'threshold.elf --elf .*threshold-2.elf --elf .*biased.elf -o'
run "$lbrlab" export "$stage/logs/knl.log" --elf "$stage/bench/threshold-2.elf" -o "$data"
expect "the ELF picks its benchmark" 0 ': 10 samples' 'threshold.elf is left out' 'biased is left out'
"$lbrlab" export "$stage/logs/knl.log" --elf "$stage/bench/threshold-2.elf" --elf "$elf" -o "$data" >/dev/null 2>&1
run perf report -i "$data" --no-branch-stack --stdio -n --sort dso
expect "two are kept apart, though their addresses overlap" 0 ' 10 +threshold.elf' ' 10 +threshold-2.elf'
qemu_run BENCH=tests/sample/programs/phases.asm ARGS='samples = 100'
expect "a long call is counted, for a period that spans it" 0 '^sampling instructions .* every 200000 ' ' 100 samples, [01] calls?'
"$lbrlab" export "$stage/logs/skylake.log" --elf "$stage/bench/phases.elf" -o "$data" >/dev/null 2>&1
check_between "so its last fifth has a fifth of the samples" "$(perf script -i "$data" -F ip,sym | grep -c last_phase)" 18 22
qemu_run BENCH="$scratch/absent.c"
expect "a missing source stops qemu-run" 2 "absent.c' is not a file" '!^== '

# check_round_trip NAME TEXT: perf prints the export of the text's samples as it was.
check_round_trip() {
    "$programs/relog" 32 <"$2" | "$lbrlab" export --raw - -o "$data" >/dev/null 2>&1
    check "$1" diff -wq "$2" <(perf_script "$data")
}

cat >"$scratch/fields" <<END
1010 0x1001/0x1002/M/-/-/65535/COND 0x1003/0x1004/P/X/-/0/UNCOND 0x1005/0x1006/P/-/A/7/ 0x1007/0x1008/P/-/-/1/IND
1020
1030 0x1/0x2/P/-/-/2/CALL 0x3/0x4/M/-/-/3/IND_CALL 0x5/0x6/P/-/-/4/RET 0x7/0xffffffff81000000/P/-/-/5/SYSCALL
1040 0x9/0xa/P/-/-/6/SYSRET 0xb/0xc/P/-/-/7/ERET 0xd/0xe/P/-/-/8/IRQ
END
check_round_trip "every flag and type reaches perf" "$scratch/fields"

recording=$RECORDINGS/skylake-server-user-pie.perf.data
if [[ -r $recording ]]; then
    perf_script "$recording" >"$scratch/recording"
    check_round_trip "a real Skylake's samples come back unchanged" "$scratch/recording"
    for depth in 8 16 32; do
        "$programs/relog" $depth <"$scratch/recording" >"$log"
        check_between "at depth $depth they cost at most 4 bytes a record" "$(query_log "$(wc -c <"$log") / .records")" 0.1 4
    done
else
    skip "samples from a real CPU" "$no_recordings"
fi

finish
