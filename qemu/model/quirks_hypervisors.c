/* The quirks that imitate a hypervisor: what it hides from CPUID, and the accesses that it answers itself. */
#include "qemu/model/rules/state.h"

#include <string.h>

enum {
    KVM_PERFMON_VERSION = 2,
    XEN_PERFMON_VERSION = 3,
};

static bool is_tcg(const struct model *model)
{
    return model->quirks[QUIRK_NO_LBR_TCG];
}

static bool is_kvm(const struct model *model)
{
    const bool *quirks = model->quirks;

    return quirks[QUIRK_KVM] || quirks[QUIRK_NO_LBR_KVM] || quirks[QUIRK_NO_LBR_KVM_IGNORE_MSRS] ||
           quirks[QUIRK_NO_LBR_KVM_HOST_PERF];
}

static bool is_xen(const struct model *model)
{
    const bool *quirks = model->quirks;

    return quirks[QUIRK_XEN] || quirks[QUIRK_NO_LBR_XEN_HIDDEN_FORMAT] || quirks[QUIRK_NO_LBR_XEN_UNKNOWN_MODEL];
}

const char *model_hypervisor_signature(const struct model *model)
{
    return is_tcg(model) ? "TCGTCGTCGTCG" : is_kvm(model) ? "KVMKVMKVM\0\0" : is_xen(model) ? "XenVMMXenVMM" : NULL;
}

static void limit_perfmon(struct model *model, unsigned version)
{
    uint32_t *leaf = model->part.id.perfmon;

    if (version == 0) {
        memset(leaf, 0, sizeof model->part.id.perfmon);
    } else if (perfmon_version(model) > version) {
        leaf[0] = (leaf[0] & ~UINT32_C(0xFF)) | version;
        leaf[2] = 0;
    }
}

void model_apply_hypervisor(struct model *model)
{
    const bool *quirks = model->quirks;
    struct part *part = &model->part;

    if (!model_hypervisor_signature(model))
        return;
    part->traits &= ~(uint32_t)TRAIT_SMM_FREEZE;
    /* None of them offers the architectural LBR. */
    part->id.leaf7_edx &= ~LEAF7_EDX_ARCH_LBR;
    memset(part->id.arch_lbr, 0, sizeof part->id.arch_lbr);
    if (is_arch(model) || is_tcg(model) || quirks[QUIRK_NO_LBR_KVM] || quirks[QUIRK_NO_LBR_KVM_IGNORE_MSRS])
        part->format = model->format = FORMAT_NONE;
    if (quirks[QUIRK_NO_LBR_XEN_UNKNOWN_MODEL])
        model->format = FORMAT_NONE;

    part->debugctl_mask &= DEBUGCTL_LBR | DEBUGCTL_BTF;
    if (is_kvm(model)) {
        limit_perfmon(model, KVM_PERFMON_VERSION);
        part->debugctl_mask |= model->format != FORMAT_NONE ? DEBUGCTL_FREEZE_LBR : 0;
    } else if (quirks[QUIRK_XEN]) {
        limit_perfmon(model, XEN_PERFMON_VERSION);
    } else {
        limit_perfmon(model, 0);
        part->id.leaf1_ecx &= ~LEAF1_ECX_PDCM;
    }
}

static enum model_access access_debugctl(struct model *model, const uint64_t *written)
{
    if (!written)
        return MODEL_UNCLAIMED;
    if (*written & ~(uint64_t)model->part.debugctl_mask)
        return MODEL_GP;
    if (model->format == FORMAT_NONE)
        return MODEL_OK;
    model->passes_through |= (*written & DEBUGCTL_LBR) != 0;
    return MODEL_UNCLAIMED;
}

enum model_access model_intercept(struct model *model, uint32_t msr, const uint64_t *written)
{
    const bool is_lbr_register = model_is_lbr_register(msr);

    if (is_tcg(model))
        return is_lbr_register || model_is_pmu_register(msr) ? MODEL_OK : MODEL_UNCLAIMED;
    if (!model_hypervisor_signature(model) || !is_lbr_register)
        return MODEL_UNCLAIMED;
    if (msr == MSR_DEBUGCTL)
        return access_debugctl(model, written);
    if (model->quirks[QUIRK_NO_LBR_KVM_IGNORE_MSRS])
        return MODEL_OK;
    if (is_kvm(model) && (msr == MSR_LER_FROM || msr == MSR_LER_TO))
        return written ? MODEL_GP : MODEL_OK;
    if (model->format == FORMAT_NONE)
        return MODEL_GP;
    if (!model->quirks[QUIRK_NO_LBR_KVM_HOST_PERF] && (!is_xen(model) || model->passes_through))
        return MODEL_UNCLAIMED;

    /* The part's own registers read zero and drop writes; others fault as ever. */
    uint64_t hidden = 0;

    return model_lbr_read(model, msr, &hidden);
}
