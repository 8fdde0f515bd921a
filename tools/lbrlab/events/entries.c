/* Reads one JSON file of events: perf's array, or Intel's object with "Events". */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/events/select.h"
#include "lib/sample/sample.h"
#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/json.h"
#include "tools/lbrlab/events/tree.h"

enum {
    FIRST_FIXED_COUNTER = 32,
    LONGEST_UNUSABLE_NAME = 255,
    PEBS_ONLY = 2,         /* in the field PEBS */
    MUST_COLLECT_PEBS = 3, /* in CollectPEBSRecord */
};

static const struct select_field {
    const char *key;
    enum event_field start;
    unsigned width;
} select_fields[] = {
    {.key = "EventCode", .start = FIELD_EVENT, .width = 8},
    {.key = "UMask", .start = FIELD_UMASK, .width = 8},
    {.key = "EdgeDetect", .start = FIELD_EDGE, .width = 1},
    {.key = "AnyThread", .start = FIELD_ANY_THREAD, .width = 1},
    {.key = "Invert", .start = FIELD_INVERT, .width = 1},
    {.key = "CounterMask", .start = FIELD_THRESHOLD, .width = 8},
    {.key = "Equal", .start = FIELD_EQUAL, .width = 1},
    {.key = "UMaskExt", .start = FIELD_UMASK_EXTENSION, .width = 8},
    {.key = "UMask2", .start = FIELD_UMASK_EXTENSION, .width = 8}, /* the name that Intel has announced for it */
};

static const char *const restricting_fields[] = {
    "Counter", "CounterType",       "MSRIndex",      "Offcore",    "Offmodule", "ProgrammingRestriction",
    "PEBS",    "CollectPEBSRecord", "PRECISE_STORE", "TakenAlone",
};

/* Fixed counters are numbered differently from one file to the next, so these go by name, as in perf. */
static const struct {
    const char *name;
    uint64_t select;
} general_equivalents[] = {
    {.name = "INST_RETIRED.ANY", .select = 0x00c0},
    {.name = "CPU_CLK_UNHALTED.THREAD", .select = 0x003c},
    {.name = "CPU_CLK_UNHALTED.CORE", .select = 0x003c},
    {.name = "CPU_CLK_UNHALTED.THREAD_ANY", .select = 0x003c | 1 << FIELD_ANY_THREAD},
    {.name = "TOPDOWN.SLOTS", .select = 0x01a4},
};

struct event_reader {
    struct event_tree *tree;
    const char *file;
    const char *name;
    json_t *object;
    bool failed;
};

static const char *string_field(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));

    return value != NULL ? value : "";
}

/* 0 if it is absent. Of a list, the first counts. */
static uint64_t number_field(struct event_reader *reader, const char *key)
{
    const json_t *value = json_object_get(reader->object, key);
    const char *text = json_string_value(value);

    if (value == NULL || (text != NULL && text[0] == '\0'))
        return 0;
    if (json_is_integer(value) && json_integer_value(value) >= 0)
        return (uint64_t)json_integer_value(value);
    if (text != NULL && isdigit((unsigned char)text[0])) {
        char *end = NULL;

        errno = 0;
        const uint64_t number = strtoull(text, &end, tolower((unsigned char)text[1]) == 'x' ? 16 : 10);

        end += strspn(end, " ");
        if (errno == 0 && (*end == '\0' || *end == ','))
            return number;
    }
    if (!reader->failed)
        tree_add_problem(reader->tree, PROBLEM_FATAL, "%s: %s: %s is not a number such as \"0xc4\" or \"1\"",
                         reader->file, reader->name, key);
    reader->failed = true;
    return 0;
}

static enum unit unit_of(const char *name)
{
    if (name[0] == '\0' || text_equal(name, "cpu") || text_equal(name, "core"))
        return UNIT_EVERY_CORE;
    if (text_equal(name, "cpu_core"))
        return UNIT_CORE;
    if (text_equal(name, "cpu_atom"))
        return UNIT_ATOM;
    return text_equal(name, "cpu_lowpower") ? UNIT_LOW_POWER : UNIT_OUTSIDE_THE_CORE;
}

