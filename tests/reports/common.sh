# shellcheck shell=bash
# What the tests of the views share.
# shellcheck source=tests/support/checks.sh
source tests/support/checks.sh
# shellcheck source=tests/reports/support.sh
source tests/reports/support.sh

lbrlab=$BUILD/sanitized/lbrlab
# Both perf and lbrlab look in the home folder for copies of binaries.
export HOME=$scratch PERF_PAGER=cat LC_ALL=C

# query FILTER ARGUMENT...: applies jq to the JSON of a view.
query() {
    "$lbrlab" "${@:2}" --json 2>"$stderr" | json "$1" -
}

# same_text NAME ACTUAL EXPECTED: for long texts, which must not be empty.
same_text() {
    if [[ -z $3 ]]; then fail "$1" "nothing to compare"; else check "$1" diff <(echo "$2") <(echo "$3"); fi
}

# Later versions of perf add a field to each record.
perf_script() {
    perf script -G -F ip,brstack -i "$1" 2>/dev/null | sed -E 's#((/[^/ ]*){6})/[^/ ]*#\1#g'
}

# perf_rows FILE: the count and both symbols of each pair. Debian 12's perf crashes if it is asked for just those keys.
perf_rows() {
    perf report -b --stdio -n -i "$1" 2>/dev/null |
        awk '$1 ~ /^[0-9.]+%$/ { rows[$6 " " $8] += $2 } END { for (row in rows) print rows[row], row }' | sort
}

# perf_files FILE: how many records start in each file.
perf_files() {
    perf report -b --stdio -n -w 10,12,99 --sort dso_from -i "$1" 2>/dev/null |
        awk '$1 ~ /^[0-9.]+%$/ { print $2, $3 }' | sort
}
