/*
 * What a correct CPU does. Nothing in this folder knows of a fault or a quirk. Most rules come as a pair of functions:
 * the first works out what is to happen, and the second makes it happen, so that the layer above can step between them.
 *
 * Each rule names its source. A title in quotes is a section of Intel's Software Developer's Manual, volume 3, revision
 * 059. A number after SDM is of volume 3B, revision 077, whose chapter 18 is on architectural LBR. Linux is 6.1. Where
 * a rule is marked as open, no source settles it; the rule is the likely answer, and a quirk gives the other.
 */
#ifndef QEMU_MODEL_RULES_RULES_H
#define QEMU_MODEL_RULES_RULES_H

#include "qemu/model/rules/state.h"

/* reset.c */

/* Fills in the fields that a row of the table leaves out. */
void rule_complete(struct cpu *cpu);
void rule_reset(struct state *state, const struct cpu *cpu, uint64_t seed);

/* cpuid.c */

void rule_cpuid(const struct state *state, uint32_t leaf, uint32_t subleaf, struct model_cpuid *registers);

/* timing.c */

/* What a step came to, for its record and for the counters. */
struct outcome {
    unsigned steps;  /* that were alike: 1, unless it sums them up */
    unsigned cycles; /* to be counted */
    bool mispredicted;
    bool inserted; /* into the stack */
};

/* Lets the step's time pass, and teaches the predictor. */
struct outcome rule_execute(struct state *state, const struct model_step *step);

struct tally {
    unsigned steps[MODEL_FAR][2]; /* by kind, and by whether mispredicted */
    unsigned cycles;
};

/*
 * Likewise for the blocks up to `end`. It stops before the last step of a block, and returns that block, if the step is
 * of one of the `kinds`, or is a call of length zero, which the LBR treats apart.
 */
const struct model_block *rule_execute_blocks(struct state *state, const struct model_block *block,
                                              const struct model_block *end, uint32_t kinds, struct tally *tally);

uint64_t rule_most_cycles(const struct state *state, const struct model_stretch *stretch);

/* From 0 to `most`. The state's seed decides the sequence, which does not move on if `most` is 0. */
unsigned rule_random(struct state *state, unsigned most);

/* filter.c */

struct settings rule_settings(const struct state *state);
bool rule_records_ring(const struct state *state, unsigned ring);
bool rule_filter_passes(const struct state *state, const struct model_step *step);

/* record.c */

/* What a step means to the LBR, before the filters. A decision is a set of these. */
enum {
    STOPS_RECORDING = 1 << 0,
    IS_SEEN = 1 << 1, /* recording is on */
    SAVES_LAST_EXCEPTION = 1 << 2,
    IS_RECORDABLE = 1 << 3,
};

enum action { ACTION_NONE, ACTION_PUSH, ACTION_POP };

bool rule_is_recording(const struct state *state);
void rule_start_recording(struct state *state);
void rule_clear_enable(struct state *state);
unsigned rule_decide(const struct state *state, const struct model_step *step);

/* Carries the decision out, but for what it does to the stack, which it returns. */
enum action rule_act(struct state *state, const struct model_step *step, unsigned decision);

/* format.c */

/* All that is known of a branch; each format keeps some of it. */
struct record {
    uint64_t from, to;
    uint64_t flags; /* of RECORD_FLAGS */
    uint8_t type;
    bool cycles_valid;
    uint64_t cycles;
};

/* The hardware types of architectural LBR. Those from TYPE_OTHER up to 15 all mean the same. */
enum { TYPE_COND, TYPE_IND_JMP, TYPE_REL_JMP, TYPE_IND_CALL, TYPE_REL_CALL, TYPE_RET, TYPE_OTHER = 8 };

enum { MAX_ENTRIES_A_RECORD = 4 };

/* What one record puts on the stack, oldest first. */
struct entries {
    struct entry entry[MAX_ENTRIES_A_RECORD];
    unsigned count;
};

/* The format in which the CPU records, which is not always the one that it reports. */
enum lbr_format rule_format(const struct state *state);
struct record rule_describe(const struct state *state, const struct model_step *step, bool mispredicted);

/* Also makes the record the last branch, from which the next one's cycles and events are counted. */
void rule_encode(struct state *state, const struct model_step *step, const struct record *record,
                 struct entries *entries);

