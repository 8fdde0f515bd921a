#include "tools/lbrlab/profile/selection.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/lbrlab/common/safe_text.h"
#include "tools/lbrlab/profile/source.h"

enum {
    LONGEST_COMM = 15,
    MOST_LISTED = 12,
    /* The bits of a filter that name types of branch, rather than rings or fields of a record. */
    FILTER_TYPE_BITS = 2 * FILTER_CALL - FILTER_ANY,
};

struct stack_search {
    struct stack_source *source;
    bool found, has_cpu;
    bool *has_comm;      /* for each that was asked for */
    struct strings seen; /* the first few processes */
};

static bool in_ranges(const struct number_ranges *ranges, uint32_t number)
{
    for (size_t i = 0; i < ranges->count; i++) {
        if (number >= ranges->items[i].first && number <= ranges->items[i].last)
            return true;
    }
    return ranges->count == 0;
}

/* Linux cuts a name short, and the user may well give it whole. */
static bool names_thread(const char *name, const char *comm)
{
    return text_equal(name, comm) || (strlen(comm) == LONGEST_COMM && text_starts_with(name, comm));
}

static bool is_among_comms(const struct strings *comms, const char *comm)
{
    for (size_t i = 0; i < comms->count; i++) {
        if (names_thread(comms->items[i], comm))
            return true;
    }
    return false;
}

const char *thread_name_of(struct stack_source *source, const struct perf_stack *stack)
{
    if (source->facts.is_log)
        return intern(source->log.sampling.benches[source->facts.repeats[stack->repeat].bench].name);
    return process_table_name(&source->processes, stack->tid, stack->time);
}

bool selects_stack(struct stack_source *source, const struct perf_stack *stack)
{
    const struct selection *selection = &source->options.selection;

    return (source->facts.is_log || source->chosen_events[stack->event]) && in_ranges(&selection->pids, stack->pid) &&
           in_ranges(&selection->cpus, stack->cpu) &&
           (selection->comms.count == 0 || is_among_comms(&selection->comms, thread_name_of(source, stack)));
}

static bool names_object(const struct selection *selection, size_t dso, const struct object_file *object)
{
    const char *name = selection->dsos.items[dso], *path = object_path(object);

    return text_equal(name, object_name(object)) || text_equal(name, path) ||
           text_equal(selection->real_paths.items[dso], path);
}

bool selects_object(const struct selection *selection, const struct object_file *object)
{
    for (size_t i = 0; i < selection->dsos.count; i++) {
        if (names_object(selection, i, object))
            return true;
    }
    return selection->dsos.count == 0;
}

/* "cycles" also names "cycles:u" and "cpu_core/cycles/". */
static bool is_part_of_name(const char *wanted, const char *name)
{
    const size_t length = strlen(wanted);

    for (const char *part = name; *part != '\0'; part++) {
        if ((part == name || part[-1] == '/') && strncasecmp(part, wanted, length) == 0 &&
            strchr(":/,", part[length]) != NULL)
            return true;
    }
    return false;
}

/* 0 if the event will not do, and otherwise the more the better. */
static unsigned fitness_of(const struct selection *selection, const struct sampled_event *event, uint32_t index)
{
    char number[16];

    if (selection->event == NULL && selection->event_default == EVENTS_WITH_CALL_STACKS)
        return event->filter & FILTER_CALL_STACK ? 2 : 1;
    if (selection->event == NULL)
        return filter_keeps_every_branch(event->filter) ? 2 : 1;
    snprintf(number, sizeof number, "%u", index + 1);
    if (text_equal(selection->event, event->name) || text_equal(selection->event, number))
        return 2;
    return is_part_of_name(selection->event, event->name);
}

/* A generic event names its PMU in the upper half of its config, and only on a hybrid CPU. */
static uint32_t pmu_of(const struct perf_attribute *attribute)
{
    if (attribute->type != PERF_TYPE_HARDWARE && attribute->type != PERF_TYPE_HW_CACHE)
        return attribute->type;
    return attribute->config >> 32 != 0 ? (uint32_t)(attribute->config >> 32) : PERF_TYPE_RAW;
}

/* Two such events would count that part of the run twice. A software event follows every kind of core. */
static bool overlap(const struct perf_attribute *left, const struct perf_attribute *right)
{
    return (pmu_of(left) == pmu_of(right) || left->type == PERF_TYPE_SOFTWARE || right->type == PERF_TYPE_SOFTWARE) &&
           (!(left->excludes_user || right->excludes_user) || !(left->excludes_kernel || right->excludes_kernel));
}

