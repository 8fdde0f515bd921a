#include <stdlib.h>

#include "tests/support/unit.h"
#include "tools/lbrlab/html/arcs.h"

static void assert_markup(struct fragment *page, const char *expected)
{
    fragment_close(page);
    assert_string_equal(page->bytes, expected);
    free(page->bytes);
}

TEST(strings_stay_text)
{
    struct fragment page;

    fragment_open(&page);
    markup(page.stream, "<p title=\"%s\">%s</p>", "\"'&", "<i>%s\033\xff");
    assert_markup(&page, "<p title=\"&#34;&#39;&#38;\">&#60;i&#62;%s\\x1b\\xff</p>");
}

TEST(numbers_are_written_as_printf_does)
{
    struct fragment page;

    fragment_open(&page);
    markup(page.stream, "%d %u %lx %zu %.2f%% ", -1, 2U, UINT64_MAX, (size_t)4, 0.5);
    write_count(page.stream, 999);
    markup(page.stream, " ");
    write_count(page.stream, 1234567);
    assert_markup(&page, "-1 2 ffffffffffffffff 4 0.50% 999 1,234,567");
}

TEST(arcs_that_overlap_get_their_own_lanes)
{
    static const struct flow_branch branch;
    struct arc arcs[] = {{&branch, 9, 0, 0}, {&branch, 1, 3, 0}, {&branch, 5, 7, 0}, {&branch, 2, 6, 0}};
    static const size_t from_rows[] = {1, 2, 5, 9}, lanes[] = {1, 2, 1, 3};

    assert_int_equal(assign_lanes(arcs, COUNT_OF(arcs)), 3);
    for (size_t i = 0; i < COUNT_OF(arcs); i++) {
        assert_int_equal(arcs[i].from_row, from_rows[i]);
        assert_int_equal(arcs[i].lane, lanes[i]);
    }
}

static const char *style_of(uint64_t unknown, uint64_t mispredicted, uint64_t predicted)
{
    return mispredict_style(&(struct flow_branch){
        .counts = {[PREDICTION_UNKNOWN] = unknown, [MISPREDICTED] = mispredicted, [PREDICTED] = predicted}});
}

TEST(records_without_a_flag_do_not_colour_an_arc)
{
    assert_string_equal(style_of(100, 0, 0), "unknown");
    assert_string_equal(style_of(0, 1, 99), "cool");
    assert_string_equal(style_of(0, 2, 98), "mild");
    assert_string_equal(style_of(1000, 1, 9), "hot");
}
