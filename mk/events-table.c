/*
 * Usage: events-table NAME FOLDER
 * Prints a folder of event files as C: a catalog called NAME, to which it points the macro EVENT_CATALOG. Whatever the
 * macro was before becomes the catalog's `next`. Descriptions go through the macro DESCRIBED.
 */
#include <stdlib.h>

#include "tools/lbrlab/terminal/messages.h"
#include "tools/lbrlab/events/compile.h"

enum {
    MAX_STRING_LENGTH = 1000, /* C11 promises 4095 */
    MEMBERS_PER_LINE = 20,
    MATCHES_PER_LINE = 3,
};

static void print_string(const char *text)
{
    putchar('"');
    for (size_t i = 0; text[i] != '\0' && i < MAX_STRING_LENGTH; i++) {
        const unsigned char byte = (unsigned char)text[i];

        /* Two question marks may start a trigraph. */
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\' || byte == '?')
            printf("\\%03o", byte);
        else
            putchar(byte);
    }
    putchar('"');
}

static void print_events(const struct compiled_events *compiled, const char *name)
{
    printf("static const struct event %s_events[] = {\n", name);
    for (uint32_t i = 0; i < compiled->event_count; i++) {
        const struct event *event = &compiled->events[i];

        fputs("    {", stdout);
        print_string(event->name);
        printf(", 0x%04lx, %d, 0x%x, DESCRIBED(", event->select, event->obstacle, event->barred_counters);
        print_string(event->description);
        fputs(")},\n", stdout);
    }
    printf("};\nstatic const uint32_t %s_members[] = {", name);
    for (uint32_t i = 0; i < compiled->member_count; i++)
        printf("%s%u,", i % MEMBERS_PER_LINE == 0 ? "\n    " : " ", compiled->members[i]);
    fputs("\n};\n", stdout);
}

static void print_tables(const struct event_catalog *catalog, const char *name)
{
    printf("static const struct event_table %s_tables[] = {\n", name);
    for (uint32_t i = 0; i < catalog->table_count; i++) {
        const struct event_table *table = &catalog->tables[i];

        fputs("    {", stdout);
        print_string(table->name);
        printf(", %s, %u, %u},\n", table->common ? "true" : "false", table->first, table->count);
    }
    printf("};\nstatic const struct event_match %s_matches[] = {", name);
    for (uint32_t i = 0; i < catalog->match_count; i++) {
        const struct event_match *match = &catalog->matches[i];

        printf("%s{%u, 0x%02x, 0x%04x, 0x%02x, %u, %u},", i % MATCHES_PER_LINE == 0 ? "\n    " : " ", match->family,
               match->model, match->steppings, match->core_type, match->native_model, match->table);
    }
    fputs("\n};\n", stdout);
}

static void print_catalog(const struct event_catalog *catalog, const char *name)
{
    printf("#ifndef EVENT_CATALOG\n"
           "#define EVENT_CATALOG NULL\n"
           "#endif\n"
           "static const struct event_catalog %s = {\n"
           "    %s_events, %s_members, %s_tables, %s_matches, %u, %u, EVENT_CATALOG,\n"
           "};\n"
           "#undef EVENT_CATALOG\n"
           "#define EVENT_CATALOG (&%s)\n",
           name, name, name, name, name, catalog->table_count, catalog->match_count, name);
}

int main(int argc, char **argv)
{
    struct compiled_events compiled;

    if (argc != 3) {
        fputs("Usage: events-table NAME FOLDER\n", stderr);
        return EXIT_USAGE;
    }

    const bool compiles = events_compile(&compiled, argv[2], &error_lines);

    if (compiles) {
        print_events(&compiled, argv[1]);
        print_tables(&compiled.catalog, argv[1]);
        print_catalog(&compiled.catalog, argv[1]);
    }
    compiled_events_free(&compiled);
    return compiles && fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
