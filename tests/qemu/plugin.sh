#!/usr/bin/env bash
# Traced runs. The guest prints a digest of every record, flag, cycle count, counter and PMI address, which must be what
# --step-all gives.

source tests/support/checks.sh

tool=$BUILD/lbrlab-qemu
guest=$BUILD/tests/qemu/workout.elf

# same NAME LINES 'OPTIONS' ARGUMENT...: the arguments are the guest's. The digests stay in $scratch/digests.
same() {
    local options

    read -ra options <<<"--timeout 300 --cpu skylake $3"
    "$tool" "${options[@]}" --step-all "$guest" "${@:4}" >"$scratch/digests"
    check_equal "$1: stepping gives its digests" "$(grep -cE '^[a-p]{16}$' "$scratch/digests")" "$2"
    run "$tool" "${options[@]}" --stats "$guest" "${@:4}"
    expect "$1: the plugin takes part" 0 '^traced-instructions [0-9]{3,}$'
    check "$1: and gives the same" diff "$scratch/digests" <(grep -E '^[a-p]{16}$' "$stdout")
}

same "SSE code" 1 '' 1 60 0 0
same "x87 code, sampled by mispredicts" 1 '' 2 60 5300c5 5
same "32-bit code, sampled by branches" 1 '' 3 60 5300c4 65
same "faults and interrupts, sampled by cycles" 4 '--seed 2' 4 22 53003c 2e63
same "the same in ring 3, with quirks that mind each step" 6 '--cpu ice-lake --quirk fused-from-compare --quirk smi' \
    4 11 5100c0 1f
same "the same by instructions" 2 '' 4 22 5300c0 d01

run "$tool" --timeout 300 --cpu skylake --seed 3 "$guest" 4 22 5300c0 d01
cp "$stdout" "$scratch/reseeded"
run cmp "$scratch"/{digests,reseeded}
expect "other delays make a difference that this would see" 1

cat >"$scratch/qemu" <<'END'
#!/bin/sh
case "$*" in *-plugin*) exit 1 ;; esac
exec qemu-system-x86_64 "$@"
END
chmod +x "$scratch/qemu"
run "$tool" --timeout 300 --cpu skylake --qemu "$scratch/qemu" "$guest" 4 22 5300c0 d01
expect "a QEMU without plugins is named as the reason for slowness" 0 'cannot load the plugin'
check "and gives the same too" diff "$scratch/digests" "$stdout"

# Step by step, each of these would take hours.
for loop in 1 2 3; do
    run "$tool" --timeout 300 --cpu skylake "$guest" $loop 100000 5300c0 1000003
    expect "loop $loop runs 26 million instructions" 0
done

# Integer code is quick enough without the plugin to compare many more records than fit in one batch.
run "$tool" --timeout 300 --cpu skylake --qemu "$scratch/qemu" "$guest" 0 8000 53003c 186a3
cp "$stdout" "$scratch/digests"
run "$tool" --timeout 300 --cpu skylake "$guest" 0 8000 53003c 186a3
same_text "a long run gives what the interpreter does" "$(<"$stdout")" "$(<"$scratch/digests")"

run "$tool" --timeout 300 --cpu skylake --qemu "$scratch/qemu" "$guest" 0 20000 5300c0 1e8483
cp "$stdout" "$scratch/digests"
run "$tool" --timeout 300 --cpu skylake "$guest" 0 20000 5300c0 1e8483
same_text "and so does one in which QEMU runs ahead of the model" "$(<"$stdout")" "$(<"$scratch/digests")"

run "$tool" --timeout 3 --cpu skylake "$guest" 1 ffffffff 0 0
expect "a time-out says where the guest was, and how fast" 3 \
    'was at 0x400[0-9a-f]{3} in ring 0, traced by the plugin at [1-9][0-9]* instructions a second'
finish
