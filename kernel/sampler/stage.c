#include "kernel/sampler/stage.h"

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

static void on_event(void *context, const struct trap_frame *frame)
{
    struct call *call = context;
    struct call_result *result = &call->result;

    if (call->machine->sampling.pmu.taken)
        sampling_stop(&call->machine->sampling);
    result->repeat.ending = ending_of(frame);
    result->ip = frame->rip;
    result->vector = (uint8_t)frame->vector;
    if (result->repeat.ending == ENDING_CRASHED)
        trap_describe(&result->repeat.crash, frame);
    if (ending_is_broken(result->repeat.ending) && call->records)
        lbr_capture(&call->machine->lbr, &result->snapshot);
}

static bool in_ring3(const struct call *call)
{
    return call->request.session.ring != 0;
}

/* The harness and the stubs make their writes regardless. This register is ours, and holds 0 throughout the loan. */
static struct msr_write or_nothing(struct msr_write write)
{
    return write.msr != 0 ? write : (struct msr_write){.msr = MSR_SYSCALL_ENTRY};
}

const char *stage_pausing_loop(const struct call *call)
{
    return in_ring3(call) ? harness_pausing_loop3 : harness_pausing_loop0;
}

void stage_prepare(struct call *call, const char *loop, const char *pass_over, struct stage_switches switches)
{
    const struct call_request *request = &call->request;
    struct machine *machine = call->machine;
    const uint8_t spurious = (uint8_t)machine->apic.firmware.spurious; /* the vector is the low byte */
    const struct lbrlab_handler handlers[] = {
        {.address = memory_alias(pass_over, false), .vector = VECTOR_NMI},
        {.address = memory_alias(pass_over, false), .vector = spurious >= VECTOR_OLD_SPURIOUS ? spurious : VECTOR_NMI},
        {.address = call->result.pmi_handler, .vector = VECTOR_PMI},
        {.address = memory_alias(harness_pause, false), .vector = VECTOR_PAUSE},
        {.address = memory_alias(harness_resume, false), .vector = VECTOR_RESUME},
    };

    call->records = switches.start_recording.msr != 0;
    call->entry = (struct harness_entry){
        .rip = memory_alias(loop, in_ring3(call)),
        .cs = in_ring3(call) ? SELECTOR_CODE3 : SELECTOR_CODE0,
        .rflags = FLAGS_FIXED | FLAGS_INTERRUPTS,
        .rsp = request->frame_address,
        .ss = in_ring3(call) ? SELECTOR_DATA3 : SELECTOR_DATA0,
    };
    harness_state = (struct harness_state){
        .stop_counting = or_nothing(switches.stop_counting),
        .thaw = or_nothing(switches.thaw),
        .pmi_resume_count = pmi_state.resume_count,
    };
    window_prepare(&(struct window){
        .entry = memory_alias(loop == harness_loop ? harness_start : harness_start_paused, false),
        .start = or_nothing(switches.start_recording),
        .start_counter = or_nothing(switches.start_counting),
        .stop = or_nothing(machine->lbr.stop),
        .rsi = (uintptr_t)&call->entry,
        .own_handlers = handlers,
        .own_handler_count = COUNT_OF(handlers),
        .on_event = on_event,
        .context = call,
    });
    apic_set_alarm(&machine->apic, VECTOR_ALARM, request->timeout * request->timer_per_second);
}

volatile struct harness_frame *stage_frame(const struct call *call)
{
    return (volatile struct harness_frame *)(uintptr_t)call->request.frame_address;
}

bool stage_run(struct call *call, uint64_t function, uint64_t before, uint64_t calls)
{
    volatile struct harness_frame *frame = stage_frame(call);

    frame->calls = 0;
    frame->calls_left = calls;
    frame->function = function;
    frame->before = before != 0 ? before : memory_alias(harness_empty, in_ring3(call));
    frame->arg = call->request.arg;
    if (call->machine->cpu.fault.happened)
        return false;
    window_run_prepared();
    return call->result.repeat.ending == ENDING_RETURNED;
}
