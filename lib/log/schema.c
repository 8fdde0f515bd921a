/* The vocabulary of the log. Keys, names and the order of a field's values are fixed: only add to them. */
#include "lib/log/schema.h"

#include "lib/log/dictionary.h"
#include "lib/log/sample_records.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "log_value_load reads the low byte first");

#define MEMBER(structure, member) (((struct structure *)0)->member)
#define AT(structure, member)     .offset = offsetof(struct structure, member), .size = sizeof MEMBER(structure, member)
/* clang-format off */
#define DECIMAL(structure, member)      {VALUE_DECIMAL, AT(structure, member)}
#define UP_TO(structure, member, limit) {VALUE_DECIMAL, AT(structure, member), .most = (limit)}
#define FLAG(structure, member)         UP_TO(structure, member, 1)
#define HEX(structure, member)          {VALUE_HEX, AT(structure, member)}
#define ADDRESS(structure, member)      {VALUE_ADDRESS, AT(structure, member)}
#define STRING(structure, member)       {VALUE_STRING, AT(structure, member)}
#define NAME(structure, member, list)   {VALUE_NAME, AT(structure, member), .most = COUNT_OF(list) - 1, .names = (list)}

#define VALUES(...)     .values = (const struct log_value[]){__VA_ARGS__, {.type = VALUE_NONE}}
#define FIELD(key, ...) {key, VALUES(__VA_ARGS__)}
#define END_OF_FIELDS   {.key = NULL}
#define ARRAY_IN(structure, key, array_shape, array, count, ...)                                                       \
    {key, VALUES(__VA_ARGS__), .shape = (array_shape), .offset = offsetof(struct structure, array),                    \
     .element_size = sizeof *MEMBER(structure, array), .capacity = COUNT_OF(MEMBER(structure, array)),                 \
     .count_offset = offsetof(struct structure, count)}
#define ARRAY(...) ARRAY_IN(evidence, __VA_ARGS__)
#define LEAF(key, leaf)                                                                                                \
    {key, VALUES(HEX(cpuid_leaf, eax), HEX(cpuid_leaf, ebx), HEX(cpuid_leaf, ecx), HEX(cpuid_leaf, edx)),              \
     .offset = offsetof(struct core_evidence, identity.leaf)}
#define MSR_FAULT(structure)                                                                                           \
    {"msr-fault",                                                                                                      \
     VALUES(FLAG(msr_fault, happened), HEX(msr_fault, msr), FLAG(msr_fault, writing), HEX(msr_fault, value)),          \
     .offset = offsetof(struct structure, fault)}
#define CRASH_FIELD(at, key, value) {key, VALUES(value), .offset = (at)}
#define REGISTER(at, key, index)    {key, VALUES(HEX(crash, registers[index])), .offset = (at)}
/* The fields of a struct crash at offset `at`. */
#define CRASH(at)                                                                                                      \
    CRASH_FIELD(at, "crashed", FLAG(crash, happened)),                                                                 \
    CRASH_FIELD(at, "vector", DECIMAL(crash, vector)),                                                                 \
    CRASH_FIELD(at, "error-code", HEX(crash, error_code)),                                                             \
    CRASH_FIELD(at, "rip", HEX(crash, rip)),                                                                           \
    CRASH_FIELD(at, "cs", HEX(crash, cs)),                                                                             \
    CRASH_FIELD(at, "rflags", HEX(crash, rflags)),                                                                     \
    CRASH_FIELD(at, "rsp", HEX(crash, rsp)),                                                                           \
    CRASH_FIELD(at, "cr2", HEX(crash, cr2)),                                                                           \
    REGISTER(at, "rax", 0), REGISTER(at, "rbx", 1), REGISTER(at, "rcx", 2),                                            \
    REGISTER(at, "rdx", 3), REGISTER(at, "rsi", 4), REGISTER(at, "rdi", 5),                                            \
    REGISTER(at, "rbp", 6), REGISTER(at, "r8", 7), REGISTER(at, "r9", 8),                                              \
    REGISTER(at, "r10", 9), REGISTER(at, "r11", 10), REGISTER(at, "r12", 11),                                          \
    REGISTER(at, "r13", 12), REGISTER(at, "r14", 13), REGISTER(at, "r15", 14),                                         \
    {"stack", VALUES({VALUE_HEX, .size = sizeof(uint64_t)}), .shape = SHAPE_LIST,                                      \
     .offset = (at) + offsetof(struct crash, stack), .element_size = sizeof(uint64_t), .capacity = DUMPED_STACK_WORDS, \
     .count_offset = (at) + offsetof(struct crash, stack_words)}
