/* What the guest's PMI handler costs, from the PMI's delivery to the IRET that resumes the interrupted code. */
#ifndef QEMU_GUEST_PMI_METER_H
#define QEMU_GUEST_PMI_METER_H

#include "qemu/model/model.h"

#include <stdatomic.h>

/* The greatest of any handler that returned. Another thread may read it. */
struct pmi_cost {
    atomic_uint handlers, msr_accesses, steps;
};

struct pmi_meter {
    struct pmi_cost *cost;    /* NULL to measure nothing */
    uint64_t awaited_handler; /* of a PMI that is on its way, or 0 */
    bool in_handler;
    uint64_t return_address;
    unsigned msr_accesses, steps;
};

void pmi_meter_step(struct pmi_meter *meter, const struct model_step *step);

#endif
