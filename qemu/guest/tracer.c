#include "qemu/guest/tracer.h"

#include "qemu/guest/apic.h"
#include "qemu/guest/breakpoints.h"
#include "qemu/guest/emulate.h"
#include "qemu/guest/linux_sites.h"
#include "qemu/guest/linux_shortcuts.h"
#include "qemu/guest/step.h"
#include "qemu/guest/transaction.h"
#include "qemu/host/launcher.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_CORES = 2,
    /* A stop of QEMU takes about as long as interpreting this many instructions. */
    STOP_COST = 10000,
    /* With this many breakpoints to search, QEMU is slower than the interpreter. */
    CROWDED = 128,
    MOST_CREDIT = 40 * STOP_COST,
    /* Each stop empties QEMU's translations, and a kernel's paths are long: it pays to reach the next trap ourselves.
     */
    LINUX_CREDIT = 30 * STOP_COST,
    /* The core may be waiting for another, or for the clock; neither runs while we interpret. */
    LONGEST_HOLD = 5000 * STOP_COST,
    /* How often a core that we interpret for long gets the chance to take a timer interrupt. */
    INTERRUPT_INTERVAL = 5 * STOP_COST,
    /* While timers are held, one step in so many still lets time pass. */
    TIMER_INTERVAL = 256,
};

struct tracer {
    struct guest guest;
    struct core cores[MAX_CORES];
    unsigned core_count;
    struct breakpoints breakpoints;
    const struct kernel_image *image;
    struct kernel_sites kernel;
    bool exits_wanted;
    bool connected, started;
};

/* While the model minds only ring 3, Linux's ring 0 can run unseen, since its ways out are known. */
static bool model_must_see(const struct tracer *tracer, const struct core *core, const struct instruction *instruction)
{
    return model_is_watching(core->model) && (!tracer->exits_wanted || ring_of(&core->registers) != 0 ||
                                              may_leave_ring_0(instruction) || model_watches_ring_0(core->model));
}

static bool needs_watching(const struct tracer *tracer, const struct core *core, const struct instruction *instruction)
{
    const bool pmi_is_due = core->raw_stack.awaited_handler != 0 && core->unsettled_steps > 0;

    return model_must_see(tracer, core, instruction) || pmi_is_due || apic_has_writes(core) || core->meter.in_handler ||
           core->transaction_depth > 0;
}

static bool awaits_stand_ins(const struct tracer *tracer)
{
    return tracer->kernel.stand_ins.count > 0 && !tracer->kernel.stand_ins.usable;
}

/* `core` has just been at a trapped instruction. */
static void update_kernel_sites(struct tracer *tracer, struct core *core)
{
    bool exits_wanted = false;

    for (unsigned number = 0; number < tracer->core_count; number++)
        exits_wanted |= model_is_watching(tracer->cores[number].model);
    exits_wanted &= tracer->kernel.exits.count > 0 && !tracer->guest.step_all;
    if (awaits_stand_ins(tracer))
        stand_ins_find_handlers(&tracer->kernel.stand_ins, core);
    else if (exits_wanted == tracer->exits_wanted)
        return;
    /* Only a WRMSR starts the model, so these are page tables that map the whole kernel. */
    if (exits_wanted)
        kernel_sites_prune(&tracer->kernel, core);
    tracer->exits_wanted = exits_wanted;
    kernel_sites_want(&tracer->kernel, &tracer->breakpoints, exits_wanted);
}

static void update_wanted_breakpoints(struct tracer *tracer)
{
    if (!tracer->guest.mappings_changed || tracer->image->kind != IMAGE_UEFI)
        return;
    tracer->guest.mappings_changed = false;
    tracer->breakpoints.wanted.count = 0;
    for (unsigned number = 0; number < tracer->core_count; number++)
        breakpoints_want(&tracer->breakpoints, &tracer->guest.memory, &tracer->cores[number].registers);
}

static void learn_site(struct tracer *tracer, const struct core *core)
{
    const uint64_t rip = core->registers.rip;
    const struct mapping *page = memory_translate(&tracer->guest.memory, &core->registers, rip);

    if (page && breakpoints_learn(&tracer->breakpoints, rip, page->physical + rip % PAGE_BYTES))
        tracer->guest.mappings_changed = true;
}

/*
 * Whether to keep a core that its model has no need to see. `credit` is how much more time that is worth, in
 * interpreted instructions.
 */
