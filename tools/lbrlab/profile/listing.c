#include "tools/lbrlab/profile/listing.h"

#include <stdlib.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/numbers.h"
#include "tools/lbrlab/symbols/disassembler.h"

enum { MOST_NOTES = 16 };

/* Appends the name of what an operand points at. A target in the same function is plain from its address. */
static const char *assembly_of(const struct disassembly *instruction, const struct place *from)
{
    const char *import = object_relocation(from->object, from->address, instruction->length);
    struct place target = {0};

    if (import != NULL && import[0] != '\0')
        return intern_format("%s <%s>", instruction->text, short_name(import));
    if (instruction->operand_kind == OPERAND_CODE)
        target = object_place(from->object, instruction->operand_address);
    else if (instruction->operand_kind == OPERAND_DATA && import == NULL)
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

const char *listing_source_text(const struct listing *listing, struct source_line line)
{
    if (listing->style.no_source)
        return "";

    const struct source_text source = source_text(listing->routine->start.object, line);

    return source.text != NULL && (source.version == SOURCE_AS_COMPILED || listing->style.any_source) ? source.text
                                                                                                      : "";
}

static void add_note(struct listing *listing, const char *interned)
{
    for (size_t i = 0; i < listing->note_count; i++) {
        if (listing->notes[i] == interned)
            return;
    }
    if (listing->note_count < MOST_NOTES)
        APPEND(listing->notes, listing->note_count, interned);
}

static void check_source(struct listing *listing, struct source_line line)
{
    const enum source_version version = source_text(listing->routine->start.object, line).version;

    if (version != SOURCE_AS_COMPILED)
        add_note(listing, intern_format("%s %s, so its text %s.", line.file,
                                        version == SOURCE_NEWER ? "is newer than the binary"
                                                                : "has changed since it was compiled",
                                        listing->style.any_source ? "may not fit the code"
                                                                  : "is not shown; annotate --any-source shows it"));
    if (line.inlined != NULL)
        check_source(listing, source_line_caller(line));
}

static void add_source(struct listing *listing, struct listing_line *line)
{
    line->source = object_line(line->place.object, line->place.address);
    line->opens_source =
        line->source.file != NULL &&
        (listing->count == 0 || !source_line_equal(listing->lines[listing->count - 1].source, line->source));
    if (line->opens_source && !listing->style.no_source)
        check_source(listing, line->source);
}

static void append(struct listing *listing, const struct listing_line *line)
{
    if (line->coverage.blocks > listing->most_blocks)
        listing->most_blocks = line->coverage.blocks;
    listing->instructions += line->coverage.weighed_instructions;
    listing->cycles += line->coverage.weighed_cycles;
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
    struct listing listing = {.routine = routine, .style = *style};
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
        add_source(&listing, &line);
        append(&listing, &line);
        offset += line.length;
    }
    listing.cut = offset < routine->size;
    listing.stray_records = listing.cut ? 0 : count_stray_records(&listing);
    if (listing.stray_records > 0)
        APPEND(listing.notes, listing.note_count,
               intern_format("Records that start at no instruction: %lu. This may not be the binary that ran.",
                             listing.stray_records));
    return listing;
}

void listing_clear(struct listing *listing)
{
    free(listing->lines);
    free(listing->notes);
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
        cycle_histogram_add_own(&histogram, &line->branches[i]->cycles);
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
