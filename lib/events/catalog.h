/* Tables of PMU events, and which of them a CPU has. */
#ifndef LIB_EVENTS_CATALOG_H
#define LIB_EVENTS_CATALOG_H

#include "lib/lbr/identity.h"

/* Where the fields of IA32_PERFEVTSELx start. */
enum event_field {
    FIELD_EVENT = 0,
    FIELD_UMASK = 8,
    FIELD_EDGE = 18,
    FIELD_ANY_THREAD = 21,
    FIELD_INVERT = 23,
    FIELD_THRESHOLD = 24,
    FIELD_IN_TRANSACTION = 32,
    FIELD_EQUAL = 36,
    FIELD_UMASK_EXTENSION = 40,
};

/* Why an event can be neither sampled nor counted. */
enum event_obstacle {
    OBSTACLE_NONE,
    OBSTACLE_EXTRA_MSR,
    OBSTACLE_FIXED_COUNTER,
    OBSTACLE_PEBS,
    OBSTACLE_TAKEN_ALONE,
    OBSTACLE_UNKNOWN_RESTRICTION,
};

struct event {
    const char *name;
    uint64_t select;
    enum event_obstacle obstacle;
    uint8_t barred_counters; /* a bit for each of the first eight general counters that cannot count it */
    const char *description; /* the image has none */
};

struct event_table {
    const char *name;
    bool common;           /* its events exist only where CPUID says so */
    uint32_t first, count; /* of the catalog's members */
};

enum {
    ANY_FAMILY = 0,
    CORE_TYPE_ATOM = 0x20,
    CORE_TYPE_CORE = 0x40,
};

/* A row of a mapfile, for one model. */
struct event_match {
    uint8_t family; /* ANY_FAMILY: every Intel CPU has the table, besides its own */
    uint8_t model;
    uint16_t steppings;    /* a bit for each */
    uint8_t core_type;     /* of CPUID leaf 0x1A, or 0 for any */
    uint32_t native_model; /* likewise */
    uint32_t table;
};

struct event_catalog {
    const struct event *events;
    const uint32_t *members; /* indices of events, since tables share them */
    const struct event_table *tables;
    const struct event_match *matches;
    uint32_t table_count, match_count;
    const struct event_catalog *next; /* asked for the names that this one lacks; may be NULL */
};

/* For an event that is not found. The shipped tables have little but the events about branches. */
#define CATALOG_ADVICE "give its raw code, or build the image with EVENTS="

/* perf's generic names. */
extern const struct event_catalog generic_events;
/* Those that are compiled into the image. */
extern const struct event_catalog *const image_events;

/* Of the rows that name a CPU, the first that fits it, or NULL. This looks at one catalog only. */
const struct event_match *catalog_match(const struct event_catalog *catalog, const struct cpu_identity *identity);

/*
 * Visits the events of the CPU's tables, the generic ones first. Of several with one name, only the first counts.
 * `exists` is false where CPUID denies the event.
 */
void catalog_visit(const struct event_catalog *catalog, const struct cpu_identity *identity,
                   void (*visit)(void *context, const struct event *event, bool exists), void *context);

/*
 * Finds an event of this CPU by name, in any letter case, or reads a raw code. `event_select` gets the bits of
 * IA32_PERFEVTSELx that choose it, without the ring, interrupt and enable bits. False, with the reason, if the CPU has
 * no such event or a general counter cannot count it.
 */
bool catalog_find(uint64_t *event_select, const struct event_catalog *catalog, const struct cpu_identity *identity,
                  const char *name, struct text *reason);
/* Those of the event that catalog_find finds. A raw code has none. */
uint8_t catalog_barred_counters(const struct event_catalog *catalog, const struct cpu_identity *identity,
                                const char *name);
/* Whether the name is a raw code, or that of an event of any CPU at all. */
bool catalog_knows(const struct event_catalog *catalog, const char *name);
/* The names that catalog_find knows on this CPU, several to a line. */
void catalog_list(const struct line_sink *sink, const struct event_catalog *catalog,
                  const struct cpu_identity *identity);

/* Completes "it ...". */
const char *event_obstacle_text(enum event_obstacle obstacle);

#endif
