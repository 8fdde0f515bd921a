/* The PMU events that are compiled into the image. */
#ifndef LIB_EVENTS_SHIPPED_H
#define LIB_EVENTS_SHIPPED_H

#include "lib/lbr/identity.h"

/*
 * Finds an event of this CPU by name, in any letter case, or reads a raw code. `event_select` gets the bits of
 * IA32_PERFEVTSELx that choose it, without the ring, interrupt and enable bits. False, with the reason, if the CPU has
 * no such event or a general counter cannot count it.
 */
bool event_find(uint64_t *event_select, const struct cpu_identity *identity, const char *name, struct text *reason);

/* The names that event_find knows on this CPU, several to a line. */
void event_list(const struct line_sink *sink, const struct cpu_identity *identity);

#endif
