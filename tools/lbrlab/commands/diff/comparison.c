#include "tools/lbrlab/commands/diff/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/numbers.h"

/* A repeat that was stopped also counts part of a call; with this many whole ones, that is under 2%. */
enum { ENOUGH_CALLS = 50 };

struct branch_site {
    const struct flow_branch *branch;
    struct diff_site *site;
};

struct side_reader {
    struct comparison *comparison;
    size_t side;
    uint32_t repeat;
    struct key_map sites;
};

const char *const diff_unit_names[] = {
    [UNIT_CALL] = "call", [UNIT_KILO_INSTRUCTION] = "1000 instructions", [UNIT_TAKEN_BRANCH] = "taken branch"};

bool site_is_wanted(const struct diff_site *site, const char *symbol)
{
    return symbol == NULL || shown_name_matches(site->function, symbol);
}

static bool has_total(const struct sample_repeat *repeat, enum total total)
{
    return repeat->counted >> total & 1;
}

/* 0 if the repeat cannot be measured in that unit. */
static double units_in(const struct sample_repeat *repeat, enum diff_unit unit)
{
    if (unit == UNIT_CALL)
        return repeat->ending == ENDING_RETURNED || repeat->calls >= ENOUGH_CALLS ? (double)repeat->calls : 0;
    if (unit == UNIT_KILO_INSTRUCTION && has_total(repeat, TOTAL_INSTRUCTIONS))
        return (double)repeat->totals[TOTAL_INSTRUCTIONS] / 1000;
    return 0;
}

static bool allows_unit(const struct recording_facts *facts, enum diff_unit unit)
{
    for (size_t i = 0; i < facts->repeat_count; i++) {
        if (!has_total(&facts->repeats[i], TOTAL_CYCLES) || units_in(&facts->repeats[i], unit) == 0)
            return false;
    }
    return facts->repeat_count > 0;
}

static int compare_keys(const struct diff_site *left, const struct diff_site *right)
{
    if (left->function != right->function)
        return strcmp(left->function, right->function);
    if (left->parent != right->parent)
        return left->parent != NULL ? 1 : -1;
    if (left->other_file != right->other_file)
        return strcmp(left->other_file, right->other_file);
    return (left->line_key > right->line_key) - (left->line_key < right->line_key);
}

/* The line's site if the line is known, else the function's. Code without symbols counts as one function a file. */
static struct diff_site *site_of(const struct side_reader *reader, const struct place *place)
{
    struct key_map *sites = &reader->comparison->sites;
    struct diff_site key = {
        .function = intern(place->symbol != NULL ? symbol_name(place->symbol) : object_name(place->object)),
        .other_file = intern(""),
    };
    struct diff_site *function = key_map_get(sites, &key, NULL);

    if (place->symbol == NULL)
        return function;

    const struct source_line first = source_line_outermost(object_line(place->object, place->symbol->start));
    const struct source_line line = source_line_own(object_line(place->object, place->address));

    if (line.file == NULL)
        return function;

    const bool is_own = first.file != NULL && text_equal(first.file, line.file);

    key.parent = function;
    key.other_file = intern(is_own ? "" : basename(line.file));
    key.line_key = (int64_t)line.number - (is_own ? first.number : 0);

    struct diff_site *site = key_map_get(sites, &key, NULL);

    /* The site has every inlined copy of the line. */
    site->lines[reader->side] = (struct source_line){.file = line.file, .number = line.number};
    return site;
}

/* `scale` turns the cycles in records into the counter's cycles for each unit; without totals it is 0. */
static void finish_site(struct diff_site *site, size_t side, double scale)
{
    const struct site_counts *counts = &site->pending;

    site->records[side] += counts->records;
    if (scale > 0)
        series_add(&site->cycles.sides[side], (double)counts->cycles * scale);
    else if (counts->timed > 0)
        series_add(&site->cycles.sides[side], ratio_of(counts->cycles, counts->timed));
    if (counts->flagged > 0)
        series_add(&site->mispredict_percent.sides[side], percent_of(counts->mispredicted, counts->flagged));
    site->pending = (struct site_counts){0};
}

/* A site that was first seen in a later repeat cost nothing in the earlier ones, which its series still lacks. */
static void add_missed_repeats(struct diff_site *site, size_t side, uint64_t repeats)
{
    while (site->cycles.sides[side].count < repeats)
        series_add(&site->cycles.sides[side], 0);
}

