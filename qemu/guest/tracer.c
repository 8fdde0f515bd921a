/*
 * Who executes an instruction. While no model is watching, QEMU runs the guest freely, up to a breakpoint on a trapped
 * instruction: one that the model must answer, such as WRMSR, or that changes where the breakpoints belong. From there
 * the tracer follows that core, while the other waits. Each instruction goes to the first of these that can take it:
 *
 *  1. Inside a transaction, transaction.c.
 *  2. If it is trapped, emulate.c.
 *  3. A traced run, which takes many instructions with it.
 *  4. The interpreter, which declines whatever might fault, reach a device or meet an interrupt; or a shortcut.
 *  5. A traced run of single instructions, which can come nearer to a PMI than 3.
 *  6. A single step of QEMU, which can do anything, and is slow.
 *
 * The core must be followed while it is watched: while the model records or counts, or something that the tracer has
 * begun is unfinished. That alone is needed for the right result. How much longer it is followed, and when a traced run
 * pays, are matters of speed, which budget.h decides; --step-all does without the budget, and without 3 to 5.
 */
#include "qemu/guest/tracer.h"

#include "qemu/guest/guest.h"
#include "qemu/guest/monitor.h"
#include "qemu/guest/progress.h"
#include "qemu/guest/step.h"

#include <stdlib.h>

static const struct guest_kind *const kinds[] = {
    [IMAGE_UEFI] = &uefi_guest,
    [IMAGE_LINUX] = &linux_guest,
    [IMAGE_MULTIBOOT] = &multiboot_guest,
};

static bool is_watched(const struct core *core)
{
    const bool awaits_interrupt = core->apic.pmi_handler != 0 && core->interrupts.steps_for_qemu > 0;

    return model_is_watching(core->model) || awaits_interrupt || apic_has_writes(&core->apic) || core->meter.in_handler;
}

/* For a core that is not watched. A free run that began at a breakpoint would stop there at once. */
static bool should_release(const struct core *core, const struct budget *budget)
{
    const struct guest *guest = core->guest;

    return (guest->step_all || !budget_has_credit(budget)) &&
           !addresses_contain(&guest->breakpoints, core->registers.rip);
}

/* False if it is left to QEMU. Where nobody is watching, many instructions may follow it. */
static bool execute_here(struct core *core, const struct instruction *instruction, bool watched, struct budget *budget)
{
    const struct guest_kind *kind = core->guest->kind;
    uint64_t done = watched ? 0 : step_unwatched(core, STOP_COST);

    if (done == 0 && step_may_interpret(core, instruction) && step_by_interpreter(core, instruction))
        done = 1;
    if (done == 0 && kind->take_shortcut != NULL && kind->take_shortcut(core, instruction))
        done = 1;
    budget_note_interpreted(budget, done);
    return done > 0;
}

static enum traced_run traced_run_of(const struct core *core)
{
    if (core->guest->kind->holds_timers && ring_of(&core->registers) == 3)
        return TRACED_RUN_NEEDED;
    if (core->guest->tracing.has_traced_code)
        return TRACED_RUN_WARM;
    return core->guest->breakpoints.count >= MANY_BREAKPOINTS ? TRACED_RUN_COSTLY : TRACED_RUN_COLD;
}

static bool try_traced_run(struct core *core, enum block_size size, struct budget *budget)
{
    if (!budget_favours_tracing(budget, traced_run_of(core)) || !model_is_watching(core->model) ||
        apic_has_writes(&core->apic) || core->meter.in_handler || !traced_run_is_possible(core, size))
        return false;
    budget_note_traced_run(budget, traced_run(core, size));
    return true;
}

/* For an instruction that is not trapped. False, with nothing done, if the core is to run freely from here. */
static bool execute(struct core *core, const struct instruction *instruction, struct budget *budget)
{
    /* Only another core may be able to wake this one, and none runs while it is followed. */
    if (instruction_sleeps(instruction))
        core->meter.in_handler = false;

    const struct guest *guest = core->guest;
    const bool watched = is_watched(core);

    if (!watched && should_release(core, budget))
        return false;
    /* A timer that has waited so long must not come in a skid, or a period near the interval would sample its handler.
     */
    if (budget_is_time_for_interrupts(budget) && (core->registers.flags & FLAG_INTERRUPT) &&
        !model_is_skidding(core->model))
        interrupts_expect(&core->interrupts, INTERRUPT_POSSIBLE);
    if (!guest->step_all &&
        (try_traced_run(core, WHOLE_BLOCKS, budget) || execute_here(core, instruction, watched, budget) ||
         try_traced_run(core, SINGLE_INSTRUCTIONS, budget)))
        return true;

    const bool with_timers = budget_note_step(budget, instruction) || !guest->kind->holds_timers;

    if (!watched && should_release(core, budget))
        return false;
    step_by_qemu(core, instruction, with_timers ? STEP_WITH_INTERRUPTS : STEP_WITHOUT_TIMERS);
    return true;
}

