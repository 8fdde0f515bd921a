#include "tools/lbrlab/symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/strings.h"
#include "tools/lbrlab/symbols/lines.h"
#include "tools/lbrlab/symbols/module.h"
#include "tools/lbrlab/symbols/unpack.h"

enum { COMPRESSED_BY_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which older headers lack */

const char *elf_file_section_name(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header)
{
    size_t names;

    if (elf_getshdrstrndx(file->elf, &names) != 0 || gelf_getshdr(section, header) == NULL)
        return NULL;
    return elf_strptr(file->elf, names, header->sh_name);
}

bool is_code_section(const GElf_Shdr *header)
{
    return header->sh_flags & SHF_ALLOC && header->sh_flags & SHF_EXECINSTR;
}

bool is_debug_section(const char *name)
{
    return name != NULL && text_starts_with(name, ".debug_");
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section)) != NULL;) {
        const char *found = elf_file_section_name(file, section, header);

        if (found != NULL && header->sh_type != SHT_NOBITS && text_equal(found, name))
            return section;
    }
    return NULL;
}

bool elf_file_has_section(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;

    return elf_file_section(file, name, &header) != NULL;
}

bool elf_file_is_benchmark(const struct elf_file *file, const struct build_id *id, uint64_t memory_size)
{
    return build_id_equal(&file->build_id, id) && (build_id_is_set(id) || file->memory_size == memory_size);
}

static void add_code(struct elf_file *file, struct code_extent extent)
{
    if (extent.size == 0 || extent.file_offset >= file->size)
        return;
    extent.size = MIN(extent.size, file->size - extent.file_offset);
    APPEND(file->code, file->code_count, extent);
}

/* A separate debug file keeps the segments, which may even have a size, but its sections of code are empty. */
static bool is_debug_file(const struct elf_file *file)
{
    bool has_empty_code = false;
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section)) != NULL;) {
        if (gelf_getshdr(section, &header) == NULL || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        if (header.sh_type != SHT_NOBITS)
            return false;
        has_empty_code = true;
    }
    return has_empty_code;
}

static void add_segment(struct elf_file *file, const GElf_Phdr *segment, bool has_bytes)
{
    const uint64_t slack = segment->p_vaddr & PAGE_MASK, start = segment->p_vaddr - slack;
    const uint64_t end = (segment->p_vaddr + segment->p_memsz + PAGE_MASK) & ~(uint64_t)PAGE_MASK;

    file->memory_size = MAX(file->memory_size, end);
    if (!(segment->p_flags & PF_X))
        return;
    APPEND(file->mappings, file->mapping_count,
           (struct code_extent){.address = start, .file_offset = segment->p_offset - slack, .size = end - start});
    if (has_bytes)
        add_code(file, (struct code_extent){
                           .address = segment->p_vaddr, .file_offset = segment->p_offset, .size = segment->p_filesz});
}

/* For a file without segments: a module, or a function that perf inject took from a JIT. */
static void add_code_sections(struct elf_file *file)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section)) != NULL;) {
        if (gelf_getshdr(section, &header) == NULL || !is_code_section(&header) || header.sh_type == SHT_NOBITS)
            continue;

        const uint64_t address =
            file->module != NULL ? module_section_address(file->module, elf_ndxscn(section)) : header.sh_addr;

        if (address != MODULE_NOWHERE)
            add_code(file,
                     (struct code_extent){.address = address, .file_offset = header.sh_offset, .size = header.sh_size});
    }
}

static void find_code(struct elf_file *file, const GElf_Ehdr *header)
{
    const bool has_bytes = !is_debug_file(file);
    GElf_Phdr segment;

    if (header->e_type == ET_REL)
        module_load(file);
    if (header->e_phnum == 0)
        add_code_sections(file);
    for (int i = 0; i < header->e_phnum && gelf_getphdr(file->elf, i, &segment) != NULL; i++) {
        file->is_cut_off |= segment.p_filesz != 0 &&
                            (segment.p_offset > file->size || segment.p_filesz > file->size - segment.p_offset);
        if (segment.p_type == PT_LOAD && segment.p_memsz != 0)
            add_segment(file, &segment, has_bytes);
    }
}