static void finish_repeat(const struct side_reader *reader)
{
    struct comparison *comparison = reader->comparison;
    const struct recording_facts *facts = recording_facts(comparison->recordings[reader->side]);
    const uint64_t cycles = comparison->all.pending.cycles;
    double scale = 0;

    if (comparison->unit != UNIT_TAKEN_BRANCH && cycles > 0) {
        const struct sample_repeat *repeat = &facts->repeats[reader->repeat];

        scale = (double)repeat->totals[TOTAL_CYCLES] / units_in(repeat, comparison->unit) / (double)cycles;
    }
    for (size_t i = 0; i < comparison->sites.count; i++)
        finish_site(key_map_item(&comparison->sites, i), reader->side, scale);
    finish_site(&comparison->all, reader->side, scale);
}

static void count_record(struct site_counts *counts, const struct flow_record *record)
{
    counts->records++;
    counts->timed += record->cycles > 0;
    counts->cycles += record->cycles;
    counts->flagged += record->prediction != PREDICTION_UNKNOWN;
    counts->mispredicted += record->prediction == MISPREDICTED;
}

static void take_sample(void *context, const struct flow_sample *sample)
{
    struct side_reader *reader = context;

    if (sample->repeat != reader->repeat)
        finish_repeat(reader);
    reader->repeat = sample->repeat;
    for (const struct flow_record *record = sample->records; record < sample->records + sample->count; record++) {
        struct branch_site *known = key_map_get(&reader->sites, &record->branch, NULL);

        if (known->site == NULL)
            known->site = site_of(reader, &record->branch->from);
        for (struct diff_site *site = known->site; site != NULL; site = site->parent)
            count_record(&site->pending, record);
        count_record(&reader->comparison->all.pending, record);
    }
}

static void read_side(struct comparison *comparison, size_t side)
{
    const struct recording_facts *facts = recording_facts(comparison->recordings[side]);
    struct side_reader reader = {
        .comparison = comparison, .side = side, .sites = KEY_MAP(struct branch_site, sizeof(struct flow_branch *))};

    recording_visit(comparison->recordings[side], &(struct flow_visitor){.sample = take_sample, .context = &reader});
    finish_repeat(&reader);
    key_map_clear(&reader.sites);
    for (size_t i = 0; comparison->unit != UNIT_TAKEN_BRANCH && i < facts->repeat_count; i++) {
        const struct sample_repeat *repeat = &facts->repeats[i];

        for (enum total total = 0; total < TOTAL_COUNT; total++) {
            if (has_total(repeat, total))
                series_add(&comparison->totals[total].sides[side],
                           (double)repeat->totals[total] / units_in(repeat, comparison->unit));
        }
    }
}

bool comparison_has_costs(const struct comparison *comparison)
{
    return has_both(&comparison->all.cycles) || has_both(&comparison->all.mispredict_percent);
}

/* The change in its part of the whole: of cycles if both sides have them, else of mispredicts, else of records. */
static double weight_of(const struct comparison *comparison, const struct diff_site *site)
{
    const struct diff_site *all = &comparison->all;
    const bool has_cycles = has_both(&all->cycles);
    double parts[SIDES];

    for (size_t side = 0; side < SIDES; side++) {
        parts[side] = comparison_has_costs(comparison)
                          ? (has_cycles ? site->cycles : site->mispredict_percent).sides[side].mean
                          : 1;
        if (!has_cycles || comparison->unit == UNIT_TAKEN_BRANCH)
            parts[side] *= percent_of(site->records[side], all->records[side]);
    }
    return fabs(parts[0] - parts[1]);
}

static int compare_weights(const void *left_item, const void *right_item)
{
    const struct diff_site *left = *(const struct diff_site *const *)left_item;
    const struct diff_site *right = *(const struct diff_site *const *)right_item;
    const uint64_t first = left->records[0] + left->records[1], second = right->records[0] + right->records[1];

    if (left->weight != right->weight)
        return left->weight > right->weight ? -1 : 1;
    if (first != second)
        return compare_numbers(second, first);
    return compare_keys(left, right);
}

void comparison_make(struct comparison *comparison)
{
    comparison->sites = KEY_MAP(struct diff_site, offsetof(struct diff_site, lines));
    while (comparison->unit != UNIT_TAKEN_BRANCH &&
           !(allows_unit(recording_facts(comparison->recordings[0]), comparison->unit) &&
             allows_unit(recording_facts(comparison->recordings[1]), comparison->unit)))
        comparison->unit++;
    for (size_t side = 0; side < SIDES; side++)
        read_side(comparison, side);
    for (size_t i = 0; i < comparison->sites.count; i++) {
        struct diff_site *site = key_map_item(&comparison->sites, i);

        for (size_t side = 0; side < SIDES && comparison->unit != UNIT_TAKEN_BRANCH; side++)
            add_missed_repeats(site, side, comparison->all.cycles.sides[side].count);
        site->weight = weight_of(comparison, site);
    }
    comparison->ranking = key_map_sorted(&comparison->sites, compare_weights);
}

void comparison_clear(struct comparison *comparison)
{
    key_map_clear(&comparison->sites);
    free(comparison->ranking);
}
