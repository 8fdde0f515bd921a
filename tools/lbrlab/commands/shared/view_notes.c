/* What every view says of its input. */
#include "tools/lbrlab/commands/shared/view.h"
#include "tools/lbrlab/perfdata/notes.h"
#include "tools/lbrlab/terminal/messages.h"
#include "tools/lbrlab/symbols/search.h"

enum { MISSING_NAMED = 3 };

static void add_log_notes(const struct recording_facts *facts, enum note_scope scope, struct strings *notes)
{
    const uint32_t points = facts->point.is_made ? 1 : facts->log->sampling.session.points;
    const bool adds_up = !(scope & NOTES_POINT_BY_POINT) && facts->log->sampling.session.method != METHOD_COUNT;
    struct spoilt_calls spoilt = {0};

    for (size_t i = 0; i < facts->repeat_count; i++)
        add_spoilt_calls(&spoilt, &facts->repeats[i]);
    if (points > 1 && adds_up)
        strings_add_format(notes, "the %u points of the sweep are shown together; --arg picks one", points);
    if (facts->chosen_benches > 1 && adds_up)
        strings_add_format(notes, "%u benchmarks are shown together; --bench picks one, and lbrlab diff compares two",
                           facts->chosen_benches);
    if (facts->log->sampling_runs > 1)
        strings_add_format(notes, "this is run %u of a log in which %u sampled; --run picks another",
                           facts->log->run.number, facts->log->sampling_runs);
    sampled_run_list_warnings(facts->log, spoilt, notes);
}

static void add_file_notes(const struct recording_facts *facts, struct strings *notes)
{
    struct text names = LOCAL_TEXT(MISSING_NAMED * (size_t)PATH_MAX);
    const char *other_options = facts->is_log ? "" : " or --symfs";
    size_t missing = 0;

    for (size_t i = 0; i < facts->store->loaded_count; i++) {
        const struct object_file *object = facts->store->loaded[i];

        if (object->warning != NULL)
            strings_add(notes, object->warning);
        else if (object_is_missing(object) && ++missing <= MISSING_NAMED)
            text_add(&names, "%s%s", missing > 1 ? ", " : "", object->path);
        if (object->kind == OBJECT_KERNEL && object_is_missing(object))
            other_options = " or --symfs, or --kallsyms for the kernel's names";
    }
    if (missing > MISSING_NAMED)
        text_add(&names, " and %zu more", missing - MISSING_NAMED);
    if (missing > 0)
        strings_add_format(notes, "not found, so without symbols or code: %s; use --elf%s", names.data, other_options);
}

static void add_omission(struct text *text, uint64_t count, const char *singular, const char *plural)
{
    if (count > 0)
        text_add(text, "%s%lu %s", text->length > 0 ? ", " : "", count, count == 1 ? singular : plural);
}

void list_omissions(struct omissions left_out, struct strings *notes)
{
    struct text omitted = LOCAL_TEXT(TEXT_LINE_SIZE);

    add_omission(&omitted, left_out.empty_entries, "empty entry", "empty entries");
    add_omission(&omitted, left_out.doubled_records, "doubled record", "doubled records");
    add_omission(&omitted, left_out.wrong_sources, "record with a wrong FROM", "records with a wrong FROM");
    add_omission(&omitted, left_out.impossible_blocks, "impossible block", "impossible blocks");
    if (omitted.length > 0)
        strings_add_format(notes, "left out: %s; --raw keeps what perf keeps", omitted.data);
}

struct strings list_notes(const struct recording *recording, enum note_scope scope)
{
    const struct recording_facts *facts = recording_facts(recording);
    struct strings notes = {0};

    if (facts->is_log)
        add_log_notes(facts, scope, &notes);
    else
        perf_list_notes(facts->perf, &notes);
    if (facts->synthetic && !(scope & NOTES_WITHOUT_SYNTHETIC))
        strings_add(&notes, SYNTHETIC_NOTE);
    strings_add_all(&notes, &facts->selection_notes);
    if (!(scope & NOTES_WITHOUT_FILES))
        add_file_notes(facts, &notes);
    if (!facts->raw)
        list_omissions(recording_omissions(recording), &notes);
    return notes;
}

void print_notes_as(const char *subject, const struct recording *recording, enum note_scope scope)
{
    struct strings notes = list_notes(recording, scope);

    sink_strings(&error_lines, intern_format("%s: ", subject), &notes);
    strings_clear(&notes);
}

void print_notes(const struct recording *recording)
{
    print_notes_as(recording_facts(recording)->path, recording, NOTES_WITH_FILES);
}