static void move_to_general_counter(struct entry *entry)
{
    entry->may_share_code = true;
    entry->event.obstacle = OBSTACLE_FIXED_COUNTER;
    for (size_t i = 0; i < COUNT_OF(general_equivalents); i++) {
        if (strcasecmp(entry->event.name, general_equivalents[i].name) == 0) {
            entry->event.select = general_equivalents[i].select;
            entry->event.obstacle = OBSTACLE_NONE;
        }
    }
}

static void check_key(struct event_reader *reader, const char *key, const char *known)
{
    if (strcasecmp(key, known) != 0 || text_equal(key, known))
        return;
    tree_add_problem(reader->tree, PROBLEM_FATAL, "%s: %s: the field %s is spelt %s", reader->file, reader->name, key,
                     known);
    reader->failed = true;
}

/* An absent field is 0, so "Umask" would quietly choose another event. */
static void check_spelling(struct event_reader *reader)
{
    for (void *field = json_object_iter(reader->object); field != NULL;
         field = json_object_iter_next(reader->object, field)) {
        for (size_t i = 0; i < COUNT_OF(select_fields); i++)
            check_key(reader, json_object_iter_key(field), select_fields[i].key);
        for (size_t i = 0; i < COUNT_OF(restricting_fields); i++)
            check_key(reader, json_object_iter_key(field), restricting_fields[i]);
    }
}

/* The counters that can count it, numbered as in IA32_PERF_GLOBAL_CTRL. Any fixed one stands for them all. */
static uint64_t read_counters(struct event_reader *reader)
{
    const json_t *value = json_object_get(reader->object, "Counter");
    const char *list = json_is_integer(value) ? intern_format("%lu", number_field(reader, "Counter"))
                                              : string_field(reader->object, "Counter");
    uint64_t counters = 0;

    if (strncasecmp(list, "Fixed", strlen("Fixed")) == 0 ||
        strcasecmp(string_field(reader->object, "CounterType"), "FIXED") == 0)
        return UINT64_C(1) << FIRST_FIXED_COUNTER;
    for (char *end; isdigit((unsigned char)*list); list = end + strspn(end, ", ")) {
        const unsigned long counter = strtoul(list, &end, 10);

        counters |= UINT64_C(1) << (counter < FIRST_FIXED_COUNTER ? counter : FIRST_FIXED_COUNTER);
    }
    return counters != 0 ? counters : UINT32_MAX;
}

static bool needs_extra_msr(const struct entry *entry, struct event_reader *reader)
{
    return number_field(reader, "MSRIndex") != 0 || number_field(reader, "Offcore") != 0 ||
           number_field(reader, "Offmodule") != 0 ||
           text_starts_with(string_field(reader->object, "ProgrammingRestriction"), "MSRIndex") ||
           strncasecmp(entry->event.name, "OFFCORE_RESPONSE", strlen("OFFCORE_RESPONSE")) == 0;
}

/*
 * Goldmont's files give PEBS as 2 for events that work without it, so CollectPEBSRecord decides where it is there.
 * Linux's copies lack that field, but keep the words of the description.
 */
static bool needs_pebs(const struct entry *entry, struct event_reader *reader)
{
    if (select_architectural_bit(entry->event.select) != NOT_ARCHITECTURAL)
        return false;
    if (json_object_get(reader->object, "CollectPEBSRecord") != NULL)
        return number_field(reader, "CollectPEBSRecord") == MUST_COLLECT_PEBS;
    return number_field(reader, "PRECISE_STORE") != 0 ||
           (entry->wants_pebs && strstr(entry->event.description, "Precise event capable") == NULL);
}

static void read_restrictions(struct entry *entry, struct event_reader *reader)
{
    const char *restriction = string_field(reader->object, "ProgrammingRestriction");
    const uint64_t counters = read_counters(reader);

    if (needs_extra_msr(entry, reader))
        entry->event.obstacle = OBSTACLE_EXTRA_MSR;
    else if (restriction[0] != '\0' && strcasecmp(restriction, "None") != 0)
        entry->event.obstacle = OBSTACLE_UNKNOWN_RESTRICTION;
    else if ((uint32_t)counters == 0 || (entry->code == 0 && reader->tree->architecture == ARCHITECTURE_X86))
        move_to_general_counter(entry);
    else if (needs_pebs(entry, reader))
        entry->event.obstacle = OBSTACLE_PEBS;
    else if (number_field(reader, "TakenAlone") != 0)
        entry->event.obstacle = OBSTACLE_TAKEN_ALONE;
    else
        entry->event.barred_counters = (uint8_t)~counters;
}

