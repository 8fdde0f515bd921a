#include "tools/lbrlab/profile/calibration.h"

#include "lib/sample/explain.h"
#include "tools/lbrlab/profile/weighting.h"

/* Roughly what leaving for a PMI, and coming back, adds to a count of cycles. No record shows those. */
enum { CYCLES_OF_A_SAMPLE = 64 };

bool sum_of_counter(const struct recording_facts *facts, enum total total, uint64_t *sum)
{
    *sum = 0;
    for (size_t i = 0; i < facts->repeat_count; i++) {
        if (!(facts->repeats[i].counted >> total & 1))
            return false;
        *sum += facts->repeats[i].totals[total];
    }
    return facts->repeat_count > 0;
}

/* The instructions that the weights stand for; 0 unless nearly all the code is known. */
static double weigh_instructions(const struct flow *flow)
{
    double runs = 0, decoded = 0, instructions = 0;

    for (size_t i = 0; i < flow->block_count; i++) {
        const double weight = block_runs(flow->blocks[i]);

        runs += weight;
        decoded += flow->blocks[i]->instructions > 0 ? weight : 0;
        instructions += weight * flow->blocks[i]->instructions;
    }
    return share_of(decoded, runs) >= 100 - TOLERANCE_PERCENT ? instructions / decoded * total_weight(&flow->weights)
                                                              : 0;
}

/* TOTAL_COUNT if a log has no counter of it. */
static enum total total_of_event(enum event_kind event)
{
    switch (event) {
    case EVENT_CYCLES:
        return TOTAL_CYCLES;
    case EVENT_INSTRUCTIONS:
        return TOTAL_INSTRUCTIONS;
    case EVENT_BRANCHES:
        return TOTAL_BRANCHES;
    default:
        return TOTAL_COUNT;
    }
}

struct calibration calibrate(struct recording *recording)
{
    const struct recording_facts *facts = recording_facts(recording);
    const struct flow *flow = recording_flow(recording);
    const enum event_kind event = facts->event_kind;
    const enum total own = total_of_event(event);
    struct calibration calibration = {.scale = 1, .basis = "samples"};
    uint64_t counted;

    if (flow->weighting != WEIGHTED)
        return (struct calibration){0};
    /* Of some files alone, the weights are only a part of what was counted. */
    if (!facts->has_some_files && sum_of_counter(facts, TOTAL_INSTRUCTIONS, &counted) && weigh_instructions(flow) > 0)
        return (struct calibration){.scale = (double)counted / weigh_instructions(flow),
                                    .basis = total_name(TOTAL_INSTRUCTIONS)};
    /* A clock of fixed rate gives shares, but no number of branches. */
    if (event == EVENT_TIME)
        return (struct calibration){0};
    if (!facts->has_some_files && own != TOTAL_COUNT && sum_of_counter(facts, own, &counted))
        calibration = (struct calibration){.scale = ratio_of(counted, flow->period), .basis = total_name(own)};
    if (event == EVENT_CYCLES)
        calibration.doubt = CYCLES_OF_A_SAMPLE * ratio_of(flow->samples, flow->period);
    return calibration;
}
