#!/bin/bash
# lbrlab events list, and tables on their way into the image.
source tests/support/event_files.sh

check "shipped.inc is current, or else run 'make update-events'" \
    cmp lib/events/tables/shipped.inc <(mk/events-tables.sh shipped "$BUILD/events-table")

virtual_cpus=$("$BUILD/lbrlab-qemu" --list-cpus | awk '$1 != "amd" && $1 != "none" { print $1 }')
for cpu in $virtual_cpus cannon-lake lakefield; do
    events_command list --cpu "$cpu"
    expect "$cpu has events" 0 '^  branches +r00c4 '
done
events_command list --cpu hybrid
expect "a hybrid has two lists" 0 'P-core' 'NEAR_TAKEN +r20c4' 'E-core' 'NEAR_TAKEN +rc0c4'
events_command list --cpu GenuineIntel-6-85
expect "an id names a CPU too" 0 'TAKEN_JCC +rfec4 +Taken conditional' '!NEAR_TAKEN'
events_command list
expect "with no CPU, every table is listed" 0 '^generic' '^\(architectural\)' '^core2:' '^lunar-lake-e:'
events_command list --cpu pentium
expect "a wrong CPU is told the right ones" 2 "CPU 'pentium'" '^  skylake$'

new_tree
mapfile_of 'GenuineIntel-6-55-[0-4],v1,early,core' 'GenuineIntel-6-(55|5E),v1,late,core' GenuineIntel-6-C5,v1,mixed,core
events early/a.json "$(event MINE 0x11)"
events late/a.json "$(event MINE 0xc4 UMask=0x20 Counter=2 'BriefDescription=a \"??/\" \\ é')" \
    "$(event BR_INST_RETIRED.NEAR_CALL 0x12 UMask=0x3 CounterMask=10 Invert=1 EdgeDetect=1)" \
    "$(event OFFCORE '0xB7, 0xBB' UMask=0x1 MSRIndex=0x1a6,0x1a7 MSRValue=0x10001)" \
    "$(event REF_TSC 0 UMask=0x3)" "$(event ON_TWO 0xc4 Counter=2)" "$(event UNCORE 0x1 Unit=iMC)" \
    '{"MetricName": "IPC", "MetricExpr": "a / b"}'
events mixed/a.json "$(event MINE 0x21 UMask=0x102 Unit=cpu_core)" "$(event MINE 0x22 Unit=cpu_atom)" \
    "$(event MINE 0x23 Unit=cpu_lowpower)"
events_command list --cpu GenuineIntel-6-55-4 "$tree"
expect "perf's layout: the first row that fits wins" 0 'MINE +r0011'
events_command list --cpu GenuineIntel-6-55-5 "$tree"
expect "by stepping" 0 'MINE +r20c4'
expect "the user's events come before the shipped" 0 'NEAR_CALL +ra840312' '!NEAR_CALL +r02c4' 'NEAR_RETURN +r08c4'
expect "what cannot be sampled says why" 0 'OFFCORE +- .*extra MSR' 'REF_TSC +- .*fixed counter' '!UNCORE' '!IPC'
expect "an event that is tied to another counter than the first can be used" 0 'ON_TWO +r00c4'
for core in mixed:r10000000221 mixed-e:r0022 mixed-lp:r0023; do
    events_command list --cpu "${core%:*}" "$tree"
    expect "Unit chooses the core of ${core%:*}" 0 "MINE +${core#*:} "
done
events_command list --cpu knl "$tree/early"
expect "a folder keeps its CPUs when it is named alone" 0 '!MINE'
cp -r "$tree/early" "$scratch/alone"
events_command list --cpu knl "$scratch/alone"
expect "with no mapfile at all, it is for every CPU" 0 'MINE +r0011' 'warning: .*every CPU'

# A copy of the image's objects saves building them again.
own=$scratch/build
mkdir "$own"
cp -a "$BUILD/image" "$own"
find "$own" -name '*.d' -delete
mv "$tree" "$scratch/my \$events"
run make BUILD="$own" image EVENTS="$scratch/my \$events"
expect "make EVENTS= builds" 0 '!warning'
run "$BUILD/lbrlab-qemu" --cpu skylake "$own/lbrlab.efi" sample event=mine samples=3 period=101 warmup=0
expect "and the image samples on the user's event" 0 '^# lbrlab: DONE 3 samples'
run "$BUILD/lbrlab-qemu" --cpu skylake "$own/lbrlab.efi" count bench=mispredict events=branches,on_two,mine repeat=1
expect "events that need the same counter take turns on it" 0 '[ +]counted="?on_two"?,c4,1,2 ' '[ +]counted="?mine"?,20c4,2,2 ' \
    'turn 1: 1 call, branches 2/2/2, on_two 2/2/2'
run "$BUILD/lbrlab-qemu" --cpu knl "$own/lbrlab.efi" sample event=mine
expect "another CPU refuses it, naming those it has" 2 "no event 'mine'" 'BR_INST_RETIRED.TAKEN_JCC'
run make BUILD="$own" image EVENTS="$scratch/absent"
expect "a wrong folder stops the build" 2 'absent: No such file'
rm "$own/events-table"
run make BUILD="$own" image EVENTS=
check "without EVENTS= the user's events are gone" test "$status" = 0 -a "$(matching -ac ON_TWO "$own/lbrlab.efi")" = 0
check "and no JSON library was needed" test ! -e "$own/events-table"

new_tree
put mapfile.csv $'Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name\r' \
    $'GenuineIntel-6-BD,V1,/LNL/events/small.json,hybridcore,0x20,0x000003,Atom\r' \
    $'GenuineIntel-6-BD,V1,/LNL/events/large.json,hybridcore,0x40,0x000003,Core\r' \
    $'GenuineIntel-6-BD,V1,/LNL/events/uncore.json,uncore,,,\r' \
    $'GenuineIntel-6-5E,V1,/SKL/events/absent.json,core,,,\r'
