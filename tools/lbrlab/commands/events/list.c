#include "tools/lbrlab/commands/events/list.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/events/select.h"
#include "lib/lbr/layout.h"
#include "tools/lbrlab/common/key_map.h"
#include "tools/lbrlab/events/tree.h"
#include "tools/lbrlab/terminal/messages.h"

/* lib/events/build.mk names another file, with the user's tables too. */
#ifndef EVENT_TABLES
#define EVENT_TABLES "lib/events/tables/shipped.inc"
#endif
#define DESCRIBED(text) text
#include EVENT_TABLES

#define ID_PREFIX "GenuineIntel-"

enum {
    NAME_WIDTH = 36,
    CODE_WIDTH = 9,
};

/* The names of lbrlab-qemu that are no table's. */
static const struct {
    const char *name;
    struct event_match cpu;
} other_cpus[] = {
    {.name = "hybrid", .cpu = {.family = 6, .model = 0x97, .steppings = 1}},
    {.name = "unknown", .cpu = {.family = 6, .model = 0xff, .steppings = 1}},
};

const struct event_catalog *built_in_events(void)
{
    return EVENT_CATALOG;
}

static void print_event(const struct event *event)
{
    printf("  %-*s ", NAME_WIDTH, event->name);
    if (event->obstacle == OBSTACLE_NONE)
        printf("%-*s ", CODE_WIDTH, intern_format("r%04lx", event->select));
    else
        printf("%-*s [%s] ", CODE_WIDTH, "-", event_obstacle_text(event->obstacle));
    puts(safe_text(event->description));
}

static void print_tables(const struct event_catalog *catalog, bool common)
{
    for (uint32_t i = 0; i < catalog->table_count; i++) {
        const struct event_table *table = &catalog->tables[i];

        if (table->common != common)
            continue;
        printf("%s%s:\n", safe_text(table->name), common ? ", wherever CPUID announces them" : "");
        for (uint32_t j = 0; j < table->count; j++)
            print_event(&catalog->events[catalog->members[table->first + j]]);
    }
}

void list_all_events(const struct event_catalog *catalog)
{
    print_tables(&generic_events, true);
    for (; catalog != NULL; catalog = catalog->next) {
        print_tables(catalog, true);
        print_tables(catalog, false);
    }
}

/* The CPUID values of such a CPU. It announces the first architectural events, and none of the later ones. */
static struct cpu_identity identity_of(const struct event_match *cpu)
{
    const uint32_t family = cpu->family <= 0xf ? (uint32_t)cpu->family << 8 : 0xf00 | (cpu->family - 0xfU) << 20;
    const uint32_t model = (cpu->model & 0xfU) << 4 | (cpu->model & 0xf0U) << 12;
    struct cpu_identity identity = {
        .features.eax = family | model | (uint32_t)__builtin_ctz(cpu->steppings),
        .perfmon.eax = FIRST_LATER_ARCHITECTURAL << 24 | 0x0202,
        .hybrid.eax = (uint32_t)cpu->core_type << 24 | cpu->native_model,
    };

    memcpy(&identity.vendor.ebx, "Genu", 4);
    memcpy(&identity.vendor.edx, "ineI", 4);
    memcpy(&identity.vendor.ecx, "ntel", 4);
    return identity;
}

static bool read_id(struct event_match *cpu, const char *name)
{
    if (strncasecmp(name, ID_PREFIX, strlen(ID_PREFIX)) != 0)
        return false;

    char *end = NULL;
    const unsigned long family = strtoul(name + strlen(ID_PREFIX), &end, 10);
    const unsigned long model = end[0] == '-' && end[1] != '\0' ? strtoul(end + 1, &end, 16) : UINT32_MAX;
    const unsigned long stepping = end[0] == '-' && end[1] != '\0' ? strtoul(end + 1, &end, 16) : 0;

    if (*end != '\0' || family < 6 || family > UINT8_MAX || model > UINT8_MAX || stepping > 15)
        return false;
    *cpu = (struct event_match){
        .family = (uint8_t)family, .model = (uint8_t)model, .steppings = (uint16_t)(1U << stepping)};
    return true;
}

static bool find_cpu(struct event_match *cpu, const struct event_catalog *catalog, const char *name)
{
    const struct lbr_layout *layout = layout_by_name(name);

    for (; catalog != NULL; catalog = catalog->next) {
        for (uint32_t i = 0; i < catalog->match_count; i++) {
            *cpu = catalog->matches[i];
            if (cpu->family != ANY_FAMILY && strcasecmp(catalog->tables[cpu->table].name, name) == 0)
                return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(other_cpus); i++) {
        *cpu = other_cpus[i].cpu;
        if (text_equal(other_cpus[i].name, name))
            return true;
    }
    if (layout == NULL)
        return read_id(cpu, name);
    *cpu = (struct event_match){.family = 6, .model = layout->models[0], .steppings = 1};
    return true;
}

static _Noreturn void refuse_cpu(const struct event_catalog *catalog, const char *name)
{
    print_error("there are no events for a CPU '%s'. Give an id such as " ID_PREFIX "6-55-4, or one of these:", name);
    for (; catalog != NULL; catalog = catalog->next) {
        for (uint32_t i = 0; i < catalog->table_count; i++) {
            if (catalog->tables[i].name[0] != '(')
                fprintf(stderr, "  %s\n", safe_text(catalog->tables[i].name));
        }
    }
    end_command(EXIT_USAGE);
}

static bool is_hybrid(const struct event_catalog *catalog, const struct event_match *cpu)
{
    const struct cpu_identity identity = identity_of(cpu);

    for (; catalog != NULL; catalog = catalog->next) {
        const struct event_match *match = catalog_match(catalog, &identity);

        if (match != NULL && match->core_type != 0)
            return true;
    }
    return false;
}

/* The context is a map of the names so far. */
static void print_if_first(void *context, const struct event *event, bool exists)
{
    bool is_first;

    string_map_get(context, in_lower_case(event->name), &is_first);
    if (is_first && exists)
        print_event(event);
}

static void list_core(const struct event_catalog *catalog, struct event_match cpu, uint8_t core_type, const char *name)
{
    cpu.core_type = core_type;

    const struct cpu_identity identity = identity_of(&cpu);
    struct key_map names = STRING_MAP(const char *);

    printf("%s (" ID_PREFIX "%u-%X%s):\n", safe_text(name), cpu.family, cpu.model,
           core_type == CORE_TYPE_CORE   ? ", P-core"
           : core_type == CORE_TYPE_ATOM ? ", E-core"
                                         : "");
    catalog_visit(catalog, &identity, print_if_first, &names);
    key_map_clear(&names);
}

void list_events_of_cpu(const struct event_catalog *catalog, const char *name)
{
    struct event_match cpu;

    if (!find_cpu(&cpu, catalog, name))
        refuse_cpu(catalog, name);
    if (cpu.core_type == 0 && is_hybrid(catalog, &cpu)) {
        list_core(catalog, cpu, CORE_TYPE_CORE, name);
        list_core(catalog, cpu, CORE_TYPE_ATOM, name);
    } else {
        list_core(catalog, cpu, cpu.core_type, name);
    }
}
