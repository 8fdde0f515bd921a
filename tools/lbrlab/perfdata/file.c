#include "tools/lbrlab/perfdata/file.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "tools/lbrlab/perfdata/header.h"

struct file_pass {
    struct perf_file *file;
    const struct perf_visitor *visitor;
    uint64_t ordinal;
    uint64_t latest_time;
};

static inline unsigned count_bits(uint64_t bits)
{
    return (unsigned)__builtin_popcountll(bits);
}

static inline void skip_fields(struct byte_cursor *body, uint64_t present)
{
    if (present != 0)
        cursor_skip(body, count_bits(present), sizeof(uint64_t));
}

/* perf makes sure that the id stands at the same place in the samples of every event. */
static uint32_t event_of_sample(const struct perf_file *file, struct byte_cursor body)
{
    const uint64_t fields = file->attributes[0].sample_type;

    if (file->attribute_count == 1 || !(fields & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
        return 0;
    if (!(fields & PERF_SAMPLE_IDENTIFIER))
        skip_fields(&body, fields & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
    return perf_attribute_of_id(file, cursor_u64(&body));
}

static void skip_counter_values(struct byte_cursor *body, uint64_t format)
{
    const uint64_t count = format & PERF_FORMAT_GROUP ? cursor_u64(body) : 1;

    skip_fields(body, format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
    cursor_skip(body, count, (1 + count_bits(format & (PERF_FORMAT_ID | FORMAT_LOST))) * sizeof(uint64_t));
}

/* False if it has no branch stack, or if `body` was overrun. */
static bool parse_sample(const struct file_pass *pass, struct byte_cursor *body, struct perf_stack *stack)
{
    const struct perf_file *file = pass->file;

    if (file->attribute_count == 0) {
        body->overrun = true;
        return false;
    }
    stack->event = event_of_sample(file, *body);

    const struct perf_attribute *attribute = &file->attributes[stack->event];
    const uint64_t fields = attribute->sample_type;

    if (!(fields & PERF_SAMPLE_BRANCH_STACK))
        return false;
    skip_fields(body, fields & PERF_SAMPLE_IDENTIFIER);
    stack->ip = fields & PERF_SAMPLE_IP ? cursor_u64(body) : 0;
    stack->pid = fields & PERF_SAMPLE_TID ? cursor_u32(body) : UINT32_MAX;
    stack->tid = fields & PERF_SAMPLE_TID ? cursor_u32(body) : UINT32_MAX;
    stack->time = fields & PERF_SAMPLE_TIME ? cursor_u64(body) : 0;
    if (file->untimed)
        stack->time = pass->ordinal;
    skip_fields(body, fields & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
    stack->cpu = fields & PERF_SAMPLE_CPU ? (uint32_t)cursor_u64(body) : PERF_NO_CPU;
    stack->period = fields & PERF_SAMPLE_PERIOD ? cursor_u64(body) : attribute->period;
    if (fields & PERF_SAMPLE_READ)
        skip_counter_values(body, attribute->read_format);
    if (fields & PERF_SAMPLE_CALLCHAIN)
        cursor_skip(body, cursor_u64(body), sizeof(uint64_t));
    if (fields & PERF_SAMPLE_RAW)
        cursor_skip(body, cursor_u32(body), 1);
    stack->count = cursor_u64(body);
    skip_fields(body, attribute->branch_sample_type & BRANCH_HARDWARE_INDEX);
    stack->entries = cursor_skip(body, stack->count, sizeof *stack->entries);
    return !body->overrun;
}

/* The word that stands `back` words before the end. */
static uint64_t trailing_word(struct byte_cursor body, size_t back)
{
    cursor_skip(&body, body.left - back * sizeof(uint64_t), 1);
    return cursor_u64(&body);
}

static uint64_t time_of_change(const struct file_pass *pass, const struct perf_record *record)
{
    const struct perf_file *file = pass->file;

    if (file->untimed || file->attribute_count == 0)
        return pass->ordinal;

    uint64_t fields = file->attributes[0].sample_type;

    if (fields & PERF_SAMPLE_IDENTIFIER)
        fields = file->attributes[perf_attribute_of_id(file, trailing_word(record->body, 1))].sample_type;
    fields &= PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
    return trailing_word(record->body, count_bits(fields) + 1);
}

static void parse_mapping(struct perf_record *record, struct perf_change *change)
{
    struct byte_cursor *body = &record->body;

    change->kind = CHANGE_MAPPING;
    change->in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
    change->start = cursor_u64(body);
    change->size = cursor_u64(body);
    change->offset = cursor_u64(body);
    if (record->type == PERF_RECORD_MMAP2 && record->misc & MISC_MAPPING_BUILD_ID) {
        const uint8_t size = (uint8_t)cursor_u32(body);
        const void *build_id = cursor_skip(body, PERF_BUILD_ID_SIZE, 1);

        if (build_id != NULL && size <= PERF_BUILD_ID_SIZE)
            memcpy(change->build_id, build_id, size);
    } else if (record->type == PERF_RECORD_MMAP2) {
        cursor_u64(body); /* the device */
        change->inode = cursor_u64(body);
        change->inode_generation = cursor_u64(body);
    }
    if (record->type == PERF_RECORD_MMAP2)
        cursor_u64(body); /* protection and flags */
    change->path = cursor_string(body);
}

static void show_change(const struct file_pass *pass, const struct perf_record *record,
                        const struct perf_change *change)
{
    if (!record->body.overrun)
        pass->visitor->change(pass->visitor->context, change);
}

static void survey_change(const struct file_pass *pass, struct perf_record *record)
{
    struct byte_cursor *body = &record->body;
    struct perf_change change = {.time = time_of_change(pass, record)}, thread = change;

    if (record->type == PERF_RECORD_KSYMBOL) {
        change.kind = CHANGE_KERNEL_SYMBOL;
        change.in_kernel = true;
        change.start = cursor_u64(body);
        change.size = cursor_u32(body);

        const bool is_gone = cursor_u32(body) >> 16 & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;

        change.path = cursor_string(body);
        if (!is_gone)
            show_change(pass, record, &change);
    } else if (record->type == PERF_RECORD_FORK) {
        /* perf makes up a fork for each process that was already running. It inherits nothing: its mappings follow. */
        change.kind = record->misc & PERF_RECORD_MISC_FORK_EXEC ? CHANGE_EXEC : CHANGE_FORK;
        change.pid = cursor_u32(body);
        change.parent = cursor_u32(body);
        thread.kind = CHANGE_NEW_THREAD;
        thread.pid = cursor_u32(body);
        thread.parent = cursor_u32(body);
        if (change.pid != change.parent)
            show_change(pass, record, &change);
        show_change(pass, record, &thread);
    } else if (record->type == PERF_RECORD_COMM) {
        change.kind = CHANGE_EXEC;
        change.pid = cursor_u32(body);
        thread.kind = CHANGE_THREAD_NAME;
        thread.pid = cursor_u32(body);
        thread.path = cursor_string(body);
        if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
            show_change(pass, record, &change);
        show_change(pass, record, &thread);
    } else {
        change.pid = (uint32_t)cursor_u64(body);
        parse_mapping(record, &change);
        if (!(record->misc & PERF_RECORD_MISC_MMAP_DATA) &&
            (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) < PERF_RECORD_MISC_GUEST_KERNEL)
            show_change(pass, record, &change);
    }
    pass->file->malformed += body->overrun;
}

static void survey_sample(struct file_pass *pass, struct perf_record *record)
{
    struct perf_file *file = pass->file;
    struct perf_stack stack = {0};

    file->samples++;
    if (!parse_sample(pass, &record->body, &stack)) {
        file->malformed += record->body.overrun;
        return;
    }
    if (file->stacks++ == 0)
        file->stack_event = stack.event;
    file->attributes[stack.event].event.stacks++;
    file->entries += stack.count;
    file->several_events |= stack.event != file->stack_event;
    file->out_of_order |= stack.time < pass->latest_time;
    pass->latest_time = stack.time;
    pass->visitor->stacks.stack(pass->visitor->stacks.context, &stack);
}

static void survey_record(void *context, struct perf_record *record)
{
    struct file_pass *pass = context;

    pass->ordinal++;
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        survey_sample(pass, record);
        break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_FORK:
    case PERF_RECORD_COMM:
    case PERF_RECORD_KSYMBOL:
        survey_change(pass, record);
        break;
    case PERF_RECORD_LOST:
        cursor_u64(&record->body);
        pass->file->lost += cursor_u64(&record->body);
        break;
    default:
        perf_take_header_record(pass->file, record, pass->visitor);
    }
}

static void explain_no_stacks(const struct perf_file *file, struct error *error)
{
    bool asked = false;

    for (uint32_t i = 0; i < file->attribute_count; i++)
        asked |= (file->attributes[i].sample_type & PERF_SAMPLE_BRANCH_STACK) != 0;
    if (!asked && file->attribute_count > 0)
        error_add(error, "it has no branch stacks; record with perf record -b");
    else if (file->damage[0] != '\0')
        error_add(error, "%s, and no branch stack is whole", file->damage);
    else if (file->malformed > 0)
        error_add(error, "it has no branch stacks that can be read: %lu records are malformed", file->malformed);
    else if (file->stacks > 0)
        error_add(error, "it has no branch stacks: all %lu are empty, as when a hypervisor hides the LBR",
                  file->stacks);
    else
        error_add(error, "it has no branch stacks, since it has no samples");
}

bool perf_file_survey(struct perf_file *file, int descriptor, const struct perf_visitor *visitor, struct error *error)
{
    struct file_pass pass = {.file = file, .visitor = visitor};
    struct stat status;

    *file = (struct perf_file){.descriptor = descriptor};
    file->file_size = fstat(descriptor, &status) == 0 ? (uint64_t)status.st_size : 0;
    if (!perf_read_header(file, error))
        return false;
    perf_read_records(file, visitor, survey_record, &pass);
    perf_read_features(file, visitor);
    for (uint32_t i = 0; i < file->attribute_count; i++) {
        struct perf_attribute *attribute = &file->attributes[i];

        attribute->event.kind = event_kind_of(file->vendor, attribute->type, attribute->config, attribute->event.name);
    }
    if (file->entries == 0)
        explain_no_stacks(file, error);
    return file->entries > 0;
}

static void visit_record(void *context, struct perf_record *record)
{
    struct file_pass *pass = context;
    struct perf_stack stack = {0};

    pass->ordinal++;
    if (record->type == PERF_RECORD_SAMPLE && parse_sample(pass, &record->body, &stack))
        pass->visitor->stacks.stack(pass->visitor->stacks.context, &stack);
}

void perf_file_visit(struct perf_file *file, const struct perf_visitor *visitor)
{
    struct file_pass pass = {.file = file, .visitor = visitor};

    perf_read_records(file, visitor, visit_record, &pass);
}

void perf_file_clear(struct perf_file *file)
{
    free(file->attributes);
    key_map_clear(&file->attribute_of_id);
}
