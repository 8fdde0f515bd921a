#include "tools/lbrlab/perfdata/records.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "tools/lbrlab/common/memory.h"

enum {
    /* Holds the largest record, and stays in the second-level cache. */
    CHUNK_SIZE = 128 * 1024,
};

/* Each limit is an allowance, and so much for each byte of the file. docs/perf-data.md states them. */
enum {
    UNPACKED_ALLOWANCE = 64 << 20,
    UNPACKED_PER_BYTE = 1000,
    CHANGE_COST = 256, /* roughly the memory that one takes, besides its path */
    KEPT_ALLOWANCE = 65536 * CHANGE_COST,
    KEPT_PER_BYTE = CHANGE_COST,
};

struct record_reader {
    struct perf_file *file;
    perf_record_taker *take;
    void *context;
    const struct perf_visitor *visitor;
    uint64_t done, unpacked_in_all; /* over the file and its parts */
    /* Of the one in hand: */
    const char *name;
    int descriptor;
    uint64_t position, end;
    bool failed;
    ZSTD_DStream *unpacker;
    uint8_t *chunk, *unpacked;
    size_t unpacked_size;
};

size_t perf_read_at(const struct perf_file *file, uint64_t offset, void *bytes, size_t size)
{
    const ssize_t count = offset <= file->file_size ? pread(file->input.descriptor, bytes, size, (off_t)offset) : 0;

    return count > 0 ? (size_t)count : 0;
}

void perf_note_damage(struct perf_file *file, const char *format, ...)
{
    va_list arguments;

    if (file->damage[0] != '\0')
        return;

    va_start(arguments, format);
    vsnprintf(file->damage, sizeof file->damage, format, arguments);
    va_end(arguments);
}

bool perf_admit_change(struct perf_file *file, const struct perf_change *change)
{
    file->kept_bytes += CHANGE_COST + (change->path != NULL ? 2 * strlen(change->path) : 0);
    if (file->kept_bytes > KEPT_ALLOWANCE + KEPT_PER_BYTE * file->total_size)
        file->excess = "it unpacks to more mappings and threads than the limit, which is about 65536 and one for each "
                       "byte of the file";
    return file->excess == NULL;
}

static void fail(struct record_reader *reader, const char *cause)
{
    perf_note_damage(reader->file, "%s is damaged at byte %lu (%s)", reader->name, reader->position, cause);
    reader->failed = true;
}

/* Returns the size of the record that `bytes` start with, or 0 if that is not whole. */
static size_t frame_record(struct record_reader *reader, const uint8_t *bytes, size_t size, struct perf_record *record)
{
    struct perf_event_header header;

    if (size < sizeof header || reader->failed || reader->file->excess != NULL)
        return 0;
    memcpy(&header, bytes, sizeof header);
    if (header.size < sizeof header)
        fail(reader, "a record is shorter than its own header");
    if (reader->failed || header.size > size)
        return 0;
    *record = (struct perf_record){
        .type = header.type,
        .misc = header.misc,
        .body = {.next = bytes + sizeof header, .left = header.size - sizeof header},
    };
    return header.size;
}

/* All compressed records form one stream, whose records straddle them. */
static void unpack(struct record_reader *reader, struct perf_record *packed)
{
    const uint64_t size = packed->type == RECORD_COMPRESSED_PADDED ? cursor_u64(&packed->body) : packed->body.left;
    ZSTD_inBuffer input = {.src = cursor_skip(&packed->body, size, 1), .size = size};

    if (packed->body.overrun)
        fail(reader, "compressed data is longer than its record");
    if (reader->unpacker == NULL)
        reader->unpacker = must_have(ZSTD_createDStream());
    for (bool more = true; more && !reader->failed && reader->file->excess == NULL;) {
        ZSTD_outBuffer output = {.dst = reader->unpacked, .size = CHUNK_SIZE, .pos = reader->unpacked_size};
        const size_t result = ZSTD_decompressStream(reader->unpacker, &output, &input);
        struct perf_record record;
        size_t used = 0;

        if (ZSTD_isError(result))
            fail(reader, "compressed data cannot be unpacked");
        for (size_t length; (length = frame_record(reader, reader->unpacked + used, output.pos - used, &record)) > 0;) {
            reader->take(reader->context, &record);
            used += length;
        }
        reader->unpacked_in_all += used;
        if (reader->unpacked_in_all > UNPACKED_ALLOWANCE + UNPACKED_PER_BYTE * reader->file->total_size)
            reader->file->excess = "it unpacks to more than the limit, which is 64 MiB and 1000 times its own size";
        reader->unpacked_size = output.pos - used;
        memmove(reader->unpacked, reader->unpacked + used, reader->unpacked_size);
        more = input.pos < input.size || output.pos == output.size;
    }
}

