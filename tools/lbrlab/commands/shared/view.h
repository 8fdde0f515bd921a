/* What the views of a recording share: their command line, the opening of their inputs, and their page. */
#ifndef COMMANDS_SHARED_VIEW_H
#define COMMANDS_SHARED_VIEW_H

#include "tools/lbrlab/common/options.h"
#include "tools/lbrlab/profile/listing.h"
#include "tools/lbrlab/profile/recording.h"

enum { VIEW_MAX_INPUTS = 2 };

struct view {
    struct command_line line;
    struct recording_options reading;
    struct strings elf_paths;
    bool json;

    /* For the options that only some views have in their tables. */
    const char *symbol, *html;
    uint32_t top; /* see view_limit */

    struct view_input {
        const char *path;
        int descriptor;
        struct recording *recording;
    } inputs[VIEW_MAX_INPUTS];
    size_t input_count;
};

struct view_syntax {
    const char *usage;
    const struct command_option *options; /* its own; may be NULL */
    bool takes_two_inputs;                /* or one */
};

/* The view starts as zero. False if the command is over, with its status in `line.status`. Call view_end either way. */
bool view_parse(struct view *view, const struct view_syntax *syntax, int argc, char **argv);

/* Frees all, and returns `status`. */
int view_end(struct view *view, int status);

/* The most rows to show: `usual` without --top, and all for --top 0. */
size_t view_limit(const struct view *view, size_t usual);

/* Reads one more of `inputs`, with the options as they are now. The error is a whole message. */
bool view_read_input(struct view *view, const char *path, struct error *error);

/* After the last: complains, and returns false, if --elf, --bench or --run fits none of the inputs. */
bool view_check_inputs(const struct view *view);

/* Both, for a view of one input. NULL after a complaint. */
struct recording *view_open(struct view *view);

/* Writes the page that --html names, and returns the exit status. */
int view_save_page(const struct view *view, const struct listing_style *style);

#endif
