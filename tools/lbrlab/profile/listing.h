/* A routine's instructions, each with what the recording saw there. The text, JSON and HTML views all show this. */
#ifndef TOOLS_PROFILE_LISTING_H
#define TOOLS_PROFILE_LISTING_H

#include "tools/lbrlab/profile/coverage.h"
#include "tools/lbrlab/profile/routines.h"
#include "tools/lbrlab/symbols/source_text.h"

enum {
    LISTING_MAX_BYTES = 1 << 20,
    LISTING_DEFAULT_ROUTINES = 10,
};

struct listing_style {
    bool att;        /* AT&T syntax, not Intel's */
    bool no_source;  /* name source lines, but do not read their files */
    bool any_source; /* show the text of a file even if it may have changed */
};

struct listing_line {
    struct place place;
    const uint8_t *bytes;
    size_t length;
    bool is_instruction;  /* else a stray byte */
    const char *assembly; /* safe to print */
    struct source_line source;
    bool opens_source; /* the instruction before it is of another line, or of another inlined call */
    struct coverage coverage;
    uint64_t samples, period;
    /* The branches from here. They count the oldest record of a stack too, which ends no block. */
    const struct flow_branch *const *branches;
    size_t branch_count;
    uint64_t records;
};

struct listing {
    const struct routine *routine;
    struct listing_line *lines;
    size_t count;
    struct listing_style style;
    const char **notes; /* sentences about it, untrusted */
    size_t note_count;
    bool cut; /* at LISTING_MAX_BYTES, or where the file's code ends */
    uint64_t most_blocks;
    uint64_t stray_records; /* whose FROM is inside an instruction or at a stray byte: a sign of the wrong binary */
    double instructions, cycles; /* the sums of the lines', by weight */
};

struct listing make_listing(const struct flow *flow, const struct coverage_index *index, const struct routine *routine,
                            const struct listing_style *style);

void listing_clear(struct listing *listing);

/* The text to show for a known line of the routine; untrusted, or empty. */
const char *listing_source_text(const struct listing *listing, struct source_line line);

/* The line at exactly this place, or NULL. */
const struct listing_line *listing_find(const struct listing *listing, const struct place *place);

/* The cycle counts of the line's branches. */
struct cycle_histogram line_cycles(const struct listing_line *line);
/* Their mean, with a + if any saturated, and the IPC of the blocks that end at the line. Empty if not known. */
const char *line_cycles_text(const struct listing_line *line);
const char *line_ipc_text(const struct listing_line *line);

enum heat {
    HEAT_COLD, /* below 1% of the routine's most covered instruction */
    HEAT_WARM,
    HEAT_HOT, /* above 75% */
};

enum heat line_heat(const struct listing *listing, const struct listing_line *line);

#endif