/* Whether it counts what those already chosen do, but elsewhere: in the other ring, or on another kind of core. */
static bool completes(const struct stack_source *source, const struct perf_attribute *best,
                      const struct perf_attribute *other)
{
    for (uint32_t i = 0; i < source->perf.attribute_count; i++) {
        if (source->chosen_events[i] && overlap(&source->perf.attributes[i], other))
            return false;
    }
    return best->event.kind == other->event.kind &&
           (best->event.kind != EVENT_OTHER || (uint32_t)best->config == (uint32_t)other->config);
}

/* perf's sums take no heed of the event. */
static bool adds_to(const struct stack_source *source, const struct perf_attribute *best,
                    const struct perf_attribute *other)
{
    return other->event.stacks > 0 && ((best->event.filter ^ other->event.filter) & FILTER_TYPE_BITS) == 0 &&
           (source->facts.raw || completes(source, best, other));
}

/* Of those that have stacks, and were or were not chosen. */
static const char *list_events(const struct stack_source *source, bool chosen, bool with_numbers)
{
    const char *list = "";
    size_t count = 0;

    for (uint32_t i = 0; i < source->perf.attribute_count; i++) {
        const struct sampled_event *event = &source->perf.attributes[i].event;

        if (event->stacks == 0 || source->chosen_events[i] != chosen || ++count > MOST_LISTED)
            continue;
        list = intern_format("%s%s%s", list, list[0] != '\0' ? ", " : "", safe_text(event->name));
        if (with_numbers)
            list = intern_format("%s (number %u)", list, i + 1);
    }
    return count > MOST_LISTED ? intern_format("%s and %zu more", list, count - MOST_LISTED) : list;
}

static void take_facts_of_event(struct recording_facts *facts, const struct sampled_event *event)
{
    facts->event_kind = event->kind;
    facts->filter = event->filter;
    facts->call_stack = facts->filter & FILTER_CALL_STACK;
    facts->has_blocks = facts->raw || filter_keeps_every_branch(facts->filter);
}

static bool choose_events(struct stack_source *source, struct error *error)
{
    const struct selection *selection = &source->options.selection;
    const struct perf_attribute *attributes = source->perf.attributes, *best = NULL;
    const bool takes_all = selection->event == NULL && selection->event_default == EVENTS_ALL;
    unsigned best_fitness = 0;

    source->chosen_events = allocate(source->perf.attribute_count, sizeof *source->chosen_events);
    for (uint32_t i = 0; i < source->perf.attribute_count; i++) {
        if (attributes[i].event.stacks > 0 && fitness_of(selection, &attributes[i].event, i) > best_fitness) {
            best = &attributes[i];
            best_fitness = fitness_of(selection, &best->event, i);
        }
    }
    if (best == NULL)
        return error_add(error, "it has no branch stacks of an event '%s', only of %s", selection->event,
                         list_events(source, false, true));
    source->chosen_events[best - attributes] = true;
    for (uint32_t i = 0; i < source->perf.attribute_count; i++)
        source->chosen_events[i] |= takes_all || (fitness_of(selection, &attributes[i].event, i) == best_fitness &&
                                                  adds_to(source, best, &attributes[i]));
    take_facts_of_event(&source->facts, &best->event);
    source->facts.event = list_events(source, true, false);
    if (selection->event == NULL && list_events(source, false, true)[0] != '\0')
        strings_add_format(&source->facts.selection_notes, "only the stacks of %s are shown; --event picks those of %s",
                           source->facts.event, list_events(source, false, true));
    return true;
}

static bool take_event_of_log(struct stack_source *source, struct error *error)
{
    const struct selection *selection = &source->options.selection;
    const struct sampled_event event = event_of_session(&source->log.sampling.session);

    if (selection->comms.count + selection->pids.count + selection->cpus.count > 0)
        return error_add(error, "it is a log, but --comm, --pid and --cpu are for a perf.data; see --bench");
    take_facts_of_event(&source->facts, &event);
    source->facts.event = safe_text(event.name);
    return fitness_of(selection, &event, 0) > 0 ||
           error_add(error, "it has no branch stacks of an event '%s', only of %s", selection->event, event.name);
}

static void add_listed(struct error *error, const char *introduction, const struct strings *names)
{
    for (size_t i = 0; i < names->count; i++)
        error_add(error, "%s%s", i == 0 ? introduction : ", ", i < MOST_LISTED ? names->items[i] : "...");
}

