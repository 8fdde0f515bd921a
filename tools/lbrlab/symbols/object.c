#include "tools/lbrlab/symbols/object.h"

#include <ctype.h>
#include <string.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/symbols/demangle.h"
#include "tools/lbrlab/symbols/lines.h"
#include "tools/lbrlab/symbols/module.h"
#include "tools/lbrlab/symbols/search.h"

static const char unknown[] = "[unknown]";

const char *object_path(const struct object_file *object)
{
    return object != NULL ? object->path : unknown;
}

const char *object_name(const struct object_file *object)
{
    return basename(object_path(object));
}

enum code_kind object_code_kind(const struct object_file *object)
{
    return object != NULL && object->file != NULL ? object->file->code_kind : CODE_NONE;
}

const uint8_t *object_code(const struct object_file *object, uint64_t address, size_t *size)
{
    *size = 0;
    for (size_t i = 0; object_code_kind(object) != CODE_NONE && i < object->file->code_count; i++) {
        const struct code_extent *code = &object->file->code[i];
        const uint64_t offset = address - code->address;

        if (offset < code->size) {
            *size = code->size - offset;
            return object->file->bytes + code->file_offset + offset;
        }
    }
    return NULL;
}

struct place object_place(struct object_file *object, uint64_t address)
{
    return (struct place){.object = object,
                          .address = address,
                          .symbol = object != NULL ? symbol_table_find(&object->symbols, address) : NULL};
}

struct place object_operand_place(struct object_file *object, uint64_t address)
{
    if (object == NULL || object->file == NULL)
        return (struct place){.object = object, .address = address};

    struct place place = object_place(object, address);

    if (place.symbol != NULL)
        return place;
    if (object->variables.object == NULL) {
        object->variables = (struct symbol_table){.object = object, .of_variables = true};
        object_read_symbols(object, &object->variables);
        symbol_table_finish(&object->variables);
    }
    place.symbol = symbol_table_find(&object->variables, address);
    return place;
}

struct source_line object_line(struct object_file *object, uint64_t address)
{
    if (object == NULL || object->file == NULL)
        return (struct source_line){0};

    struct elf_file *file = object->debug_file != NULL ? object->debug_file : object->file;

    if (file->lines == NULL) {
        struct error error = {0};

        file->lines = line_index_open(file, &error);
        if (error.message[0] != '\0' && object->warning == NULL)
            object->warning = intern_format("%s has no source lines: %s", file->path, error.message);
    }
    return line_index_find(file->lines, address);
}

const char *object_relocation(const struct object_file *object, uint64_t address, size_t size)
{
    return object != NULL && object->file != NULL ? module_relocation(object->file, address, size) : NULL;
}

const char *symbol_name(const struct symbol *symbol)
{
    if (symbol == NULL)
        return unknown;
    /* The name is demangled when first shown. Symbols lie on the heap, so this cache can be written. */
    if (symbol->demangled == NULL)
        ((struct symbol *)(uintptr_t)symbol)->demangled =
            demangle(symbol->linker_name, symbol->object->symbols.has_ada);
    return symbol->demangled;
}

/* Ada and Fortran ignore case, and their compilers write lower case. Fortran's source never qualifies a name. */
static bool is_named_in_any_case(const struct symbol *symbol, const char *typed)
{
    const struct symbol_table *table = &symbol->object->symbols;
    const char *shown = symbol_name(symbol);
    const bool is_in_module = strstr(symbol->linker_name, "_MOD_") != NULL && strchr(shown, ':') != NULL;

    if (!is_in_module && !table->has_ada && !table->has_fortran)
        return false;

    /* Outside a module, Fortran's procedures get an underscore. */
    char *lower = format_string("%s_", typed);

    for (char *next = lower; *next != '\0'; next++)
        *next = (char)tolower((unsigned char)*next);

    bool matches = table->has_fortran && shown_name_matches(shown, lower);

    lower[strlen(typed)] = '\0';
    matches |= shown_name_matches(shown, lower) || (is_in_module && shown_name_matches(strrchr(shown, ':') + 1, lower));
    free(lower);
    return matches;
}

bool symbol_is_named(const struct symbol *symbol, const char *name)
{
    return symbol != NULL && (text_equal(symbol->linker_name, name) || shown_name_matches(symbol_name(symbol), name) ||
                              is_named_in_any_case(symbol, name));
}

const char *place_text(const struct place *place)
{
    if (place->symbol != NULL)
        return intern_format("%s+0x%lx", short_name(symbol_name(place->symbol)), place->address - place->symbol->start);
    if (place->object == NULL)
        return intern_format("0x%lx", place->address);
    if (place->object->kind == OBJECT_MEMORY || place->object->kind == OBJECT_JIT ||
        place->object->kind == OBJECT_KERNEL)
        return intern_format("0x%lx in %s", place->address, short_name(object_name(place->object)));
    return intern_format("%s+0x%lx", short_name(object_name(place->object)), place->address);
}

static int compare_files(const struct object_file *left, const struct object_file *right)
{
    if (left == NULL || right == NULL)
        return (left == NULL) - (right == NULL);

    const int order = strcmp(left->path, right->path);

    return order != 0 ? order : strcmp(left->key, right->key);
}

int place_compare(const struct place *left, const struct place *right)
{
    if (left->object != right->object)
        return compare_files(left->object, right->object);
    return compare_numbers(left->address, right->address);
}
