#include "tools/witness/attempt.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>

#include "lib/check/linux.h"
#include "lib/lbr/msr.h"
#include "tools/witness/code.h"
#include "tools/witness/event.h"
#include "tools/witness/run.h"

enum {
    MOST_TAKES = 8,
    RAW_BUFFER_SIZE = 4096,
};

/* One sample of one run. */
struct take {
    int error;
    bool sampled; /* in the wait */
    bool has_raw;
    uint64_t ip;
    uint32_t switches;
    struct stack_pair pair;
};

static uint32_t context_switches(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_THREAD, &usage);
    return (uint32_t)(usage.ru_nvcsw + usage.ru_nivcsw);
}

static void take_sample(struct take *take, const struct core *core, const struct subject *subject, uint32_t depth)
{
    static _Alignas(RAW_BUFFER_SIZE) uint8_t raw_buffer[RAW_BUFFER_SIZE];
    struct event event;

    *take = (struct take){.has_raw = identity_origin(&core->evidence.identity) == ORIGIN_VIRTUAL_LBR};
    take->pair.filter = subject->filter;
    take->error = event_open(&event, core->pmu, subject->filter, code_period(subject, depth));
    if (take->error != 0)
        return;
    memset(raw_buffer, 0, sizeof raw_buffer);

    const uint32_t switches_before = context_switches();

    code_run(subject, depth, event.descriptor, &event.ring->data_head, take->has_raw ? raw_buffer : NULL);
    take->switches = context_switches() - switches_before;
    take->sampled = event_first_sample(&event, &take->pair, &take->ip) && take->ip >= (uintptr_t)run_wait &&
                    take->ip < (uintptr_t)run_wait_end;
    event_close(&event);
    take->pair.raw_count = current_run.raw_count <= LBR_MAX_DEPTH ? current_run.raw_count : 0;
    memcpy(take->pair.raw, raw_buffer, sizeof take->pair.raw);
}

void attempt_probe(struct core *core)
{
    const struct subject subject = catalog_probe();
    struct take take = {0};

    code_prepare(&subject, 0);
    for (uint32_t i = 0; i < MOST_TAKES && take.error == 0 && take.pair.linux_count == 0; i++)
        take_sample(&take, core, &subject, 0);
    core->evidence.under_linux.error = (uint64_t)take.error;
    if (take.error == 0)
        core->evidence.probe = take.pair.linux_count != 0 ? PROBE_RECORDS : PROBE_SILENT;
}

static bool is_foreign_return(const struct evidence *evidence, uint64_t from, uint64_t to)
{
    if (!is_kernel_address(from) || is_kernel_address(to))
        return false;
    for (uint32_t i = 0; i < evidence->transfer_count; i++) {
        if (evidence->transfers[i].from == LINUX_KERNEL_ADDRESS && evidence->transfers[i].to == to)
            return false;
    }
    return true;
}

/* An interrupt shows as a return from the kernel that ground truth lacks, unless Linux has dropped that record. */
static uint32_t count_interrupts(const struct evidence *evidence, const struct take *take)
{
    const struct stack_pair *pair = &take->pair;
    uint32_t count = 0;

    for (uint32_t age = 0; age < pair->raw_count; age++)
        count += is_foreign_return(evidence, pair->raw[age].from, pair->raw[age].to);
    for (uint32_t age = 0; !take->has_raw && age < pair->linux_count; age++)
        count += is_foreign_return(evidence, pair->from_linux[age].from, pair->from_linux[age].to);
    return count;
}

/* A sample that is seen to be spoilt is taken again, whatever its records would have been judged to be. */
static void take_undisturbed(struct take *take, struct attempt *attempt)
{
    struct evidence *evidence = &attempt->evidence;

    for (uint32_t i = 0; i < MOST_TAKES; i++) {
        take_sample(take, attempt->core, attempt->subject, attempt->core->judgement.caps.depth);
        if (take->error != 0)
            return;
        evidence->transfer_count = 0;
        code_add_truth(evidence, attempt->subject);
        evidence->foreign_events = take->switches + count_interrupts(evidence, take);
        if (evidence->crash.happened || (take->sampled && evidence->foreign_events == 0))
            return;
    }
}

