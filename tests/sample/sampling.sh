# shellcheck shell=bash
# What the sampling tests share.
# shellcheck source=tests/support/checks.sh
source tests/support/checks.sh

export PERF_CONFIG=/dev/null PERF_PAGER=cat PERF_BUILDID_DIR=$scratch/build-ids DEBUGINFOD_URLS=
lbrlab=$BUILD/sanitized/lbrlab
programs=$BUILD/tests/sample
log=$scratch/sample.log
data=$scratch/perf.data
records=$scratch/records

# sample CPU[,QUIRK...] OPTION...: runs the sampler, with the test programs beside it. The log is $log.
sample() {
    local cpu quirks quirk file arguments=()

    IFS=, read -r cpu quirks <<<"$1"
    for quirk in ${quirks//,/ }; do
        arguments+=(--quirk "$quirk")
    done
    for file in "$programs"/*.elf tests/sample/programs/mixed.asm; do
        arguments+=(--file "$file")
    done
    run "$BUILD/lbrlab-qemu" --cpu "$cpu" --timeout 120 --stats --log "$log" "${arguments[@]}" "$BUILD/lbrlab.efi" \
        sample "${@:2}"
}

# query FILTER: applies a jq filter to the log's sampling run, which may be BROKEN.
query() {
    { "$lbrlab" check --json "$log" || (($? == 3)); } | json ".runs[0].sampling | $1" -
}

# Exports the log, and has perf fill $records with lines SAMPLE FROM TO PREDICTION CYCLES TYPE, oldest first.
list_records() {
    rm -f "$data"
    "$lbrlab" export "$log" "$@" -o "$data" >/dev/null 2>&1
    perf script -i "$data" -G -F ip,brstack | awk '{
        for (i = NF; i > 1; i--) { split($i, field, "/"); print NR, field[1], field[2], field[3], field[6], field[7] }
    }' >"$records"
}

# address_of ELF SYMBOL
address_of() {
    printf '0x%x' "0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }')"
}

# check_between NAME VALUE LEAST MOST
check_between() {
    check "$1" awk -v value="$2" -v least="$3" -v most="$4" \
        'BEGIN { exit !(value ~ /^[0-9.]+$/ && value + 0 >= least && value + 0 <= most) }'
}
