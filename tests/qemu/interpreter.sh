#!/usr/bin/env bash
# The interpreter against QEMU. The unit test compares it with the host's CPU, but must leave out branches and the
# stack. A log of samples shows each branch, its cycles and the point of each PMI, so it must not change with --step-all.

source tests/support/checks.sh

# sample NAME OPTION...: the log is $scratch/NAME, without the run's tag and the checksums that cover it.
sample() {
    run "$BUILD/lbrlab-qemu" --timeout 300 --cpu skylake "${@:2}" "$BUILD/lbrlab.efi" \
        sample bench=virtual,jump-table,recursion,sort event=branches period=53 samples=6 timeout=250
    expect "sampling $1 finishes" 0 '^# lbrlab: DONE 24 samples'
    sed -E 's/ [+*][0-9a-f]{12}\r$//; s/ (run|digest)=[0-9a-f]+//' "$stdout" >"$scratch/$1"
}

sample interpreted
sample stepped --step-all
check "the log is the same when QEMU executes every instruction" diff "$scratch"/{interpreted,stepped}

# Vector code goes to the plugin.
vector_sample() {
    run "$BUILD/lbrlab-qemu" --timeout 300 --cpu skylake --file "$BUILD/tests/sample/vectors.elf" --stats "${@:2}" \
        "$BUILD/lbrlab.efi" sample bench=vectors.elf event=cycles period=3001 samples=3 timeout=250
    sed -E '/^traced-/d; s/ [+*][0-9a-f]{12}\r$//; s/ (run|digest)=[0-9a-f]+//' "$stdout" >"$scratch/$1"
}

vector_sample traced
expect "the plugin traces a benchmark" 0 '^# lbrlab: DONE 3 samples' '^traced-instructions [0-9]{4}'
vector_sample vectors-stepped --step-all
check "and its log is the same too" diff "$scratch"/{traced,vectors-stepped}

sample reseeded --seed 2
run diff "$scratch"/{interpreted,reseeded}
expect "another skid makes a difference that this would see" 1
finish
