/* The LBR of each processor generation: all that CPUID and the capability MSR do not enumerate. */
#ifndef LIB_LBR_LAYOUT_H
#define LIB_LBR_LAYOUT_H

#include <stddef.h>
#include <stdint.h>

enum {
    LBR_MAX_DEPTH = 64,
    LAYOUT_NAME_SIZE = 24,
};

/* Values 1 to 7 are those of IA32_PERF_CAPABILITIES bits 5:0. */
enum lbr_format {
    FORMAT_NONE = 0,
    FORMAT_LINEAR = 1,
    FORMAT_EFFECTIVE = 2,
    FORMAT_MISPREDICT = 3,
    FORMAT_TSX = 4,
    FORMAT_INFO = 5,
    FORMAT_CYCLES_IN_TO = 6,
    FORMAT_LINEAR_INFO = 7,
    FORMAT_ARCHITECTURAL = 8,
};

/* Where a generation departs from the common rules. Code tests these, never a model number. */
enum lbr_trait {
    LBR_HAS_SELECT = 1 << 0,
    LBR_HAS_CALL_STACK = 1 << 1,
    LBR_SELECT_COUPLED = 1 << 2,       /* SELECT bit 6 also removes indirect calls and returns, bit 7 relative calls */
    LBR_SELECT_MAYBE_COUPLED = 1 << 3, /* Intel and Linux disagree on whether it does */
    LBR_BIT63_OPEN = 1 << 4,           /* reports format 1, but FROM bit 63 may be a mispredict flag */
    LBR_FUSION_MEASURED = 1 << 5,      /* recordings show that a fused pair's FROM is the Jcc */
    LBR_ZERO_JUMP_MEASURED = 1 << 6,   /* recordings show that a JMP to the next instruction is recorded */
    LBR_MAYBE_READ_ONLY = 1 << 7,      /* writes to TOS have been seen not to read back */
    ERRATUM_SKL186 = 1 << 8,           /* after a freeze the newest entry may be a copy of the one before */
    ERRATUM_BJ94 = 1 << 9,             /* after a freeze the newest FROM may be wrong */
    ERRATUM_HSD80 = 1 << 10,           /* call-stack mode records zero-length calls */
    ERRATUM_DOUBLED_ABORT = 1 << 11,   /* an abort may be recorded twice, the newer copy without its flag */
    ERRATUM_HSD83 = 1 << 12,           /* the addresses of a TSX abort may be wrong */
    ERRATUM_EARLY_NO_FREEZE = 1 << 13, /* freeze-on-PMI does not work on model 0x1C before stepping 10 */
    LBR_BIT63_LIKELY = 1 << 14,        /* with LBR_BIT63_OPEN: Linux takes it to be the flag */
    LBR_STRICT_DEBUGCTL = 1 << 15,     /* reserved bits of these three have been measured to raise #GP */
    LBR_STRICT_TOS = 1 << 16,
    LBR_STRICT_SELECT = 1 << 17,
    LBR_LINUX_NEHALEM_MAP = 1 << 18,
};

struct lbr_layout {
    char name[LAYOUT_NAME_SIZE];
    uint8_t models[10]; /* of family 6; ends at 0 */
    uint8_t depth;
    enum lbr_format format; /* what the generation is known to report */
    uint32_t from_msr;
    uint32_t to_msr;
    uint32_t traits; /* enum lbr_trait */
};

/* The model-specific layouts, for `layout=`. NULL past the last. */
const struct lbr_layout *layout_at(size_t index);
/* These return NULL if there is none. */
const struct lbr_layout *layout_by_name(const char *name);
const struct lbr_layout *layout_by_model(uint32_t model);

const struct lbr_layout *layout_architectural(void);

#endif
