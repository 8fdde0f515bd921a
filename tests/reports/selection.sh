#!/bin/bash
# --comm, --pid, --cpu, --dso and --event, in every view, and the totals by process and object.
# shellcheck disable=SC2046 # text_words gives a word for each number
source tests/support/product.sh
source tests/support/perf_records.sh

data=$scratch/in.data
user=2 fields=0x10987 any=8 call_stack=0x801

# event ID CONFIG FILTER [FLAGS]: one of perf's generic events, whose samples name their CPUs.
event() {
    perf_record 64 0 "80 << 32" "$2" 1000 "$fields" 0 "1 << 18 | ${4:-0}" 0 0 0 "$3" "$1"
}

# process PID NAME: it has /bin/NAME at 0x1000, and /lib/libc.so at 0x2000.
process() {
    local ids="$1 | $1 << 32"

    perf_record 3 "$user" "$ids" $(text_words "${2:0:15}") "$ids" 1 0 1
    perf_record 1 "$user" "$ids" 0x1000 0x1000 0 $(text_words "/bin/$2") "$ids" 1 0 1
    perf_record 1 "$user" "$ids" 0x2000 0x1000 0 $(text_words /lib/libc.so) "$ids" 1 0 1
}

# sample EVENT PID CPU IP FROM...: each record jumps 16 bytes back.
sample() {
    local from records=()

    for from in "${@:5}"; do records+=("$from" "$from - 16" 2); done
    perf_record 9 "$user" "$1" "$4" "$2 | $2 << 32" 5 "$3" 1000 $(($# - 4)) "${records[@]}"
}

start() {
    printf PERFILE2
    words 16
    event 1 0 "$any" && event 2 1 "$any" && event 3 0 "$call_stack" && event 4 "8 << 32" "$any"
    process 10 gzip && process 20 systemd-journald
}

# Every set of these has its own number of records.
first() { sample 1 10 0 0x1010 0x1020; }
others() {
    sample 3 10 0 0x1010 $(seq 4200 20 4500)
    sample 2 10 0 0x1010 $(seq 4200 20 4340)
    sample 1 20 1 0x2010 0x2020 0x2020
    sample 4 20 3 0x1010 0x1020 0x1020 0x1020 0x2020
}
{ start && first && others; } >"$data"
{ start && others && first; } >"$scratch/reordered.data"

# counts EXPECTED OPTION...: the records in report, and on each side of diff; the samples in script, and in history.
counts() {
    check_equal "${*:2}" "$(query .totals.count report "${@:2}" "$data") $(query '.sampled.records | .a, .b' diff "${@:2}" "$data" "$data" | uniq) $(
        query '.samples | length' script "${@:2}" "$data") $(query '[.places[].samples] | add' history "${@:2}" "$data")" "$1"
}

counts '7 7 5 3' --color never
counts '1 1 3 1' --comm gzip
counts '6 6 2 2' --comm systemd-journald
counts '7 7 5 3' --comm gzip,systemd-journal
counts '6 6 2 2' --pid 20 --pid 30
counts '6 6 2 2' --cpu 1-3
counts '5 5 4 2' --cpu 0,3
counts '4 4 1 1' --pid 20 --cpu 3
counts '3 3 1 1' --dso libc.so
counts '4 4 4 2' --dso /bin/gzip,systemd-journald
counts '8 8 1 1' --event 2

check_equal "totals by process" "$(query '.processes | map([.comm, .pid, .samples, .count])' report "$data")" \
    '[["systemd-journal",20,2,6],["gzip",10,1,1]]'
check_equal "totals by object" "$(query '.objects | map([.object, .samples, .count]) | sort' report "$data")" \
    '[["/bin/gzip",1,1],["/bin/systemd-journald",1,3],["/lib/libc.so",1,3]]'
check_equal "totals by process of one object" "$(query '.processes | map([.pid, .samples, .count])' report --dso libc.so "$data")" '[[20,1,3]]'
check_equal "two events as the sides of diff" "$(query '.sampled.records | [.a, .b]' diff --event 1 --event 2 "$data")" '[3,8]'

{
    printf PERFILE2 && words 16 && event 1 0 "$any" && event 2 1 "$any"
    first && sample 2 10 0 0x1010 0x1020 0x1020
    perf_record 78 0 2 1 $(text_words cpu_core/cycles/u) && perf_record 78 0 2 2 $(text_words inst_retired.any:pp)
} >"$scratch/named.data"
for choice in cpu_core/cycles/u=1 cycles=1 INST_RETIRED.ANY=2; do
    check_equal "--event $choice" "$(query .totals.count report --event "${choice%=*}" "$scratch/named.data")" "${choice#*=}"
done

# cycles_of FLAGS...: the records that count, of events that exclude user (16) or kernel (32). Each has twice the last's.
cycles_of() {
    local number

    {
        printf PERFILE2 && words 16
        for ((number = 1; number <= $#; number++)); do event "$number" 0 "$any" "${!number}"; done
        for ((number = 1; number <= $#; number++)); do sample "$number" 10 0 0x1010 $(seq 4200 20 $((4180 + (10 << number)))); done
    } >"$scratch/rings.data"
    query .totals.count report "$scratch/rings.data"
}
check_equal "one event in each ring adds up" "$(cycles_of 32 16)" 3
check_equal "but no ring is counted twice" "$(cycles_of 32 0) $(cycles_of 0 0) $(cycles_of 32 16 16)" '1 1 3'

run "$lbrlab" diff --dso gzip,gzip2 --comm gzip,gzip3 "$data" "$data"
expect "a name that selects nothing gets a note" 0 "A: no file called 'gzip2'" "thread called 'gzip3'" "!called 'gzip'"
touch "$scratch/a,b" && ln -s a,b "$scratch/link"
{
    start && perf_record 3 "$user" "10 | 10 << 32" $(text_words a,b) "10 | 10 << 32" 2 0 1
    perf_record 1 "$user" "10 | 10 << 32" 0x1000 0x1000 0 $(text_words "$(realpath "$scratch/a,b")") "10 | 10 << 32" 2 0 1
    first && others
} >"$scratch/comma.data"
for choice in '--comm=a\,b' '--dso=a\,b' "--dso=$scratch/./link"; do
    check_equal "${choice/$scratch/}" "$(query .totals.count report "$choice" "$scratch/comma.data")" 1
done

run "$lbrlab" report "$data"
expect "the events that are left out are named" 0 'Totals by process' 'only the stacks of .*--event picks those of .*number 2.*number 3'
for file in "$data" "$scratch/reordered.data"; do
    check_equal "a filter is its event's own" "$(query '[.input.call_stack, .totals.count]' report "$file") $(
        query '[.input.call_stack, .totals.count]' report --event 3 "$file")" '[false,7] [true,16]'
    check_equal "--folded takes the call stacks" "$("$lbrlab" history --folded "$file" 2>/dev/null | wc -l)" 1
done

# refused PATTERN ARGUMENT...
refused() {
    run "$lbrlab" "${@:2}"
    expect "refused: ${*:2:3}" 2 "$1"
}
refused 'no branch stack in it fits.*gzip \(10\), systemd-journal \(20\)' report --comm gzi "$data"
refused 'no branch stack in it fits' script --cpu 2 "$data"
refused "function called 'absent'" report --symbol absent --html "$scratch/page.html" "$data"
refused 'no branch stack in it fits' annotate --comm gzip --dso libc.so "$data"
refused "no file called 'libc'.*try libc.so" annotate --dso libc "$data"
refused "no branch stacks of an event 'branches', only of .*number 4" history --event branches "$data"
refused "--cpu takes a whole number from 3 .*, not '1'" report --cpu 3-1 "$data"
refused "--pid takes a whole number .*, not 'gzip'" report --pid gzip "$data"
refused '--comm needs a value' report --comm '' "$data"
refused 'are for a perf.data' report --pid 100 tests/logs/knl-samples.log
{ pipe_start "$usual_fields" && perf_sample "$user" 1 7 5 0x1000 1 0x1020 0x1000 2; } >"$data"
refused 'do not name their CPUs.*--sample-cpu' report --cpu 0 "$data"
finish
