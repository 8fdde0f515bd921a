#!/bin/bash
# lbrlab-witness on this machine, and under a kernel of Debian's on the virtual LBR.

source tests/support/product.sh
source tools/run/linux-boot.sh

# boot_linux 'OPTIONS OF lbrlab-qemu' [ARGUMENT...]
boot_linux() {
    image=$kernel boot "$1 --strict --timeout 600 --initrd $BUILD/witness/initrd.cpio" "${kernel_arguments[@]}" \
        types=strict "${@:2}"
}

# judged_again NAME STATUS
judged_again() {
    expect_judged "$1: lbrlab check gives the same verdict" "$log" "$2" ': lbrlab-witness ' '!differs|damaged'
}

run "$BUILD/lbrlab-witness" --help
expect "--help" 0 '^Usage: lbrlab-witness'
while read -r argument message; do
    run "$BUILD/lbrlab-witness" "$argument"
    expect "$argument is refused" 2 "^# lbrlab: USAGE .*$message" '!^ok'
done <<'TABLE'
bogus           expected KEY=VALUE, where KEY is only, random, seed or types
types=lax       types= takes report or strict
random=-1       a number from 0 to 100000
seed=1x         a number of at most 64 bits
only=branch,pmi no case that runs under Linux starts with 'pmi'
TABLE
run env OWN_KERNEL=missing tools/run/linux-witness.sh "$BUILD"
expect "a missing KERNEL is named" 2 "cannot read the kernel 'missing'"

run "$BUILD/lbrlab-witness"
cp "$stdout" "$log"
if grep -q GenuineIntel /proc/cpuinfo; then
    skip "the verdict on this machine" "it is about the machine: $(tail -n 1 "$stdout")"
else
    expect "without an Intel CPU it is a SKIP" 4 '^# lbrlab: SKIP no LBR: not an Intel CPU.*use lbrlab-qemu' \
        '^ok 1 lbrlab # SKIP' '!^ok 2'
fi
judged_again here "$status"

kernel=$BUILD/downloads/vmlinuz
if ! download "$kernel" '*/vmlinuz*' "${known_kernels[@]}"; then
    skip "Linux on the virtual LBR" "$(<"$stderr")"
    finish
fi

boot_linux '--cpu knl'
expect "Linux drives the model" 0 '^# lbrlab: PASS' 'Linux said: .* 8-deep LBR' '^ok [0-9]+ linux/depth\s*$' \
    '^ok [0-9]+ linux/messages\s*$' '^ok [0-9]+ kernel/any\s*$' '!the model (faults|does not know)' '!trying again' \
    'agree on ([0-9]{3,}) of \1 records; both drop [1-9]' 'types seen:.* cond uncond ind call ind_call ret .*sysret eret'
judged_again knl 0

boot_linux '--cpu haswell --fault swapped-call-filters --fault call-stack-never-pops --quirk pmi-recorded' \
    only=callstack/push,callstack/tail-call,perf/call,perf/cond,perf/both-rings
expect "a wrong call stack in the model fails" 1 '^ok 1 callstack/push\s*$' '^not ok 2 callstack/tail-call' 'extra record'
expect "so does a wrong filter" 1 '^not ok 3 perf/call' 'no record of call' '^ok 4 perf/cond'
expect "an interrupt has the same type in Linux and in the policy" 1 '^ok 5 perf/both-rings' 'types seen:.* irq'
judged_again faults 1

difference='Linux: ind; the perf policy: ind_call'
boot_linux '--cpu sapphire-rapids --fault wrong-type' only=branch/call/rip-relative
expect "a wrong type fails" 1 "$difference" '^not ok 1 '
boot_linux '--cpu sapphire-rapids --fault wrong-type' only=branch/call/rip-relative types=report
expect "unless it is only to be reported" 0 "$difference" 'observed linux-differs-from-policy: 1' 'agree on 1 of 2 '
judged_again lenient 0

finish
