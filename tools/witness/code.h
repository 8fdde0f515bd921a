/* The code of a case in this process: running it, and its ground truth. */
#ifndef TOOLS_WITNESS_CODE_H
#define TOOLS_WITNESS_CODE_H

#include "tools/witness/cases.h"

/* Generates a random case's program, and runs any case once unobserved, so that its pages are there. */
bool code_prepare(const struct linux_case *subject, uint32_t depth);

/* More instructions than the case has between `start` and its end. */
uint32_t code_period(const struct linux_case *subject, uint32_t depth);

/* Runs the prepared case. The last three are as in struct run, and current_run has the results. */
void code_run(const struct linux_case *subject, uint32_t depth, int event, const void *progress, void *raw_entries);

/* Adds what took place in the latest run, up to the wait, or else the fault that the case did not plan. */
void code_add_truth(struct evidence *evidence, const struct linux_case *subject);

/* Whether the case goes through the kernel after `start`. */
bool code_enters_kernel(const struct linux_case *subject);

/* The bytes at an address in this program's own code; none elsewhere. */
struct code_bytes code_at(uint64_t address);

#endif
