#include "tools/lbrlab/symbols/table.h"

#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/key_map.h"
#include "tools/lbrlab/symbols/module.h"

enum {
    LAST_KERNEL_SYMBOL_SIZE = 4096,
    STUB_SIZE = 16,
    SHORT_STUB_SIZE = 8,
    JUMP_SIZE = 6,
};

struct import_slot {
    uint64_t address;
    const char *name;
};

void symbol_table_add(struct symbol_table *table, struct symbol_candidate candidate)
{
    if (table->anchor != NULL && text_equal(candidate.name, table->anchor))
        table->anchor_address = candidate.start;
    APPEND(table->candidates, table->count, candidate);
}

static void add_elf_symbol(struct symbol_table *table, const struct elf_file *file, const GElf_Sym *symbol,
                           size_t names)
{
    const unsigned type = GELF_ST_TYPE(symbol->st_info);
    const bool has_wanted_type = table->of_variables ? type == STT_OBJECT : type == STT_FUNC || type == STT_GNU_IFUNC;
    const char *name = elf_strptr(file->elf, names, symbol->st_name);
    const uint64_t base = file->module != NULL ? module_section_address(file->module, symbol->st_shndx) : 0;
    GElf_Shdr home;

    /* Arm marks code and data with names such as $x. */
    if (name == NULL || name[0] == '\0' || name[0] == '$')
        return;
    table->has_ada |= text_starts_with(name, "__gnat_");
    table->has_fortran |= text_starts_with(name, "_gfortran_");
    if ((!has_wanted_type && type != STT_NOTYPE) || symbol->st_shndx >= SHN_LORESERVE || base == MODULE_NOWHERE ||
        gelf_getshdr(elf_getscn(file->elf, symbol->st_shndx), &home) == NULL ||
        (home.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) != (table->of_variables ? SHF_ALLOC : SHF_ALLOC | SHF_EXECINSTR))
        return;
    symbol_table_add(table, (struct symbol_candidate){
                                .start = base + symbol->st_value,
                                .size = symbol->st_size,
                                .limit = (file->module != NULL ? base : home.sh_addr) + home.sh_size,
                                .name = name,
                                .binding = GELF_ST_BIND(symbol->st_info),
                            });
}

bool symbol_table_add_elf(struct symbol_table *table, const struct elf_file *file, uint32_t section_type)
{
    GElf_Shdr header;
    GElf_Sym symbol;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section)) != NULL;) {
        if (gelf_getshdr(section, &header) == NULL || header.sh_type != section_type)
            continue;

        Elf_Data *data = elf_getdata(section, NULL);

        for (int i = 0; gelf_getsym(data, i, &symbol) != NULL; i++)
            add_elf_symbol(table, file, &symbol, header.sh_link);
        return true;
    }
    return false;
}

static void find_imports(struct key_map *slots, const struct elf_file *file, const char *section_name)
{
    GElf_Shdr header, symbols_header;
    Elf_Scn *section = elf_file_section(file, section_name, &header);
    Elf_Scn *symbols = section != NULL ? elf_getscn(file->elf, header.sh_link) : NULL;
    GElf_Rela relocation;
    GElf_Sym symbol;

    if (gelf_getshdr(symbols, &symbols_header) == NULL)
        return;
    for (int i = 0; gelf_getrela(elf_getdata(section, NULL), i, &relocation) != NULL; i++) {
        const uint64_t type = GELF_R_TYPE(relocation.r_info);

        if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
            gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation.r_info), &symbol) != NULL) {
            struct import_slot *slot = key_map_get(slots, &relocation.r_offset, NULL);

            slot->name = elf_strptr(file->elf, symbols_header.sh_link, symbol.st_name);
        }
    }
}

/* A stub is known by the slot that its JMP [RIP+x] goes through. */
static void add_stubs(struct symbol_table *table, const struct key_map *slots, const struct elf_file *file,
                      const char *section_name)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, section_name, &header);
    const Elf_Data *data = section != NULL ? elf_rawdata(section, NULL) : NULL;

    if (data == NULL || data->d_buf == NULL)
        return;

    const size_t size = header.sh_entsize == SHORT_STUB_SIZE ? SHORT_STUB_SIZE : STUB_SIZE;

    for (size_t offset = 0; offset + size <= data->d_size; offset += size) {
        const uint8_t *stub = (const uint8_t *)data->d_buf + offset;
        const uint8_t *jump = memmem(stub, size - sizeof(int32_t), "\xff\x25", 2);
        const uint64_t start = header.sh_addr + offset;
        int32_t displacement;

        if (jump == NULL)
            continue;
        memcpy(&displacement, jump + 2, sizeof displacement);

        const uint64_t address = start + (uint64_t)(jump - stub) + JUMP_SIZE + (uint64_t)(int64_t)displacement;
        const struct import_slot *slot = key_map_find(slots, &address);

        if (slot == NULL || slot->name == NULL)
            continue;

        strings_add_format(&table->own_names, "%s@plt", slot->name);
        symbol_table_add(table, (struct symbol_candidate){.start = start,
                                                          .size = size,
                                                          .name = table->own_names.items[table->own_names.count - 1],
                                                          .binding = STB_GLOBAL});
    }
}

