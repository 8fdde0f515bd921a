#include "kernel/sampler/benches.h"

#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

/* Above the image's alias lie the stack and then the benchmarks, with unmapped room between them all. */
#define STACK_SIZE    (8 * MIB)
#define STACK_OFFSET  GIB
#define BENCH_SPACING (4 * GIB)

/* In kernel/workloads/builtin.asm. Each is an ordinary benchmark's ELF file, and the first is the default. */
extern const struct builtin_bench {
    const char *name;
    const uint8_t *file;
    uint64_t size;
} builtin_benches[];
extern const uint32_t builtin_bench_count;

static const struct builtin_bench *find_builtin(const char *name)
{
    for (uint32_t i = 0; i < builtin_bench_count; i++) {
        if (text_equal(builtin_benches[i].name, name))
            return &builtin_benches[i];
    }
    return NULL;
}

static bool inspect(struct bench *bench, const struct platform *platform, const char *name, struct text *reason)
{
    const struct builtin_bench *builtin = find_builtin(name);
    const uint8_t *file = builtin != NULL ? builtin->file : NULL;
    size_t size = builtin != NULL ? builtin->size : 0;
    const char *cause = builtin != NULL ? NULL : platform->read_file(name, ELF_MAX_FILE_SIZE, &file, &size);
    struct text text = LOCAL_TEXT(TEXT_LINE_SIZE);

    if (cause != NULL) {
        text_add(reason, "bench=%s: %s; the built-in benchmarks are", name, cause);
        for (uint32_t i = 0; i < builtin_bench_count; i++)
            text_add(reason, "%s %s", i == 0 ? "" : ",", builtin_benches[i].name);
        return false;
    }
    if (!elf_inspect(&bench->program, file, size, &text))
        return REFUSE(reason, "bench=%s: %s", name, text.data);
    text_set(bench->facts.name, sizeof bench->facts.name, "%s", name);
    bench->facts.built_in = builtin != NULL;
    bench->facts.size = bench->program.memory_size;
    bench->facts.build_id_size = bench->program.build_id_size;
    __builtin_memcpy(bench->facts.build_id, bench->program.build_id, sizeof bench->facts.build_id);
    return true;
}

static void add_region(struct benches *benches, uint64_t address, void *memory, size_t size, uint32_t access)
{
    benches->regions[benches->image.region_count++] =
        (struct region){.address = address, .memory = memory, .size = size, .access = access};
    benches->image.spare_table_count += paging_tables_for(size);
}

static void *allocate(const struct platform *platform, size_t size, const char *purpose, struct text *reason)
{
    void *memory = platform->allocate(size);

    if (memory == NULL)
        text_add(reason, "the firmware has no %lu MiB free for %s", (size + MIB - 1) / MIB, purpose);
    return memory;
}

static bool add_bench(struct benches *benches, const struct platform *platform, const char *name, bool ring3,
                      struct text *reason)
{
    struct bench *bench = &benches->list[benches->count];

    *bench = (struct bench){.facts.number = benches->count++};
    if (!inspect(bench, platform, name, reason))
        return false;
    bench->facts.load_bias = (ring3 ? RING3_ALIAS : RING0_ALIAS) + BENCH_SPACING * benches->count;
    bench->memory = allocate(platform, bench->program.memory_size, name, reason);
    if (bench->memory == NULL)
        return false;
    for (uint32_t i = 0; i < bench->program.segment_count; i++) {
        const struct elf_segment *segment = &bench->program.segments[i];
        const uint32_t access = (ring3 ? PAGE_RING3 : 0U) | (segment->writable ? PAGE_WRITE : 0U) |
                                (segment->executable ? PAGE_EXECUTE : 0U);

        add_region(benches, bench->facts.load_bias + segment->address, bench->memory + segment->address, segment->size,
                   access);
    }
    return true;
}

static bool add_stack(struct benches *benches, const struct platform *platform, bool ring3, struct text *reason)
{
    const uint64_t address = (ring3 ? RING3_ALIAS : RING0_ALIAS) + STACK_OFFSET;
    void *stack = allocate(platform, STACK_SIZE, "the benchmark's stack", reason);

    if (stack == NULL)
        return false;
    benches->frame_address = address + STACK_SIZE - sizeof(struct harness_frame);
    add_region(benches, address, stack, STACK_SIZE, PAGE_WRITE | (ring3 ? PAGE_RING3 : 0U));
    return true;
}

bool benches_open(struct benches *benches, const struct platform *platform, const struct sampling_options *options,
                  struct text *reason)
{
    const bool ring3 = options->ring != 0;

    *benches = (struct benches){.image = platform->image};
    benches->image.regions = benches->regions;
    if (options->benches.count == 0 && !add_bench(benches, platform, builtin_benches[0].name, ring3, reason))
        return false;
    for (uint32_t i = 0; i < options->benches.count; i++) {
        if (!add_bench(benches, platform, options->benches.names[i], ring3, reason))
            return false;
    }
    return add_stack(benches, platform, ring3, reason);
}

bool benches_add_buffer(struct benches *benches, const struct platform *platform, size_t size, const char *advice,
                        struct text *reason)
{
    benches->buffer_size = (size + PAGE_SIZE - 1) / PAGE_SIZE * PAGE_SIZE;
    benches->buffer = allocate(platform, benches->buffer_size, "the results", reason);
    if (benches->buffer == NULL)
        return REFUSE(reason, "; %s", advice);
    add_region(benches, (uintptr_t)benches->buffer, benches->buffer, benches->buffer_size, PAGE_WRITE);
    benches->image.spare_table_count += paging_tables_for(benches->image.spare_table_count * PAGE_SIZE);
    benches->image.spare_tables =
        allocate(platform, benches->image.spare_table_count * PAGE_SIZE, "page tables", reason);
    return benches->image.spare_tables != NULL;
}
