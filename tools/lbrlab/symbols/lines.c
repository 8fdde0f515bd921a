#include "tools/lbrlab/symbols/lines.h"

#include <dwarf.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/key_map.h"
#include "tools/lbrlab/symbols/inlining.h"
#include "tools/lbrlab/symbols/module.h"

/* One compilation. It is read when an address in it is first asked for. */
struct unit {
    Dwarf_CU *key;
    Dwarf_Die die;
    bool is_read;
    struct unit_files files;
    struct inlining inlining;
};

struct unit_range {
    uint64_t start, end;
    struct unit *unit;
};

struct line_index {
    Dwarf *dwarf;
    const Elf_Data *line_tables;
    uint64_t bias;
    struct key_map units;
    struct unit_range *ranges;
    size_t count;
};

static int compare_ranges(const void *left, const void *right)
{
    return compare_numbers(((const struct unit_range *)left)->start, ((const struct unit_range *)right)->start);
}

static void add_unit(struct line_index *index, const Dwarf_Die *die)
{
    struct unit *unit = key_map_get(&index->units, &die->cu, NULL);
    Dwarf_Addr base, start, end;

    unit->die = *die;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&unit->die, next, &base, &start, &end)) > 0;) {
        if (!is_discarded(start, end))
            APPEND(index->ranges, index->count, (struct unit_range){.start = start, .end = end, .unit = unit});
    }
}

/* libdw's own look-up needs .debug_aranges, which clang does not write. */
struct line_index *line_index_open(struct elf_file *file, struct error *error)
{
    struct line_index *index = allocate(1, sizeof *index);
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    GElf_Shdr header;

    index->units = KEY_MAP(struct unit, sizeof(Dwarf_CU *));
    if (!elf_file_unpack_debug(file, error) || (file->module != NULL && !module_relocate_debug(file)))
        return index;
    index->bias = file->module != NULL ? MODULE_DEBUG_BIAS : 0;
    index->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    index->line_tables = elf_getdata(elf_file_section(file, ".debug_line", &header), NULL);
    while (index->dwarf != NULL && dwarf_get_units(index->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0) {
        if (die.addr != NULL)
            add_unit(index, &die);
    }
    sort_array(index->ranges, index->count, sizeof *index->ranges, compare_ranges);
    return index;
}

static int locate_range(const void *key, const void *item)
{
    const uint64_t address = *(const uint64_t *)key;
    const struct unit_range *range = item;

    return address < range->start ? -1 : address >= range->end;
}

static struct unit *find_unit(const struct line_index *index, uint64_t address)
{
    const struct unit_range *range =
        index->count > 0 ? bsearch(&address, index->ranges, index->count, sizeof *range, locate_range) : NULL;
    struct unit *unit = range != NULL ? range->unit : NULL;

    if (unit != NULL && !unit->is_read) {
        unit->is_read = true;
        unit->files = unit_files_read(&unit->die, index->line_tables);
        inlining_read(&unit->inlining, &unit->die, &unit->files);
    }
    return unit;
}

struct source_line line_index_find(struct line_index *index, uint64_t address)
{
    struct unit *unit = find_unit(index, address += index->bias);
    Dwarf_Line *row = unit != NULL ? dwarf_getsrc_die(&unit->die, address) : NULL;
    Dwarf_Files *files;
    size_t file;
    int number;

    if (row == NULL || dwarf_line_file(row, &files, &file) != 0 || dwarf_lineno(row, &number) != 0)
        return (struct source_line){0};
    return unit_line(&unit->files, file, number > 0 ? (uint32_t)number : 0, inlining_find(&unit->inlining, address));
}

void line_index_close(struct line_index *index)
{
    if (index == NULL)
        return;
    for (size_t i = 0; i < index->units.count; i++) {
        struct unit *unit = key_map_item(&index->units, i);

        free(unit->files.items);
        inlining_clear(&unit->inlining);
    }
    key_map_clear(&index->units);
    dwarf_end(index->dwarf);
    free(index->ranges);
    free(index);
}
