/* The host's half of launcher.asm. */
#ifndef QEMU_HOST_LAUNCHER_H
#define QEMU_HOST_LAUNCHER_H

#include <stdint.h>

#define LAUNCHER_DOORBELL UINT64_C(0xFEED0000)

/* In RCX at the doorbell. */
enum launcher_event {
    LAUNCHER_STARTING,   /* an image of R8 bytes at RDX */
    LAUNCHER_RETURNED,   /* with the status in RDX */
    LAUNCHER_NOT_LOADED, /* likewise */
};

enum {
    LAUNCHER_START_OF_OUTPUT = 2, /* on the serial port, where the firmware's chatter ends */
    LAUNCHER_PATH_UNITS = 508,
    LAUNCHER_OPTION_UNITS = 7680,
};

/* The last bytes of the launcher's file. */
struct launcher_parameters {
    uint16_t file_path[LAUNCHER_PATH_UNITS]; /* a device path: a file node and an end node */
    uint32_t options_size;
    uint32_t no_debugger; /* 1 if no debugger answers the doorbell */
    uint16_t options[LAUNCHER_OPTION_UNITS];
};

extern const uint8_t launcher_image[];
extern const uint64_t launcher_image_size;

#endif
