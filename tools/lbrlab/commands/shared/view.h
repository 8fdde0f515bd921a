/* What the views of a recording share: their command line, their inputs, their notes and their page. */
#ifndef COMMANDS_SHARED_VIEW_H
#define COMMANDS_SHARED_VIEW_H

#include "tools/lbrlab/terminal/options.h"
#include "tools/lbrlab/profile/listing.h"
#include "tools/lbrlab/profile/ranking.h"
#include "tools/lbrlab/profile/recording.h"

enum { VIEW_MAX_INPUTS = 2 };

struct view {
    bool takes_two_inputs; /* or one */
    struct strings paths;
    struct recording_options reading;
    struct strings elf_paths;
    struct strings benches, args, runs, events; /* one for all inputs, or one for each */
    bool json;

    /* For the options that only some views have in their tables. */
    const char *symbol, *html;
    uint32_t top;          /* see view_limit */
    enum rank_order order; /* of a page's branches */

    struct view_input {
        int descriptor;
        struct recording *recording;
    } inputs[VIEW_MAX_INPUTS];
    size_t input_count;
};

/* The view starts as zero, but for `takes_two_inputs` and the default of events. The syntax needs only its usage and
 * any options of its own. */
void view_parse(struct view *view, struct command_syntax syntax, int argc, char **argv);

/* Frees all, and returns `status`. */
int view_end(struct view *view, int status);

/* The most rows to show: `usual` without --top, and all for --top 0. */
size_t view_limit(const struct view *view, size_t usual);

/* How many of `count` rows that is; and under a table, the line that tells of any others. */
size_t view_shown(const struct view *view, size_t count, size_t usual);
void print_rest(size_t count, size_t shown);

/* Reads one more of `inputs`, with the options as they are now. The error is a whole message. */
bool view_read_input(struct view *view, const char *path, struct error *error);

/* After the last: ends the command if --elf, --bench, --arg or --run fits none of the inputs. */
void view_check_inputs(const struct view *view);

/* Both, for a view of one input. */
struct recording *view_open(struct view *view);

/* Writes the page that --html names, and returns the exit status. */
int view_save_page(const struct view *view, const struct listing_style *style);

/* These can be combined. */
enum note_scope {
    NOTES_WITH_FILES = 0,
    NOTES_WITHOUT_FILES = 1 << 0,     /* for a view that shows no symbols or code */
    NOTES_POINT_BY_POINT = 1 << 1,    /* for one that keeps the benchmarks and points of a log apart */
    NOTES_WITHOUT_SYNTHETIC = 1 << 2, /* for one whose own text says what is synthetic */
};

/* After a pass: what was left out, missing, cut off or synthetic. Untrusted text, for the caller to clear. */
struct strings list_notes(const struct recording *recording, enum note_scope scope);

/* Writes them to standard error, each after `subject`. */
void print_notes_as(const char *subject, const struct recording *recording, enum note_scope scope);
/* The same with files, after the input's path. */
void print_notes(const struct recording *recording);

/* The one of those notes that sums up what the hardware spoilt, if there is any. */
void list_omissions(struct omissions left_out, struct strings *notes);

#endif