zeroes=(MSRIndex=0x00 MSRValue=0x00 CounterMask=0 Invert=0 Errata=null)
put LNL/events/small.json "{\"Header\": {}, \"Events\": [$(event MINE 0xc4 UMask=0x7e UMaskExt=0x00 "${zeroes[@]}")]}"
put LNL/events/large.json "{\"Header\": {}, \"Events\": [$(event MINE 0xc4 UMask=0x11 UMaskExt=0x01 "${zeroes[@]}"),
    $(event TOPDOWN.SLOTS 0x00 UMask=0x04 'Counter=Fixed counter 3' "${zeroes[@]}")]}"
events_command list --cpu lunar-lake "$tree"
expect "Intel's layout: a large core" 0 'MINE +r100000011c4' 'TOPDOWN.SLOTS +r01a4'
expect "a file that was not fetched is a warning" 0 'warning: .*absent.json' '!uncore.json'
events_command list --cpu lunar-lake-e "$tree/LNL"
expect "a small core, from a part of the tree" 0 'MINE +r7ec4' '!warning'

new_tree
events a.json "$(event OLD_PEBS 0xc5 UMask=0x4 PEBS=2)" "$(event NEW_PEBS 0xc5 UMask=0x44 CollectPEBSRecord=3)" \
    "$(event STORE 0xcd UMask=0x2 PRECISE_STORE=1)" '{"EventName": "NUMBERS", "EventCode": 197, "UMask": 1, "PEBS": 2}' \
    "$(event PREFERS 0xc5 UMask=0x20 CollectPEBSRecord=2)" "$(event MAY 0xc5 UMask=0x10 PEBS=1)" \
    "$(event GOLDMONT 0xc4 UMask=0x80 PEBS=2 CollectPEBSRecord=1)" "$(event ARCHITECTURAL 0xc0 PEBS=2)" \
    "$(event COPIED 0xc4 UMask=0x7e PEBS=2 'BriefDescription=Jumps (Precise event capable)')" \
    "$(event MODULE 0x2a UMask=0x1 Offmodule=1)" "$(event PAIRED 0x2b UMask=0x1 ProgrammingRestriction=MSRIndex-UMask)" \
    "$(event NOVEL 0x2c ProgrammingRestriction=Other)" "$(event FREE 0x2d ProgrammingRestriction=None CounterType=PGMABLE)" \
    "$(event FIXED 0x2f CounterType=FIXED)" "$(event RENAMED 0xc4 UMask=0x11 UMask2=0x01)" "$(event ANY_ORDER 0x30 Counter=3,0)" \
    "$(event "OFFCORE_RESPONSE:$(printf 'x%.0s' {1..90})" 0xb7 Offcore=1)" \
    "$(event FLAWED 0x31 Errata=SKL091 Deprecated=1 ELLC=1)" "$(event SOUND 0x32 Errata=null Deprecated=0)" \
    "$(event LONELY 0x33 TakenAlone=1)"
events_command list --cpu lunar-lake "$tree"
expect "events that need PEBS are refused" 0 {OLD_PEBS,NEW_PEBS,STORE,NUMBERS}' +- .*only with PEBS'
expect "but not those that only can use it" 0 {PREFERS,MAY,GOLDMONT,ARCHITECTURAL,COPIED}' +r'
expect "Intel's newer fields" 0 {MODULE,PAIRED}' +- .*extra MSR' 'NOVEL +- .*restriction' 'FREE +r002d' \
    'FIXED +- .*fixed counter' 'RENAMED +r100000011c4' 'ANY_ORDER +r0030' 'LONELY +- .*alone'
expect "a long name is no fault where it cannot be used" 0 'x{90} - .*extra MSR' '!a name is'
expect "cautions are shown" 0 'FLAWED .*deprecated.*eDRAM.*errata: SKL091' '!SOUND .*\['

# A list that took quadratic time would not end within the command's minute.
awk 'BEGIN { for (i = 0; i < 60000; i++) printf "%s{\"EventName\": \"E%d\", \"EventCode\": 1}", i ? "," : "[", i
             print ",{\"EventName\": \"e7\", \"EventCode\": 1}]" }' >"$tree/a.json"
events_command list --cpu skylake "$tree"
check_equal "each of many names is listed once" "$(grep -ci '^  e[0-9]' "$stdout")" 60000

# Linux's tables come first when they are given, so any code of ours that differs from theirs drops out of the list.
linux_events=${PMU_EVENTS:-}
if [[ -n $linux_events ]]; then
    for cpu in $(cd lib/events/tables && printf '%s\n' */ | tr -d /); do
        events_command list --cpu "$cpu"
        awk '/^  [A-Z]/ { print $1, $2 }' "$stdout" | sort >"$scratch/ours"
        id=$(sed -n '1s/.*(\(GenuineIntel[-0-9A-F]*\).*/\1/p' "$stdout")
        core=$(sed -n '1s/.*, \(.-core\).*/\1/p' "$stdout")
        events_command list --cpu "$id" "$linux_events"
        awk -v core="$core" '/^[^ ]/ { wanted = index($0, core ")") } wanted { print $1, $2 }' "$stdout" |
            sort >"$scratch/theirs"
        check "$cpu has events" test -s "$scratch/ours"
        check_empty "$cpu has the codes of Linux's tables" comm -23 "$scratch/ours" "$scratch/theirs"
    done
else
    skip "the shipped codes against Linux's" "set PMU_EVENTS to a kernel's tools/perf/pmu-events/arch/x86"
fi

finish
