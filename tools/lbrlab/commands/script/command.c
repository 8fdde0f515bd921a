#include "tools/lbrlab/commands/script/command.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/profile/stacks.h"

enum {
    BUFFER_SIZE = 64 * 1024,
    PIECE_SIZE = 256, /* more than a record takes, with the slack of put_hex */
    HEX_DIGITS = 16,
};

static const struct view_syntax syntax = {
    .usage = "Usage: lbrlab script [OPTION...] INPUT\n"
             "Prints each sample as perf script -F ip,brstack does: its ip, then its\n"
             "records, newest first, as FROM/TO/prediction/transaction/abort/cycles/type.\n\n",
};

/* printf would take several times as long as everything else together. */
struct script_writer {
    bool started;
    char *next;
    char bytes[BUFFER_SIZE + PIECE_SIZE];
};

static const char *type_name(uint64_t flags)
{
    static const char *const types[] = {"",         "COND", "UNCOND",  "IND",    "CALL",
                                        "IND_CALL", "RET",  "SYSCALL", "SYSRET", "COND_CALL",
                                        "COND_RET", "ERET", "IRQ",     "SERROR", "NO_TX"};
    static const char *const new_types[] = {"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
                                            "ARCH_2",     "ARCH_3",     "ARCH_4",     "ARCH_5"};
    const size_t type = flags >> ENTRY_TYPE_SHIFT & ENTRY_TYPE_MASK;
    const size_t new_type = flags >> ENTRY_NEW_TYPE_SHIFT & ENTRY_TYPE_MASK;

    if (type != ENTRY_TYPE_EXTENDED)
        return types[type];
    return new_type < COUNT_OF(new_types) ? new_types[new_type] : "";
}

/* Not mempcpy, which strict C11 does not let the compiler turn into a few stores. */
static inline char *put_text(char *next, const char *text)
{
    const size_t length = strlen(text);

    return (char *)memcpy(next, text, length) + length; /* NOLINT(bugprone-not-null-terminated-result) */
}

/* Spreads the eight digits over a word's bytes, and turns them all into characters at once. */
static inline uint64_t eight_digits(uint32_t value)
{
    uint64_t digits = value;

    digits = (digits | digits << 16) & 0x0000ffff0000ffff;
    digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
    digits = (digits | digits << 4) & 0x0f0f0f0f0f0f0f0f;

    const uint64_t letters = (digits + 0x0606060606060606) >> 4 & 0x0101010101010101;

    return __builtin_bswap64(digits + 0x3030303030303030 + letters * ('a' - '0' - 10));
}

static inline size_t hex_length(uint64_t value)
{
    return HEX_DIGITS - (size_t)__builtin_clzll(value | 1) / 4;
}

/* May write up to 16 bytes. */
static inline char *put_hex(char *next, uint64_t value)
{
    const size_t length = hex_length(value);
    const uint64_t aligned = value << 4 * (HEX_DIGITS - length);
    const uint64_t high = eight_digits((uint32_t)(aligned >> 32));

    memcpy(next, &high, sizeof high);
    if (length > sizeof high) {
        const uint64_t low = eight_digits((uint32_t)aligned);

        memcpy(next + sizeof high, &low, sizeof low);
    }
    return next + length;
}

static inline char *put_cycles(char *next, uint64_t flags)
{
    unsigned cycles = (uint16_t)(flags >> ENTRY_CYCLES_SHIFT);

    if (cycles < 100) {
        next[0] = (char)('0' + cycles / 10);
        next += cycles >= 10;
        next[0] = (char)('0' + cycles % 10);
        return next + 1;
    }

    char *end = next + 3 + (cycles >= 1000) + (cycles >= 10000);

    for (char *digit = end; digit > next; cycles /= 10)
        *--digit = (char)('0' + cycles % 10);
    return end;
}

static void flush_writer(struct script_writer *writer)
{
    fwrite(writer->bytes, 1, (size_t)(writer->next - writer->bytes), stdout);
    writer->next = writer->bytes;
}

