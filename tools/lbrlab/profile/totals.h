/* Makes a flow of what was counted. */
#ifndef TOOLS_PROFILE_TOTALS_H
#define TOOLS_PROFILE_TOTALS_H

#include "tools/lbrlab/profile/counting.h"

/* Call it once, after the last stack. The flow points into the counter and its graph. */
struct flow flow_of_counts(struct record_counter *counter, struct omissions *left_out);
void flow_clear(struct flow *flow);

/*
 * What one mispredict of the branch costs: the median cycles of the next record after a miss, less those otherwise.
 * False unless both were seen.
 */
bool branch_miss_cost(const struct flow_branch *branch, uint32_t *cycles);

#endif
