/* QEMU's monitor, on a socket of its own. Unlike the debugger, it answers while the guest runs. */
#ifndef QEMU_GUEST_MONITOR_H
#define QEMU_GUEST_MONITOR_H

void monitor_connect(int socket);

/*
 * What `info registers` says of that core, until this thread's next call. Empty if QEMU has ended, or a signal came
 * first. While the core runs, RIP may be that of an earlier block.
 */
const char *monitor_registers(unsigned core);

#endif
