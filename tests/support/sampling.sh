# shellcheck shell=bash
# What the sampling tests share.
source tests/support/product.sh
source tests/support/elf.sh
source tests/support/perf.sh

programs=$BUILD/tests/sample
data=$scratch/perf.data
records=$scratch/records

# measure CPU[,QUIRK...] COMMAND OPTION...: boots the image with the test programs beside it. The default time-out is
# too short for a busy host.
measure() {
    boot "--cpu ${1//,/ --quirk } --stats $(printf -- '--file %s ' "$programs"/*.elf tests/sample/programs/mixed.asm)" \
        timeout=250 "${@:2}"
}

# sample CPU[,QUIRK...] OPTION...
sample() {
    measure "$1" sample "${@:2}"
}

# query_log FILTER: applies a jq filter to the log's sampling run, which may be BROKEN.
query_log() {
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
