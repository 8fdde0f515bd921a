#include "tools/lbrlab/commands/export/output.h"

#include <stdlib.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/common/output.h"

static bool is_recording(const char *path, const char *suffix)
{
    const bool replaceable = is_replaceable(path, (struct file_kind){.magic = "PERFILE2", .suffix = suffix});

    if (!replaceable)
        print_error("%s is not a perf.data file, and would be lost; choose another output", path);
    return replaceable;
}

bool may_save_perf_data(const char *path)
{
    char *target = realpath(path, NULL), *old = NULL;

    if (target == NULL)
        return true;
    must_have(asprintf(&old, "%s.old", target) < 0 ? NULL : old);

    const bool allowed = is_recording(path, ".data") && is_recording(old, ".old");

    free(old);
    free(target);
    return allowed;
}

static bool write_plan(FILE *file, const void *plan)
{
    return write_perf_data(file, plan);
}

/* The old file is kept, as perf keeps it, since it may be a real recording. */
bool save_perf_data(const char *path, const struct export_plan *plan)
{
    return replace_file(path, (struct file_contents){write_plan, plan}, true);
}
