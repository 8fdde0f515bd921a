#include "kernel/sampler/call.h"

#include "arch/borrow.h"
#include "arch/native.h"
#include "arch/sampling.h"
#include "arch/vector_unit.h"
#include "arch/window.h"
#include "kernel/machine/machine.h"
#include "kernel/cases/suite.h"
#include "lib/sample/filter.h"

/* Jobs and handlers take no argument, and a borrowed CPU does not see its caller's stack. */
static struct {
    struct call_request request;
    struct call_result result;
    enum borrow_result borrowed;
    bool faulted; /* our own code, in a handler */
    struct window window;
    struct machine machine;
    struct sampling sampling;
} job;

static enum repeat_ending ending_of(const struct trap_frame *frame)
{
    switch (frame->vector) {
    case VECTOR_FINISH:
        return ENDING_RETURNED;
    case VECTOR_PMI:
        return ENDING_ENOUGH_SAMPLES;
    case VECTOR_ALARM:
        return ENDING_TIMED_OUT;
    default:
        return ENDING_CRASHED;
    }
}

static void on_event(const struct trap_frame *frame)
{
    struct call_result *result = &job.result;

    if (job.request.watch == WATCH_SAMPLES)
        sampling_stop(&job.sampling);
    result->repeat.ending = ending_of(frame);
    result->ip = frame->rip;
    result->vector = (uint8_t)frame->vector;
    if (result->repeat.ending == ENDING_CRASHED)
        trap_describe(&result->repeat.crash, frame);
    if (result->repeat.ending >= ENDING_TIMED_OUT && job.request.watch != WATCH_NOTHING)
        lbr_capture(&job.machine.lbr, &result->snapshot);
}

static void enter_window(void)
{
    window_run(&job.window);
}

/* Adds to a window that has its two writes. A foreign NMI or a spurious interrupt must not end a run. */
static void run_window(struct window window)
{
    const struct call_request *request = &job.request;
    const bool ring3 = request->session.ring != 0;
    struct machine *machine = &job.machine;
    volatile struct harness_frame *frame = (volatile struct harness_frame *)(uintptr_t)request->frame_address;
    const uint8_t spurious = apic_spurious_vector(&machine->apic);
    const struct lbrlab_handler handlers[] = {
        {.address = memory_alias(pmi_return, false), .vector = VECTOR_NMI},
        {.address = memory_alias(pmi_return, false), .vector = spurious >= VECTOR_OLD_SPURIOUS ? spurious : VECTOR_NMI},
        {.address = job.result.pmi_handler, .vector = VECTOR_PMI},
    };
    const struct harness_entry entry = {
        .rip = memory_alias(harness_loop, ring3),
        .cs = ring3 ? SELECTOR_CODE3 : SELECTOR_CODE0,
        .rflags = FLAGS_FIXED | FLAGS_INTERRUPTS,
        .rsp = request->frame_address,
        .ss = ring3 ? SELECTOR_DATA3 : SELECTOR_DATA0,
    };

    if (machine->cpu.fault.happened)
        return;
    *frame = (struct harness_frame){.function = request->function, .call_limit = request->call_limit};
    window.entry = memory_alias(harness_start, false);
    window.control_msr = machine->lbr.caps.control_msr;
    window.rsi = (uintptr_t)&entry;
    window.own_handlers = handlers;
    window.own_handler_count = COUNT_OF(handlers);
    window.on_event = on_event;

    const struct apic_alarm alarm =
        apic_set_alarm(&machine->apic, VECTOR_ALARM, request->timeout, request->tsc_per_second);
    const uint32_t smis_before = machine_smi_count(machine);

    job.window = window;
    job.faulted = !trap_guard(enter_window);
    job.window = (struct window){0};
    job.result.repeat.smis = machine_smi_count(machine) - smis_before;
    job.result.repeat.calls = frame->calls;
    apic_cancel_alarm(&machine->apic, &alarm);
}

static void run_unsampled(void)
{
    struct lbr *lbr = &job.machine.lbr;
    const struct msr_write nothing = {.msr = lbr->caps.control_msr};
    const uint32_t mode = filter_mode(filter_complete(0, job.request.session.ring), &lbr->caps);

    job.result.pmi_handler = memory_alias(pmi_return, false);
    run_window((struct window){
        .start = nothing,
        .start_counter = job.request.watch == WATCH_BRANCHES ? lbr_prepare(lbr, mode, lbr->caps.depth).start : nothing,
    });
}

static void run_sampled(void)
{
    const struct call_request *request = &job.request;
    struct machine *machine = &job.machine;
    struct sampling *sampling = &job.sampling;

    job.result.obstacle =
        sampling_take(sampling, &machine->cpu, &request->core.identity, request->core.busy_counters, &request->session);
    if (job.result.obstacle != NULL)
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
    job.result.pmi_handler = memory_alias(sampling->handler_stops_recording ? pmi_entry_stopping : pmi_entry, false);
    apic_route_pmi(&machine->apic, VECTOR_PMI);
    run_window((struct window){.start = sampling->start_recording, .start_counter = sampling->start_counting});
    apic_mask_pmi(&machine->apic);
    job.result.repeat.samples = request->sample_limit - (uint32_t)pmi_state.wanted;
    sampling_read_totals(sampling, &pmi_state, &job.result.repeat);
    sampling_give_back(sampling);
}

static void run_borrowed(void)
{
    struct machine *machine = &job.machine;

    machine_take(machine, native_cpu(), &job.request.core, &job.request.caps);
    if (apic_is_enabled(&machine->apic)) {
        vector_unit_take(&machine->cpu);
        cpu_write(&machine->cpu, MSR_SYSCALL_ENTRY, 0);
        if (job.request.watch == WATCH_SAMPLES)
            run_sampled();
        else
            run_unsampled();
        apic_settle(&machine->apic, native_let_one_in);
        vector_unit_give_back();
    } else {
        job.result.obstacle = "the local APIC is disabled";
    }
    job.result.fault = cpu_take_fault(&machine->cpu);
    machine_give_back(machine);
}

static void run_on_this_core(void)
{
    job.borrowed = borrow_cpu(&job.request.image, run_borrowed);
}

const struct call_result *call_run(const struct platform *platform, const struct call_request *request)
{
    job.request = *request;
    job.result = (struct call_result){0};
    job.faulted = false;
    return platform->run_on_core(request->core.number, run_on_this_core) && job.borrowed == BORROW_DONE && !job.faulted
               ? &job.result
               : NULL;
}
