/*
 * A recording has millions of records, and printf or jansson would take several times as long as all else together. So
 * this formats by hand, into a buffer. Each put_ function writes at `next`, and returns where the next should write.
 */
#include "tools/lbrlab/commands/script/writer.h"

#include <stdio.h>
#include <string.h>

enum { HEX_DIGITS = 16 };

static const char *type_name(uint64_t flags)
{
    static const char *const types[] = {"",         "COND", "UNCOND",  "IND",    "CALL",
                                        "IND_CALL", "RET",  "SYSCALL", "SYSRET", "COND_CALL",
                                        "COND_RET", "ERET", "IRQ",     "SERROR", "NO_TX"};
    static const char *const new_types[] = {"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
                                            "ARCH_2",     "ARCH_3",     "ARCH_4",     "ARCH_5"};
    const size_t type = type_of(flags), new_type = new_type_of(flags);

    if (type != TYPE_EXTENDED)
        return types[type];
    return new_type < COUNT_OF(new_types) ? new_types[new_type] : "";
}

/* Not mempcpy, which strict C11 does not let the compiler turn into a few stores. */
static inline char *put_text(char *next, const char *text)
{
    const size_t length = strlen(text);

    return (char *)memcpy(next, text, length) + length; /* NOLINT(bugprone-not-null-terminated-result) */
}

static inline char *put_character(char *next, char character)
{
    *next = character;
    return next + 1;
}

/* The eight hexadecimal digits of a value, as the bytes of a word in memory. All eight are worked on at once. */
static inline uint64_t eight_digits(uint32_t value)
{
    const uint64_t each_byte = 0x0101010101010101;
    uint64_t digits = value;

    /* Move halves, then bytes, then nibbles apart, until each digit has a byte to itself. */
    digits = (digits | digits << 16) & 0x0000ffff0000ffff;
    digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
    digits = (digits | digits << 4) & 0x0f0f0f0f0f0f0f0f;

    /* A digit from 10 up carries into bit 4 when 6 is added. */
    const uint64_t is_letter = (digits + 6 * each_byte) >> 4 & each_byte;
    const uint64_t characters = digits + '0' * each_byte + is_letter * ('a' - '0' - 10);

    return __builtin_bswap64(characters);
}

static inline size_t hex_length(uint64_t value)
{
    return HEX_DIGITS - (size_t)__builtin_clzll(value | 1) / 4;
}

/* Without leading zeros. It stores whole words, and so may write up to 7 bytes past what it returns. */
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

static inline char *put_decimal(char *next, uint16_t value)
{
    /* One digit or two is the usual case, and which of them cannot be predicted; so a leading 0 is written over. */
    if (value < 100) {
        *next = (char)('0' + value / 10);
        return put_character(next + (value >= 10), (char)('0' + value % 10));
    }

    char *end = next + 3 + (value >= 1000) + (value >= 10000);

    for (char *digit = end; digit > next; value /= 10)
        *--digit = (char)('0' + value % 10);
    return end;
}

void script_writer_flush(struct script_writer *writer)
{
    fwrite(writer->bytes, 1, writer->length, stdout);
    writer->length = 0;
}

/* Returns where up to SCRIPT_PIECE_SIZE bytes can be put. */
static inline char *begin_piece(struct script_writer *writer)
{
    if (writer->length >= SCRIPT_BUFFER_SIZE)
        script_writer_flush(writer);
    return writer->bytes + writer->length;
}

static inline void end_piece(struct script_writer *writer, const char *end)
{
    writer->length = (size_t)(end - writer->bytes);
}

/* " 0xFROM/0xTO/P/X/A/CYCLES/TYPE " */
static inline char *put_text_record(char *next, struct perf_entry entry)
{
    /* By the entry's lowest four flags. As in perf, "predicted" wins if both of its flags are set. */
    static const char flag_fields[][sizeof "/P/X/A/"] = {
        "/-/-/-/", "/M/-/-/", "/P/-/-/", "/P/-/-/", "/-/X/-/", "/M/X/-/", "/P/X/-/", "/P/X/-/",
        "/-/-/A/", "/M/-/A/", "/P/-/A/", "/P/-/A/", "/-/X/A/", "/M/X/A/", "/P/X/A/", "/P/X/A/",
    };

    next = put_text(next, " 0x");
    next = put_hex(next, entry.from);
    next = put_text(next, "/0x");
    next = put_hex(next, entry.to);
    memcpy(next, flag_fields[entry.flags % COUNT_OF(flag_fields)], sizeof *flag_fields);
    next = put_decimal(next + sizeof *flag_fields - 1, cycles_of(entry.flags));
    next = put_character(next, '/');
    if (type_of(entry.flags) != 0)
        next = put_text(next, type_name(entry.flags));
    return put_character(next, ' ');
}

void write_stack_as_text(void *context, const struct perf_stack *stack)
{
    struct script_writer *writer = context;
    const size_t padding = HEX_DIGITS + 1 - hex_length(stack->ip);
    char *next = memset(begin_piece(writer), ' ', padding);

    end_piece(writer, put_hex(next + padding, stack->ip));
    for (const struct perf_entry *entry = stack->entries, *end = entry + stack->count; entry < end; entry++)
        end_piece(writer, put_text_record(begin_piece(writer), *entry));
    end_piece(writer, put_character(begin_piece(writer), '\n'));
}

static inline char *put_boolean(char *next, bool value)
{
    return value ? put_text(next, "true") : put_text(next, "false");
}

static char *put_json_record(char *next, struct perf_entry entry)
{
    const bool is_flagged = entry.flags & (ENTRY_MISPREDICTED | ENTRY_PREDICTED);
    const char *type = type_name(entry.flags);

    next = put_text(next, "{\"from\": \"0x");
    next = put_hex(next, entry.from);
    next = put_text(next, "\", \"to\": \"0x");
    next = put_hex(next, entry.to);
    next = put_text(next, "\", \"mispredicted\": ");
    next = is_flagged ? put_boolean(next, !(entry.flags & ENTRY_PREDICTED)) : put_text(next, "null");
    next = put_text(next, ", \"in_transaction\": ");
    next = put_boolean(next, entry.flags & ENTRY_IN_TRANSACTION);
    next = put_text(next, ", \"aborted\": ");
    next = put_boolean(next, entry.flags & ENTRY_ABORTED);
    next = put_text(next, ", \"cycles\": ");
    next = put_decimal(next, cycles_of(entry.flags));
    if (type[0] == '\0')
        return put_text(next, ", \"type\": null}");
    next = put_text(next, ", \"type\": \"");
    next = put_text(next, type);
    return put_text(next, "\"}");
}

void write_stack_as_json(void *context, const struct perf_stack *stack)
{
    struct script_writer *writer = context;
    char *next = put_text(begin_piece(writer), writer->has_sample ? ",\n    " : "\n    ");

    writer->has_sample = true;
    next = put_text(next, "{\"ip\": \"0x");
    next = put_hex(next, stack->ip);
    end_piece(writer, put_text(next, "\", \"records\": ["));
    for (size_t i = 0; i < stack->count; i++) {
        next = put_text(begin_piece(writer), i > 0 ? ", " : "");
        end_piece(writer, put_json_record(next, stack->entries[i]));
    }
    end_piece(writer, put_text(begin_piece(writer), "]}"));
}
