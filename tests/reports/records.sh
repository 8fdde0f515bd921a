#!/bin/bash
# Each kind of record and setting in a perf.data, its layouts, and its limits.
# shellcheck disable=SC2046 # text_words and attribute_words give a word for each number
source tests/support/product.sh
source tests/support/recordings.sh
source tests/support/perf.sh
source tests/support/perf_records.sh

data=$scratch/in.data
kernel=1 user=2
stack=(1 0x1020 0x1000 2)

# plain_sample TIME IP
plain_sample() {
    perf_sample "$user" 1 7 "$1" "$2" "${stack[@]}"
}

# noted NAME PATTERN...: a recording of one sample and the records on standard input gets such notes, and no others.
noted() {
    { pipe_start && plain_sample 5 0x1000 && cat; } >"$data"
    run "$lbrlab" script "$data"
    expect "$1" 0 "${@:2}"
    check_equal "$1: nothing else is said or shown" "$(wc -l <"$stderr") $(wc -l <"$stdout")" "$(($# - 1)) 1"
}

for type in 4 6 8 12 14 15 16 18 19 21 22 68 69 73 74 79 82 84; do
    sideband "$type" 0 9 0 0 0 0
done | noted "records that do not bear on a stack"
{ sideband 2 0 9 1 5 && sideband 2 0 9 1 6; } | noted "LOST" 'kernel lost 11 events'
{ sideband 2 0 9 1 5 && sideband 13 0 0 8; } | noted "perf's own sum of the losses is not added" 'kernel lost 8 events'
{ sideband 13 0 9 3 && sideband 13 0x8000 0 4; } | noted "LOST_SAMPLES" 'hardware lost 3 samples' 'filter dropped 4 samples'
sideband 5 0 9 9 1 1 | noted "THROTTLE" 'throttled sampling 1 time,'
sideband 20 0 9 0x1000 0 | noted "TEXT_POKE" 'patched its code 1 time'
{ sideband 11 0 9 0 0 0 && sideband 11 0 9 0 0 1 && perf_record 72 0 0; } | noted "gaps in a trace" 'trace lost data 2 times'
{ perf_record 71 0 16 0 0 0 0 && words 9 9; } | noted "a trace beside the stacks" 'not used: a hardware trace'
sideband 1 "$user | 1 << 12" 9 7 0x1000 0x1000 0 $(text_words /a) | noted "a time-out" 'timed out on the mappings of 1 task'
{ sideband 40 0 9 && perf_record 200 0; } | noted "types from the future" '2 records of unknown type, such as 40'
for mode in 3 4 5; do
    perf_sample "$mode" 1 7 6 0x2000 "${stack[@]}"
done | noted "guests" '3 samples taken in a guest'
{ pipe_event 2 0x10107 && perf_sample "$user" 2 7 6 0x2000 && perf_sample "$user" 3 7 6 0x2000 "${stack[@]}"; } |
    noted "other events" '1 sample of events without a branch stack' '1 sample of events that the file does not describe'

{ pipe_start && perf_sample 4 1 7 5 0x1000 "${stack[@]}"; } >"$data"
run "$lbrlab" report "$data"
expect "a recording of a guest alone" 2 'only of a guest'
{ pipe_start 0x10107 && perf_record 71 0 0 0 0 0 0; } >"$data"
run "$lbrlab" report "$data"
expect "a trace alone" 2 'perf inject --itrace'

{ pipe_start "$usual_fields | 32" "8 | 7 << 17 | 1 << 25" 0 "1 << 27" &&
    perf_sample "$user" 1 7 5 0x1000 1 0x5555 1 -1 0x1020 0x1000 2 0x15; } >"$data"
run "$lbrlab" script "$data"
expect "settings that are not used" 0 ' 0x1020/0x1000/P' 'not used: call chains, the counters.*privilege.*newer' '--overwrite'
{ pipe_start "" 9 && perf_sample "$kernel" 1 7 5 -4096 "${stack[@]}"; } >"$data"
run "$lbrlab" script "$data"
expect "a sample outside the filter's ring" 0 '1 sample fell in a ring'

