# shellcheck shell=bash
# What the scripts that boot Linux share. Source cpu-list.sh first.

# shellcheck source=mk/home.sh
source "${BASH_SOURCE[0]%/*}/../../mk/home.sh"

# shellcheck disable=SC2034 # for the scripts that source this
witness_cpus=(knl silvermont nehalem haswell goldmont skylake sapphire-rapids)

# We need none of these, and they take a third of the boot. A kernel ignores the names that it lacks.
slow_initcalls=ftrace_check_for_weak_functions,trace_eval_init,tracer_init_tracefs,init_blk_tracer,slab_sysfs_init
slow_initcalls+=,cubictcp_register,bpf_rstat_kfunc_init,kfunc_init,bpf_prog_test_run_init,bpf_tcp_ca_kfunc_init
slow_initcalls+=,bpf_key_sig_kfuncs_init

# After the -- come the arguments of init.
# shellcheck disable=SC2034
kernel_arguments=(console=ttyS0 quiet nokaslr mitigations=off nmi_watchdog=0 cryptomgr.notests panic=-1
    tsc_early_khz=1000000 no_timer_check nolapic_timer "initcall_blacklist=$slow_initcalls" --)

# find_kernel FILE WORK-FOLDER: FILE is a bzImage or a Debian package. Sets $bzimage, and $module_tree to the folder that
# has its modules: the package's, the installed ones, or its build.
find_kernel() {
    local kernel

    kernel=$(expand_home "$1")
    [[ -f $kernel && -r $kernel ]] || refuse "cannot read the kernel ${kernel@Q}"
    bzimage=$(realpath -- "$kernel")
    if [[ $kernel == *.deb ]]; then
        "${BASH_SOURCE[0]%/*}/unpack-kernel.sh" "$bzimage" "$2/kernel" || refuse "${kernel@Q} is not the package of a kernel"
        bzimage=$2/kernel/vmlinuz
    fi
    module_tree=${bzimage%/*}
    module_tree=${module_tree%/arch/x86/boot}
    [[ $bzimage != */boot/vmlinuz-* ]] || module_tree=${bzimage%/boot/*}/lib/modules/${bzimage##*/vmlinuz-}/kernel
}

# copy_modules FOLDER NAME...: gives them names that keep their order. One that is missing may be built in.
copy_modules() {
    local name found all number=10

    all=$(find "$module_tree" -xdev -name '*.ko*' 2>/dev/null)
    for name in "${@:2}"; do
        found=$(grep -m 1 -E "/$name\.ko(\.xz|\.zst)?\$" <<<"$all")
        [[ -n $found ]] || continue
        case $found in
        *.xz) xz -dc "$found" ;;
        *.zst) zstd -qdc "$found" ;;
        *) cat "$found" ;;
        esac >"$1/$((number++))-$name.ko" || return
    done
}