/* clang-format on */

static const char *const probe_names[] = {
    [PROBE_NOT_RUN] = "not-run",     [PROBE_RECORDS] = "records",         [PROBE_SILENT] = "silent",
    [PROBE_FRED] = "fred",           [PROBE_UNREACHABLE] = "unreachable", [PROBE_CRASHED] = "crashed",
    [PROBE_NO_MEMORY] = "no-memory",
};
static const char *const transfer_names[] = {
    [TRANSFER_COND] = "cond",
    [TRANSFER_JUMP] = "jump",
    [TRANSFER_IND_JUMP] = "ind-jump",
    [TRANSFER_CALL] = "call",
    [TRANSFER_IND_CALL] = "ind-call",
    [TRANSFER_RET] = "ret",
    [TRANSFER_FAR_JUMP] = "far-jump",
    [TRANSFER_FAR_CALL] = "far-call",
    [TRANSFER_FAR_RET] = "far-ret",
    [TRANSFER_INT] = "int",
    [TRANSFER_IRET] = "iret",
    [TRANSFER_SYSCALL] = "syscall",
    [TRANSFER_SYSRET] = "sysret",
    [TRANSFER_FAULT] = "fault",
    [TRANSFER_INTERRUPT] = "interrupt",
    [TRANSFER_PMI] = "pmi",
    [TRANSFER_DEBUG] = "debug",
    [TRANSFER_INT1] = "int1",
    [TRANSFER_CD01] = "cd01",
    [TRANSFER_ABORT] = "abort",
    [TRANSFER_TSX_EDGE] = "tsx-edge",
    [TRANSFER_DIRECT_FAR_JUMP] = "direct-far-jump",
    [TRANSFER_DIRECT_FAR_CALL] = "direct-far-call",
};
static const char *const step_names[] = {
    [STEP_RUN] = "run",         [STEP_FILL] = "fill",
    [STEP_CLEAR] = "clear",     [STEP_IDLE] = "idle",
    [STEP_SLEEP] = "sleep",     [STEP_HOLD] = "hold",
    [STEP_RESTORE] = "restore", [STEP_XSAVES] = "xsaves",
    [STEP_XRSTORS] = "xrstors", [STEP_XRSTORS_NOTHING] = "xrstors-nothing",
};
static const char *const relation_names[] = {
    [RELATION_OBSERVED] = "observed",
    [RELATION_EQUAL] = "equal",
};
static const char *const method_words[] = {
    [METHOD_SAMPLE] = "sample",
    [METHOD_TRACE] = "trace",
    [METHOD_COUNT] = "count",
};
static const char *const ending_names[] = {
    [ENDING_RETURNED] = "returned",   [ENDING_ENOUGH_SAMPLES] = "enough", [ENDING_BUFFER_FULL] = "full",
    [ENDING_TIMED_OUT] = "timed-out", [ENDING_CRASHED] = "crashed",
};

_Static_assert(COUNT_OF(probe_names) == PROBE_RESULT_COUNT, "each probe result has a name");
_Static_assert(COUNT_OF(transfer_names) == TRANSFER_KIND_COUNT, "each kind of transfer has a name");
_Static_assert(COUNT_OF(step_names) == STEP_KIND_COUNT, "each kind of step has a name");
_Static_assert(COUNT_OF(relation_names) == RELATION_COUNT, "each relation has a name");
_Static_assert(COUNT_OF(ending_names) == ENDING_COUNT, "each ending has a name");

