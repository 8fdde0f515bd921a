#!/bin/bash
# A trace has each call's own branches and no others, and says when the stack was too short for them.
source tests/support/sampling.sh

loop=$programs/loop.elf

# For each point: its argument, calls, whether they are cut, and how many branches they have.
paths() {
    query '[.paths[] | [.arg, .calls, .cut, (.branches | length)]]' report "$log"
}

turn="0x$(printf %x "$(address_of "$loop" at_branch)")/0x$(printf %x "$(address_of "$loop" bench_main)")"
for row in 'knl 8' 'skylake 32'; do
    read -r cpu depth <<<"$row"
    measure "$cpu" trace bench=loop.elf "arg=1,8,$depth,$((depth + 1)),$((2 * depth))" repeat=6
    expect "$cpu traces" 0 "^# lbrlab: DONE [0-9]+ calls traced .*; 12 lost the oldest records to the depth of $depth"
    expect_same_offline "$cpu"
    check_equal "$cpu: a loop of 8 turns has its 7 taken branches in every call" \
        "$("$lbrlab" script "$log" --arg 8 2>/dev/null | awk -v turn="$turn/" '
            { own = 0; for (i = 2; i <= NF; i++) own += index($i, turn) == 1; printf "%d of %d;", own, NF - 1 }')" \
        "$(printf '7 of 7;%.0s' {1..6})"
    check_equal "$cpu: a call that just fits is whole, and a longer one is cut" \
        "$(paths | jq -c 'map(select(.[0] != 8 or .[0] == '"$depth"'))')" \
        "[[1,6,false,0],[$depth,6,false,$((depth - 1))],[$((depth + 1)),6,true,$((depth - 1))],[$((2 * depth)),6,true,$((depth - 1))]]"
done

run "$lbrlab" report "$log" --elf "$loop"
expect "the report has each position, and says what was lost" 0 '^loop.elf arg=8, path 1 of 1: 6 of 6 calls, 7 taken branches$' \
    '^ +7 +cond +at_branch\S* +bench_main\S* +0.0% +2 +2 +2 +loop.asm:' 'the last 31 taken branches; older ones were lost to the depth of 32'
list_records --elf "$loop" --arg 8
check_equal "perf finds each call of one point as a sample" "$(cut -d' ' -f1 "$records" | uniq -c | xargs)" \
    '7 1 7 2 7 3 7 4 7 5 7 6'
check_equal "without the program, no turn is taken for a doubled record" \
    "$(query '[.totals.count, .input.left_out.doubled_records]' report "$log" --arg 8)" '[42,0]'
run "$lbrlab" diff "$log" --elf "$loop" --arg 8 --arg 32
expect "diff compares two points" 0 'at_branch|bench_main' 'records per call +7.00 +31.00 +\+24.00 '
mean_cycles=$("$lbrlab" script "$log" --arg 8 2>/dev/null |
    awk '{ for (i = 2; i <= NF; i++) { split($i, fields, "/"); sum += fields[6] } } END { printf "%.2f", sum / NR }')
run "$lbrlab" diff "$log" --elf "$loop" --arg 1 --arg 8
expect "even if one takes no branch" 0 'records per call +0.00 +7.00 ' "^ +0.00 +$mean_cycles .* loop.asm:[0-9]+ in B$"
run "$lbrlab" annotate "$log" --elf "$loop" --arg 8
expect "annotate takes a trace" 0 'jnz'

# The machine, the ring, and how many taken branches fit. bench_before takes 49 of its own.
for row in 'knl 0 7' 'knl,ring-filter-by-source 3 7' 'core2 3 2' 'sapphire-rapids 3 29'; do
    read -r machine ring room <<<"$row"
    measure "$machine" trace bench=staged.elf "ring=$ring" "arg=$((room + 1)),40" repeat=3 warmup=1
    check_equal "$machine, ring $ring: the harness and bench_before leave $room entries" \
        "$status $(paths | jq -c '[.[0], .[1][2]]')" "0 [[$((room + 1)),3,false,$room],true]"
    run "$lbrlab" diff "$log" --arg $((room + 1)) --arg 40
    expect "$machine, ring $ring: diff has them per call" 0 "records per call +$room.00 +[0-9.]+ or more" '^By function'
done

measure haswell,smi-unfrozen,foreign-nmi trace bench=loop.elf arg=1000 repeat=100
check_equal "disturbed calls are left out and counted, and the others are clean" \
    "$(query '[(.points[0] | .left_out > 0, .calls + .left_out), (.paths | length)]' report "$log")" '[true,100,1]'

measure skylake trace bench=return-stack,mispredict arg=15..18 repeat=16
model_says() {
    sed -nE "s/.*$1.*/\\1/p" docs/virtual-lbr.md
}
check_equal "the studies find the model's own parameters" "$(query '[.studies[] | [.value, .synthetic]]' report "$log")" \
    "[[$(model_says 'return stack of ([0-9]+)'),true],[$(model_says ' ([0-9]+) more [^|,]*mispredict'),true]]"
run "$lbrlab" report "$log" --bench mispredict --arg 15
expect "calls are grouped by path, and the finding says that it is synthetic" 0 'path 2 of 2: [0-9]+ of 16 calls' \
    '^A mispredict costs [0-9]+ cycles \(synthetic'

finish
