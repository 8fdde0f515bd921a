#include "tools/lbrlab/symbols/unpack.h"

#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "tools/lbrlab/common/memory.h"

enum {
    ALWAYS_ALLOWED = 16 << 20,
    GREATEST_RATIO = 200,
    XZ_MEMORY = 128 << 20, /* enough for xz -9 */
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

/* Each returns how many bytes it wrote, or 0 if the input is damaged or the output does not fit. */
typedef size_t decoder(uint8_t *output, size_t room, const uint8_t *input, size_t size);

static size_t decode_gzip(uint8_t *output, size_t room, const uint8_t *input, size_t size)
{
    z_stream stream = {.next_in = input, .avail_in = (uInt)MIN(size, UINT_MAX), .avail_out = (uInt)MIN(room, UINT_MAX)};

    stream.next_out = output;
    if (inflateInit2(&stream, GZIP_WINDOW_BITS) != Z_OK)
        out_of_memory();

    const size_t written = inflate(&stream, Z_FINISH) == Z_STREAM_END ? stream.total_out : 0;

    inflateEnd(&stream);
    return written;
}

static size_t decode_xz(uint8_t *output, size_t room, const uint8_t *input, size_t size)
{
    uint64_t memory = XZ_MEMORY;
    size_t read = 0, written = 0;
    const lzma_ret result = lzma_stream_buffer_decode(&memory, 0, NULL, input, &read, size, output, &written, room);

    return result == LZMA_OK ? written : 0;
}

static size_t decode_zstd(uint8_t *output, size_t room, const uint8_t *input, size_t size)
{
    const size_t written = ZSTD_decompress(output, room, input, size);

    return ZSTD_isError(written) ? 0 : written;
}

static decoder *decoder_of(const void *bytes, size_t size)
{
    static const struct {
        const char *magic;
        decoder *decode;
    } formats[] = {{"\x1f\x8b", decode_gzip}, {"\3757zXZ", decode_xz}, {"\x28\xb5\x2f\xfd", decode_zstd}};

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (size > strlen(formats[i].magic) && memcmp(bytes, formats[i].magic, strlen(formats[i].magic)) == 0)
            return formats[i].decode;
    }
    return NULL;
}

bool is_packed(const void *bytes, size_t size)
{
    return decoder_of(bytes, size) != NULL;
}

size_t unpacked_limit(size_t packed_size)
{
    return ALWAYS_ALLOWED + GREATEST_RATIO * packed_size;
}

/* Not every format says its size in advance. The room doubles, so all attempts cost at most twice the last. */
void *unpack(const void *bytes, size_t size, size_t *unpacked_size)
{
    decoder *decode = decoder_of(bytes, size);
    const size_t limit = unpacked_limit(size);

    for (size_t room = 0; decode != NULL && room < limit;) {
        room = MIN(room > 0 ? 2 * room : 16 * size, limit);

        uint8_t *output = must_have(malloc(room));

        if ((*unpacked_size = decode(output, room, bytes, size)) > 0)
            return must_have(realloc(output, *unpacked_size));
        free(output);
    }
    return NULL;
}
