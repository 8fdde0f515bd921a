#include "lib/lbr/layout.h"

#include "lib/lbr/msr.h"
#include "lib/text.h"

#define LOW  MSR_LBR_LOW_FROM, MSR_LBR_LOW_TO
#define HIGH MSR_LBR_HIGH_FROM, MSR_LBR_HIGH_TO

enum {
    STRICT_ATOM = LBR_STRICT_DEBUGCTL | LBR_STRICT_TOS,
    SANDY_BRIDGE = LBR_HAS_SELECT | LBR_STRICT_DEBUGCTL | LBR_STRICT_TOS | LBR_STRICT_SELECT,
    SMALL_CORE = LBR_HAS_SELECT | LBR_SELECT_MAYBE_COUPLED | LBR_BIT63_OPEN,
    NEHALEM = LBR_HAS_SELECT | LBR_SELECT_COUPLED | LBR_LINUX_NEHALEM_MAP,
    CALL_STACK = LBR_HAS_SELECT | LBR_HAS_CALL_STACK,
    HASWELL = CALL_STACK | ERRATUM_HSD80 | ERRATUM_HSD83 | ERRATUM_DOUBLED_ABORT,
    SKYLAKE = SANDY_BRIDGE | CALL_STACK | LBR_FUSION_MEASURED | LBR_ZERO_JUMP_MEASURED | ERRATUM_SKL186,
};

/* clang-format off */
static const struct lbr_layout layouts[] = {
    {"core2",         {0x0f, 0x16, 0x17, 0x1d},             4, FORMAT_EFFECTIVE,    LOW,  LBR_MAYBE_READ_ONLY | LBR_STRICT_DEBUGCTL},
    {"bonnell",       {0x1c, 0x26, 0x27, 0x35, 0x36},       8, FORMAT_LINEAR,       LOW,  STRICT_ATOM},
    {"silvermont",    {0x37, 0x4a, 0x4c, 0x4d, 0x5a, 0x5d}, 8, FORMAT_LINEAR,       LOW,  SMALL_CORE | STRICT_ATOM | LBR_LINUX_NEHALEM_MAP},
    {"knl",           {0x57, 0x85},                         8, FORMAT_LINEAR,       HIGH, SMALL_CORE | LBR_BIT63_LIKELY},
    {"goldmont",      {0x5c, 0x5f},                        32, FORMAT_CYCLES_IN_TO, HIGH, CALL_STACK},
    {"goldmont-plus", {0x7a},                              32, FORMAT_LINEAR_INFO,  HIGH, CALL_STACK},
    {"tremont",       {0x86, 0x96, 0x9c},                  32, FORMAT_LINEAR_INFO,  HIGH, CALL_STACK},
    {"nehalem",       {0x1a, 0x1e, 0x1f, 0x2e},            16, FORMAT_MISPREDICT,   HIGH, NEHALEM},
    {"westmere",      {0x25, 0x2c, 0x2f},                  16, FORMAT_MISPREDICT,   HIGH, NEHALEM | LBR_FUSION_MEASURED},
    {"sandy-bridge",  {0x2a, 0x2d},                        16, FORMAT_MISPREDICT,   HIGH, SANDY_BRIDGE | ERRATUM_BJ94},
    {"ivy-bridge",    {0x3a, 0x3e},                        16, FORMAT_MISPREDICT,   HIGH, SANDY_BRIDGE},
    {"haswell",       {0x3c, 0x3f, 0x45, 0x46},            16, FORMAT_TSX,          HIGH, HASWELL},
    {"broadwell",     {0x3d, 0x47, 0x4f, 0x56},            16, FORMAT_TSX,          HIGH, CALL_STACK | ERRATUM_HSD83},
    {"skylake",       {0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6},
                                                           32, FORMAT_INFO,         HIGH, SKYLAKE},
    {"cannon-lake",   {0x66, 0x67},                        32, FORMAT_INFO,         HIGH, CALL_STACK},
    {"ice-lake",      {0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7, 0xa8},
                                                           32, FORMAT_INFO,         HIGH, CALL_STACK},
    /* Intel gives Lakefield's depth and addresses, but not its filter. */
    {"lakefield",     {0x8a},                              32, FORMAT_INFO,         HIGH, 0},
};
/* clang-format on */

static const struct lbr_layout architectural = {
    .name = "architectural",
    .format = FORMAT_ARCHITECTURAL,
    .from_msr = MSR_ARCH_LBR_FROM,
    .to_msr = MSR_ARCH_LBR_TO,
};

const struct lbr_layout *layout_at(size_t index)
{
    return index < COUNT_OF(layouts) ? &layouts[index] : NULL;
}

const struct lbr_layout *layout_by_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (text_equal(layouts[i].name, name))
            return &layouts[i];
    }
    return NULL;
}

const struct lbr_layout *layout_by_model(uint32_t model)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        for (const uint8_t *listed = layouts[i].models; *listed != 0; listed++) {
            if (*listed == model)
                return &layouts[i];
        }
    }
    return NULL;
}

const struct lbr_layout *layout_architectural(void)
{
    return &architectural;
}
