/* The handler table that options give. Start from a zeroed list, and free `handlers`. */
#ifndef COMMANDS_CLASSIFY_HANDLERS_H
#define COMMANDS_CLASSIFY_HANDLERS_H

#include "lib/lbrlab.h"

enum { MAX_LISTED_HANDLERS = 1 << 16 };

struct handler_list {
    struct lbrlab_handler *handlers;
    size_t count;
};

/* ADDRESS[:VECTOR][:shared]. False after saying what is wrong. */
bool handler_list_add_option(struct handler_list *list, const char *option);

/* A table with the column address and optionally vector and events_only. False after saying what is wrong. */
bool handler_list_add_file(struct handler_list *list, const char *path);

/* Makes the list fit for lbrlab_classify_exact_sorted(). */
void handler_list_sort(struct handler_list *list);

#endif
