/* Where the guest is and how fast it goes, for the message of a time-out. The tracer's thread notes, and main's asks.
 */
#ifndef QEMU_GUEST_PROGRESS_H
#define QEMU_GUEST_PROGRESS_H

#include <stdint.h>

/* Who executes the guest's instructions. */
enum way { WAY_UNKNOWN, WAY_FREE, WAY_TRACED, WAY_FOLLOWED, WAY_HALTED };

void progress_note_place(enum way way, uint64_t address, uint8_t ring);
void progress_note_instructions(uint64_t count);
void progress_note_traced(uint64_t count);

/* Call several times a second. */
void progress_tick(void);

void progress_complain(void);

/* For --stats. */
void progress_print(void);

#endif
