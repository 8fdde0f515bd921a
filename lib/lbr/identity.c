#include "lib/lbr/identity.h"

#include "lib/lbr/msr.h"

enum { SIGNATURE_SIZE = 13 };

struct signature {
    char text[SIGNATURE_SIZE];
};

const char *const origin_names[] = {
    [ORIGIN_BARE_METAL] = "bare-metal",
    [ORIGIN_HYPERVISOR] = "hypervisor",
    [ORIGIN_VIRTUAL_LBR] = "virtual-lbr",
};

/* Unpacks twelve characters. A hypervisor chooses them, so anything unprintable is replaced. */
static struct signature unpack_signature(uint32_t first, uint32_t second, uint32_t third)
{
    const uint32_t words[] = {first, second, third};
    struct signature signature = {""};

    for (size_t i = 0; i < SIGNATURE_SIZE - 1; i++) {
        const uint8_t byte = (uint8_t)(words[i / 4] >> (i % 4 * 8));

        signature.text[i] = (char)(byte == 0 || (byte >= ' ' && byte <= '~') ? byte : '?');
    }
    return signature;
}

static struct signature vendor_of(const struct cpu_identity *identity)
{
    return unpack_signature(identity->vendor.ebx, identity->vendor.edx, identity->vendor.ecx);
}

static struct signature hypervisor_of(const struct cpu_identity *identity)
{
    return unpack_signature(identity->hypervisor.ebx, identity->hypervisor.ecx, identity->hypervisor.edx);
}

bool identity_is_intel(const struct cpu_identity *identity)
{
    return text_equal(vendor_of(identity).text, "GenuineIntel");
}

uint32_t identity_family(const struct cpu_identity *identity)
{
    const uint32_t base = identity->features.eax >> 8 & 0xf;

    return base == 0xf ? base + (identity->features.eax >> 20 & 0xff) : base;
}

uint32_t identity_model(const struct cpu_identity *identity)
{
    const uint32_t base = identity->features.eax >> 4 & 0xf;

    return identity_family(identity) >= 6 ? base | (identity->features.eax >> 12 & 0xf0) : base;
}

uint32_t identity_stepping(const struct cpu_identity *identity)
{
    return identity->features.eax & 0xf;
}

uint32_t identity_counters(const struct cpu_identity *identity)
{
    const uint32_t count = identity->perfmon.eax >> 8 & 0xff;

    return count < MAX_COUNTERS ? count : MAX_COUNTERS;
}

enum origin identity_origin(const struct cpu_identity *identity)
{
    const struct signature hypervisor = hypervisor_of(identity);

    if (!(identity->features.ecx & BIT(31)))
        return ORIGIN_BARE_METAL;
    return text_equal(hypervisor.text, VIRTUAL_LBR_MARK) || text_starts_with(identity->brand, VIRTUAL_LBR_MARK)
               ? ORIGIN_VIRTUAL_LBR
               : ORIGIN_HYPERVISOR;
}

enum hypervisor identity_hypervisor(const struct cpu_identity *identity)
{
    static const char signatures[][SIGNATURE_SIZE] = {
        [HYPERVISOR_KVM] = "KVMKVMKVM",       [HYPERVISOR_XEN] = "XenVMMXenVMM", [HYPERVISOR_HYPER_V] = "Microsoft Hv",
        [HYPERVISOR_VMWARE] = "VMwareVMware", [HYPERVISOR_TCG] = "TCGTCGTCGTCG",
    };
    const struct signature hypervisor = hypervisor_of(identity);

    for (size_t known = 0; known < COUNT_OF(signatures); known++) {
        if (text_equal(hypervisor.text, signatures[known]))
            return (enum hypervisor)known;
    }
    return HYPERVISOR_OTHER;
}

void identity_add_vendor(struct text *text, const struct cpu_identity *identity)
{
    text_add(text, "%s", vendor_of(identity).text);
}

void identity_add_origin(struct text *text, const struct cpu_identity *identity)
{
    const struct signature hypervisor = hypervisor_of(identity);
    const enum origin origin = identity_origin(identity);

    if (origin == ORIGIN_BARE_METAL)
        text_add(text, "bare metal");
    else if (origin == ORIGIN_HYPERVISOR)
        text_add(text, "a hypervisor (%s)", hypervisor.text[0] != '\0' ? hypervisor.text : "unnamed");
    else if (identity_hypervisor(identity) != HYPERVISOR_OTHER)
        text_add(text, "the virtual LBR posing as %s", hypervisor.text);
    else
        text_add(text, "the virtual LBR");
}