/* What does not stop the sampler, but should be known before the counts are trusted. */
static const char *with_cautions(const char *description, struct event_reader *reader)
{
    const char *errata = string_field(reader->object, "Errata");
    struct text cautions = LOCAL_TEXT(TEXT_LINE_SIZE);

    if (number_field(reader, "Deprecated") != 0 && strcasestr(description, "deprecated") == NULL)
        text_add(&cautions, " [deprecated]");
    if (number_field(reader, "ELLC") != 0)
        text_add(&cautions, " [only on parts with eDRAM]");
    if (errata[0] != '\0' && !text_equal(errata, "null") && !text_equal(errata, "0") && !text_equal(errata, "NA"))
        text_add(&cautions, " [errata: %.100s]", errata);
    return cautions.length > 0 ? intern_format("%s%s", description, cautions.data) : description;
}

static void read_encoding(struct entry *entry, struct event_reader *reader)
{
    for (size_t i = 0; i < COUNT_OF(select_fields); i++) {
        uint64_t value = number_field(reader, select_fields[i].key);

        /* perf writes Intel's UMaskExt as a second byte of UMask. */
        if (select_fields[i].start == FIELD_UMASK && value <= UINT16_MAX) {
            entry->event.select |= value >> 8 << FIELD_UMASK_EXTENSION;
            value &= UINT8_MAX;
        }
        if (value >> select_fields[i].width != 0)
            entry->too_wide = select_fields[i].key;
        entry->event.select |= (value & ((UINT64_C(1) << select_fields[i].width) - 1)) << select_fields[i].start;
    }
    entry->code = number_field(reader, "EventCode");
    entry->umask = number_field(reader, "UMask");
    entry->extra_value = number_field(reader, "MSRValue");
    entry->wants_pebs =
        number_field(reader, "PEBS") == PEBS_ONLY || number_field(reader, "CollectPEBSRecord") == MUST_COLLECT_PEBS;
    entry->may_share_code = number_field(reader, "Deprecated") != 0 ||
                            strcasestr(entry->event.description, "alias") != NULL ||
                            json_object_get(reader->object, "EventCode") == NULL;
    read_restrictions(entry, reader);
    entry->event.description = with_cautions(entry->event.description, reader);
}

/* A name is typed as an option's value, and is stored in the log. Intel's longer ones all need an extra MSR. */
static bool is_fit_name(const struct entry *entry, struct event_reader *reader)
{
    const char *name = entry->event.name;
    size_t length = 0;

    while (name[length] > ' ' && name[length] <= '~')
        length++;
    return name[length] == '\0' && length > 0 &&
           (length < EVENT_NAME_SIZE || (length <= LONGEST_UNUSABLE_NAME && needs_extra_msr(entry, reader)));
}

static void add_entry(struct entry_set *set, struct event_reader *reader)
{
    struct entry entry = {
        .file = reader->file,
        .unit_name = string_field(reader->object, "Unit"),
        .event = {.name = reader->name, .description = string_field(reader->object, "BriefDescription")},
    };

    entry.unit = unit_of(entry.unit_name);
    if (entry.event.description[0] == '\0')
        entry.event.description = string_field(reader->object, "PublicDescription");
    if (entry.unit != UNIT_OUTSIDE_THE_CORE) {
        if (!is_fit_name(&entry, reader)) {
            tree_add_problem(reader->tree, PROBLEM_OMISSION,
                             "%s: '%.100s': a name is 1 to %d ASCII characters, without spaces", reader->file,
                             reader->name, EVENT_NAME_SIZE - 1);
            return;
        }
        check_spelling(reader);
        read_encoding(&entry, reader);
    }
    if (reader->failed)
        return;
    set->has_unit[entry.unit] = true;
    APPEND(set->entries, set->count, entry);
}

const char *in_lower_case(const char *name)
{
    char *copy = copy_string(name);

    for (char *next = copy; *next != '\0'; next++)
        *next = (char)tolower((unsigned char)*next);
    name = intern(copy);
    free(copy);
    return name;
}