/* Returns the size of any data that follows the record without being part of it. */
static uint64_t take_record(struct record_reader *reader, struct perf_record *record)
{
    switch (record->type) {
    case RECORD_TRACING_DATA:
        return cursor_u32(&record->body);
    case RECORD_AUXTRACE:
        reader->take(reader->context, &(struct perf_record){.type = record->type});
        return cursor_u64(&record->body);
    case RECORD_COMPRESSED:
    case RECORD_COMPRESSED_PADDED:
        unpack(reader, record);
        return 0;
    default:
        reader->take(reader->context, record);
        return 0;
    }
}

/* Takes the whole records of a chunk, and says whether there was one. */
static bool take_chunk(struct record_reader *reader, const uint8_t *chunk, size_t size)
{
    struct perf_record record;
    size_t used = 0;

    for (size_t length; (length = frame_record(reader, chunk + used, size - used, &record)) > 0;) {
        const uint64_t trailer = take_record(reader, &record);

        used += length;
        if (trailer > reader->end - reader->position - length)
            return false;
        reader->position += length + trailer;
        if (trailer > 0)
            break;
    }
    return used > 0;
}

/* A copy into the cache costs less than mapping the file and then waiting for memory at each record. */
static bool read_chunk(struct record_reader *reader)
{
    const uint64_t left = reader->end - reader->position;
    const ssize_t size =
        pread(reader->descriptor, reader->chunk, left < CHUNK_SIZE ? left : CHUNK_SIZE, (off_t)reader->position);

    if (size < 0)
        perf_note_damage(reader->file, "%s cannot be read from byte %lu (%s)", reader->name, reader->position,
                         strerror(errno));
    return size > 0 && take_chunk(reader, reader->chunk, (size_t)size) && !reader->failed;
}

/* The file and each of its parts are compressed apart. */
static void take_span(struct record_reader *reader, uint64_t start, uint64_t end)
{
    reader->position = start;
    reader->end = end;
    reader->failed = false;
    reader->unpacked_size = 0;
    while (reader->position < end && read_chunk(reader))
        reader->visitor->progress(reader->visitor->context, reader->done + reader->position, reader->file->total_size);
    if (reader->position < end || reader->unpacked_size > 0)
        perf_note_damage(reader->file, "%s is cut off inside the record at byte %lu", reader->name, reader->position);
    reader->done += end;
    ZSTD_freeDStream(reader->unpacker);
    reader->unpacker = NULL;
}

static void take_part(struct record_reader *reader, const char *path)
{
    struct stat status;

    reader->name = basename(path);
    reader->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (reader->descriptor >= 0 && fstat(reader->descriptor, &status) == 0)
        take_span(reader, 0, (uint64_t)status.st_size);
    else
        perf_note_damage(reader->file, "%s cannot be read (%s)", reader->name, strerror(errno));
    if (reader->descriptor >= 0)
        close(reader->descriptor);
}

void perf_read_records(struct perf_file *file, const struct perf_visitor *visitor, perf_record_taker *take,
                       void *context)
{
    struct record_reader reader = {
        .file = file,
        .take = take,
        .context = context,
        .visitor = visitor,
        .name = "it",
        .descriptor = file->input.descriptor,
        .chunk = allocate(CHUNK_SIZE, 1),
        .unpacked = allocate(CHUNK_SIZE, 1),
    };

    take_span(&reader, file->data_start, file->data_end);
    for (size_t i = 0; i < file->parts.count; i++)
        take_part(&reader, file->parts.items[i]);
    free(reader.chunk);
    free(reader.unpacked);
}
