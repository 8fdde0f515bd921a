/* What the user asked the image to do. */
#ifndef LIB_OPTIONS_OPTIONS_H
#define LIB_OPTIONS_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/lbr/layout.h"
#include "lib/options/key.h"
#include "lib/options/normalise.h"
#include "lib/sample/sample.h"

enum command {
    COMMAND_CHECK,
    COMMAND_INFO,
    COMMAND_LIST,
    COMMAND_SAMPLE,
    COMMAND_TRACE,
    COMMAND_COUNT,
};

static inline bool runs_benchmarks(enum command command)
{
    return command == COMMAND_SAMPLE || command == COMMAND_TRACE || command == COMMAND_COUNT;
}

enum core_choice {
    CORES_TYPES, /* the first core of each type */
    CORES_ALL,
    CORES_ONE,
};

struct core_option {
    enum core_choice choice;
    uint32_t number; /* with CORES_ONE */
};

enum serial_choice {
    SERIAL_AUTO, /* what ACPI declares, else the first COM port that answers */
    SERIAL_OFF,
    SERIAL_CONSOLE, /* through the firmware's text console */
    SERIAL_PORT,
    SERIAL_MMIO,
};

enum flow_choice {
    FLOW_AUTO, /* as ACPI declares */
    FLOW_OFF,
    FLOW_ON,
};

enum after_run {
    AFTER_PAUSE, /* return after a key or a time-out */
    AFTER_EXIT,
    AFTER_WAIT,
    AFTER_REBOOT,
    AFTER_POWEROFF,
};

enum { COM_PORT_COUNT = 4 };

struct serial_options {
    enum serial_choice choice;
    uint64_t address;
    uint32_t stride;   /* with SERIAL_MMIO: bytes from one register to the next */
    uint32_t clock_hz; /* 0: the PC's */
    uint32_t baud;     /* 0: keep the firmware's */
    enum flow_choice flow;
};

enum { LEAST_PERIOD = 32 }; /* as in Linux for Nehalem and Haswell (nhm_limit_period, hsw_limit_period) */

struct bench_names {
    uint32_t count; /* 0: the first built-in one */
    char names[MAX_BENCHES][BENCH_NAME_SIZE];
};

#define DEFAULT_EVENT "branches"

struct sampling_options {
    struct bench_names benches;
    char args[OPTION_LINE_MAX + 1]; /* for sweep.h; empty for none */
    char event[EVENT_NAME_SIZE];
    char events[OPTION_LINE_MAX + 1]; /* names with commas between; see options_events */
    uint32_t period;
    uint32_t jitter_percent;
    uint32_t samples; /* in each repeat; 0 for as many as one call gives */
    uint32_t warmups;
    uint32_t filter; /* enum branch_filter, as given */
    uint32_t ring;
    uint32_t timeout; /* seconds */
    uint32_t buffer_mib;
};

enum { PREFIXES_SIZE = 256 };

struct options {
    enum command command;
    char only[PREFIXES_SIZE];    /* lower-case prefixes with commas between; empty for every case */
    char require[PREFIXES_SIZE]; /* likewise: the cases that must not be skipped; empty for none */
    uint32_t repeats;            /* see options_repeats */
    uint32_t hold_seconds;
    const struct lbr_layout *layout; /* NULL: go by the model */
    uint64_t seed;
    uint32_t random; /* how many random programs */
    uint32_t sequences;
    struct core_option core;
    struct sampling_options sampling;

    struct serial_options serial;
    uint32_t pace_ms; /* silence after each line sent */
    uint32_t copies;
    bool save;
    enum after_run after;
};

extern const struct name_list command_names;
extern const struct key option_keys[];

struct options options_default(void);

const char *command_name(enum command command);

/* repeat=, or the command's own default. */
uint32_t options_repeats(const struct options *options);

/* Fills in the names of the events that the command is to count, and returns how many there are. */
uint32_t options_events(char names[MAX_EVENTS][EVENT_NAME_SIZE], const struct options *options);

/* Appends the settings in force, without the command, as they would be typed. */
void options_describe(struct text *text, const struct options *options);

/* The I/O address of COM1 for index 0, and so on. */
uint16_t com_port_address(size_t index);

#endif
