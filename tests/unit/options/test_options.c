#include <string.h>
#include <uchar.h>

#include "lib/options/normalise.h"
#include "tests/unit/options/outcome.h"
#include "tests/support/unit.h"

static struct outcome parse(const char *text)
{
    return parse_bytes(text, strlen(text));
}

static struct outcome parse_utf16(const char16_t *text, bool big_endian)
{
    uint8_t bytes[512] = {0};
    size_t size = 0;

    for (; *text != 0; text++, size += 2) {
        bytes[size + big_endian] = (uint8_t)*text;
        bytes[size + !big_endian] = (uint8_t)(*text >> 8);
    }
    return parse_bytes(bytes, size);
}

TEST(every_key_sets_its_field)
{
    static const char line[] = "list only=int/,ring/ layout=knl seed=0x10 random=100000 core=3 baud=9600 "
                               "serial=0xfe032000,4,100000000 pace=5 copies=2 save=off after=reboot";
    struct options options = options_default();
    char message[OPTIONS_MESSAGE_SIZE];

    assert_int_equal(options_parse(&options, FROM_FILE, line, sizeof line - 1, message), OPTIONS_OK);
    assert_int_equal(options.command, COMMAND_LIST);
    assert_string_equal(options.only, "int/,ring/");
    assert_ptr_equal(options.layout, layout_by_name("knl"));
    assert_int_equal(options.seed, 16);
    assert_int_equal(options.random, 100000);
    assert_int_equal(options.core.choice, CORES_ONE);
    assert_int_equal(options.core.number, 3);
    assert_int_equal(options.serial.choice, SERIAL_MMIO);
    assert_int_equal(options.serial.address, 0xFE032000);
    assert_int_equal(options.serial.stride, 4);
    assert_int_equal(options.serial.clock_hz, 100000000);
    assert_int_equal(options.serial.baud, 9600);
    assert_int_equal(options.pace_ms, 5);
    assert_int_equal(options.copies, 2);
    assert_false(options.save);
    assert_int_equal(options.after, AFTER_REBOOT);
}

