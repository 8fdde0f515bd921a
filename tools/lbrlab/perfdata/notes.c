#include "tools/lbrlab/perfdata/notes.h"

#include <sys/param.h>

#include "lib/lbr/perf_filter.h"

#define DECODING_ADVICE "perf inject --itrace=i100usl --strip makes branch stacks of it"

/* Says "3 samples" or "1 sample" between two phrases, unless there are none. */
static void add_count(struct strings *notes, const char *before, uint64_t count, const char *noun, const char *after)
{
    if (count > 0)
        strings_add_format(notes, "%s%lu %s%s%s", before, count, noun, count == 1 ? "" : "s", after);
}

static void list_losses(const struct perf_file *file, struct strings *notes)
{
    const struct perf_tally *tally = &file->tally;

    if (file->damage[0] != '\0')
        strings_add_format(notes, "%s; the %lu whole samples are used", file->damage, file->stacks);
    add_count(notes, "skipped: ", tally->malformed, "malformed record", " of the file");
    add_count(notes, "skipped: ", tally->unknown_records, "record",
              intern_format(" of unknown type, such as %u", tally->unknown_type));
    add_count(notes, "the kernel lost ", MAX(tally->lost_records, tally->lost_in_all), "event",
              " while recording; a larger perf record -m would help");
    add_count(notes, "the hardware lost ", tally->dropped_samples, "sample", " while recording");
    add_count(notes, "perf record --filter dropped ", tally->filtered_samples, "sample", "");
    add_count(notes, "the kernel throttled sampling ", tally->throttles, "time",
              ", so the busiest stretches have too few samples; a longer period would help");
    add_count(notes, "its hardware trace lost data ", tally->trace_gaps, "time", "");
    add_count(notes, "perf timed out on the mappings of ", tally->unread_maps, "task",
              ", so some addresses have no file; raise perf record --proc-map-timeout");
}

static void list_omissions(const struct perf_tally *tally, struct strings *notes)
{
    add_count(notes, "left out: ", tally->guest_samples, "sample", " taken in a guest or a hypervisor");
    add_count(notes, "left out: ", tally->stackless_samples, "sample", " of events without a branch stack");
    add_count(notes, "left out: ", tally->orphan_samples, "sample", " of events that the file does not describe");
    add_count(notes, "left out: ", tally->untaken_entries, "record",
              " of branches on a wrong path or not taken; --raw keeps what perf keeps");
    add_count(notes, "", tally->samples_outside_filter, "sample",
              " fell in a ring whose branches were not recorded; such a stack ends where its own ring was left");
    add_count(notes, "the kernel patched its code ", tally->text_pokes, "time", "; code is shown as its file has it");
}

static void add_unused(struct text *list, bool is_recorded, const char *what)
{
    if (is_recorded)
        text_add(list, "%s%s", list->length > 0 ? ", " : "", what);
}

static void list_settings(const struct perf_file *file, struct strings *notes)
{
    struct text unused = LOCAL_TEXT(TEXT_LINE_SIZE);
    uint64_t fields = 0, settings = 0;
    bool overwrites = false;

    for (const struct perf_attribute *attribute = file->attributes;
         attribute < file->attributes + file->attribute_count; attribute++) {
        if (attribute->event.stacks == 0)
            continue;
        /* perf always asks for a call chain beside a call stack, to have the kernel's frames. */
        fields |= attribute->sample_type & ~(attribute->event.filter & FILTER_CALL_STACK ? PERF_SAMPLE_CALLCHAIN : 0U);
        settings |= attribute->branch_sample_type;
        overwrites |= attribute->overwrites;
    }
    add_unused(&unused, fields & PERF_SAMPLE_CALLCHAIN, "call chains");
    add_unused(&unused, settings & BRANCH_COUNTERS, "the counters of each branch");
    add_unused(&unused, settings & BRANCH_PRIVILEGE, "the privilege level of each branch");
    add_unused(&unused, settings >= BRANCH_FIRST_UNKNOWN, "a branch setting newer than lbrlab");
    add_unused(&unused, file->tally.has_trace || fields & PERF_SAMPLE_AUX, "a hardware trace (" DECODING_ADVICE ")");
    if (unused.length > 0)
        strings_add_format(notes, "recorded, but not used: %s", unused.data);
    if (overwrites)
        strings_add(notes, "it was recorded with --overwrite, so it has only the last samples before each dump");
}

void perf_list_notes(const struct perf_file *file, struct strings *notes)
{
    list_losses(file, notes);
    list_omissions(&file->tally, notes);
    list_settings(file, notes);
}

bool perf_explain_no_stacks(const struct perf_file *file, struct error *error)
{
    const struct perf_tally *tally = &file->tally;
    bool asked = false;

    for (uint32_t i = 0; i < file->attribute_count; i++)
        asked |= (file->attributes[i].sample_type & PERF_SAMPLE_BRANCH_STACK) != 0;
    if (tally->has_trace && file->stacks == 0)
        return error_add(error, "it has no branch stacks, but a hardware trace; " DECODING_ADVICE);
    if (!asked && file->attribute_count > 0)
        return error_add(error, "it has no branch stacks; record with perf record -b");
    if (file->damage[0] != '\0')
        return error_add(error, "%s, and no branch stack is whole", file->damage);
    if (tally->malformed > 0)
        return error_add(error, "it has no branch stacks that can be read: %lu records are malformed",
                         tally->malformed);
    if (tally->guest_samples > 0)
        return error_add(error, "it has branch stacks only of a guest, whose mappings it lacks; record in the guest");
    if (file->stacks > 0)
        return error_add(error, "it has no branch stacks: all %lu are empty, as when a hypervisor hides the LBR",
                         file->stacks);
    if (tally->stackless_samples + tally->orphan_samples > 0)
        return error_add(error, "it has no branch stacks, since the event that records them has no samples");
    if (tally->lost_records + tally->lost_in_all + tally->dropped_samples > 0)
        return error_add(error, "it has no branch stacks, since all its samples were lost while recording");
    return error_add(error, "it has no branch stacks, since it has no samples");
}