static const struct log_field start_fields[] = {
    FIELD("format", DECIMAL(log_start, format)),
    FIELD("run", HEX(log_start, run_id)),
    FIELD("version", STRING(log_start, version)),
    FIELD("build", STRING(log_start, build_id)),
    FIELD("command", STRING(log_start, command)),
    FIELD("options", STRING(log_start, options)),
    END_OF_FIELDS,
};

static const struct log_field core_fields[] = {
    FIELD("number", DECIMAL(core_evidence, number)),
    FIELD("brand", STRING(core_evidence, identity.brand)),
    LEAF("cpuid-0", vendor),
    LEAF("cpuid-1", features),
    LEAF("cpuid-7", extended),
    LEAF("cpuid-a", perfmon),
    LEAF("cpuid-1a", hybrid),
    LEAF("cpuid-1c", lbr),
    LEAF("cpuid-40000000", hypervisor),
    FIELD("has-perf-capabilities", FLAG(core_evidence, identity.has_perf_capabilities)),
    FIELD("perf-capabilities", HEX(core_evidence, identity.perf_capabilities)),
    FIELD("layout", STRING(core_evidence, chosen_layout)),
    FIELD("required", FLAG(core_evidence, required)),
    FIELD("cr0", HEX(core_evidence, cr0)),
    FIELD("cr4", HEX(core_evidence, cr4)),
    FIELD("efer", HEX(core_evidence, efer)),
    FIELD("apic-base", HEX(core_evidence, apic_base)),
    FIELD("busy-counters", HEX(core_evidence, busy_counters)),
    FIELD("trace-control", HEX(core_evidence, trace_control)),
    FIELD("probe", NAME(core_evidence, probe, probe_names)),
    MSR_FAULT(core_evidence),
    FIELD("probe-control", HEX(core_evidence, probe_control)),
    FIELD("probe-from", HEX(core_evidence, probe_from)),
    FIELD("stale-entries", DECIMAL(core_evidence, stale_entries)),
    FIELD("stubs", HEX(core_evidence, first_stub), DECIMAL(core_evidence, stub_size)),
    FIELD("linux", STRING(core_evidence, under_linux.release), DECIMAL(core_evidence, under_linux.error)),
    END_OF_FIELDS,
};

static const struct log_field plan_fields[] = {
    FIELD("cases", DECIMAL(log_plan, cases)),
    END_OF_FIELDS,
};

static const struct log_field step_fields[] = {
    FIELD("mode", HEX(step, mode)),
    FIELD("debugctl", HEX(step, controls.debugctl)),
    FIELD("filter", HEX(step, controls.filter)),
    FIELD("counter", HEX(step, counter.bit), FLAG(step, counter.is_logged), HEX(step, counter.count),
          HEX(step, counter.later_count)),
    FIELD("xcomp-bv", HEX(step, compaction)),
    FIELD("after", FLAG(step, has_registers), HEX(step, registers.controls.debugctl),
          HEX(step, registers.controls.filter), DECIMAL(step, registers.depth), HEX(step, registers.global_status),
          HEX(step, registers.global_ctrl)),
    FIELD("depth", UP_TO(step, snapshot.depth, LBR_MAX_DEPTH)),
    FIELD("tos", HEX(step, tos_before), HEX(step, snapshot.tos)),
    ARRAY_IN(step, "lbr", SHAPE_INDEXED, snapshot.entries, snapshot.depth, ADDRESS(lbr_entry, from),
             ADDRESS(lbr_entry, to), HEX(lbr_entry, info)),
    ARRAY_IN(step, "code", SHAPE_INDEXED, code, snapshot.depth, {VALUE_CODE, .size = sizeof(struct code_bytes)}),
    ARRAY_IN(step, "handler", SHAPE_LIST, handlers, handler_count, ADDRESS(lbrlab_handler, address),
             DECIMAL(lbrlab_handler, vector), FLAG(lbrlab_handler, events_only), FLAG(lbrlab_handler, any_vector)),
    END_OF_FIELDS,
};

