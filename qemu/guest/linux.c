/* Linux. Its code keeps its virtual addresses, so the sites are found once, and loads of CR3 and the like get none. */
#include "qemu/guest/linux.h"

#include "qemu/guest/emulate.h"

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

const struct guest_kind linux_guest = {
    .start = start,
    .emulate = emulate_and_update_sites,
    .free_run = free_run,
    .holds_timers = true,
    .reports_accesses = true,
    .before_free_run = patches_apply,
    .after_free_run = after_free_run,
    .prepare = patches_adopt_copy,
};
