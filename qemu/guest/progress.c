#include "qemu/guest/progress.h"

#include "qemu/guest/core.h"
#include "qemu/guest/monitor.h"
#include "qemu/host/status.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SECOND_NS UINT64_C(1000000000)

/* A reader may see parts of two places, which does the message no harm. */
static _Atomic enum way last_way;
static _Atomic uint64_t last_address, instructions, traced;
static _Atomic uint8_t last_ring;

/* The rate is that since the older of these, which lie a second apart. */
static struct reading {
    uint64_t time, instructions;
} older, newer;

void progress_note_place(enum way way, uint64_t address, uint8_t ring)
{
    atomic_store_explicit(&last_way, way, memory_order_relaxed);
    atomic_store_explicit(&last_address, address, memory_order_relaxed);
    atomic_store_explicit(&last_ring, ring, memory_order_relaxed);
}

void progress_note_instructions(uint64_t count)
{
    atomic_store_explicit(&instructions, instructions + count, memory_order_relaxed);
}

void progress_note_traced(uint64_t count)
{
    progress_note_instructions(count);
    traced += count;
}

void progress_tick(void)
{
    const struct reading now = {.time = host_nanoseconds(), .instructions = instructions};

    if (now.time - newer.time < SECOND_NS)
        return;
    older = newer.time != 0 ? newer : now;
    newer = now;
}

/* In every mode the monitor calls the instruction pointer EIP or RIP. */
static void complain_of_free_run(void)
{
    const char *registers = monitor_registers(0);
    const char *address = strstr(registers, "IP=");
    const char *ring = strstr(registers, "CPL=");

    if (address == NULL || ring == NULL)
        return;
    complain("the guest was near 0x%llx in ring %c, %s", strtoull(address + strlen("IP="), NULL, 16),
             ring[strlen("CPL=")],
             strstr(registers, "HLT=1") != NULL ? "halted" : "running at QEMU's full speed, with nothing to record");
}

void progress_complain(void)
{
    const double seconds = (double)(host_nanoseconds() - older.time) / (double)SECOND_NS;

    if (last_way == WAY_FREE)
        complain_of_free_run();
    else if (last_way == WAY_HALTED)
        complain("the guest was at 0x%" PRIx64 " in ring %u, halted", (uint64_t)last_address, (unsigned)last_ring);
    else if (last_way != WAY_UNKNOWN)
        complain("the guest was at 0x%" PRIx64 " in ring %u, %s at %.0f instructions a second", (uint64_t)last_address,
                 (unsigned)last_ring, last_way == WAY_TRACED ? "traced by the plugin" : "followed step by step",
                 (double)(instructions - older.instructions) / seconds);
}

void progress_print(void)
{
    printf("traced-instructions %" PRIu64 "\n", (uint64_t)traced);
}
