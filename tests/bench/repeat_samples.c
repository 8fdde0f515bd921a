/* Copies a perf.data, and gives it all its samples again until it has that many times as many. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct section {
    uint64_t offset, size;
};

struct file_header {
    uint64_t magic, size, attribute_size;
    struct section attributes, data, event_types;
    uint64_t features[4]; /* a bit for each of the sections that are listed after the data */
};

/* Returns their size. Without `output` it only measures. */
static uint64_t copy_samples(const uint8_t *data, uint64_t size, FILE *output)
{
    struct perf_event_header record;
    uint64_t copied = 0;

    for (uint64_t at = 0; at + sizeof record <= size; at += record.size) {
        memcpy(&record, data + at, sizeof record);
        if (record.size < sizeof record || record.size > size - at)
            errx(EXIT_FAILURE, "a record is damaged");
        if (record.type != PERF_RECORD_SAMPLE)
            continue;
        copied += record.size;
        if (output != NULL)
            fwrite(data + at, 1, record.size, output);
    }
    return copied;
}

int main(int argc, char **argv)
{
    static uint8_t bytes[16 << 20];
    struct file_header header;
    const size_t size = fread(bytes, 1, sizeof bytes, stdin);
    const uint64_t times = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;

    memcpy(&header, bytes, sizeof header);
    if (times == 0 || size == sizeof bytes || header.size != sizeof header ||
        header.data.offset + header.data.size > size)
        errx(EXIT_FAILURE, "usage: repeat_samples TIMES <INPUT >OUTPUT, for a whole perf.data of under 16 MiB");

    const struct section data = header.data;
    const uint64_t growth = (times - 1) * copy_samples(bytes + data.offset, data.size, NULL);
    uint64_t next = data.offset + data.size;

    header.data.size += growth;
    memcpy(bytes, &header, sizeof header);
    fwrite(bytes, 1, next, stdout);
    for (uint64_t i = 1; i < times; i++)
        copy_samples(bytes + data.offset, data.size, stdout);
    for (int left = __builtin_popcountll(header.features[0]); left > 0 && next + sizeof data <= size; left--) {
        struct section feature;

        memcpy(&feature, bytes + next, sizeof feature);
        feature.offset += growth;
        next += sizeof feature * fwrite(&feature, sizeof feature, 1, stdout);
    }
    fwrite(bytes + next, 1, size - next, stdout);
    return fclose(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
