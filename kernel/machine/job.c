#include "kernel/machine/job.h"

#include "arch/native.h"
#include "arch/vector_unit.h"

/* All that a job uses while its core is borrowed. */
struct loan {
    const struct image_layout *image; /* read only before that */
    void (*run)(struct machine *machine, void *context);
    struct machine machine;
    bool finished;
    struct job_result result;
    _Alignas(16) uint8_t context[MAX_CONTEXT_SIZE];
};

bool machine_guard(struct machine *machine, void (*part)(void *context), void *context)
{
    const bool finished = trap_guard(part, context);

    if (!finished && machine->lbr.cpu != NULL)
        cpu_try_write(&machine->cpu, machine->lbr.caps.control_msr, 0);
    /* A case or a benchmark has the APIC's timer and the counters only while it runs. */
    if (apic_is_enabled(&machine->apic)) {
        apic_cancel_alarm(&machine->apic);
        apic_mask_pmi(&machine->apic);
    }
    sampling_give_back(&machine->sampling);
    counting_give_back(&machine->counting);
    pmu_give_back(&machine->pmu);
    if (apic_is_enabled(&machine->apic))
        apic_settle(&machine->apic, native_let_one_in);
    vector_unit_give_back();
    return finished;
}

static void run_job(void *context)
{
    struct loan *loan = context;

    loan->run(&loan->machine, loan->context);
}

static void run_borrowed(void *context)
{
    struct loan *loan = context;

    loan->machine = (struct machine){.cpu = native_cpu()};
    loan->finished = machine_guard(&loan->machine, run_job, loan);
    loan->result.fault = cpu_take_fault(&loan->machine.cpu);
    machine_give_back(&loan->machine);
}

static void borrow_this_core(void *context)
{
    struct loan *loan = context;
    const enum borrow_result borrowed = borrow_cpu(loan->image, run_borrowed, loan);

    loan->result.ending = borrowed == BORROW_DONE && !loan->finished ? BORROW_CRASHED : borrowed;
}

struct job_result with_machine(const struct platform *platform, uint32_t core_number, const struct image_layout *image,
                               struct job job)
{
    static struct loan loan; /* in the image, where a borrowed core can see it */

    if (job.context_size > sizeof loan.context)
        return (struct job_result){.ending = BORROW_NO_MEMORY};
    loan.image = image;
    loan.run = job.run;
    loan.result = (struct job_result){0};
    __builtin_memcpy(loan.context, job.context, job.context_size);
    if (!platform->run_on_core(core_number, borrow_this_core, &loan))
        return (struct job_result){.ending = BORROW_UNREACHABLE};
    __builtin_memcpy(job.context, loan.context, job.context_size);
    return loan.result;
}
