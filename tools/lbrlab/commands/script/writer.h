/* Prints stacks as text or JSON. */
#ifndef COMMANDS_SCRIPT_WRITER_H
#define COMMANDS_SCRIPT_WRITER_H

#include "tools/lbrlab/perfdata/stack.h"

enum {
    SCRIPT_BUFFER_SIZE = 64 * 1024,
    SCRIPT_PIECE_SIZE = 256, /* more than one record takes */
};

/* Zero it. */
struct script_writer {
    bool has_sample;
    size_t length;
    char bytes[SCRIPT_BUFFER_SIZE + SCRIPT_PIECE_SIZE];
};

/* Each is a stack_receiver's function, whose context is the writer. The second writes the items of an array. */
void write_stack_as_text(void *context, const struct perf_stack *stack);
void write_stack_as_json(void *context, const struct perf_stack *stack);

/* To standard output. */
void script_writer_flush(struct script_writer *writer);

#endif
