/* Telling a core's model what the plugin has listed. */
#ifndef QEMU_GUEST_REPLAY_H
#define QEMU_GUEST_REPLAY_H

#include "qemu/guest/core.h"
#include "qemu/plugin/trace.h"

/* Reports that part of the queue, but for its last block, of which it is not yet known where it went. */
void replay_blocks(struct core *core, struct trace *trace, uint32_t oldest, uint32_t end);

/*
 * Reports the newest block, and the event after it or inside it, if there was one. The core has come to RIP, and CS
 * is valid too; so is RSP, if a handler starts there. `ring` is that of the block. Returns whether QEMU has left the
 * block early, to start one of its instructions again.
 */
bool replay_newest(struct core *core, struct trace *trace, uint8_t ring, bool has_stopped);

#endif
