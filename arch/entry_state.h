/* What the firmware's control registers mean for borrowing the CPU. */
#ifndef ARCH_ENTRY_STATE_H
#define ARCH_ENTRY_STATE_H

#include <stdbool.h>
#include <stdint.h>

/* As the firmware left them. */
struct entry_state {
    uint64_t cr0, cr4, efer, apic_base;
};

struct borrow_plan {
    bool possible; /* false under FRED, which bypasses the IDT */
    uint32_t paging_levels;
    uint64_t cr4, efer; /* while borrowed */
};

struct borrow_plan plan_borrowing(uint64_t cr4, uint64_t efer, bool has_no_execute);

#endif