static const struct log_field attempt_fields[] = {
    FIELD("name", STRING(evidence, name)),
    FIELD("attempt", {VALUE_DECIMAL, AT(evidence, attempt), .most = MAX_ATTEMPTS, .usual = 1}),
    FIELD("required", FLAG(evidence, required)),
    FIELD("skipped", STRING(evidence, skipped)),
    FIELD("stalled", STRING(evidence, stalled)),
    FIELD("replay", STRING(evidence, replay)),
    FIELD("perf-filter", HEX(evidence, perf_filter)),
    {"step", VALUES(NAME(step, kind, step_names), DECIMAL(step, first_transfer), STRING(step, label)),
     .shape = SHAPE_GROUPS, .offset = offsetof(struct evidence, steps), .element_size = sizeof(struct step),
     .capacity = MAX_STEPS, .count_offset = offsetof(struct evidence, step_count), .members = step_fields},
    ARRAY("true", SHAPE_LIST, transfers, transfer_count, NAME(transfer, kind, transfer_names), ADDRESS(transfer, from),
          ADDRESS(transfer, to), STRING(transfer, from_label), STRING(transfer, to_label), HEX(transfer, marks),
          {VALUE_DECIMAL, AT(transfer, count), .usual = 1}, ADDRESS(transfer, before), ADDRESS(transfer, after)),
    ARRAY("trial", SHAPE_LIST, trials, trial_count, HEX(trial, msr), FLAG(trial, writes), HEX(trial, written),
          HEX(trial, seen), FLAG(trial, refused), HEX(trial, before)),
    ARRAY("reading", SHAPE_LIST, readings, reading_count, STRING(reading, name),
          NAME(reading, relation, relation_names), HEX(reading, seen), HEX(reading, wanted)),
    MSR_FAULT(evidence),
    FIELD("smis", DECIMAL(evidence, smis)),
    FIELD("foreign-events", DECIMAL(evidence, foreign_events)),
    FIELD("released", FLAG(evidence, released)),
    CRASH(offsetof(struct evidence, crash)),
    END_OF_FIELDS,
};

static const struct log_field result_fields[] = {
    FIELD("name", STRING(log_result, name)),
    FIELD("outcome", NAME(log_result, outcome, outcome_names)),
    END_OF_FIELDS,
};

static const struct log_field end_fields[] = {
    FIELD("verdict", NAME(log_ending, verdict, verdict_names)),
    FIELD("digest", HEX(log_ending, digest)),
    FIELD("reason", STRING(log_ending, reason)),
    END_OF_FIELDS,
};

static const struct log_field session_fields[] = {
    FIELD("method", NAME(log_session, session.method, method_words)),
    FIELD("event", STRING(log_session, session.event), HEX(log_session, session.event_select)),
    FIELD("period", DECIMAL(log_session, session.period), DECIMAL(log_session, session.jitter)),
    FIELD("filter", HEX(log_session, session.filter)),
    FIELD("ring", UP_TO(log_session, session.ring, 3)),
    FIELD("depth", UP_TO(log_session, session.depth, LBR_MAX_DEPTH)),
    FIELD("repeats", DECIMAL(log_session, session.repeats), DECIMAL(log_session, session.warmups)),
    FIELD("has", FLAG(log_session, session.has_mispredict), FLAG(log_session, session.has_cycles)),
    FIELD("points", DECIMAL(log_session, session.points)),
    ARRAY_IN(log_session, "counted", SHAPE_LIST, session.events, session.event_count, STRING(counted_event, name),
             HEX(counted_event, select), UP_TO(counted_event, turn, MAX_EVENTS), DECIMAL(counted_event, counter)),
    FIELD("on", NAME(log_session, origin, origin_names)),
    END_OF_FIELDS,
};