static void add_snapshot(struct evidence *evidence, const struct lbr_caps *caps, const struct take *take)
{
    struct transfer *pmi = evidence_add_transfer(evidence, TRANSFER_PMI, take->ip, LINUX_KERNEL_ADDRESS);

    text_set(pmi->from_label, LABEL_SIZE, "sampled-ip");
    text_set(pmi->to_label, LABEL_SIZE, "kernel");
    evidence->snapshot.depth = caps->depth;
    if (take->pair.linux_count > caps->depth)
        evidence_require(evidence, "the number of records", take->pair.linux_count, caps->depth);
    for (uint32_t age = 0; age < take->pair.linux_count && age < caps->depth; age++) {
        const struct perf_branch_entry *record = &take->pair.from_linux[age];
        const uint32_t index = snapshot_index(caps, &evidence->snapshot, age);

        evidence->snapshot.entries[index] = (struct lbr_entry){
            .from = record->from,
            .to = record->to,
            .info = (record->mispred ? BIT(63) : 0) | (record->in_tx ? BIT(62) : 0) | (record->abort ? BIT(61) : 0) |
                    (uint64_t)record->type << LINUX_TYPE_SHIFT | (uint64_t)record->cycles,
        };
        evidence->code[index] = code_at(record->from);
    }
}

static void add_kernel_readings(struct evidence *evidence, const struct stack_pair *pair)
{
    uint32_t in_kernel = 0;
    uint32_t unwanted = 0;

    for (uint32_t age = 0; age < pair->linux_count; age++) {
        const struct perf_branch_entry *record = &pair->from_linux[age];
        const struct linux_branch branch = {
            .branch_class = record->type == PERF_BR_UNKNOWN ? LBRLAB_INT : (enum lbrlab_class)record->type,
            .to_kernel = is_kernel_address(record->to),
        };

        in_kernel += branch.to_kernel;
        unwanted += !linux_keeps(pair->filter, &branch);
    }
    evidence->transfer_count = 0;
    evidence_require(evidence, "the number of records of a ring or a type that was not asked for", unwanted, 0);
    /* Where the hardware cannot leave jumps out, they may fill the stack, and Linux then drops them all. */
    if ((pair->filter & FILTER_ANY) || !(evidence->mode & MODE_JUMP))
        evidence_require(evidence, "whether a record ends in the kernel", in_kernel != 0, 1);
}

/* Real hardware shows only what Linux has kept, and of that we can read only our own code. */
static void use_own_records_as_raw(struct stack_pair *pair)
{
    pair->raw_count = 0;
    for (uint32_t age = 0; age < pair->linux_count; age++) {
        const struct perf_branch_entry record = pair->from_linux[age];
        const struct code_bytes code = code_at(record.from);
        struct raw_entry *raw = &pair->raw[pair->raw_count];

        if (code.size == 0)
            continue;
        *raw = (struct raw_entry){.from = record.from, .to = record.to, .size = code.size};
        raw->in_transaction = record.in_tx;
        raw->aborted = record.abort;
        memcpy(raw->bytes, code.bytes, code.size);
        pair->from_linux[pair->raw_count++] = record;
    }
    pair->linux_count = pair->raw_count;
}

static void compare_types(struct attempt *attempt, struct take *take)
{
    if (take->has_raw)
        attempt->agreement = compare_stacks(&take->pair, &attempt->notes);
    /* Both believe a wrong type from the hardware. By the bytes alone, the policy is held to ground truth. */
    if (attempt->agreement.differing == 0) {
        use_own_records_as_raw(&take->pair);

        const struct agreement by_bytes = compare_stacks(&take->pair, &attempt->notes);

        if (!take->has_raw || by_bytes.differing != 0)
            attempt->agreement = by_bytes;
    }
    if (attempt->strict)
        evidence_require(&attempt->evidence, "the number of records on which Linux and the perf policy differ",
                         attempt->agreement.differing, 0);
    else if (attempt->agreement.differing != 0)
        evidence_observe(&attempt->evidence, "linux-differs-from-policy", attempt->agreement.differing);
}

