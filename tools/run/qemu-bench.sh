# shellcheck shell=bash
# The part of qemu-run.sh that measures $BENCH.

# shellcheck source=tools/run/bench-list.sh
source "${BASH_SOURCE[0]%/*}/bench-list.sh"
# shellcheck source=tools/run/log-facts.sh
source "${BASH_SOURCE[0]%/*}/log-facts.sh"

bench_arguments=()
bench_options=()

# prepare_benches BUILD FOLDER, with the user's options in $ARGS: fills the arrays above.
prepare_benches() {
    local file ARGS=${ARGS:-}

    build_benches "$1" "$2"
    for file in "${bench_files[@]}"; do
        bench_arguments+=(--file "$file")
    done
    if [[ " ${ARGS,,} " =~ [[:space:]](trace|count)[[:space:]] ]]; then
        bench_options=("bench=$bench_names" timeout=250)
        return
    fi
    # The virtual LBR follows every instruction, vector ones slowly, so counting them bounds the time for any benchmark.
    bench_options=(sample "bench=$bench_names" samples=300 timeout=250)
    if [[ ${ARGS:-} =~ (event|period)\ *= ]]; then
        bench_options+=(period=101)
    else
        bench_options+=(event=instructions period=251)
    fi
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
