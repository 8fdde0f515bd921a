/*
 * What the plugin inside QEMU shares with lbrlab-qemu: a file that both map, and a socket. The plugin lists the blocks
 * of code that QEMU runs. When it cannot go on by itself it asks: it sends a byte, and the core waits for one in
 * return. While the core runs, the tracer only reads blocks that have left the queue.
 */
#ifndef QEMU_PLUGIN_TRACE_H
#define QEMU_PLUGIN_TRACE_H

#include "qemu/model/model.h"

#include <semaphore.h>

/* The variable that gives the plugin its two descriptors, as "FILE SOCKET". */
#define TRACE_VARIABLE "LBRLAB_TRACE"

/* A version of QEMU, as one number. */
#define VERSION(major, minor) ((major)*100 + (minor))

enum {
    LONGEST_BLOCK = 512, /* in instructions: TCG_MAX_INSNS */
    BRANCH_WEIGHT = 4,
    QUEUE_LENGTH = 1 << 19,
    ARENA_WORDS = 1 << 22,
    VECTOR_COUNT = 256,
};

/* Instructions that QEMU has translated together. Only the last can be a branch. */
struct block {
    /*
     * Where execution is expected to go on: after the block, or at `target`. If the last instruction is plain, that is
     * its own address, since a REP string repeats in this way. A far transfer has no place that is expected.
     */
    uint64_t next, target;
    uint64_t start, last; /* the addresses of the first instruction and the last */
    uint16_t count;       /* of instructions */
    uint16_t weight;      /* that, and BRANCH_WEIGHT for a branch */
    uint16_t cs;          /* 0 until the tracer has asked. QEMU runs a block in only one ring. */
    uint8_t kind;         /* the enum model_kind of the last instruction, if it is taken */
    uint8_t last_length;
    uint8_t compare_length[2]; /* of the last but one and the last, if that is a CMP or a TEST */
    bool has_immediate;        /* the last is RET imm16 */
    bool ends_in_sti;          /* QEMU then translates the next instruction apart, for this use alone */
    bool goes_anywhere;        /* ... is a return or an indirect branch, and near */
    bool marks_end;            /* has a second callback, at its last instruction; see describe_end() */
    bool always_asks;          /* it starts at a handler, or ends in a far transfer */
    uint8_t lengths[];
};

/* A block's place in the arena, in words. */
typedef uint32_t block_number;

/* The tracer keeps an empty block at the start. */
enum { START_OF_RUN = 0, FIRST_TRANSLATED = sizeof(struct block) / sizeof(uint64_t) };

enum question {
    ASK_ENTERING, /* `entered` is about to run, whatever the answer, and is not in the queue */
    ASK_REFUSING, /* the block at `refused` has just been translated, and must not run */
    ASK_TOO_LATE, /* ... but is about to */
};

struct trace {
    /* The plugin sets these as it is loaded. */
    uint32_t qemu_version;
    int32_t qemu_pid;

    /* The tracer posts the first to have the plugin watch translations, and waits on the second until it does. */
    sem_t watch_translations, watches_translations;

    /* From the tracer. */
    bool is_on;         /* blocks that are translated now are listed whenever they run */
    bool wants_discard; /* of all translations and callbacks, at the next one; the plugin clears it */
    int64_t allowance;  /* the weight that may be entered without asking; less than QUEUE_LENGTH */
    uint64_t handlers[VECTOR_COUNT];

    /* With a question. */
    enum question question;
    block_number entered;
    uint64_t refused;
    uint32_t to_follow; /* so many instructions from there reach past the one that the tracer must see to */

    bool is_unfinished;      /* the newest block in the queue marks its end, and has not come to it */
    uint32_t oldest, queued; /* the queue lies between these, in either half */
    block_number queue[2 * QUEUE_LENGTH];
    uint32_t arena_used;
    uint64_t arena[ARENA_WORDS];
};

static inline struct block *block_at(struct trace *trace, block_number number)
{
    return (struct block *)(trace->arena + number);
}

static inline bool block_holds(const struct block *block, uint64_t address)
{
    return address >= block->start && address <= block->last;
}

static inline struct block *newest_block(struct trace *trace)
{
    return block_at(trace, trace->queue[trace->queued - 1]);
}

static inline bool is_expected(struct trace *trace, const struct block *block)
{
    const struct block *before = newest_block(trace);

    return !block->always_asks && !trace->is_unfinished &&
           ((block->start == before->next) | (block->start == before->target) | before->goes_anywhere);
}

/* Room is left for the few blocks that QEMU may translate before it can be stopped. */
static inline bool arena_is_full(const struct trace *trace)
{
    return trace->arena_used > ARENA_WORDS - 8 * LONGEST_BLOCK;
}

static inline bool is_among_handlers(const uint64_t handlers[VECTOR_COUNT], uint64_t address)
{
    for (size_t vector = 0; vector < VECTOR_COUNT; vector++)
        if (handlers[vector] == address)
            return true;
    return false;
}

#endif
