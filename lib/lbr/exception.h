/* What is kept of an exception. The drivers fill these in, and the log stores them. */
#ifndef LIB_LBR_EXCEPTION_H
#define LIB_LBR_EXCEPTION_H

#include "lib/text.h"

enum {
    VECTOR_COUNT = 256,
    GENERAL_REGISTERS = 15,
    DUMPED_STACK_WORDS = 8,
};

/* An MSR access that raised #GP. */
struct msr_fault {
    bool happened;
    bool writing;
    uint32_t msr;
    uint64_t value; /* if writing */
};

/* Appends, for example, "WRMSR 0x1d9 raised #GP". */
void msr_fault_add_words(struct text *text, const struct msr_fault *fault);

/* The machine at an event that nothing planned. */
struct crash {
    bool happened;
    uint8_t vector;
    uint64_t error_code, rip, cs, rflags, rsp, cr2;
    uint64_t registers[GENERAL_REGISTERS]; /* rax rbx rcx rdx rsi rdi rbp r8 ... r15 */
    uint32_t stack_words;                  /* how many were readable */
    uint64_t stack[DUMPED_STACK_WORDS];
};

/* The registers and the top of the stack. */
void explain_crash(const struct line_sink *sink, const struct crash *crash);

#endif
