/* Decides whether a logical CPU has an LBR to test. */
#ifndef LIB_CHECK_CORE_H
#define LIB_CHECK_CORE_H

#include "lib/check/evidence.h"
#include "lib/verdict.h"

/* What the image found. A silent LBR is one that is offered, but records nothing. */
enum core_finding {
    CORE_USABLE,
    CORE_UNREACHABLE,
    CORE_CRASHED,
    CORE_USES_FRED,
    CORE_OFFERS_NO_LBR,
    CORE_SILENT_AS_CHOSEN, /* under the user's layout=, which may be the wrong one */
    CORE_SILENT_IN_GUEST,
    CORE_SILENT,
};

struct core_judgement {
    /* PASS: there is an LBR, right or wrong. SKIP: there is none. FAIL: there must be one. BROKEN: out of reach. */
    enum verdict verdict;
    struct lbr_caps caps;             /* after PASS */
    char reason[TEXT_LINE_SIZE - 64]; /* otherwise: the cause, its evidence and what to try */
};

void judge_core(struct core_judgement *judgement, const struct core_evidence *core);
/* The same, for a core that the image is known to have examined. */
void judge_image_core(struct core_judgement *judgement, const struct core_evidence *core);

/* Appends the cause, its evidence and what to try. `status` and `caps` are what caps_from_identity gave. */
void explain_core_finding(struct text *text, enum core_finding finding, enum caps_status status,
                          const struct core_evidence *core, const struct lbr_caps *caps);

/* Says in a few lines what was found: the CPU, where it runs and its LBR. */
void explain_core(const struct line_sink *sink, const struct core_evidence *core,
                  const struct core_judgement *judgement);

/* Whether lbrlab-witness examined it, and not the image. */
bool core_is_under_linux(const struct core_evidence *core);

#endif
