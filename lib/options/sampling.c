#include "lib/options/sampling.h"

#include "lib/options/names.h"
#include "lib/options/numbers.h"

enum {
    MAX_PERIOD = 1000000000, /* with the most jitter, still below 2^31 */
    MAX_JITTER_PERCENT = 50,
    MAX_SAMPLES = 100000000,
    MAX_WARMUPS = 1000000,
    MAX_TIMEOUT =
        250, /* firmware is told to reset another core after 300 s, and a 40-bit counter lasts little longer */
    MAX_BUFFER_MIB = 2048,
};

static const char *filter_names(size_t index)
{
    return filter_word_at(index) != NULL ? filter_word_at(index)->word : NULL;
}

/* Takes the text before the next comma off `*list`. False if it is empty, unprintable or does not fit. */
static bool take_item(const char **list, char *item, size_t capacity)
{
    size_t length = 0;

    for (; **list != '\0' && **list != ','; (*list)++) {
        if (length + 1 == capacity || **list < ' ' || **list > '~')
            return false;
        item[length++] = **list;
    }
    item[length] = '\0';
    *list += **list == ',';
    return length != 0;
}

bool set_bench(struct options *options, const char *value, struct text *expected)
{
    struct sampling_options sampling = options->sampling;

    text_add(expected,
             "up to %u ELF files or built-in benchmarks with commas between, each in at most %u ASCII characters",
             MAX_BENCHES, BENCH_NAME_SIZE - 1);
    sampling.bench_count = 0;
    do {
        if (sampling.bench_count == MAX_BENCHES ||
            !take_item(&value, sampling.benches[sampling.bench_count++], BENCH_NAME_SIZE))
            return false;
    } while (*value != '\0');
    options->sampling = sampling;
    return true;
}

bool set_event(struct options *options, const char *value, struct text *expected)
{
    char event[EVENT_NAME_SIZE];

    text_add(expected, "one event's name or raw code, such as branches or r20c4, in at most %zu characters",
             sizeof event - 1);
    if (!take_item(&value, event, sizeof event) || *value != '\0')
        return false;
    text_set(options->sampling.event, sizeof options->sampling.event, "%s", event);
    return true;
}

bool set_period(struct options *options, const char *value, struct text *expected)
{
    return read_count(value, LEAST_PERIOD, MAX_PERIOD, &options->sampling.period, expected);
}

bool set_jitter(struct options *options, const char *value, struct text *expected)
{
    const bool valid = read_count(value, 0, MAX_JITTER_PERCENT, &options->sampling.jitter_percent, expected);

    text_add(expected, ", the percentage by which a period may differ");
    return valid;
}

bool set_samples(struct options *options, const char *value, struct text *expected)
{
    return read_count(value, 0, MAX_SAMPLES, &options->sampling.samples, expected);
}

bool set_warmup(struct options *options, const char *value, struct text *expected)
{
    return read_count(value, 0, MAX_WARMUPS, &options->sampling.warmups, expected);
}

bool set_filter(struct options *options, const char *value, struct text *expected)
{
    uint32_t filter = 0;

    do {
        char word[TEXT_LINE_SIZE / 8];
        size_t index = 0;
        const bool is_word = take_item(&value, word, sizeof word);

        if (!is_word || !names_find(filter_names, word, &index)) {
            const char *nearest = is_word ? names_nearest(filter_names, word) : NULL;

            text_add(expected, "words with commas between");
            if (nearest != NULL)
                text_add(expected, " (did you mean '%s'?)", nearest);
            text_add(expected, ": ");
            names_add_all(expected, filter_names);
            return false;
        }
        filter |= filter_word_at(index)->bit;
    } while (*value != '\0');
    options->sampling.filter = filter;
    return true;
}

bool set_ring(struct options *options, const char *value, struct text *expected)
{
    text_add(expected, "0 or 3");
    if (!text_equal(value, "0") && !text_equal(value, "3"))
        return false;
    options->sampling.ring = (uint32_t)(value[0] - '0');
    return true;
}

bool set_timeout(struct options *options, const char *value, struct text *expected)
{
    const bool valid = read_count(value, 1, MAX_TIMEOUT, &options->sampling.timeout, expected);

    text_add(expected, ", in seconds");
    return valid;
}

bool set_buffer(struct options *options, const char *value, struct text *expected)
{
    const bool valid = read_count(value, 1, MAX_BUFFER_MIB, &options->sampling.buffer_mib, expected);

    text_add(expected, ", in MiB");
    return valid;
}

struct sampling_options sampling_default(void)
{
    return (struct sampling_options){
        .event = "branches",
        .period = 1009,
        .jitter_percent = 6,
        .ring = 3,
        .timeout = 60,
        .buffer_mib = 16,
    };
}

void sampling_describe(struct text *text, const struct sampling_options *sampling)
{
    text_add(text, "event=%s period=%u jitter=%u", sampling->event, sampling->period, sampling->jitter_percent);
    for (uint32_t i = 0; i < sampling->bench_count; i++)
        text_add(text, "%s%s", i == 0 ? " bench=\"" : ",", sampling->benches[i]);
    text_add(text, "%s", sampling->bench_count != 0 ? "\"" : "");
    text_add(text, "%s", sampling->filter != 0 ? " filter=" : "");
    filter_add_words(text, sampling->filter);
    if (sampling->samples != 0)
        text_add(text, " samples=%u", sampling->samples);
    text_add(text, " warmup=%u ring=%u timeout=%u buffer=%u ", sampling->warmups, sampling->ring, sampling->timeout,
             sampling->buffer_mib);
}
