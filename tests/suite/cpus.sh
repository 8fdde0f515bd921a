#!/bin/bash
# The whole suite on every CPU, each with random programs of its own.
# shellcheck source=tests/suite/boot.sh
source tests/suite/boot.sh

programs=26
seed=1000
random_records=0

# Everything not named here must run: a case that starts to skip is a failure.
no_filter='filter/|msr/filter|int/ipi-in-a-string'
no_stack='callstack/'
no_tsx='tsx/'
no_flag='timing/mispredict'
no_cycles='timing/cycles'
fixed='depth/'
offered='depth/(24|40|48|56|64)'

while read -r cpu depth format skips; do
    boot "--cpu $cpu --seed $seed" "seed=$seed" "random=$programs"
    expect "$cpu passes" 0 '^# lbrlab: PASS' "LBR: .*, depth $depth, $format" 'accuracy: exact .*\(100\.0%\)' \
        '!trying again' '!perf missed .*for no reason'
    check_empty "$cpu skips nothing else" matching -aEv "^ok [0-9]+ ($skips)" <(matching -a '^ok .* # SKIP' "$stdout")
    expect_same_offline "$cpu"
    random_records=$((random_records + $("$BUILD/lbrlab" accuracy --dataset "$log" | grep -ac 'random/')))
    seed=$((seed + programs))
done <<TABLE
core2           4  format.2 $no_filter|$no_stack|$no_tsx|$no_flag|$no_cycles|$fixed
bonnell         8  format.1 $no_filter|$no_stack|$no_tsx|$no_flag|$no_cycles|$fixed
silvermont      8  format.1 $no_stack|$no_tsx|$no_cycles|$fixed
knl             8  format.1 $no_stack|$no_tsx|$no_cycles|$fixed
goldmont        32 format.6 $no_tsx|$fixed
goldmont-plus   32 format.7 $no_tsx|$fixed
tremont         32 format.7 $no_tsx|$fixed
nehalem         16 format.3 $no_stack|$no_tsx|$no_cycles|$fixed
westmere        16 format.3 $no_stack|$no_tsx|$no_cycles|$fixed
sandy-bridge    16 format.3 $no_stack|$no_tsx|$no_cycles|$fixed
ivy-bridge      16 format.3 $no_stack|$no_tsx|$no_cycles|$fixed
haswell         16 format.4 $no_tsx|$no_cycles|$fixed
broadwell       16 format.4 $no_cycles|$fixed
skylake         32 format.5 $fixed
ice-lake        32 format.5 $no_tsx|$fixed
alder-lake      32 FROM     $no_tsx|$offered
alder-lake-e    32 FROM     $no_tsx|$offered
sapphire-rapids 32 FROM     $offered
lunar-lake      32 FROM     $no_tsx|$offered
TABLE

echo "$random_records random records agreed"
check "at least 10,000 random records agree" test "$random_records" -ge 10000

# By default lbrlab-qemu carries out plain instructions itself. Here QEMU runs every one.
boot '--cpu knl --step-all' only=branch/cond/every,branch/ret/nested,ring/syscall-and-sysret,random/ random=1
expect "knl passes when QEMU executes every instruction" 0 '^# lbrlab: PASS' '!trying again'
finish
