/* Lets measured code use x87, SSE, AVX and AVX-512, which the firmware may have left off. The CPU is borrowed. */
#ifndef ARCH_VECTOR_UNIT_H
#define ARCH_VECTOR_UNIT_H

#include "arch/cpu.h"

/* Saves the firmware's registers, and sets rounding and exception masks as a C program expects them. */
void vector_unit_take(const struct cpu *cpu);
/* Does nothing unless they are taken. */
void vector_unit_give_back(void);

#endif
