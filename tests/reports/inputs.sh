#!/bin/bash
# Bad and unusual input, what is left out, and how the views behave as commands.
source tests/support/product.sh
source tests/support/recordings.sh
source tests/support/perf.sh

maze=$scratch/maze data=$scratch/maze.data
build_maze "$maze" 3 2 -static -no-pie
walk_lines 7 "$maze" 0 400 0 | "$compose" "$data"

for view in report script diff; do
    run "$lbrlab" "$view" --help
    expect "$view has help" 0 "^Usage: lbrlab $view" '--raw' '--json'
    run "$lbrlab" "$view" --bogus "$data"
    expect "$view refuses an unknown option" 2 "'--bogus' is not an option"
done
run "$lbrlab" report --sort cost "$data"
expect "an unknown key" 2 'symbol, addr, .* or cycles'
run "$lbrlab" report --symbol nowhere "$data"
expect "an unknown function" 2 "called 'nowhere'"
run "$lbrlab" report "$scratch/missing"
expect "a missing file" 2 'missing: No such file'
run "$lbrlab" report "$scratch"
expect "a folder" 2 'it is a folder'
run "$lbrlab" report - </dev/null
expect "empty input" 2 'it is empty'
run "$lbrlab" report Makefile
expect "some other file" 2 'nor is it a perf.data'
printf 'filter 0\nsample 1 1 0x1000\n' | "$compose" "$scratch/flat.data"
run "$lbrlab" report "$scratch/flat.data"
expect "no branch stacks" 2 'no branch stacks; record with perf record -b'

head -c 50 "$data" >"$scratch/cut.data"
run "$lbrlab" report "$scratch/cut.data"
expect "a cut in the header" 2 'cut off inside its header'
head -c 9000 "$data" >"$scratch/cut.data"
run "$lbrlab" report "$scratch/cut.data"
expect "a cut in the data" 0 'cut off after .* build ids is lost; the 10 whole samples' 'maze is matched by name alone' '320 records in 10 samples'
cp "$data" "$scratch/killed.data"
truncate -s 9000 "$scratch/killed.data"
dd if=/dev/zero of="$scratch/killed.data" bs=1 seek=48 count=8 conv=notrunc status=none
run "$lbrlab" report "$scratch/killed.data"
expect "a recording whose perf was killed" 0 'did not finish.* build ids is lost' '320 records'

run "$lbrlab" report - < <(cat "$data")
expect "a file through a pipe" 0 '12800 records' 'room0' $'!\033'
run "$lbrlab" report --color always "$data"
expect "colour on request" 0 $'\033\\[1m'
run script -qec "TERM=xterm NO_COLOR= $lbrlab report $data" /dev/null </dev/null
expect "colour on a terminal" 0 $'\033\\[1m'
run script -qec "TERM=xterm NO_COLOR=1 $lbrlab report $data" /dev/null </dev/null
expect "NO_COLOR" 0 'Totals' $'!\033'
(trap '' PIPE && "$lbrlab" script "$data" 2>"$stderr" | head -n 1 >"$stdout")
check "a closed pipe ends quietly" test ! -s "$stderr" -a -s "$stdout"
check_equal "script's JSON" "$(query '[.samples[].records[]] | length' script "$data")" 12800

# In room0: a loop from +0 to the JNZ at +22, then a RET at +24. Flags: 1 mispredicted, 2 predicted, cycles from bit 4.
room=$(($(address_of "$maze" room0))) start=$(($(address_of "$maze" _start)))
loop="$((room + 22)) $room" call="$start $room" back="$((room + 24)) $((start + 5))"
{
    map_line 7 0 "$maze" 0
    echo "sample 7 1 $room $loop 0x52 $loop 0x52 $call 0x22 0 0 2 0 0 2"
    echo "sample 7 2 $room $call 0x12 $call 0x22"
    echo "sample 7 3 $room $back 0xffff1 $loop 0x70"
    echo "sample 7 4 $room $(($(address_of "$maze" room1) + 24)) $start 0x12 $call 0x22"
} | "$compose" "$scratch/odd.data"
check_equal "what is left out, and a true loop that is not" \
    "$(query '[.input.left_out[], .totals.count, (.blocks[] | [.end.offset, .runs, .instructions])]' report "$scratch/odd.data")" \
    '[2,1,1,8,[24,1,10],[22,2,9]]'
check_equal "--raw keeps it" "$(query '[.input.left_out[], .totals.count]' report --raw "$scratch/odd.data")" '[0,0,0,11]'
check_equal "a missing flag is a third state" \
    "$(query '.totals | [.predicted, .mispredicted, .unflagged, (.mispredicted_percent_of_taken | floor)]' report "$scratch/odd.data")" \
    '[6,1,1,14]'
run "$lbrlab" report --sort addr "$scratch/odd.data"
expect "omissions and saturation are told" 0 'left out: 2 empty entries, 1 doubled record, 1 impossible block' \
    '65535/65535!' 'saturated' 'of taken'
check_equal "they are summed up once" "$(grep -c 'left out:' "$stderr")" 1

# Without code, only the depth at which a backward branch repeats tells the erratum from a loop.
a="0x1040 0x1000 0x12" b="0x1080 0x1060 0x12"
printf 'sample 7 %s\n' "1 0 $a $a" "2 0 $a $a" "3 0 $b $b $b" "4 0 $b $b" | "$compose" "$scratch/blind.data"
check_equal "a doubled record without code" \
    "$(query '[.input.left_out.doubled_records, (.blocks[] | [.start.address, .runs])]' report "$scratch/blind.data")" '[2,["0x1060",3]]'
printf 'sample 7 %s\n' "1 0 $a $a" "2 0 $a $a" "3 0 $b $a $a" | "$compose" "$scratch/deep.data"
for view in report history script; do
    check_equal "$view takes a repeat further down a later stack for a loop" \
        "$(query .input.left_out.doubled_records "$view" "$scratch/deep.data")" 0
done

printf 'filter 0x11\nsample 7 1 0 %s\n' "$a $a" | "$compose" "$scratch/calls.data"
check_equal "a filtered recording has no blocks" "$(query '[.totals.count, .blocks]' report "$scratch/calls.data")" '[2,[]]'
printf 'sample 7 %s\n' "9 0x2 $a" "3 0x1 $a" | "$compose" "$scratch/late.data"
check_equal "script goes by time" "$(query '[.samples[].ip]' script "$scratch/late.data")" '["0x1","0x2"]'

# As from a JIT: a sample after each mapping. Every other one is laid over the one before.
awk 'BEGIN { for (i = 0; i < 2000; i++) { at = 4096 * (1 + int(i / 2))
                 print "map 7", 2 * i, at, 4096, 0, i % 2 ? "[new]" : "[old]"
                 print "sample 7", 2 * i + 1, at, at, 4096, 2 } }' | "$compose" "$scratch/jit.data"
check_equal "each sample sees the mappings of its time" \
    "$(query '.branches | group_by(.from.object, .to.object) | map([(map(.count) | add), .[0].from.object, .[0].to.object]) | sort' \
        report "$scratch/jit.data")" \
    '[[1,"[old]","[old]"],[999,"[old]","[new]"],[1000,"[new]","[new]"]]'
finish
