/* Finds the benchmarks, and gives them and their samples memory and addresses. */
#ifndef KERNEL_SAMPLER_BENCHES_H
#define KERNEL_SAMPLER_BENCHES_H

#include "arch/memory.h"
#include "kernel/machine/platform.h"
#include "kernel/sampler/harness.h"
#include "lib/elf/load.h"
#include "lib/options/options.h"

struct bench {
    struct sample_bench facts;
    struct elf_program program;
    uint8_t *memory;
    bool needs_setup; /* its memory is not as a whole call at this point left it */
    bool is_given_up; /* at this point, since it crashed or timed out */
};

struct benches {
    uint32_t count;
    struct bench list[MAX_BENCHES];
    uint64_t frame_address; /* of the struct harness_frame, as the benchmarks see it */
    uint8_t *buffer;
    size_t buffer_size;
    struct region regions[MAX_BENCHES * ELF_MAX_SEGMENTS + 2];
    struct image_layout image; /* with those regions */
};

/* False, with the reason, if one cannot be found, is no benchmark, or does not fit. */
bool benches_open(struct benches *benches, const struct platform *platform, const struct sampling_options *options,
                  struct text *reason);

/* Adds memory for what is measured, which completes the image. `advice` is for the reason, if there is too little. */
bool benches_add_buffer(struct benches *benches, const struct platform *platform, size_t size, const char *advice,
                        struct text *reason);

#endif
