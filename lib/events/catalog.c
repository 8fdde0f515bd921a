#include "lib/events/catalog.h"

#include "lib/events/select.h"

enum { LIST_WIDTH = 64 };

/* The codes are those of the SDM's "Pre-defined Architectural Performance Events". */
static const struct event generics[] = {
    {.name = "branches", .select = 0x00c4, .description = "Branches retired, taken or not"},
    {.name = "branch-instructions", .select = 0x00c4, .description = "The same as branches"},
    {.name = "branch-misses", .select = 0x00c5, .description = "Mispredicted branches retired"},
    {.name = "cycles", .select = 0x003c, .description = "Core cycles, while not halted"},
    {.name = "cpu-cycles", .select = 0x003c, .description = "The same as cycles"},
    {.name = "instructions", .select = 0x00c0, .description = "Instructions retired"},
    {.name = "bus-cycles", .select = 0x013c, .description = "Cycles of the reference clock, while not halted"},
    {.name = "cache-references", .select = 0x4f2e, .description = "Requests to the last-level cache"},
    {.name = "cache-misses", .select = 0x412e, .description = "Requests that missed the last-level cache"},
};

const struct event_catalog generic_events = {
    .events = generics,
    .members = (const uint32_t[COUNT_OF(generics)]){0, 1, 2, 3, 4, 5, 6, 7, 8},
    .tables = &(const struct event_table){.name = "generic", .common = true, .count = COUNT_OF(generics)},
    .matches = &(const struct event_match){.family = ANY_FAMILY},
    .table_count = 1,
    .match_count = 1,
};

/* A walk through the events of every table that a CPU has, the generic ones first. */
struct walk {
    const struct cpu_identity *identity;
    const struct event_catalog *catalog, *next_catalog;
    const struct event_match *own; /* the row of `catalog` that names the CPU */
    uint32_t row, next_place;

    /* Where it stands. */
    const struct event_table *table;
    const uint32_t *member;
    const struct event *event;
};

const struct event_match *catalog_match(const struct event_catalog *catalog, const struct cpu_identity *identity)
{
    const uint32_t family = identity_family(identity);
    const uint32_t model = identity_model(identity);
    /* A hybrid model that runs without its small cores may leave the leaf empty. */
    const uint32_t core_type = identity->hybrid.eax >> 24 != 0 ? identity->hybrid.eax >> 24 : CORE_TYPE_CORE;
    const uint32_t native_model = identity->hybrid.eax & 0xffffff;
    const struct event_match *guess = NULL;

    for (uint32_t i = 0; i < catalog->match_count; i++) {
        const struct event_match *match = &catalog->matches[i];

        if (match->family == ANY_FAMILY || match->family != family || match->model != model ||
            !(match->steppings >> identity_stepping(identity) & 1) ||
            (match->core_type != 0 && match->core_type != core_type))
            continue;
        if (match->native_model == 0 || match->native_model == native_model)
            return match;
        if (native_model == 0 && guess == NULL)
            guess = match;
    }
    return guess;
}

static struct walk walk_begin(const struct event_catalog *catalog, const struct cpu_identity *identity)
{
    return (struct walk){.identity = identity, .catalog = &generic_events, .next_catalog = catalog};
}

/* False after the last event. */
static bool walk_on(struct walk *walk)
{
    for (;;) {
        for (; walk->row < walk->catalog->match_count; walk->row++, walk->next_place = 0) {
            const struct event_match *match = &walk->catalog->matches[walk->row];

            walk->table = &walk->catalog->tables[match->table];
            if ((match == walk->own || match->family == ANY_FAMILY) && walk->next_place < walk->table->count) {
                walk->member = &walk->catalog->members[walk->table->first + walk->next_place++];
                walk->event = &walk->catalog->events[*walk->member];
                return true;
            }
        }
        if (walk->next_catalog == NULL)
            return false;
        walk->catalog = walk->next_catalog;
        walk->next_catalog = walk->catalog->next;
        walk->own = catalog_match(walk->catalog, walk->identity);
        walk->row = 0;
    }
}

static int to_lower(char character)
{
    return character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character;
}

static bool is_same_name(const char *left, const char *right)
{
    for (; to_lower(*left) == to_lower(*right); left++, right++) {
        if (*left == '\0')
            return true;
    }
    return false;
}

/* All NULL if the name is not listed. */
static struct walk first_entry(const struct event_catalog *catalog, const struct cpu_identity *identity,
                               const char *name)
{
    for (struct walk walk = walk_begin(catalog, identity); walk_on(&walk);) {
        if (is_same_name(walk.event->name, name))
            return walk;
    }
    return (struct walk){0};
}

static bool is_listed(const struct event_catalog *catalog, const char *name)
{
    for (; catalog != NULL; catalog = catalog->next) {
        for (uint32_t i = 0; i < catalog->table_count; i++) {
            const struct event_table *table = &catalog->tables[i];

            for (uint32_t place = 0; place < table->count; place++) {
                if (is_same_name(catalog->events[catalog->members[table->first + place]].name, name))
                    return true;
            }
        }
    }
    return false;
}

bool catalog_knows(const struct event_catalog *catalog, const char *name)
{
    uint64_t raw = 0;

    return is_listed(&generic_events, name) || is_listed(catalog, name) || select_read_raw(&raw, name);
}

