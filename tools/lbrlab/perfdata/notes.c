#include "tools/lbrlab/perfdata/notes.h"

void perf_list_notes(const struct perf_file *file, struct strings *notes)
{
    if (file->damage[0] != '\0')
        strings_add_format(notes, "%s; the %lu whole samples are used", file->damage, file->stacks);
    if (file->malformed > 0)
        strings_add_format(notes, "%lu malformed records of the file are skipped", file->malformed);
    if (file->lost > 0)
        strings_add_format(notes, "the kernel lost %lu events while recording", file->lost);
}
