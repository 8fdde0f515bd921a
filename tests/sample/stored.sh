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

for view in report 'report --sort addr' 'report --csv' script "report --html $scratch/page.html" "export -o $scratch/perf.data"; do
    read -ra words <<<"$view"
    check_equal "${view%% /*} says once what is synthetic" "$("$BUILD/lbrlab" "${words[@]}" "$trace" 2>&1 |
        grep -ci 'mispredicts and cycles are synthetic: they come from the virtual LBR')" 1
done
check_equal "and so does the page" "$(grep -ci 'are synthetic: they come from the virtual LBR' "$scratch/page.html")" 1

finish
