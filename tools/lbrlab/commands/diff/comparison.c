#include "tools/lbrlab/commands/diff/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/numbers.h"
#include "tools/lbrlab/profile/calibration.h"

struct branch_site {
    const struct flow_branch *branch;
    struct diff_site *site;
};

struct side_reader {
    struct comparison *comparison;
    size_t side;
    const struct recording_facts *facts;
    const struct flow *flow;
    double doubt;        /* of a figure for each unit */
    double weight_scale; /* see calibration.h */
    struct key_map sites;
    struct luck wholes;
    /* Those with cycles in the sample being read. A record has a line, a function, and the site of all. */
    struct diff_site *touched[2 * PERF_MAX_ENTRIES + 1];
    size_t touched_count;
    /* Of the repeat being read, whichever file its records are in: */
    uint32_t repeat;
    double cycles;
    bool is_saturated; /* of a trace: some record's count of cycles is */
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

/*
 * A repeat that was stopped has also counted some part of one more call. So after N whole ones, a call costs between an
 * Nth of its total and an (N + 1)th. This is how far, as a fraction, that may be from the middle.
 */
static double doubt_of_calls(const struct recording_facts *facts)
{
    double doubt = 0;

    for (const struct sample_repeat *repeat = facts->repeats; repeat < facts->repeats + facts->repeat_count; repeat++) {
        if (repeat->calls == 0)
            return INFINITY;
        if (repeat->ending != ENDING_RETURNED)
            doubt = fmax(doubt, 1 / (2 * (double)repeat->calls + 1));
    }
    return doubt;
}

static double units_in(const struct side_reader *reader, const struct sample_repeat *repeat)
{
    const double calls = (double)repeat->calls;

    if (reader->comparison->unit == UNIT_KILO_INSTRUCTION)
        return (double)repeat->totals[TOTAL_INSTRUCTIONS] / 1000;
    if (repeat->ending == ENDING_RETURNED && calls > 0)
        return calls;
    return isinf(reader->doubt) ? calls + 1 : 2 * calls * (calls + 1) / (2 * calls + 1);
}

static bool always_counted(const struct recording_facts *facts, enum total total)
{
    for (size_t i = 0; i < facts->repeat_count; i++) {
        if (!has_total(&facts->repeats[i], total) || facts->repeats[i].totals[total] == 0)
            return false;
    }
    return facts->repeat_count > 0;
}

static enum diff_unit choose_unit(const struct recording_facts *a, const struct recording_facts *b)
{
    if (is_trace(a))
        return UNIT_CALL;
    if (!always_counted(a, TOTAL_CYCLES) || !always_counted(b, TOTAL_CYCLES))
        return UNIT_TAKEN_BRANCH;
    if (isfinite(doubt_of_calls(a)) || isfinite(doubt_of_calls(b)))
        return UNIT_CALL;
    return always_counted(a, TOTAL_INSTRUCTIONS) && always_counted(b, TOTAL_INSTRUCTIONS) ? UNIT_KILO_INSTRUCTION
                                                                                          : UNIT_TAKEN_BRANCH;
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

static void add_per_unit(const struct side_reader *reader, struct paired_figure *figure, double value)
{
    series_add(&figure->sides[reader->side], value);
    figure->doubt[reader->side] = reader->doubt;
}

/* What turns a repeat's weights into figures for each unit; 0 if nothing does. */
struct repeat_scales {
    double cycles, mispredicts;
};

static struct repeat_scales scales_of_repeat(const struct side_reader *reader)
{
    struct repeat_scales scales = {.mispredicts = flagged_count(reader->flow->counts) > 0 ? reader->weight_scale : 0};

    if (reader->comparison->unit == UNIT_TAKEN_BRANCH)
        return scales;

    const struct sample_repeat *repeat = &reader->facts->repeats[reader->repeat];

