#include "qemu/guest/interrupts.h"

#include "qemu/guest/guest.h"

enum { FIRST_X2APIC_MSR = 0x800, X2APIC_MSRS = 0x100 };

void interrupts_expect(struct interrupts *interrupts, enum expectation expectation)
{
    interrupts->steps_for_qemu = expectation == INTERRUPT_POSTPONED ? 0 : interrupts->blocked_steps + expectation;
}

void interrupts_note_delivery(struct interrupts *interrupts)
{
    *interrupts = (struct interrupts){0};
}

static bool may_release_interrupt(struct core *core, const struct instruction *instruction,
                                  const struct registers *before)
{
    if ((core->registers.flags & ~before->flags & FLAG_INTERRUPT) || instruction->kind == MODEL_IRET)
        return true;
    if (instruction->mnemonic == ZYDIS_MNEMONIC_WRMSR)
        return (uint32_t)before->gpr[RCX] - FIRST_X2APIC_MSR < X2APIC_MSRS;
    /* A store that misses RAM goes to a device, such as the APIC. */
    if (instruction->writes_memory)
        return memory_at(&core->guest->memory, before, operand_address(instruction, instruction->operands, before),
                         ACCESS_PEEK) == NULL;
    /* A move to CR8 or SS, for instance. */
    return instruction->mnemonic == ZYDIS_MNEMONIC_MOV && instruction->operands[0].kind == OPERAND_OTHER &&
           (before->flags & FLAG_INTERRUPT);
}

void interrupts_note_step(struct core *core, const struct instruction *instruction, const struct registers *before)
{
    struct interrupts *interrupts = &core->interrupts;

    if (interrupts->steps_for_qemu > 0)
        interrupts->steps_for_qemu--;
    if (interrupts->blocked_steps > 0)
        interrupts->blocked_steps--;
    interrupts->after_sti = instruction->mnemonic == ZYDIS_MNEMONIC_STI && !(before->flags & FLAG_INTERRUPT);
    if (interrupts->after_sti)
        interrupts->blocked_steps = 1 + model_interrupt_delay(core->model);
    if (model_is_watching(core->model) && apic_sends_ipi(core, instruction, before))
        interrupts->blocked_steps = model_ipi_delay(core->model);
    if (may_release_interrupt(core, instruction, before))
        interrupts_expect(interrupts, INTERRUPT_POSSIBLE);
}
