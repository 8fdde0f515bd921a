/* Linux. Its code keeps its virtual addresses, so the sites are found once, and loads of CR3 and the like get none. */
#include "qemu/guest/linux.h"

#include "qemu/guest/emulate.h"
#include "qemu/guest/step.h"

/* How often one reading of the TSC is given out again. A loop that waits for it must see it move. */
enum { TSC_USES = 32 };

static void place_breakpoints(struct guest *guest)
{
    guest->breakpoints.count = 0;
    patches_list_breakpoints(&guest->breakpoints);
    addresses_append_all(&guest->breakpoints, &linux_unpatched_sites);
    addresses_sort(&guest->breakpoints);
}

static void start(struct guest *guest)
{
    if (guest->cores[0].model != NULL)
        linux_sites_find(&guest->cores[0]);
    place_breakpoints(guest);
    gdb_note_guest_started();
}

static void emulate_and_update_sites(struct core *core, const struct instruction *instruction)
{
    emulate(core, instruction);
    if (!patches_await_handlers())
        return;
    patches_find_handlers(core);
    place_breakpoints(core->guest);
}

static enum free_run free_run(void)
{
    return patches_await_handlers() ? FREE_RUN_SLOWEST : FREE_RUN_COLD;
}

static void after_free_run(struct core *core)
{
    patches_revert(core);
    core_forget_system_state(core);
}

/* Linux reads the TSC ten times in a PMI. Its clock all but stands still between two runs, so one step serves. */
static bool read_tsc_again(struct core *core, const struct instruction *instruction)
{
    static uint64_t low, high, run_count;
    static unsigned uses_left;
    uint64_t *gpr = core->registers.gpr;

    if (instruction->mnemonic != ZYDIS_MNEMONIC_RDTSC || ring_of(&core->registers) != 0 ||
        !step_may_interpret(core, instruction))
        return false;
    if (uses_left > 0 && run_count == core->guest->run_count) {
        uses_left--;
        gpr[RAX] = low;
        gpr[RDX] = high;
        step_past(core, instruction);
    } else if (step_by_qemu(core, instruction, STEP_WITHOUT_INTERRUPTS)) {
        low = gpr[RAX];
        high = gpr[RDX];
        run_count = core->guest->run_count;
        uses_left = TSC_USES;
    }
    return true;
}

const struct guest_kind linux_guest = {
    .start = start,
    .emulate = emulate_and_update_sites,
    .free_run = free_run,
    .holds_timers = true,
    .reports_accesses = true,
    .before_free_run = patches_apply,
    .after_free_run = after_free_run,
    .take_shortcut = read_tsc_again,
    .prepare = patches_adopt_copy,
};
