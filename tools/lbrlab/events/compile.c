#include "tools/lbrlab/events/compile.h"

#include <stdlib.h>

#include "tools/lbrlab/common/array.h"

enum {
    MAX_MESSAGES = 5,
    /* perf's cpu_lowpower is the Crestmont core of a part whose other small cores are newer. */
    LOW_POWER_NATIVE_MODEL = 2,
};

struct event_number {
    const char *key;
    uint32_t number;
};

static uint32_t number_of_event(struct compiled_events *compiled, const struct event *event)
{
    const char *key = intern_format("%s %lx %d %x %s", event->name, event->select, event->obstacle,
                                    event->barred_counters, event->description);
    bool added;
    struct event_number *known = string_map_get(&compiled->event_numbers, key, &added);

    if (added) {
        known->number = compiled->event_count;
        APPEND(compiled->events, compiled->event_count, *event);
    }
    return known->number;
}

/* The table of what one kind of core has of a set. It is made the first time. */
static uint32_t table_for(struct compiled_events *compiled, const struct entry_set *set, enum unit unit)
{
    static const char *const suffixes[] = {
        [UNIT_EVERY_CORE] = "", [UNIT_CORE] = "", [UNIT_ATOM] = "-e", [UNIT_LOW_POWER] = "-lp"};
    const bool common = set == &compiled->tree.common;
    const char *stem = common ? "(architectural)" : set->name[0] != '\0' ? set->name : "(own)";
    struct event_table table = {
        .name = intern_format("%s%s", stem, suffixes[unit]), .common = common, .first = compiled->member_count};

    for (uint32_t i = 0; i < compiled->catalog.table_count; i++) {
        if (compiled->tables[i].name == table.name)
            return i;
    }
    for (size_t i = 0; i < set->count; i++) {
        if (set->entries[i].unit == UNIT_EVERY_CORE || set->entries[i].unit == unit)
            APPEND(compiled->members, compiled->member_count, number_of_event(compiled, &set->entries[i].event));
    }
    table.count = compiled->member_count - table.first;
    APPEND(compiled->tables, compiled->catalog.table_count, table);
    return compiled->catalog.table_count - 1;
}

static void add_match(struct compiled_events *compiled, struct event_match match, const struct entry_set *set,
                      enum unit unit)
{
    match.table = table_for(compiled, set, unit);
    APPEND(compiled->matches, compiled->catalog.match_count, match);
}

/* perf tells a hybrid's cores apart by each event's Unit, and Intel by the mapfile's rows. */
static void add_model(struct compiled_events *compiled, struct event_match match, const struct entry_set *set)
{
    const bool is_hybrid = set->has_unit[UNIT_CORE] || set->has_unit[UNIT_ATOM] || set->has_unit[UNIT_LOW_POWER];

    if (!is_hybrid || match.core_type != 0) {
        add_match(compiled, match, set,
                  !is_hybrid                          ? UNIT_EVERY_CORE
                  : match.core_type == CORE_TYPE_ATOM ? UNIT_ATOM
                                                      : UNIT_CORE);
        return;
    }
    match.core_type = CORE_TYPE_CORE;
    add_match(compiled, match, set, UNIT_CORE);
    match.core_type = CORE_TYPE_ATOM;
    if (set->has_unit[UNIT_LOW_POWER]) {
        struct event_match low_power = match;

        low_power.native_model = LOW_POWER_NATIVE_MODEL;
        add_match(compiled, low_power, set, UNIT_LOW_POWER);
    }
    add_match(compiled, match, set, UNIT_ATOM);
}

static void add_tables(struct compiled_events *compiled)
{
    const struct event_tree *tree = &compiled->tree;
    const struct event_match everywhere = {.family = ANY_FAMILY};

    for (size_t i = 0; i < tree->row_count; i++) {
        const struct map_row *row = &tree->rows[i];

        for (size_t j = 0; row->set != SIZE_MAX && j < row->match_count; j++)
            add_model(compiled, row->matches[j], &tree->sets[row->set]);
    }
    if (tree->is_lone_folder)
        add_match(compiled, everywhere, &tree->sets[0], UNIT_EVERY_CORE);
    if (tree->common.count != 0 && tree->architecture == ARCHITECTURE_X86)
        add_match(compiled, everywhere, &tree->common, UNIT_EVERY_CORE);
}

static void report_some(const struct line_sink *messages, const struct strings *problems, const char *label)
{
    for (size_t i = 0; i < problems->count && i < MAX_MESSAGES; i++)
        sink_format(messages, "%s%s", label, problems->items[i]);
    if (problems->count > MAX_MESSAGES)
        sink_format(messages, "%sand %zu more, which 'lbrlab events check' lists", label,
                    problems->count - MAX_MESSAGES);
}

bool events_compile(struct compiled_events *compiled, const char *path, const struct line_sink *messages)
{
    struct event_tree *tree = &compiled->tree;
    struct error error = {0};

    *compiled = (struct compiled_events){.event_numbers = STRING_MAP(struct event_number)};
    if (!tree_read(tree, path, &error)) {
        sink_format(messages, "%s", error.message);
        return false;
    }
    if (tree->is_lone_folder)
        tree->sets[0].is_for_intel = true;
    else if (!tree->has_mapfile && tree->set_count != 0)
        tree_add_problem(tree, PROBLEM_FATAL, "%s: there is no mapfile.csv to say which CPU each folder is for", path);
    tree_check(tree);
    report_some(messages, &tree->problems[PROBLEM_FATAL], "");
    if (tree->problems[PROBLEM_FATAL].count != 0)
        return false;
    report_some(messages, &tree->problems[PROBLEM_OMISSION], "warning: ");
    add_tables(compiled);
    if (compiled->member_count == 0) {
        sink_format(messages, "%s: holds no core event that a mapfile.csv gives to an Intel CPU", path);
        return false;
    }
    if (tree->is_lone_folder)
        sink_format(messages, "warning: %s: no mapfile.csv names a CPU, so every CPU gets these events", path);
    compiled->catalog.events = compiled->events;
    compiled->catalog.members = compiled->members;
    compiled->catalog.tables = compiled->tables;
    compiled->catalog.matches = compiled->matches;
    return true;
}

void compiled_events_free(struct compiled_events *compiled)
{
    tree_free(&compiled->tree);
    key_map_clear(&compiled->event_numbers);
    free(compiled->events);
    free(compiled->members);
    free(compiled->tables);
    free(compiled->matches);
}
