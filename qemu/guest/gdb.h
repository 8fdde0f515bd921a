/*
 * The connection to QEMU's gdbstub. Commands queue up, and go out together when an answer is needed. If QEMU refuses
 * one, or has ended, these functions end the run.
 */
#ifndef QEMU_GUEST_GDB_H
#define QEMU_GUEST_GDB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void gdb_connect(int socket);

/* Call when the guest's own code begins to run. From then on the end of QEMU is put down to the guest. */
void gdb_note_guest_started(void);

/* Queues a command whose answer must be OK. */
__attribute__((format(printf, 1, 2))) void gdb_tell(const char *format, ...);

/* Queues a write to the guest's physical memory. */
void gdb_write(uint64_t address, const void *bytes, size_t size);

/* The answer lasts until the next call. */
__attribute__((format(printf, 1, 2))) const char *gdb_ask(const char *format, ...);

/* Steps (s) or continues (c) that thread, or with 0 all. gdb_stop() then waits for the reason of the next stop. */
void gdb_resume(char action, unsigned thread);
const char *gdb_stop(void);

/* False if, before the guest stops, there is something to read from the descriptor `other`. */
bool gdb_await_stop(int other);

/* Asks for a stop. Returns when QEMU has read the request. */
void gdb_interrupt(void);

/* Queues a command for QEMU's monitor, which must print nothing. */
__attribute__((format(printf, 1, 2))) void gdb_monitor(const char *format, ...);

/* Runs `info` in QEMU's monitor, for that core unless it is negative. The text lasts until the next call. */
const char *gdb_info(const char *subject, int core);

/* The number after `label` in a text of QEMU's. Ends the run, naming the label, if there is none. */
uint64_t gdb_number(const char *text, const char *label, int base);

/* Two digits for each of `size` bytes, which are at most 1024. The text lasts until the next call. */
const char *hex_encode(const void *bytes, size_t size);
void hex_decode(void *bytes, const char *text, size_t size);

#endif