static const struct log_field bench_fields[] = {
    FIELD("number", UP_TO(log_bench, bench.number, MAX_BENCHES - 1)),
    FIELD("name", STRING(log_bench, bench.name)),
    FIELD("built-in", FLAG(log_bench, bench.built_in)),
    FIELD("at", HEX(log_bench, bench.load_bias), HEX(log_bench, bench.size)),
    FIELD("build", STRING(log_bench, build_id)),
    END_OF_FIELDS,
};

static const struct log_field repeat_fields[] = {
    FIELD("id", DECIMAL(log_repeat, id)),
    FIELD("bench", UP_TO(log_repeat, repeat.bench, MAX_BENCHES - 1)),
    FIELD("number", DECIMAL(log_repeat, repeat.number)),
    FIELD("point", DECIMAL(log_repeat, repeat.point), DECIMAL(log_repeat, repeat.arg)),
    FIELD("end", NAME(log_repeat, repeat.ending, ending_names)),
    FIELD("calls", DECIMAL(log_repeat, repeat.calls)),
    FIELD("samples", DECIMAL(log_repeat, repeat.samples)),
    FIELD("known", DECIMAL(log_repeat, dictionary_id), UP_TO(log_repeat, dictionary_size, DICTIONARY_CAPACITY)),
    FIELD("totals", HEX(log_repeat, repeat.counted), DECIMAL(log_repeat, repeat.totals[TOTAL_CYCLES]),
          DECIMAL(log_repeat, repeat.totals[TOTAL_INSTRUCTIONS]), DECIMAL(log_repeat, repeat.totals[TOTAL_BRANCHES]),
          DECIMAL(log_repeat, repeat.totals[TOTAL_MISPREDICTS])),
    FIELD("smis", DECIMAL(log_repeat, repeat.smis)),
    FIELD("left-out", DECIMAL(log_repeat, repeat.left_out)),
    FIELD("cut", DECIMAL(log_repeat, repeat.cut)),
    ARRAY_IN(log_repeat, "count", SHAPE_LIST, repeat.counts, repeat.event_count,
             UP_TO(event_count, event, MAX_EVENTS - 1), DECIMAL(event_count, empty), DECIMAL(event_count, least),
             DECIMAL(event_count, median), DECIMAL(event_count, most)),
    CRASH(offsetof(struct log_repeat, repeat.crash)),
    FIELD("ip", HEX(log_repeat, repeat.last.ip)),
    ARRAY_IN(log_repeat, "last", SHAPE_LIST, repeat.last.records, repeat.last.count, ADDRESS(sample_record, from),
             ADDRESS(sample_record, to), UP_TO(sample_record, branch_class, LBRLAB_CLASS_LIMIT - 1),
             DECIMAL(sample_record, cycles), FLAG(sample_record, mispredicted), FLAG(sample_record, in_transaction),
             FLAG(sample_record, aborted)),
    END_OF_FIELDS,
};

const struct log_field log_core_field = FIELD("core", {VALUE_DECIMAL, .size = sizeof(uint32_t)});

const struct log_schema log_schemas[LOG_UNKNOWN] = {
    [LOG_START] = {.name = "log", .fields = start_fields},
    [LOG_CORE] = {.name = "core", .fields = core_fields},
    [LOG_PLAN] = {.name = "plan", .fields = plan_fields},
    [LOG_ATTEMPT] = {.name = "case", .fields = attempt_fields, .on_core = true},
    [LOG_RESULT] = {.name = "result", .fields = result_fields, .on_core = true},
    [LOG_END] = {.name = "end", .fields = end_fields},
};

const struct log_schema log_session_schema = {.name = "session", .fields = session_fields};
const struct log_schema log_bench_schema = {.name = "bench", .fields = bench_fields};
const struct log_schema log_repeat_schema = {.name = "repeat", .fields = repeat_fields};
