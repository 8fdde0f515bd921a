#!/bin/bash
# Our numbers beside the real perf's, on a generated recording and on real ones.
# shellcheck disable=SC2016 # the variables in single quotes are jq's
source tests/support/product.sh
source tests/support/recordings.sh
source tests/support/perf.sh

maze=$scratch/maze
build_maze "$maze" 6 4 -static -no-pie
# No process can have this id. perf would look for the files in the mount namespace of one that did.
pid=5000000
walk_lines "$pid" "$maze" 0 2000 1 | "$compose" "$scratch/typed.data"
walk_lines "$pid" "$maze" 0 2000 0 | "$compose" "$scratch/untyped.data"

# More blocks than are ranked at once, and more branches than fit in the caches.
build_maze "$scratch/large" 120 47 -static -no-pie
walk_lines "$pid" "$scratch/large" 0 4000 1 | "$compose" "$scratch/large.data"
"$lbrlab" report --json --top 0 "$scratch/large.data" >"$scratch/large.json"
same_text "a large program's first blocks" \
    "$("$lbrlab" report --json --top 7 "$scratch/large.data" | jq -c '[.blocks, true]')" \
    "$(jq -c '[.blocks[:7], (.blocks | length > 10000)]' "$scratch/large.json")"

same_text "script" "$("$lbrlab" script "$scratch/typed.data")" "$(perf_script "$scratch/typed.data")"
same_text "rows by symbol" \
    "$(query '.branches[] | "\(.count) \(.from.symbol) \(.to.symbol)"' report "$scratch/typed.data" | sort)" \
    "$(perf_rows "$scratch/typed.data")"
same_text "shares by class and direction, with classes taken from the code" \
    "$(query '.totals | .count as $all | ({COND_FWD: .cond_forward, COND_BWD: .cond_backward} + (.classes | map_values(.count)))
              | to_entries[] | "\(.key | ascii_upcase) \(100 * .value / $all)"' report "$scratch/untyped.data" |
        awk '{ printf "%s: %.1f%%\n", $1, $2 }' | sort)" \
    "$(perf report -b --stdio --sort addr_from,addr_to -i "$scratch/typed.data" 2>/dev/null |
        awk '/Branch Statistics/ { on = 1 } on && $2 ~ /%$/ { print $1, $2 }' | sort)"
same_text "median and 90th percentile" \
    "$(query '.branches[] | "\(.from.address) \(.cycles.median) \(.cycles.p90) \(.cycles.sum)"' report --sort addr "$scratch/typed.data" |
        grep -F "$(address_of "$maze" _start) ")" \
    "$(perf_script "$scratch/typed.data" | tr ' ' '\n' | grep "^$(address_of "$maze" _start)/" | sort -t / -k 6n |
        awk -F / '{ from = $1; time[NR] = $6; sum += $6 } END { print from, time[int((NR + 1) / 2)], time[int((9 * NR + 9) / 10)], sum }')"

# Debian 12's perf crashes in --total-cycles.
[[ -n ${NEWER_PERF:-} ]] || ! sort -CV <(echo 'perf version 6.3' && perf --version) || NEWER_PERF=perf
if [[ -n ${NEWER_PERF:-} ]]; then
    same_text "cycles by branch" \
        "$(query '.totals.cycles as $all | .branches | group_by(.from.address)[] | 100 * ([.[].cycles.sum] | add) / $all' \
            report --sort addr "$scratch/typed.data" | awk '{ printf "%.2f%%\n", $1 }' | sort)" \
        "$("$NEWER_PERF" report --total-cycles --stdio -i "$scratch/typed.data" 2>/dev/null | awk '$1 ~ /^[0-9.]+%$/ { print $1 }' | sort)"
else
    skip "cycles by branch" "NEWER_PERF does not name a perf from 6.3 on"
fi

if [[ ! -d $RECORDINGS ]]; then
    skip "real recordings" "$no_recordings"
    finish
fi

for file in "$RECORDINGS"/*.perf.data; do
    name=$(basename "$file" .perf.data) reference=$file
    run "$lbrlab" report "$file"
    expect "$name opens" 0 '^Totals' '!cut off|damaged|malformed'
    # perf 6.1 refuses these two. The first has a twin that it reads.
    [[ $name != haswell-interrupt ]] || reference=$RECORDINGS/derived-haswell-attr128.perf.data
    [[ $name != simpleperf-user ]] || continue
    perf_script "$reference" >"$scratch/script"
    check "$name: script" cmp <("$lbrlab" script --raw "$file" 2>/dev/null) "$scratch/script"
    check_equal "$name: records, mispredicts and cycles" \
        "$(query '.totals | "\(.count) \(.mispredicted) \(.cycles)"' report --raw --top 1 "$file")" \
        "$(tr ' ' '\n' <"$scratch/script" | awk -F / 'NF > 5 { n++; m += $3 == "M"; c += $6 } END { print n, m + 0, c + 0 }')"
done
check_equal "simpleperf" "$(query '.totals | [.samples, .count]' report --raw "$RECORDINGS/simpleperf-user.perf.data")" '[19,386]'
check "pipe mode on standard input" cmp <("$lbrlab" script --raw - < <(cat "$RECORDINGS/derived-skylake-pipe.perf.data")) \
    <(perf_script "$RECORDINGS/skylake-client-kernel.perf.data")
check_equal "Skylake's doubled records" \
    "$(query .input.left_out.doubled_records report --top 1 "$RECORDINGS/skylake-server-user-pie.perf.data")" 966
check_equal "a true tight loop is kept" "$(query '[.input.left_out.doubled_records, .totals.count]' report --top 1 "$RECORDINGS/westmere-gzip.perf.data")" '[0,147712]'

# perf lets the kernel's mapping in old files claim addresses that are no kernel's, so only users' files are compared.
for name in sandybridge-system sandybridge-celeron-system skylake-server-user-pie; do
    same_text "$name: records by file" \
        "$(query '.branches | group_by(.from.object // "" | split("/")[-1])[] | select(.[0].from.object // "" | test("^/") and (test("ko$") | not))
                  | "\([.[].count] | add) \(.[0].from.object | split("/")[-1])"' report --raw "$RECORDINGS/$name.perf.data" | sort)" \
        "$(perf_files "$RECORDINGS/$name.perf.data" | grep -v '\[')"
done
finish
