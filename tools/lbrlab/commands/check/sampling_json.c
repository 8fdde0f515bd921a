/* Addresses are strings, since not every JSON reader keeps 64 bits. */
#include "tools/lbrlab/commands/check/sampling_json.h"

#include "lib/sample/explain.h"

static json_t *number(uint64_t value)
{
    return value <= INT64_MAX ? json_integer((json_int_t)value) : json_real((double)value);
}

static json_t *hexadecimal(uint64_t value)
{
    return json_sprintf("0x%lx", value);
}

static json_t *place(const struct sample_bench *bench, uint64_t address)
{
    char buffer[TEXT_LINE_SIZE];
    struct text text = text_over(buffer, sizeof buffer);

    bench_add_address(&text, bench, address);
    return json_string(buffer);
}

static json_t *bench_to_json(const struct sample_bench *bench)
{
    char build_id[BUILD_ID_TEXT_SIZE];

    build_id_text(build_id, bench->build_id, bench->build_id_size);
    return json_pack("{so ss sb ss so so}", "number", number(bench->number), "name", bench->name, "built_in",
                     bench->built_in, "build_id", build_id, "load_bias", hexadecimal(bench->load_bias), "size",
                     number(bench->size));
}

static json_t *crash_to_json(const struct sample_bench *bench, const struct sample_repeat *repeat)
{
    const struct crash *crash = &repeat->crash;

    if (repeat->ending != ENDING_CRASHED)
        return json_null();
    return json_pack("{si so so so}", "vector", crash->vector, "error_code", hexadecimal(crash->error_code), "rip",
                     place(bench, crash->rip), "cr2", hexadecimal(crash->cr2));
}

static json_t *last_to_json(const struct sample_bench *bench, const struct sample_repeat *repeat)
{
    const struct sample *last = &repeat->last;

    if (repeat->ending != ENDING_CRASHED && repeat->ending != ENDING_TIMED_OUT)
        return json_null();

    json_t *branches = json_array();

    for (const struct sample_record *record = last->records; record < last->records + last->count; record++)
        json_array_append_new(branches,
                              json_pack("{so so ss}", "from", place(bench, record->from), "to",
                                        place(bench, record->to), "class", lbrlab_class_name(record->branch_class)));
    return json_pack("{so so}", "ip", place(bench, last->ip), "branches", branches);
}

static json_t *repeat_to_json(const struct logged_sampling *sampling, const struct logged_repeat *entry)
{
    static const char *const endings[ENDING_COUNT] = {"returned", "enough-samples", "buffer-full", "timed-out",
                                                      "crashed"};
    const struct sample_repeat *repeat = &entry->logged.repeat;
    const struct sample_bench *bench = &sampling->benches[repeat->bench];
    json_t *totals = json_object();

    for (enum total total = TOTAL_CYCLES; total < TOTAL_COUNT; total++)
        json_object_set_new(totals, total_name(total),
                            repeat->counted & 1U << total ? number(repeat->totals[total]) : json_null());
    return json_pack("{so so ss so so so so so so so so}", "bench", number(repeat->bench), "number",
                     number(repeat->number), "ending", endings[repeat->ending], "calls", number(repeat->calls),
                     "samples", number(entry->intact_samples), "records", number(entry->intact_records), "lost_samples",
                     number(repeat->samples - entry->intact_samples), "totals", totals, "smis", number(repeat->smis),
                     "crash", crash_to_json(bench, repeat), "last", last_to_json(bench, repeat));
}

static json_t *session_to_json(const struct sample_session *session)
{
    char buffer[TEXT_LINE_SIZE];
    struct text filter = text_over(buffer, sizeof buffer);

    filter_add_words(&filter, session->filter);
    return json_pack("{ss so so so ss so so so so sb sb}", "event", session->event, "event_select",
                     hexadecimal(session->event_select), "period", number(session->period), "jitter",
                     number(session->jitter), "filter", buffer, "ring", number(session->ring), "depth",
                     number(session->depth), "repeats", number(session->repeats), "warmups", number(session->warmups),
                     "has_mispredict", session->has_mispredict, "has_cycles", session->has_cycles);
}

json_t *sampling_to_json(const struct logged_sampling *sampling)
{
    if (!sampling->has_session)
        return json_null();

    json_t *benches = json_array(), *repeats = json_array();

    for (size_t i = 0; i < MAX_BENCHES; i++) {
        if (sampling->has_bench[i])
            json_array_append_new(benches, bench_to_json(&sampling->benches[i]));
    }
    for (size_t i = 0; i < sampling->repeat_count; i++)
        json_array_append_new(repeats, repeat_to_json(sampling, &sampling->repeats[i]));
    return json_pack("{so sb so so so so so so}", "session", session_to_json(&sampling->session), "synthetic",
                     sampling->synthetic, "samples", number(sampling->intact_samples), "records",
                     number(sampling->intact_records), "lost_samples", number(sampling->lost_samples), "lost_repeats",
                     number(sampling->lost_repeats), "benches", benches, "repeats", repeats);
}
