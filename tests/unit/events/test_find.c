#include <string.h>

#include "lib/events/catalog.h"
#include "lib/lbr/layout.h"
#include "tests/support/unit.h"

#define TAKEN "br_inst_retired.near_taken"

/* Perfmon version 3, four counters, and the seven first architectural events. */
static struct cpu_identity intel(uint32_t model)
{
    return (struct cpu_identity){
        .vendor = {0xd, 0x756e6547, 0x6c65746e, 0x49656e69},
        .features.eax = (model >> 4) << 16 | 0x600 | (model & 0xf) << 4 | 3,
        .perfmon.eax = 0x07300403,
    };
}

static struct cpu_identity hybrid(uint32_t model, uint32_t leaf)
{
    struct cpu_identity identity = intel(model);

    identity.hybrid.eax = leaf;
    identity.perfmon.eax = 0x0d300806;
    return identity;
}

static uint64_t code_of(struct cpu_identity identity, const char *name)
{
    char message[TEXT_LINE_SIZE];
    struct text reason = text_over(message, sizeof message);
    uint64_t select = 0;

    if (!catalog_find(&select, image_events, &identity, name, &reason))
        fail_msg("model %x: %s", identity_model(&identity), message);
    return select;
}

static void expect_refusal(struct cpu_identity identity, const char *name, const char *words)
{
    char message[TEXT_LINE_SIZE];
    struct text reason = text_over(message, sizeof message);
    uint64_t select = 0;

    if (catalog_find(&select, image_events, &identity, name, &reason) || strstr(message, words) == NULL)
        fail_msg("%s: expected '%s', got %lx and '%s'", name, words, select, message);
}

TEST(generic_names_work_on_an_unlisted_model)
{
    assert_int_equal(code_of(intel(0xff), "branches"), 0xc4);
    assert_int_equal(code_of(intel(0xff), "branch-instructions"), 0xc4);
    assert_int_equal(code_of(intel(0xff), "Branch-Misses"), 0xc5);
    assert_int_equal(code_of(intel(0xff), "cycles"), 0x3c);
    assert_int_equal(code_of(intel(0xff), "cpu-cycles"), 0x3c);
    assert_int_equal(code_of(intel(0xff), "instructions"), 0xc0);
    assert_int_equal(code_of(intel(0xff), "BR_MISP_RETIRED.ALL_BRANCHES"), 0xc5);
    expect_refusal(intel(0xff), TAKEN, "no event '" TAKEN "'");
}

TEST(each_cpu_has_its_own_codes)
{
    assert_int_equal(code_of(intel(0x17), "BR_INST_RETIRED.TAKEN"), 0x0cc4);
    assert_int_equal(code_of(intel(0x5c), "BR_INST_RETIRED.ALL_TAKEN_BRANCHES"), 0x80c4);
    expect_refusal(intel(0x37), "BR_INST_RETIRED.ALL_TAKEN_BRANCHES", "PEBS");
    assert_int_equal(code_of(intel(0x57), "BR_INST_RETIRED.TAKEN_JCC"), 0xfec4);
    assert_int_equal(code_of(intel(0x1a), "BR_INST_RETIRED.ALL_BRANCHES"), 0x04c4);
    assert_int_equal(code_of(intel(0x5e), TAKEN), 0x20c4);
    assert_int_equal(code_of(intel(0x5e), "INST_RETIRED.ANY"), 0x00c0);
    assert_int_equal(code_of(intel(0x8f), "MISC_RETIRED.LBR_INSERTS"), 0x20cc);
    assert_int_equal(code_of(intel(0xcc), TAKEN), 0xfbc4);
    expect_refusal(intel(0x57), TAKEN, "no event");
    expect_refusal(intel(0x57), "BR_INST_RETIRED.ALL_TAKEN_BRANCHES", "no event");
}

TEST(every_model_with_a_layout_has_a_table)
{
    expect_refusal(intel(0xff), "INST_RETIRED.ANY", "no event");
    for (size_t i = 0; layout_at(i) != NULL; i++) {
        for (const uint8_t *model = layout_at(i)->models; *model != 0; model++)
            assert_int_equal(code_of(intel(*model), "INST_RETIRED.ANY"), 0xc0);
    }
}

TEST(a_hybrid_goes_by_its_core)
{
    assert_int_equal(code_of(hybrid(0x97, 0x40000001), TAKEN), 0x20c4);
    assert_int_equal(code_of(hybrid(0x97, 0x20000001), TAKEN), 0xc0c4);
    assert_int_equal(code_of(hybrid(0x97, 0), TAKEN), 0x20c4);
    assert_int_equal(code_of(hybrid(0xbe, 0), TAKEN), 0xc0c4);
    assert_int_equal(code_of(hybrid(0xbd, 0x40000003), "BR_INST_RETIRED.COND"), 0x100000011c4);
    assert_int_equal(code_of(hybrid(0xc5, 0x20000003), "BR_INST_RETIRED.COND_NTAKEN"), 0x7fc4);
    expect_refusal(hybrid(0xc5, 0x20000002), "BR_INST_RETIRED.COND_NTAKEN", "no event");
}

