/*
 * Stands between lbrlab-qemu and its model, and writes a tape to the file in $TAPE. The build gives each function that
 * lbrlab-qemu calls the prefix taped_, so one that is new to model.h does not link until it is here too.
 */
#include "tests/mutants/tape/call.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TAPED(function) __typeof__(function) taped_##function

TAPED(model_create);
TAPED(model_cpuid);
TAPED(model_rdmsr);
TAPED(model_wrmsr);
TAPED(model_rdpmc);
TAPED(model_retire);
TAPED(model_retire_blocks);
TAPED(model_exit);
TAPED(model_pause);
TAPED(model_is_watching);
TAPED(model_take_signal);
TAPED(model_ipi_delay);
TAPED(model_interrupt_delay);
TAPED(model_rtm);
TAPED(model_xsave_size);
TAPED(model_xsaves);
TAPED(model_xrstors);
_Noreturn void taped__exit(int status);

static FILE *tape;
static struct models models;
static unsigned model_count;

/* The search is from the newest, which may lie where a destroyed one did. */
static struct call record(const struct model *model, struct call call)
{
    static struct call last;

    call.model = model_count - 1;
    while (model != NULL && models.made[call.model] != model)
        call.model--;
    call_make(&models, &call);
    /* Much of a tape would be this question, asked again with nothing in between. */
    if (call.function != CALL_IS_WATCHING || last.function != CALL_IS_WATCHING || call.model != last.model)
        fwrite(&call, sizeof call, 1, tape);
    last = call;
    return call;
}

struct model *taped_model_create(const struct model_options *options)
{
    const char *path = getenv("TAPE");

    if (path == NULL || model_count == MOST_MODELS)
        errx(2, "a tape needs a file in TAPE, and holds at most %d models", MOST_MODELS);
    if (tape == NULL && (tape = fopen(path, "we")) == NULL)
        err(2, "%s", path);
    models.cpu = options->cpu;
    model_count++;
    record(NULL, (struct call){.function = CALL_CREATE,
                               .number = options->core,
                               .value = options->seed,
                               .passes_on_xsaves = options->passes_on_xsaves});
    return models.made[model_count - 1];
}

void taped_model_cpuid(const struct model *model, uint32_t leaf, uint32_t subleaf, struct model_cpuid *registers)
{
    const struct call call = {.function = CALL_CPUID, .number = leaf, .value = subleaf, .before.registers = *registers};

    *registers = record(model, call).after.registers;
}

static enum model_access record_read(struct model *model, enum function function, uint32_t number, uint64_t *value)
{
    const struct call call = record(model, (struct call){.function = function, .number = number});

    *value = call.after.value;
    return (enum model_access)call.result;
}

enum model_access taped_model_rdmsr(struct model *model, uint32_t msr, uint64_t *value)
{
    return record_read(model, CALL_RDMSR, msr, value);
}

enum model_access taped_model_rdpmc(struct model *model, uint32_t counter, uint64_t *value)
{
    return record_read(model, CALL_RDPMC, counter, value);
}

enum model_access taped_model_wrmsr(struct model *model, uint32_t msr, uint64_t value)
{
    return (enum model_access)record(model, (struct call){.function = CALL_WRMSR, .number = msr, .value = value})
        .result;
}

void taped_model_retire(struct model *model, const struct model_step *step)
{
    record(model, (struct call){.function = CALL_RETIRE, .step = *step});
}

void taped_model_retire_blocks(struct model *model, const struct model_block *blocks, size_t count)
{
    for (const struct model_block *block = blocks; block < blocks + count; block++) {
        const uint8_t ring = block->last.from_ring;

        for (unsigned index = 0; index < block->plain; index++)
            taped_model_retire(model, &(struct model_step){.from_ring = ring, .to_ring = ring});
        taped_model_retire(model, &block->last);
    }
}

void taped_model_exit(struct model *model, enum model_exit reason)
{
    record(model, (struct call){.function = CALL_EXIT, .number = reason});
}

void taped_model_pause(struct model *model, uint64_t nanoseconds)
{
    record(model, (struct call){.function = CALL_PAUSE, .value = nanoseconds});
}

bool taped_model_is_watching(const struct model *model)
{
    return record(model, (struct call){.function = CALL_IS_WATCHING}).result != 0;
}

enum model_signal taped_model_take_signal(struct model *model)
{
    return (enum model_signal)record(model, (struct call){.function = CALL_TAKE_SIGNAL}).result;
}

unsigned taped_model_ipi_delay(struct model *model)
{
    return record(model, (struct call){.function = CALL_IPI_DELAY}).result;
}

unsigned taped_model_interrupt_delay(struct model *model)
{
    return record(model, (struct call){.function = CALL_INTERRUPT_DELAY}).result;
}

enum model_rtm taped_model_rtm(const struct model *model)
{
    return (enum model_rtm)record(model, (struct call){.function = CALL_RTM}).result;
}

size_t taped_model_xsave_size(const struct model *model, uint64_t mask)
{
    return record(model, (struct call){.function = CALL_XSAVE_SIZE, .value = mask}).result;
}

static enum model_access record_with_area(struct model *model, enum function function, uint64_t mask,
                                          const struct model_xsave_area *area)
{
    uint64_t words[AREA_WORDS];

    memcpy(words, area, sizeof words);
    for (uint32_t word = 0; word < AREA_WORDS; word++)
        record(model, (struct call){.function = CALL_WRITE_AREA, .number = word, .value = words[word]});
    return (enum model_access)record(model, (struct call){.function = function, .value = mask}).result;
}

enum model_access taped_model_xsaves(struct model *model, uint64_t mask, struct model_xsave_area *area)
{
    const enum model_access result = record_with_area(model, CALL_XSAVES, mask, area);

    for (uint32_t word = 0; word < AREA_WORDS; word++)
        record(model, (struct call){.function = CALL_READ_AREA, .number = word});
    *area = models.area;
    return result;
}

enum model_access taped_model_xrstors(struct model *model, uint64_t mask, const struct model_xsave_area *area)
{
    return record_with_area(model, CALL_XRSTORS, mask, area);
}

/* The lock keeps the other thread from starting a call that would be written only in part. */
void taped__exit(int status)
{
    if (tape != NULL) {
        flockfile(tape);
        if (fflush(tape) != 0 || ferror(tape))
            err(2, "cannot write the tape");
    }
    _exit(status);
}
