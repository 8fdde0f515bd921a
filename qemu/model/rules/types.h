/* What the model's callers and its rules both speak of. Callers include model.h. */
#ifndef QEMU_MODEL_RULES_TYPES_H
#define QEMU_MODEL_RULES_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct model_cpuid {
    uint32_t eax, ebx, ecx, edx;
};

enum model_access {
    MODEL_OK,
    MODEL_GP,        /* the instruction raises #GP(0) and changes nothing */
    MODEL_UNCLAIMED, /* not an LBR or PMU register on any CPU */
};

enum model_kind {
    /* Instructions. */
    MODEL_PLAIN, /* not a branch */
    MODEL_NOT_TAKEN,
    MODEL_COND,
    MODEL_REL_JMP,
    MODEL_IND_JMP,
    MODEL_REL_CALL,
    MODEL_IND_CALL,
    MODEL_RET,
    MODEL_FAR,     /* far JMP, CALL and RET */
    MODEL_SYSCALL, /* also SYSRET, SYSENTER and SYSEXIT */
    MODEL_IRET,
    MODEL_INT,    /* INT n and INT3 */
    MODEL_INT_01, /* CD 01 */
    MODEL_INT1,   /* F1 */
    /* Events: `from` is the instruction that faulted or was about to run. */
    MODEL_INTERRUPT,
    MODEL_FAULT,
    MODEL_DEBUG, /* #DB */
    MODEL_ABORT, /* of a transaction */
};

/* One instruction or event. The fields after `to_ring` may be left zero; most matter only to faults and quirks. */
struct model_step {
    enum model_kind kind;
    uint64_t from;
    uint64_t to;
    uint8_t length; /* of the instruction at `from`; a branch has displacement 0 if `to` is `from + length` */
    uint8_t from_ring;
    uint8_t to_ring;
    bool in_transaction;
    bool at_branch;       /* the instruction at `from` is a branch */
    bool at_string;       /* ... has a REP prefix */
    bool unfetchable;     /* ... cannot be fetched */
    bool after_halt;      /* ... follows a HLT, which this event ends */
    bool has_immediate;   /* ... is RET imm16 */
    bool is_nmi;          /* this interrupt came through vector 2 */
    uint8_t fused_length; /* of the CMP or TEST just before a conditional branch */
};

/* Instructions in a straight line. */
struct model_block {
    struct model_step last; /* plain, or a near branch */
    unsigned plain;         /* so many come before it */
};

/* The most that may run. At one place in it there may also be an event, and one of the branches may be far. */
struct model_stretch {
    uint64_t instructions;
    uint64_t branches; /* among them */
    bool in_ring_0;    /* it is sure to stay there */
};

struct model_saved_entry {
    uint64_t from, to, info;
};

struct model_lbr_component {
    uint64_t control, depth;
    struct model_saved_entry last_exception, entries[32];
};

/* An XSAVE area in the compacted format, with no extended component but that of the architectural LBR. */
struct model_xsave_area {
    uint8_t legacy[512];
    uint64_t state_bv, compaction_bv, reserved[6]; /* XSTATE_BV, XCOMP_BV and the rest of the header */
    struct model_lbr_component lbr;
};

enum model_signal {
    MODEL_NO_SIGNAL,
    MODEL_PMI,  /* deliver through the local APIC's LVTPC, and mask that entry */
    MODEL_NMI,  /* from elsewhere in the machine */
    MODEL_TICK, /* the firmware's timer interrupt */
};

#endif
