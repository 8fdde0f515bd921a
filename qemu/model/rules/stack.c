/*
 * The order of the entries. A legacy stack is a ring, and TOS is the index of its newest entry ("LBR Stack"). An
 * architectural one has no TOS: entry 0 is the newest, and the others shift (SDM 18).
 */
#include "qemu/model/rules/rules.h"

#include <string.h>

uint64_t rule_index(const struct state *state, uint64_t depth, uint64_t age)
{
    return is_arch(state) ? age : (state->lbr.tos + depth - age) % depth;
}

struct entry *rule_entry(struct state *state, uint64_t age)
{
    return &state->lbr.entries[rule_index(state, state->settings.depth, age)];
}

struct entry *rule_oldest_entry(struct state *state)
{
    return rule_entry(state, state->settings.depth - 1);
}

/* TOS moves on first, and then the entry is written (SDM 17.11). */
struct placement rule_place(const struct state *state)
{
    const uint64_t next = (state->lbr.tos + 1) % state->settings.depth;

    return (struct placement){.index = next, .tos = next};
}

void rule_push(struct state *state, const struct entry *entry, struct placement placement)
{
    struct lbr *lbr = &state->lbr;

    if (is_arch(state)) {
        memmove(&lbr->entries[1], &lbr->entries[0], (state->settings.depth - 1) * sizeof *entry);
        lbr->entries[0] = *entry;
    } else {
        lbr->entries[placement.index] = *entry;
        lbr->tos = placement.tos;
    }
}

void rule_pass_entries(struct state *state, unsigned count)
{
    if (!is_arch(state))
        state->lbr.tos = (state->lbr.tos + count) % state->settings.depth;
}

/* The place that comes free reads as zero: Linux's commit 0592e57b24e7; SDM 18.1.2.4. */
void rule_pop(struct state *state)
{
    struct lbr *lbr = &state->lbr;
    const uint64_t depth = state->settings.depth;

    if (is_arch(state))
        memmove(&lbr->entries[0], &lbr->entries[1], (depth - 1) * sizeof lbr->entries[0]);
    else
        lbr->tos = (lbr->tos + depth - 1) % depth;
    *rule_oldest_entry(state) = (struct entry){0};
}

void rule_clear_entries(struct state *state)
{
    memset(state->lbr.entries, 0, sizeof state->lbr.entries);
}