/* The mapping is private, so that a module can be linked in it. */
static bool map_file(struct elf_file *file, struct error *error)
{
    struct stat status = {0};

    /* A recording may name a device or a pipe, which must not even be opened. */
    if (stat(file->path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_add(error, "it is not a regular file");

    const int descriptor = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (descriptor < 0)
        return error_add(error, "%s", strerror(errno));
    elf_version(EV_CURRENT);
    file->inode = status.st_ino;
    file->modified = status.st_mtim;
    file->elf = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (elf_cntl(file->elf, ELF_C_FDREAD) == 0)
        file->bytes = (const uint8_t *)elf_rawfile(file->elf, &file->size);
    close(descriptor);
    return true;
}

/* The result lasts as long as the file. */
static void *unpack_for(struct elf_file *file, const void *bytes, size_t size, size_t *unpacked_size)
{
    void *unpacked = unpack(bytes, size, unpacked_size);

    APPEND(file->buffers, file->buffer_count, unpacked);
    return unpacked;
}

static bool unpack_file(struct elf_file *file, struct error *error)
{
    const size_t limit = unpacked_limit(file->size);
    char *unpacked = unpack_for(file, file->bytes, file->size, &file->size);

    if (unpacked == NULL)
        return error_add(error, "it is compressed, and is damaged or unpacks to more than %zu MiB", limit >> 20);
    elf_end(file->elf);
    file->elf = elf_memory(unpacked, file->size);
    file->bytes = (const uint8_t *)unpacked;
    return true;
}

/* Goes on from the file's `bytes`. */
static bool read_file(struct elf_file *file, struct error *error)
{
    GElf_Ehdr header;
    const void *id;

    if (file->bytes != NULL && is_packed(file->bytes, file->size) && !unpack_file(file, error))
        return false;
    if (elf_kind(file->elf) != ELF_K_ELF)
        return error_add(error, "it is not an ELF file");
    if (gelf_getehdr(file->elf, &header) == NULL)
        return error_add(error, "its ELF header is damaged");

    const ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);

    if (id_size > 0)
        file->build_id = build_id_from(id, (size_t)id_size);
    file->code_kind = header.e_machine == EM_X86_64 ? CODE_X86_64
                      : header.e_machine == EM_386  ? CODE_X86_32
                                                    : CODE_NONE;
    find_code(file, &header);
    return true;
}

struct elf_file *elf_file_open(const char *path, struct error *error)
{
    struct elf_file *file = allocate(1, sizeof *file);

    file->path = intern(path);
    if (map_file(file, error) && read_file(file, error))
        return file;
    elf_file_close(file);
    return NULL;
}

const struct elf_file *elf_file_mini_debug(struct elf_file *file)
{
    GElf_Shdr header;
    const Elf_Data *packed = elf_rawdata(elf_file_section(file, ".gnu_debugdata", &header), NULL);

    if (file->mini_debug == NULL && packed != NULL) {
        file->mini_debug = allocate(1, sizeof *file);
        *file->mini_debug = (struct elf_file){.path = file->path, .bytes = packed->d_buf, .size = packed->d_size};
        read_file(file->mini_debug, &(struct error){0});
    }
    return file->mini_debug;
}

/* libelf knows zstd only from version 0.189, and only if it was built so. */
static bool unpack_section(struct elf_file *file, Elf_Scn *section, GElf_Shdr *header)
{
    const size_t head = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Chdr packing;

    if (data == NULL || gelf_getchdr(section, &packing) == NULL || packing.ch_size > unpacked_limit(file->size))
        return false;
    if (packing.ch_type != COMPRESSED_BY_ZSTD)
        return elf_compress(section, 0, 0) >= 0;

    size_t size;
    void *unpacked = unpack_for(file, (const uint8_t *)data->d_buf + head, data->d_size - head, &size);

    if (unpacked == NULL)
        return false;
    data->d_buf = unpacked;
    data->d_size = header->sh_size = size;
    data->d_type = ELF_T_BYTE;
    header->sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    return gelf_update_shdr(section, header) != 0;
}

bool elf_file_unpack_debug(struct elf_file *file, struct error *error)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section)) != NULL;) {
        const char *name = elf_file_section_name(file, section, &header);

        if (is_debug_section(name) && header.sh_flags & SHF_COMPRESSED && !unpack_section(file, section, &header))
            return error_add(error, "its section %s is damaged, or unpacks to too much", name);
    }
    return true;
}

void elf_file_close(struct elf_file *file)
{
    if (file == NULL)
        return;
    line_index_close(file->lines);
    elf_file_close(file->mini_debug);
    module_free(file->module);
    elf_end(file->elf);
    for (size_t i = 0; i < file->buffer_count; i++)
        free(file->buffers[i]);
    free(file->buffers);
    free(file->code);
    free(file->mappings);
    free(file);
}
