#include "kernel/sampler/counts.h"

static void sort_counter(uint64_t sorted[MAX_REPEATS], const struct counted_call *calls, uint32_t count, uint32_t slot)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = i;

        for (; place > 0 && sorted[place - 1] > calls[i].counts[slot]; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = calls[i].counts[slot];
    }
}

/* Of an even number of calls the median is the lower of the middle two, so that it is a count that some call had. */
void counts_sum_up(struct sample_repeat *repeat, const struct sample_session *session, const struct counted_call *calls)
{
    static uint64_t sorted[MAX_REPEATS];
    const uint32_t kept = (uint32_t)repeat->calls - repeat->left_out;

    for (uint32_t event = 0; kept > 0 && event < session->event_count; event++) {
        if (session->events[event].turn != repeat->number)
            continue;

        const uint32_t slot = repeat->event_count++;
        struct event_count *count = &repeat->counts[slot];

        sort_counter(sorted, calls, EMPTY_COUNTS, slot);
        *count = (struct event_count){.event = event, .empty = sorted[EMPTY_COUNTS / 2]};
        sort_counter(sorted, calls + EMPTY_COUNTS, kept, slot);
        count->least = sorted[0];
        count->median = sorted[(kept - 1) / 2];
        count->most = sorted[kept - 1];
    }
}
