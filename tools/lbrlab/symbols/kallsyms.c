#include "tools/lbrlab/symbols/kallsyms.h"

#include <stdio.h>
#include <string.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/symbols/cache.h"
#include "tools/lbrlab/symbols/module.h"
#include "tools/lbrlab/symbols/text_file.h"

#define RUNNING_LIST "/proc/kallsyms"

struct kernel_function {
    uint64_t address;
    char *name;
    unsigned binding;
};

struct kernel_part {
    const char *module; /* empty for the kernel itself */
    struct kernel_function *functions;
    size_t count;
    uint64_t lowest;
};

struct kallsyms {
    const char *path;
    struct key_map parts;
    bool is_of_another_boot; /* in which everything lay elsewhere */
};

static unsigned binding_of_type(char type)
{
    if (type == 'T')
        return STB_GLOBAL;
    return type == 't' ? STB_LOCAL : STB_WEAK;
}

/* "ADDRESS TYPE NAME", and for a module then "[MODULE]". Without privilege, every address reads as 0. */
static void take_line(void *context, char *line)
{
    static const char spaces[] = " \t";
    struct kallsyms *kallsyms = context;
    const uint64_t address = strtoull(line, &line, 16);
    const char *type = strtok(line, spaces), *name = strtok(NULL, spaces), *module = strtok(NULL, " \t[]");

    if (address == 0 || name == NULL || type[1] != '\0' || strchr("tTwW", type[0]) == NULL)
        return;

    struct kernel_part *part = string_map_get(&kallsyms->parts, module != NULL ? module : "", NULL);

    if (part->count == 0 || address < part->lowest)
        part->lowest = address;
    APPEND(part->functions, part->count,
           (struct kernel_function){.address = address, .name = copy_string(name), .binding = binding_of_type(*type)});
}

static bool is_running(const struct object_file *kernel)
{
    uint8_t notes[4096];
    FILE *file = build_id_is_set(&kernel->build_id) ? fopen("/sys/kernel/notes", "re") : NULL;

    if (file == NULL)
        return false;

    const size_t size = fread(notes, 1, sizeof notes, file);

    fclose(file);
    return memmem(notes, size, kernel->build_id.bytes, sizeof kernel->build_id.bytes) != NULL;
}

static bool has_moved(const struct kallsyms *kallsyms, const struct object_file *kernel)
{
    const struct kernel_part *part = string_map_find(&kallsyms->parts, "");

    for (size_t i = 0; part != NULL && kernel->load_address != 0 && i < part->count; i++) {
        if (text_equal(part->functions[i].name, kernel->anchor))
            return part->functions[i].address != kernel->load_address;
    }
    return false;
}

/* Either may be NULL. Without a path, the list is empty. */
static struct kallsyms *read_list(const char *path, const struct object_file *kernel)
{
    struct kallsyms *kallsyms = allocate(1, sizeof *kallsyms);

    *kallsyms = (struct kallsyms){.path = intern(path != NULL ? path : ""), .parts = STRING_MAP(struct kernel_part)};
    read_lines(kallsyms->path, take_line, kallsyms);
    kallsyms->is_of_another_boot = kernel != NULL && has_moved(kallsyms, kernel);
    return kallsyms;
}

/* A list that comes with the kernel's code is the best, if it is of the recorded boot. */
static struct kallsyms *find_list(const struct object_store *store)
{
    const struct object_file *kernel = store->kernel;

    if (store->kallsyms_path != NULL || kernel == NULL)
        return read_list(store->kallsyms_path, kernel);

    struct strings paths = cached_kcore_lists(kernel);
    const size_t with_code = paths.count;
    struct kallsyms *found = NULL;

    if (is_running(kernel))
        strings_add(&paths, RUNNING_LIST);
    for (size_t i = 0; i < paths.count && found == NULL; i++) {
        found = read_list(paths.items[i], kernel);
        if (found->parts.count == 0 || (i < with_code && found->is_of_another_boot)) {
            kallsyms_free(found);
            found = NULL;
        }
    }
    strings_clear(&paths);
    return found != NULL ? found : read_list(cached_file(kernel, "kallsyms"), kernel);
}

/* perf saves the kernel's memory as "kcore" beside the list, and both have the same addresses. */
static void take_saved_code(struct object_file *kernel, const char *list)
{
    if (text_equal(list, RUNNING_LIST))
        return;
    kernel->file = elf_file_open(intern_format("%.*skcore", (int)(basename(list) - list), list), &(struct error){0});
    if (kernel->file != NULL)
        APPEND(kernel->store->files, kernel->store->file_count, kernel->file);
}

/* Where the list has the module. If it has been loaded again since, its first function shows its first page. */
static uint64_t base_of(const struct kallsyms *kallsyms, const struct kernel_part *part,
                        const struct object_file *module)
{
    const bool is_as_recorded =
        !kallsyms->is_of_another_boot && part->lowest - module->load_address < module->memory_size;

    return is_as_recorded ? module->load_address : part->lowest & ~(uint64_t)PAGE_MASK;
}

bool object_read_kallsyms(struct object_file *object)
{
    struct object_store *store = object->store;
    const bool is_module = object->kind == OBJECT_MODULE;

    if (store->kallsyms == NULL)
        store->kallsyms = find_list(store);

    const struct kernel_part *part =
        string_map_find(&store->kallsyms->parts, is_module ? module_name(object->path) : "");

    if (part == NULL)
        return false;

    const uint64_t base = is_module ? base_of(store->kallsyms, part, object) : 0;

    object->symbols.end = is_module ? object->memory_size : 0;
    for (const struct kernel_function *next = part->functions; next < part->functions + part->count; next++)
        symbol_table_add(&object->symbols, (struct symbol_candidate){
                                               .start = next->address - base,
                                               .name = next->name,
                                               .binding = next->binding,
                                           });
    if (!is_module)
        take_saved_code(object, store->kallsyms->path);
    return true;
}

void kallsyms_free(struct kallsyms *kallsyms)
{
    if (kallsyms == NULL)
        return;
    for (size_t i = 0; i < kallsyms->parts.count; i++) {
        struct kernel_part *part = key_map_item(&kallsyms->parts, i);

        for (size_t j = 0; j < part->count; j++)
            free(part->functions[j].name);
        free(part->functions);
    }
    key_map_clear(&kallsyms->parts);
    free(kallsyms);
}
