#include "tools/lbrlab/perfdata/writer.h"

#include <sys/mman.h>

#include "lib/sample/explain.h"
#include "tools/lbrlab/perfdata/stack.h"
#include "tools/lbrlab/perfdata/writer_features.h"
#include "tools/lbrlab/perfdata/writer_stream.h"

enum {
    PAGE_SIZE = 4096,
    MAX_HARNESS_PAGES = 4,
};

/* One benchmark. */
struct process {
    FILE *file;
    const struct export_plan *plan;
    const struct sample_session *session;
    const struct sample_bench *bench;

    size_t harness_page_count;
    uint64_t harness_pages[MAX_HARNESS_PAGES];
};

static void put_ids(const struct process *process)
{
    put_u32(process->file, pid_of_bench(process->bench));
    put_u32(process->file, pid_of_bench(process->bench));
}

static void put_mapping(const struct process *process, const struct code_extent *code, const char *path)
{
    const uint64_t body[] = {code->address, code->size, code->file_offset, 0, 0, 0};

    put_record_header(process->file, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, 16 + sizeof body + padded_size(path));
    put_ids(process);
    fwrite(body, sizeof body, 1, process->file);
    put_u32(process->file, PROT_READ | PROT_EXEC);
    put_u32(process->file, MAP_PRIVATE);
    put_padded(process->file, path);
}

static void put_process(const struct process *process, const struct export_plan *plan)
{
    const struct elf_file *binary = plan->files[process->bench->number];
    const char *path = mapped_path(plan, process->bench->number);
    /* perf shows this name on every row of a report. */
    const char *name = plan->sampled->sampling.synthetic ? "synthetic" : "lbrlab";

    put_record_header(process->file, PERF_RECORD_COMM, PERF_RECORD_MISC_USER, 8 + padded_size(name));
    put_ids(process);
    put_padded(process->file, name);
    if (binary == NULL)
        put_mapping(process, &(struct code_extent){.size = process->bench->size}, path);
    for (size_t i = 0; binary != NULL && i < binary->mapping_count; i++)
        put_mapping(process, &binary->mappings[i], path);
}

/* Gives the loop that calls the benchmark a name, so that it is not taken for a stray address. */
static void map_harness(struct process *process, uint64_t address)
{
    const uint64_t page = address / PAGE_SIZE * PAGE_SIZE;

    if (bench_contains(process->bench, address) || page < process->bench->size || page + PAGE_SIZE == 0 ||
        process->harness_page_count == MAX_HARNESS_PAGES)
        return;
    for (size_t i = 0; i < process->harness_page_count; i++) {
        if (process->harness_pages[i] == page)
            return;
    }
    process->harness_pages[process->harness_page_count++] = page;
    put_mapping(process, &(struct code_extent){.address = page, .size = PAGE_SIZE}, "[harness]");
}

static void put_sample(void *context, const struct sample_repeat *repeat, const struct sample *sample)
{
    struct process *process = (struct process *)context + repeat->bench;
    struct converted_sample converted;
    uint64_t words[8], *next = words;

    convert_sample(&converted, process->session, process->bench, sample);

    const struct perf_stack kept = process->plan->filter(process->plan->context, &converted.stack), *stack = &kept;

    map_harness(process, sample->ip);
    for (size_t i = 0; i < sample->count; i++) {
        map_harness(process, sample->records[i].from);
        map_harness(process, sample->records[i].to);
    }
    *next++ = stack->ip;
    *next++ = (uint64_t)stack->pid << 32 | stack->pid;
    *next++ = stack->period;
    if (is_call_stack(process->session)) {
        /* A call chain of two words, which perf carries on from the branch stack. */
        *next++ = 2;
        *next++ = (uint64_t)PERF_CONTEXT_USER;
        *next++ = stack->ip;
    }
    *next++ = stack->count;

    const size_t size = (size_t)(next - words) * sizeof *words;

    put_record_header(process->file, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
                      size + stack->count * sizeof *stack->entries);
    fwrite(words, size, 1, process->file);
    fwrite(stack->entries, sizeof *stack->entries, stack->count, process->file);
}

static void put_data(FILE *file, const struct export_plan *plan)
{
    const struct logged_sampling *sampling = &plan->sampled->sampling;
    struct process processes[MAX_BENCHES];

    for (uint32_t i = 0; i < MAX_BENCHES; i++) {
        processes[i] =
            (struct process){.file = file, .plan = plan, .session = &sampling->session, .bench = &sampling->benches[i]};
        if (plan->chosen[i])
            put_process(&processes[i], plan);
    }
    for (size_t i = 0; i < sampling->repeat_count && !ferror(file); i++) {
        if (is_exported(plan, &sampling->repeats[i]))
            sampling_visit(sampling, &sampling->repeats[i],
                           &(struct sample_visitor){.sample = put_sample, .context = processes});
    }
}

bool write_perf_data(FILE *file, const void *source)
{
    const struct export_plan *plan = source;
    const struct perf_section ids = {.offset = sizeof(struct perf_file_header), .size = sizeof(uint64_t)};
    struct perf_file_header header = {
        .size = sizeof header,
        .attribute_entry_size = ATTRIBUTE_SIZE + sizeof ids,
        .attributes = {.offset = ids.offset + ids.size, .size = ATTRIBUTE_SIZE + sizeof ids},
    };

    memcpy(header.magic, PERF_MAGIC, sizeof header.magic);
    fwrite(&header, sizeof header, 1, file);
    put_u64(file, EVENT_ID);
    put_attribute(file, &plan->sampled->sampling.session);
    fwrite(&ids, sizeof ids, 1, file);
    header.data.offset = position_in(file);
    put_data(file, plan);
    header.data.size = position_in(file) - header.data.offset;
    header.features[0] = put_features(file, plan);
    return fseeko(file, 0, SEEK_SET) == 0 && fwrite(&header, sizeof header, 1, file) == 1 && fflush(file) == 0 &&
           !ferror(file);
}
