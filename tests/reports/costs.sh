#!/bin/bash
# What mispredicts cost, and how stacks are weighed, on recordings whose truth is plain.
# shellcheck disable=SC2016 # the variables in single quotes are jq's
source tests/support/product.sh
source tests/support/recordings.sh

data=$scratch/perf.data

# samples COUNT PERIOD TURNS FROM/TO/FLAG/CYCLES...: stacks with that many turns of the records, newest first.
samples() {
    local record from to flag cycles turn='' stack=''

    for record in "${@:4}"; do
        IFS=/ read -r from to flag cycles <<<"$record"
        [[ $flag == M ]] && flag=1 || flag=2
        turn+=" 0x$from 0x$to $((cycles << 4 | flag))"
    done
    for _ in $(seq "$3"); do stack+=$turn; done
    echo "period $2"
    for _ in $(seq "$1"); do echo "sample 1 1 $((0x$(cut -d/ -f2 <<<"$4") + 1))$stack"; done
}

# The branch at 110 loses 18 cycles a miss, in 10 misses; that at 210 loses 5, in 20. That at 310 is never predicted.
{
    samples 10 64 1 130/100/P/19 110/120/M/1 130/100/P/1 110/120/P/1 130/100/P/1
    samples 20 64 1 230/200/P/7 210/220/M/2 230/200/P/2 210/220/P/2 230/200/P/2
    samples 15 64 1 330/300/P/30 310/320/M/2 330/300/P/2
} | "$compose" "$data"
check_equal "the cost is that of the next record" \
    "$(query '.branches[] | select(.from.address == "0x110") | [.cycles.median, .cycles_not_mispredicted.median,
              .cycles_mispredicted.median, .cycles_per_mispredict, .cycles_lost]' report --sort addr "$data")" '[1,1,19,18,180]'
order='[.branches[].from.address] | join(" ")'
check_equal "--sort mispredicts" "$(query "$order" report --raw --sort mispredicts "$data")" '0x210 0x310 0x110'
check_equal "--sort lost, where an unknown cost is the mean" "$(query "$order" report --raw --sort lost "$data")" '0x110 0x310 0x210'
check_equal "--sort cycles" "$(query "$order" report --raw --sort cycles --top 2 "$data")" '0x330 0x230'
run "$lbrlab" report --raw "$data"
expect "the text ranks by cycles lost" 0 '1/1 +19/19 +0x110' 'lose most cycles' '% +18 +[0-9.]+% +10 .* 0x110' '^ +- +- +[0-9.]+% +15 .* 0x310'
for sort in mispredicts lost; do
    "$lbrlab" report --raw --sort "$sort" --top 2 --html "$scratch/page.html" "$data"
    check_equal "--sort $sort reaches the page" "$(grep -o '>0x[0-9]*10<' "$scratch/page.html" | head -n 2 | tr -d '<>' | paste -sd ' ')" \
        "$(query "$order" report --raw --sort "$sort" --top 2 "$data")"
done

shares='[.blocks | sort_by(.end.address)[].cycles_percent | values | round]'
{ samples 10 3000 8 110/100/P/50 && samples 30 1000 8 210/200/P/2; } | "$compose" "$data"
check_equal "equal times in long and short blocks, at different periods" "$(query "$shares" report "$data")" '[50,50]'
check_equal "the short one has 25 times the branches" "$(query '[.branches[].estimate.percent | round]' report "$data")" '[96,4]'
check_equal "perf's sums" "$(query "$shares" report --raw "$data")" '[78,9]'

# chance_loop MISS_PERCENT MISS_PERCENT: a loop that skips a block three times in four, sampled by cycles. The skip misses as
# often as each of the two says for 20,000 turns, in turn. Its exact rate of misses, and their share of cycles, go to $truth.
chance_loop() {
    awk -v first="$1" -v second="$2" -v truth="$truth" '
        function chance(percent) { seed = (seed * 16807) % 2147483647; return seed % 1000 < 10 * percent }
        function take(from, to, cycles, missed,    i, line) {
            cycles += 14 * after_miss
            for (time += cycles; time > next_sample; next_sample += 997) {
                line = "sample 1 1 " from
                for (i = 1; i <= 32; i++) line = line " " stack[(taken - i) % 32]
                if (taken >= 32) print line
            }
            stack[taken++ % 32] = from " " to " " 16 * cycles + 2 - missed
            misses += after_miss = missed
        }
        BEGIN {
            print "period 997"
            for (seed = 1; turn < 400000; turn++) {
                if (skips = chance(75)) take(264, 280, 3, chance(int(turn / 20000) % 2 ? second : first))
                take(288, 256, skips ? 3 : 9, 0)
            }
            print "[" 100 * misses / taken ", " 1400 * misses / time "]" >truth
        }' | "$compose" "$data"
}
truth=$scratch/truth
for phases in "10 10" "0 80"; do
    # shellcheck disable=SC2086 # two numbers
    chance_loop $phases
    check_equal "the rate and the cost of misses, in phases of $phases percent" \
        "$(query "$(<"$truth") as [\$rate, \$lost] | .totals.estimate | [.mispredicted_percent_of_taken / \$rate, .lost_percent / \$lost] |
                  map(select(. - 1 | fabs > 0.05))" report "$data")" '[]'
