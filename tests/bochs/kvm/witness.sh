#!/bin/bash
# Usage: witness.sh BUILD KERNEL
# Boots KERNEL, a bzImage or a Debian package, on Bochs with the CPU $CPU_NAME, and runs the image with $ARGS as a guest
# of its KVM. $RIG_BUG may name one of vmx.h's bugs. docs/bochs.md describes all this.
set -u -o pipefail

source tools/run/cpu-list.sh
source tools/run/linux-boot.sh
source tests/bochs/start.sh

build=$1
cpu_seconds=600

options="${ARGS:-} serial=console save=off after=exit"
# In a run of the whole suite, a KVM that lost the filter or the PMIs would otherwise pass with skips.
[[ " $options" =~ \ (only=|sample|list|info) ]] || options="hold=1 require=pmi/,filter/ $options"

# A PAUSE lets time pass, so polling is the quickest way to idle, and Linux must not check one clock against another.
# Bochs lacks the machine-check registers that its CPUID offers.
linux_arguments=(initrd=initrd idle=poll tsc=reliable mce=off reboot=t "${kernel_arguments[@]}")

# OVMF finds nothing to boot on this disk, so its shell runs startup.nsh.
make_disk() {
    local root=$work/root tracks

    mkdir "$root" &&
        copy_modules "$root" irqbypass kvm kvm-intel &&
        cp "$build"/tests/bochs/kvm/{init,firmware} "$build/lbrlab.efi" "$root" &&
        printf %s "$options" >"$root/options" &&
        (cd "$root" && printf '%s\n' * | cpio --quiet --create --format=newc) >"$work/initrd" || return
    printf 'fs0:\r\nlinux.efi %s\r\n' "${linux_arguments[*]}" >"$work/startup.nsh"
    tracks=$((($(wc -c <"$bzimage") + $(wc -c <"$work/initrd")) / (16 * 63 * 512) + 8))
    mformat -C -i "$work/bochs.img" -t "$tracks" -h 16 -s 63 :: &&
        mcopy -i "$work/bochs.img" "$bzimage" ::linux.efi &&
        mcopy -i "$work/bochs.img" "$work"/{initrd,startup.nsh} ::
}

# Bochs logs many an ordinary VM exit as an error.
show_last_words() {
    echo "The guest gave no verdict. The last words of Linux:"
    sed '0,/linux\.efi/d' "$console" | tail -n 40 | tr -cd '[:print:]\n'
    echo "And of Bochs, which has $cpu_seconds s of CPU time:"
    grep -v 'VMEXIT\|^===' "$work/bochs.log" | tail -n 5
}

choose_cpus "$build" "${CPU_NAME:-skylake}"
[[ ${#cpus[@]} == 1 && ${cpus[0]} != none ]] || refuse "CPU takes the name of one CPU with an LBR"
log=$build/logs/kvm-${cpus[0]}.log
console=${log%.log}.console
work=$(mktemp -d) || exit
trap 'rm -rf "$work"' EXIT
find_kernel "$2" "$work"
make_disk || refuse "cannot make the disk"

mkdir -p "$build/logs"
: >"$log"
: >"$console"
ln -s "$(realpath "$log")" "$work/log"
ln -s "$(realpath "$console")" "$work/com1"
echo "Booting ${bzimage##*/} on Bochs as ${cpus[0]}; its console is $console"
(exec_bochs "$build" "$work" "$cpu_seconds") 3<<<"cpu=${cpus[0]},out=log,bug=${RIG_BUG:-}" 4>/dev/null

grep -q '^# lbrlab: ' "$log" || show_last_words >&2
status=0
"$build/lbrlab" check --brief --xfail docs/examples/kvm.xfail "$log" || status=$?
echo "$SECONDS s; the log is $log"
exit "$status"