void symbol_table_add_stubs(struct symbol_table *table, const struct elf_file *file)
{
    struct key_map slots = KEY_MAP(struct import_slot, sizeof(uint64_t));

    if (file->code_kind != CODE_X86_64)
        return;
    find_imports(&slots, file, ".rela.plt");
    find_imports(&slots, file, ".rela.dyn");
    add_stubs(table, &slots, file, ".plt");
    add_stubs(table, &slots, file, ".plt.sec");
    add_stubs(table, &slots, file, ".plt.got");
    key_map_clear(&slots);
}

/* Of aliases, the one that perf would show comes first. */
static int compare_candidates(const void *left_item, const void *right_item)
{
    const struct symbol_candidate *left = left_item, *right = right_item;

    if (left->start != right->start)
        return compare_numbers(left->start, right->start);

    const int orders[] = {
        compare_numbers(left->size == 0, right->size == 0),
        compare_numbers(left->binding == STB_WEAK, right->binding == STB_WEAK),
        compare_numbers(left->binding != STB_GLOBAL, right->binding != STB_GLOBAL),
        compare_numbers(strspn(left->name, "_"), strspn(right->name, "_")),
        compare_numbers(strlen(right->name), strlen(left->name)),
    };

    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i] != 0)
            return orders[i];
    }
    return strcmp(left->name, right->name);
}

static bool is_part_of(const struct symbol_candidate *candidate, const struct symbol_candidate *previous)
{
    if (candidate->start == previous->start)
        return true;
    if (previous->size > 0)
        return candidate->start - previous->start < previous->size;
    /* nasm calls a function's local labels FUNCTION.LABEL. In kallsyms, which has no limits, such a name is a clone. */
    return candidate->size == 0 && candidate->limit != 0 && text_starts_with(candidate->name, previous->name) &&
           candidate->name[strlen(previous->name)] == '.';
}

static uint64_t size_of(const struct symbol_candidate *candidate, const struct symbol_candidate *next, uint64_t end)
{
    if (candidate->size > 0)
        return candidate->size < UINT64_MAX - candidate->start ? candidate->size : UINT64_MAX - candidate->start;
    if (next != NULL && (candidate->limit == 0 || next->start < candidate->limit))
        return next->start - candidate->start;
    if (candidate->limit == 0)
        return end > candidate->start ? end - candidate->start : LAST_KERNEL_SYMBOL_SIZE;
    return candidate->limit > candidate->start ? candidate->limit - candidate->start : 0;
}

void symbol_table_finish(struct symbol_table *table)
{
    struct symbol_candidate *candidates = table->candidates;
    size_t kept = 0;

    sort_array(candidates, table->count, sizeof *candidates, compare_candidates);
    for (size_t i = 0; i < table->count; i++) {
        if (kept == 0 || !is_part_of(&candidates[i], &candidates[kept - 1]))
            candidates[kept++] = candidates[i];
    }
    table->count = kept;
    table->symbols = allocate(kept, sizeof *table->symbols);
    for (size_t i = 0; i < kept; i++)
        table->symbols[i] = (struct symbol){
            .object = table->object,
            .start = candidates[i].start,
            .size = size_of(&candidates[i], i + 1 < kept ? &candidates[i + 1] : NULL, table->end),
            .linker_name = candidates[i].name,
        };
    free(candidates);
    table->candidates = NULL;
}

static int locate_symbol(const void *key, const void *item)
{
    const uint64_t address = *(const uint64_t *)key;
    const struct symbol *symbol = item;

    return address < symbol->start ? -1 : address - symbol->start >= symbol->size;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    if (table->count == 0)
        return NULL;
    return bsearch(&address, table->symbols, table->count, sizeof *table->symbols, locate_symbol);
}

void symbol_table_clear(struct symbol_table *table)
{
    free(table->symbols);
    free(table->candidates);
    strings_clear(&table->own_names);
    *table = (struct symbol_table){0};
}
