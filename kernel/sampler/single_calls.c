/* The measured stage of trace and count: one window for each call, with no interrupt. */
#include "arch/native.h"
#include "kernel/sampler/stage.h"
#include "lib/lbr/msr.h"
#include "lib/sample/filter.h"
#include "lib/sample/raw.h"

#define CR4_RDPMC_IN_RING3 BIT(8)

enum { TRIES_FOR_EACH_EMPTY = 16 };

/* Makes a call, and stores what it gave at that place of the buffer. False unless it returned. */
typedef bool single_call(struct call *call, uint64_t function, uint64_t before, uint32_t place);

enum call_fate { CALL_KEPT, CALL_DISTURBED, CALL_BROKEN };

static enum call_fate watch_call(struct call *call, single_call *make, uint64_t function, uint64_t before,
                                 uint32_t place, uint32_t *smis)
{
    const uint32_t smis_before = machine_smi_count(call->machine);
    const uint32_t passed_over = harness_state.passed_over;

    if (!make(call, function, before, place))
        return CALL_BROKEN;
    *smis = machine_smi_count(call->machine) - smis_before;
    return *smis == 0 && harness_state.passed_over == passed_over ? CALL_KEPT : CALL_DISTURBED;
}

/* The warm-up and the measured calls go through the same code, and so come with the same history of branches. */
static void run_calls(struct call *call, single_call *make, uint32_t empty_calls)
{
    const struct call_request *request = &call->request;
    const uint64_t empty = memory_alias(harness_empty, request->session.ring != 0);
    const uint64_t warmups = request->session.warmups;
    struct sample_repeat *repeat = &call->result.repeat;
    uint32_t place = 0;
    uint32_t smis = 0;

    call->result.stage = STAGE_WARMUP;
    for (uint32_t tries = 0; place < empty_calls; tries++) {
        const enum call_fate fate = watch_call(call, make, empty, 0, place, &smis);

        if (fate == CALL_BROKEN)
            return;
        if (tries == empty_calls * TRIES_FOR_EACH_EMPTY) {
            call->result.obstacle = "SMIs or NMIs disturb even the calls of an empty benchmark";
            return;
        }
        place += fate == CALL_KEPT;
    }
    for (uint64_t done = 0; done < warmups + request->calls; done++) {
        const bool measured = done >= warmups;

        call->result.stage = measured ? STAGE_MEASURED : STAGE_WARMUP;
        repeat->calls = measured ? done - warmups : done;

        const enum call_fate fate = watch_call(call, make, request->main, request->before, place, &smis);

        if (fate == CALL_BROKEN)
            return;
        place += measured & (fate == CALL_KEPT);
        repeat->left_out += measured & (fate != CALL_KEPT);
        repeat->smis += measured * smis;
    }
    repeat->calls = request->calls;
}

/* A filter that goes by the ring where a branch starts would spend an entry on the harness's INT. */
static uint32_t trace_mode(const struct call *call)
{
    const struct sample_session *session = &call->request.session;
    const struct lbr_caps *caps = &call->machine->lbr.caps;
    const bool may_record_int = session->ring != 0 && (caps->traits & LBR_RING_FILTER_OPEN);

    return filter_mode(session->filter, caps) & ~(may_record_int ? (uint32_t)MODE_FAR : 0);
}

static uint64_t read_branches(struct counting_driver *counting)
{
    return counting->ours != 0 ? counting_read(counting, (uint32_t)__builtin_ctz(counting->ours)) : 0;
}

static bool trace_call(struct call *call, uint64_t function, uint64_t before, uint32_t place)
{
    struct lbr *lbr = &call->machine->lbr;
    struct counting_driver *counting = &call->machine->counting;
    struct raw_sample *raw = (void *)(call->request.buffer + place * raw_sample_size(&lbr->caps));
    const uint64_t start = read_branches(counting);

    raw->call.tos_before = (uint32_t)lbr_prepare(lbr, trace_mode(call), lbr->caps.depth).tos;
    if (!stage_run(call, function, before, 1))
        return false;

    const uint64_t branches = counting_between(counting, start, read_branches(counting));

    raw->call.branches = branches <= UINT32_MAX ? (uint32_t)branches : 0;
    lbr_capture(lbr, &call->result.snapshot);
    raw_sample_pack(raw, &lbr->caps, &call->result.snapshot);
    return true;
}

/* A trace does without a counter if it must. It serves only to tell a stack that is just full from one that is cut. */
static void count_branches(struct call *call, struct stage_switches *switches)
{
    const struct core_evidence *core = &call->request.core;
    struct machine *machine = call->machine;
    uint32_t counter = 0;

    if (!pmu_has_event(&core->identity, PMU_BRANCHES) ||
        !pmu_find_free_counter(&counter, &core->identity, core->busy_counters))
        return;
    if (counting_take(&machine->counting, &machine->cpu, &core->identity, call->request.caps.traits, 1U << counter)) {
        counting_give_back(&machine->counting);
        return;
    }
    switches->start_counting = counting_select(&machine->counting, counter, EVENT_BRANCHES, call->request.session.ring);
    switches->stop_counting = switches->start_counting;
    switches->stop_counting.value &= ~(uint64_t)EVENT_ENABLE;
}

void stage_trace(struct call *call)
{
    struct lbr *lbr = &call->machine->lbr;
    struct stage_switches switches = {.start_recording = lbr_prepare(lbr, trace_mode(call), lbr->caps.depth).start};

    count_branches(call, &switches);
    stage_prepare(call, stage_pausing_loop(call), harness_pass_over, switches);
    run_calls(call, trace_call, EMPTY_TRACES);
}

static bool count_call(struct call *call, uint64_t function, uint64_t before, uint32_t place)
{
    const volatile struct harness_frame *frame = stage_frame(call);
    struct counted_call *counted = (struct counted_call *)(void *)call->request.buffer + place;

    if (!stage_run(call, function, before, 1))
        return false;
    for (uint32_t i = 0; i < MAX_COUNTERS; i++)
        counted->counts[i] = counting_between(&call->machine->counting, frame->starts[i], frame->ends[i]);
    return true;
}

/* The counters run throughout, and the harness reads them with RDPMC, so no change of ring lies between two readings.
 */
void stage_count(struct call *call)
{
    const struct call_request *request = &call->request;
    const struct counted_event *const first = request->session.events;
    const struct counted_event *const end = first + request->session.event_count;
    struct machine *machine = call->machine;
    volatile struct harness_frame *frame = stage_frame(call);
    uint32_t counters = 0;
    uint64_t cr4 = 0;

    for (const struct counted_event *event = first; event < end; event++)
        counters |= event->turn == request->turn ? 1U << event->counter : 0;
    call->result.obstacle =
        counting_take(&machine->counting, &machine->cpu, &request->core.identity, request->caps.traits, counters);
    if (call->result.obstacle != NULL)
        return;
    READ_REGISTER(cr4, cr4);
    WRITE_REGISTER(cr4, cr4 | CR4_RDPMC_IN_RING3);
    stage_prepare(call, harness_count, harness_pass_over, (struct stage_switches){0});
    frame->counter_count = 0;
    for (const struct counted_event *event = first; event < end; event++) {
        if (event->turn != request->turn)
            continue;

        const struct msr_write start =
            counting_select(&machine->counting, event->counter, event->select, request->session.ring);

        cpu_write(&machine->cpu, start.msr, start.value);
        frame->counters[frame->counter_count++] = event->counter;
    }
    run_calls(call, count_call, EMPTY_COUNTS);
}
