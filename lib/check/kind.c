#include "lib/check/kind.h"

#define FAR .filter_type = MODE_FAR, .hardware_type = HARDWARE_TYPE_OTHER

/*
 * The hardware types are those of the SDM's "Last Branch Records". That the model-specific filter counts interrupts,
 * system calls and their returns as far is what Linux relies on (snb_lbr_sel_map); Intel does not say.
 */
static const struct kind_facts facts[TRANSFER_KIND_COUNT] = {
    [TRANSFER_COND] = {.name = "jcc", .truth = LBRLAB_COND, .filter_type = MODE_COND, .hardware_type = 0},
    [TRANSFER_IND_JUMP] = {.name = "ind jmp", .truth = LBRLAB_IND, .filter_type = MODE_IND_JUMP, .hardware_type = 1},
    [TRANSFER_JUMP] = {.name = "jmp", .truth = LBRLAB_UNCOND, .filter_type = MODE_JUMP, .hardware_type = 2},
    [TRANSFER_IND_CALL] = {.name = "ind call",
                           .truth = LBRLAB_IND_CALL,
                           .filter_type = MODE_IND_CALL,
                           .hardware_type = 3},
    [TRANSFER_CALL] = {.name = "call", .truth = LBRLAB_CALL, .filter_type = MODE_CALL, .hardware_type = 4},
    [TRANSFER_RET] = {.name = "ret", .truth = LBRLAB_RET, .filter_type = MODE_RET, .hardware_type = 5},
    [TRANSFER_FAR_JUMP] = {.name = "far jmp", .truth = LBRLAB_IND, FAR},
    [TRANSFER_FAR_CALL] = {.name = "far call", .truth = LBRLAB_IND_CALL, FAR},
    [TRANSFER_FAR_RET] = {.name = "far ret", .truth = LBRLAB_RET, FAR},
    [TRANSFER_INT] = {.name = "int", .truth = LBRLAB_INT, FAR},
    [TRANSFER_IRET] = {.name = "iret", .truth = LBRLAB_ERET, FAR},
    [TRANSFER_SYSCALL] = {.name = "syscall", .truth = LBRLAB_SYSCALL, FAR},
    [TRANSFER_SYSRET] = {.name = "sysret", .truth = LBRLAB_SYSRET, FAR},
    [TRANSFER_FAULT] = {.name = "fault", .truth = LBRLAB_IRQ, FAR},
    [TRANSFER_INTERRUPT] = {.name = "interrupt", .truth = LBRLAB_IRQ, FAR},
    [TRANSFER_PMI] = {.name = "pmi", .truth = LBRLAB_IRQ, FAR},
    [TRANSFER_DEBUG] = {.name = "#DB", .truth = LBRLAB_IRQ, FAR},
    [TRANSFER_INT1] = {.name = "int1", .truth = LBRLAB_INT, FAR},
    [TRANSFER_CD01] = {.name = "int", .truth = LBRLAB_INT, FAR},
    [TRANSFER_ABORT] = {.name = "abort", .truth = LBRLAB_ABORT, FAR},
    [TRANSFER_TSX_EDGE] = {.name = "tsx", .truth = LBRLAB_UNKNOWN, FAR},
};

const struct kind_facts *kind_facts(enum transfer_kind kind)
{
    return &facts[kind];
}
