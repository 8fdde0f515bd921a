/* Turns the options of sample, trace or count into what is to be measured. */
#ifndef KERNEL_SAMPLER_SESSION_H
#define KERNEL_SAMPLER_SESSION_H

#include "lib/check/evidence.h"
#include "lib/options/options.h"
#include "lib/verdict.h"

/* False, with the reason, for options that no CPU could obey. */
bool session_check_options(const struct options *options, struct text *reason);

/* DONE if that core can do it; else SKIP or USAGE, with the reason. After a wrong event, `hints` gets the right ones.
 */
enum verdict session_plan(struct sample_session *session, const struct options *options,
                          const struct core_evidence *core, const struct lbr_caps *caps, const struct line_sink *hints,
                          struct text *reason);

#endif
