#include "tools/lbrlab/log/lines.h"

#include <stdlib.h>

#include "tools/lbrlab/common/array.h"

/* NULL if no line has that number. */
static struct kept_line *find_line(const struct run_lines *lines, uint64_t number)
{
    return key_map_find(&lines->kept, &number);
}

static struct kept_line *keep(struct run_lines *lines, const struct kept_line *line)
{
    if (lines->kept.count == 0)
        lines->kept = KEY_MAP(struct kept_line, sizeof line->number);

    struct kept_line *kept = key_map_get(&lines->kept, &line->number, NULL);

    *kept = *line;
    return kept;
}

enum line_fit run_lines_add(struct run_lines *lines, const struct log_line *line, uint32_t file_line)
{
    struct kept_line *known = find_line(lines, line->number);

    if (lines->latest != NULL && lines->latest->line.run_tag != line->run_tag)
        return LINE_OF_ANOTHER_RUN;
    if (known != NULL && known->line.checksum != line->checksum)
        return LINE_CONFLICTS;

    /* A console that is mirrored to the serial port shows each line twice in a row, which is still one copy. */
    if (lines->latest == NULL || line->number < lines->latest->line.number)
        lines->copies++;
    if (known != NULL)
        lines->latest = known;
    else
        lines->latest = keep(lines, &(struct kept_line){.number = line->number,
                                                        .line = *line,
                                                        .file_line = file_line,
                                                        .first_copy = lines->copies,
                                                        .came_late = line->number < lines->highest_number});
    lines->highest_number = line->number > lines->highest_number ? line->number : lines->highest_number;
    lines->latest->last_copy = lines->copies;
    lines->latest->last_file_line = file_line;
    return LINE_FITS;
}

bool run_lines_contain(const struct run_lines *lines, const struct log_line *line)
{
    struct kept_line *known = find_line(lines, line->number);

    return known != NULL && known->line.run_tag == line->run_tag && known->line.checksum == line->checksum;
}

static int compare_lines(const void *left, const void *right)
{
    return compare_numbers((*(const struct kept_line *const *)left)->number,
                           (*(const struct kept_line *const *)right)->number);
}

const struct kept_line **run_lines_sorted(const struct run_lines *lines)
{
    return key_map_sorted(&lines->kept, compare_lines);
}

void run_lines_split(struct run_lines *lines, const struct log_line *line, struct run_lines *later)
{
    if (line->number <= lines->latest->line.number)
        return; /* it is the first of its copy */

    const struct kept_line **sorted = run_lines_sorted(lines);
    struct run_lines earlier = {.copies = lines->copies - 1, .damage_before = lines->damage_before};

    for (size_t i = 0; i < lines->kept.count; i++) {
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
    key_map_clear(&lines->kept);
    *lines = (struct run_lines){0};
}
