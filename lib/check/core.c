#include "lib/check/core.h"

#include "lib/check/linux.h"

bool core_is_under_linux(const struct core_evidence *core)
{
    return core->under_linux.release[0] != '\0';
}

static enum core_finding cause_of_silence(const struct core_evidence *core, const struct lbr_caps *caps)
{
    /* Under a known hypervisor, a layout that is the model's own is not to blame. */
    const bool blames_layout = identity_hypervisor(&core->identity) == HYPERVISOR_OTHER ||
                               caps->layout != layout_by_model(identity_model(&core->identity));

    if (core->chosen_layout[0] != '\0' && blames_layout)
        return CORE_SILENT_AS_CHOSEN;
    return identity_origin(&core->identity) != ORIGIN_BARE_METAL ? CORE_SILENT_IN_GUEST : CORE_SILENT;
}

static enum core_finding finding_of(const struct core_evidence *core, enum caps_status status,
                                    const struct lbr_caps *caps)
{
    if (core->probe == PROBE_UNREACHABLE)
        return CORE_UNREACHABLE;
    if (core->probe == PROBE_CRASHED)
        return CORE_CRASHED;
    if (core->probe == PROBE_FRED)
        return CORE_USES_FRED;
    if (status != CAPS_OK)
        return CORE_OFFERS_NO_LBR;
    return core->probe == PROBE_RECORDS ? CORE_USABLE : cause_of_silence(core, caps);
}

void judge_image_core(struct core_judgement *judgement, const struct core_evidence *core)
{
    static const enum verdict verdicts[] = {
        [CORE_USABLE] = VERDICT_PASS,          [CORE_UNREACHABLE] = VERDICT_BROKEN,
        [CORE_CRASHED] = VERDICT_BROKEN,       [CORE_USES_FRED] = VERDICT_SKIP,
        [CORE_OFFERS_NO_LBR] = VERDICT_SKIP,   [CORE_SILENT_AS_CHOSEN] = VERDICT_SKIP,
        [CORE_SILENT_IN_GUEST] = VERDICT_SKIP, [CORE_SILENT] = VERDICT_FAIL,
    };
    struct text reason = text_over(judgement->reason, sizeof judgement->reason);
    const struct lbr_layout *chosen = layout_by_name(core->chosen_layout);
    const enum caps_status status = caps_from_identity(&judgement->caps, &core->identity, chosen);
    const enum core_finding finding = finding_of(core, status, &judgement->caps);

    judgement->verdict = verdicts[finding];
    if (judgement->verdict == VERDICT_SKIP && core->required) {
        judgement->verdict = VERDICT_FAIL;
        text_add(&reason, "required, but ");
    }
    explain_core_finding(&reason, finding, status, core, &judgement->caps);
}

void judge_core(struct core_judgement *judgement, const struct core_evidence *core)
{
    if (core_is_under_linux(core))
        judge_linux_core(judgement, core);
    else
        judge_image_core(judgement, core);
}
