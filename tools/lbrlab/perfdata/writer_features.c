#include "tools/lbrlab/perfdata/writer_features.h"

#include "lib/sample/explain.h"
#include "tools/lbrlab/perfdata/writer_stream.h"

const char *mapped_path(const struct export_plan *plan, size_t bench)
{
    return plan->files[bench] != NULL ? plan->files[bench]->path : plan->sampled->sampling.benches[bench].name;
}

void put_attribute(FILE *file, const struct sample_session *session)
{
    const struct perf_event_attr attribute = {
        .type = PERF_TYPE_RAW,
        .size = ATTRIBUTE_SIZE,
        .config = session->event_select,
        .sample_period = session->period,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD | PERF_SAMPLE_BRANCH_STACK |
                       (is_call_stack(session) ? PERF_SAMPLE_CALLCHAIN : 0),
        /* Ring 0 code too is shown as a process, since perf would look for it in Linux's own image. */
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .mmap = 1,
        .mmap2 = 1,
        .comm = 1,
        .branch_sample_type = session->filter | PERF_SAMPLE_BRANCH_TYPE_SAVE |
                              (session->has_mispredict ? 0 : PERF_SAMPLE_BRANCH_NO_FLAGS) |
                              (session->has_cycles ? 0 : PERF_SAMPLE_BRANCH_NO_CYCLES),
    };

    fwrite(&attribute, ATTRIBUTE_SIZE, 1, file);
}

static void put_string(FILE *file, const char *string)
{
    put_u32(file, (uint32_t)padded_size(string));
    put_padded(file, string);
}

static void put_build_ids(FILE *file, const struct export_plan *plan)
{
    for (size_t i = 0; i < MAX_BENCHES; i++) {
        const struct sample_bench *bench = &plan->sampled->sampling.benches[i];
        const struct build_id id = build_id_of_bench(bench);
        const uint32_t size = bench->build_id_size < sizeof id ? bench->build_id_size : sizeof id;

        if (!plan->chosen[i] || size == 0)
            continue;

        put_record_header(file, 0, PERF_RECORD_MISC_USER | MISC_BUILD_ID_HAS_SIZE,
                          2 * sizeof(uint32_t) + sizeof id + padded_size(mapped_path(plan, i)));
        put_u32(file, UINT32_MAX); /* the host, not a guest */
        fwrite(&id, sizeof id, 1, file);
        put_u32(file, size);
        put_padded(file, mapped_path(plan, i));
    }
}

static void put_cpuid(FILE *file, const struct cpu_identity *identity)
{
    struct text text = LOCAL_TEXT(TEXT_LINE_SIZE);

    identity_add_vendor(&text, identity);
    text_add(&text, ",%u,%u,%u", identity_family(identity), identity_model(identity), identity_stepping(identity));
    put_string(file, text.data);
}

static void put_feature(FILE *file, const struct export_plan *plan, enum perf_feature feature)
{
    const struct sampled_run *sampled = plan->sampled;

    switch (feature) {
    case FEATURE_BUILD_IDS:
        put_build_ids(file, plan);
        break;
    case FEATURE_HOSTNAME:
        put_string(file, "lbrlab");
        break;
    case FEATURE_VERSION:
        put_string(file, "lbrlab " LBRLAB_VERSION);
        break;
    case FEATURE_ARCH:
        put_string(file, "x86_64");
        break;
    case FEATURE_CPU_COUNT:
        put_u32(file, 1);
        put_u32(file, 1);
        break;
    case FEATURE_CPU_DESCRIPTION:
        put_string(file, intern_format("%s%s", sampled->has_identity ? sampled->identity.brand : "unknown",
                                       sampled->sampling.synthetic ? SYNTHETIC_CPU_NOTE : ""));
        break;
    case FEATURE_CPUID:
        put_cpuid(file, &sampled->identity);
        break;
    case FEATURE_COMMAND_LINE:
        put_u32(file, 3);
        put_string(file, "lbrlab.efi");
        put_string(file, method_names[sampled->sampling.session.method]);
        put_string(file, sampled->run.start.options);
        break;
    case FEATURE_EVENT_DESCRIPTION:
        put_u32(file, 1); /* events */
        put_u32(file, ATTRIBUTE_SIZE);
        put_attribute(file, &sampled->sampling.session);
        put_u32(file, 1); /* ids, by which perf finds the event to name */
        put_string(file, sampled->sampling.session.event);
        put_u64(file, EVENT_ID);
        break;
    default:
        break;
    }
}

static uint64_t choose_features(const struct sampled_run *sampled)
{
    /* As in perf's own files, call stacks are a call graph, and do not put reports into branch mode. */
    return 1U << FEATURE_BUILD_IDS | 1U << FEATURE_HOSTNAME | 1U << FEATURE_VERSION | 1U << FEATURE_ARCH |
           1U << FEATURE_CPU_COUNT | 1U << FEATURE_CPU_DESCRIPTION | (sampled->has_identity ? 1U << FEATURE_CPUID : 0) |
           1U << FEATURE_COMMAND_LINE | 1U << FEATURE_EVENT_DESCRIPTION |
           (is_call_stack(&sampled->sampling.session) ? 0 : 1U << FEATURE_BRANCH_STACK);
}

uint64_t put_features(FILE *file, const struct export_plan *plan)
{
    const uint64_t features = choose_features(plan->sampled), table = position_in(file);
    struct perf_section sections[FEATURE_LIMIT] = {0}, *next = sections;
    const size_t count = (size_t)__builtin_popcountll(features);

    fwrite(sections, sizeof *sections, count, file);
    for (enum perf_feature feature = FEATURE_BUILD_IDS; feature < FEATURE_LIMIT; feature++) {
        if ((features >> feature & 1) == 0)
            continue;
        next->offset = position_in(file);
        put_feature(file, plan, feature);
        next->size = position_in(file) - next->offset;
        next++;
    }
    fseeko(file, (off_t)table, SEEK_SET);
    fwrite(sections, sizeof *sections, count, file);
    return features;
}
