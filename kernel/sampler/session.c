#include "kernel/sampler/session.h"

#include "arch/pmu.h"
#include "lib/events/select.h"
#include "lib/lbr/msr.h"
#include "lib/sample/filter.h"

bool session_check_options(const struct options *options, struct text *reason)
{
    const struct sampling_options *sampling = &options->sampling;
    const char *obstacle = filter_obstacle(sampling->filter, sampling->ring, NULL);

    if (options->command == COMMAND_COUNT) {
        if (sampling->events[0] == '\0' && !text_equal(sampling->event, DEFAULT_EVENT))
            return REFUSE(reason, "event= is for sample: did you mean 'events=%s'?", sampling->event);
        return true;
    }
    if (sampling->events[0] != '\0')
        return REFUSE(reason, "events= is for count%s",
                      options->command == COMMAND_SAMPLE ? ": did you mean 'event='?" : ", not for trace");
    if (options->command == COMMAND_TRACE && (sampling->filter & FILTER_CALL_STACK))
        return REFUSE(reason, "filter=stack is for sample: after a call that stack is empty; try filter=any_call");
    return obstacle == NULL || REFUSE(reason, "%s", obstacle);
}

static const char *machine_obstacle(const struct options *options, const struct core_evidence *core,
                                    const struct lbr_caps *caps)
{
    uint32_t counter = 0;

    if (options->command == COMMAND_COUNT) {
        if (identity_is_intel(&core->identity) && pmu_find_free_counter(&counter, &core->identity, 0))
            return NULL;
        return "this CPU cannot count: CPUID leaf 0xA announces no Intel performance counters";
    }

    const char *obstacle = filter_obstacle(options->sampling.filter, options->sampling.ring, caps);

    if (obstacle == NULL && options->command == COMMAND_SAMPLE && caps->perfmon_version < 2)
        return "this CPU cannot sample: no performance monitoring version 2";
    return obstacle;
}

static void plan_recording(struct sample_session *session, const struct sampling_options *options,
                           const struct lbr_caps *caps)
{
    const bool is_call_stack = options->filter & FILTER_CALL_STACK;

    session->filter = filter_complete(options->filter, options->ring);
    session->depth = caps->depth;
    /* Linux, too, takes bit 63 as the flag on Knights Landing. In the upper half it might be the sign. */
    session->has_mispredict =
        !is_call_stack && (caps->mispredict || ((caps->traits & LBR_BIT63_LIKELY) && options->ring != 0));
    session->has_cycles = !is_call_stack && caps->cycles;
}

static void plan_sampling(struct sample_session *session, const struct sampling_options *options)
{
    const uint32_t jitter = (uint32_t)((uint64_t)options->period * options->jitter_percent / 100);

    text_set(session->event, sizeof session->event, "%s", options->event);
    session->period = options->period;
    session->jitter = jitter < options->period - LEAST_PERIOD ? jitter : options->period - LEAST_PERIOD;
}

/* On a counter that its table bars, an event counts nothing, or something else. DONE, USAGE or SKIP. */
static enum verdict find_event(uint64_t *select, uint8_t *barred, const char *name, const struct core_evidence *core,
                               struct text *reason)
{
    uint32_t counter = 0;

    if (!catalog_find(select, image_events, &core->identity, name, reason))
        return VERDICT_USAGE;
    *barred = catalog_barred_counters(image_events, &core->identity, name);
    if (pmu_find_free_counter(&counter, &core->identity, core->busy_counters | *barred))
        return VERDICT_DONE;
    text_add(reason, "no counter is free for the event '%s': the firmware is using all that can count it", name);
    return VERDICT_SKIP;
}

/*
 * A raw code may be tied to some counters too, with no table to say so. The first architectural events and the kinds of
 * retired branches never are. Any other is kept to the first free counter, as for sample.
 */
static uint8_t bar_by_code(uint64_t select, const struct core_evidence *core)
{
    const int bit = select_architectural_bit(select);
    const uint8_t code = (uint8_t)select;
    uint32_t first = 0;

    if ((bit != NOT_ARCHITECTURAL && bit < FIRST_LATER_ARCHITECTURAL) || code == EVENT_BRANCHES ||
        code == EVENT_MISPREDICTS)
        return 0;
    pmu_find_free_counter(&first, &core->identity, core->busy_counters);
    return (uint8_t)~BIT(first);
}

/* Puts the event in the first turn that has a counter for it. `used` has the counters of each turn so far. */
static void place_event(struct counted_event *event, uint8_t barred, uint64_t used[MAX_EVENTS],
                        const struct core_evidence *core)
{
    event->turn = 1;
    while (
        !pmu_find_free_counter(&event->counter, &core->identity, core->busy_counters | barred | used[event->turn - 1]))
        event->turn++;
    used[event->turn - 1] |= BIT(event->counter);
}

static enum verdict plan_counting(struct sample_session *session, const struct options *options,
                                  const struct core_evidence *core, struct text *reason)
{
    char names[MAX_EVENTS][EVENT_NAME_SIZE];
    uint8_t barred[MAX_EVENTS] = {0};
    uint64_t used[MAX_EVENTS] = {0};

    session->event_count = options_events(names, options);
    for (uint32_t i = 0; i < session->event_count; i++) {
        struct counted_event *event = &session->events[i];
        const enum verdict found = find_event(&event->select, &barred[i], names[i], core, reason);

        if (found != VERDICT_DONE)
            return found;
        text_set(event->name, sizeof event->name, "%s", names[i]);
        if (barred[i] == 0)
            barred[i] = bar_by_code(event->select, core);
        if (barred[i] != 0)
            place_event(event, barred[i], used, core);
    }
    /* Those that go anywhere fill the room beside the others. */
    for (uint32_t i = 0; i < session->event_count; i++) {
        if (barred[i] == 0)
            place_event(&session->events[i], 0, used, core);
    }
    return VERDICT_DONE;
}

enum verdict session_plan(struct sample_session *session, const struct options *options,
                          const struct core_evidence *core, const struct lbr_caps *caps, const struct line_sink *hints,
                          struct text *reason)
{
    const struct sampling_options *sampling = &options->sampling;
    const char *obstacle = machine_obstacle(options, core, caps);
    enum verdict verdict = VERDICT_DONE;

    if (obstacle != NULL) {
        text_add(reason, "%s", obstacle);
        return VERDICT_SKIP;
    }
    *session = (struct sample_session){
        .ring = sampling->ring,
        .repeats = options_repeats(options),
        .warmups = sampling->warmups,
    };
    if (options->command == COMMAND_COUNT) {
        session->method = METHOD_COUNT;
        verdict = plan_counting(session, options, core, reason);
    } else if (options->command == COMMAND_TRACE) {
        session->method = METHOD_TRACE;
        session->period = 1;
        text_set(session->event, sizeof session->event, "calls");
        plan_recording(session, sampling, caps);
    } else {
        plan_recording(session, sampling, caps);
        plan_sampling(session, sampling);
        verdict = find_event(&session->event_select, &session->barred_counters, sampling->event, core, reason);
    }
    if (verdict == VERDICT_USAGE)
        catalog_list(hints, image_events, &core->identity);
    return verdict;
}
