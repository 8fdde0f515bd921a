/* libdw gives the names. It skips the checksums of DWARF 5, so for those we read the line table's header
 * (section 6.2.4). */
#include "tools/lbrlab/symbols/unit_files.h"

#include <dwarf.h>
#include <md5.h>
#include <string.h>

#include "tools/lbrlab/common/memory.h"

enum {
    VERSION_OFFSET = 4,
    OPCODE_BASE_OFFSET = 17, /* in the 32-bit format */
};

/* Past its end it gives zeros. */
struct header_reader {
    const uint8_t *next;
    size_t left;
};

static const uint8_t *skip(struct header_reader *reader, size_t size)
{
    const uint8_t *start = reader->next;

    if (size > reader->left) {
        reader->left = 0;
        return NULL;
    }
    reader->next += size;
    reader->left -= size;
    return start;
}

static uint8_t read_byte(struct header_reader *reader)
{
    const uint8_t *byte = skip(reader, 1);

    return byte != NULL ? *byte : 0;
}

static uint64_t read_leb128(struct header_reader *reader)
{
    uint64_t value = 0;
    uint8_t byte = 0x80;

    for (unsigned shift = 0; shift < 64 && byte & 0x80; shift += 7) {
        byte = read_byte(reader);
        value |= (uint64_t)(byte & 0x7f) << shift;
    }
    return value;
}

/* The forms that compilers use here. Any other ends the reading. */
static const uint8_t *skip_value(struct header_reader *reader, uint64_t form)
{
    switch (form) {
    case DW_FORM_udata:
        read_leb128(reader);
        return NULL;
    case DW_FORM_string:
        return skip(reader, strnlen((const char *)reader->next, reader->left) + 1);
    case DW_FORM_line_strp:
        return skip(reader, sizeof(uint32_t));
    case DW_FORM_data16:
        return skip(reader, MD5_DIGEST_LENGTH);
    default:
        return skip(reader, SIZE_MAX);
    }
}

/* A table is a list of its columns, each a meaning and a form, and then its rows. */
static void read_table(struct header_reader *reader, const struct unit_files *files)
{
    static const uint8_t none[MD5_DIGEST_LENGTH];
    const uint8_t column_count = read_byte(reader);
    const struct header_reader first_column = *reader;

    for (size_t i = 0; i < 2 * (size_t)column_count; i++)
        read_leb128(reader);
    for (uint64_t row = 0, count = read_leb128(reader); row < count && column_count > 0 && reader->left > 0; row++) {
        struct header_reader columns = first_column;

        for (size_t i = 0; i < column_count; i++) {
            const uint64_t meaning = read_leb128(&columns), form = read_leb128(&columns);
            const uint8_t *value = skip_value(reader, form);

            if (meaning == DW_LNCT_MD5 && form == DW_FORM_data16 && value != NULL && row < files->count &&
                memcmp(value, none, sizeof none) != 0)
                files->items[row].md5 = value;
        }
    }
}

static void find_checksums(const struct unit_files *files, Dwarf_Die *unit, const Elf_Data *line_tables)
{
    struct header_reader reader = {.next = line_tables->d_buf, .left = line_tables->d_size};
    Dwarf_Attribute attribute;
    Dwarf_Word offset;

    if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset) != 0)
        return;
    skip(&reader, offset);

    const uint8_t *start = skip(&reader, OPCODE_BASE_OFFSET);

    if (start == NULL || start[VERSION_OFFSET] != 5 || memcmp(start, "\xff\xff\xff\xff", VERSION_OFFSET) == 0)
        return;
    skip(&reader, (size_t)read_byte(&reader) - 1);
    read_table(&reader, &(struct unit_files){0}); /* of folders */
    read_table(&reader, files);
}

struct unit_files unit_files_read(Dwarf_Die *unit, const Elf_Data *line_tables)
{
    struct unit_files files = {0};
    Dwarf_Attribute attribute;
    Dwarf_Files *table;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

    if (dwarf_getsrcfiles(unit, &table, &files.count) != 0)
        return (struct unit_files){0};
    files.items = allocate(files.count, sizeof *files.items);
    for (size_t i = 0; i < files.count; i++) {
        const char *name = dwarf_filesrc(table, i, NULL, NULL);
        const bool is_in_folder = name != NULL && name[0] != '/' && folder != NULL && folder[0] == '/';

        files.items[i].path = is_in_folder ? intern_format("%s/%s", folder, name) : name;
    }
    if (line_tables != NULL && line_tables->d_buf != NULL)
        find_checksums(&files, unit, line_tables);
    return files;
}

struct source_line unit_line(const struct unit_files *files, uint64_t file, uint32_t number,
                             const struct inlined_call *inlined)
{
    if (number == 0 || file >= files->count || files->items[file].path == NULL)
        return inlined != NULL ? inlined->call : (struct source_line){0};
    return (struct source_line){
        .file = files->items[file].path, .number = number, .md5 = files->items[file].md5, .inlined = inlined};
}
