#!/bin/bash
# Usage: linux-witness.sh BUILD
# Boots $OWN_KERNEL, or else Debian's, on each CPU in $CPU_NAMES, with lbrlab-witness as init and $ARGS as its options.
set -u -f -o pipefail

# shellcheck source=tools/run/cpu-list.sh
source "${BASH_SOURCE[0]%/*}/cpu-list.sh"
# shellcheck source=tools/run/linux-boot.sh
source "${BASH_SOURCE[0]%/*}/linux-boot.sh"
# shellcheck source=tools/run/log-facts.sh
source "${BASH_SOURCE[0]%/*}/log-facts.sh"

build=$1
logs=$build/logs
kernel=$(expand_home "${OWN_KERNEL:-$build/witness/vmlinuz}")
names=${CPU_NAMES:-knl}
[[ ${names,,} != all ]] || names=${witness_cpus[*]}
read -rd '' -a options <<<"${ARGS:-}"

# show_own_comments LOG: those that lbrlab check cannot make again from the evidence, such as what Linux said.
show_own_comments() {
    local judged comment

    judged=$("$build/lbrlab" check "$1" 2>/dev/null)
    read_facts "$build" "$1"
    for comment in "${comments[@]}"; do
        [[ $judged == *"$comment"* ]] || printf '%s\n' "$comment"
    done
}

[[ -f $kernel && -r $kernel ]] || refuse "cannot read the kernel ${kernel@Q}"
choose_cpus "$build" "$names"

# Debian's kernel is the one that the policy and the model are held to. Another may differ on purpose.
strictness=()
if [[ -z ${OWN_KERNEL:-} ]]; then
    strictness=(--strict)
    options=(types=strict "${options[@]}")
fi
[[ $kernel != -* ]] || kernel=./$kernel

mkdir -p "$logs"
failed=()
for cpu in "${cpus[@]}"; do
    log=$logs/linux-$cpu.log
    started=$SECONDS
    status=0
    echo "== $cpu"
    "$build/lbrlab-qemu" --cpu "$cpu" "${strictness[@]}" --log "$log" ${TIME_LIMIT:+--timeout "$TIME_LIMIT"} \
        --initrd "$build/witness/initrd.cpio" "$kernel" "${kernel_arguments[@]}" "${options[@]}" >/dev/null </dev/null ||
        status=$?
    "$build/lbrlab" check --brief "$log" || status=$?
    show_own_comments "$log"
    echo "$((SECONDS - started)) s; the log is $log"
    ((status == 0)) || failed+=("$cpu")
done
if ((${#failed[@]} > 0)); then
    echo "linux-witness: did not pass on ${failed[*]}" >&2
    exit 1
fi
