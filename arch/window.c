#include "arch/window.h"

#include "arch/memory.h"

enum { STACK_SIZE = 32 * 1024 };

/* No control register can have every bit set. */
#define NOT_STOPPED UINT32_MAX

/* In stubs.asm. */
void window_enter(void);

/* Shared with stubs.asm and the measured code. */
struct window current_window;

static struct idt_gate window_idt[VECTOR_COUNT];
static _Alignas(16) uint8_t ring0_stack[STACK_SIZE];

uint64_t window_stub(uint8_t vector)
{
    return memory_alias(trap_stubs + (size_t)vector * STUB_SIZE, false);
}

/* Every event gets a known stack, since measured code may have none, as just after SYSCALL. */
static void set_window_gate(uint8_t vector, uint64_t handler)
{
    const enum interrupt_stack stack = vector == VECTOR_NMI            ? STACK_NMI
                                       : vector == VECTOR_DOUBLE_FAULT ? STACK_DOUBLE_FAULT
                                                                       : STACK_EVENT;

    window_idt[vector] = interrupt_gate(handler, stack, vector == VECTOR_BREAKPOINT || vector >= FIRST_RING3_VECTOR);
}

void window_prepare(const struct window *window)
{
    current_window = *window;
    current_window.replaced_by_code = current_window.replaced_by_stub = NOT_STOPPED;
    current_window.ring0_stack = (uintptr_t)ring0_stack + sizeof ring0_stack;
    current_window.ring3_stack = memory_ring3_stack_top();
    for (size_t vector = 0; vector < VECTOR_COUNT; vector++)
        set_window_gate((uint8_t)vector, window_stub((uint8_t)vector));
    for (uint32_t i = 0; i < window->own_handler_count; i++)
        set_window_gate(window->own_handlers[i].vector, window->own_handlers[i].address);
}

void window_run_prepared(void)
{
    trap_run_to_event(window_enter, window_idt, current_window.on_event, current_window.context);
}

void window_run(const struct window *window)
{
    window_prepare(window);
    window_run_prepared();
}

uint32_t window_replaced_value(void)
{
    if (current_window.replaced_by_code != NOT_STOPPED)
        return current_window.replaced_by_code;
    return current_window.replaced_by_stub != NOT_STOPPED ? current_window.replaced_by_stub
                                                          : current_window.replaced_by_nmi;
}
