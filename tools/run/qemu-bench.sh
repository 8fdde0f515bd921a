# shellcheck shell=bash
# The part of qemu-run.sh that measures $BENCH.

# shellcheck source=tools/run/bench-list.sh
source "${BASH_SOURCE[0]%/*}/bench-list.sh"
# shellcheck source=tools/run/log-facts.sh
source "${BASH_SOURCE[0]%/*}/log-facts.sh"

bench_arguments=()
bench_options=()

# Sampling takes this many samples, at no shorter a period. A call that outlasts the count is taken to be that long.
samples=300
least_period=251
count_seconds=30
uncounted_call=300000000

# given KEY prints the user's last value for that option, or fails.
given() {
    [[ " ${ARGS:-}" =~ .*[[:space:]]${1}[[:space:]]*=[[:space:]]*([^[:space:]]+([[:space:]]*,[[:space:]]*[^[:space:]]+)*) ]] &&
        echo "${BASH_REMATCH[1]}"
}

# count_calls BUILD FOLDER EVENT MACHINE-OPTION...: prints the events in one call of each benchmark, at each point.
# Whatever else goes wrong here will go wrong again in the run itself, which says so.
count_calls() {
    local key value options=("bench=$bench_names" "events=$3" repeat=1 "timeout=$count_seconds")

    for key in bench arg core ring warmup; do
        ! value=$(given $key) || options+=("$key=$value")
    done
    "$1/lbrlab-qemu" "${@:4}" --log "$2/count.log" "${bench_arguments[@]}" "$1/lbrlab.efi" count "${options[@]}" \
        >/dev/null 2>&1 </dev/null
    "$1/lbrlab" report --csv "$2/count.log" 2>/dev/null | awk -F, 'NR > 1 { print $(NF - 1) }'
    read_facts "$1" "$2/count.log"
    if [[ ${facts[reason]:-} == *"timed out"* ]]; then
        echo "qemu-run: a call takes more than $count_seconds s, so the samples will cover only its start" >&2
        echo $uncounted_call
    fi
}

# choose_period SAMPLES prints the period at which they span a whole number of the longest call on standard input. If
# others are shorter, it spans so many that the part of a call at the end does not matter.
choose_period() {
    awk -v samples="$1" -v least=$least_period '
        $1 > 0 { longest = $1 > longest ? $1 : longest; shortest = shortest == 0 || $1 < shortest ? $1 : shortest }
        END {
            if (longest == 0) { print least; exit }
            calls = int((samples * least - 1) / longest) + 1
            if (shortest < longest && calls < 8) calls = 8
            period = int(calls * longest / samples + 0.5)
            printf "%d\n", (period < 1e9 ? period : 1e9)
        }'
}

# prepare_benches BUILD FOLDER MACHINE-OPTION..., with the user's options in $ARGS: fills the arrays above.
prepare_benches() {
    local file event ARGS=${ARGS:-}

    build_benches "$1" "$2"
    for file in "${bench_files[@]}"; do
        bench_arguments+=(--file "$file")
    done
    if [[ " ${ARGS,,} " =~ [[:space:]](trace|count)[[:space:]] ]]; then
        bench_options=("bench=$bench_names" timeout=250)
        return
    fi
    bench_options=(sample "bench=$bench_names" "samples=$samples" timeout=250)
    ! given period >/dev/null || return 0
    if event=$(given event); then least_period=101; else event=instructions; fi
    ! [[ $(given samples) =~ ^[1-9][0-9]*$ ]] || samples=${BASH_REMATCH[0]}
    bench_options+=("event=$event" "period=$(count_calls "$1" "$2" "$event" "${@:3}" | choose_period "$samples")")
}

# show_next_commands BUILD LOG, after read_facts.
show_next_commands() {
    local input view views name elf elves=("${bench_elves[@]}")

    [[ ${facts[command]:-} == count ]] || ((facts[samples] > 0)) || return 0
    if ((${#elves[@]} == 0)); then
        for name in "${built_ins[@]}"; do
            elves+=("$1/image/bench/$name.elf")
        done
    fi
    printf -v input '%q' "$2"
    for elf in "${elves[@]}"; do
        printf -v input '%s --elf %q' "$input" "$elf"
    done
    [[ ${facts[call_stack]} == yes ]] && views=(history) || views=(report annotate)
    ((${#elves[@]} < 2)) || views+=(diff)
    [[ ${facts[command]:-} != count ]] || views=(report)
    echo Next:
    for view in "${views[@]}"; do
        printf '  %q %s %s\n' "$1/lbrlab" "$view" "$input"
    done
    [[ ! -v facts[points] ]] || printf '  %q report %s --html sweep.html\n' "$1/lbrlab" "$input"
    [[ ${facts[command]:-} != sample ]] || printf '  %q export %s -o perf.data\n' "$1/lbrlab" "$input"
}
