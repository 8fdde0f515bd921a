#!/bin/bash
# Every estimate of report and diff beside the exact totals of the virtual LBR, for each kind of sampling event.
# shellcheck disable=SC2016 # the variables in single quotes are jq's
source tests/support/product.sh

elf=$scratch/phases.elf
tools/run/bench-elf.sh tests/reports/phases.s "$elf" >/dev/null

# sample EVENT PERIOD: one call, after which $exact has the counters' totals and what follows from them and the code.
sample() {
    boot "--cpu skylake --file $elf" sample bench=phases.elf "event=$1" "period=$2"
    expect "sampling $1" 0 DONE
    exact=$(sed -nE 's/.*repeat 1: .* ([0-9]+) instructions, .* ([0-9]+) mispredicts.*/[\1, \2]/p' "$stdout")
    # The counter of cycles also has the cost of each sample, which is no part of the benchmark.
    exact+=' as [$instructions, $misses] | 25000 as $taken | (14 * $misses) as $lost | ($instructions + $lost) as $cycles'
}

# errors [OPTION...]: each figure of the report that is over 5% from the truth; then after a semicolon, each not given.
errors() {
    query "$exact"' | (.functions | INDEX(.symbol) | map_values(.estimate)) as $in | .totals as $totals | {
        fat_cycles: [$in.fat.cycles_percent, 100 * 30000 / $cycles],
        thin_cycles: [$in.thin.cycles_percent, 100 * 30000 / $cycles],
        coin_cycles: [$in.coin.cycles_percent, 100 * (32000 + $lost) / $cycles],
        fat_block: [first((.blocks[] | select(.instructions == 15)), {}).cycles_percent, 100 * 30000 / $cycles],
        fat_branches: [$in.fat.percent, 100 * 2000 / $taken],
        thin_branches: [$in.thin.percent, 100 * 15000 / $taken],
        class: [$totals.classes.ind.estimate.percent, 100 * 4000 / $taken],
        rate: [$totals.estimate.mispredicted_percent_of_taken, 100 * $misses / $taken],
        lost: [$totals.estimate.lost_percent, 100 * $lost / $cycles],
        cost: [first(.branches[] | select(.classes.ind)).cycles_per_mispredict, 14],
        taken: [$totals.counted_mispredicts.estimated_taken, $taken],
        explained: [$totals.counted_mispredicts.explained, $misses]
    } | to_entries | (map(select(.value[0] and (.value[0] / .value[1] - 1 | fabs) > 0.05) | "\(.key) \(.value)") | join(" "))
        + ";" + (map(select(.value[0] == null).key) | join(" "))' report --sort addr "$@" "$log"
}

# diff_errors: the functions whose cycles or misses per call are over 5% from the truth, if each has its part of the PMIs.
# A figure that is shown as a range must hold the truth.
diff_errors() {
    query "$exact"' | (.counters.cycles.a / $cycles) as $counted | (.functions | INDEX(.symbol)) as $in | {
        fat: ($in.fat.cycles.a / 30000 / $counted), thin: ($in.thin.cycles.a / 30000 / $counted),
        coin: ($in.coin.mispredicted_taken | if .most.a > 1.05 * .a and .least.a < $misses and .most.a > $misses
                                             then 1 else .a / $misses end)
    } | with_entries(select(.value - 1 | fabs > 0.05))' \
        diff --elf "$elf" "$log" "$log"
}

# Some see too few of the mispredicts to be sure of their number. The last has every branch in its stacks.
for choice in cycles/601/ instructions/503/explained branches/151/explained br_inst_retired.near_taken/101/explained \
    instructions/67/; do
    IFS=/ read -r event period withheld <<<"$choice"
    sample "$event" "$period"
    check_equal "report's estimates from $event every $period" "$(errors --elf "$elf")" ";$withheld"
    check_equal "diff's estimates from $event every $period" "$(diff_errors)" '{}'
    cp "$log" "$scratch/$event-$period.log"
done

estimates='[.totals.estimate, .blocks[0].cycles_percent, .totals.counted_mispredicts.estimated_taken]'
check_equal "a span in instructions needs the code" "$(query "$estimates" report "$scratch/instructions-503.log")" '[null,null,null]'
run "$lbrlab" report "$scratch/instructions-503.log"
expect "and the text says so" 0 'Shares are of the records.*code' 'Blocks with most cycles in the records' '!About [0-9]'
check_equal "at a short period, the PMIs' own cycles spoil a count of branches" \
    "$(query '[.totals.counted_mispredicts.estimated_taken, (.totals.estimate.lost_percent | round)]' report "$scratch/cycles-601.log")" '[null,19]'
check_equal "--raw keeps perf's sums" \
    "$(query '[.totals.estimate, (.totals.cycles as $all | all(.blocks[]; .cycles_percent - 100 * .cycles / $all | fabs < 1e-6))]' \
        report --raw "$scratch/cycles-601.log")" '[null,true]'

sample branch-misses 32
check_equal "samples of mispredicts give only the cost of one" "$(errors --elf "$elf")" \
    ';fat_cycles thin_cycles coin_cycles fat_block fat_branches thin_branches class rate lost taken explained'
run "$lbrlab" report --elf "$elf" "$log"
expect "and no rate" 0 '!mispredicted of taken' '! lost '
finish
