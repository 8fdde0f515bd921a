#include "tools/lbrlab/log/sampling.h"

#include <stdlib.h>
#include <string.h>

#include "lib/log/line.h"
#include "lib/log/packing.h"
#include "tools/lbrlab/common/memory.h"

void build_id_text(char digits[BUILD_ID_TEXT_SIZE], const uint8_t *build_id, size_t size)
{
    struct text text = text_over(digits, BUILD_ID_TEXT_SIZE);

    for (size_t i = 0; i < size; i++)
        text_add(&text, "%02x", build_id[i]);
}

static bool take_session(struct logged_sampling *sampling, const char *text, struct text *error)
{
    struct log_session record = {0};

    if (!log_schema_decode(&log_session_schema, text, NULL, &record, error))
        return false;
    sampling->has_session = true;
    sampling->session = record.session;
    sampling->synthetic = record.origin == ORIGIN_VIRTUAL_LBR;
    return true;
}

static bool take_bench(struct logged_sampling *sampling, const char *text, struct text *error)
{
    struct log_bench record = {0};

    if (!log_schema_decode(&log_bench_schema, text, NULL, &record, error))
        return false;
    for (const char *digit = record.build_id; *digit != '\0'; digit += 2) {
        const unsigned high = log_digit_value(digit[0]), low = log_digit_value(digit[1]);

        if (high > 15 || low > 15) {
            text_add(error, "the bench record has a bad value for build");
            return false;
        }
        record.bench.build_id[record.bench.build_id_size++] = (uint8_t)(high << 4 | low);
    }
    sampling->has_bench[record.bench.number] = true;
    sampling->benches[record.bench.number] = record.bench;
    return true;
}

static bool take_repeat(struct logged_sampling *sampling, const char *text, struct text *error)
{
    const size_t count = sampling->repeat_count;
    const uint32_t last_id = count > 0 ? sampling->repeats[count - 1].logged.id : 0;
    struct logged_repeat repeat = {0};

    if (!log_schema_decode(&log_repeat_schema, text, NULL, &repeat.logged, error))
        return false;
    if (repeat.logged.id == 0 || repeat.logged.id < last_id || repeat.logged.id > LOG_MAX_REPEATS) {
        text_add(error, "a repeat is out of order, or there are over %d", LOG_MAX_REPEATS);
        return false;
    }
    if (repeat.logged.id > last_id) {
        sampling->repeats = grow_for_one_more(sampling->repeats, count, sizeof repeat);
        sampling->repeats[sampling->repeat_count++] = repeat;
    }
    return true;
}

static uint32_t last_repeat_id(const struct packed_records *records)
{
    return records->count > 0 ? records->items[records->count - 1].repeat_id : 0;
}

static bool take_packed(struct packed_records *records, const char *digits, struct text *error)
{
    struct bit_reader bits = {.text = digits};
    const uint32_t id = take_small(&bits, PACKED_ID_ORDER);

    if (id == 0 || id < last_repeat_id(records) || id > LOG_MAX_REPEATS) {
        text_add(error, "a packed record is out of order");
        return false;
    }
    records->items = grow_for_one_more(records->items, records->count, sizeof *records->items);
    records->items[records->count++] = (struct packed_record){id, must_have(strdup(digits))};
    return true;
}

bool sampling_take(struct logged_sampling *sampling, const char *text, struct text *error)
{
    if (text[0] == PACKED_SAMPLES && text[1] == ' ')
        return take_packed(&sampling->sample_records, text + 2, error);
    if (text[0] == PACKED_BRANCHES && text[1] == ' ')
        return take_packed(&sampling->branch_records, text + 2, error);
    if (log_schema_matches(&log_session_schema, text))
        return take_session(sampling, text, error);
    if (log_schema_matches(&log_bench_schema, text))
        return take_bench(sampling, text, error);
    return !log_schema_matches(&log_repeat_schema, text) || take_repeat(sampling, text, error);
}

