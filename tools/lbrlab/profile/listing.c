#include "tools/lbrlab/profile/listing.h"

#include <Zydis/Zydis.h>
#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"

enum {
    ASSEMBLY_SIZE = 256,
    LONGEST_TARGET = 48,
};

struct disassembler {
    ZydisDecoder decoder;
    ZydisFormatter formatter;
};

static void start_disassembler(struct disassembler *disassembler, enum code_kind kind, bool att)
{
    static const struct {
        ZydisFormatterProperty property;
        ZyanUPointer value;
    } settings[] = {
        {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
    };

    if (kind == CODE_X86_32)
        ZydisDecoderInit(&disassembler->decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
    else
        ZydisDecoderInit(&disassembler->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatterInit(&disassembler->formatter, att ? ZYDIS_FORMATTER_STYLE_ATT : ZYDIS_FORMATTER_STYLE_INTEL);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        ZydisFormatterSetProperty(&disassembler->formatter, settings[i].property, settings[i].value);
}

/* A target in the same function is plain from its address. */
static void add_target(struct text *text, const struct place *from, struct place target)
{
    const uint64_t address = target.address;

    if (target.symbol == NULL || (target.symbol == from->symbol && address != target.symbol->start))
        return;

    char *name = address == target.symbol->start ? safe_copy(symbol_name(target.symbol)) : place_text(&target);
    const size_t whole = strlen(name);
    size_t length = whole < LONGEST_TARGET ? whole : LONGEST_TARGET;

    while (length > 0 && (name[length] & 0xc0) == 0x80)
        length--;
    text_add(text, " <%.*s%s>", (int)length, name, length < whole ? "..." : "");
    free(name);
}

static bool decode(const struct disassembler *disassembler, struct listing_line *line, size_t available,
                   struct text *text)
{
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    char words[ASSEMBLY_SIZE];

    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&disassembler->decoder, line->bytes, available, &instruction, operands)) ||
        !ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&disassembler->formatter, &instruction, operands,
                                                      instruction.operand_count_visible, words, sizeof words,
                                                      line->place.address, NULL)))
        return false;
    line->length = instruction.length;
    text_add(text, "%s", words);
    for (size_t i = 0; i < instruction.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &operands[i];
        const bool is_target = operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative;
        const bool is_data = operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP;
        ZyanU64 address;

        if ((is_target || is_data) &&
            ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&instruction, operand, line->place.address, &address)))
            add_target(text, &line->place,
                       (is_data ? object_operand_place : object_place)(line->place.object, address));
    }
    return true;
}

static void disassemble(const struct disassembler *disassembler, const struct coverage_index *index,
                        struct listing_line *line, size_t available)
{
    char assembly[ASSEMBLY_SIZE];
    struct text text = text_over(assembly, sizeof assembly);

    /* Data among the code must not swallow the start of an instruction that is known to have run. */
    if (!decode(disassembler, line, available, &text) ||
        (line->coverage.blocks == 0 && coverage_next_entry(index, &line->place, line->length) > 0)) {
        line->length = 1;
        text_set(assembly, sizeof assembly, ".byte 0x%02x", *line->bytes);
    }
    line->assembly = must_have(strdup(assembly));
}

static void add_counts(struct listing_line *line, const struct flow *flow)
{
    const size_t first = first_branch_from(flow, &line->place);

    for (size_t i = first_hit_from(flow, &line->place);
         i < flow->hit_count && place_within(&flow->hits[i]->ip, &line->place, line->length); i++) {
        line->samples += flow->hits[i]->samples;
        line->period += flow->hits[i]->period;
    }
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
        line->source_text = source_text(&listing->sources, &line->source);
}

static void append(struct listing *listing, const struct listing_line *line)
{
    if (line->coverage.blocks > listing->most_blocks)
        listing->most_blocks = line->coverage.blocks;
    listing->instructions += line->coverage.instructions;
    listing->cycles += line->coverage.cycles;
    listing->lines = grow_for_one_more(listing->lines, listing->count, sizeof *line);
    listing->lines[listing->count++] = *line;
}

static uint64_t count_stray_records(const struct listing *listing)
{
    uint64_t stray = listing->routine->records;

    for (size_t i = 0; i < listing->count; i++) {
        if (!text_starts_with(listing->lines[i].assembly, ".byte"))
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

    start_disassembler(&disassembler, object_code_kind(routine->start.object), style->att);
    while (offset < routine->size && offset < known && offset < LISTING_MAX_BYTES) {
        struct listing_line line = {.place = routine->start, .bytes = code + offset};

        line.place.address += offset;
        line.coverage = coverage_at(index, &line.place);
        disassemble(&disassembler, index, &line, known - offset);
        add_counts(&line, flow);
        add_source(&listing, &line, style);
        append(&listing, &line);
        offset += line.length;
    }
    listing.cut = offset < routine->size;
    listing.stray_records = listing.cut ? 0 : count_stray_records(&listing);
    return listing;
}

void listing_clear(struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->lines[i].assembly);
    free(listing->lines);
    source_cache_clear(&listing->sources);
    *listing = (struct listing){0};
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

void line_cycles(struct cycle_histogram *histogram, const struct listing_line *line, enum cycle_part part)
{
    *histogram = (struct cycle_histogram){0};
    for (size_t i = 0; i < line->branch_count; i++)
        cycle_histogram_add(histogram, &line->branches[i]->cycles, part);
}

enum heat line_heat(const struct listing *listing, const struct listing_line *line)
{
    const uint64_t blocks = line->coverage.blocks;

    if (blocks == 0 || 100 * blocks < listing->most_blocks)
        return HEAT_COLD;
    return 4 * blocks > 3 * listing->most_blocks ? HEAT_HOT : HEAT_WARM;
}
