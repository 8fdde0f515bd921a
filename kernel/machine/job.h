/* The one way to run something on a borrowed core. arch/borrow.h says what borrowing is. */
#ifndef KERNEL_MACHINE_JOB_H
#define KERNEL_MACHINE_JOB_H

#include "arch/borrow.h"
#include "kernel/machine/machine.h"
#include "kernel/machine/platform.h"

enum { MAX_CONTEXT_SIZE = 16384 };

struct job {
    /* The machine has only its `cpu` at first. The job takes what it needs, and leaves the giving back to us. */
    void (*run)(struct machine *machine, void *context);
    /*
     * A borrowed core cannot see its caller's stack, so `run` gets a copy, which is copied back afterwards. What it
     * points to must be in the image or in one of the image's regions.
     */
    void *context;
    size_t context_size;
};

struct job_result {
    enum borrow_result ending;
    struct msr_fault fault; /* one that the job left in its cpu, or that came of giving the counters back */
};

/* Starts the core, borrows it with `image` mapped, and runs the job. However that ends, the firmware gets all back. */
struct job_result with_machine(const struct platform *platform, uint32_t core_number, const struct image_layout *image,
                               struct job job);

/*
 * For a part of a job that may fault without ending the job. False if it did. Either way only the LBR and the APIC are
 * still taken afterwards, and no interrupt of ours is pending.
 */
bool machine_guard(struct machine *machine, void (*part)(void *context), void *context);

#endif