TEST(values_take_each_of_their_forms)
{
    static const char *const rows[][2] = {
        {"", "check " DEFAULTS},
        {"serial=com1", "check " DEFAULTS " serial=0x3f8"},
        {"serial=com4", "check " DEFAULTS " serial=0x2e8"},
        {"serial=0xD010", "check " DEFAULTS " serial=0xd010"},
        {"serial=mmio:0x4010000000:4", "check " DEFAULTS " serial=0x4010000000,4"},
        {"serial=0xfedc9000", "check " DEFAULTS " serial=0xfedc9000,1"},
        {"flow=on serial=com1", "check " DEFAULTS " serial=0x3f8 flow=on"},
        {"flow=off serial=0xd010", "check " DEFAULTS " serial=0xd010 flow=off"},
        {"serial=off after=wait", "check " DEFAULTS " serial=off after=wait"},
        {"serial=console after=exit", "check " DEFAULTS " serial=console after=exit"},
        {"seed=18446744073709551615 random=0 core=all", "check seed=18446744073709551615 random=0 core=all"},
        {"only=,int/,,ring/,", "check " DEFAULTS " only=int/,ring/"},
        {"only=int/ layout=knl serial=com2 core=1 only= layout=auto serial=auto core=types", "check " DEFAULTS},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_gives(parse(rows[i][0]), rows[i][1]);
}

TEST(files_read_the_same_however_they_were_saved)
{
    static const char expected[] = "info seed=7 random=8 core=types only=int/,ring/";
    static const char *const narrow[] = {
        "info seed=7 only=int/,ring/",
        "INFO Seed=7 ONLY=Int/,RING/",
        "info\r\nseed=7\r\nonly=int/,ring/\r\n\x1a",
        "# old Mac\rinfo\rseed=7\ronly=int/,ring/",
        "\xef\xbb\xbfinfo\nseed=7\nonly=int/,ring/\n",
        "\tinfo  seed = 7\tonly =  int/ , ring/  ",
        "'info' seed=\"7\" only = \"int/, ring/\"",
        "\"info seed=7 only=int/,ring/\"",
        "info\xc2\xa0seed=7 only=\xe2\x80\x9cint/,ring/\xe2\x80\x9d",
        "# it's caf\xe9\ninfo # seed=8\n; random=1\nseed=7# \"\n\n\nonly=int/,ring/ ; note",
        "# first a comment\nlbrlab.efi info seed=7 only=int/,ring/",
    };
    static const char16_t marked[] = u"\uFEFF# \u4E0A\u0A0D\r\nInfo seed = 7\r\nonly=\u2018int/,ring/\u2019\r\n";

    for (size_t i = 0; i < COUNT_OF(narrow); i++)
        assert_gives(parse(narrow[i]), expected);
    for (int big_endian = 0; big_endian <= 1; big_endian++) {
        assert_gives(parse_utf16(marked, big_endian), expected);
        assert_gives(parse_utf16(marked + 1, big_endian), expected);
    }
}

TEST(mistakes_are_named_with_the_nearest_right_word)
{
    static const char *const rows[][2] = {
        {"info\r\n\r\nserail=com1 bad", "lbrlab.cfg line 3: unknown option 'serail': did you mean 'serial='?"},
        {"baudrate=9600", "did you mean 'baud='?"},
        {"--only=int/", "did you mean 'only='?"},
        {"chekc", "unknown command 'chekc': did you mean the command 'check'?"},
        {"info=1", "did you mean the command 'info'?"},
        {"profile", "unknown command 'profile': give a command (check, info, list, sample, trace or count)"},
        {"sample period=31", "period= takes a number from 32 to"},
        {"filter=any_cal,u", "did you mean 'any_call'?"},
        {"bench=a,b,c,d,e", "up to 4 ELF files"},
        {"ring=1", "ring= takes 0 or 3"},
        {"seed 5", "'seed' needs a value"},
        {"seed= random=3", "wrong value in 'seed='"},
        {"after=powerof", "did you mean 'after=poweroff'?"},
        {"after=never", "after= takes pause, exit, wait, reboot or poweroff"},
        {"layout=sandybridge", "did you mean 'layout=sandy-bridge'?"},
        {"core=type", "did you mean 'core=types'?"},
        {"core=-1", "a number from 0 to 65535, types or all"},
        {"random=100001", "from 0 to 100000"},
        {"random=1,000", "from 0 to 100000"},
        {"seed=18446744073709551616", "64 bits"},
        {"seed=0x", "64 bits"},
        {"copies=0", "from 1 to 20"},
        {"pace=5ms", "milliseconds"},
        {"serial=com5", "did you mean 'serial=com1'?"},
        {"serial=3f8", "a port such as 0x2f8"},
        {"serial=0x70", "a port such as"},
        {"serial=0x3f8,115200", "a port such as"},
        {"serial=0xfe032000,3", "a stride of 1, 2, 4 or 8"},
        {"serial=0xfe032002,4", "a stride of"},
        {"only=branch/*", "beginnings of case names"},
        {"only=\"int/", "a quote is not closed"},
        {"in\x1b[2Jfo", "'in?[2jfo'"},
        {"info\xa0list", "'info?list'"},
        {"\xc1\xa9nfo", "'?nfo'"},
        {"\xf0\x9f\x99\x82nfo", "'?nfo'"},
        {"#\xe2\x80\nbad", "line 2: unknown command 'bad'"},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_says(parse(rows[i][0]), OPTIONS_WRONG, rows[i][1]);
}

TEST(help_names_every_option)
{
    char names[OPTIONS_MESSAGE_SIZE];
    struct text text = text_over(names, sizeof names);

    text_add(&text, "(%s", option_keys[0].name);
    for (const struct key *key = option_keys + 1; key->name != NULL; key++)
        text_add(&text, key[1].name != NULL ? ", %s" : " or %s)", key->name);
    assert_says(parse("--help"), OPTIONS_WRONG, names);
}

TEST(every_layout_can_be_chosen_and_is_offered)
{
    const struct outcome wrong = parse("layout=goldmont-pluss");
    char line[64];

    assert_non_null(layout_at(0));
    for (size_t i = 0; layout_at(i) != NULL; i++) {
        text_set(line, sizeof line, "layout=%s", layout_at(i)->name);
        assert_contains(parse(line).in_force, line);
        assert_says(wrong, OPTIONS_WRONG, layout_at(i)->name);
    }
}

TEST(good_settings_apply_beside_a_bad_one)
{
    assert_string_equal(parse("serial=com2 serial=com9 bogus after=poweroff").in_force,
                        "check " DEFAULTS " serial=0x2f8 after=poweroff");
}

TEST(limits_are_stated)
{
    static char text[OPTIONS_MAX_FILE_SIZE + 1];

    memset(text, 'a', sizeof text);
    assert_says(parse_bytes(text, sizeof text), OPTIONS_WRONG, "larger than 65536 bytes");
    assert_says(parse_bytes(text, OPTION_LINE_MAX + 1), OPTIONS_WRONG, "longer than 1000 characters");
    text_set(text, sizeof text, "only=%0256d", 0);
    assert_says(parse(text), OPTIONS_WRONG, "at most 255 characters");
    assert_int_equal(parse_bytes(text, strlen(text) - 1).result, OPTIONS_OK);
    text[0] = '#';
    assert_gives(parse_bytes(text, OPTIONS_MAX_FILE_SIZE), "check " DEFAULTS);
}

static size_t make_noise(uint64_t *seed, uint8_t *bytes)
{
    static const char *const pieces[] = {
        "only=",   "layout=", "seed=",  "random=",  "core=", "serial=",  "baud=",        "pace=",
        "copies=", "save=",   "after=", "info",     "com2",  "off",      "all",          "knl",
        "wait",    "0x",      "2f8",    "9600",     "4",     "fe032000", "int/",         "lbrlab.efi",
        " ",       " ",       " ",      "\r\n",     "=",     ",",        "\"",           "'",
        "#",       "mmio:",   "%s",     "\xff\xfe", "\xc2",  "\xe2\x80", "\xef\xbb\xbf", "99999999999999999999",
    };
    const bool wide = random_below(seed, 4) == 0;
    size_t size = 0;

    for (size_t count = random_below(seed, 10); count > 0; count--) {
        for (const char *piece = pieces[random_below(seed, COUNT_OF(pieces))]; *piece != '\0'; piece++) {
            bytes[size++] = random_below(seed, 60) == 0 ? (uint8_t)random_below(seed, 256) : (uint8_t)*piece;
            if (wide)
                bytes[size++] = 0;
        }
    }
    return size > 0 ? size - random_below(seed, 2) : 0;
}

/* Whatever comes in, the message is printable and the options in force can be typed back in. */
TEST(noise_is_safe_and_round_trips)
{
    uint64_t seed = 1;
    size_t seen[OPTIONS_BINARY + 1] = {0};

    for (int round = 0; round < 20000; round++) {
        uint8_t bytes[512];
        const size_t size = make_noise(&seed, bytes);
        const struct outcome outcome =
            random_below(&seed, 3) == 0
                ? parse_bytes(bytes, size)
                : parse_load_options(bytes, size,
                                     (struct image_name){.file = "knl.efi", .typed = random_below(&seed, 2)});

        seen[outcome.result]++;
        assert_int_equal(outcome.message[0] == '\0', outcome.result == OPTIONS_OK);
        for (const char *next = outcome.message; *next != '\0'; next++)
            assert_in_range(*next, ' ', '~');
        assert_gives(parse(outcome.in_force), outcome.in_force);
    }
    for (size_t i = 0; i < COUNT_OF(seen); i++)
        assert_true(seen[i] > 100);
}
