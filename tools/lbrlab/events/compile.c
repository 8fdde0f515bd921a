#include "tools/lbrlab/events/compile.h"

#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"

enum {
    MAX_MESSAGES = 5,
    /* perf's cpu_lowpower is the Crestmont core of a part whose other small cores are newer. */
    LOW_POWER_NATIVE_MODEL = 2,
};

static uint32_t number_of_event(struct compiled_events *compiled, const struct event *event)
{
    char *key = NULL;
    const int length = asprintf(&key, "%s %lx %d %s", event->name, event->select, event->obstacle, event->description);
    const json_t *known = json_object_get(compiled->event_numbers, must_have(length < 0 ? NULL : key));
    const uint32_t number = known != NULL ? (uint32_t)json_integer_value(known) : compiled->event_count;

    if (known == NULL) {
        compiled->events = grow_for_one_more(compiled->events, compiled->event_count, sizeof *event);
        compiled->events[compiled->event_count++] = *event;
        must_have(json_object_set_new(compiled->event_numbers, key, json_integer(number)) == 0 ? key : NULL);
    }
    free(key);
    return number;
}

/* The table of what one kind of core has of a set. It is made the first time. */
static uint32_t table_for(struct compiled_events *compiled, const struct entry_set *set, enum unit unit)
{
    static const char *const suffixes[] = {
        [UNIT_EVERY_CORE] = "", [UNIT_CORE] = "", [UNIT_ATOM] = "-e", [UNIT_LOW_POWER] = "-lp"};
    const bool common = set == &compiled->tree.common;
    const char *stem = common ? "(architectural)" : set->name[0] != '\0' ? set->name : "(own)";
    char *name = NULL;

    must_have(asprintf(&name, "%s%s", stem, suffixes[unit]) < 0 ? NULL : name);

    uint32_t number = 0;

    while (number < compiled->catalog.table_count && strcmp(compiled->tables[number].name, name) != 0)
        number++;
    if (number == compiled->catalog.table_count) {
        struct event_table table = {.common = common, .first = compiled->member_count};

        for (size_t i = 0; i < set->count; i++) {
            if (set->entries[i].unit != UNIT_EVERY_CORE && set->entries[i].unit != unit)
                continue;
            compiled->members = grow_for_one_more(compiled->members, compiled->member_count, sizeof(uint32_t));
            compiled->members[compiled->member_count++] = number_of_event(compiled, &set->entries[i].event);
        }
        strings_add(&compiled->table_names, name);
        table.name = compiled->table_names.items[number];
        table.count = compiled->member_count - table.first;
        compiled->tables = grow_for_one_more(compiled->tables, compiled->catalog.table_count, sizeof table);
        compiled->tables[compiled->catalog.table_count++] = table;
    }
    free(name);
    return number;
}

static void add_match(struct compiled_events *compiled, struct event_match match, const struct entry_set *set,
                      enum unit unit)
{
    match.table = table_for(compiled, set, unit);
    compiled->matches = grow_for_one_more(compiled->matches, compiled->catalog.match_count, sizeof match);
    compiled->matches[compiled->catalog.match_count++] = match;
}

static bool has_unit(const struct entry_set *set, enum unit unit)
{
    for (size_t i = 0; i < set->count; i++) {
        if (set->entries[i].unit == unit)
            return true;
    }
    return false;
}

/* perf tells a hybrid's cores apart by each event's Unit, and Intel by the mapfile's rows. */
static void add_model(struct compiled_events *compiled, struct event_match match, const struct entry_set *set)
{
    const bool is_hybrid = has_unit(set, UNIT_CORE) || has_unit(set, UNIT_ATOM) || has_unit(set, UNIT_LOW_POWER);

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
    if (has_unit(set, UNIT_LOW_POWER)) {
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

static void print_some(const struct strings *problems, const char *label)
{
    for (size_t i = 0; i < problems->count && i < MAX_MESSAGES; i++)
        print_error("%s%s", label, problems->items[i]);
    if (problems->count > MAX_MESSAGES)
        print_error("%sand %zu more, which 'lbrlab events check' lists", label, problems->count - MAX_MESSAGES);
}

bool events_compile(struct compiled_events *compiled, const char *path)
{
    struct event_tree *tree = &compiled->tree;

    *compiled = (struct compiled_events){.event_numbers = must_have(json_object())};
    if (!tree_read(tree, path))
        return false;
    if (tree->is_lone_folder)
        tree->sets[0].is_for_intel = true;
    else if (!tree->has_mapfile && tree->set_count != 0)
        tree_add_problem(tree, PROBLEM_FATAL, "%s: there is no mapfile.csv to say which CPU each folder is for", path);
    tree_check(tree);
    print_some(&tree->problems[PROBLEM_FATAL], "");
    if (tree->problems[PROBLEM_FATAL].count != 0)
        return false;
    print_some(&tree->problems[PROBLEM_OMISSION], "warning: ");
    add_tables(compiled);
    if (compiled->member_count == 0) {
        print_error("%s: holds no core event that a mapfile.csv gives to an Intel CPU", path);
        return false;
    }
    if (tree->is_lone_folder)
        print_error("warning: %s: no mapfile.csv names a CPU, so every CPU gets these events", path);
    compiled->catalog.events = compiled->events;
    compiled->catalog.members = compiled->members;
    compiled->catalog.tables = compiled->tables;
    compiled->catalog.matches = compiled->matches;
    return true;
}

void compiled_events_free(struct compiled_events *compiled)
{
    tree_free(&compiled->tree);
    strings_clear(&compiled->table_names);
    json_decref(compiled->event_numbers);
    free(compiled->events);
    free(compiled->members);
    free(compiled->tables);
    free(compiled->matches);
}
