#include "tools/lbrlab/perfdata/writer.h"

#include <sys/mman.h>

#include "lib/sample/explain.h"
#include "tools/lbrlab/perfdata/writer_features.h"
#include "tools/lbrlab/perfdata/writer_stream.h"

enum {
    FIRST_PID = 100,
    PAGE_SIZE = 4096,
    MAX_HARNESS_PAGES = 4,
    FLAGS_CYCLES_SHIFT = 4,
    FLAGS_TYPE_SHIFT = 20,
};

struct file_header {
    char magic[8];
    uint64_t size, attribute_entry_size;
    struct perf_section attributes, data, event_types;
    uint64_t features[4];
};

/* One benchmark. */
struct process {
    FILE *file;
    const struct sample_session *session;
    const struct sample_bench *bench;
    uint32_t pid;
    size_t harness_page_count;
    uint64_t harness_pages[MAX_HARNESS_PAGES];
};

static void put_ids(const struct process *process)
{
    put_u32(process->file, process->pid);
    put_u32(process->file, process->pid);
}

static void put_mapping(const struct process *process, const struct code_segment *code, const char *path)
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
    const struct binary *binary = plan->binaries[process->bench->number];
    const char *path = mapped_path(plan, process->bench->number);
    /* perf shows this name on every row of a report. */
    const char *name = plan->sampled->sampling.synthetic ? "synthetic" : "lbrlab";

    put_record_header(process->file, PERF_RECORD_COMM, PERF_RECORD_MISC_USER, 8 + padded_size(name));
    put_ids(process);
    put_padded(process->file, name);
    if (binary == NULL)
        put_mapping(process, &(struct code_segment){.size = process->bench->size}, path);
    for (uint32_t i = 0; binary != NULL && i < binary->code_count; i++)
        put_mapping(process, &binary->code[i], path);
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
    put_mapping(process, &(struct code_segment){.address = page, .size = PAGE_SIZE}, "[harness]");
}

static uint64_t link_address(const struct process *process, uint64_t address)
{
    return bench_contains(process->bench, address) ? address - process->bench->load_bias : address;
}

static uint64_t branch_flags(const struct sample_session *session, const struct sample_record *record)
{
    /* perf has no type for an INT instruction or an abort. */
    const uint64_t type = record->branch_class <= LBRLAB_IRQ ? record->branch_class : LBRLAB_UNKNOWN;
    const uint64_t prediction = !session->has_mispredict ? 0 : record->mispredicted ? 1 : 2;

    return prediction | (uint64_t)record->in_transaction << 2 | (uint64_t)record->aborted << 3 |
           (uint64_t)record->cycles << FLAGS_CYCLES_SHIFT | type << FLAGS_TYPE_SHIFT;
}

static void put_sample(void *context, const struct sample *sample)
{
    struct process *process = context;
    const uint64_t ip = link_address(process, sample->ip);
    uint64_t words[8 + 3 * LBR_MAX_DEPTH], *next = words;

    map_harness(process, sample->ip);
    *next++ = ip;
    *next++ = (uint64_t)process->pid << 32 | process->pid;
    *next++ = process->session->period;
    if (is_call_stack(process->session)) {
        /* perf carries this call chain on from the branch stack. */
        *next++ = 2;
        *next++ = (uint64_t)PERF_CONTEXT_USER;
        *next++ = ip;
    }
    *next++ = sample->count;
    for (const struct sample_record *record = sample->records; record < sample->records + sample->count; record++) {
        map_harness(process, record->from);
        map_harness(process, record->to);
        *next++ = link_address(process, record->from);
        *next++ = link_address(process, record->to);
        *next++ = branch_flags(process->session, record);
    }

    const size_t size = (size_t)(next - words) * sizeof *words;

    put_record_header(process->file, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, size);
    fwrite(words, size, 1, process->file);
}

static void put_data(FILE *file, const struct export_plan *plan)
{
    const struct logged_sampling *sampling = &plan->sampled->sampling;
    struct process processes[MAX_BENCHES];

    for (uint32_t i = 0; i < MAX_BENCHES; i++) {
        processes[i] = (struct process){file, &sampling->session, &sampling->benches[i], .pid = FIRST_PID + i};
        if (plan->chosen[i])
            put_process(&processes[i], plan);
    }
    for (size_t i = 0; i < sampling->repeat_count && !ferror(file); i++) {
        const uint32_t bench = sampling->repeats[i].logged.repeat.bench;

        if (plan->chosen[bench])
            sampling_visit(sampling, &sampling->repeats[i], &(struct sample_visitor){put_sample, &processes[bench]});
    }
}

bool write_perf_data(FILE *file, const struct export_plan *plan)
{
    const struct perf_section ids = {sizeof(struct file_header), sizeof(uint64_t)};
    struct file_header header = {
        .magic = {'P', 'E', 'R', 'F', 'I', 'L', 'E', '2'},
        .size = sizeof header,
        .attribute_entry_size = ATTRIBUTE_SIZE + sizeof ids,
        .attributes = {ids.offset + ids.size, ATTRIBUTE_SIZE + sizeof ids},
    };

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
