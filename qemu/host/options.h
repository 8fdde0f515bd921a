/* The command line. */
#ifndef QEMU_HOST_OPTIONS_H
#define QEMU_HOST_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_REPEATS = 128,
    LEAST_MEMORY_MIB = 256,
    LONGEST_PASS_TEXT = 255,
};

/* Ended by NULL. */
struct words {
    const char *word[MAX_REPEATS + 1];
    size_t count;
};

struct options {
    const char *cpu; /* NULL for plain QEMU */
    struct words faults, quirks, files, qemu_arguments;
    int log; /* the descriptor of --log, or -1 */
    const char *initrd;
    const char *pass; /* output that means success */
    const char *qemu;
    const char *firmware; /* NULL: look for OVMF */
    uint64_t timeout;     /* seconds for the whole run; 0 for no limit */
    uint64_t idle;        /* seconds without output; 0 for no limit */
    uint64_t seed;
    uint64_t memory_mib;
    bool kvm; /* then `cpu` is NULL */
    bool step_all, stats, strict;
    const char *image;
    char *const *guest_arguments; /* ended by NULL */
};

/* Exits after --help, --version or a list, and refuses what is wrong. Creates the log file. */
void options_parse(struct options *options, int count, char *arguments[]);

#endif
