/* The errata of the recorded CPU, and the records that Sandy Bridge's BJ94 spoils. doubled.h has Skylake's. */
#ifndef TOOLS_PROFILE_ERRATA_H
#define TOOLS_PROFILE_ERRATA_H

#include "tools/lbrlab/profile/graph.h"

/* enum lbr_trait; none if the CPU is not known. */
uint32_t traits_of_recorded_cpu(const struct recording_facts *facts);

/* Whether the stack's own event recorded every taken branch. */
bool has_every_branch(const struct stack_source *source, const struct perf_stack *stack);

/*
 * After a freeze, the newest FROM may be wrong. True if the CPU has that erratum and the code shows it: the instruction
 * at FROM does not lead to TO, or cannot be reached from the record before.
 */
bool has_wrong_source(struct flow_graph *graph, const struct address_space *space, const struct perf_stack *stack);

#endif
