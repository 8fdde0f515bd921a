#!/bin/bash
# lbrlab events check.
source tests/support/event_files.sh

belongs="it belongs in the CPU's own file"

events_command check lib/events/tables
expect "the shipped tables are sound" 0 ' 0 problems$'
events_command check lib/events/tables/knl
expect "one CPU's folder finds the common file above it" 0 ' in 2 files, 0 problems$'

new_tree
mapfile_of GenuineIntel-6-5E,v1,skylake,core GenuineIntel-6-57,v1,knl,core
events common.json "$(event BRANCHES 0xc4)" "$(event TAKEN 0xc4 UMask=0x20)" "$(event STALLS 0x3c CounterMask=1)"
events skylake/a.json "$(event TWICE 0x11)" "$(event FIRST 0x12 UMask=0x1)" '{"ArchStdEvent": "branches"}'
events skylake/b.json "$(event twice 0x13)" "$(event SECOND 0x12 UMask=1)" '{"ArchStdEvent": "NOWHERE"}' \
    "$(event OTHER_THRESHOLD 0x12 UMask=0x1 CounterMask=2)" "$(event RENAMED 0x11 Deprecated=1)" "$(event WIDE 0x1c4)"
events stray/a.json '{"ArchStdEvent": "BRANCHES", "EventCode": "0xc5"}'
events_command check "$tree"
expect "a model-specific code in a common file" 1 "common.json: TAKEN: .*0xc4.*0x20 is model-specific; $belongs" \
    "STALLS: .*$belongs" '!common.json: BRANCHES'
expect "a duplicate name, in any case" 1 'b.json: twice: duplicate name: .*a.json'
expect "clashing codes" 1 'b.json: SECOND: clashing codes: 0x112 is also FIRST' '!OTHER_THRESHOLD' '!RENAMED'
expect "a reference that changes its code" 1 'stray/a.json: BRANCHES: clashing codes'
expect "dangling references" 1 'b.json: NOWHERE: dangling' "mapfile.csv:3: dangling reference: there is no 'knl'"
expect "a folder that no row names" 1 'stray: no row'
expect "a code that does not fit" 1 'WIDE: its EventCode is too large'
expect "and nothing else" 1 ' 9 problems$'

prefetches=("$(event L1D_CACHE_REFILL_PRF 0x49)" "$(event L2D_CACHE_REFILL_PRF 0x59)" "$(event DCZVA_SPEC 0x9f)")
neighbours=("$(event L1D_CACHE_INVAL 0x48)" "$(event L2D_CACHE_INVAL 0x58)" "$(event L3D_CACHE_RD 0xa0)")
for row in '' 0x00000000460f0010,v1,fujitsu/a64fx,core; do
    new_tree
    [[ -z $row ]] || mapfile_of "$row"
    events armv8-recommended.json "${neighbours[@]}"
    events armv8-common-and-microarch.json "$(event SW_INCR 0x00)" "$(event SVE_INST_RETIRED 0x8002)"
    events fujitsu/a64fx/cache.json "${prefetches[@]}" '{"ArchStdEvent": "L1D_CACHE_INVAL"}'
    events_command check "$tree"
    expect "Arm's reserved codes are accepted in a CPU's folder${row:+, with a mapfile}" 0 '9 events in 3 files'

    events armv8-recommended.json "${neighbours[@]}" "${prefetches[@]}" "$(event OWN 0xc0)"
    events_command check "$tree"
    expect "and refused in the recommended file" 1 "L1D_CACHE_REFILL_PRF: code 0x49 is reserved on Arm; $belongs" \
        'L2D_CACHE_REFILL_PRF: code 0x59' 'DCZVA_SPEC: code 0x9f' 'OWN: code 0xc0 is implementation' ' 4 problems$'
done
events_command check "$tree/armv8-recommended.json"
expect "also when that file is named alone" 1 ' 4 problems$'
events_command check "$scratch"
expect "or the folder above the architectures" 1 ' 4 problems$'

