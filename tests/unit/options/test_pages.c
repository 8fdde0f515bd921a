/* The tables of options, against the pages that describe them. Run from the repository's root. */
#include <string.h>

#include "lib/options/options.h"
#include "tests/support/unit.h"
#include "tools/witness/options.h"

#define MAN_ITEM   "\n.TP\n\\fB"
#define TABLE_ROW  "\n| `"
#define USAGE_ITEM "\n  "

/* A mention in passing is not enough: the key must start an item of its own. */
static void expect_item(const char *title, const char *page, const char *item_start, const struct key *key)
{
    char item[TEXT_LINE_SIZE];

    text_set(item, sizeof item, "%s%s=", item_start, key->name);
    if (strstr(page, item) == NULL)
        fail_msg("%s does not describe %s=", title, key->name);
}

static void expect_man_page(const char *path, const struct key *table)
{
    const char *page = read_text(path);
    ptrdiff_t items = 0;
    const struct key *key = table;

    for (; key->name != NULL; key++)
        expect_item(path, page, MAN_ITEM, key);
    for (const char *item = strstr(page, MAN_ITEM); item != NULL; item = strstr(item + 1, MAN_ITEM))
        items++;
    assert_int_equal(items, key - table);
}

TEST(the_man_pages_have_every_option_and_no_other)
{
    expect_man_page("docs/man/lbrlab.efi.7", option_keys);
    expect_man_page("docs/man/lbrlab-witness.1", witness_keys);
}

TEST(the_manual_has_every_option_of_the_image)
{
    for (const struct key *key = option_keys; key->name != NULL; key++) {
        const char *path = key->scope == FOR_COUNTING     ? "docs/microbenchmarks.md"
                           : key->scope >= FOR_BENCHMARKS ? "docs/sampling.md"
                                                          : "docs/options.md";

        expect_item(path, read_text(path), TABLE_ROW, key);
    }
}

TEST(the_witness_has_every_option_in_its_help)
{
    for (const struct key *key = witness_keys; key->name != NULL; key++)
        expect_item("lbrlab-witness --help", witness_usage, USAGE_ITEM, key);
}
