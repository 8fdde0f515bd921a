#include "tools/lbrlab/commands/export/cleaner.h"

#include "tools/lbrlab/commands/shared/view.h"
#include "tools/lbrlab/terminal/messages.h"

static struct perf_stack clean(void *context, const struct perf_stack *stack)
{
    struct export_cleaner *cleaner = context;
    const struct perf_stack kept =
        cleaner->recording != NULL ? recording_clean_stack(cleaner->recording, stack) : *stack;

    cleaner->records += kept.count;
    return kept;
}

static bool has_records(const struct logged_sampling *sampling)
{
    for (size_t i = 0; i < sampling->repeat_count; i++) {
        if (sampling->repeats[i].logged.repeat.number != 0 && sampling->repeats[i].intact_records > 0)
            return true;
    }
    return false;
}

void cleaner_attach(struct export_cleaner *cleaner, struct export_plan *plan, const char *path, int descriptor,
                    bool raw)
{
    struct error error = {0};

    *cleaner = (struct export_cleaner){0};
    plan->filter = clean;
    plan->context = cleaner;
    if (raw || !has_records(&plan->sampled->sampling))
        return;
    cleaner->recording = recording_new(&(struct recording_options){.run = plan->sampled->run.number});
    for (size_t i = 0; i < MAX_BENCHES; i++) {
        if (plan->files[i] != NULL && !recording_add_file(cleaner->recording, plan->files[i]->path, &error))
            die(EXIT_USAGE, "%s: %s", plan->files[i]->path, error.message);
    }
    if (!recording_read(cleaner->recording, path, descriptor, &error))
        die(EXIT_USAGE, "%s: %s", path, error.message);
    recording_begin_cleaning(cleaner->recording);
}

void cleaner_finish(struct export_cleaner *cleaner)
{
    struct strings notes = {0};

    if (cleaner->recording == NULL)
        return;
    list_omissions(recording_omissions(cleaner->recording), &notes);
    sink_strings(&error_lines, "note: ", &notes);
    strings_clear(&notes);
    recording_free(cleaner->recording);
}
