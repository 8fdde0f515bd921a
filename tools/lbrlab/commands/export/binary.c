#include "tools/lbrlab/commands/export/binary.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE_MASK = 4095 };

static void read_build_id(struct binary *binary, Elf *elf, const GElf_Phdr *segment)
{
    Elf_Data *notes = elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz,
                                           segment->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
    size_t next = 0, name, value;
    GElf_Nhdr note;

    while (notes != NULL && (next = gelf_getnote(notes, next, &note, &name, &value)) > 0) {
        const char *bytes = notes->d_buf;

        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(bytes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            binary->build_id_size = note.n_descsz < MAX_BUILD_ID_SIZE ? note.n_descsz : MAX_BUILD_ID_SIZE;
            memcpy(binary->build_id, bytes + value, binary->build_id_size);
        }
    }
}

static void read_segment(struct binary *binary, const GElf_Phdr *segment)
{
    const uint64_t end = (segment->p_vaddr + segment->p_memsz + PAGE_MASK) & ~(uint64_t)PAGE_MASK;
    const uint64_t slack = segment->p_vaddr & PAGE_MASK;

    if (end > binary->memory_size)
        binary->memory_size = end;
    /* In whole pages, as Linux would map it. */
    if (segment->p_flags & PF_X && binary->code_count < ELF_MAX_SEGMENTS)
        binary->code[binary->code_count++] =
            (struct code_segment){segment->p_vaddr - slack, end - segment->p_vaddr + slack, segment->p_offset - slack};
}

static bool has_debug_info(Elf *elf)
{
    size_t names;
    GElf_Shdr header;

    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
        const char *name = gelf_getshdr(section, &header) != NULL ? elf_strptr(elf, names, header.sh_name) : NULL;

        if (name != NULL && (text_equal(name, ".debug_info") || text_equal(name, ".gnu_debuglink")))
            return true;
    }
    return false;
}

static bool read_elf(struct binary *binary, Elf *elf, uint64_t file_size, struct text *error)
{
    GElf_Ehdr header;
    GElf_Phdr segment;

    if (gelf_getehdr(elf, &header) == NULL || header.e_machine != EM_X86_64) {
        text_add(error, "it is not an x86-64 ELF file");
        return false;
    }
    for (int i = 0; i < header.e_phnum && gelf_getphdr(elf, i, &segment) != NULL; i++) {
        if (segment.p_filesz != 0 &&
            (segment.p_offset > file_size || segment.p_filesz > file_size - segment.p_offset)) {
            text_add(error, "it is cut off");
            return false;
        }
        if (segment.p_type == PT_NOTE)
            read_build_id(binary, elf, &segment);
        else if (segment.p_type == PT_LOAD && segment.p_memsz > 0)
            read_segment(binary, &segment);
    }
    binary->has_debug_info = has_debug_info(elf);
    if (binary->code_count == 0)
        text_add(error, "it has no code to load: it is an object file, or is cut off");
    return binary->code_count > 0;
}

static bool read_file(struct binary *binary, int descriptor, struct text *error)
{
    struct stat status;

    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        text_add(error, "it is not a regular file");
        return false;
    }
    elf_version(EV_CURRENT);

    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    const bool succeeded = read_elf(binary, elf, (uint64_t)status.st_size, error);

    elf_end(elf);
    return succeeded;
}

bool binary_read(struct binary *binary, const char *path, struct text *error)
{
    *binary = (struct binary){.path = realpath(path, NULL)};

    /* Opening a pipe would wait for its other end. */
    const int descriptor = binary->path != NULL ? open(binary->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    const bool succeeded = descriptor >= 0 && read_file(binary, descriptor, error);

    if (descriptor < 0)
        text_add(error, "%s", strerror(errno));
    else
        close(descriptor);
    if (!succeeded) {
        free(binary->path);
        binary->path = NULL;
    }
    return succeeded;
}

bool binary_matches(const struct binary *binary, const struct sample_bench *bench)
{
    if (binary->build_id_size != bench->build_id_size)
        return false;
    if (bench->build_id_size == 0)
        return binary->memory_size == bench->size;
    return memcmp(binary->build_id, bench->build_id, bench->build_id_size) == 0;
}