static bool worth_keeping(const struct tracer *tracer, const struct core *core, int64_t credit)
{
    if (credit > 0 && !tracer->guest.step_all)
        return true;
    return breakpoints_contain(&tracer->breakpoints, core->registers.rip);
}

static uint64_t interpret_some(struct core *core, const struct instruction *instruction, bool watched)
{
    if (core->guest->step_all)
        return 0;

    const uint64_t done = watched ? 0 : step_unwatched(core, STOP_COST);

    if (done > 0)
        return done;
    return step_may_interpret(core, instruction) && step_by_interpreter(core, instruction);
}

static bool is_at_doorbell(const struct tracer *tracer, const struct core *core)
{
    return core->registers.rip == LAUNCHER_DOORBELL && tracer->image->kind == IMAGE_UEFI;
}

static bool is_crowded(const struct tracer *tracer)
{
    return tracer->image->kind != IMAGE_LINUX && tracer->breakpoints.wanted.count >= CROWDED;
}

static int64_t credit_after_trap(const struct tracer *tracer)
{
    if (tracer->image->kind == IMAGE_LINUX)
        return awaits_stand_ins(tracer) ? LONGEST_HOLD : LINUX_CREDIT;
    return is_crowded(tracer) ? MOST_CREDIT : STOP_COST;
}

/* Keeps hold of a stopped core while its model needs to see it, and for as long after that as pays. */
static void follow(struct tracer *tracer, struct core *core)
{
    int64_t credit = 0;
    uint64_t since_step = 0;
    uint64_t since_trap = 0;
    unsigned steps = 0;
    struct last_tsc tsc = {0};

    core->unsettled_steps = core->deaf_steps = 0;
    core->after_sti = false;
    /* A kernel's loads of the IDT and debug registers are not stops. */
    if (tracer->image->kind != IMAGE_UEFI)
        core->system.known_selectors = 0;
    while (!is_at_doorbell(tracer, core) && !core->registers.outside_long_mode) {
        const struct instruction *instruction = core_instruction(core);

        if (core->transaction_depth > 0) {
            transaction_continue(core, instruction);
            continue;
        }
        if (tracer->image->kind == IMAGE_UEFI)
            apic_hasten_timer(core);
        if (apic_catch_up(core, instruction) || stand_ins_adopt(&tracer->kernel.stand_ins, core, instruction))
            continue;
        if (instruction->trap != TRAP_NONE && !step_meets_breakpoint(core)) {
            learn_site(tracer, core);
            emulate(core, instruction);
            update_wanted_breakpoints(tracer);
            update_kernel_sites(tracer, core);
            credit = credit_after_trap(tracer);
            since_trap = 0;
            continue;
        }

        const bool watched = needs_watching(tracer, core, instruction);

        if (!watched && !worth_keeping(tracer, core, credit))
            return;
        if (since_step >= INTERRUPT_INTERVAL && (core->registers.flags & FLAG_INTERRUPT))
            core->unsettled_steps = 1;

        const uint64_t done = interpret_some(core, instruction, watched);

        since_step += done;
        since_trap += done;
        if (done > 0) {
            const bool gains = is_crowded(tracer) && since_trap < LONGEST_HOLD;

            credit += gains ? (credit < MOST_CREDIT ? (int64_t)done : 0) : -(int64_t)done;
            continue;
        }
        if (tracer->image->kind == IMAGE_LINUX && !tracer->guest.step_all && shortcut_take(&tsc, core, instruction)) {
            credit -= STOP_COST / 10;
            continue;
        }
        core->needs_timers =
            instruction_sleeps(instruction) || since_step >= INTERRUPT_INTERVAL || ++steps % TIMER_INTERVAL == 0;
        /* A halted core may need another to wake it. */
        credit = instruction_sleeps(instruction) ? 0 : credit - STOP_COST;
        since_step = 0;
        if (!watched && !worth_keeping(tracer, core, credit))
            return;
        if (watched && apic_hold_back_ipi(core, instruction))
            step_past(core, instruction);
        else
            step_by_qemu(core, instruction, true);
    }
}