/* Returns where a piece can be written. */
static inline char *make_room(struct script_writer *writer)
{
    if (writer->next >= writer->bytes + BUFFER_SIZE)
        flush_writer(writer);
    return writer->next;
}

static void write_text(void *context, const struct perf_stack *stack)
{
    struct script_writer *writer = context;
    char *next = memset(make_room(writer), ' ', HEX_DIGITS + 1);

    writer->next = put_hex(next + HEX_DIGITS + 1 - hex_length(stack->ip), stack->ip);
    for (const struct perf_entry *at = stack->entries, *end = at + stack->count; at < end; at++) {
        const struct perf_entry entry = *at;

        next = put_hex(put_text(make_room(writer), " 0x"), entry.from);
        next = put_hex(put_text(next, "/0x"), entry.to);
        next = put_text(next, "/-/-/-/");
        next[-6] = "-MPP"[entry.flags & (ENTRY_MISPREDICTED | ENTRY_PREDICTED)];
        next[-4] = entry.flags & ENTRY_IN_TRANSACTION ? 'X' : '-';
        next[-2] = entry.flags & ENTRY_ABORTED ? 'A' : '-';
        next = put_text(put_cycles(next, entry.flags), "/");
        if (entry.flags >> ENTRY_TYPE_SHIFT & ENTRY_TYPE_MASK)
            next = put_text(next, type_name(entry.flags));
        writer->next = put_text(next, " ");
    }
    *writer->next++ = '\n';
}

static char *put_json_record(char *next, const struct perf_entry *entry)
{
    static const char *const mispredicted[] = {"null", "true", "false", "false"};
    const char *type = type_name(entry->flags);

    next = put_hex(put_text(next, "{\"from\": \"0x"), entry->from);
    next = put_hex(put_text(next, "\", \"to\": \"0x"), entry->to);
    next = put_text(put_text(next, "\", \"mispredicted\": "),
                    mispredicted[entry->flags & (ENTRY_MISPREDICTED | ENTRY_PREDICTED)]);
    next = put_text(put_text(next, ", \"in_transaction\": "), entry->flags & ENTRY_IN_TRANSACTION ? "true" : "false");
    next = put_text(put_text(next, ", \"aborted\": "), entry->flags & ENTRY_ABORTED ? "true" : "false");
    next = put_text(put_cycles(put_text(next, ", \"cycles\": "), entry->flags), ", \"type\": ");
    return type[0] != '\0' ? put_text(put_text(put_text(next, "\""), type), "\"}") : put_text(next, "null}");
}

static void write_json(void *context, const struct perf_stack *stack)
{
    struct script_writer *writer = context;
    char *next = put_text(make_room(writer), writer->started ? ",\n    " : "\n    ");

    writer->started = true;
    writer->next = put_text(put_hex(put_text(next, "{\"ip\": \"0x"), stack->ip), "\", \"records\": [");
    for (size_t i = 0; i < stack->count; i++)
        writer->next = put_json_record(put_text(make_room(writer), i > 0 ? ", " : ""), &stack->entries[i]);
    writer->next = put_text(writer->next, "]}");
}

int script_command(int argc, char **argv)
{
    struct view_options options;
    int status;

    if (!view_parse(&options, &syntax, argc, argv, &status))
        return status;

    struct recording *recording = recording_open(options.inputs[0], &options);

    if (recording == NULL)
        return EXIT_USAGE;

    struct script_writer *writer = must_have(calloc(1, sizeof *writer));

    writer->next = put_text(writer->bytes, options.json ? "{\n  \"samples\": [" : "");
    /* Progress would be mixed into text that goes to the terminal, or to a pager on it. */
    recording_visit_stacks(recording, &(struct stack_receiver){options.json ? write_json : write_text, writer},
                           !isatty(STDOUT_FILENO) && lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0);
    flush_writer(writer);
    if (options.json) {
        fputs("\n  ],\n  \"input\": ", stdout);
        view_put_json(recording_json(recording));
        fputs("\n}\n", stdout);
    }
    recording_print_notes(recording);
    recording_close(recording);
    free(writer);
    return EXIT_SUCCESS;
}