TEST(cpuid_has_the_last_word_on_architectural_events)
{
    struct cpu_identity identity = intel(0x3c);

    identity.perfmon.ebx = 1 << 6;
    expect_refusal(identity, "branch-misses", "lacks the event");
    expect_refusal(identity, "BR_MISP_RETIRED.ALL_BRANCHES", "lacks the event");
    assert_int_equal(code_of(identity, "rc5"), 0xc5);
    assert_int_equal(code_of(identity, "branches"), 0xc4);
    identity.perfmon.eax = 0x05300403;
    expect_refusal(identity, "branches", "lacks the event");
    identity.perfmon.eax = 0;
    expect_refusal(identity, "rc4", "no Intel performance counters");

    expect_refusal(intel(0xff), "MISC_RETIRED.LBR_INSERTS", "lacks the event");
    assert_int_equal(code_of(hybrid(0xff, 0), "MISC_RETIRED.LBR_INSERTS"), 0x01e4);
    /* Gracemont has it, but is older than its CPUID bit. */
    assert_int_equal(code_of(intel(0xbe), "MISC_RETIRED.LBR_INSERTS"), 0x01e4);
}

TEST(raw_codes_are_read_as_perf_writes_them)
{
    static const char *const not_codes[] = {"", "r", "0x", "20c4", "r20g4", "r-1", "r100000000000000c4", "r20c4:u"};
    struct cpu_identity no_any_thread = intel(0x7e);

    assert_int_equal(code_of(intel(0x5e), "r20c4"), 0x20c4);
    assert_int_equal(code_of(intel(0x5e), "0x20C4"), 0x20c4);
    assert_int_equal(code_of(intel(0x5e), "r0x20c4"), 0x20c4);
    assert_int_equal(code_of(intel(0x5e), "r5320c4"), 0x20c4);
    assert_int_equal(code_of(intel(0x5e), "r10a401c2"), 0x10a401c2);
    for (size_t i = 0; i < COUNT_OF(not_codes); i++)
        expect_refusal(intel(0x5e), not_codes[i], "no event");
    expect_refusal(intel(0x5e), "r0300", "event code 0");
    expect_refusal(intel(0x5e), "r800c4", "bits 0x80000");
    expect_refusal(intel(0x5e), "r100000011c4", "bits 0x10000000000");
    no_any_thread.perfmon.edx = 1 << 15;
    expect_refusal(no_any_thread, "r20003c", "bits 0x200000");
}

static void append_line(void *context, const char *line)
{
    assert_in_range(strlen(line), 1, 64);
    text_add(context, "%s ", line);
}

TEST(the_list_has_each_usable_name_once)
{
    struct cpu_identity identity = intel(0x57);
    char names[4000];
    struct text text = text_over(names, sizeof names);
    char *rest = names;

    identity.perfmon.ebx = 1 << 6;
    catalog_list(&(struct line_sink){append_line, &text}, image_events, &identity);
    assert_true(text_starts_with(names, "branches "));
    assert_contains(names, " BR_INST_RETIRED.TAKEN_JCC ");
    assert_contains(names, " LONGEST_LAT_CACHE.MISS ");
    assert_null(strstr(names, "branch-misses"));
    while (*rest != '\0') {
        const char *name = strsep(&rest, " ");
        char word[TEXT_LINE_SIZE];

        assert_int_not_equal(code_of(identity, name), 0);
        text_set(word, sizeof word, " %s ", name);
        assert_null(strstr(rest, word));
    }
}

TEST(an_event_keeps_off_the_counters_that_cannot_count_it)
{
    const struct event_catalog own = {
        .events = &(const struct event){.name = "NARROW", .select = 0x11, .barred_counters = 0xf2},
        .members = &(const uint32_t){0},
        .tables = &(const struct event_table){.name = "own", .count = 1},
        .matches = &(const struct event_match){.family = ANY_FAMILY},
        .table_count = 1,
        .match_count = 1,
    };
    const struct cpu_identity identity = intel(0x5e);

    assert_int_equal(catalog_barred_counters(&own, &identity, "narrow"), 0xf2);
    assert_int_equal(catalog_barred_counters(&own, &identity, "branches"), 0);
    assert_int_equal(catalog_barred_counters(&own, &identity, "r11"), 0);
}

TEST(an_event_is_refused_only_if_the_cpu_has_none_of_its_counters)
{
    const struct event_catalog own = {
        .events = &(const struct event){.name = "THIRD", .select = 0x11, .barred_counters = 0xfb},
        .members = &(const uint32_t){0},
        .tables = &(const struct event_table){.name = "own", .count = 1},
        .matches = &(const struct event_match){.family = ANY_FAMILY},
        .table_count = 1,
        .match_count = 1,
    };
    struct cpu_identity identity = intel(0x5e);
    struct text reason = LOCAL_TEXT(TEXT_LINE_SIZE);
    uint64_t select = 0;

    assert_true(catalog_find(&select, &own, &identity, "third", &reason));
    identity.perfmon.eax = (identity.perfmon.eax & ~0xff00U) | 2 << 8;
    assert_false(catalog_find(&select, &own, &identity, "third", &reason));
    assert_string_equal(reason.data, "the event 'third' needs a particular counter, and not one of the first 2");
}