/* False if the guest is done. */
static bool answer_doorbell(struct tracer *tracer, struct core *core, struct ending *ending)
{
    const uint64_t *gpr = core->registers.gpr;

    if (gpr[RCX] == LAUNCHER_NOT_LOADED) {
        ending->status = STATUS_USAGE;
        snprintf(ending->reason, sizeof ending->reason, "the firmware would not load the image: EFI status 0x%" PRIx64,
                 gpr[RDX]);
        return false;
    }
    if (gpr[RCX] != LAUNCHER_STARTING) {
        snprintf(ending->reason, sizeof ending->reason, "the guest returned EFI status 0x%" PRIx64 " without a verdict",
                 gpr[RDX]);
        return false;
    }
    if (core->model)
        breakpoints_add_image(&tracer->breakpoints, &tracer->guest.memory, gpr[RDX], gpr[R8]);
    tracer->started = tracer->guest.mappings_changed = true;
    core->registers.rip = gpr[R11];
    core->registers_changed = true;
    return true;
}

static void learn_ram_layout(struct guest *guest)
{
    const uint64_t split = monitor_value(gdb_monitor(&guest->gdb, "info mtree"), "ram-above-4g @ram ");

    guest->memory.size_below_4g = split > 0 && split < guest->memory.size ? split : guest->memory.size;
}

static void start_kernel(struct tracer *tracer, struct core *core)
{
    if (core->model)
        kernel_sites_find(&tracer->kernel, tracer->image, core, !tracer->guest.step_all);
    kernel_sites_want(&tracer->kernel, &tracer->breakpoints, false);
    breakpoints_commit(&tracer->breakpoints, &tracer->guest.gdb);
    tracer->started = true;
}

static void run(struct tracer *tracer, struct ending *ending)
{
    struct gdb *gdb = &tracer->guest.gdb;
    struct core *core = &tracer->cores[0];

    learn_ram_layout(&tracer->guest);
    tracer->connected = true;
    gdb_tell(gdb, "Qqemu.PhyMemMode:1");
    if (tracer->image->kind == IMAGE_UEFI)
        gdb_tell(gdb, "Z1,%" PRIx64 ",1", LAUNCHER_DOORBELL);
    else
        start_kernel(tracer, core);
    for (;;) {
        stand_ins_insert(&tracer->kernel.stand_ins, &tracer->guest.memory);

        const unsigned number = core_resume_all(core);

        if (number >= tracer->core_count)
            gdb_fail(gdb, "a core that this CPU does not have ran into the virtual LBR");
        core = &tracer->cores[number];
        core_read_registers(core);
        stand_ins_remove(&tracer->kernel.stand_ins, core);
        if (core->registers.outside_long_mode)
            core_step(core, false);
        else if (core->model)
            follow(tracer, core);
        if (is_at_doorbell(tracer, core) && !answer_doorbell(tracer, core, ending))
            return;
        update_wanted_breakpoints(tracer);
        breakpoints_commit(&tracer->breakpoints, gdb);
    }
}

static void explain_failure(const struct tracer *tracer, struct ending *ending)
{
    const char *reason = tracer->guest.gdb.failure;

    if (!reason && tracer->started) {
        reason = "the guest reset or powered off the machine, or QEMU ended, without a verdict";
    } else if (!reason) {
        reason = "QEMU ended before the guest started";
        ending->status = tracer->connected ? STATUS_BROKEN : STATUS_USAGE;
    }
    snprintf(ending->reason, sizeof ending->reason, "%s", reason);
}

void tracer_run(const struct options *options, const struct machine *machine, struct ending *ending,
                struct pmi_cost *cost, struct access_report *accesses)
{
    static struct tracer tracer;

    tracer.image = machine->image;
    tracer.guest.holds_timers = machine->image->kind == IMAGE_LINUX;
    tracer.guest.accesses = options->strict || machine->image->kind != IMAGE_UEFI ? accesses : NULL;
    tracer.guest.gdb.socket = machine->debugger;
    if (!memory_open(&tracer.guest.memory, machine->ram, machine->ram_size))
        refuse("out of memory");
    tracer.guest.step_all = tracer.breakpoints.thorough = options->step_all;
    tracer.core_count = options->cpu ? model_core_count(options->cpu) : 1;
    for (unsigned number = 0; number < tracer.core_count; number++) {
        const struct model_options model = {options->cpu, options->faults.word, options->quirks.word, options->seed,
                                            number};
        struct core *core = &tracer.cores[number];

        core->guest = &tracer.guest;
        core->number = number;
        core->meter.cost = options->stats ? cost : NULL;
        if (options->cpu && !(core->model = model_create(&model)))
            refuse("out of memory");
    }
    ending->status = STATUS_BROKEN;
    if (setjmp(tracer.guest.gdb.on_failure) == 0)
        run(&tracer, ending);
    else
        explain_failure(&tracer, ending);
}
