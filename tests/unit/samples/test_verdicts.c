/* What a sampling log is judged to say, whole and damaged. */
#include <string.h>

#include "tests/unit/samples/rig.h"
#include "tools/lbrlab/judge/sampling.h"

struct conclusion {
    uint32_t runs;
    enum verdict verdict;
    size_t samples, lost_samples, repeats, lost_repeats;
};

/* Of the last run: the explanation, then the reason. */
static struct transcript words;

static void receive(void *context, const struct run_report *report)
{
    struct conclusion *finding = context;
    const struct logged_sampling *sampling = &report->sampling;
    const struct line_sink sink = transcript_sink(&words);

    transcript_clear(&words);
    finding->runs++;
    finding->verdict = report->verdict;
    finding->samples = rig_compare(sampling);
    finding->lost_samples = sampling->lost_samples;
    finding->repeats = sampling->repeat_count;
    finding->lost_repeats = sampling->lost_repeats;
    if (sampling->has_session) {
        assert_true(sampling->synthetic);
        explain_sampling(&sink, report);
    }
    transcript_put_line(&words, report->reason);
}

static struct conclusion judge_without(size_t first, size_t count)
{
    struct conclusion finding = {0};
    struct error error = {0};

    assert_true(judge_log("log", &(struct log_input){.descriptor = rig_save(first, count)},
                          &(struct report_receiver){.receive = receive, .context = &finding}, &error));
    assert_int_equal(finding.runs, 1);
    return finding;
}

static void log_four_repeats(void)
{
    rig_open(8);
    for (uint32_t i = 0; i < 4; i++)
        rig_repeat(&(struct sample_repeat){.bench = i % 2, .number = 1 + i / 2, .samples = 25}, typical_loop);
    rig_end(VERDICT_DONE);
}

TEST(a_lost_line_takes_only_its_own_samples)
{
    size_t lost = 0;

    log_four_repeats();
    for (size_t line = 0; line < rig.lines.count; line++) {
        const struct conclusion finding = judge_without(line, 1);

        assert_int_equal(finding.verdict, VERDICT_DONE);
        assert_int_equal(finding.repeats, 4);
        assert_int_equal(finding.samples + finding.lost_samples, 100);
        assert_int_equal(finding.lost_samples > 0, strstr(rig.lines.items[line], ": s ") != NULL);
        if (finding.lost_samples > 0)
            assert_contains(words.text, "; warning: the log has lost ");
        lost += finding.lost_samples;
    }
    /* So no sample depends on two lines. */
    assert_int_equal(lost, 100);
}

TEST(a_burst_of_noise_never_yields_a_false_sample)
{
    size_t lost_repeats = 0;

    log_four_repeats();
    for (size_t count = 2; count < 40; count *= 2) {
        for (size_t line = 0; line + count < rig.lines.count; line += 2) {
            const struct conclusion finding = judge_without(line, count);

            if (finding.verdict == VERDICT_DONE && finding.samples < 100)
                assert_contains(words.text, "; warning: the log has lost ");
            lost_repeats += finding.lost_repeats;
        }
    }
    assert_true(lost_repeats > 0);
}

TEST(a_log_that_is_cut_off_is_broken_but_keeps_its_samples)
{
    log_four_repeats();

    const struct conclusion finding = judge_without(rig.lines.count * 3 / 4, SIZE_MAX);

    assert_int_equal(finding.verdict, VERDICT_BROKEN);
    assert_in_range(finding.samples, 50, 99);
    assert_contains(words.text, "cut off");
}

TEST(a_crash_is_told_in_link_time_addresses)
{
    const struct sample_repeat repeat = {
        .number = 1,
        .ending = ENDING_CRASHED,
        .calls = 3,
        .samples = 5,
        .counted = 1 << TOTAL_INSTRUCTIONS | 1 << TOTAL_MISPREDICTS,
        .totals = {[TOTAL_INSTRUCTIONS] = UINT64_C(1) << 40},
        .crash = {true, 14, .error_code = 6, .rip = LOAD_BIAS + 0x1234, .cr2 = 8, .registers[14] = 0xf15},
        .last = {.ip = LOAD_BIAS + 0x1234,
                 .count = 1,
                 .records = {{0x5000, LOAD_BIAS + 0x1200, .branch_class = LBRLAB_IND_CALL}}},
    };

    rig_open(32);
    rig_repeat(&repeat, typical_loop);
    rig_end(VERDICT_DONE);

    const struct conclusion finding = judge_without(0, 0);

    assert_int_equal(finding.verdict, VERDICT_BROKEN);
    assert_contains(words.text, "sampling branches (0xc4) every 1009 +/- 60 in ring 3, filter any,u\n");
    assert_contains(words.text, "a.elf: build id a1000000000000000000000000000000000000000000000000000000000000a2\n");
    assert_contains(words.text, "b.elf: built in, no build id\n");
    assert_contains(words.text, "a.elf, repeat 1: 5 samples, 3 calls, 1099511627776 instructions, 0 mispredicts\n");
    assert_contains(words.text, "page fault (#PF) at a.elf+0x1234, writing 0x8\n");
    assert_contains(words.text, "f15");
    assert_contains(words.text, "ind_call 0x5000 -> a.elf+0x1200\n");
    assert_contains(words.text, "a.elf crashed; kept 5 samples in 1 repeat\n");
}

TEST(each_ending_has_its_verdict)
{
    static const struct {
        enum repeat_ending ending;
        uint32_t samples;
        enum verdict logged, verdict;
        const char *words;
    } cases[] = {
        {ENDING_RETURNED, 0, VERDICT_DONE, VERDICT_DONE, "0 samples in 1 repeat; no repeat lasted"},
        {ENDING_ENOUGH_SAMPLES, 2, VERDICT_DONE, VERDICT_DONE, "\n2 samples in 1 repeat\n"},
        {ENDING_BUFFER_FULL, 2, VERDICT_DONE, VERDICT_DONE, "stopped because the buffer is full"},
        {ENDING_TIMED_OUT, 2, VERDICT_BROKEN, VERDICT_BROKEN, "b.elf timed out; kept 2 samples"},
        {ENDING_RETURNED, 2, VERDICT_BROKEN, VERDICT_BROKEN, "the image's reason"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rig_open(16);
        rig_repeat(
            &(struct sample_repeat){.bench = 1, .number = 1, .ending = cases[i].ending, .samples = cases[i].samples},
            typical_loop);
        rig_end(cases[i].logged);

        const struct conclusion finding = judge_without(0, 0);

        assert_int_equal(finding.verdict, cases[i].verdict);
        assert_contains(words.text, cases[i].words);
    }
}
