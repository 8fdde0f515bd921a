#include "lib/check/tally.h"

static const char *const blind_spot_reasons[BLIND_SPOT_COUNT] = {
    [BLIND_NONE] = "for no reason in Linux's rules",
    [BLIND_INT] = "INT instructions, for which Linux has no type",
    [BLIND_ABORT] = "TSX aborts, for which Linux has no type",
    [BLIND_KERNEL_EVENT] = "faults and interrupts in the kernel, which Linux cannot detect",
    [BLIND_UNREADABLE] = "faults whose FROM cannot be read, which Linux drops",
    [BLIND_ENTRY] = "user-to-kernel records that Linux judges by address and opcode alone",
};

void tally_core(struct tally *tally, const struct core_judgement *judgement)
{
    const bool worst_so_far = judgement->verdict == VERDICT_BROKEN ? tally->broken_cores == 0
                                                                   : tally->broken_cores + tally->failed_cores == 0;

    if (judgement->verdict == VERDICT_PASS) {
        tally->usable_cores++;
        return;
    }
    if (worst_so_far)
        text_set(tally->core_reason, sizeof tally->core_reason, "%s", judgement->reason);
    tally->failed_cores += judgement->verdict == VERDICT_FAIL;
    tally->broken_cores += judgement->verdict == VERDICT_BROKEN;
}

static void keep_first(char *kept, size_t capacity, const char *string)
{
    if (kept[0] == '\0')
        text_set(kept, capacity, "%s", string);
}

static void tally_rows(struct tally *tally, const struct evidence *evidence, const struct judgement *judgement)
{
    for (uint32_t i = 0; i < judgement->row_count; i++) {
        const struct row *row = &judgement->rows[i];

        if (!row->scored)
            continue;
        tally->records++;
        if (!row->captured)
            continue;
        tally->exact_right += row->exact.branch_class == row->truth;
        if (row->perf.branch_class == row->truth) {
            tally->perf_right++;
        } else if (row->blind_spot != BLIND_NONE || (row->problems & PROBLEM_PERF)) {
            tally->perf_misses[row->blind_spot]++;
            keep_first(tally->perf_miss_example[row->blind_spot], CASE_NAME_SIZE, evidence->name);
        }
    }
}

enum outcome tally_attempt(struct tally *tally, const struct evidence *evidence, const struct judgement *judgement,
                           bool last)
{
    enum outcome outcome = judgement->outcome;

    tally->seen_yes |= judgement->yes;
    tally->seen_no |= judgement->settled & ~judgement->yes;
    tally->attempt_failed |= outcome == OUTCOME_FAIL;
    if (!last)
        return outcome;
    if (outcome == OUTCOME_DISTURBED)
        outcome = tally->attempt_failed ? OUTCOME_FAIL : OUTCOME_BROKEN;
    tally->passed += outcome == OUTCOME_PASS;
    tally->retried += outcome == OUTCOME_PASS && evidence->attempt > 1;
    tally->excused += outcome == OUTCOME_PASS && tally->attempt_failed;
    tally->failed += outcome == OUTCOME_FAIL;
    tally->broken += outcome == OUTCOME_BROKEN;
    tally->skipped += outcome == OUTCOME_SKIP;
    tally->attempt_failed = false;
    if (outcome == OUTCOME_SKIP)
        keep_first(tally->first_skip, sizeof tally->first_skip, evidence->skipped);
    else if (outcome != OUTCOME_PASS)
        keep_first(tally->first_bad, sizeof tally->first_bad, evidence->name);
    tally_rows(tally, evidence, judgement);
    return outcome;
}

/* Retrying forgives a rare mishap, such as an erratum after a change of frequency. It must not hide a flaky LBR. */
static bool is_intermittent(const struct tally *tally)
{
    enum { FIRST_EXCUSED_AT = 10, ONE_MORE_EVERY = 50 };

    return tally->excused > (tally->passed + ONE_MORE_EVERY - FIRST_EXCUSED_AT) / ONE_MORE_EVERY;
}

