#!/bin/bash
# Usage: linux-run.sh BUILD
# Runs the shell command $LINUX_RUN_COMMAND in $LINUX_RUN_FOLDER. The other variables of that form are make's.
# The status is the command's, or 125 if the machine gave none.
set -u -o pipefail

# shellcheck source=tools/run/cpu-list.sh
source "${BASH_SOURCE[0]%/*}/cpu-list.sh"
# shellcheck source=tools/run/linux-boot.sh
source "${BASH_SOURCE[0]%/*}/linux-boot.sh"

build=$1
memory_mib=2048
limit=${LINUX_RUN_TIMEOUT:-0}
grace_seconds=60 # for a command that has been interrupted
modules=(virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci netfs fscache 9pnet 9pnet_virtio 9p overlay)
# Anyone may use perf. A PMI takes long by the guest's clock, for which Linux would otherwise lower the rate.
settings=(perf_event_paranoid=-1 kptr_restrict=0 perf_cpu_time_max_percent=0 hostname=localhost)

make_initrd() {
    local errors=errors

    [[ ! /dev/stdout -ef /dev/stderr ]] || errors=output
    mkdir "$work/root" && copy_modules "$work/root" "${modules[@]}" && cp "$build/linux-run/init" "$work/root" || return
    {
        printf '%s\0' "$folder" "$LINUX_RUN_COMMAND" "$errors" "$(id -u) $(id -G)"
        env -0 -u MAKEFLAGS -u MAKELEVEL -u MFLAGS
    } >"$work/root/job"
    (cd "$work/root" && printf '%s\n' * | cpio --quiet --create --format=newc) >"$work/initrd"
}

# share TAG FOLDER [OPTION]
share() {
    shares+=(--qemu-arg -virtfs --qemu-arg "local,mount_tag=$1,path=${2//,/,,},security_model=none,multidevs=remap${3:+,$3}")
}

[[ ${LINUX_RUN_COMMAND:-} =~ [^[:space:]] ]] || refuse "give the command, as in RUN='perf record -b ./my-program'"
[[ $limit =~ ^(0|[1-9][0-9]{0,5})$ ]] || refuse "TIMEOUT is a number of seconds, not ${limit@Q}"
folder=$(realpath -e -- "${LINUX_RUN_FOLDER:-.}") || exit 2
[[ $folder != / ]] || refuse "the command may change its folder, so that cannot be /"
choose_cpus "$build" "${LINUX_RUN_CPU:-skylake}"
((${#cpus[@]} == 1)) || refuse "CPU takes one name"

work=$(mktemp -d) || exit 2
machine=
trap 'kill $machine 2>/dev/null; wait; rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM
find_kernel "${LINUX_RUN_KERNEL:-$build/linux-run/debian/vmlinuz}" "$work"
make_initrd || refuse "cannot make the initrd"
mkdir -p "$build/logs" "$work/results"
touch "$work"/results/{output,errors}
share host / readonly=on
share folder "$folder"
share results "$work/results"

# The first Ctrl-C goes to the command, as a line on the guest's second serial port. The next one ends the machine.
# shellcheck disable=SC2317 # a trap calls it
interrupt() {
    trap 'exit 130' INT
    echo >&3
}

mkfifo "$work"/interrupt.{in,out}
exec 3<>"$work/interrupt.in"
console=$(realpath "$build/logs")/linux-run.console
setsid setpriv --pdeathsig KILL "$build/lbrlab-qemu" --cpu "${cpus[0]}" --memory "$memory_mib" --initrd "$work/initrd" \
    --timeout $((limit > 0 ? limit + grace_seconds : 0)) --qemu-arg -serial --qemu-arg "pipe:$work/interrupt" \
    "${shares[@]}" "$bzimage" "${settings[@]/#/sysctl.kernel.}" "${kernel_arguments[@]}" \
    >"$console" 2>"$work/notes" </dev/null &
machine=$!
trap interrupt INT
tail -c +1 -f -s 0.1 --pid "$machine" "$work/results/output" &
tail -c +1 -f -s 0.1 --pid "$machine" "$work/results/errors" >&2 &
if ((limit > 0)); then
    {
        timeout "$limit" tail -f -s 0.1 --pid "$machine" /dev/null && exit
        echo "linux-run: no end after $limit s, so the command is interrupted" >&2
        echo >&3
    } &
fi
until wait; do :; done
machine=

if [[ $(tail -n 1 "$console") =~ ^'# lbrlab: DONE '([0-9]+) ]]; then
    grep -v 'the model \(faults\|does not know\)' "$work/notes" >&2
    exit "${BASH_REMATCH[1]}"
fi
tail -q -n 12 "$console" "$work/notes" | sed 's/^# lbrlab: BROKEN/linux-run:/' | tr -cd '[:print:]\n' >&2
echo "linux-run: the command did not finish; Linux's console is in $console" >&2
exit 125
