/* A log's sample in perf's layout. */
#include "tests/support/unit.h"
#include "tools/lbrlab/perfdata/stack.h"

TEST(every_class_survives_outside_the_flags)
{
    static const enum lbrlab_class classes[] = {LBRLAB_COND, LBRLAB_IRQ, LBRLAB_INT, LBRLAB_ABORT};
    static const uint64_t types[] = {1, 12, 0, 0};
    const struct sample_bench bench = {.load_bias = 0x100000, .size = 0x1000};
    struct sample sample = {.ip = 0x100010, .count = COUNT_OF(classes)};
    struct converted_sample converted;

    for (size_t i = 0; i < COUNT_OF(classes); i++)
        sample.records[i] =
            (struct sample_record){.from = 0x100020, .to = 0x200000, .branch_class = classes[i], .cycles = 3};
    convert_sample(&converted, &(struct sample_session){.has_mispredict = true}, &bench, &sample);
    assert_int_equal(converted.stack.ip, 0x10);
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        const struct perf_entry entry = converted.stack.entries[i];

        assert_int_equal(recorded_class(&converted.stack, i), classes[i]);
        assert_int_equal(entry.from, 0x20);
        assert_int_equal(entry.to, 0x200000);
        assert_int_equal(entry.flags, 0x32 | types[i] << 20);
    }
}

TEST(the_second_record_of_an_abort_is_dropped)
{
    const struct sample sample = {
        .count = 4,
        .records = {{.from = 1, .to = 2},
                    {.from = 1, .to = 2, .aborted = true},
                    {.from = 1, .to = 2, .aborted = true},
                    {.from = 3, .to = 4, .branch_class = LBRLAB_COND}},
    };
    struct converted_sample converted;

    convert_sample(&converted, &(struct sample_session){0}, &(struct sample_bench){0}, &sample);
    assert_int_equal(converted.stack.count, 3);
    assert_true(converted.stack.entries[0].flags & converted.stack.entries[1].flags & ENTRY_ABORTED);
    assert_int_equal(converted.stack.entries[2].from, 3);
    assert_int_equal(recorded_class(&converted.stack, 2), LBRLAB_COND);
}