new_tree
mapfile_of 'GenuineIntel-6-(5E,v1,cpu,core' 'GenuineIntel-6-5e,v1,cpu,core' 'GenuineIntel-6-5E,v1' \
    'GenuineIntel-(6{200}){200},v1,cpu,core' GenuineIntel-6-97,v1,cpu,hybridcore,big
put cpu/cut.json '[{"EventName":'
put cpu/object.json '{"EventName": "A"}'
put cpu/deep.json "$(printf '[%.0s' {1..100000})"
events cpu/fields.json 7 '{"EventCode": "0x1"}' "$(event WORDS c4)" "$(event HUGE 0x1ffffffffffffffff)" \
    "$(event 'A\u001b[2J' 0x2)" '{"ArchStdEvent": 5}'
mkfifo "$tree/cpu/pipe.json"
truncate -s 65M "$tree/cpu/large.json"
ln -s . "$tree/cpu/loop"
events_command check "$tree"
expect "bad rows are named" 1 ':2: .* not a regular expression' ':3: .* matches no CPU' ':4: .* not CPU,VERSION' \
    ':5: .* not a regular expression' ":6: 'big' is not a core type"
expect "bad files are named" 1 'cut.json:2: not JSON' 'object.json: neither an array' 'deep.json:1: not JSON' \
    'pipe.json: not a plain file' 'large.json: .* at most 64 MiB'
expect "bad entries are named" 1 'entry 1 is not an object' 'entry 2 has no EventName' \
    'WORDS: EventCode is not a number' 'HUGE: EventCode is not a number' 'A\\x1b\[2J'

new_tree
events armv8-common.json "$(event CPU_CYCLES 0x11)" "$(event OWN 0x49)"
events_command check "$tree"
expect "any file named after Arm's architecture is Arm's" 1 'OWN: code 0x49 is reserved on Arm' ' 1 problem$'

new_tree
events a.json "$(event RETURNS 0xc4 Umask=0x08)" "$(event COST 0xc5 Pebs=2)"
events_command check "$tree"
expect "a field in the wrong case is not taken for 0" 1 'RETURNS: the field Umask is spelt UMask' 'Pebs is spelt PEBS'

# repeated COUNT ITEM: a JSON array.
repeated() {
    awk -v count="$1" -v item="$2" 'BEGIN { printf "["; while (--count) printf "%s,", item; print item "]" }'
}

repeated 300001 '{}' >"$tree/a.json"
events_command check "$tree"
expect "too many objects" 1 'a.json: .*limit of 300000 events' ' 1 problem$'
repeated 1300000 0 | tee "$tree/a.json" >"$tree/b.json"
events_command check "$tree"
expect "too many values, over several files" 1 'a.json: entry 1 is not' 'b.json: .*limit of 2500000 JSON values' ' 2 problems$'
new_tree
events common.json "$(event LONG 0xc4 "BriefDescription=$(printf '%0100000d' 0)")"
events cpu/a.json "$(event COMMAS 0x11 "BriefDescription=\\\"$(head -c 400000 /dev/zero | tr '\0' '{')")"
events_command check "$tree"
expect "what stands in a string is not counted" 0 '2 events'
repeated 3000 '{"ArchStdEvent": "LONG"}' >"$tree/cpu/a.json"
events_command check "$tree"
expect "but what is inherited is" 1 'a.json: .*limit of 268435456 bytes'
new_tree
for link in {1..30}; do ln -s . "$tree/$link"; done
events_command check "$tree"
expect "too many folders" 1 'limit of 20000 files and folders'

new_tree
put mapfile.csv $'\xef\xbb\xbf'GenuineIntel-6-5E,v1,cpu,core
put cpu/a.json $'\xef\xbb\xbf'"[$(event RETURNS 0xc4 UMask=0x08)]"
events_command check "$tree"
expect "files with a byte-order mark" 0 '1 event in 1 file, 0 problems$'

new_tree
events_command check "$tree"
expect "an empty folder is no success" 2 'holds no mapfile.csv and no .json'
events_command check "$tree/absent"
expect "nor is a missing one" 2 'absent: No such file'
events_command check
expect "nor is none" 2 'events check DIR'

finish
