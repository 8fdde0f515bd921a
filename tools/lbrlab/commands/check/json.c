/* One JSON document. Runs are printed one by one, so that memory does not grow with their number. */
#include <jansson.h>
#include <stdio.h>

#include "tools/lbrlab/commands/check/sampling_json.h"
#include "tools/lbrlab/commands/shared/check_format.h"
#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/judge/results.h"

static json_t *strings_to_json(const struct strings *strings)
{
    json_t *array = json_array();

    for (size_t i = 0; i < strings->count; i++)
        json_array_append_new(array, json_string(strings->items[i]));
    return array;
}

static json_t *lbr_to_json(const struct core_report *core)
{
    const struct core_judgement *judgement = &core->judgement;
    const struct lbr_caps *caps = &judgement->caps;

    if (judgement->verdict != VERDICT_PASS)
        return json_null();
    return json_pack("{ss sI so sb}", "layout", caps->layout->name, "depth", (json_int_t)caps->depth, "format",
                     caps->architectural || !record_format_is_known(core) ? json_null() : json_integer(caps->format),
                     "architectural", caps->architectural);
}

static json_t *core_to_json(const struct core_report *core)
{
    static const char *const origins[] = {
        [ORIGIN_BARE_METAL] = "bare-metal", [ORIGIN_HYPERVISOR] = "hypervisor", [ORIGIN_VIRTUAL_LBR] = "virtual-lbr"};
    const struct cpu_identity *identity = &core->evidence.identity;
    char buffer[TEXT_LINE_SIZE];
    struct text vendor = text_over(buffer, sizeof buffer);

    identity_add_vendor(&vendor, identity);
    return json_pack("{sI ss ss sI sI sI ss so ss}", "number", (json_int_t)core->evidence.number, "vendor", buffer,
                     "brand", identity->brand, "family", (json_int_t)identity_family(identity), "model",
                     (json_int_t)identity_model(identity), "stepping", (json_int_t)identity_stepping(identity),
                     "origin", origins[identity_origin(identity)], "lbr", lbr_to_json(core), "reason",
                     core->judgement.reason);
}

static json_t *case_to_json(const struct case_report *result)
{
    char *const *observed = result->observations.items;
    json_t *observations = json_array();

    for (size_t i = 0; i < result->observations.count; i += 2)
        json_array_append_new(observations, json_pack("{ss ss}", "name", observed[i], "value", observed[i + 1]));
    return json_pack("{ss sI ss ss sI so so}", "name", result->name, "core", (json_int_t)result->core_number, "outcome",
                     outcome_word(result->outcome), "reason", result->reason, "attempts", (json_int_t)result->attempts,
                     "explanation", strings_to_json(&result->explanation), "observations", observations);
}

static json_t *findings_to_json(const struct run_report *report)
{
    json_t *array = json_array();

    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];

        json_array_append_new(array,
                              must_have(json_pack("{ss ss ss sb}", "kind", finding->kind, "subject", finding->subject,
                                                  "detail", finding->detail, "regression", finding->is_regression)));
    }
    return array;
}

static json_t *counts_to_json(const struct run_report *report)
{
    json_int_t counts[OUTCOME_DISTURBED + 1] = {0};

    for (size_t i = 0; i < report->case_count; i++)
        counts[report->cases[i].outcome]++;
    return json_pack("{sI sI sI sI}", "pass", counts[OUTCOME_PASS], "fail", counts[OUTCOME_FAIL], "broken",
                     counts[OUTCOME_BROKEN], "skip", counts[OUTCOME_SKIP]);
}

static json_t *image_to_json(const struct log_run *run)
{
    if (!run->has_start)
        return json_null();
    return json_pack("{ss ss ss ss}", "version", run->start.version, "build", run->start.build_id, "command",
                     run->start.command, "options", run->start.options);
}

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, must_have(value));
}

static json_t *new_entry(const char *path, enum verdict verdict, const char *reason)
{
    return must_have(json_pack("{ss ss ss}", "file", path, "verdict", verdict_name(verdict), "reason", reason));
}

static void print_entry(const struct totals *totals, json_t *entry)
{
    fputs(totals->entries > 0 ? ",\n" : "\n", stdout);
    json_dumpf(entry, stdout, JSON_INDENT(2));
    json_decref(entry);
}

static void begin(void)
{
    fputs("{\"runs\": [", stdout);
}

static void print_run(const struct totals *totals, const struct run_report *report)
{
    const struct log_run *run = report->run;
    const struct tally *tally = &report->tally;
    json_t *entry = new_entry(report->path, report->verdict, report->reason);
    json_t *cores = json_array(), *cases = json_array();

    for (size_t i = 0; i < report->core_count; i++)
        json_array_append_new(cores, must_have(core_to_json(&report->cores[i])));
    for (size_t i = 0; i < report->case_count; i++)
        json_array_append_new(cases, must_have(case_to_json(&report->cases[i])));
    set(entry, "run", json_integer(run->number));
    set(entry, "line", json_integer(run->first_line));
    set(entry, "logged_verdict", run->has_end ? json_string(verdict_name(run->end.verdict)) : json_null());
    set(entry, "image", image_to_json(run));
    set(entry, "damage", strings_to_json(&report->damage));
    set(entry, "notes", strings_to_json(&report->notes));
    set(entry, "gate", findings_to_json(report));
    set(entry, "counts", counts_to_json(report));
    set(entry, "accuracy",
        json_pack("{sI sI sI}", "records", (json_int_t)tally->records, "exact", (json_int_t)tally->exact_right, "perf",
                  (json_int_t)tally->perf_right));
    set(entry, "cores", cores);
    set(entry, "cases", cases);
    set(entry, "sampling", sampling_to_json(&report->sampling));
    print_entry(totals, entry);
}

static void print_refusal(const struct totals *totals, const char *path, enum verdict verdict, const char *cause)
{
    json_t *entry = new_entry(path, verdict, cause);

    set(entry, "cores", json_array());
    set(entry, "cases", json_array());
    print_entry(totals, entry);
}

static void end(const struct totals *totals)
{
    fputs("\n], \"differences\": ", stdout);
    json_dumpf(totals->differences != NULL ? totals->differences : json_null(), stdout,
               JSON_INDENT(2) | JSON_ENCODE_ANY);
    printf(", \"verdict\": \"%s\"}\n", verdict_name(totals->worst));
}

const struct format json_format = {.begin = begin, .run = print_run, .refusal = print_refusal, .end = end};