for filter in "1 << 17:true" "8 | 1 << 8:false" "8 | 3 << 8:true" "16 | 32:false"; do
    { pipe_start "" "${filter%:*}" && perf_sample "$user" 1 7 5 0 1 0x1020 0x1020 0x1000 2; } >"$data"
    check_equal "whether the filter ${filter%:*} gives blocks" "$(query .input.has_blocks report "$data")" "${filter#*:}"
done

# AMD's flags for a wrong path and for a right one, and perf's for a branch that was not taken.
{ pipe_start && perf_sample "$user" 1 7 5 0 4 0x40 0x41 2 0x30 0x31 "1 << 24" 0x20 0x21 "1 << 33" 0x10 0x11 "3 << 24"; } >"$data"
run "$lbrlab" script "$data"
expect "branches that were not taken are left out" 0 ' 0x40/[^ ]*  0x10/' '2 records of branches on a wrong path'
check_equal "unless --raw" "$(query '.samples[0].records | length' script --raw "$data")" 4

# The second member's counter stands still in the second sample, and both do in the third.
{
    pipe_start "$usual_fields | 16" 8 13 && pipe_event 2 "$usual_fields | 16" 8 13
    perf_sample "$user" 1 7 5 0xa 2 99 10 1 20 2 "${stack[@]}"
    perf_sample "$user" 1 7 6 0xb 2 99 15 1 20 2 "${stack[@]}"
    perf_sample "$user" 1 7 7 0xc 2 99 15 1 20 2 "${stack[@]}"
} >"$data"
check_equal "a group's sample is one sample" "$(query '[.samples[].ip]' script "$data")" '["0xa","0xb","0xc"]'
check_equal "but --raw has it for each counter that moved" "$(query '[.samples[].ip]' script --raw "$data")" '["0xa","0xa","0xb"]'
same_text "as perf has" "$("$lbrlab" script --raw "$data")" \
    "$(perf script -F ip,brstack -i - <"$data" 2>/dev/null | sed -E -e 's/ \[unknown\]//' -e 's#((/[^/ ]*){6})/[^/ ]*#\1#g')"

# Thread 8 is forked from 7, which is renamed afterwards. The records are not in order of time.
{
    pipe_start
    perf_sample "$user" 1 8 40 0xa "${stack[@]}" && plain_sample 25 0xb && plain_sample 35 0xc
    perf_sample "$user" 1 9 45 0xd "${stack[@]}"
    sideband 3 0 30 "7 | 7 << 32" $(text_words late)
    sideband 7 0 20 "7 | 7 << 32" "8 | 7 << 32" 20
    sideband 3 0 10 "7 | 7 << 32" $(text_words early)
} >"$data"
for name in early:'"0xb","0xa"' late:'"0xc"' :9:'"0xd"'; do
    check_equal "the samples of the thread name ${name%:*}" "$(query '[.samples[].ip]' script --comm "${name%:*}" "$data")" "[${name##*:}]"
done

bpf=0xffffffffc0100000
{
    pipe_start
    sideband 17 0 10 "$bpf + 16" "32 | 1 << 32" $(text_words bpf_prog_old)
    sideband 17 0 30 "$bpf + 16" "32 | 1 << 32 | 1 << 48" $(text_words bpf_prog_old)
    sideband 17 0 40 "$bpf" "256 | 1 << 32" $(text_words bpf_prog_new)
    for time in 20 50 21; do
        perf_sample "$kernel" 1 7 "$time" "$bpf + 16" 1 "$bpf + 32" "$bpf + 16" 2
    done
} >"$data"
check_equal "a BPF program does not take the samples of the one that was there before" \
    "$(query '[.branches[] | [.from.symbol, .count]] | sort' report --sort addr "$data")" '[["bpf_prog_new",1],["bpf_prog_old",2]]'