static enum free_run free_run_of(const struct guest *guest)
{
    if (guest->kind->free_run != NULL)
        return guest->kind->free_run();
    return budget_free_run_with(guest->breakpoints.count, guest->tracing.has_traced_code);
}

static bool is_calling(const struct core *core)
{
    return core->guest->kind->answer_doorbell != NULL && core->registers.rip == core->guest->kind->doorbell;
}

/* Returns when the core is to run freely again. */
static void follow(struct core *core)
{
    const struct guest_kind *kind = core->guest->kind;
    struct budget budget = {.free_run = free_run_of(core->guest)};

    interrupts_note_delivery(&core->interrupts);
    while (!is_calling(core) && !core->registers.outside_long_mode) {
        const struct instruction *instruction = core_instruction(core);

        progress_note_place(instruction_sleeps(instruction) ? WAY_HALTED : WAY_FOLLOWED, core->registers.rip,
                            ring_of(&core->registers));
        if (transaction_is_open(&core->transaction)) {
            transaction_continue(core, instruction);
            continue;
        }
        if (kind->advances_timer)
            apic_advance_timer(core);
        if ((kind->prepare != NULL && kind->prepare(core, instruction)) || apic_make_due_write(core, instruction))
            continue;
        if (instruction->trap != TRAP_NONE && !step_meets_debug_breakpoint(core)) {
            if (step_fetch(core, instruction))
                kind->emulate(core, instruction);
            budget_note_trap(&budget, free_run_of(core->guest));
        } else if (!execute(core, instruction, &budget)) {
            return;
        }
    }
}

/* Returns the core that stopped. */
static struct core *run_freely(struct guest *guest, struct core *last)
{
    progress_note_place(WAY_FREE, 0, 0);
    traced_run_leave(&guest->tracing);
    breakpoints_commit(&guest->breakpoints);
    if (guest->kind->before_free_run != NULL)
        guest->kind->before_free_run(guest);

    const unsigned number = core_resume_all(last);

    if (number >= guest->core_count)
        end_run(STATUS_BROKEN, "a core that this CPU does not have ran into the virtual LBR");

    struct core *core = &guest->cores[number];

    core_read_registers(core);
    if (guest->kind->after_free_run != NULL)
        guest->kind->after_free_run(core);
    return core;
}

/* A machine with little RAM has none above 4 GiB. */
static void learn_ram_layout(struct guest *guest)
{
    const char *above = strstr(gdb_info("mtree", -1), "ram-above-4g @");
    const uint64_t split = above != NULL ? gdb_number(above, "ram-above-4g @ram ", 16) : 0;

    guest->memory.size_below_4g = split > 0 && split < guest->memory.size ? split : guest->memory.size;
}

/* QEMU keeps them over a stop from 10.2 on, and its previews call themselves 10.1. A wrong yes only costs time. */
static bool keeps_translations(void)
{
    char *end = NULL;
    const unsigned long major = strtoul(gdb_info("version", -1), &end, 10);

    return *end != '.' || major > 10 || (major == 10 && strtoul(end + 1, NULL, 10) > 0);
}

static void create_cores(struct guest *guest, const struct options *options)
{
    guest->core_count = options->cpu != NULL ? model_core_count(options->cpu) : 1;
    for (unsigned number = 0; number < guest->core_count; number++) {
        const struct model_options model = {.cpu = options->cpu,
                                            .faults = options->faults.word,
                                            .quirks = options->quirks.word,
                                            .seed = options->seed,
                                            .core = number,
                                            .says_so_in_brand = guest->image->kind == IMAGE_LINUX,
                                            .passes_on_xsaves = guest->kind->has_xsaves};
        struct core *core = &guest->cores[number];

        core->guest = guest;
        core->number = number;
        core->meter.is_on = options->stats;
        core->model = options->cpu != NULL ? allocated(model_create(&model)) : NULL;
    }
}

void tracer_run(const struct options *options, const struct machine *machine)
{
    static struct guest guest;

    guest.image = machine->image;
    guest.kind = kinds[machine->image->kind];
    guest.step_all = options->step_all;
    guest.reports_accesses = options->strict || guest.kind->reports_accesses;
    if (!memory_open(&guest.memory, machine->ram, machine->ram_size))
        refuse("out of memory");
    create_cores(&guest, options);
    guest.tracing = (struct tracing){.trace = machine->trace, .socket = machine->plugin};
    gdb_connect(machine->debugger);
    monitor_connect(machine->monitor);
    learn_ram_layout(&guest);
    if (machine->lacks_plugin)
        complain("this QEMU cannot load the plugin, so code runs slowly while it is recorded or counted");
    guest.keeps_translations = keeps_translations();
    guest.kind->start(&guest);
    for (struct core *core = &guest.cores[0];;) {
        core = run_freely(&guest, core);
        if (core->registers.outside_long_mode)
            core_step(core, STEP_WITHOUT_INTERRUPTS);
        else if (core->model != NULL)
            follow(core);
        if (is_calling(core))
            guest.kind->answer_doorbell(core);
    }
}
