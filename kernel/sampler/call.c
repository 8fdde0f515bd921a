#include "kernel/sampler/call.h"

#include "arch/native.h"
#include "arch/vector_unit.h"
#include "kernel/machine/job.h"
#include "kernel/sampler/stage.h"
#include "lib/sample/filter.h"

static void run_loop(struct call *call, struct stage_switches switches, uint64_t function, uint64_t before,
                     uint64_t calls)
{
    stage_prepare(call, before != 0 ? stage_pausing_loop(call) : harness_loop, pmi_return, switches);
    stage_run(call, function, before, calls);
    call->result.repeat.calls = stage_frame(call)->calls;
}

static void run_unmeasured(struct call *call, uint64_t function, uint64_t before, uint64_t calls)
{
    struct lbr *lbr = &call->machine->lbr;
    const uint32_t mode = filter_mode(filter_complete(0, call->request.session.ring), &lbr->caps);
    struct stage_switches switches = {0};

    if (call->request.records_throughout)
        switches.start_recording = lbr_prepare(lbr, mode, lbr->caps.depth).start;
    run_loop(call, switches, function, before, calls);
}

static void run_sampled(struct call *call)
{
    const struct call_request *request = &call->request;
    struct machine *machine = call->machine;
    struct sampling_driver *sampling = &machine->sampling;

    call->result.obstacle =
        sampling_take(sampling, &machine->lbr, &request->core.identity, request->core.busy_counters, &request->session);
    if (call->result.obstacle != NULL)
        return;
    pmi_state = (struct pmi_state){
        .next = request->buffer,
        .wanted = request->sample_limit,
        .last_stub = window_stub(VECTOR_PMI),
        .random = request->seed,
        .apic_page = apic_page(request->core.apic_base),
        .vector = VECTOR_PMI,
    };
    sampling_arm(sampling, &pmi_state, &machine->lbr, &request->session,
                 filter_mode(request->session.filter, &machine->lbr.caps));
    call->result.pmi_handler = memory_alias(sampling->handler_stops_recording ? pmi_entry_stopping : pmi_entry, false);
    apic_route_pmi(&machine->apic, VECTOR_PMI);

    const struct stage_switches switches = {
        .start_recording = sampling->start_recording,
        .start_counting = sampling->start_counting,
        .stop_counting = sampling->stop_counting,
        .thaw = sampling->thaw,
    };

    run_loop(call, switches, request->main, request->before, request->calls);
    call->result.repeat.samples = request->sample_limit - (uint32_t)pmi_state.wanted;
    sampling_read_totals(sampling, &pmi_state, &call->result.repeat);
}

/* An SMI counts from before the counters are loaded, since its return may start them (SDM, "IA32_DEBUGCTL MSR"). */
static void run_stage(void *context)
{
    static void (*const measured_stages[])(struct call *) = {
        [METHOD_SAMPLE] = run_sampled,
        [METHOD_TRACE] = stage_trace,
        [METHOD_COUNT] = stage_count,
    };
    struct call *call = context;
    const struct call_request *request = &call->request;
    const uint32_t smis_before = machine_smi_count(call->machine);

    vector_unit_take(&call->machine->cpu);
    call->result.pmi_handler = memory_alias(pmi_return, false);
    call->result.repeat.calls = 0;
    if (call->result.stage == STAGE_SETUP)
        run_unmeasured(call, request->setup, 0, 1);
    else if (call->result.stage == STAGE_WARMUP)
        run_unmeasured(call, request->main, request->before, request->session.warmups);
    else
        measured_stages[request->session.method](call);
    if (request->session.method == METHOD_SAMPLE)
        call->result.repeat.smis = machine_smi_count(call->machine) - smis_before;
}

/* trace and count warm up within their measured stage, so that the predictors learn the very way into each call. */
static bool has_stage(const struct call_request *request, enum stage stage)
{
    if (stage == STAGE_SETUP)
        return request->setup != 0;
    if (stage == STAGE_WARMUP)
        return request->session.warmups != 0 && (request->session.method == METHOD_SAMPLE || request->calls == 0);
    return request->calls != 0;
}

static void run_stages(struct machine *machine, void *context)
{
    struct call *call = context;
    struct call_request *request = &call->request;

    call->machine = machine;
    machine_take(machine, &request->core, request->session.method != METHOD_COUNT ? &request->caps : NULL);
    if (!apic_is_enabled(&machine->apic)) {
        call->result.obstacle = "the local APIC is disabled";
        return;
    }
    if ((request->session.filter & FILTER_CALL_STACK) && (request->caps.traits & LBR_POP_OPEN) &&
        !lbr_pop_zeroes(&machine->lbr, native_nest_calls)) {
        call->result.obstacle = "its call stack keeps the calls that have returned; try filter=any_call,any_ret";
        return;
    }
    if (request->timer_per_second == 0)
        request->timer_per_second = apic_measure_timer(&machine->apic, request->tsc_per_second);
    cpu_write(&machine->cpu, MSR_SYSCALL_ENTRY, 0);
    for (enum stage stage = STAGE_SETUP; stage <= STAGE_MEASURED; stage++) {
        if (!has_stage(request, stage))
            continue;
        call->result.stage = stage;
        call->crashed = !machine_guard(machine, run_stage, call);
        if (call->crashed || call->result.repeat.ending != ENDING_RETURNED)
            return;
    }
}

_Static_assert(sizeof(struct call) <= MAX_CONTEXT_SIZE, "a job can take it");

bool call_run(struct call_result *result, const struct platform *platform, const struct image_layout *image,
              struct call_request *request)
{
    struct call call = {.request = *request};
    const struct job job = {.run = run_stages, .context = &call, .context_size = sizeof call};
    const struct job_result ended = with_machine(platform, request->core.number, image, job);

    request->timer_per_second = call.request.timer_per_second;
    *result = call.result;
    result->fault = ended.fault;
    return ended.ending == BORROW_DONE && !call.crashed;
}
