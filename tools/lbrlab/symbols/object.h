/* What is known of one mapped file: its symbols, code and source lines. All results last as long as the file does. */
#ifndef TOOLS_SYMBOLS_OBJECT_H
#define TOOLS_SYMBOLS_OBJECT_H

#include "tools/lbrlab/symbols/names.h"
#include "tools/lbrlab/symbols/source_line.h"

struct object_file;

/* There is one for each function, so pointers can be compared. */
struct symbol {
    struct object_file *object;
    uint64_t start, size;
    const char *linker_name;
    const char *demangled; /* private: see symbol_name */
};

/*
 * An address that means the same in every process. It is the link-time one if the file was found, else an offset in
 * the file; in a kernel that was not found, and with no `object`, it is the run-time one.
 */
struct place {
    struct object_file *object; /* NULL: no mapping held the address */
    uint64_t address;
    const struct symbol *symbol; /* or NULL */
};

enum code_kind {
    CODE_NONE, /* the file was not found, or is not for x86 */
    CODE_X86_64,
    CODE_X86_32,
};

/* The recorded path, and its last part. For NULL, "[unknown]". */
const char *object_path(const struct object_file *object);
const char *object_name(const struct object_file *object);

enum code_kind object_code_kind(const struct object_file *object);

/* The bytes from `address` to the end of their segment, or NULL and a `size` of 0. `object` may be NULL. */
const uint8_t *object_code(const struct object_file *object, uint64_t address, size_t *size);

struct place object_place(struct object_file *object, uint64_t address);

/* Likewise, but the symbol may also be a variable. */
struct place object_operand_place(struct object_file *object, uint64_t address);

/* The file's name is joined to the folder in which it was compiled. `object` may be NULL. */
struct source_line object_line(struct object_file *object, uint64_t address);

/* In a module, what an operand in those bytes will refer to once it is linked: a name, which may be empty. Else NULL.
 */
const char *object_relocation(const struct object_file *object, uint64_t address, size_t size);

/* Demangled, and of bounded length. For NULL, "[unknown]". */
const char *symbol_name(const struct symbol *symbol);

/* By its linker name, or as its author wrote it (shown_name_matches). False for NULL. */
bool symbol_is_named(const struct symbol *symbol, const char *name);

/* "main+0x1c", "libc.so.6+0x29d90", "0x7f3a10 in [harness]" or "0x7f3a10". The name is a short_name. */
const char *place_text(const struct place *place);

/* Orders by path, then address; the same in every run. */
int place_compare(const struct place *left, const struct place *right);

#endif
