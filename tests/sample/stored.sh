#!/bin/bash
# The stored logs of a trace and of a count open whole. Both have sweeps of programs/loop.asm.
source tests/support/product.sh

trace=tests/logs/skylake-trace.log
count=tests/logs/knl-count.log

check_equal "the trace has every call, with its path and whether it was cut" \
    "$(query '[.paths[] | [.bench, .arg, .calls, .cut, (.branches | length)] | join(" ")] | join(";")' report "$trace" | xargs)" \
    'loop.elf 8 6 false 7;loop.elf 40 6 true 31;mispredict 8 4 false 2;mispredict 8 2 false 1;mispredict 40 4 false 2;mispredict 40 2 false 1'
check_equal "and its flags and cycles" "$(query '[.studies[] | .value, .synthetic]' report "$trace")" '[14,true]'
run "$BUILD/lbrlab" script "$trace"
check_equal "each call is a sample" "$status $(wc -l <"$stdout")" '0 24'

run "$BUILD/lbrlab" report "$count" --csv
same_text "the count has the events of both turns, at both points" "$(cat "$stdout")" \
    'bench,arg,event,min,median,max
loop.elf,1,branches,1,1,1
loop.elf,1,instructions,2,2,2
loop.elf,1,cycles,2,2,16
loop.elf,8,branches,8,8,8
loop.elf,8,instructions,16,16,16
loop.elf,8,cycles,30,30,44'
run "$BUILD/lbrlab" report "$count" --json
expect "and no note says that its points are added up" 0 '"counts"' '!shown together'

# The six calls of mispredict have 19, 19, 19, 19, 19 and 5 cycles at one point, and 33, 5, 5, 19, 5 and 5 at the other.
run "$lbrlab" diff "$trace" --bench mispredict --arg 8 --arg 40
expect "diff gives a trace's figures per call, with its oldest record and without ranges" 0 \
    '^A: .*, mispredict arg=8, 6 calls, 10 records' '^B: .*, mispredict arg=40, 6 calls' \
    'recorded cycles per call +16.67 +12.00 +-4.67 \+/-12.50 .* too few calls to tell' 'misses per call +0.50 +0.00 ' \
    'mispredicted of taken +30.00% +0.00%( +-)?$' '^ +16.67 +12.00 ' \
    '![0-9] to [0-9]' '!repeat' '!estimate' '!^lbrlab: .*synthetic'
run "$lbrlab" diff "$trace" --bench loop --arg 8 --arg 40
expect "calls that were cut give only bounds" 0 'records per call +7.00 +31.00 or more +\+24.00 .* or more' \
    'recorded cycles per call +21.00 +62.00 or more' 'misses per call .* not known' '!0.00%'
check_equal "in JSON too" "$(query '[.per, (.sampled | .cycles | .a, .b, .least.b, .change), .sampled.records_per_call.a]' \
    diff "$trace" --bench loop --arg 8 --arg 40)" '["call",21,null,62,null,7]'
run "$lbrlab" diff "$trace"
expect "the points of a sweep are not taken for repeats" 2 'is a sweep; pick a point with --arg'
run "$lbrlab" diff --bench 1 --arg 8 --arg 0 "$trace" tests/logs/knl-samples.log
expect "nor is a trace compared with samples" 2 'only one of A and B is a trace'
run "$lbrlab" diff "$count" --arg 1 --arg 8
expect "diff refuses a count, and says what shows it" 2 "a log of 'count'.*lbrlab report"

for view in report 'report --sort addr' 'report --csv' script "report --html $scratch/page.html" "export -o $scratch/perf.data"; do
    read -ra words <<<"$view"
    check_equal "${view%% /*} says once what is synthetic" "$("$BUILD/lbrlab" "${words[@]}" "$trace" 2>&1 |
        grep -ci 'mispredicts and cycles are synthetic: they come from the virtual LBR')" 1
done
check_equal "and so does the page" "$(grep -ci 'are synthetic: they come from the virtual LBR' "$scratch/page.html")" 1

finish