static size_t first_record_of(const struct packed_records *records, uint32_t repeat_id)
{
    size_t low = 0, high = records->count;

    while (low < high) {
        const size_t middle = (low + high) / 2;

        if (records->items[middle].repeat_id < repeat_id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Opens record `index`, after its id, if it belongs to the repeat. */
static bool open_record(struct bit_reader *bits, const struct packed_records *records, size_t index, uint32_t repeat_id)
{
    if (index == records->count || records->items[index].repeat_id != repeat_id)
        return false;
    *bits = (struct bit_reader){.text = records->items[index].digits};
    take_small(bits, PACKED_ID_ORDER);
    return true;
}

/* Samples count their way through the dictionary, so it is of no use unless it is whole. */
static bool unpack_dictionary(struct dictionary *dictionary, const struct packed_records *records,
                              const struct log_repeat *repeat)
{
    bool known[DICTIONARY_CAPACITY] = {0};
    uint32_t known_count = 0;
    struct bit_reader bits;

    dictionary->size = repeat->dictionary_size;
    for (size_t i = first_record_of(records, repeat->dictionary_id);
         known_count < dictionary->size && open_record(&bits, records, i, repeat->dictionary_id); i++) {
        uint64_t previous = 0;

        for (uint32_t place = take_small(&bits, PACKED_PLACE_ORDER); take_item_mark(&bits); place++) {
            if (place >= dictionary->size || !unpack_known_branch(&bits, &dictionary->branches[place], previous))
                return false;
            previous = dictionary->branches[place].usual.from;
            known_count += !known[place];
            known[place] = true;
        }
    }
    return known_count == dictionary->size;
}

void sampling_visit(const struct logged_sampling *sampling, const struct logged_repeat *repeat,
                    const struct sample_visitor *visitor)
{
    const struct packed_records *records = &sampling->sample_records;
    const uint32_t id = repeat->logged.id;
    uint32_t left = repeat->logged.repeat.samples;
    struct dictionary dictionary;
    struct bit_reader bits;
    struct sample sample;

    if (!unpack_dictionary(&dictionary, &sampling->branch_records, &repeat->logged))
        return;
    for (size_t i = first_record_of(records, id); open_record(&bits, records, i, id); i++) {
        for (; left > 0 && take_item_mark(&bits); left--) {
            if (!unpack_sample(&bits, &sample, &dictionary, sampling->session.depth))
                break;
            visitor->sample(visitor->context, &sample);
        }
    }
}

static void count_sample(void *context, const struct sample *sample)
{
    struct logged_repeat *repeat = context;

    repeat->intact_samples++;
    repeat->intact_records += sample->count;
}

void sampling_finish(struct logged_sampling *sampling)
{
    uint32_t last_id = last_repeat_id(&sampling->sample_records);
    size_t kept = 0;

    for (size_t i = 0; i < sampling->repeat_count; i++) {
        struct logged_repeat *repeat = &sampling->repeats[i];

        last_id = repeat->logged.id > last_id ? repeat->logged.id : last_id;
        if (!sampling->has_session || !sampling->has_bench[repeat->logged.repeat.bench])
            continue;
        sampling_visit(sampling, repeat, &(struct sample_visitor){count_sample, repeat});
        sampling->intact_samples += repeat->intact_samples;
        sampling->intact_records += repeat->intact_records;
        sampling->lost_samples += repeat->logged.repeat.samples - repeat->intact_samples;
        sampling->repeats[kept++] = *repeat;
    }
    sampling->repeat_count = kept;
    sampling->lost_repeats = last_id - (uint32_t)kept;
}

bool sampling_add_losses(struct text *text, const struct logged_sampling *sampling)
{
    const bool samples = sampling->lost_samples > 0, repeats = sampling->lost_repeats > 0;

    if (samples || repeats)
        text_add(text, "the log has lost ");
    if (samples)
        text_add(text, "%lu of %lu samples%s", sampling->lost_samples,
                 sampling->lost_samples + sampling->intact_samples, repeats ? ", and " : "");
    if (repeats)
        text_add(text, "%u whole repeat%s", sampling->lost_repeats, sampling->lost_repeats == 1 ? "" : "s");
    return samples || repeats;
}

static void clear_records(struct packed_records *records)
{
    for (size_t i = 0; i < records->count; i++)
        free(records->items[i].digits);
    free(records->items);
}

void sampling_clear(struct logged_sampling *sampling)
{
    clear_records(&sampling->branch_records);
    clear_records(&sampling->sample_records);
    free(sampling->repeats);
    *sampling = (struct logged_sampling){0};
}
