/* Finds bench_main, bench_setup and bench_before. The dynamic symbols count too, since they outlast strip. */
#include "lib/elf/file.h"

enum { MAX_NAME_SIZE = 64 };

struct elf_symbols {
    const elf_symbol *symbols;
    uint64_t count;
    struct elf_span names;
};

/* The name is the file's text, and may end up in a message: anything unprintable is replaced. */
static void copy_name(char name[MAX_NAME_SIZE], const struct elf_span *names, uint64_t offset)
{
    size_t length = 0;

    for (; length < MAX_NAME_SIZE - 1 && offset < names->size && names->bytes[offset] != 0; offset++) {
        const uint8_t byte = names->bytes[offset];

        name[length++] = (char)(byte >= ' ' && byte <= '~' ? byte : '?');
    }
    name[length] = '\0';
}

static bool is_code(const struct elf_program *program, const elf_symbol *symbol)
{
    if (symbol->st_shndx >= SHN_LORESERVE || symbol->st_value == 0 || ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        return false;
    for (uint32_t i = 0; i < program->segment_count; i++) {
        if (symbol->st_value - program->segments[i].address < program->segments[i].size)
            return program->segments[i].executable;
    }
    return false;
}

static uint64_t *entry_named(struct elf_program *program, const char *name)
{
    if (text_equal(name, "bench_main"))
        return &program->main;
    if (text_equal(name, "bench_setup"))
        return &program->setup;
    return text_equal(name, "bench_before") ? &program->before : NULL;
}

static bool read_symbols(struct elf_program *program, const struct elf_symbols *table, struct text *reason)
{
    for (uint64_t i = 1; i < table->count; i++) {
        const elf_symbol *symbol = &table->symbols[i];
        char name[MAX_NAME_SIZE];

        copy_name(name, &table->names, symbol->st_name);

        uint64_t *entry = entry_named(program, name);

        if (symbol->st_shndx == SHN_UNDEF) {
            /* The linker is told to look for the optional entries in libraries, and leaves their names if it finds
             * none. */
            if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK || name[0] == '\0' || entry != NULL)
                continue;
            return REFUSE(reason, "it uses the undefined symbol '%s'; a benchmark has no C library", name);
        }
        if (entry == NULL)
            continue;
        if (!is_code(program, symbol))
            return REFUSE(reason, "%s is not a plain function in an executable segment", name);
        *entry = symbol->st_value;
    }
    return true;
}

/* The first table of that type. It is empty if there is none; false if it is not all in the file. */
static bool find_table(struct elf_symbols *table, const struct elf_program *program, uint32_t type)
{
    const elf_header *header = elf_header_of(program);
    const elf_section_header *sections = elf_bytes(program, header->e_shoff, header->e_shnum * sizeof *sections);

    *table = (struct elf_symbols){0};
    if (header->e_shnum == 0)
        return true;
    if (sections == NULL || header->e_shentsize != sizeof *sections)
        return false;
    for (uint32_t i = 0; i < header->e_shnum; i++) {
        if (sections[i].sh_type != type)
            continue;
        if (sections[i].sh_link >= header->e_shnum)
            return false;

        const elf_section_header *names = &sections[sections[i].sh_link];

        table->symbols = elf_bytes(program, sections[i].sh_offset, sections[i].sh_size);
        table->count = sections[i].sh_size / sizeof *table->symbols;
        table->names = (struct elf_span){elf_bytes(program, names->sh_offset, names->sh_size), names->sh_size};
        return table->symbols != NULL && table->names.bytes != NULL;
    }
    return true;
}

bool elf_find_entries(struct elf_program *program, struct text *reason)
{
    struct elf_symbols all;
    struct elf_symbols dynamic;

    if (!find_table(&all, program, SHT_SYMTAB) || !find_table(&dynamic, program, SHT_DYNSYM))
        return REFUSE(reason, "it is cut off or damaged: its symbols are not all in the file");
    /* The exported symbol has the last word, over a static function of the same name. */
    if (!read_symbols(program, &all, reason) || !read_symbols(program, &dynamic, reason))
        return false;
    if (program->main == 0 && all.count == 0)
        return REFUSE(reason, "it is stripped and exports no bench_main; " ELF_ADVICE);
    return program->main != 0 || REFUSE(reason, "it has no bench_main; define 'void bench_main(void)'");
}
