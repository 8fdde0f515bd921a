#include "tests/classify/program.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool find_text(const uint8_t *file, size_t size, struct program *program)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;

    if (size < sizeof *header || memcmp(file, ELFMAG, SELFMAG) != 0 || header->e_machine != EM_X86_64 ||
        header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) > size || header->e_shstrndx >= header->e_shnum)
        return false;

    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
    const char *names = (const char *)file + sections[header->e_shstrndx].sh_offset;

    for (size_t i = 0; i < header->e_shnum; i++) {
        if (strcmp(names + sections[i].sh_name, ".text") == 0) {
            *program = (struct program){
                .text = file + sections[i].sh_offset, .size = sections[i].sh_size, .address = sections[i].sh_addr};
            return true;
        }
    }
    return false;
}

bool program_map(const char *path, struct program *program)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        perror(path);
        return false;
    }

    const void *file = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);

    close(descriptor);
    if (file != MAP_FAILED && find_text(file, (size_t)status.st_size, program))
        return true;
    fprintf(stderr, "%s: not an x86-64 ELF file with a .text section\n", path);
    return false;
}