static void add_counts(struct text *text, const struct tally *tally)
{
    text_add(text, "%u passed, %u failed", tally->passed, tally->failed);
    if (tally->broken != 0)
        text_add(text, ", %u broken", tally->broken);
    text_add(text, ", %u skipped", tally->skipped);
    if (tally->first_bad[0] != '\0')
        text_add(text, "; first: %s", tally->first_bad);
    else if (is_intermittent(tally))
        text_add(text, ", but the LBR is intermittently wrong: %u passed only at a later attempt", tally->excused);
    else if (tally->excused != 0)
        text_add(text, "; %u passed only after an unexplained mismatch", tally->excused);
    if (tally->core_reason[0] != '\0')
        text_add(text, "; a core was not tested: %s", tally->core_reason);
}

bool tally_has_failed(const struct tally *tally)
{
    return tally->failed + tally->failed_cores + tally->broken + tally->broken_cores != 0 || is_intermittent(tally);
}

enum verdict tally_verdict(const struct tally *tally, struct text *reason)
{
    const bool broken = tally->broken + tally->broken_cores != 0;

    if (tally->usable_cores == 0 || tally->broken_cores + tally->failed_cores != 0)
        text_add(reason, "%s", tally->core_reason);
    else if (tally->passed + tally->failed + tally->broken == 0)
        text_add(reason, "none of the chosen cases can run on this CPU: %s", tally->first_skip);
    else
        add_counts(reason, tally);

    if (tally_has_failed(tally))
        return broken ? VERDICT_BROKEN : VERDICT_FAIL;
    return tally->passed != 0 ? VERDICT_PASS : VERDICT_SKIP;
}

enum outcome outcome_of_verdict(enum verdict verdict)
{
    static const enum outcome outcomes[VERDICT_COUNT] = {
        [VERDICT_PASS] = OUTCOME_PASS,    [VERDICT_DONE] = OUTCOME_PASS,     [VERDICT_FAIL] = OUTCOME_FAIL,
        [VERDICT_USAGE] = OUTCOME_BROKEN, [VERDICT_BROKEN] = OUTCOME_BROKEN, [VERDICT_SKIP] = OUTCOME_SKIP,
    };

    return outcomes[verdict];
}

enum verdict tally_survey_verdict(const struct tally *tally, struct text *reason)
{
    if (tally->usable_cores == 0 || tally->broken_cores + tally->failed_cores != 0)
        return tally_verdict(tally, reason);
    text_add(reason, "an LBR is there and records");
    return VERDICT_DONE;
}

static void explain_accuracy(const struct line_sink *sink, const char *policy, uint32_t right, uint32_t records)
{
    /* Rounded down, so that 100.0% means every one. */
    const uint64_t tenths = (uint64_t)right * 1000 / records;

    sink_line(sink, "accuracy: %-5s %u of %u records (%lu.%lu%%)", policy, right, records, tenths / 10, tenths % 10);
}

void explain_tally(const struct line_sink *sink, const struct tally *tally)
{
    if (tally->records != 0) {
        explain_accuracy(sink, "exact", tally->exact_right, tally->records);
        explain_accuracy(sink, "perf", tally->perf_right, tally->records);
    }
    for (size_t spot = 0; spot < BLIND_SPOT_COUNT; spot++) {
        if (tally->perf_misses[spot] != 0)
            sink_line(sink, "perf missed %u: %s (as in %s)", tally->perf_misses[spot], blind_spot_reasons[spot],
                      tally->perf_miss_example[spot]);
    }
    for (enum question question = 0; question < QUESTION_COUNT; question++) {
        const struct question_text *text = question_text(question);

        if (text->kind == QUESTION_ERRATUM && (tally->seen_yes & QUESTION_BIT(question)))
            sink_line(sink, "known erratum %s: %s", text->name, text->meaning);
    }
    if (tally->retried != 0)
        sink_line(sink, "retried: %u of the cases passed only at a later attempt; the log has every attempt",
                  tally->retried);
}
