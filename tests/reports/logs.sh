#!/bin/bash
# Logs from the virtual LBR: the views, their exports through the real perf, and diff.
source tests/support/product.sh
source tests/support/recordings.sh
source tests/support/perf.sh

# write_bench NAME PADDING WORK: the same code, some lines further down, with more work in `varied`.
write_bench() {
    {
        printf '\n%.0s' $(seq "$2")
        cat <<END
static volatile int sink;
__attribute__((noinline)) void steady(void) { for (volatile int i = 0; i < 20; i++) sink = 1; }
__attribute__((noinline)) void varied(void) {
    for (volatile int i = 0; i < $3; i++) sink = 2;
}
void bench_main(void) { for (volatile int i = 0; i < 12; i++) { steady(); varied(); } }
END
    } >"$scratch/$1.c"
    tools/run/bench-elf.sh "$scratch/$1.c" "$scratch/$1.elf" >/dev/null
}

write_bench old 1 20
write_bench new 4 60
log=$scratch/pair.log old=$scratch/old.elf new=$scratch/new.elf
boot "--cpu skylake --file $old --file $new" sample bench=old.elf,new.elf period=41 repeat=3
expect "sampling two versions" 0 'DONE'

run "$lbrlab" report --bench old --elf "$old" "$log"
expect "a log's report" 0 'synthetic' 'cond .* steady +steady' 'The counters saw' 'unexplained'
# A call takes 12 x (20 + 20) back edges, and 12 x 7 other branches at most.
check_equal "taken branches are estimated from the totals" \
    "$(query '.totals.counted_mispredicts.estimated_taken / 3 | . > 450 and . < 620' report --bench 1 --elf "$old" "$log")" true
run "$lbrlab" report --bench other "$log"
expect "an unknown benchmark" 2 "no benchmark 'other', only old.elf new.elf"
run "$lbrlab" report --elf "$BUILD/bench/biased.elf" "$log"
expect "the wrong benchmark" 2 'not a file that was sampled.*build id'

for side in old new; do
    "$lbrlab" export "$log" --elf "$scratch/$side.elf" -o "$scratch/$side.data" >/dev/null 2>&1
done
same_text "script of a log, and perf's of its export" "$("$lbrlab" script --raw --bench old "$log" 2>/dev/null)" \
    "$(perf_script "$scratch/old.data")"
rows='.branches[] | select(.from.symbol and .to.symbol) | "\(.count) \(.from.symbol) \(.to.symbol)"'
same_text "rows of a log, and perf's of its export" "$(query "$rows" report --raw --bench old --elf "$old" "$log" | sort)" \
    "$(perf_rows "$scratch/old.data" | grep -v 0x)"
same_text "a log and its export" "$(query '.blocks' report --bench old --elf "$old" "$log" | jq 'map([.start.address, .runs, .cycles])')" \
    "$(query '.blocks | map([.start.address, .runs, .cycles])' report "$scratch/old.data" | jq .)"

check_equal "diff finds the function and the line that changed" \
    "$(query '[.per, .counters.cycles.within_noise, (.functions[0] | .symbol, .cycles.within_noise, (.cycles | .b > 2 * .a)),
              (.lines[0].source | .a.line, .b.line)]' diff --elf "$old" --elf "$new" "$log")" '["call",false,"varied",false,true,5,8]'
run "$lbrlab" diff --bench old --elf "$old" "$log" "$log"
expect "the same code is within noise" 0 'cycles per call.*within noise' \
    '\(\+0.0%\) within noise .* varied +old.c:5' 'points within noise +steady +old.c:3'
check_equal "a rare mispredict takes more repeats" \
    "$(query '.functions[] | select(.symbol == "varied") | .mispredicted_percent_of_taken | [.within_noise, .margin > .a]' \
        diff --bench old --elf "$old" "$log" "$log")" '[null,true]'
run "$lbrlab" diff --bench old --elf "$old" "$log" "$log"
expect "and the table says so" 0 'points too few repeats to tell +varied +old.c:5'
run "$lbrlab" diff "$scratch/old.data" "$scratch/new.data"
expect "perf.data has no repeats" 0 'per taken branch' 'Noise is not known' '!within noise' 'old.c:5 > new.c:8'
cycles_of='.counters.cycles | [.a, .b]' log_again=("$log")
for inputs in 1 2; do
    check_equal "two --bench options name the sides of $inputs inputs" \
        "$(query "$cycles_of" diff --bench new --bench old "$log" "${log_again[@]:0:inputs-1}")" "$(query "$cycles_of | reverse" diff "$log")"
done
cat "$log" "$log" >"$scratch/twice.log"
run "$lbrlab" diff --bench old --run 1 --run 3 "$scratch/twice.log"
expect "and so do two --run options" 2 'run 3'
run "$lbrlab" report --bench old --bench new "$log"
expect "one input takes one" 2 '--bench can be given only once'
run "$lbrlab" diff "$log" "$log"
expect "two logs of two benchmarks" 2 'pick one with --bench'
run "$lbrlab" diff "$scratch/old.data"
expect "one perf.data" 2 'needs a second input'
run "$lbrlab" diff tests/logs/knl-samples.log
expect "one benchmark" 2 'has one benchmark, so diff needs a second input'

run "$lbrlab" diff --elf "$old" --elf "$new" "$log"
expect "a change has its interval" 0 'cycles per call.* \+[0-9.]+ \+/-[0-9.]+ \(\+[0-9.]+%\)$'

boot "--cpu skylake --file $old --file $new" sample bench=new.elf,old.elf event=instructions period=101 samples=200
whole_call=$(query '.counters.cycles | .b / .a' diff --bench new --bench old "$scratch/twice.log")
check_equal "a few calls bound the cost of one" \
    "$(query "[.per, (.counters.cycles | .change + .margin < 0, .least.b / .most.a < $whole_call, .most.b / .least.a > $whole_call)]" diff "$log")" \
    '["call",true,true,true]'
run "$lbrlab" diff "$log"
expect "and show as a range" 0 'cycles per call +[0-9]+ to [0-9]+ +[0-9]+ to [0-9]+ +-[0-9.]+ \+/-' 'ended inside a call'
boot "--cpu skylake --file $old --file $new" sample bench=new.elf,old.elf event=instructions period=101 samples=45
run "$lbrlab" diff "$log"
expect "a call that never returned has a least cost" 0 'cycles per call +[0-9]+ or more .* too few calls to tell' '!1000 instr'

# stacks NAME FUNCTION...: a call stack without cycles or flags, with an open call in each function.
stacks() {
    local name records=

    for name in "${@:2}"; do records+=" $(address_of "$old" "$name") $(address_of "$old" steady) 0"; done
    printf 'filter 0x801\n%s\nsample 1 2 0%s\n' "$(map_line 1 1 "$old" 0)" "$records" | "$compose" "$scratch/$1.data"
}
stacks shallow varied bench_main
stacks deep varied varied varied bench_main
run "$lbrlab" diff "$scratch/shallow.data" "$scratch/deep.data"
expect "call stacks are compared by share" 0 '50.00% +75.00% +\+25.00 points +varied' 'still open' '!Totals'
finish
