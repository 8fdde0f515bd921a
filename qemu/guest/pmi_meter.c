#include "qemu/guest/pmi_meter.h"

enum {
    /* A handler that has run for this long is not going to return. */
    LONGEST_HANDLER = 100000,
};

static void raise_to(atomic_uint *greatest, unsigned value)
{
    if (value > *greatest)
        *greatest = value;
}

void pmi_meter_note_step(struct pmi_meter *meter, const struct model_step *step, bool delivers_pmi)
{
    if (meter->cost == NULL)
        return;
    if (delivers_pmi) {
        *meter = (struct pmi_meter){.cost = meter->cost, .in_handler = true, .return_address = step->from};
        return;
    }
    if (!meter->in_handler || step->kind >= MODEL_INTERRUPT)
        return;
    meter->in_handler = ++meter->steps < LONGEST_HANDLER;
    if (step->kind == MODEL_IRET && step->to == meter->return_address) {
        meter->in_handler = false;
        meter->cost->handlers++;
        raise_to(&meter->cost->msr_accesses, meter->msr_accesses);
        raise_to(&meter->cost->steps, meter->steps);
    }
}