    scales.mispredicts /= units_in(reader, repeat);
    if (flow_has_cycle_shares(reader->flow) && reader->cycles > 0)
        scales.cycles = (double)repeat->totals[TOTAL_CYCLES] / reader->cycles / units_in(reader, repeat);
    return scales;
}

static void finish_site(const struct side_reader *reader, struct diff_site *site, struct repeat_scales scales)
{
    const struct site_sums *sums = &site->pending;
    const size_t side = reader->side;

    site->records[side] += sums->records;
    site->taken[side] += sums->taken;
    if (scales.cycles > 0)
        add_per_unit(reader, &site->cycles, sums->cycles * scales.cycles);
    else if (reader->comparison->unit == UNIT_TAKEN_BRANCH && sums->timed > 0)
        series_add(&site->cycles.sides[side], sums->cycles / sums->timed);
    if (reader->comparison->unit == UNIT_TAKEN_BRANCH && reader->weight_scale > 0 && reader->flow->cycles > 0)
        series_add(&site->cycles_in_all.sides[side], sums->cycles * reader->weight_scale);
    if (scales.mispredicts > 0)
        add_per_unit(reader, &site->mispredicts, sums->mispredicted * scales.mispredicts);
    if (sums->flagged > 0 && has_mispredict_rates(reader->facts, reader->flow))
        series_add(&site->mispredict_percent.sides[side], share_of(sums->mispredicted, sums->flagged));
    site->pending = (struct site_sums){0};
}

/* A site that was first seen in a later repeat cost nothing in the earlier ones, which its series still lacks. */
static void add_missed_repeats(struct paired_figure *figure, const struct paired_figure *of_all)
{
    for (size_t side = 0; side < SIDES; side++) {
        while (figure->sides[side].count < of_all->sides[side].count)
            series_add(&figure->sides[side], 0);
        figure->doubt[side] = of_all->doubt[side];
    }
}

/* A part of the mispredicts has fewer records than the whole, and chance goes by the root of their number. */
static void share_chance(struct paired_figure *figure, const struct paired_figure *of_all)
{
    for (size_t side = 0; side < SIDES; side++) {
        if (figure->sides[side].mean > 0)
            figure->chance[side] = of_all->chance[side] * sqrt(of_all->sides[side].mean / figure->sides[side].mean);
    }
}

static void finish_repeat(struct side_reader *reader)
{
    struct comparison *comparison = reader->comparison;
    const struct repeat_scales scales = scales_of_repeat(reader);

    for (size_t i = 0; i < comparison->sites.count; i++)
        finish_site(reader, key_map_item(&comparison->sites, i), scales);
    finish_site(reader, &comparison->all, scales);
    reader->cycles = 0;
}

static struct site_sums sums_of_record(const struct side_reader *reader, const struct flow_sample *sample,
                                       const struct flow_record *record)
{
    const bool is_weighted = reader->flow->weighting == WEIGHTED;
    const double weight = is_weighted ? sample->weights[record->prediction] : 1;
    const double of_block =
        record->ends_block ? sample->weights[PREDICTED] * flow_branch_records_per_block(record->branch) : 0;
    const double timed = record->cycles == 0 ? 0 : is_weighted ? of_block : 1;

    return (struct site_sums){
        .records = 1,
        .taken = weight,
        .timed = timed,
        .cycles = timed * record->cycles,
        .flagged = record->prediction != PREDICTION_UNKNOWN ? weight : 0,
        .mispredicted = record->prediction == MISPREDICTED ? weight : 0,
    };
}

static void add_sums(struct side_reader *reader, struct diff_site *site, const struct site_sums *more)
{
    struct site_sums *sums = &site->pending;

    if (site->cycles_of_sample == 0 && more->cycles > 0)
        reader->touched[reader->touched_count++] = site;
    site->cycles_of_sample += more->cycles;
    sums->records += more->records;
    sums->taken += more->taken;
    sums->timed += more->timed;
    sums->cycles += more->cycles;
    sums->flagged += more->flagged;
    sums->mispredicted += more->mispredicted;
}

static void add_record(struct side_reader *reader, const struct flow_record *record, const struct site_sums *sums)
{
    if (!record->branch->is_selected)
        return;

    struct branch_site *known = key_map_get(&reader->sites, &record->branch, NULL);

    if (known->site == NULL)
        known->site = site_of(reader, &record->branch->from);
    for (struct diff_site *site = known->site; site != NULL; site = site->parent)
        add_sums(reader, site, sums);
    add_sums(reader, &reader->comparison->all, sums);
}

static void finish_sample(struct side_reader *reader, double whole)
{
    luck_add(&reader->wholes, whole, whole);
    for (; reader->touched_count > 0; reader->touched_count--) {
        struct diff_site *site = reader->touched[reader->touched_count - 1];

        luck_add(&site->luck[reader->side], site->cycles_of_sample, whole);
        site->cycles_of_sample = 0;
    }
}

static void take_sample(void *context, const struct flow_sample *sample)
{
    struct side_reader *reader = context;
    double cycles = 0;

    if (sample->repeat != reader->repeat)
        finish_repeat(reader);
    reader->repeat = sample->repeat;
    for (const struct flow_record *record = sample->records; record < sample->records + sample->count; record++) {
        const struct site_sums sums = sums_of_record(reader, sample, record);

        cycles += sums.cycles;
        add_record(reader, record, &sums);
    }
    reader->cycles += cycles;
    /* A log's rows share out the cycles that were counted. Those of a perf.data are scaled up by the periods. */
    finish_sample(reader, reader->comparison->unit == UNIT_TAKEN_BRANCH ? (double)sample->period : cycles);
}

static void take_luck(const struct side_reader *reader, struct diff_site *site)
{
    struct paired_figure *figure = reader->comparison->unit == UNIT_TAKEN_BRANCH ? &site->cycles_in_all : &site->cycles;

    figure->chance[reader->side] = luck_margin(&site->luck[reader->side], &reader->wholes);
}

static void read_samples(struct comparison *comparison, size_t side)
{
    struct recording *recording = comparison->recordings[side];
    const struct recording_facts *facts = recording_facts(recording);
    const struct calibration calibration = calibrate(recording);
    struct side_reader reader = {
        .comparison = comparison,
        .side = side,
        .facts = facts,
        .flow = recording_flow(recording),
        .doubt = comparison->unit == UNIT_CALL ? doubt_of_calls(facts) : 0,
        .weight_scale = calibration.scale,
        .sites = KEY_MAP(struct branch_site, sizeof(struct flow_branch *)),
    };

    recording_visit(recording,
                    &(struct flow_visitor){.sample = take_sample, .context = &reader, .selects_records = true});
    finish_repeat(&reader);
    key_map_clear(&reader.sites);
    for (size_t i = 0; i < comparison->sites.count; i++)
        take_luck(&reader, key_map_item(&comparison->sites, i));
    take_luck(&reader, &comparison->all);
    comparison->all.mispredicts.chance[side] =
        calibration.doubt + share_of(reader.flow->mispredicted_margin, reader.flow->weights.taken[MISPREDICTED]) / 100;
    for (size_t i = 0; comparison->unit != UNIT_TAKEN_BRANCH && i < facts->repeat_count; i++) {
        const struct sample_repeat *repeat = &facts->repeats[i];

        for (enum total total = 0; total < TOTAL_COUNT; total++) {
            if (has_total(repeat, total))
                add_per_unit(&reader, &comparison->totals[total],
                             (double)repeat->totals[total] / units_in(&reader, repeat));
        }
    }
}

static void finish_call(const struct side_reader *reader, struct diff_site *site)
{
    const struct sample_session *session = &reader->facts->log->sampling.session;

    site->records[reader->side] += site->pending.records;
    add_per_unit(reader, &site->records_per_call, (double)site->pending.records);
    if (session->has_cycles)
        add_per_unit(reader, &site->cycles, site->pending.cycles);
    if (session->has_mispredict)
        add_per_unit(reader, &site->mispredicts, site->pending.mispredicted);
    site->pending = (struct site_sums){0};
}

/* Every record counts as it is. That goes for the oldest too, whose cycles run from the call. */
static void take_call(void *context, const struct flow_sample *call)
{
    struct side_reader *reader = context;
    struct comparison *comparison = reader->comparison;

    if (call->is_cut)
        reader->doubt = INFINITY;
    for (const struct flow_record *record = call->records; record < call->records + call->count; record++) {
        reader->is_saturated |= record->cycles == UINT16_MAX;
        add_record(reader, record,
                   &(struct site_sums){
                       .records = 1, .cycles = record->cycles, .mispredicted = record->prediction == MISPREDICTED});
    }
    finish_sample(reader, 0);
    for (size_t i = 0; i < comparison->sites.count; i++)
        finish_call(reader, key_map_item(&comparison->sites, i));
    finish_call(reader, &comparison->all);
}

static void read_calls(struct comparison *comparison, size_t side)
{
    struct side_reader reader = {
        .comparison = comparison,
        .side = side,
        .facts = recording_facts(comparison->recordings[side]),
        .sites = KEY_MAP(struct branch_site, sizeof(struct flow_branch *)),
    };

    recording_visit(comparison->recordings[side],
                    &(struct flow_visitor){.sample = take_call, .context = &reader, .selects_records = true});
    key_map_clear(&reader.sites);
    if (reader.is_saturated)
        comparison->all.cycles.doubt[side] = INFINITY;
}

/* A rate is of all the calls together, since they differ in length. It is not known if some lost records. */
static void add_traced_rates(struct diff_site *site)
{
    for (size_t side = 0; side < SIDES; side++) {
        const struct series *misses = &site->mispredicts.sides[side];

        if (misses->count > 0 && site->records[side] > 0 && isfinite(site->mispredicts.doubt[side]))
            series_add(&site->mispredict_percent.sides[side],
                       share_of(misses->mean, site->records_per_call.sides[side].mean));
    }
}

bool comparison_has_costs(const struct comparison *comparison)
{
    return has_both(&comparison->all.cycles) || has_both(&comparison->all.mispredicts) ||
           has_both(&comparison->all.mispredict_percent);
}

/* Its part of the whole: of cycles if both sides have them, else of mispredicts, else of taken branches. */
static double part_of(const struct comparison *comparison, const struct diff_site *site, size_t side)
{
    const struct diff_site *all = &comparison->all;
    const double share = share_of(site->taken[side], all->taken[side]);

    if (has_both(&all->cycles_in_all))
        return site->cycles_in_all.sides[side].mean;
    if (has_both(&all->cycles))
        return site->cycles.sides[side].mean * (comparison->unit == UNIT_TAKEN_BRANCH ? share : 1);
    if (has_both(&all->mispredicts))
        return site->mispredicts.sides[side].mean;
    if (comparison->of_traces)
        return site->records_per_call.sides[side].mean;
    return has_both(&all->mispredict_percent) ? site->mispredict_percent.sides[side].mean * share : share;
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
    comparison->of_traces = is_trace(recording_facts(comparison->recordings[0]));
    comparison->unit =
        choose_unit(recording_facts(comparison->recordings[0]), recording_facts(comparison->recordings[1]));
    for (size_t side = 0; side < SIDES; side++)
        (comparison->of_traces ? read_calls : read_samples)(comparison, side);
    for (size_t i = 0; i < comparison->sites.count; i++) {
        struct diff_site *site = key_map_item(&comparison->sites, i);

        if (comparison->unit != UNIT_TAKEN_BRANCH)
            add_missed_repeats(&site->cycles, &comparison->all.cycles);
        add_missed_repeats(&site->mispredicts, &comparison->all.mispredicts);
        add_missed_repeats(&site->cycles_in_all, &comparison->all.cycles_in_all);
        add_missed_repeats(&site->records_per_call, &comparison->all.records_per_call);
        share_chance(&site->mispredicts, &comparison->all.mispredicts);
        if (comparison->of_traces)
            add_traced_rates(site);
        site->weight = fabs(part_of(comparison, site, 0) - part_of(comparison, site, 1));
    }
    if (comparison->of_traces)
        add_traced_rates(&comparison->all);
    comparison->ranking = key_map_sorted(&comparison->sites, compare_weights);
}

void comparison_clear(struct comparison *comparison)
{
    key_map_clear(&comparison->sites);
    free(comparison->ranking);
}
