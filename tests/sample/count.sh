#!/bin/bash
# Counts are exact, whichever counters are free.
source tests/support/sampling.sh

measure skylake count bench=loop.elf events=branches arg=1..64 repeat=1
expect "a sweep is counted" 0 '^# lbrlab: DONE 64 calls counted in a sweep of 64 points'
expect_same_offline count
check_equal "a loop of arg turns has arg branches" "$(query .counts report "$log")" \
    "$(jq -nc '[range(1; 65) | {bench: "loop.elf", arg: ., event: "branches", min: ., median: ., max: .}]')"
run "$lbrlab" report "$log" --csv
same_text "and so says the CSV" "$(cat "$stdout")" \
    "$(echo bench,arg,event,min,median,max && seq 64 | sed 's/.*/loop.elf,&,branches,&,&,&/')"
run "$lbrlab" report "$log" --html "$scratch/page.html"
check_equal "the page plots each point, on a line that rises" \
    "$(matching -oP '<polyline points="\K[^"]*' "$scratch/page.html" | tr ' ' '\n' |
        awk -F, 'NF { rising += NR == 1 || ($1 > x && $2 < y); x = $1; y = $2 } END { print rising }')" 64
for command in script annotate "export -o $scratch/none"; do
    read -ra words <<<"$command"
    run "$lbrlab" "${words[@]}" "$log"
    expect "${words[0]} says why it has nothing to show" 2 "log of 'count'.*lbrlab report"
done
run "$lbrlab" report "$log" --arg 65
expect "a point that the log lacks is named" 2 'no point arg=65'

# Each call of staged.elf has 12 instructions and 2 branches besides its loop. bench_before must add none.
for row in 'knl,busy-counter 0 3' 'nehalem,aaj91 3 1'; do
    read -r machine ring turns <<<"$row"
    measure "$machine" count bench=staged.elf "ring=$ring" events=instructions,r00c4,cycles arg=10 repeat=3 warmup=1
    expect "$machine counts in $turns turns" 0 "^# counting 3 events in ring $ring, in $turns turn"
    check_equal "$machine: exactly" "$(query '[.counts[:2][] | [.event, .min, .max]]' report "$log")" \
        '[["instructions",32,32],["r00c4",12,12]]'
done

measure haswell,smi-unfrozen count bench=loop.elf events=cycles arg=10 repeat=60 warmup=2
check_equal "calls that an SMI disturbed are left out and counted, and the others are alike" \
    "$(query '[(.points[0] | .left_out > 0, .calls + .left_out), (.counts[0] | .max - .min)]' report "$log")" '[true,60,0]'

measure skylake,guest-counters-absent count
expect "counters that stand still are a SKIP, not a count of 0" 4 '^# lbrlab: SKIP .*counters stand still'
measure knl count events=cycles,no-such-event
expect "a wrong event is named" 2 "^# lbrlab: USAGE .*'no-such-event'"
check_empty "and nothing runs" matching -a 'wait: \|calls' "$stdout"

finish
