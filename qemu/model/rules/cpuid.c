#include "qemu/model/rules/state.h"

#include <stdio.h>

#define LEAF_HYPERVISOR      UINT32_C(0x40000000)
#define LEAF_EXTENDED        UINT32_C(0x80000000)
#define LEAF_BRAND           UINT32_C(0x80000002)
#define LEAF1_ECX_OSXSAVE    (UINT32_C(1) << 27)
#define LEAF1_ECX_HYPERVISOR (UINT32_C(1) << 31)
#define LEAF7_EDX_HYBRID     (UINT32_C(1) << 15)

static const char own_signature[12] = "lbrlab-vLBR";

static uint32_t four_letters(const char *text)
{
    uint32_t value = 0;

    for (unsigned index = 0; index < 4; index++)
        value |= (uint32_t)(uint8_t)text[index] << (8 * index);
    return value;
}

static void answer_basic_leaf(const struct model *model, uint32_t leaf, uint32_t subleaf, struct model_cpuid *out)
{
    const struct identity *id = &model->part.id;
    const char *vendor = has_trait(model, TRAIT_AMD) ? "AuthenticAMD" : "GenuineIntel";

    switch (leaf) {
    case 0:
        *out = (struct model_cpuid){id->max_leaf, four_letters(vendor), four_letters(vendor + 8),
                                    four_letters(vendor + 4)};
        break;
    case 1:
        out->eax = id->signature;
        out->ecx = (out->ecx | LEAF1_ECX_PDCM) & (id->leaf1_ecx | LEAF1_ECX_OSXSAVE);
        if (!model->faults[FAULT_RECORDS_NOTHING])
            out->ecx |= LEAF1_ECX_HYPERVISOR;
        break;
    case 7:
        if (subleaf == 0)
            *out = (struct model_cpuid){.ebx = (out->ebx | LEAF7_EBX_RTM) & id->leaf7_ebx,
                                        .edx = (out->edx | LEAF7_EDX_HYBRID | LEAF7_EDX_ARCH_LBR) & id->leaf7_edx};
        else
            *out = (struct model_cpuid){0};
        break;
    case 0xA:
        *out = (struct model_cpuid){id->perfmon[0], id->perfmon[1], id->perfmon[2], id->perfmon[3]};
        break;
    case 0x1A:
        *out = (struct model_cpuid){.eax = id->core_type};
        break;
    case 0x1C:
        *out = (struct model_cpuid){id->arch_lbr[0], id->arch_lbr[1], id->arch_lbr[2], 0};
        break;
    default:
        /* Caches, topology and XSAVE state are the executor's; it has nothing true to say of later leaves. */
        if (leaf > 0xD)
            *out = (struct model_cpuid){0};
    }
}

static void answer_brand(const struct model *model, size_t piece, struct model_cpuid *out)
{
    char brand[48] = {0};
    const char *text = brand + 16 * piece;

    /* Under another's signature, this is what tells that the CPU is a model. */
    if (model_hypervisor_signature(model))
        snprintf(brand, sizeof brand, "%s %s", own_signature, model->part.name);
    else
        snprintf(brand, sizeof brand, "%s", model->part.brand);
    *out = (struct model_cpuid){four_letters(text), four_letters(text + 4), four_letters(text + 8),
                                four_letters(text + 12)};
}

void model_cpuid(const struct model *model, uint32_t leaf, uint32_t subleaf, struct model_cpuid *registers)
{
    const char *imitated = model_hypervisor_signature(model);
    const char *signature = imitated ? imitated : own_signature;
    const uint32_t max_leaf = model->part.id.max_leaf;

    if (leaf == LEAF_EXTENDED) {
        if (registers->eax < LEAF_BRAND + 2)
            registers->eax = LEAF_BRAND + 2;
    } else if (leaf >= LEAF_BRAND && leaf <= LEAF_BRAND + 2) {
        answer_brand(model, leaf - LEAF_BRAND, registers);
    } else if (leaf == LEAF_HYPERVISOR) {
        *registers = (struct model_cpuid){LEAF_HYPERVISOR, four_letters(signature), four_letters(signature + 4),
                                          four_letters(signature + 8)};
    } else if (leaf <= max_leaf) {
        answer_basic_leaf(model, leaf, subleaf, registers);
    } else if (leaf < LEAF_EXTENDED) {
        /* Past its last leaf an Intel part repeats that leaf, which punishes a guest that does not check. */
        *registers = (struct model_cpuid){0};
        if (!has_trait(model, TRAIT_AMD))
            answer_basic_leaf(model, max_leaf, subleaf, registers);
    }
}