# One round of 64 CPUs is twice what script keeps in memory.
build_maze "$scratch/maze" 3 2 -static -no-pie
for cpu in {1..64}; do
    echo "walk 7 $((100 - cpu)) $scratch/maze 0 $(address_of "$scratch/maze" _start) 599 0"
done | "$compose" "$data"
in_order=$(perf_script "$data" | md5sum)
check_equal "script sorts a round of many CPUs as perf does" "$("$lbrlab" script --raw "$data" | md5sum)" "$in_order"
check_equal "even with no room for a temporary file" "$(TMPDIR=/absent "$lbrlab" script --raw "$data" | md5sum)" "$in_order"

# What perf record --threads writes: a header with feature 24, and parts that are compressed one by one.
folder=$scratch/threads
mkdir -p "$folder/kcore_dir"
text=0xffffffff81000000
sideband 1 "$kernel" 0 -1 "$text" 0x1000 "$text" $(text_words '[kernel.kallsyms]_text') >"$scratch/mapping"
size=$(wc -c <"$scratch/mapping")
{
    printf PERFILE2
    words 104 96 104 96 200 "$size" 0 0 "1 << 24" 0 0 0 $(attribute_words) 0 0
    cat "$scratch/mapping"
    words "216 + $size" 8 1
} >"$folder/data"
run "$lbrlab" script "$folder"
expect "a folder without its parts" 2 '--threads.*not beside it'
{ plain_sample 2 0xb && plain_sample 4 0xd; } | compressed >"$folder/data.0"
{ plain_sample 1 0xa && perf_sample "$kernel" 1 7 3 0xc 1 "$text + 32" "$text + 16" 2; } | compressed >"$folder/data.10"
: >"$folder/data.2"
for path in "$folder" "$folder/data"; do
    check_equal "the samples of ${path#"$scratch"/}" "$(query '[.samples[].ip]' script "$path")" '["0xa","0xb","0xc","0xd"]'
done
printf '%x T %s\n' "$text" _text $((text + 8)) saved_function $((text + 256)) _etext >"$folder/kcore_dir/kallsyms"
run "$lbrlab" report "$folder"
expect "the symbols that --kcore saved" 0 saved_function
plain_sample 5 0xe | head -c 20 >"$folder/data.2"
run "$lbrlab" script "$folder"
expect "a part that is cut off loses only its own end" 0 'data.2 is cut off.*the 4 whole samples'

{ pipe_start && plain_sample 5 0 && sideband 7 0 9 "8 | 7 << 32" "8 | 7 << 32" 9 | doubled_up 17 | compressed; } >"$data"
run "$lbrlab" report "$data"
expect "a few bytes that stand for very many processes" 2 'more mappings and threads than the limit'
{ pipe_start && plain_sample 5 0 && { words "68 | 32768 << 48" && head -c 32760 /dev/zero; } | doubled_up 12 | compressed; } >"$data"
run "$lbrlab" report "$data"
expect "or for very much of anything" 2 'unpacks to more than the limit'
{ pipe_start && plain_sample 5 0 | doubled_up 18 | compressed; } >"$data"
check_equal "but a tight loop may shrink far" "$(query .totals.count report "$data")" 262144

# Each of 200 files is mapped in turn under the same 1,000 branches.
words $(seq 4096 7095) >"$scratch/entries"
{
    pipe_start
    for time in {1..200}; do
        sideband 1 "$user" "$time" 7 0 0x10000 0 "0x5b | (0x4141 + $time / 16 * 256 + $time % 16) << 8"
        words "9 | $user << 32 | 24056 << 48" 1 0 7 "$time" 1000 1000
        cat "$scratch/entries"
    done | compressed
} >"$data"
for view in report history; do
    run "$lbrlab" "$view" "$data"
    expect "$view refuses a few bytes that stand for very many branches" 2 'more distinct branches than the limit'
done
finish
