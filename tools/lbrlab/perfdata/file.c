#include "tools/lbrlab/perfdata/file.h"

#include "lib/lbr/perf_filter.h"
#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/perfdata/header.h"
#include "tools/lbrlab/perfdata/notes.h"
#include "tools/lbrlab/perfdata/parts.h"
#include "tools/lbrlab/perfdata/samples.h"
#include "tools/lbrlab/perfdata/sideband.h"

enum { STACKS_PER_MARK = 256 };

struct file_pass {
    struct perf_file *file;
    const struct perf_visitor *visitor;
    uint64_t ordinal, stacks;
    uint64_t latest_time;
    size_t deepest;
    struct perf_stack stack; /* each sample overwrites the same fields, which costs less than zeroing the rest */
    struct perf_entry *room; /* for perf_drop_untaken */
};

static void note_time(struct file_pass *pass, uint64_t time)
{
    struct perf_file *file = pass->file;

    if (file->stacks % STACKS_PER_MARK == 0)
        APPEND(file->earliest, file->mark_count, time);
    if (time < file->earliest[file->mark_count - 1])
        file->earliest[file->mark_count - 1] = time;
    file->out_of_order |= time < pass->latest_time;
    pass->latest_time = time;
}

/* As with perf record -e cycles -j any,u. A precise ip may lie just across the border, so the ip is not asked. */
static bool is_outside_filter(const struct perf_attribute *attribute, const struct perf_record *record)
{
    const uint32_t filter = attribute->event.filter, rings = filter & (FILTER_USER | FILTER_KERNEL);
    const unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

    if (filter & FILTER_CALL_STACK)
        return false;
    return (rings == FILTER_USER && mode == PERF_RECORD_MISC_KERNEL && !attribute->excludes_kernel) ||
           (rings == FILTER_KERNEL && mode == PERF_RECORD_MISC_USER && !attribute->excludes_user);
}

static void survey_stack(struct file_pass *pass, const struct perf_record *record, struct perf_stack *stack)
{
    struct perf_file *file = pass->file;
    struct perf_attribute *attribute = &file->attributes[stack->event];

    note_time(pass, stack->time);
    stack->number = file->stacks++;
    attribute->event.stacks++;
    file->entries += stack->count;
    file->tally.samples_outside_filter += is_outside_filter(attribute, record);
    if (stack->count > pass->deepest)
        pass->deepest = stack->count;
    pass->visitor->stacks.stack(pass->visitor->stacks.context, stack);
}

static void survey_record(void *context, struct perf_record *record)
{
    struct file_pass *pass = context;
    struct perf_tally *tally = &pass->file->tally;
    struct perf_stack *stack = &pass->stack;

    pass->ordinal++;
    if (record->type != PERF_RECORD_SAMPLE) {
        perf_take_sideband(pass->file, record, pass->ordinal, pass->visitor);
        return;
    }
    switch (perf_parse_sample(pass->file, record, pass->ordinal, stack)) {
    case SAMPLE_HAS_STACK:
        survey_stack(pass, record, stack);
        break;
    case SAMPLE_WITHOUT_STACK:
        tally->stackless_samples++;
        break;
    case SAMPLE_OF_GUEST:
        tally->guest_samples++;
        break;
    case SAMPLE_OF_UNKNOWN_EVENT:
        tally->orphan_samples++;
        break;
    case SAMPLE_MALFORMED:
        tally->malformed++;
        break;
    }
}

static void finish_survey(struct perf_file *file, size_t deepest)
{
    for (uint32_t i = 0; i < file->attribute_count; i++) {
        struct perf_attribute *attribute = &file->attributes[i];

        attribute->event.kind = event_kind_of(file->vendor, attribute->type, attribute->config, attribute->event.name);
    }
    for (size_t i = file->mark_count; i-- > 1;) {
        if (file->earliest[i] < file->earliest[i - 1])
            file->earliest[i - 1] = file->earliest[i];
    }
    /* Every CPU with a call-stack mode has one of these. */
    if (file->depth == 0 && (deepest == 16 || deepest == 32))
        file->depth = (uint32_t)deepest;
}

bool perf_file_survey(struct perf_file *file, struct perf_input input, const struct perf_visitor *visitor,
                      struct error *error)
{
    struct file_pass pass = {.file = file, .visitor = visitor};

    *file = (struct perf_file){.input = input, .counters = KEY_MAP(struct perf_counter, sizeof(uint64_t))};
    if (!perf_read_header(file, error) || !perf_find_parts(file, error))
        return false;
    perf_read_records(file, visitor, survey_record, &pass);
    perf_read_features(file, visitor);
    if (file->excess != NULL)
        return error_add(error, "%s", file->excess);
    finish_survey(file, pass.deepest);
    return file->entries > 0 || perf_explain_no_stacks(file, error);
}

static void visit_record(void *context, struct perf_record *record)
{
    struct file_pass *pass = context;
    struct perf_file *file = pass->file;
    struct perf_stack *stack = &pass->stack;

    pass->ordinal++;
    if (record->type != PERF_RECORD_SAMPLE || perf_parse_sample(file, record, pass->ordinal, stack) != SAMPLE_HAS_STACK)
        return;
    stack->number = pass->stacks++;
    if (!file->input.raw)
        file->tally.untaken_entries += perf_drop_untaken(stack, pass->room);
    pass->visitor->stacks.stack(pass->visitor->stacks.context, stack);
}

void perf_file_visit(struct perf_file *file, const struct perf_visitor *visitor)
{
    struct file_pass pass = {.file = file, .visitor = visitor, .room = allocate(PERF_MAX_ENTRIES, sizeof *pass.room)};

    for (size_t i = 0; i < file->counters.count; i++)
        ((struct perf_counter *)key_map_item(&file->counters, i))->value = 0;
    file->tally.untaken_entries = 0;
    perf_read_records(file, visitor, visit_record, &pass);
    free(pass.room);
}

/* A file that has changed since the survey may have more stacks than were seen then. */
uint64_t perf_earliest_time_from(const struct perf_file *file, uint64_t number)
{
    return number / STACKS_PER_MARK < file->mark_count ? file->earliest[number / STACKS_PER_MARK] : UINT64_MAX;
}

void perf_file_clear(struct perf_file *file)
{
    free(file->attributes);
    free(file->earliest);
    strings_clear(&file->parts);
    key_map_clear(&file->counters);
}
