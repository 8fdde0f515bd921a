#include "tools/lbrlab/commands/classify/handlers.h"

#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/csv.h"
#include "tools/lbrlab/common/csv_values.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/score/branch_rows.h"

static const struct lbrlab_handler default_handler = {.events_only = true, .any_vector = true};

static bool add(struct handler_list *list, const struct lbrlab_handler *handler)
{
    if (list->count == MAX_LISTED_HANDLERS) {
        print_error("more than %d handlers", MAX_LISTED_HANDLERS);
        return false;
    }
    APPEND(list->handlers, list->count, *handler);
    return true;
}

bool handler_list_add_option(struct handler_list *list, const char *option)
{
    struct lbrlab_handler handler = default_handler;
    char *copy = copy_string(option);
    char *rest = copy;
    bool valid = parse_address(strsep(&rest, ":"), &handler.address);

    if (valid && rest != NULL && !text_equal(rest, "shared"))
        valid = parse_vector(strsep(&rest, ":"), &handler);
    valid = valid && (rest == NULL || text_equal(rest, "shared"));
    handler.events_only = rest == NULL;
    free(copy);
    if (!valid)
        print_error("--handler '%s' is not ADDRESS[:VECTOR][:shared], such as ffffffff81e00b40:14", option);
    return valid && add(list, &handler);
}

bool handler_list_add_file(struct handler_list *list, const char *path)
{
    struct table *table = table_open(path, (const char *const[]){"address", NULL}, &error_lines);

    if (table == NULL)
        return false;

    const int address_column = table_column(table, "address");
    const int vector_column = table_column(table, "vector");
    const int events_only_column = table_column(table, "events_only");
    bool has_room = true;

    while (has_room && table_next_row(table)) {
        struct lbrlab_handler handler = default_handler;
        const char *vector = table_cell(table, vector_column);
        const char *events_only = table_cell(table, events_only_column);

        if (!table_row_fits(table, address_column))
            continue;
        if (!parse_address(table_cell(table, address_column), &handler.address))
            table_bad_cell(table, address_column, "a 64-bit address in hexadecimal");
        else if (!is_absent(vector) && !parse_vector(vector, &handler))
            table_bad_cell(table, vector_column, "0 to 255, or any");
        else if (!is_absent(events_only) && !parse_flag(events_only, &handler.events_only))
            table_bad_cell(table, events_only_column, "1 or 0");
        else
            has_room = add(list, &handler);
    }
    return table_close(table) && has_room;
}

static int by_address(const void *left, const void *right)
{
    const struct lbrlab_handler *a = left;
    const struct lbrlab_handler *b = right;

    return compare_numbers(a->address, b->address);
}

void handler_list_sort(struct handler_list *list)
{
    sort_array(list->handlers, list->count, sizeof *list->handlers, by_address);
}
