/*
 * Samples and dictionaries as bits. Nothing is lost, and an unpacker is safe on any input.
 *
 * A serial line is slow, and a raw record is large. But a benchmark takes the same few branches over and over, so
 * the writer first sends a dictionary of them, sorted by FROM. Code runs forward from one record's TO until it takes a
 * branch, so the next record is nearly always one of the first few dictionary entries after that TO. A sample is
 * therefore packed oldest first, and each record as the number of entries that were passed over, which is often 0 and
 * takes one bit. One more bit says whether it was predicted and took its usual cycles; if not, those follow. A branch
 * that is not in the dictionary is spelt out, with each address as its distance from the one before.
 */
#ifndef LIB_LOG_PACKING_H
#define LIB_LOG_PACKING_H

#include "lib/log/bits.h"
#include "lib/log/dictionary.h"

/* A packed record is one of these letters, a space and bits. The bits start with the id of a repeat. */
enum packed_kind {
    PACKED_BRANCHES = 'b', /* then the place of its first branch in that repeat's dictionary, and a list of branches */
    PACKED_SAMPLES = 's',  /* then a list of that repeat's samples */
};

enum {
    PACKED_ID_ORDER = 1,
    PACKED_PLACE_ORDER = 4,
};

/* `previous` is the FROM of the branch before it in the record, or 0. */
void pack_known_branch(struct bit_writer *bits, const struct known_branch *branch, uint64_t previous);
bool unpack_known_branch(struct bit_reader *bits, struct known_branch *branch, uint64_t previous);

/* `depth`, the usual count of records, is at most LBR_MAX_DEPTH. */
void pack_sample(struct bit_writer *bits, const struct sample *sample, const struct dictionary *dictionary,
                 uint32_t depth);
bool unpack_sample(struct bit_reader *bits, struct sample *sample, const struct dictionary *dictionary, uint32_t depth);

#endif
