#include "lib/sample/explain.h"

enum {
    SHOWN_BRANCHES = 16,
    VECTOR_PAGE_FAULT = 14,
};

const char *const method_names[METHOD_COUNT + 1] = {
    [METHOD_SAMPLE] = "sample",
    [METHOD_TRACE] = "trace",
    [METHOD_COUNT] = "count",
};

const char *total_name(enum total total)
{
    static const char names[TOTAL_COUNT][16] = {
        [TOTAL_CYCLES] = "cycles",
        [TOTAL_INSTRUCTIONS] = "instructions",
        [TOTAL_BRANCHES] = "branches",
        [TOTAL_MISPREDICTS] = "mispredicts",
    };

    return names[total];
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void explain_counting(const struct line_sink *sink, const struct sample_session *session)
{
    const uint32_t turns = session_rounds(session);

    sink_line(sink, "counting %u event%s in ring %u, in %u turn%s", session->event_count, plural(session->event_count),
              session->ring, turns, plural(turns));
    sink_line(sink, "  %u call%s after %u warm-up%s; least, median and most of a call, less an empty benchmark",
              session->repeats, plural(session->repeats), session->warmups, plural(session->warmups));
}

void explain_session(const struct line_sink *sink, const struct sample_session *session)
{
    const bool traces = session->method == METHOD_TRACE;
    struct text line = LOCAL_TEXT(TEXT_LINE_SIZE);

    if (session->method == METHOD_COUNT) {
        explain_counting(sink, session);
        return;
    }
    if (traces)
        text_add(&line, "tracing each call");
    else
        text_add(&line, "sampling %s (0x%lx) every %u", session->event, session->event_select, session->period);
    if (session->jitter > 0)
        text_add(&line, " +/- %u", session->jitter);
    text_add(&line, " in ring %u, filter ", session->ring);
    filter_add_words(&line, session->filter);
    sink->put(sink->context, line.data);
    sink_line(sink, "  %u %s%s after %u warm-up%s; %s%u records%s, %s", session->repeats, traces ? "call" : "repeat",
              plural(session->repeats), session->warmups, plural(session->warmups), traces ? "a stack of " : "up to ",
              session->depth, traces ? "" : " a sample",
              session->has_mispredict ? session->has_cycles ? "with mispredicts and cycles" : "with mispredicts"
              : session->has_cycles   ? "with cycles"
                                      : "addresses only");
}

void point_add_name(struct text *text, const struct sample_session *session, const struct sample_bench *bench,
                    uint64_t arg)
{
    text_add(text, "%s", bench->name);
    if (session->points != 0)
        text_add(text, " arg=%lu", arg);
}

void bench_add_address(struct text *text, const struct sample_bench *bench, uint64_t address)
{
    if (bench_contains(bench, address))
        text_add(text, "%s+0x%lx", bench->name, address - bench->load_bias);
    else
        text_add(text, "0x%lx", address);
}

static void add_fault(struct text *text, const struct sample_bench *bench, const struct crash *crash)
{
    static const char names[][28] = {
        [0] = "divide error (#DE)",
        [1] = "debug exception (#DB)",
        [2] = "NMI",
        [3] = "breakpoint (#BP)",
        [6] = "invalid opcode (#UD)",
        [7] = "no FPU (#NM)",
        [8] = "double fault (#DF)",
        [12] = "stack fault (#SS)",
        [13] = "general protection (#GP)",
        [VECTOR_PAGE_FAULT] = "page fault (#PF)",
        [16] = "x87 error (#MF)",
        [17] = "alignment check (#AC)",
        [18] = "machine check (#MC)",
        [19] = "SIMD error (#XM)",
    };

    if (crash->vector < COUNT_OF(names) && names[crash->vector][0] != '\0')
        text_add(text, "%s", names[crash->vector]);
    else
        text_add(text, "vector %u", crash->vector);
    text_add(text, " at ");
    bench_add_address(text, bench, crash->rip);
    if (crash->vector == VECTOR_PAGE_FAULT) {
        text_add(text, ", %s ", crash->error_code & 16 ? "fetching" : crash->error_code & 2 ? "writing" : "reading");
        bench_add_address(text, bench, crash->cr2);
    }
}

static void explain_last_branches(const struct line_sink *sink, const struct sample_bench *bench,
                                  const struct sample *last)
{
    const uint32_t shown = last->count < SHOWN_BRANCHES ? last->count : SHOWN_BRANCHES;

    if (shown > 0)
        sink_line(sink, "  the branches that led there, newest first:");
    for (const struct sample_record *record = last->records; record < last->records + shown; record++) {
        struct text line = LOCAL_TEXT(TEXT_LINE_SIZE);

        text_add(&line, "    %-8s ", lbrlab_class_name(record->branch_class));
        bench_add_address(&line, bench, record->from);
        text_add(&line, " -> ");
        bench_add_address(&line, bench, record->to);
        sink->put(sink->context, line.data);
    }
    if (last->count > shown)
        sink_line(sink, "    and %u older ones", last->count - shown);
}

static void explain_broken_ending(const struct line_sink *sink, const struct sample_session *session,
                                  const struct sample_bench *bench, const struct sample_repeat *repeat)
{
    struct text line = LOCAL_TEXT(TEXT_LINE_SIZE);

    if (repeat->ending == ENDING_CRASHED) {
        text_add(&line, "  crashed: ");
        add_fault(&line, bench, &repeat->crash);
    } else {
        text_add(&line, "  timed out at ");
        bench_add_address(&line, bench, repeat->last.ip);
    }
    sink->put(sink->context, line.data);
    if (repeat->ending == ENDING_CRASHED)
        explain_crash(sink, &repeat->crash);
    if (repeat->last.count == 0 && session->method == METHOD_SAMPLE)
        sink_line(sink, "  no branch was recorded since the last sample");
    explain_last_branches(sink, bench, &repeat->last);
}

static void add_repeat_heading(struct text *line, const struct sample_session *session,
                               const struct sample_repeat *repeat)
{
    if (repeat->number == 0)
        text_add(line, ", set-up and warm-up: ");
    else if (session->method == METHOD_SAMPLE)
        text_add(line, ", repeat %u: %u sample%s, ", repeat->number, repeat->samples, plural(repeat->samples));
    else if (session_rounds(session) > 1)
        text_add(line, ", turn %u: ", repeat->number);
    else
        text_add(line, ": ");
}

void explain_repeat(const struct line_sink *sink, const struct sample_session *session,
                    const struct sample_bench *bench, const struct sample_repeat *repeat)
{
    struct text line = LOCAL_TEXT(TEXT_LINE_SIZE);

    point_add_name(&line, session, bench, repeat->arg);
    add_repeat_heading(&line, session, repeat);
    text_add(&line, "%lu call%s", repeat->calls, plural(repeat->calls));
    for (enum total total = TOTAL_CYCLES; total < TOTAL_COUNT; total++) {
        if (repeat->counted & 1U << total)
            text_add(&line, ", %lu %s", repeat->totals[total], total_name(total));
    }
    for (const struct event_count *count = repeat->counts; count < repeat->counts + repeat->event_count; count++)
        text_add(&line, ", %s %lu/%lu/%lu", session->events[count->event].name, net_count(count, count->least),
                 net_count(count, count->median), net_count(count, count->most));
    if (repeat->left_out > 0)
        text_add(&line, "; %u left out for an SMI or NMI", repeat->left_out);
    else if (repeat->smis > 0)
        text_add(&line, "; disturbed by %u SMI%s", repeat->smis, plural(repeat->smis));
    if (repeat->cut > 0)
        text_add(&line, "; %u lost the oldest records", repeat->cut);
    if (repeat->ending == ENDING_BUFFER_FULL)
        text_add(&line, "; the buffer is full");
    sink->put(sink->context, line.data);
    if (ending_is_broken(repeat->ending))
        explain_broken_ending(sink, session, bench, repeat);
}

static void name_point(char name[POINT_NAME_SIZE], const struct sample_session *session,
                       const struct sample_bench *bench, uint64_t arg)
{
    struct text text = text_over(name, POINT_NAME_SIZE);

    point_add_name(&text, session, bench, arg);
}

void sample_tally_add(struct sample_tally *tally, const struct sample_bench *bench, const struct sample_repeat *repeat)
{
    tally->samples += repeat->samples;
    tally->repeats += repeat->number > 0;
    tally->calls += repeat->number > 0 ? repeat->calls - repeat->left_out : 0;
    tally->left_out += repeat->left_out;
    tally->cut += repeat->cut;
    if (repeat->ending > tally->worst) {
        tally->worst = repeat->ending;
        name_point(tally->worst_point, tally->session, bench, repeat->arg);
    }
    if (repeat->left_out > 0 && repeat->left_out == repeat->calls && tally->spoilt_point[0] == '\0')
        name_point(tally->spoilt_point, tally->session, bench, repeat->arg);
}

enum verdict sample_tally_verdict(const struct sample_tally *tally, struct text *reason)
{
    const struct sample_session *session = tally->session;
    const bool broken = ending_is_broken(tally->worst) || tally->spoilt_point[0] != '\0';

    if (ending_is_broken(tally->worst))
        text_add(reason, "%s %s; kept ", tally->worst_point, tally->worst == ENDING_CRASHED ? "crashed" : "timed out");
    else if (broken)
        text_add(reason, "an SMI or NMI disturbed every call of %s; kept ", tally->spoilt_point);
    if (session->method == METHOD_SAMPLE)
        text_add(reason, "%lu sample%s in %u repeat%s", tally->samples, plural(tally->samples), tally->repeats,
                 plural(tally->repeats));
    else
        text_add(reason, "%lu call%s %s", tally->calls, plural(tally->calls),
                 session->method == METHOD_TRACE ? "traced" : "counted");
    if (session->points != 0)
        text_add(reason, " in a sweep of %u point%s", session->points, plural(session->points));
    if (tally->left_out > 0)
        text_add(reason, "; %lu left out for an SMI or NMI", tally->left_out);
    if (tally->cut > 0)
        text_add(reason, "; %lu lost the oldest records to the depth of %u", tally->cut, session->depth);
    if (tally->worst == ENDING_BUFFER_FULL)
        text_add(reason, "; stopped because the buffer is full: raise buffer= or period=");
    else if (session->method == METHOD_SAMPLE && tally->samples == 0 && !broken)
        text_add(reason, "; no repeat lasted a whole period: lower period=, set samples=, or use trace");
    return broken ? VERDICT_BROKEN : VERDICT_DONE;
}
