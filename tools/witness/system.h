/* The Linux that we run on: its types of core, its log, and being its init. */
#ifndef TOOLS_WITNESS_SYSTEM_H
#define TOOLS_WITNESS_SYSTEM_H

#include "lib/check/core.h"

enum { MAX_CORE_TYPES = 3 };

/* One logical CPU that stands for its type. */
struct linux_core {
    uint32_t pmu;         /* as event_open takes it */
    uint32_t linux_depth; /* as sysfs gives it, or 0 */
    struct core_evidence evidence;
    struct core_judgement judgement;
};

/* Finds one core of each type among those that we may run on, and at least one. Sets only the number of `evidence`. */
uint32_t system_find_cores(struct linux_core cores[MAX_CORE_TYPES]);
bool system_move_to(const struct linux_core *core);
/* Adds the identity of the core that we are on, and the kernel's release. */
void system_identify(struct linux_core *core);

/* Sends the kernel's messages that contain `words` to `sink`. Returns their number, or -1 without permission. */
int system_find_messages(const char *words, const struct line_sink *sink);

bool system_is_init(void);
/* Mounts what we need, opens the console, and keeps the kernel's chatter off it. */
void system_start_as_init(void);
_Noreturn void system_power_off(void);

#endif