static const char *obstacle_to(const struct subject *subject, const struct lbr_caps *caps)
{
    if ((subject->filter & FILTER_CALL_STACK) && !caps->call_stack)
        return "no call-stack mode";
    if ((subject->filter & FILTER_CALL) && !(linux_mode(subject->filter, caps) & MODE_CALL))
        return "Linux has no hardware setting for the filter `call` on this CPU";
    if (!caps->ring_filter && code_enters_kernel(subject))
        return "no filter by ring, so the kernel's branches would fill the stack";
    return NULL;
}

static void run_code(struct attempt *attempt)
{
    const struct subject *subject = attempt->subject;
    const struct lbr_caps *caps = &attempt->core->judgement.caps;
    struct evidence *evidence = &attempt->evidence;
    const char *obstacle = obstacle_to(subject, caps);
    struct take take;

    if (obstacle == NULL && !code_prepare(subject, caps->depth))
        obstacle = "this process may not run code that it has generated";
    if (obstacle == NULL) {
        take_undisturbed(&take, attempt);
        if ((subject->filter & FILTER_KERNEL) && (take.error == EACCES || take.error == EPERM))
            obstacle = "the kernel's branches need root, or kernel.perf_event_paranoid of 1 or less";
    }
    if (obstacle != NULL) {
        text_set(evidence->skipped, sizeof evidence->skipped, "%s", obstacle);
        return;
    }
    evidence->perf_filter = subject->filter;
    evidence->mode = linux_mode(subject->filter, caps);
    if (subject->kind == SUBJECT_RANDOM)
        text_set(evidence->replay, sizeof evidence->replay, "only=random seed=%lu random=1", subject->seed);
    if (take.error != 0) {
        evidence_require(evidence, "errno after perf_event_open", (uint64_t)take.error, 0);
    } else if (!take.sampled) {
        text_set(evidence->stalled, sizeof evidence->stalled, "a sample after the case's end");
    } else {
        if (subject->kind == SUBJECT_KERNEL)
            add_kernel_readings(evidence, &take.pair);
        else
            add_snapshot(evidence, caps, &take);
        compare_types(attempt, &take);
    }
}

/* On a machine that has been running for a while, the log holds much that is no business of ours. */
static void examine_messages(struct attempt *attempt)
{
    struct evidence *evidence = &attempt->evidence;

    if (identity_origin(&attempt->core->evidence.identity) != ORIGIN_VIRTUAL_LBR) {
        text_set(evidence->skipped, sizeof evidence->skipped, "Linux's log is judged only on the virtual LBR");
        return;
    }
    if (system_find_messages("Performance Events:", &attempt->notes) < 0) {
        text_set(evidence->skipped, sizeof evidence->skipped, "no permission to read Linux's log");
        return;
    }
    evidence_require(evidence, "the number of unchecked MSR accesses in Linux's log",
                     (uint64_t)system_find_messages("unchecked MSR access", &attempt->notes), 0);
    evidence_require(evidence, "the number of NMIs for which Linux found no reason",
                     (uint64_t)system_find_messages("NMI received for unknown reason", &attempt->notes), 0);
    evidence_require(evidence, "the number of warnings from Linux's perf code",
                     (uint64_t)system_find_messages(" at arch/x86/events/", &attempt->notes), 0);
}

void attempt_run(struct attempt *attempt)
{
    const struct core *core = attempt->core;

    if (attempt->subject->kind == SUBJECT_MESSAGES)
        examine_messages(attempt);
    else if (attempt->subject->kind != SUBJECT_DEPTH)
        run_code(attempt);
    else if (core->linux_depth == 0)
        text_set(attempt->evidence.skipped, sizeof attempt->evidence.skipped, "sysfs does not give the depth");
    else
        evidence_require(&attempt->evidence, "the depth that Linux found", core->linux_depth,
                         core->judgement.caps.depth);
}
