#include "tools/lbrlab/profile/listing.h"

#include <stdlib.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/numbers.h"
#include "tools/lbrlab/symbols/disassembler.h"

/* Appends the name of what an operand points at. A target in the same function is plain from its address. */
static const char *assembly_of(const struct disassembly *instruction, const struct place *from)
{
    struct place target = {0};

    if (instruction->operand_kind == OPERAND_CODE)
        target = object_place(from->object, instruction->operand_address);
    else if (instruction->operand_kind == OPERAND_DATA)
        target = object_operand_place(from->object, instruction->operand_address);
    if (target.symbol == NULL || (target.symbol == from->symbol && target.address != target.symbol->start))
        return intern(instruction->text);

    return intern_format("%s <%s>", instruction->text,
                         target.address == target.symbol->start ? short_name(symbol_name(target.symbol))
                                                                : place_text(&target));
}

static void decode_line(const struct disassembler *disassembler, const struct coverage_index *index,
                        struct listing_line *line, size_t available)
{
    struct disassembly instruction;

    /* Data among the code must not swallow the start of an instruction that is known to have run. */
    line->is_instruction =
        disassemble(disassembler, line->bytes, available, line->place.address, &instruction) &&
        (line->coverage.blocks > 0 || coverage_next_entry(index, &line->place, instruction.length) == 0);
    line->length = line->is_instruction ? instruction.length : 1;
    line->assembly =
        line->is_instruction ? assembly_of(&instruction, &line->place) : intern_format(".byte 0x%02x", *line->bytes);
}

static void add_counts(struct listing_line *line, const struct flow *flow)
{
    const size_t first = first_branch_from(flow, &line->place);
    const struct flow_hit hits = hits_within(flow, &line->place, line->length);

    line->samples = hits.samples;
    line->period = hits.period;
    for (size_t i = first; i < flow->branch_count && place_within(&flow->branches[i]->from, &line->place, 1); i++) {
        line->branches = &flow->branches[first];
        line->branch_count++;
        line->records += flow_branch_count(flow->branches[i]);
    }
}

static void add_source(struct listing *listing, struct listing_line *line, const struct listing_style *style)
{
    const struct source_line *before = listing->count > 0 ? &listing->lines[listing->count - 1].source : NULL;

    line->source = object_line(line->place.object, line->place.address);
    line->opens_source =
        line->source.file != NULL && (before == NULL || before->file == NULL || before->number != line->source.number ||
                                      !text_equal(before->file, line->source.file));
    if (line->opens_source && !style->no_source)
        line->source_text = source_text(&line->source);
}

static void append(struct listing *listing, const struct listing_line *line)
{
    if (line->coverage.blocks > listing->most_blocks)
        listing->most_blocks = line->coverage.blocks;
    listing->instructions += line->coverage.instructions;
    listing->cycles += line->coverage.cycles;
    APPEND(listing->lines, listing->count, *line);
}

static uint64_t count_stray_records(const struct listing *listing)
{
    uint64_t stray = listing->routine->records;

    for (size_t i = 0; i < listing->count; i++) {
        if (listing->lines[i].is_instruction)
            stray -= listing->lines[i].records;
    }
    return stray;
}

struct listing make_listing(const struct flow *flow, const struct coverage_index *index, const struct routine *routine,
                            const struct listing_style *style)
{
    struct listing listing = {.routine = routine};
    struct disassembler disassembler;
    size_t known, offset = 0;
    const uint8_t *code = object_code(routine->start.object, routine->start.address, &known);

    disassembler_init(&disassembler, object_code_kind(routine->start.object), style->att ? STYLE_ATT : STYLE_INTEL);
    while (offset < routine->size && offset < known && offset < LISTING_MAX_BYTES) {
        struct listing_line line = {.place = routine->start, .bytes = code + offset};

        line.place.address += offset;
        line.coverage = coverage_at(index, &line.place);
        decode_line(&disassembler, index, &line, known - offset);
        add_counts(&line, flow);
        add_source(&listing, &line, style);
        append(&listing, &line);
        offset += line.length;
    }
    listing.cut = offset < routine->size;
    listing.stray_records = listing.cut ? 0 : count_stray_records(&listing);
    return listing;
}

static int compare_with_line(const void *place, const void *line)
{
    return place_compare(place, &((const struct listing_line *)line)->place);
}

const struct listing_line *listing_find(const struct listing *listing, const struct place *place)
{
    return listing->count > 0
               ? bsearch(place, listing->lines, listing->count, sizeof *listing->lines, compare_with_line)
               : NULL;
}

struct cycle_histogram line_cycles(const struct listing_line *line)
{
    struct cycle_histogram histogram = {0};

    for (size_t i = 0; i < line->branch_count; i++)
        cycle_histogram_add(&histogram, &line->branches[i]->cycles, CYCLES_ALL);
    return histogram;
}

const char *line_cycles_text(const struct listing_line *line)
{
    const struct cycle_histogram cycles = line_cycles(line);
    const char *mark = cycle_saturated_count(&cycles) > 0 ? "+" : "";

    return cycles.count > 0 ? intern_format("%.1f%s", ratio_of(cycles.sum, cycles.count), mark) : "";
}

const char *line_ipc_text(const struct listing_line *line)
{
    const struct coverage *coverage = &line->coverage;

    return coverage->cycles > 0 ? intern_format("%.2f", ratio_of(coverage->instructions, coverage->cycles)) : "";
}

enum heat line_heat(const struct listing *listing, const struct listing_line *line)
{
    const uint64_t blocks = line->coverage.blocks;

    if (blocks == 0 || 100 * blocks < listing->most_blocks)
        return HEAT_COLD;
    return 4 * blocks > 3 * listing->most_blocks ? HEAT_HOT : HEAT_WARM;
}
