/*
 * The LBR and PMU registers of one logical CPU, as a state machine. It knows nothing of QEMU or of instruction
 * encodings: the caller says what retired, and passes on CPUID, RDMSR, WRMSR and RDPMC. Link the C files of this
 * folder and of rules/.
 *
 * rules/ says what a correct CPU does. The faults and quirks in this folder wrap those rules; see switches.h.
 */
#ifndef QEMU_MODEL_MODEL_H
#define QEMU_MODEL_MODEL_H

#include "qemu/model/rules/types.h"

enum model_list {
    MODEL_CPUS,
    MODEL_FAULTS,
    MODEL_QUIRKS,
    MODEL_GENERATIONS, /* those of the CPUs that are one real Intel core each */
};

struct model_listing {
    const char *name;
    const char *cpu; /* for a fault or a quirk, a CPU that shows it; else NULL */
    const char *description;
};

/* Fills in entry `index` of a list; false past its end. */
bool model_list(enum model_list list, size_t index, struct model_listing *listing);

/* The entry's index, or -1. */
int model_find(enum model_list list, const char *name);

/* How many cores the CPU has; 0 for an unknown name. */
unsigned model_core_count(const char *cpu);

/* The quirk that a fault would be on this CPU, where no source forbids what it does; or NULL. Both names must be known.
 */
const char *model_fault_as_quirk(const char *cpu, const char *fault);

struct model_options {
    const char *cpu;
    const char *const *faults; /* names, ended by NULL; or NULL for none */
    const char *const *quirks; /* likewise */
    uint64_t seed;             /* the same seed and inputs give the same behaviour */
    unsigned core;
    bool says_so_in_brand; /* that it is a model, for a guest that passes on no other sign of it */
    bool passes_on_xsaves; /* and XRSTORS; only then does a CPU with architectural LBR offer them */
};

struct model;

/* A core just out of reset. NULL for an unknown name or core, for a fault that is a quirk there, or without memory. */
struct model *model_create(const struct model_options *options);
void model_destroy(struct model *model);

/*
 * On entry `registers` holds the answer of whatever executes the instructions (zeros will do). Identity, LBR and PMU
 * are replaced; other features are kept only if the real CPU has them too.
 */
void model_cpuid(const struct model *model, uint32_t leaf, uint32_t subleaf, struct model_cpuid *registers);

enum model_access model_rdmsr(struct model *model, uint32_t msr, uint64_t *value);
enum model_access model_wrmsr(struct model *model, uint32_t msr, uint64_t value);
enum model_access model_rdpmc(struct model *model, uint32_t counter, uint64_t *value);

/* How much of its area XSAVES or XRSTORS may touch, with this mask in EDX:EAX. 0 if the model does not offer them. */
size_t model_xsave_size(const struct model *model, uint64_t mask);

/*
 * `area` is a copy of that much of the guest's memory. The caller has checked the ring, the alignment, CR0 and CR4.
 * MODEL_UNCLAIMED, with nothing done, if the mask or the header names a component of XCR0, which the model lacks.
 */
enum model_access model_xsaves(struct model *model, uint64_t mask, struct model_xsave_area *area);
enum model_access model_xrstors(struct model *model, uint64_t mask, const struct model_xsave_area *area);

/* One instruction retired, or one event was delivered. Records, counts, and lets time pass. */
void model_retire(struct model *model, const struct model_step *step);

/* The same as model_retire() for each instruction in them. They are all in one ring, and make a quiet stretch. */
void model_retire_blocks(struct model *model, const struct model_block *blocks, size_t count);

/*
 * Whether the stretch is sure to raise no signal, and to need neither model_exit() nor model_interrupt_delay(). The
 * caller may then let it run first, and report it afterwards.
 */
bool model_is_quiet(const struct model *model, const struct model_stretch *stretch);

enum model_exit {
    MODEL_EXIT_CPUID,
    MODEL_EXIT_IO,
    MODEL_EXIT_HLT,
};

/*
 * Before model_retire(), for an instruction that a hypervisor would intercept. Matters only to some faults, one of
 * which strikes while the model is not watching; so which exits are reported then should not be a matter of chance.
 */
void model_exit(struct model *model, enum model_exit reason);

/* The guest ran, or was halted, for this long. Matters only to some faults, and to the quirk kvm. */
void model_pause(struct model *model, uint64_t nanoseconds);

/* Whether model_retire() could have any effect now. While false, the caller need not report anything. */
bool model_is_watching(const struct model *model);

/* Takes one interrupt that is due. Call after model_retire(), until there is none. */
enum model_signal model_take_signal(struct model *model);

/* For how many instructions the next IPI is under way. */
unsigned model_ipi_delay(struct model *model);

/* For how many instructions, after the one in STI's shadow, a pending interrupt still waits. */
unsigned model_interrupt_delay(struct model *model);

enum model_rtm {
    MODEL_RTM_ABSENT,
    MODEL_RTM_WORKS,
    MODEL_RTM_ALWAYS_ABORTS,
};

enum model_rtm model_rtm(const struct model *model);

#endif
