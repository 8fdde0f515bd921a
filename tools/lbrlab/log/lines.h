/*
 * The data lines of one run, merged from all its copies.
 *
 * Over a link that loses lines, the image can send its log several times (copies=). A data line has the same number and
 * checksum in every copy, so the lines are kept by number, and a later copy fills the gaps of an earlier one. Nothing
 * marks where a copy starts: it is where the numbers stop rising. Two boots of one image may share their short run tag
 * and their first lines, and so the second looks like a copy until one of its lines differs. That is a conflict, upon
 * which the lines of the latest copy are split off again, as the start of a new run.
 */
#ifndef TOOLS_LOG_LINES_H
#define TOOLS_LOG_LINES_H

#include "lib/log/line.h"
#include "tools/lbrlab/common/key_map.h"

struct kept_line {
    uint64_t number; /* the key */
    struct log_line line;
    uint32_t file_line;
    uint32_t damage_after;          /* the file line of damage seen right after it, or 0 */
    uint32_t first_copy, last_copy; /* that had it, from 1 */
    uint32_t last_file_line;
    bool came_late; /* after a line with a higher number */
};

/* Zero is empty. */
struct run_lines {
    struct key_map kept;
    uint32_t copies;
    uint32_t highest_number;
    uint32_t damage_before; /* the file line of damage seen before any intact line, or 0 */
    struct kept_line *latest;
};

enum line_fit {
    LINE_FITS,
    LINE_OF_ANOTHER_RUN,
    LINE_CONFLICTS, /* it has the run's tag and a known line's number, but other contents */
};

/* Keeps the line if it fits. */
enum line_fit run_lines_add(struct run_lines *lines, const struct log_line *line, uint32_t file_line);

/* Whether that very line is among them. */
bool run_lines_contain(const struct run_lines *lines, const struct log_line *line);

/* After a conflict: moves the copy that `line` is part of to `later`, which is empty. */
void run_lines_split(struct run_lines *lines, const struct log_line *line, struct run_lines *later);

/* The lines in order, in an array for the caller to free. */
const struct kept_line **run_lines_sorted(const struct run_lines *lines);

void run_lines_clear(struct run_lines *lines);

#endif
