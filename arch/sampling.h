/* Sets up the counters and the LBR for sampling, and tells the PMI handler what to do on this CPU. */
#ifndef ARCH_SAMPLING_H
#define ARCH_SAMPLING_H

#include "arch/lbr.h"
#include "arch/pmi.h"
#include "arch/pmu.h"
#include "lib/sample/sample.h"

struct sampling_driver {
    struct pmu pmu; /* the counter that overflows */
    uint64_t ours;  /* every counter in use, as in IA32_PERF_GLOBAL_CTRL */
    uint64_t firmware_fixed_ctrl;
    struct total_counter {
        uint32_t count_msr;  /* 0: none */
        uint32_t select_msr; /* 0 for a fixed counter */
        uint64_t firmware_count, firmware_select;
    } totals[TOTAL_COUNT];

    struct msr_write stop_counting;

    /* Set by sampling_arm. */
    struct msr_write start_recording, start_counting;
    struct msr_write thaw; /* ends a freeze that neither of the starting writes ends */
    bool handler_stops_recording;
};

/*
 * Of the counters that are not `busy`, takes one for the session's event, and others for as many totals as it can.
 * Returns NULL, or why it cannot.
 */
const char *sampling_take(struct sampling_driver *sampling, const struct lbr *lbr, const struct cpu_identity *identity,
                          uint64_t busy, const struct sample_session *session);
/* Does nothing unless the counters are taken. */
void sampling_give_back(struct sampling_driver *sampling);

/*
 * Empties the stack and loads the counters, but starts nothing. Fills in `state`, but for the buffer, the stub and the
 * APIC. `mode` has no MODE_FREEZE: that is chosen here.
 */
void sampling_arm(struct sampling_driver *sampling, struct pmi_state *state, struct lbr *lbr,
                  const struct sample_session *session, uint32_t mode);

void sampling_stop(struct sampling_driver *sampling);

/* Sets the repeat's totals, once stopped. */
void sampling_read_totals(struct sampling_driver *sampling, const struct pmi_state *state,
                          struct sample_repeat *repeat);

#endif
