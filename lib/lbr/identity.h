/* What one logical CPU says about itself, as raw values. */
#ifndef LIB_LBR_IDENTITY_H
#define LIB_LBR_IDENTITY_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/text.h"

/* The virtual LBR's signature; also the start of its brand string to Linux, and while it imitates a hypervisor. */
#define VIRTUAL_LBR_MARK "lbrlab-vLBR"

struct cpuid_leaf {
    uint32_t eax, ebx, ecx, edx;
};

/* A leaf that the CPU does not have is zero. */
struct cpu_identity {
    struct cpuid_leaf vendor;     /* leaf 0 */
    struct cpuid_leaf features;   /* 1 */
    struct cpuid_leaf extended;   /* 7 */
    struct cpuid_leaf perfmon;    /* 0xA */
    struct cpuid_leaf hybrid;     /* 0x1A */
    struct cpuid_leaf lbr;        /* 0x1C */
    struct cpuid_leaf hypervisor; /* 0x40000000 */
    char brand[49];               /* printable ASCII */
    bool has_perf_capabilities;   /* CPUID offers IA32_PERF_CAPABILITIES and reading it did not fault */
    uint64_t perf_capabilities;
};

enum { MAX_COUNTERS = 8 }; /* those past the eighth have their MSRs elsewhere */

enum origin {
    ORIGIN_BARE_METAL,
    ORIGIN_HYPERVISOR,
    ORIGIN_VIRTUAL_LBR,
};

/* "bare-metal" and so on, as logs and JSON spell them. */
extern const char *const origin_names[ORIGIN_VIRTUAL_LBR + 1];

enum hypervisor {
    HYPERVISOR_OTHER,
    HYPERVISOR_KVM,
    HYPERVISOR_XEN,
    HYPERVISOR_HYPER_V,
    HYPERVISOR_VMWARE,
    HYPERVISOR_TCG,
};

bool identity_is_intel(const struct cpu_identity *identity);
uint32_t identity_family(const struct cpu_identity *identity);
uint32_t identity_model(const struct cpu_identity *identity);
uint32_t identity_stepping(const struct cpu_identity *identity);
/* How many general counters it announces, up to MAX_COUNTERS. */
uint32_t identity_counters(const struct cpu_identity *identity);
enum origin identity_origin(const struct cpu_identity *identity);
/* By its signature, which the virtual LBR may have borrowed. */
enum hypervisor identity_hypervisor(const struct cpu_identity *identity);

/* Appends the vendor string, such as GenuineIntel. */
void identity_add_vendor(struct text *text, const struct cpu_identity *identity);
/* Appends "bare metal", "a hypervisor (KVMKVMKVM)" or "the virtual LBR". */
void identity_add_origin(struct text *text, const struct cpu_identity *identity);

#endif
