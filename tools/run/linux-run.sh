#!/bin/bash
# Usage: linux-run.sh BUILD
# Runs the shell command $COMMAND in $COMMAND_FOLDER, under $OWN_KERNEL or else Debian's, on the CPU $CPU_NAME.
# The status is the command's, or 125 if the machine gave none.
set -u -o pipefail

# shellcheck source=tools/run/cpu-list.sh
source "${BASH_SOURCE[0]%/*}/cpu-list.sh"
# shellcheck source=tools/run/linux-boot.sh
source "${BASH_SOURCE[0]%/*}/linux-boot.sh"

build=$1
memory_mib=2048
modules=(virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci netfs fscache 9pnet 9pnet_virtio 9p overlay)
# Anyone may use perf. A PMI takes long by the guest's clock, for which Linux would otherwise lower the rate.
settings=(perf_event_paranoid=-1 kptr_restrict=0 perf_cpu_time_max_percent=0)

make_initrd() {
    local errors=errors

    [[ ! /dev/stdout -ef /dev/stderr ]] || errors=output
    mkdir "$work/root" && copy_modules "$work/root" "${modules[@]}" && cp "$build/linux-run/init" "$work/root" || return
    {
        printf '%s\0' "$folder" "$COMMAND" "$errors" "$(id -u) $(id -G)"
        env -0 -u MAKEFLAGS -u MAKELEVEL -u MFLAGS -u COMMAND -u COMMAND_FOLDER -u CPU_NAME -u OWN_KERNEL -u TIME_LIMIT
    } >"$work/root/job"
    (cd "$work/root" && printf '%s\n' * | cpio --quiet --create --format=newc) >"$work/initrd"
}

# share TAG FOLDER [OPTION]
share() {
    shares+=(--qemu-arg -virtfs --qemu-arg "local,mount_tag=$1,path=${2//,/,,},security_model=none,multidevs=remap${3:+,$3}")
}

[[ ${COMMAND:-} =~ [^[:space:]] ]] || refuse "give the command, as in RUN='perf record -b ./my-program'"
folder=$(realpath -e -- "${COMMAND_FOLDER:-.}") || exit 2
[[ $folder != / ]] || refuse "the command may change its folder, so that cannot be /"
choose_cpus "$build" "${CPU_NAME:-skylake}"
((${#cpus[@]} == 1)) || refuse "CPU takes one name"

work=$(mktemp -d) || exit 2
machine=
trap 'kill $machine 2>/dev/null; wait; rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM
find_kernel "${OWN_KERNEL:-$build/linux-run/debian/vmlinuz}" "$work"
make_initrd || refuse "cannot make the initrd"
mkdir -p "$build/logs" "$work/results"
touch "$work"/results/{output,errors}
share host / readonly=on
share folder "$folder"
share results "$work/results"

console=$build/logs/linux-run.console
"$build/lbrlab-qemu" --cpu "${cpus[0]}" --timeout "${TIME_LIMIT:-0}" --memory "$memory_mib" --initrd "$work/initrd" \
    "${shares[@]}" "$bzimage" "${settings[@]/#/sysctl.kernel.}" "${kernel_arguments[@]}" \
    >"$work/console" 2>"$work/notes" </dev/null &
machine=$!
tail -c +1 -f -s 0.1 --pid "$machine" "$work/results/output" &
tail -c +1 -f -s 0.1 --pid "$machine" "$work/results/errors" >&2 &
wait "$machine"
machine=
wait
cat "$work/console" "$work/notes" >"$console"

[[ ! $(tail -n 1 "$work/console") =~ ^'# lbrlab: DONE '([0-9]+) ]] || {
    grep -v 'the model \(faults\|does not know\)' "$work/notes" >&2
    exit "${BASH_REMATCH[1]}"
}
tail -n 12 "$console" | sed 's/^# lbrlab: BROKEN/linux-run:/' | tr -cd '[:print:]\n' >&2
echo "linux-run: the command did not finish; Linux's console is in $console" >&2
exit 125