static bool has_counters(const struct cpu_identity *identity)
{
    return identity_is_intel(identity) && (identity->perfmon.eax & 0xff) != 0 && identity_counters(identity) != 0;
}

/* A hypervisor may announce fewer counters than the tables list. */
static bool has_counter_for(const struct event *event, const struct cpu_identity *identity)
{
    return (~(uint32_t)event->barred_counters & ((1U << identity_counters(identity)) - 1)) != 0;
}

static bool is_denied_by_cpuid(const struct walk *entry, const struct cpu_identity *identity)
{
    const int bit = select_architectural_bit(entry->event->select);

    if (bit == NOT_ARCHITECTURAL)
        return false;
    if ((uint32_t)bit >= identity->perfmon.eax >> 24)
        return entry->table->common;
    return (identity->perfmon.ebx >> bit & 1) && (entry->table->common || bit < FIRST_LATER_ARCHITECTURAL);
}

const char *event_obstacle_text(enum event_obstacle obstacle)
{
    switch (obstacle) {
    case OBSTACLE_EXTRA_MSR:
        return "needs an extra MSR, which lbrlab does not program";
    case OBSTACLE_FIXED_COUNTER:
        return "needs a fixed counter, and lbrlab gives its events to the general ones";
    case OBSTACLE_PEBS:
        return "works only with PEBS, which lbrlab does not use";
    case OBSTACLE_TAKEN_ALONE:
        return "must be counted alone, and lbrlab counts other events beside it";
    case OBSTACLE_UNKNOWN_RESTRICTION:
        return "has a programming restriction that lbrlab does not know";
    case OBSTACLE_NONE:
        break;
    }
    return "can be counted";
}

static bool accept_select(uint64_t *event_select, uint64_t select, const struct cpu_identity *identity,
                          const char *name, struct text *reason)
{
    const uint64_t unsupported = select & ~select_allowed_bits(identity);

    if (unsupported != 0)
        return REFUSE(reason, "the event '%s' sets bits 0x%lx, which choose no event on this CPU", name, unsupported);
    if ((select & 0xff) == 0)
        return REFUSE(reason, "the event '%s' has event code 0, which no general counter counts", name);
    *event_select = select;
    return true;
}

bool catalog_find(uint64_t *event_select, const struct event_catalog *catalog, const struct cpu_identity *identity,
                  const char *name, struct text *reason)
{
    const struct walk entry = first_entry(catalog, identity, name);
    uint64_t raw = 0;

    if (!has_counters(identity))
        return REFUSE(reason, "this CPU announces no Intel performance counters (CPUID leaf 0xA)");
    if (entry.event == NULL && select_read_raw(&raw, name))
        return accept_select(event_select, raw, identity, name, reason);
    if (entry.event == NULL)
        return REFUSE(reason, "this CPU has no event '%s' in the image's tables; " CATALOG_ADVICE, name);
    if (entry.event->obstacle != OBSTACLE_NONE)
        return REFUSE(reason, "the event '%s' %s", name, event_obstacle_text(entry.event->obstacle));
    if (is_denied_by_cpuid(&entry, identity))
        return REFUSE(reason, "CPUID leaf 0xA says that this CPU lacks the event '%s' (r%lx tries it all the same)",
                      name, entry.event->select);
    if (!has_counter_for(entry.event, identity))
        return REFUSE(reason, "the event '%s' needs a particular counter, and not one of the first %u", name,
                      identity_counters(identity));
    return accept_select(event_select, entry.event->select, identity, name, reason);
}

uint8_t catalog_barred_counters(const struct event_catalog *catalog, const struct cpu_identity *identity,
                                const char *name)
{
    const struct event *event = first_entry(catalog, identity, name).event;

    return event != NULL ? event->barred_counters : 0;
}

static bool exists(const struct walk *entry)
{
    return has_counters(entry->identity) && !is_denied_by_cpuid(entry, entry->identity);
}

void catalog_visit(const struct event_catalog *catalog, const struct cpu_identity *identity,
                   void (*visit)(void *context, const struct event *event, bool exists), void *context)
{
    for (struct walk walk = walk_begin(catalog, identity); walk_on(&walk);)
        visit(context, walk.event, exists(&walk));
}

void catalog_list(const struct line_sink *sink, const struct event_catalog *catalog,
                  const struct cpu_identity *identity)
{
    struct text line = LOCAL_TEXT(TEXT_LINE_SIZE);

    for (struct walk walk = walk_begin(catalog, identity); walk_on(&walk);) {
        const struct event *event = walk.event;

        if (event->obstacle != OBSTACLE_NONE || (event->select & ~select_allowed_bits(identity)) != 0 ||
            !exists(&walk) || !has_counter_for(event, identity) ||
            first_entry(catalog, identity, event->name).member != walk.member)
            continue;
        if (line.length != 0 && line.length + 1 + text_length(event->name) > LIST_WIDTH) {
            sink->put(sink->context, line.data);
            line.length = 0;
        }
        text_add(&line, "%s%s", line.length != 0 ? " " : "", event->name);
    }
    if (line.length != 0)
        sink->put(sink->context, line.data);
}