/* stack.c */

/* Where a legacy stack takes its next entry, and where TOS then points. */
struct placement {
    uint64_t index, tos;
};

/* The index of an entry in a stack of that depth. Age 0 is the newest. */
uint64_t rule_index(const struct state *state, uint64_t depth, uint64_t age);
struct entry *rule_entry(struct state *state, uint64_t age);
struct entry *rule_oldest_entry(struct state *state);
struct placement rule_place(const struct state *state);
void rule_push(struct state *state, const struct entry *entry, struct placement placement);
void rule_pass_entries(struct state *state, unsigned count); /* as pushes would, but writes none */
void rule_pop(struct state *state);
void rule_clear_entries(struct state *state);

/* counters.c */

/* What became of the PMI in one step. With no skid, both happen at once. */
struct pmi_progress {
    bool requested, delivered;
};

uint64_t rule_enabled_counters(const struct state *state);
uint64_t rule_running_counters(const struct state *state);

/* Whether the stretch is sure to bring no PMI. */
bool rule_is_quiet(const struct state *state, const struct model_stretch *stretch);

struct pmi_progress rule_count(struct state *state, const struct model_step *step, const struct outcome *outcome);

/* freeze.c */

void rule_plan_freeze(const struct state *state, struct settings *settings);
void rule_freeze(struct state *state);

/* An RDMSR or a WRMSR. */
struct request {
    uint32_t msr;
    bool is_write;
    uint64_t value; /* to be written, or as read */
};

/* Answers for a register that holds `content`. A write raises #GP unless it is `legal`, and else stores `stored`. */
static inline enum model_access serve(struct request *request, uint64_t *content, bool legal, uint64_t stored)
{
    if (!request->is_write)
        request->value = *content;
    else if (legal)
        *content = stored;
    else
        return MODEL_GP;
    return MODEL_OK;
}

/* Likewise, for one that takes any value made of the `allowed` bits. */
static inline enum model_access serve_bits(struct request *request, uint64_t *content, uint64_t allowed)
{
    return serve(request, content, !(request->value & ~allowed), request->value);
}

/* lbr_registers.c */

enum field { FIELD_FROM, FIELD_TO, FIELD_INFO };

/* One register of one entry. */
struct entry_register {
    uint64_t *content; /* NULL if the MSR is none that this CPU has at this depth */
    enum field field;
    uint32_t index;
};

bool rule_is_lbr_register(uint32_t msr); /* on any CPU */
struct entry_register rule_entry_register(struct state *state, uint32_t msr);

/* The bits of `value` for which a write to that register of a legacy entry raises #GP. */
uint64_t rule_illegal_bits(const struct state *state, enum field field, uint64_t value);

/* Only for an LBR register. */
enum model_access rule_lbr_access(struct state *state, struct request *request);

/* pmu_registers.c */

bool rule_is_pmu_register(uint32_t msr); /* on any CPU */
unsigned rule_general_count(const struct state *state);
uint64_t rule_general_mask(const struct state *state);
uint64_t rule_fixed_mask(const struct state *state);
uint64_t rule_counter_bits(const struct state *state); /* the set of all counters */
enum model_access rule_rdpmc(const struct state *state, uint32_t counter, uint64_t *value);

/* Only for a PMU register. */
enum model_access rule_pmu_access(struct state *state, struct request *request);

/* xsave.c */

/* Adds to the executor's answer for leaf 0xD. */
void rule_xsave_cpuid(const struct state *state, uint32_t subleaf, struct model_cpuid *registers);
enum model_access rule_xss_access(struct state *state, struct request *request);

/* Writes the LBR into the area and says so in XSTATE_BV, whatever its state. */
void rule_store_component(const struct state *state, struct model_xsave_area *area);

/* As their namesakes in model.h. */
size_t rule_xsave_size(const struct state *state, uint64_t mask);
enum model_access rule_xsaves(const struct state *state, uint64_t mask, struct model_xsave_area *area);
enum model_access rule_xrstors(struct state *state, uint64_t mask, const struct model_xsave_area *area);

/* extra_registers.c */

/* For any other register; MODEL_UNCLAIMED if no CPU has it for its counters. */
enum model_access rule_extra_access(struct state *state, struct request *request);

#endif
