/*
 * Writes a perf.data file from a description on standard input. It shares no code with the reader.
 *
 *   filter BITS                                  branch_sample_type; 0 for samples without branch stacks. Comes first
 *   map PID TIME ADDRESS SIZE OFFSET PATH        a PID of -1 is the kernel
 *   inode NUMBER                                 of the mappings that follow
 *   ksymbol -1 TIME ADDRESS SIZE NAME            a BPF program
 *   fork PID TIME PARENT
 *   exec PID TIME
 *   id PATH DIGITS                               a build id
 *   period COUNT                                 of the samples that follow
 *   bias BYTES                                   is added to their addresses
 *   sample PID TIME IP [FROM TO FLAGS]...
 *   walk PID TIME PATH BIAS ENTRY SAMPLES TYPED  samples of a seeded random walk through the code of an ELF file
 *
 * In a path or a name, ^ stands for a space.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/reports/walk.h"

enum {
    HEADER_SIZE = 104,
    ATTRIBUTE_SIZE = PERF_ATTR_SIZE_VER5,
    DATA_OFFSET = HEADER_SIZE + ATTRIBUTE_SIZE + 16,
    RECORD_FINISHED_ROUND = 68,
    SAMPLES_PER_ROUND = 600,
    FEATURE_BUILD_IDS = 1 << 2,
    FEATURE_BRANCH_STACK = 1 << 15,
    MAX_DEPTH = 256,
    PERIOD = 100003,
};

struct composer {
    FILE *file, *ids;
    uint64_t filter, period, bias, inode;
};

static const char *next_word(void)
{
    const char *word = strtok(NULL, " \n");

    return word != NULL ? word : "";
}

static uint64_t next_number(void)
{
    return strtoull(next_word(), NULL, 0);
}

static void put_words(FILE *file, const uint64_t *words, size_t count)
{
    fwrite(words, sizeof *words, count, file);
}

#define PUT_WORDS(file, ...) put_words(file, (const uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / 8)

static uint64_t record_header(uint64_t type, uint64_t misc, uint64_t body_size)
{
    return type | misc << 32 | (body_size + 8) << 48;
}

static uint64_t pair(uint64_t low, uint64_t high)
{
    return (uint32_t)low | high << 32;
}

static size_t padded_size(const char *text)
{
    return (strlen(text) + 8) / 8 * 8;
}

static void put_padded(FILE *file, const char *text, size_t size)
{
    for (const char *next = text; *next != '\0'; next++)
        fputc(*next == '^' ? ' ' : *next, file);
    for (size_t i = strlen(text); i < size; i++)
        fputc(0, file);
}

static void put_mapping(FILE *file, uint64_t pid, uint64_t time, uint64_t inode)
{
    const uint64_t address = next_number(), size = next_number(), offset = next_number();
    const char *path = next_word();
    const uint64_t mode = pid == UINT64_MAX ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;

    PUT_WORDS(file, record_header(PERF_RECORD_MMAP2, mode, 80 + padded_size(path)), pair(pid, pid), address, size,
              offset, 0, inode, 0, pair(5, 2));
    put_padded(file, path, padded_size(path));
    PUT_WORDS(file, pair(pid, pid), time);
}

static void put_kernel_symbol(FILE *file, uint64_t pid, uint64_t time)
{
    const uint64_t address = next_number(), size = next_number();
    const char *name = next_word();

    PUT_WORDS(file, record_header(PERF_RECORD_KSYMBOL, 0, 32 + padded_size(name)), address,
              pair(size, PERF_RECORD_KSYMBOL_TYPE_BPF));
    put_padded(file, name, padded_size(name));
    PUT_WORDS(file, pair(pid, pid), time);
}

static void put_build_id(FILE *ids)
{
    const char *path = next_word(), *digits = next_word();
    const uint64_t mode = path[0] == '[' ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
    uint8_t body[28] = {0xff, 0xff, 0xff, 0xff};

    for (size_t i = 0; i < 20 && 2 * i + 1 < strlen(digits); i++)
        body[4 + i] = (uint8_t)strtoul((const char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16);
    PUT_WORDS(ids, record_header(0, mode, sizeof body + padded_size(path) + 4));
    fwrite(body, sizeof body, 1, ids);
    put_padded(ids, path, padded_size(path) + 4);
}

static void put_sample(const struct composer *composer, uint64_t pid, uint64_t time, uint64_t ip,
                       const uint64_t *entries, size_t count)
{
    const uint64_t mode = ip >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
    const size_t stack_size = composer->filter != 0 ? 8 + 24 * count : 0;

    PUT_WORDS(composer->file, record_header(PERF_RECORD_SAMPLE, mode, 32 + stack_size), ip, pair(pid, pid), time,
              composer->period);
    if (composer->filter != 0) {
        PUT_WORDS(composer->file, count);
        put_words(composer->file, entries, 3 * count);
    }
}

static void put_listed_sample(const struct composer *composer, uint64_t pid, uint64_t time)
{
    const uint64_t ip = composer->bias + next_number();
    uint64_t entries[3 * MAX_DEPTH];
    size_t count = 0;

    for (const char *word; count < sizeof entries / sizeof *entries && *(word = next_word()) != '\0'; count++)
        entries[count] = strtoull(word, NULL, 0) + (count % 3 != 2 ? composer->bias : 0);
    put_sample(composer, pid, time, ip, entries, count / 3);
}

static void put_walk(const struct composer *composer, uint64_t pid, uint64_t time)
{
    const char *path = next_word();
    const uint64_t bias = next_number(), entry = next_number(), samples = next_number();
    struct code_walk *walk = walk_begin(path, bias, entry, next_number() != 0);
    uint64_t entries[3 * WALK_DEPTH];

    for (uint64_t i = 1; i <= samples; i++) {
        const uint64_t ip = walk_sample(walk, entries);

        put_sample(composer, pid, time + i, ip, entries, WALK_DEPTH);
        if (i % SAMPLES_PER_ROUND == 0)
            PUT_WORDS(composer->file, record_header(RECORD_FINISHED_ROUND, 0, 0));
    }
    free(walk);
}

static bool put_event(const struct composer *composer, const char *kind)
{
    const uint64_t pid = next_number(), time = next_number();

    if (strcmp(kind, "map") == 0) {
        put_mapping(composer->file, pid, time, composer->inode);
    } else if (strcmp(kind, "ksymbol") == 0) {
        put_kernel_symbol(composer->file, pid, time);
    } else if (strcmp(kind, "fork") == 0) {
        const uint64_t ids = pair(pid, next_number());

        PUT_WORDS(composer->file, record_header(PERF_RECORD_FORK, 0, 40), ids, ids, time, pair(pid, pid), time);
    } else if (strcmp(kind, "exec") == 0) {
        PUT_WORDS(composer->file, record_header(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, 32), pair(pid, pid), 'p',
                  pair(pid, pid), time);
    } else if (strcmp(kind, "sample") == 0) {
        put_listed_sample(composer, pid, time);
    } else if (strcmp(kind, "walk") == 0) {
        put_walk(composer, pid, time);
    } else {
        return false;
    }
    return true;
}

static void put_head(const struct composer *composer, uint64_t data_size, uint64_t features)
{
    const struct perf_event_attr attribute = {
        .size = ATTRIBUTE_SIZE,
        .sample_period = PERIOD,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
                       (composer->filter != 0 ? (uint64_t)PERF_SAMPLE_BRANCH_STACK : 0),
        .exclude_kernel = 1,
        .sample_id_all = 1,
        .branch_sample_type = composer->filter,
    };

    fseek(composer->file, 0, SEEK_SET);
    fputs("PERFILE2", composer->file);
    PUT_WORDS(composer->file, HEADER_SIZE, ATTRIBUTE_SIZE + 16, HEADER_SIZE, ATTRIBUTE_SIZE + 16, DATA_OFFSET,
              data_size, 0, 0, features, 0, 0, 0);
    fwrite(&attribute, ATTRIBUTE_SIZE, 1, composer->file);
    PUT_WORDS(composer->file, 0, 0);
}

int main(int argc, char **argv)
{
    char *ids = NULL, line[64 * MAX_DEPTH];
    size_t ids_size = 0;
    struct composer composer = {
        .file = argc == 2 ? fopen(argv[1], "w") : NULL,
        .ids = open_memstream(&ids, &ids_size),
        .filter = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_ANY,
        .period = PERIOD,
    };

    if (composer.file == NULL || composer.ids == NULL)
        errx(EXIT_FAILURE, "usage: compose OUTPUT <DESCRIPTION");
    put_head(&composer, 0, 0);
    while (fgets(line, sizeof line, stdin) != NULL) {
        const char *kind = strtok(line, " \n");

        if (kind == NULL)
            continue;
        if (strcmp(kind, "filter") == 0)
            composer.filter = next_number();
        else if (strcmp(kind, "period") == 0)
            composer.period = next_number();
        else if (strcmp(kind, "bias") == 0)
            composer.bias = next_number();
        else if (strcmp(kind, "inode") == 0)
            composer.inode = next_number();
        else if (strcmp(kind, "id") == 0)
            put_build_id(composer.ids);
        else if (!put_event(&composer, kind))
            errx(EXIT_FAILURE, "a line starts with an unknown word");
    }
    fclose(composer.ids);

    const uint64_t end = (uint64_t)ftell(composer.file);

    PUT_WORDS(composer.file, end + 32, ids_size, end + 32 + ids_size, 0);
    fwrite(ids, 1, ids_size, composer.file);
    free(ids);
    put_head(&composer, end - DATA_OFFSET, FEATURE_BUILD_IDS | FEATURE_BRANCH_STACK);
    return fclose(composer.file) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
