#!/bin/bash
# Times lbrlab's views beside perf's on recordings of 10 million records, and fails if a goal is missed.
source tests/support/bench.sh
source tests/support/recordings.sh
source tests/support/perf.sh

samples=312500
data=$scratch/perf.data
recordings=${RECORDINGS:-../shared/recordings}
missed=0

# measure RUNS COMMAND...: sets $seconds to the least elapsed time, and $kib to the greatest resident size.
measure() {
    local run start

    : >"$scratch/runs"
    for ((run = 0; run < $1; run++)); do
        start=${EPOCHREALTIME/[.,]/}
        if ! /usr/bin/time -f %M -o "$scratch/memory" "${@:2}" >/dev/null 2>"$scratch/errors"; then
            echo "failed: ${*:2}" >&2
            cat "$scratch/memory" "$scratch/errors" >&2
            exit 1
        fi
        echo "$((${EPOCHREALTIME/[.,]/} - start)) $(<"$scratch/memory")" >>"$scratch/runs"
    done
    read -r seconds kib < <(awk 'NR == 1 || $1 < time { time = $1 } $2 > size { size = $2 }
                                 END { printf "%.3f %d\n", time / 1e6, size }' "$scratch/runs")
}

# verdict CONDITION: ends a line with whether awk finds it true.
verdict() {
    if awk "BEGIN { exit !($1) }"; then
        echo met
    else
        echo MISSED
        missed=1
    fi
}

# ours VIEW: starts a line, and sets $our_seconds and $our_kib.
ours() {
    measure 5 "$BUILD/lbrlab" "$1" "$data"
    our_seconds=$seconds our_kib=$kib
    printf '  %-9s %6.3f s %3d MiB' "$1" "$seconds" $(((kib + 512) / 1024))
}

# compare VIEW TIMES MIB PERF_ARGUMENT...: the goal is to be that many times as fast as perf, in that much memory.
compare() {
    ours "$1"
    measure 1 perf "${@:4}" -i "$data"
    printf '   perf %6.2f s %3d MiB   %5.1f times as fast   goal %d times in %d MiB: ' "$seconds" $(((kib + 512) / 1024)) \
        "$(awk "BEGIN { print $seconds / $our_seconds }")" "$2" "$3"
    verdict "$seconds >= $2 * $our_seconds && $our_kib <= $3 * 1024"
}

# introduce NAME
introduce() {
    "$BUILD/lbrlab" report --sort addr --top 1 "$data" 2>/dev/null |
        awk -v name="$1" 'NR == 1 { records = $2 }
                          $1 == "and" && !branches { branches = $2 + 1 }
                          END { print name ", " records " records of " branches " distinct branches:" }'
}

# generate NAME FUNCTIONS SKIPS SAMPLES
generate() {
    build_maze "$scratch/maze" "$2" "$3" -static -no-pie
    walk_lines 100 "$scratch/maze" 0 "$4" 0 | "$compose" "$data"
    introduce "$1"
}

# compare_real NAME REPEATS TIMES
compare_real() {
    if [[ ! -f $recordings/$1.perf.data ]]; then
        echo "$1: skipped, since it is not in RECORDINGS=$recordings; docs/contributing.md says where to get it"
        return
    fi
    "$BUILD/tests/bench/repeat_samples" "$2" <"$recordings/$1.perf.data" >"$data"
    introduce "$1, repeated"
    compare report "$3" 32 report -b --stdio
}

echo "$(perf --version); lbrlab's time is the least of 5 runs, perf's that of one. Output is discarded."

generate "A large program" 2000 47 "$samples"
compare report 20 96 report -b --stdio
report_seconds=$our_seconds
# perf annotate is left out here: it would start objdump for each of the functions.
ours annotate
printf "   %.2f times report's time   goal 1.5: " "$(awk "BEGIN { print $our_seconds / $report_seconds }")"
verdict "$our_seconds <= 1.5 * $report_seconds"
ours script && echo

compare_real sandybridge-system 326 25
compare_real westmere-gzip 68 30

generate "A small program" 24 8 $((samples / 10))
ours report && echo
small_kib=$our_kib

generate "The same" 24 8 "$samples"
compare report 30 32 report -b --stdio
printf "  report's memory grew by %d KiB with ten times the samples   goal 1024: " $((our_kib - small_kib))
verdict "$our_kib - $small_kib < 1024"
compare annotate 6 32 annotate --stdio
compare script 8 32 script -F ip,brstack
ours history && echo
measure 3 cat "$data"
printf '  cat       %6.3f s\n' "$seconds"
exit "$missed"
