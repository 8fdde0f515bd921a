# shellcheck shell=bash
# Prints perf.data a record at a time, for the records and settings that compose does not know.

# words NUMBER...: each as eight bytes, the lowest first.
words() {
    local word digits

    for word; do
        printf -v digits %016x "$((word))"
        printf '%b' "\\x${digits:14:2}\\x${digits:12:2}\\x${digits:10:2}\\x${digits:8:2}" \
            "\\x${digits:6:2}\\x${digits:4:2}\\x${digits:2:2}\\x${digits:0:2}"
    done
}

# text_words TEXT: the numbers that spell it, with its NUL.
text_words() {
    { printf '%s' "$1" && head -c $((8 - ${#1} % 8)) /dev/zero; } | od -An -v -td8
}

# perf_record TYPE MISC WORD...
perf_record() {
    words "$1 | ($2) << 32 | ($# - 1) * 8 << 48" "${@:3}"
}

# The fields of every sample here: IP, TID, TIME, PERIOD, BRANCH_STACK and IDENTIFIER.
usual_fields=0x10907

# attribute_words [FIELDS [FILTER [READ_FORMAT [FLAGS]]]]: an event that counts cycles.
attribute_words() {
    echo "$((80 << 32)) 0 1000 $((${1:-$usual_fields})) ${3:-0} $((1 << 18 | ${4:-0})) 0 0 0 $((${2:-8}))"
}

# pipe_event ID [ARGUMENT...]: takes the arguments of attribute_words.
pipe_event() {
    # shellcheck disable=SC2046 # a word for each number
    perf_record 64 0 $(attribute_words "${@:2}") "$1"
}

# pipe_start [ARGUMENT...]: the start of a recording in the layout of a pipe, and its event 1.
pipe_start() {
    printf PERFILE2
    words 16
    pipe_event 1 "$@"
}

# pipe_string_feature NUMBER TEXT
pipe_string_feature() {
    words "80 | 84 << 48" "$1"
    printf '\100\0\0\0%s' "$2"
    head -c $((64 - ${#2})) /dev/zero
}

# sideband TYPE MISC TIME WORD...: one of the kernel's records, from thread 7.
sideband() {
    perf_record "$1" "$2" "${@:4}" "7 | 7 << 32" "$3" 1
}

# perf_sample MISC EVENT THREAD TIME IP WORD...: of process 7. The words are the fields that follow the period.
perf_sample() {
    perf_record 9 "$1" "$2" "$5" "7 | $3 << 32" "$4" 1000 "${@:6}"
}

# compressed: packs standard input, which must shrink to less than 64 KiB, into one record.
# shellcheck disable=SC2154 # $scratch is the caller's
compressed() {
    zstd -q >"$scratch/packed"
    words "81 | ($(wc -c <"$scratch/packed") + 8) << 48"
    cat "$scratch/packed"
}

# doubled_up TIMES: standard input, 2 to the power of TIMES over.
doubled_up() {
    local round

    cat >"$scratch/copies"
    for ((round = 0; round < $1; round++)); do
        cat "$scratch/copies" "$scratch/copies" >"$scratch/more-copies"
        mv "$scratch/more-copies" "$scratch/copies"
    done
    cat "$scratch/copies"
}
