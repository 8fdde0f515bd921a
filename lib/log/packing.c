#include "lib/log/packing.h"

enum {
    CLASS_BITS = 5,
    COUNT_BITS = 7,
    ORDER_BITS = 4,
    PLAIN_CYCLE_ORDER = 2,
    STEP_SPELT_OUT = 3, /* in place of a step: the branch is not known. Steps from here on are stored one higher. */

    MAX_ADDRESS_BITS = 12 + 63,
    MAX_CYCLE_BITS = 32,
    MAX_RECORD_BITS = 4 + 2 * MAX_ADDRESS_BITS + CLASS_BITS + 3 + MAX_CYCLE_BITS,
    MAX_HEAD_BITS = 64 + 2 + 2 * COUNT_BITS + MAX_ADDRESS_BITS,
};

_Static_assert(LBRLAB_CLASS_LIMIT <= 1 << CLASS_BITS && LBR_MAX_DEPTH < 1 << COUNT_BITS, "the fields are wide enough");
_Static_assert(MAX_HEAD_BITS + LBR_MAX_DEPTH * MAX_RECORD_BITS + 512 < MAX_BIT_DIGITS * BITS_PER_DIGIT,
               "the longest sample fits after a full line");

static uint16_t take_cycles(struct bit_reader *bits, unsigned order)
{
    const uint32_t cycles = take_small(bits, order);

    bits->failed |= cycles > UINT16_MAX;
    return (uint16_t)cycles;
}

/* All but the mispredict flag. */
static void pack_branch(struct bit_writer *bits, const struct sample_record *record, uint64_t origin)
{
    put_address_near(bits, record->from, origin);
    put_address_near(bits, record->to, record->from);
    put_bits(bits, record->branch_class, CLASS_BITS);
    put_bits(bits, record->in_transaction, 1);
    put_bits(bits, record->aborted, 1);
    put_small(bits, record->cycles, PLAIN_CYCLE_ORDER);
}

static void unpack_branch(struct bit_reader *bits, struct sample_record *record, uint64_t origin)
{
    *record = (struct sample_record){.from = take_address_near(bits, origin)};
    record->to = take_address_near(bits, record->from);
    record->branch_class = (enum lbrlab_class)take_bits(bits, CLASS_BITS);
    record->in_transaction = take_bits(bits, 1) != 0;
    record->aborted = take_bits(bits, 1) != 0;
    record->cycles = take_cycles(bits, PLAIN_CYCLE_ORDER);
    bits->failed |= record->branch_class >= LBRLAB_CLASS_LIMIT;
}

void pack_known_branch(struct bit_writer *bits, const struct known_branch *branch, uint64_t previous)
{
    pack_branch(bits, &branch->usual, previous);
    put_bits(bits, branch->cycle_order, ORDER_BITS);
}

bool unpack_known_branch(struct bit_reader *bits, struct known_branch *branch, uint64_t previous)
{
    unpack_branch(bits, &branch->usual, previous);
    branch->cycle_order = (uint8_t)take_bits(bits, ORDER_BITS);
    return !bits->failed;
}

static void pack_record(struct bit_writer *bits, const struct sample_record *record,
                        const struct dictionary *dictionary, uint64_t last_to)
{
    const uint32_t place = dictionary_find(dictionary, record);

    if (place == dictionary->size) {
        put_small(bits, STEP_SPELT_OUT, 0);
        pack_branch(bits, record, last_to);
        put_bits(bits, record->mispredicted, 1);
        return;
    }

    const struct known_branch *known = &dictionary->branches[place];
    const uint32_t step = (place + dictionary->size - dictionary_seek(dictionary, last_to)) % dictionary->size;
    const bool unusual = record->mispredicted || record->cycles != known->usual.cycles;

    put_small(bits, step + (step >= STEP_SPELT_OUT), 0);
    put_bits(bits, unusual, 1);
    if (unusual) {
        put_bits(bits, record->mispredicted, 1);
        put_small(bits, record->cycles, known->cycle_order);
    }
}

static void unpack_record(struct bit_reader *bits, struct sample_record *record, const struct dictionary *dictionary,
                          uint64_t last_to)
{
    const uint32_t code = take_small(bits, 0), step = code - (code > STEP_SPELT_OUT);

    if (code == STEP_SPELT_OUT || step >= dictionary->size) {
        bits->failed |= code != STEP_SPELT_OUT;
        unpack_branch(bits, record, last_to);
        record->mispredicted = take_bits(bits, 1) != 0;
        return;
    }

    const struct known_branch *known =
        &dictionary->branches[(dictionary_seek(dictionary, last_to) + step) % dictionary->size];

    *record = known->usual;
    if (take_bits(bits, 1) != 0) {
        record->mispredicted = take_bits(bits, 1) != 0;
        record->cycles = take_cycles(bits, known->cycle_order);
    }
}

void pack_sample(struct bit_writer *bits, const struct sample *sample, const struct dictionary *dictionary,
                 uint32_t depth)
{
    uint64_t last_to = 0;

    put_bits(bits, sample->count != depth || sample->is_cut, 1);
    /* A count that equals the depth needs no spelling out, so that code is free to mark a call that is cut. */
    if (sample->is_cut)
        put_bits(bits, depth, COUNT_BITS);
    if (sample->count != depth || sample->is_cut)
        put_bits(bits, sample->count, COUNT_BITS);
    for (uint32_t i = sample->count; i > 0; i--) {
        pack_record(bits, &sample->records[i - 1], dictionary, last_to);
        last_to = sample->records[i - 1].to;
    }
    put_address_near(bits, sample->ip, last_to);
}

bool unpack_sample(struct bit_reader *bits, struct sample *sample, const struct dictionary *dictionary, uint32_t depth)
{
    const bool has_count = take_bits(bits, 1) != 0;
    uint64_t last_to = 0;

    sample->count = has_count ? (uint32_t)take_bits(bits, COUNT_BITS) : depth;
    sample->is_cut = has_count && sample->count == depth;
    if (sample->is_cut)
        sample->count = (uint32_t)take_bits(bits, COUNT_BITS);
    if (sample->count > LBR_MAX_DEPTH)
        return false;
    for (uint32_t i = sample->count; i > 0; i--) {
        unpack_record(bits, &sample->records[i - 1], dictionary, last_to);
        last_to = sample->records[i - 1].to;
    }
    sample->ip = take_address_near(bits, last_to);
    return !bits->failed;
}
