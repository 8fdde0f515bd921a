#include "lib/sample/explain.h"
#include "tools/lbrlab/commands/check/formats.h"

static json_t *address_json(const struct sample_bench *bench, uint64_t address)
{
    struct text text = LOCAL_TEXT(TEXT_LINE_SIZE);

    bench_add_address(&text, bench, address);
    return json_text(text.data);
}

static json_t *bench_json(const struct sample_bench *bench)
{
    json_t *object = json_object();

    json_put(object, "number", json_count(bench->number));
    json_put(object, "name", json_text(bench->name));
    json_put(object, "built_in", json_boolean(bench->built_in));
    json_put(object, "build_id", json_text(hex_text(bench->build_id, bench->build_id_size)));
    json_put(object, "load_bias", json_address(bench->load_bias));
    json_put(object, "size", json_count(bench->size));
    return object;
}

static json_t *crash_json(const struct sample_bench *bench, const struct crash *crash)
{
    json_t *object = json_object();

    json_put(object, "vector", json_count(crash->vector));
    json_put(object, "error_code", json_address(crash->error_code));
    json_put(object, "rip", address_json(bench, crash->rip));
    json_put(object, "cr2", json_address(crash->cr2));
    return object;
}

static json_t *record_json(const struct sample_bench *bench, const struct sample_record *record)
{
    json_t *object = json_object();

    json_put(object, "from", address_json(bench, record->from));
    json_put(object, "to", address_json(bench, record->to));
    json_put(object, "class", json_text(lbrlab_class_name(record->branch_class)));
    return object;
}

static json_t *sample_json(const struct sample_bench *bench, const struct sample *sample)
{
    json_t *branches = json_array();
    json_t *object = json_object();

    for (uint32_t i = 0; i < sample->count; i++)
        json_append(branches, record_json(bench, &sample->records[i]));
    json_put(object, "ip", address_json(bench, sample->ip));
    json_put(object, "branches", branches);
    return object;
}

static json_t *totals_json(const struct sample_repeat *repeat)
{
    json_t *object = json_object();

    for (enum total total = TOTAL_CYCLES; total < TOTAL_COUNT; total++)
        json_put(object, total_name(total),
                 repeat->counted & 1U << total ? json_count(repeat->totals[total]) : json_null());
    return object;
}

static json_t *repeat_json(const struct logged_sampling *sampling, const struct logged_repeat *entry)
{
    static const char *const endings[ENDING_COUNT] = {
        [ENDING_RETURNED] = "returned",       [ENDING_ENOUGH_SAMPLES] = "enough-samples",
        [ENDING_BUFFER_FULL] = "buffer-full", [ENDING_TIMED_OUT] = "timed-out",
        [ENDING_CRASHED] = "crashed",
    };
    const struct sample_repeat *repeat = &entry->logged.repeat;
    const struct sample_bench *bench = &sampling->benches[repeat->bench];
    const bool crashed = repeat->ending == ENDING_CRASHED;
    json_t *object = json_object();

    json_put(object, "bench", json_count(repeat->bench));
    json_put(object, "arg", json_exact(repeat->arg));
    json_put(object, "number", json_count(repeat->number));
    json_put(object, "ending", json_text(endings[repeat->ending]));
    json_put(object, "calls", json_count(repeat->calls));
    json_put(object, "left_out", json_count(repeat->left_out));
    json_put(object, "cut", json_count(repeat->cut));
    json_put(object, "samples", json_count(entry->intact_samples));
    json_put(object, "records", json_count(entry->intact_records));
    json_put(object, "lost_samples", json_count(repeat->samples - entry->intact_samples));
    json_put(object, "totals", totals_json(repeat));
    json_put(object, "smis", json_count(repeat->smis));
    json_put(object, "crash", crashed ? crash_json(bench, &repeat->crash) : json_null());
    json_put(object, "last",
             crashed || repeat->ending == ENDING_TIMED_OUT ? sample_json(bench, &repeat->last) : json_null());
    return object;
}

static json_t *session_json(const struct sample_session *session)
{
    struct text filter = LOCAL_TEXT(TEXT_LINE_SIZE);
    json_t *object = json_object();

    filter_add_words(&filter, session->filter);
    json_put(object, "method", json_text(method_names[session->method]));
    json_put(object, "points", json_count(session->points));
    json_put(object, "event", json_text(session->event));
    json_put(object, "event_select", json_address(session->event_select));
    json_put(object, "period", json_count(session->period));
    json_put(object, "jitter", json_count(session->jitter));
    json_put(object, "filter", json_text(filter.data));
    json_put(object, "ring", json_count(session->ring));
    json_put(object, "depth", json_count(session->depth));
    json_put(object, "repeats", json_count(session->repeats));
    json_put(object, "warmups", json_count(session->warmups));
    json_put(object, "has_mispredict", json_boolean(session->has_mispredict));
    json_put(object, "has_cycles", json_boolean(session->has_cycles));
    return object;
}

json_t *sampling_json(const struct logged_sampling *sampling)
{
    if (!sampling->has_session)
        return json_null();

    json_t *benches = json_array(), *repeats = json_array();
    json_t *object = json_object();

    for (size_t i = 0; i < MAX_BENCHES; i++) {
        if (sampling->has_bench[i])
            json_append(benches, bench_json(&sampling->benches[i]));
    }
    for (size_t i = 0; i < sampling->repeat_count; i++)
        json_append(repeats, repeat_json(sampling, &sampling->repeats[i]));
    json_put(object, "session", session_json(&sampling->session));
    json_put(object, "synthetic", json_boolean(sampling->synthetic));
    json_put(object, "samples", json_count(sampling->intact_samples));
    json_put(object, "records", json_count(sampling->intact_records));
    json_put(object, "lost_samples", json_count(sampling->lost_samples));
    json_put(object, "lost_repeats", json_count(sampling->lost_repeats));
    json_put(object, "benches", benches);
    json_put(object, "repeats", repeats);
    return object;
}
