#!/bin/bash
# What the hardware spoils: records of the errata, in the views and in exports, and call stacks that overflowed.
source tests/support/product.sh
source tests/support/perf.sh
source tests/support/perf_records.sh

log=$scratch/run.log data=$scratch/out.data
input=(--elf "$BUILD/bench/sort.elf" "$log")
sorting=(sample bench=sort samples=60 period=251 event=instructions)

# keeps_out CPU QUIRK KEY
keeps_out() {
    local spoilt branches

    boot "--cpu $1" "${sorting[@]}"
    check_equal "$1 without the erratum loses nothing" "$(query '[.input.left_out[]] | add' report "${input[@]}")" 0
    branches=$(query '[.branches[] | [.from.address, .to.address]]' report --sort addr --top 0 "${input[@]}")
    boot "--cpu $1 --quirk $2" "${sorting[@]}"
    spoilt=$(query ".input.left_out.$3" report "${input[@]}")
    check_between "$2 spoils records" "$spoilt" 3 60
    check_equal "none of which becomes a branch or a block" \
        "$(query "[([.branches[] | [.from.address, .to.address]] - $branches), .input.left_out.impossible_blocks]" \
            report --sort addr --top 0 "${input[@]}")" '[[],0]'
    run "$lbrlab" export - --elf "$BUILD/bench/sort.elf" -o "$data" < <(cat "$log")
    expect "export says that it leaves them out" 0 "left out: $spoilt " " $(query .totals.count report "${input[@]}") records"
    same_text "and has what script has" "$(perf_script "$data")" "$("$lbrlab" script "${input[@]}" 2>/dev/null)"
    run "$lbrlab" export --raw "${input[@]}" -o "$data"
    expect "export --raw leaves nothing out" 0 '!left out'
    check_equal "so the views find them in its file" "$(query ".input.left_out.$3" report "$data")" "$spoilt"
}

keeps_out skylake skl186 doubled_records
keeps_out sandy-bridge bj94 wrong_sources

# With no_cycles, only the model shows that the CPU has Skylake's erratum.
for cpu in 85:1 63:0; do
    {
        pipe_start
        perf_sample 2 1 7 5 0 2 0x1000 0x1040 0 0x1000 0x1040 0
        pipe_string_feature 9 "GenuineIntel,6,${cpu%:*},4"
    } >"$data"
    check_equal "doubled records without cycles on model ${cpu%:*}" "$(query .input.left_out.doubled_records report "$data")" "${cpu#*:}"
done

input=(--elf "$BUILD/bench/recursion.elf" "$log")
boot "--cpu haswell" sample bench=recursion samples=60 period=101 filter=stack
lacking=$("$lbrlab" history --folded --raw "${input[@]}" 2>/dev/null | awk '!/^bench_main/ { sum += $NF } END { print sum / 101 }')
check_between "some call stacks have lost the entry point" "$lacking" 10 59
check_equal "just those are marked, full or not" \
    "$(query '[.calls[] | select(.depth == 0) | [.symbol, .truncated, .samples]] | sort' history "${input[@]}")" \
    "[[null,true,$lacking],[\"bench_main\",false,$((60 - lacking))]]"
run "$lbrlab" history "${input[@]}"
expect "the tree explains its mark" 0 '[0-9]  \[truncated\]$' 'callers'
run "$lbrlab" history --folded "${input[@]}"
expect "folded stacks have it too" 0 '^\[truncated\];descend' '!^descend'

# Sixteen distinct calls fill the LBR of Haswell, but not that of Skylake.
for cpu in 63:true 85:false; do
    {
        pipe_start "" "1 | 1 << 11"
        # shellcheck disable=SC2046 # a word for each number
        perf_sample 2 1 7 5 0x1000 16 $(for call in {1..16}; do echo "$call" 0x1000 0; done)
        pipe_string_feature 9 "GenuineIntel,6,${cpu%:*},4"
    } >"$data"
    check_equal "whether 16 calls are truncated on model ${cpu%:*}" "$(query '.calls[0].truncated' history "$data")" "${cpu#*:}"
done
finish
