#include "tools/witness/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "lib/lbr/perf_filter.h"

enum { BOTH_RINGS = FILTER_USER | FILTER_KERNEL };

/* The cases that need no privilege, and whose handlers Linux can stand in for. */
static const char runnable[] =
    "branch/,int/iret-alone,ring/int3,ring/fault/divide,ring/fault/privileged,ring/fault/page,ring/fault/at-,"
    "ring/fault/fetch,ring/syscall-and-sysret,stack/depth,stack/twice-depth,callstack/";

static const char tour[] = "filter/none";

static const struct variant {
    const char *name, *code;
    enum subject_kind kind;
    uint32_t filter;
} variants[] = {
    {"perf/any", tour, SUBJECT_ASSEMBLED, FILTER_USER | FILTER_ANY},
    {"perf/any-call", tour, SUBJECT_ASSEMBLED, FILTER_USER | FILTER_ANY_CALL},
    {"perf/any-ret", tour, SUBJECT_ASSEMBLED, FILTER_USER | FILTER_ANY_RET},
    {"perf/ind-call", tour, SUBJECT_ASSEMBLED, FILTER_USER | FILTER_IND_CALL},
    {"perf/call", tour, SUBJECT_ASSEMBLED, FILTER_USER | FILTER_CALL},
    {"perf/cond", tour, SUBJECT_ASSEMBLED, FILTER_USER | FILTER_COND},
    {"perf/ind-jump", tour, SUBJECT_ASSEMBLED, FILTER_USER | FILTER_IND_JUMP},
    {"perf/any-call-any-ret", tour, SUBJECT_ASSEMBLED, FILTER_USER | FILTER_ANY_CALL | FILTER_ANY_RET},
    {"perf/no-tx", tour, SUBJECT_ASSEMBLED, FILTER_USER | FILTER_ANY | FILTER_NO_TX},
    {"perf/in-tx", tour, SUBJECT_ASSEMBLED, FILTER_USER | FILTER_ANY | FILTER_IN_TX},
    {"perf/abort-tx", tour, SUBJECT_ASSEMBLED, FILTER_USER | FILTER_ABORT_TX},
    {"perf/both-rings", "stack/depth", SUBJECT_ASSEMBLED, BOTH_RINGS | FILTER_ANY},
    {"kernel/any", "ring/syscall-and-sysret", SUBJECT_KERNEL, FILTER_KERNEL | FILTER_ANY},
    {"kernel/any-call", "ring/syscall-and-sysret", SUBJECT_KERNEL, FILTER_KERNEL | FILTER_ANY_CALL},
    {"kernel/syscall", "ring/syscall-and-sysret", SUBJECT_KERNEL, BOTH_RINGS | FILTER_ANY_CALL},
    {"kernel/int", "int/n-and-iret", SUBJECT_KERNEL, BOTH_RINGS | FILTER_ANY_CALL},
    {"kernel/any-ret", "ring/syscall-and-sysret", SUBJECT_KERNEL, BOTH_RINGS | FILTER_ANY_RET},
    {"kernel/both-rings", "ring/syscall-and-sysret", SUBJECT_KERNEL, BOTH_RINGS | FILTER_ANY},
    {"linux/depth", NULL, SUBJECT_DEPTH, 0},
    {"linux/messages", NULL, SUBJECT_MESSAGES, 0},
};

/* A random program's seed picks one of these. */
static const uint32_t random_filters[] = {
    FILTER_ANY, FILTER_ANY_CALL, FILTER_ANY, FILTER_ANY_RET,  FILTER_ANY, FILTER_IND_CALL,
    FILTER_ANY, FILTER_COND,     FILTER_ANY, FILTER_IND_JUMP, FILTER_ANY, FILTER_CALL,
};

static bool has_prefix_in(const char *name, const char *list)
{
    for (const char *prefix = list; *prefix != '\0';) {
        const size_t length = strcspn(prefix, ",");

        if (length != 0 && strncmp(name, prefix, length) == 0)
            return true;
        prefix += length + (prefix[length] == ',');
    }
    return false;
}

static const struct assembled_case *case_named(const char *name)
{
    for (uint32_t i = 0; i < suite_case_count; i++) {
        if (strcmp(suite_cases[i].name, name) == 0)
            return &suite_cases[i];
    }
    abort();
}

static struct subject as_it_is(const struct assembled_case *assembled)
{
    struct subject subject = {
        .assembled = assembled,
        .filter = FILTER_USER | (assembled->mode & MODE_CALL_STACK ? FILTER_CALL_STACK : FILTER_ANY),
    };

    text_set(subject.name, sizeof subject.name, "%s", assembled->name);
    return subject;
}

struct subject catalog_probe(void)
{
    return as_it_is(case_named("branch/jump/near"));
}

/* False for a case that cannot run. */
static bool subject_at(struct subject *subject, uint32_t position, const struct selection *selection)
{
    if (position < suite_case_count) {
        *subject = as_it_is(&suite_cases[position]);
        return has_prefix_in(subject->name, runnable);
    }
    position -= suite_case_count;
    if (position < selection->random) {
        const uint64_t seed = selection->seed + position;

        *subject = (struct subject){.kind = SUBJECT_RANDOM, .seed = seed};
        subject->filter = FILTER_USER | random_filters[seed % COUNT_OF(random_filters)];
        text_set(subject->name, sizeof subject->name, "random/%lu", seed);
        return true;
    }

    const struct variant *variant = &variants[position - selection->random];

    *subject = (struct subject){.kind = variant->kind, .filter = variant->filter};
    subject->assembled = variant->code != NULL ? case_named(variant->code) : NULL;
    text_set(subject->name, sizeof subject->name, "%s", variant->name);
    return true;
}

bool catalog_next(struct subject *subject, uint32_t *position, const struct selection *selection)
{
    while (*position < suite_case_count + selection->random + COUNT_OF(variants)) {
        if (subject_at(subject, (*position)++, selection) &&
            (selection->only[0] == '\0' || has_prefix_in(subject->name, selection->only)))
            return true;
    }
    return false;
}

uint32_t catalog_count(const struct selection *selection)
{
    struct subject subject;
    uint32_t count = 0;

    for (uint32_t position = 0; catalog_next(&subject, &position, selection);)
        count++;
    return count;
}
