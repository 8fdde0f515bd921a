#!/bin/bash
# Usage: qemu-run.sh BUILD
# Boots the image on each CPU in $CPU_NAMES with the options in $ARGS, side by side, and sums each run up.
# With $BENCH, it samples that. With ACCEL=kvm, the one CPU is the host's. $TIME_LIMIT is in seconds.
set -u -f

# shellcheck source=tools/run/cpu-list.sh
source "${BASH_SOURCE[0]%/*}/cpu-list.sh"
# shellcheck source=tools/run/qemu-bench.sh
source "${BASH_SOURCE[0]%/*}/qemu-bench.sh"

build=$1
logs=$build/logs
row_format='%-16s %5s %6s %6s %7s %7s %6s %6s  %s\n'

default_names=haswell,knl
[[ -z ${BENCH:-} ]] || default_names=skylake
case ${ACCEL:-tcg} in
tcg) ;;
kvm)
    [[ -z ${CPU_NAMES:-} ]] || refuse "ACCEL=kvm runs on the host's own CPU; leave out CPU="
    default_names=kvm
    ;;
*) refuse "ACCEL is kvm or tcg, not ${ACCEL@Q}" ;;
esac
names=${CPU_NAMES:-$default_names}
[[ ${names,,} != all ]] || names=$("$build/lbrlab-qemu" --list-generations | cut -d' ' -f1)
read -rd '' -a options <<<"${ARGS:-}"
choose_cpus "$build" "$names" "$default_names"

mkdir -p "$logs"
work=$(mktemp -d "$logs/running.XXXXXX") || exit
declare -A running=() rows=()
failed=()
trap 'kill "${running[@]}" 2>/dev/null; wait; rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM

# choose_machine CPU
choose_machine() {
    machine=(--cpu "$1")
    [[ $1 != kvm ]] || machine[0]=--accel
}

choose_machine "${cpus[0]}"
[[ -z ${BENCH:-} ]] || prepare_benches "$build" "$work" "${machine[@]}" ${TIME_LIMIT:+--timeout "$TIME_LIMIT"}

start() {
    choose_machine "$1"
    : >"$work/$1.console"
    "$build/lbrlab-qemu" "${machine[@]}" --log "$logs/$1.log" ${TIME_LIMIT:+--timeout "$TIME_LIMIT"} \
        "${bench_arguments[@]}" "$build/lbrlab.efi" "${bench_options[@]}" "${options[@]}" \
        >"$work/$1.console" 2>"$work/$1.errors" </dev/null &
    running[$1]=$!
}

# One line that is rewritten on a terminal, and elsewhere a new one every ten seconds.
next_progress=5
show_progress() {
    local cpu line=

    [[ -t 1 ]] || ((SECONDS >= next_progress)) || return
    next_progress=$((SECONDS + 10))
    for cpu in "${cpus[@]}"; do
        [[ -v running[$cpu] ]] || continue
        read_facts "$build" "$work/$cpu.console"
        if [[ -v facts[planned] ]]; then
            line+="${line:+, }$cpu ${facts[cases]}/${facts[planned]}"
        elif [[ ${facts[command]:-} == sample ]]; then
            line+="${line:+, }$cpu sampling"
        elif [[ ${facts[command]:-} == @(trace|count) ]]; then
            line+="${line:+, }$cpu measuring"
        else
            line+="${line:+, }$cpu booting"
        fi
    done
    if [[ -t 1 ]]; then printf '\r\e[K%.79s' "$line"; else echo "running: $line"; fi
}

# table_row CPU VERDICT, after read_facts.
table_row() {
    local key cells=()

    for key in depth format passed skipped records exact perf; do
        cells+=("${facts[$key]:--}")
    done
    # shellcheck disable=SC2059 # the heading has the same format
    printf "$row_format" "$1" "${cells[@]/architectural/arch}" "$2"
}

# finish CPU STATUS. A run passes only if the image says so and its log, judged again, agrees.
finish() {
    local cpu=$1 status=$2 log=$logs/$1.log judged=0 summary verdict ending
    local verdicts=(PASS FAIL USAGE BROKEN SKIP)

    summary=$("$build/lbrlab" check --brief "$log" 2>&1) || judged=$?
    [[ -s $log ]] || ((status == 0)) || summary=
    ((status != 0)) || status=$judged
    ((status == 0)) || failed+=("$cpu")
    read_facts "$build" "$log"
    verdict=${facts[verdict]:-}
    ending=$verdict${facts[reason]:+ ${facts[reason]}}
    [[ $verdict != DONE ]] || verdicts[0]=DONE

    [[ ! -t 1 ]] || printf '\r\e[K'
    if [[ -v facts[samples] ]]; then
        printf '== %s\n%s\n\n' "$cpu" "$summary"
        show_next_commands "$build" "$log"
    elif [[ $verdict == USAGE || ($verdict == DONE && $status == 0) ]]; then
        # A list, or a complaint: it is all in what the image wrote for people.
        printf '%s\n' "== $cpu" "${comments[@]}" "# lbrlab: $ending" ""
    elif ((status == 0 && ${#cpus[@]} > 4)); then
        echo "$cpu: $ending"
    else
        printf '== %s\n%s\n\n' "$cpu" "$summary"
    fi
    cat "$work/$cpu.errors" >&2
    rows[$cpu]=$(table_row "$cpu" "${verdicts[status]:-BROKEN}")
}

cores=$(nproc)
started=0
while ((started < ${#cpus[@]} || ${#running[@]} > 0)); do
    while ((started < ${#cpus[@]} && ${#running[@]} < cores)); do
        start "${cpus[started]}"
        started=$((started + 1))
    done
    sleep 0.25
    show_progress
    for cpu in "${cpus[@]}"; do
        if [[ -v running[$cpu] ]] && ! kill -0 "${running[$cpu]}" 2>/dev/null; then
            wait "${running[$cpu]}"
            finish "$cpu" $?
            unset "running[$cpu]"
        fi
    done
done

if ((${#cpus[@]} > 1)); then
    ((${#cpus[@]} <= 4)) || echo
    # shellcheck disable=SC2059 # the rows have the same format
    printf "$row_format" CPU depth format passed skipped records exact perf verdict
    for cpu in "${cpus[@]}"; do
        echo "${rows[$cpu]}"
    done
fi
if ((${#failed[@]} > 0)); then
    echo "qemu-run: did not pass on ${failed[*]}; the logs are in $logs" >&2
    exit 1
fi
