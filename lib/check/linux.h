/* What differs when the records come from Linux's perf_event_open, and not from the MSRs. */
#ifndef LIB_CHECK_LINUX_H
#define LIB_CHECK_LINUX_H

#include "lib/check/core.h"
#include "lib/lbr/perf_filter.h"

/* In ground truth: somewhere in the kernel. */
#define LINUX_KERNEL_ADDRESS UINT64_C(0xffffffff80000000)

/* Linux's records are stored as entries of format 5, with its PERF_BR type where architectural LBR has its own. */
enum { LINUX_TYPE_SHIFT = 56 };

/* What Linux's software filter goes by. */
struct linux_branch {
    enum lbrlab_class branch_class;
    bool to_kernel;
    bool zero_length;
    bool in_transaction;
};

/* Whether a record passes `filter`, a set of enum branch_filter, by its class and its target. */
bool linux_keeps(uint32_t filter, const struct linux_branch *branch);

/* The enum lbr_mode that Linux sets the hardware to. */
uint32_t linux_mode(uint32_t filter, const struct lbr_caps *caps);

/* judge_core, for a core that was examined under Linux. */
void judge_linux_core(struct core_judgement *judgement, const struct core_evidence *core);

#endif
