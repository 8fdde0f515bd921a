#include "tools/lbrlab/perfdata/samples.h"

static inline unsigned count_bits(uint64_t bits)
{
    return (unsigned)__builtin_popcountll(bits);
}

static inline void skip_fields(struct byte_cursor *body, uint64_t present)
{
    if (present != 0)
        cursor_skip(body, count_bits(present), sizeof(uint64_t));
}

/* False if no event has the sample's id, which perf puts at the same place in the samples of every event. */
static bool find_event(const struct perf_file *file, struct byte_cursor body, uint32_t *event)
{
    const uint64_t fields = file->attributes[0].sample_type;

    *event = 0;
    if (file->attribute_count == 1 || !(fields & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
        return true;
    if (!(fields & PERF_SAMPLE_IDENTIFIER))
        skip_fields(&body, fields & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));

    const uint64_t id = cursor_u64(&body);
    const struct perf_counter *counter = key_map_find(&file->counters, &id);

    if (counter != NULL)
        *event = counter->attribute;
    return counter != NULL || id == 0;
}

/* A sample may carry the values of a whole group of counters. Returns how many have moved since their last sample. */
static inline __attribute__((always_inline)) uint32_t read_counters(struct perf_file *file, struct byte_cursor *body,
                                                                    uint64_t format)
{
    const uint64_t times = format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
    const bool is_group = format & PERF_FORMAT_GROUP;
    const uint64_t count = is_group ? cursor_u64(body) : 1;
    uint32_t moved = 0;

    skip_fields(body, is_group ? times : 0);
    for (uint64_t i = 0; i < count && !body->overrun; i++) {
        const uint64_t value = cursor_u64(body);

        skip_fields(body, is_group ? 0 : times);

        struct perf_counter *counter =
            format & PERF_FORMAT_ID ? key_map_find(&file->counters, &(uint64_t){cursor_u64(body)}) : NULL;

        skip_fields(body, format & FORMAT_LOST);
        if (counter != NULL) {
            moved += counter->value != value;
            counter->value = value;
        }
    }
    return format & PERF_FORMAT_ID ? moved : 1;
}

/* perf shows a hypervisor's samples, but not a guest's. */
static bool is_of_guest(const struct perf_file *file, const struct perf_record *record)
{
    const unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

    return mode >= (file->input.raw ? PERF_RECORD_MISC_GUEST_KERNEL : PERF_RECORD_MISC_HYPERVISOR);
}

enum sample_outcome perf_parse_sample(struct perf_file *file, struct perf_record *record, uint64_t ordinal,
                                      struct perf_stack *stack)
{
    struct byte_cursor cursor = record->body, *body = &cursor;

    if (file->attribute_count == 0)
        return SAMPLE_MALFORMED;
    if (!find_event(file, *body, &stack->event))
        return SAMPLE_OF_UNKNOWN_EVENT;

    const struct perf_attribute *attribute = &file->attributes[stack->event];
    const uint64_t fields = attribute->sample_type;

    if (!(fields & PERF_SAMPLE_BRANCH_STACK))
        return SAMPLE_WITHOUT_STACK;
    if (is_of_guest(file, record))
        return SAMPLE_OF_GUEST;
    skip_fields(body, fields & PERF_SAMPLE_IDENTIFIER);
    stack->ip = fields & PERF_SAMPLE_IP ? cursor_u64(body) : 0;
    stack->pid = fields & PERF_SAMPLE_TID ? cursor_u32(body) : UINT32_MAX;
    stack->tid = fields & PERF_SAMPLE_TID ? cursor_u32(body) : UINT32_MAX;
    stack->time = fields & PERF_SAMPLE_TIME ? cursor_u64(body) : 0;
    if (file->untimed)
        stack->time = ordinal;
    skip_fields(body, fields & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
    stack->cpu = fields & PERF_SAMPLE_CPU ? (uint32_t)cursor_u64(body) : PERF_NO_CPU;
    stack->period = fields & PERF_SAMPLE_PERIOD ? cursor_u64(body) : attribute->period;
    stack->copies = fields & PERF_SAMPLE_READ ? read_counters(file, body, attribute->read_format) : 1;
    if (fields & PERF_SAMPLE_CALLCHAIN)
        cursor_skip(body, cursor_u64(body), sizeof(uint64_t));
    if (fields & PERF_SAMPLE_RAW)
        cursor_skip(body, cursor_u32(body), 1);
    stack->count = cursor_u64(body);
    skip_fields(body, attribute->branch_sample_type & BRANCH_HARDWARE_INDEX);
    stack->entries = cursor_skip(body, stack->count, sizeof *stack->entries);
    return body->overrun ? SAMPLE_MALFORMED : SAMPLE_HAS_STACK;
}

static bool is_untaken(uint64_t flags)
{
    return (flags & ENTRY_SPECULATION_MASK) == ENTRY_WRONG_PATH || (flags & ENTRY_NOT_TAKEN) != 0;
}

size_t perf_drop_untaken(struct perf_stack *stack, struct perf_entry *room)
{
    const struct perf_stack whole = *stack;
    uint64_t flags = 0;

    for (size_t i = 0; i < whole.count; i++)
        flags |= whole.entries[i].flags;
    if (!(flags & (ENTRY_WRONG_PATH | ENTRY_NOT_TAKEN)))
        return 0;
    stack->entries = room;
    stack->count = 0;
    for (size_t i = 0; i < whole.count; i++) {
        if (!is_untaken(whole.entries[i].flags))
            room[stack->count++] = whole.entries[i];
    }
    return whole.count - stack->count;
}

/* The word that stands `back` words before the end. */
static uint64_t trailing_word(struct byte_cursor body, size_t back)
{
    cursor_skip(&body, body.left - back * sizeof(uint64_t), 1);
    return cursor_u64(&body);
}

uint64_t perf_time_of_record(const struct perf_file *file, const struct perf_record *record, uint64_t ordinal)
{
    if (file->untimed || file->attribute_count == 0)
        return ordinal;

    uint64_t fields = file->attributes[0].sample_type;

    if (fields & PERF_SAMPLE_IDENTIFIER) {
        const struct perf_counter *counter = key_map_find(&file->counters, &(uint64_t){trailing_word(record->body, 1)});

        fields = file->attributes[counter != NULL ? counter->attribute : 0].sample_type;
    }
    fields &= PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
    return trailing_word(record->body, count_bits(fields) + 1);
}
