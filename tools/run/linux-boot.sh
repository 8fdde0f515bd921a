# shellcheck shell=bash
# What the scripts that boot lbrlab-witness share.

# shellcheck disable=SC2034 # for the scripts that source this
witness_cpus=(knl silvermont nehalem haswell goldmont skylake sapphire-rapids)

# We need none of these, and they take a third of the boot. A kernel ignores the names that it lacks.
slow_initcalls=ftrace_check_for_weak_functions,trace_eval_init,tracer_init_tracefs,init_blk_tracer,slab_sysfs_init
slow_initcalls+=,cubictcp_register,bpf_rstat_kfunc_init,kfunc_init,bpf_prog_test_run_init,bpf_tcp_ca_kfunc_init
slow_initcalls+=,bpf_key_sig_kfuncs_init

# After the -- come the arguments of init.
# shellcheck disable=SC2034
kernel_arguments=(console=ttyS0 quiet nokaslr mitigations=off nmi_watchdog=0 cryptomgr.notests panic=-1
    tsc_early_khz=1000000 no_timer_check "initcall_blacklist=$slow_initcalls" --)
