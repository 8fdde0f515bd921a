#include "tools/lbrlab/log/lines.h"

#include <search.h>
#include <stdlib.h>

#include "tools/lbrlab/common/memory.h"

/* A kept_line starts with its log_line, so either can be a key. */
static int compare_numbers(const void *left, const void *right)
{
    const uint32_t first = ((const struct log_line *)left)->number, second = ((const struct log_line *)right)->number;

    return (first > second) - (first < second);
}

static struct kept_line *keep(struct run_lines *lines, const struct kept_line *line)
{
    struct kept_line *kept = must_have(malloc(sizeof *kept));

    *kept = *line;
    must_have(tsearch(kept, &lines->tree, compare_numbers));
    lines->count++;
    return kept;
}

enum line_fit run_lines_add(struct run_lines *lines, const struct log_line *line, uint32_t file_line)
{
    struct kept_line *const *known = tfind(line, &lines->tree, compare_numbers);

    if (lines->latest != NULL && lines->latest->line.run_tag != line->run_tag)
        return LINE_OF_ANOTHER_RUN;
    if (known != NULL && (*known)->line.checksum != line->checksum)
        return LINE_CONFLICTS;

    /* A console that is mirrored to the serial port shows each line twice in a row, which is still one copy. */
    if (lines->latest == NULL || line->number < lines->latest->line.number)
        lines->copies++;
    if (known != NULL)
        lines->latest = *known;
    else
        lines->latest = keep(lines, &(struct kept_line){*line, file_line, .first_copy = lines->copies,
                                                        .came_late = line->number < lines->highest_number});
    lines->highest_number = line->number > lines->highest_number ? line->number : lines->highest_number;
    lines->latest->last_copy = lines->copies;
    lines->latest->last_file_line = file_line;
    return LINE_FITS;
}

bool run_lines_contain(const struct run_lines *lines, const struct log_line *line)
{
    struct kept_line *const *known = tfind(line, &lines->tree, compare_numbers);

    return known != NULL && (*known)->line.run_tag == line->run_tag && (*known)->line.checksum == line->checksum;
}

static void collect(const void *node, VISIT visit, void *closure)
{
    const struct kept_line ***next = closure;

    if (visit == postorder || visit == leaf)
        *(*next)++ = *(const struct kept_line *const *)node;
}

const struct kept_line **run_lines_sorted(const struct run_lines *lines)
{
    const struct kept_line **sorted = must_have(calloc(lines->count + 1, sizeof(void *))), **next = sorted;

    twalk_r(lines->tree, collect, &next);
    return sorted;
}

void run_lines_split(struct run_lines *lines, const struct log_line *line, struct run_lines *later)
{
    if (line->number <= lines->latest->line.number)
        return; /* it is the first of its copy */

    const struct kept_line **sorted = run_lines_sorted(lines);
    struct run_lines earlier = {.copies = lines->copies - 1, .damage_before = lines->damage_before};

    for (size_t i = 0; i < lines->count; i++) {
        if (sorted[i]->first_copy < lines->copies)
            earlier.latest = keep(&earlier, sorted[i]);
        if (sorted[i]->last_copy == lines->copies)
            run_lines_add(later, &sorted[i]->line, sorted[i]->last_file_line);
    }
    free(sorted);
    run_lines_clear(lines);
    *lines = earlier;
}

void run_lines_clear(struct run_lines *lines)
{
    tdestroy(lines->tree, free);
    *lines = (struct run_lines){0};
}
