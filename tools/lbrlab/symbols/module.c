#include "tools/lbrlab/symbols/module.h"

#include <string.h>

#include "tools/lbrlab/common/array.h"

struct named_relocation {
    uint64_t address;
    const char *name;
};

struct module {
    uint64_t *addresses; /* by section */
    size_t section_count;
    struct named_relocation *relocations; /* of its code, sorted */
    size_t relocation_count;
};

/* One entry of a SHT_RELA section, with what it refers to. */
struct relocation {
    GElf_Rela entry;
    GElf_Sym symbol;
    const char *name;
    size_t section; /* that it changes */
    Elf_Data *bytes;
};

uint64_t module_section_address(const struct module *module, size_t section)
{
    return section < module->section_count ? module->addresses[section] : MODULE_NOWHERE;
}

/* The kernel puts the code first, in the file's order. That of .init sections lies elsewhere, and is soon freed. */
static void lay_out(const struct elf_file *file, struct module *module)
{
    uint64_t end = 0;

    for (size_t i = 0; i < module->section_count; i++) {
        GElf_Shdr header;
        const char *name = elf_file_section_name(file, elf_getscn(file->elf, i), &header);

        module->addresses[i] = MODULE_NOWHERE;
        if (name == NULL || !is_code_section(&header) || text_starts_with(name, ".init"))
            continue;
        if (header.sh_addralign > 1)
            end = (end + header.sh_addralign - 1) & -header.sh_addralign;
        module->addresses[i] = end;
        end += header.sh_size;
    }
}

static void put(const struct relocation *relocation, uint64_t value, size_t size)
{
    const Elf_Data *bytes = relocation->bytes;

    if (bytes->d_buf != NULL && bytes->d_size >= size && relocation->entry.r_offset <= bytes->d_size - size)
        memcpy((uint8_t *)bytes->d_buf + relocation->entry.r_offset, &value, size);
}

static void relocate_code(struct module *module, const struct relocation *relocation)
{
    const uint64_t type = GELF_R_TYPE(relocation->entry.r_info);
    const uint64_t address = module->addresses[relocation->section] + relocation->entry.r_offset;
    const uint64_t base = module_section_address(module, relocation->symbol.st_shndx);

    APPEND(module->relocations, module->relocation_count,
           (struct named_relocation){.address = address, .name = relocation->name});
    if (base != MODULE_NOWHERE && (type == R_X86_64_PC32 || type == R_X86_64_PLT32))
        put(relocation, base + relocation->symbol.st_value + (uint64_t)relocation->entry.r_addend - address,
            sizeof(uint32_t));
}

/* What points to no loaded code becomes an offset in its section: right for other debug sections, and below the bias.
 */
static void relocate_debug(struct module *module, const struct relocation *relocation)
{
    const uint64_t type = GELF_R_TYPE(relocation->entry.r_info);
    const uint64_t base = module_section_address(module, relocation->symbol.st_shndx);
    const uint64_t value = (base != MODULE_NOWHERE ? MODULE_DEBUG_BIAS + base : 0) + relocation->symbol.st_value +
                           (uint64_t)relocation->entry.r_addend;

    if (type == R_X86_64_64 || type == R_X86_64_32)
        put(relocation, value, type == R_X86_64_64 ? sizeof(uint64_t) : sizeof(uint32_t));
}

static void apply_table(const struct elf_file *file, Elf_Scn *table, const GElf_Shdr *header,
                        void (*apply)(struct module *, const struct relocation *))
{
    Elf_Scn *symbols = elf_getscn(file->elf, header->sh_link);
    Elf_Data *entries = elf_getdata(table, NULL), *symbol_data = elf_getdata(symbols, NULL);
    struct relocation relocation = {.section = header->sh_info,
                                    .bytes = elf_getdata(elf_getscn(file->elf, header->sh_info), NULL)};
    GElf_Shdr symbols_header;

    if (relocation.bytes == NULL || gelf_getshdr(symbols, &symbols_header) == NULL)
        return;
    for (int i = 0; gelf_getrela(entries, i, &relocation.entry) != NULL; i++) {
        if (gelf_getsym(symbol_data, (int)GELF_R_SYM(relocation.entry.r_info), &relocation.symbol) == NULL)
            continue;
        relocation.name = elf_strptr(file->elf, symbols_header.sh_link, relocation.symbol.st_name);
        apply(file->module, &relocation);
    }
}

static bool relocate(const struct elf_file *file, bool of_debug)
{
    GElf_Shdr header, target;

    if (file->code_kind != CODE_X86_64)
        return false;
    for (Elf_Scn *table = NULL; (table = elf_nextscn(file->elf, table)) != NULL;) {
        if (gelf_getshdr(table, &header) == NULL || header.sh_type != SHT_RELA)
            continue;

        const char *name = elf_file_section_name(file, elf_getscn(file->elf, header.sh_info), &target);

        if (of_debug ? is_debug_section(name) : module_section_address(file->module, header.sh_info) != MODULE_NOWHERE)
            apply_table(file, table, &header, of_debug ? relocate_debug : relocate_code);
    }
    return true;
}

static int compare_relocations(const void *left, const void *right)
{
    return compare_numbers(((const struct named_relocation *)left)->address,
                           ((const struct named_relocation *)right)->address);
}

void module_load(struct elf_file *file)
{
    struct module *module = file->module = allocate(1, sizeof *module);

    if (elf_getshdrnum(file->elf, &module->section_count) != 0)
        module->section_count = 0;
    module->addresses = allocate(module->section_count, sizeof *module->addresses);
    lay_out(file, module);
    relocate(file, false);
    sort_array(module->relocations, module->relocation_count, sizeof *module->relocations, compare_relocations);
}

void module_free(struct module *module)
{
    if (module == NULL)
        return;
    free(module->addresses);
    free(module->relocations);
    free(module);
}

bool module_relocate_debug(const struct elf_file *file)
{
    return relocate(file, true);
}

static bool lies_below(const void *relocation, const void *address)
{
    return ((const struct named_relocation *)relocation)->address < *(const uint64_t *)address;
}

const char *module_relocation(const struct elf_file *file, uint64_t address, size_t size)
{
    const struct module *module = file->module;

    if (module == NULL)
        return NULL;

    const struct named_relocation *all = module->relocations;
    const size_t next = count_before(&address, all, module->relocation_count, sizeof *all, lies_below);

    return next < module->relocation_count && all[next].address - address < size ? all[next].name : NULL;
}

const char *module_name(const char *path)
{
    const char *start = path[0] == '[' ? path + 1 : basename(path);
    char *name = must_have(strndup(start, strcspn(start, ".]")));

    for (char *dash = name; (dash = strchr(dash, '-')) != NULL;)
        *dash = '_';

    const char *kept = intern(name);

    free(name);
    return kept;
}
