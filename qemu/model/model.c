/* The lists of CPUs, faults and quirks, and making a model from their names. pipeline.c has the rest of model.h. */
#include "qemu/model/switches.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Innermost first. */
static const struct table {
    enum model_list list;
    const struct model_switch *rows;
} tables[] = {
    {.list = MODEL_QUIRKS, .rows = model_open_quirks},    {.list = MODEL_QUIRKS, .rows = model_erratum_quirks},
    {.list = MODEL_QUIRKS, .rows = model_machine_quirks}, {.list = MODEL_FAULTS, .rows = model_record_faults},
    {.list = MODEL_FAULTS, .rows = model_mode_faults},    {.list = MODEL_FAULTS, .rows = model_exit_faults},
    {.list = MODEL_FAULTS, .rows = model_xsave_faults},   {.list = MODEL_QUIRKS, .rows = model_hypervisor_quirks},
};

/* NULL past the end of the list. */
static const struct model_switch *switch_at(enum model_list list, size_t index)
{
    for (const struct table *table = tables; table < tables + COUNT_OF(tables); table++)
        for (const struct model_switch *row = table->rows; table->list == list && row->listing.name != NULL; row++)
            if (index-- == 0)
                return row;
    return NULL;
}

/* Likewise. */
static const struct cpu *cpu_at(enum model_list list, size_t index)
{
    for (const struct cpu *cpu = rule_cpus; cpu < rule_cpus + rule_cpu_count; cpu++)
        if ((list == MODEL_CPUS || (list == MODEL_GENERATIONS && !cpu->is_special)) && index-- == 0)
            return cpu;
    return NULL;
}

bool model_list(enum model_list list, size_t index, struct model_listing *listing)
{
    const struct cpu *cpu = cpu_at(list, index);
    const struct model_switch *row = switch_at(list, index);

    if (cpu != NULL)
        *listing = (struct model_listing){.name = cpu->name, .description = cpu->description};
    if (row != NULL)
        *listing = row->listing;
    return cpu != NULL || row != NULL;
}

int model_find(enum model_list list, const char *name)
{
    struct model_listing listing;

    for (size_t index = 0; model_list(list, index, &listing); index++)
        if (strcmp(listing.name, name) == 0)
            return (int)index;
    return -1;
}

static const struct model_switch *switch_named(enum model_list list, const char *name)
{
    return switch_at(list, (size_t)model_find(list, name));
}

static const struct cpu *cpu_named(const char *name)
{
    const int index = model_find(MODEL_CPUS, name);

    return index < 0 ? NULL : &rule_cpus[index];
}

unsigned model_core_count(const char *cpu)
{
    const struct cpu *row = cpu_named(cpu);

    if (row == NULL)
        return 0;
    return row->cores[0] != NULL ? MAX_CORES : 1;
}

/* The boot core of a hybrid goes by the hybrid's name. */
static struct cpu describe_core(const struct cpu *row, unsigned core)
{
    struct cpu cpu = row->cores[core] != NULL ? *cpu_named(row->cores[core]) : *row;

    if (core == 0)
        cpu.name = row->name;
    rule_complete(&cpu);
    return cpu;
}

static bool are_listed(enum model_list list, const char *const *names)
{
    for (; names != NULL && *names != NULL; names++)
        if (model_find(list, *names) < 0)
            return false;
    return true;
}

static bool is_asked_for(const struct model_switch *row, enum model_list list, const struct model_options *options)
{
    const char *const *names = list == MODEL_FAULTS ? options->faults : options->quirks;

    for (; names != NULL && *names != NULL; names++) {
        const struct model_switch *named = switch_named(list, *names);

        if (named == row || (named->implies != NULL && strcmp(named->implies, row->listing.name) == 0))
            return true;
    }
    return false;
}

static bool allows_name(const struct model_switch *row, const char *cpu)
{
    for (size_t index = 0; index < MOST_NAMED_CPUS && row->only_on[index] != NULL; index++)
        if (strcmp(row->only_on[index], cpu) == 0)
            return true;
    return row->only_on[0] == NULL;
}

static bool applies_to(const struct model_switch *row, const struct cpu *cpu)
{
    return allows_name(row, cpu->name) && (row->only_if == NULL || row->only_if(cpu)) &&
           (cpu->traits & row->only_with) == row->only_with && !(cpu->traits & row->not_with);
}

const char *model_fault_as_quirk(const char *cpu, const char *fault)
{
    const struct cpu core = describe_core(cpu_named(cpu), 0);
    const char *quirk = switch_named(MODEL_FAULTS, fault)->as_quirk;

    return quirk != NULL && applies_to(switch_named(MODEL_QUIRKS, quirk), &core) ? quirk : NULL;
}

static bool are_faults_there(const struct model_options *options)
{
    for (const char *const *names = options->faults; names != NULL && *names != NULL; names++)
        if (model_fault_as_quirk(options->cpu, *names) != NULL)
            return false;
    return true;
}

void model_say_so_in_brand(struct cpu *cpu)
{
    memset(cpu->brand, 0, sizeof cpu->brand);
    snprintf(cpu->brand, sizeof cpu->brand, "%s %s", MODEL_SIGNATURE, cpu->name);
}

static void turn_on(struct model *model, const struct model_switch *row, struct cpu *cpu)
{
    assert(model->switch_count < MOST_SWITCHES);
    model->switches[model->switch_count++] = row;
    model->minds_each_step |= row->retired != NULL;
    model->minds_exits |= row->exit != NULL || row->stopped_exit != NULL || row->exit_for[MODEL_EXIT_IO] != NULL;
    cpu->traits = (cpu->traits | row->adds_traits) & ~row->removes_traits;
    if (row->cpu != NULL)
        row->cpu(cpu);
    if (row->hypervisor != NULL)
        model_hypervisor_describe(row->hypervisor, cpu);
}

struct model *model_create(const struct model_options *options)
{
    if (options->core >= model_core_count(options->cpu) || !are_listed(MODEL_FAULTS, options->faults) ||
        !are_listed(MODEL_QUIRKS, options->quirks) || !are_faults_there(options))
        return NULL;

    struct cpu cpu = describe_core(cpu_named(options->cpu), options->core);
    struct model *model = calloc(1, sizeof *model);

    if (model == NULL)
        return NULL;
    if (options->says_so_in_brand)
        model_say_so_in_brand(&cpu);
    if (options->passes_on_xsaves && has_arch_lbr(&cpu))
        cpu.traits |= TRAIT_XSAVES;
    for (const struct table *table = tables; table < tables + COUNT_OF(tables); table++)
        for (const struct model_switch *row = table->rows; row->listing.name != NULL; row++)
            if (is_asked_for(row, table->list, options) && applies_to(row, &cpu))
                turn_on(model, row, &cpu);
    rule_reset(&model->state, &cpu, options->seed * MAX_CORES + options->core);
    model_schedule_first_disturbances(model);
    pipeline_update_settings(model);
    RUN_HOOKS(model, reset, model);
    return model;
}

void model_destroy(struct model *model)
{
    free(model);
}