static void list_once(struct strings *names, const char *name)
{
    if (names->count <= MOST_LISTED && strings_find(names, name) == names->count)
        strings_add(names, name);
}

static bool check_dso(const struct stack_source *source, size_t dso, struct error *error)
{
    const struct selection *selection = &source->options.selection;
    const char *name = selection->dsos.items[dso];
    struct strings similar = {0};
    bool found = names_object(selection, dso, NULL);

    for (size_t i = 0; i < source->store.objects.count; i++) {
        const struct object_file *object = key_map_item(&source->store.objects, i);

        found |= object->mapped && names_object(selection, dso, object);
        if (object->mapped && strcasestr(object_name(object), basename(name)) != NULL)
            list_once(&similar, object_name(object));
    }
    if (!found) {
        error_add(error, "no file called '%s' is mapped in it", name);
        add_listed(error, "; try ", &similar);
    }
    strings_clear(&similar);
    return found;
}

/* One is enough, since the two sides of a diff may have different names. */
static bool check_dsos(struct stack_source *source, struct error *error)
{
    const size_t count = source->options.selection.dsos.count;
    struct strings *notes = &source->facts.selection_notes;
    size_t missing = 0;

    for (size_t i = 0; i < count; i++) {
        struct error why = {0};

        if (check_dso(source, i, &why))
            continue;
        strings_add(notes, why.message);
        missing++;
    }
    return count == 0 || missing < count || error_add(error, "%s", notes->items[notes->count - count]);
}

static bool lies_in_selected_file(struct stack_source *source, const struct perf_stack *stack, uint64_t address)
{
    const struct address_space *space = process_table_find(&source->processes, stack->pid, stack->time);
    const struct object_mapping *mapping = process_table_mapping(&source->processes, space, address);

    return selects_object(&source->options.selection, mapping != NULL ? mapping->object : NULL);
}

static bool touches_selected_file(struct stack_source *source, const struct perf_stack *stack)
{
    bool touches = lies_in_selected_file(source, stack, stack->ip);

    for (size_t i = 0; i < stack->count && !touches; i++)
        touches = lies_in_selected_file(source, stack, stack->entries[i].from);
    return touches;
}

static void search_stack(void *context, const struct perf_stack *stack)
{
    struct stack_search *search = context;
    const struct strings *comms = &search->source->options.selection.comms;
    struct text process = LOCAL_TEXT(TEXT_LINE_SIZE);

    if (selects_stack(search->source, stack)) {
        search->found = search->found || touches_selected_file(search->source, stack);
        for (size_t i = 0; i < comms->count; i++)
            search->has_comm[i] |= names_thread(comms->items[i], thread_name_of(search->source, stack));
    }
    search->has_cpu |= stack->cpu != PERF_NO_CPU;
    if (search->found || search->seen.count > MOST_LISTED)
        return;
    text_add(&process, "%s (%d)", thread_name_of(search->source, stack), (int32_t)stack->pid);
    list_once(&search->seen, process.data);
}

static bool check_stacks(struct stack_source *source, struct error *error)
{
    const struct selection *selection = &source->options.selection;
    struct stack_search search = {.source = source};

    if (selection->comms.count + selection->pids.count + selection->cpus.count + selection->dsos.count == 0)
        return true;
    search.has_comm = allocate(selection->comms.count, sizeof *search.has_comm);
    source_visit(source, &(struct stack_receiver){.stack = search_stack, .context = &search}, NULL);
    if (selection->cpus.count > 0 && !search.has_cpu) {
        error_add(error, "its samples do not name their CPUs; record with perf record --sample-cpu, or with -a");
    } else if (!search.found) {
        error_add(error, "no branch stack in it fits the given --comm, --pid, --cpu and --dso");
        add_listed(error, "; its processes are ", &search.seen);
    }
    for (size_t i = 0; i < selection->comms.count; i++) {
        if (!search.has_comm[i])
            strings_add_format(&source->facts.selection_notes, "none of the samples shown is of a thread called '%s'",
                               selection->comms.items[i]);
    }
    free(search.has_comm);
    strings_clear(&search.seen);
    return search.found;
}

bool selection_apply(struct stack_source *source, struct error *error)
{
    source->facts.has_some_files = source->options.selection.dsos.count > 0;
    if (!check_dsos(source, error))
        return false;
    return source->facts.is_log ? take_event_of_log(source, error)
                                : choose_events(source, error) && check_stacks(source, error);
}