done

# A loop spends nine tenths of its time in one block, whose samples have only the turns of an inner loop in their stacks.
{ samples 90 1000 1 118/120/P/2 110/100/P/2 110/100/P/2 && samples 9 1000 3 110/100/P/2 &&
    samples 1 1000 1 110/100/P/2 900/100/P/1800 118/120/P/2; } | "$compose" "$data"
check_equal "time that the stacks miss gives no shares" "$(query "$shares" report "$data")" '[]'
run "$lbrlab" report "$data"
expect "and the text says why" 0 'not of the whole run.*long blocks'

# Two loops of equal cost take turns, and so many of the 2000 samples of the slow one still show the quick one's stack.
two_loops() {
    { samples $((2000 - $1)) 1000 8 110/100/P/50 && samples "$1" 1000 1 210/100/P/2 210/200/P/2 210/200/P/2 &&
        samples 2000 1000 8 210/200/P/2; } | "$compose" "$data"
}
two_loops 40
check_equal "a slight lean still gives shares" "$(query "$shares" report "$data")" '[49,51]'
two_loops 160
check_equal "one that would show halves as 46% and 54% gives none" "$(query "$shares" report "$data")" '[]'

{ samples 10 1000 8 110/100/P/5 && samples 1 1000 8 210/200/P/0; } | "$compose" "$data"
check_equal "nor do too few counts of cycles" "$(query "$shares" report "$data")" '[]'

# The same work, in half the time and with a tenth of the taken branches.
samples 50 10000 1 110/100/P/5 110/100/M/5 110/100/P/5 110/100/P/5 110/100/P/5 | "$compose" "$scratch/before.data"
samples 25 10000 2 110/100/P/25 110/100/M/25 | "$compose" "$scratch/after.data"
check_equal "diff shows that misses fell while their rate rose" \
    "$(query '[.sampled | .cycles_in_all, .mispredicted_taken, .mispredicted_percent_of_taken | [.a, .b | round]]' \
        diff "$scratch/before.data" "$scratch/after.data")" '[[500000,250000],[20000,5000],[20,50]]'

# Of 100 samples, 20 fell in the first file, and then 25 or 60. A count of 20 in 100 has a 95% interval of 7.84.
for count in 20 25 60; do
    { echo 'map 1 0 0x100 0x100 0 /first' && samples $count 1000 4 110/100/P/5 && samples $((100 - count)) 1000 4 210/200/P/5; } |
        "$compose" "$scratch/$count.data"
done
run "$lbrlab" diff "$scratch/20.data" "$scratch/25.data"
expect "diff claims no change that may be luck" 0 '12160 to 27840 +16513 to 33487 +too few samples to tell .* first$' 'in all +100000'
run "$lbrlab" diff "$scratch/20.data" "$scratch/60.data"
expect "but gives one that cannot" 0 '\(\+200.0%\) .* first$' '!too few'

{ samples 3 1000 4 210/100/P/1 110/200/P/1 && samples 1 1000 4 310/100/P/1 110/300/M/1; } | "$compose" "$data"
check_equal "where a branch with several targets goes" \
    "$(query '.indirect | map([.site.address, (.targets[] | .to.address, .percent_of_site, .mispredicted)])' report "$data")" \
    '[["0x110","0x200",75,0,"0x300",25,4]]'
check_equal "its block is one, whatever the target" \
    "$(query '[.blocks[] | select(.end.address == "0x110") | .runs]' report "$data")" '[12]'

# More blocks end at this branch than it can list, and some of their lengths differ by a multiple of 128.
for start in $(seq 0 32 1000); do samples 2 1000 1 "1400/2000/P/1" "3000/$(printf %x $((0x1000 + start)))/P/1"; done | "$compose" "$data"
check_equal "many ways into one branch" "$(query '.blocks | [length, (map(.runs) | unique), (map(.start.address) | unique | length)]' report "$data")" '[32,[2],32]'
finish
