/* Usage: bench-inspect NAME < FILE. Refuses a benchmark on the host, as the image would after a reboot. */
#include <stdio.h>
#include <stdlib.h>

#include "lib/elf/load.h"

int main(int argc, char **argv)
{
    /* One byte more than is allowed shows that a file is too large. Untouched pages cost nothing. */
    uint8_t *file = malloc(ELF_MAX_FILE_SIZE + 1);

    if (argc != 2 || file == NULL) {
        fputs(argc != 2 ? "Usage: bench-inspect NAME < FILE\n" : "bench-inspect: out of memory\n", stderr);
        free(file);
        return EXIT_FAILURE;
    }

    char message[TEXT_LINE_SIZE];
    struct text reason = text_over(message, sizeof message);
    struct elf_program program;
    const bool fit = elf_inspect(&program, file, fread(file, 1, ELF_MAX_FILE_SIZE + 1, stdin), &reason);

    if (!fit)
        fprintf(stderr, "%s is no benchmark: %s\n", argv[1], message);
    free(file);
    return fit ? EXIT_SUCCESS : EXIT_FAILURE;
}
