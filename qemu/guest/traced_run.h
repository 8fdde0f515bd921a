/*
 * A traced run: QEMU runs a core at nearly full speed, the plugin lists each block of code, and the model is told of
 * them afterwards. The run ends before an instruction that is trapped, and no later than the one that could raise a
 * PMI; so the model's results are those of following the core step by step.
 *
 * A block that has been entered cannot be stopped, and the next is not known until it is entered. So a run of ordinary
 * blocks ends while there is still room for the longest one. To come nearer, QEMU makes a block of each instruction.
 */
#ifndef QEMU_GUEST_TRACED_RUN_H
#define QEMU_GUEST_TRACED_RUN_H

#include "qemu/guest/core.h"
#include "qemu/plugin/trace.h"

enum block_size { WHOLE_BLOCKS, SINGLE_INSTRUCTIONS };

/* Only the functions below change this. */
struct tracing {
    struct trace *trace; /* NULL if QEMU has no plugin */
    int socket;
    bool has_traced_code; /* QEMU's translations call the plugin, and it has none of our breakpoints */
    enum block_size block_size;
    uint64_t ipi_register; /* where QEMU has our watchpoint, or 0 */
};

/* Whether one could start at RIP, and get far enough to be worth a stop. */
bool traced_run_is_possible(struct core *core, enum block_size size);

/*
 * Returns when the core has stopped again, and its model is up to date: with the number of instructions that must be
 * followed before the next run, or 0.
 */
unsigned traced_run(struct core *core, enum block_size size);

/* Call before QEMU runs freely. */
void traced_run_leave(struct tracing *tracing);

#endif
