/* The QEMU process, and our ends of what connects us to it. */
#ifndef QEMU_HOST_MACHINE_H
#define QEMU_HOST_MACHINE_H

#include "qemu/host/kernel.h"
#include "qemu/plugin/trace.h"

#include <sys/types.h>

enum { SERIAL_BUFFER_BYTES = 1 << 20 };

struct machine {
    pid_t qemu;
    int serial;
    int exit_port; /* gives the low byte of what the guest writes to port 0xF4 */
    int debugger;  /* under KVM, QEMU's QMP monitor */
    int monitor;
    int plugin;
    struct trace *trace; /* NULL without the plugin */
    bool lacks_plugin;   /* though it was wanted */
    uint8_t *ram;
    size_t ram_size;
    const struct kernel_image *image;
};

/* Leaves the CPUs waiting for the debugger, unless under KVM. Refuses if something is missing. */
struct machine machine_start(const struct options *options, const struct kernel_image *image);

void machine_end(const struct machine *machine);

/*
 * disk.c. The boot volume: the launcher, and in the root the image and the user's files. Refuses files that are
 * unreadable or too large, and an image that is no x86-64 UEFI application.
 */
int disk_create(const struct options *options);

/* firmware.c. The ROM: the chosen file as it is or, given NULL, the system's OVMF. Refuses if there is none. */
int firmware_create(const char *chosen, bool for_kvm);

#endif
