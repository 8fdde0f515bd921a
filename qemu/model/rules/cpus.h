/* The real parts that the model imitates. */
#ifndef QEMU_MODEL_RULES_CPUS_H
#define QEMU_MODEL_RULES_CPUS_H

#include <stddef.h>
#include <stdint.h>

enum lbr_format {
    FORMAT_NONE,
    FORMAT_LIP,
    FORMAT_EIP,
    FORMAT_FLAGS,
    FORMAT_TSX_FLAGS,
    FORMAT_INFO,
    FORMAT_CYCLES_IN_TO,
    FORMAT_INFO_LIP,
    FORMAT_ARCH = 0x3F,
};

/* What sets a part apart, where no CPUID bit says so. The comments name the cores. */
enum trait {
    TRAIT_AMD = 1 << 0,
    TRAIT_LOW_ADDRESSES = 1 << 1,
    TRAIT_SMM_FREEZE = 1 << 2,
    TRAIT_FULL_WIDTH_WRITES = 1 << 3,
    TRAIT_SMI_COUNT = 1 << 4,
    TRAIT_WIDE_JUMP_FILTERS = 1 << 5, /* SELECT bits 6 and 7 also remove calls and returns */
    TRAIT_MEASURED_FAULTS = 1 << 6,   /* reserved bits of TOS and SELECT were seen to raise #GP */
    TRAIT_CORE2 = 1 << 7,
    TRAIT_BONNELL = 1 << 8,
    TRAIT_SILVERMONT = 1 << 9,
    TRAIT_KNL = 1 << 10,
    TRAIT_WESTMERE = 1 << 11,
    TRAIT_SANDY_BRIDGE = 1 << 12,
    TRAIT_HASWELL = 1 << 13,
    TRAIT_BROADWELL = 1 << 14,
    TRAIT_SKYLAKE = 1 << 15,
    TRAIT_UNLISTED_COUNTERS = 1 << 16, /* two general and one fixed more than CPUID, which lists what all cores have */
};

/* Which model-specific branch events the counters know. */
enum event_set {
    EVENTS_CORE2,
    EVENTS_NEHALEM,
    EVENTS_SILVERMONT,
    EVENTS_KNL,
    EVENTS_SANDY_BRIDGE,
    EVENTS_GRACEMONT,
    EVENTS_LION_COVE,
};

struct identity {
    uint32_t signature; /* leaf 1 EAX */
    uint32_t leaf1_ecx;
    uint32_t max_leaf;
    uint32_t leaf7_ebx;
    uint32_t leaf7_edx;
    uint32_t perfmon[4];  /* leaf 0xA */
    uint32_t arch_lbr[3]; /* leaf 0x1C */
    uint32_t core_type;   /* leaf 0x1A EAX */
};

struct part {
    const char *name;
    const char *brand;
    const char *description;
    struct identity id;
    enum lbr_format format; /* as reported */
    uint32_t depth;         /* the greatest */
    uint32_t select_mask;   /* 0 without MSR_LBR_SELECT */
    uint32_t debugctl_mask;
    enum event_set events;
    uint32_t traits;
    const char *second_core; /* the name of its part */
};

extern const struct part model_parts[];
extern const size_t model_part_count;

#endif