/* What is inherited counts towards the limits as if it were written out. */
static bool admit_copy(const struct event_reader *reader, json_t *standard)
{
    size_t bytes = 0;

    for (void *field = json_object_iter(standard); field != NULL; field = json_object_iter_next(standard, field))
        bytes += strlen(json_object_iter_key(field)) + json_string_length(json_object_iter_value(field));
    return tree_grow(reader->tree, SIZE_VALUES, json_object_size(standard), reader->file) &&
           tree_grow(reader->tree, SIZE_BYTES, bytes, reader->file);
}

/* Fills in the fields that an ArchStdEvent inherits. False if it names nothing. */
static bool resolve_reference(struct event_reader *reader)
{
    const char *target = string_field(reader->object, "ArchStdEvent");
    json_t *found = json_object_get(reader->tree->standard, in_lower_case(target));

    if (found == NULL) {
        tree_add_problem(reader->tree, PROBLEM_FATAL,
                         "%s: %s: dangling reference: no common file defines this ArchStdEvent", reader->file, target);
        return false;
    }
    if (!admit_copy(reader, found))
        return false;

    /* It counts as failed, since its own problems were reported when it was read. */
    struct event_reader standard = {.tree = reader->tree, .object = found, .failed = true};

    reader->name = target;
    for (size_t i = 0; i < COUNT_OF(select_fields); i++) {
        const char *field = select_fields[i].key;

        if (json_object_get(reader->object, field) != NULL &&
            number_field(reader, field) != number_field(&standard, field))
            tree_add_problem(reader->tree, PROBLEM_FATAL,
                             "%s: %s: clashing codes: its %s is not that of the ArchStdEvent", reader->file, target,
                             field);
    }
    if (json_object_update_missing(reader->object, standard.object) != 0)
        out_of_memory();
    return true;
}

static void remember_standard(struct event_tree *tree, json_t *object)
{
    const char *name = string_field(object, json_object_get(object, "EventName") != NULL ? "EventName" : "MetricName");
    const char *key = in_lower_case(name);

    if (key[0] != '\0' && json_object_get(tree->standard, key) == NULL)
        json_put(tree->standard, key, json_incref(object));
}

static void read_object(struct entry_set *set, struct event_reader *reader, const json_t *events, size_t index)
{
    json_t *object = reader->object;

    if (!json_is_object(object)) {
        /* One complaint will do for a file of other data. */
        if (index == 0 || json_is_object(json_array_get(events, index - 1)))
            tree_add_problem(reader->tree, PROBLEM_FATAL, "%s: entry %zu is not an object", reader->file, index + 1);
        return;
    }
    if (json_object_get(object, "ArchStdEvent") != NULL && !resolve_reference(reader))
        return;
    if (set == &reader->tree->common)
        remember_standard(reader->tree, object);
    reader->name = json_string_value(json_object_get(object, "EventName"));
    if (reader->name != NULL)
        add_entry(set, reader);
    else if (json_object_get(object, "EventCode") != NULL || json_object_get(object, "EventName") != NULL)
        tree_add_problem(reader->tree, PROBLEM_FATAL, "%s: entry %zu has no EventName", reader->file, index + 1);
}

void tree_read_events(struct event_tree *tree, struct entry_set *set, const char *path)
{
    FILE *stream = tree_open(tree, path);
    json_error_t error;

    if (stream == NULL)
        return;
    if (!tree_admit_json(tree, stream, path)) {
        fclose(stream);
        return;
    }

    json_t *document = json_loadf(stream, 0, &error);

    fclose(stream);
    tree->file_count++;
    if (document == NULL) {
        tree_add_problem(tree, PROBLEM_FATAL, "%s:%d: not JSON: %s", path, error.line, error.text);
        return;
    }

    const json_t *events = json_is_array(document) ? document : json_object_get(document, "Events");

    json_append(tree->kept, document);
    if (!json_is_array(events) && json_object_get(document, "Metrics") == NULL &&
        !text_equal(basename(path), "metricgroups.json"))
        tree_add_problem(tree, PROBLEM_FATAL, "%s: neither an array of events nor an object with \"Events\"", path);
    for (size_t i = 0; i < json_array_size(events) && !tree->is_too_large; i++)
        read_object(set,
                    &(struct event_reader){.tree = tree, .file = path, .name = "", .object = json_array_get(events, i)},
                    events, i);
}
