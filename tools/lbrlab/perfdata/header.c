#include "tools/lbrlab/perfdata/header.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/lbrlab/common/array.h"

enum {
    MAX_ATTRIBUTE_SIZE = 4096,
    MAX_SECTION_SIZE = 8 << 20,
    MAX_IDS = 1 << 20,
};

static const uint64_t USED_FEATURES = 1 << FEATURE_BUILD_IDS | 1 << FEATURE_ARCH | 1 << FEATURE_CPU_DESCRIPTION |
                                      1 << FEATURE_CPUID | 1 << FEATURE_EVENT_DESCRIPTION;

struct event_id {
    uint64_t id, attribute;
};

/* The others are a big-endian file's, and that of the first version. */
bool is_perf_data(int descriptor)
{
    char magic[PERF_MAGIC_SIZE + 1] = "";

    return pread(descriptor, magic, PERF_MAGIC_SIZE, 0) == PERF_MAGIC_SIZE &&
           (text_equal(magic, PERF_MAGIC) || text_equal(magic, "2ELIFREP") || text_equal(magic, "PERFFILE"));
}

uint32_t perf_attribute_of_id(const struct perf_file *file, uint64_t id)
{
    const struct event_id *found = key_map_find(&file->attribute_of_id, &id);

    return found != NULL ? (uint32_t)found->attribute : 0;
}

/* An attribute of any age will do: fields that it lacks are zero, and newer ones do not matter here. */
static void add_attribute(struct perf_file *file, const void *bytes, size_t size, struct byte_cursor ids)
{
    struct perf_event_attr raw = {0};

    memcpy(&raw, bytes, size < sizeof raw ? size : sizeof raw);
    file->untimed |= !raw.sample_id_all || !(raw.sample_type & PERF_SAMPLE_TIME);
    if (file->attribute_count == 0)
        file->attribute_of_id = KEY_MAP(struct event_id, sizeof(uint64_t));
    while (ids.left >= sizeof(uint64_t) && file->attribute_of_id.count < MAX_IDS) {
        const uint64_t id = cursor_u64(&ids);
        struct event_id *entry = key_map_get(&file->attribute_of_id, &id, NULL);

        entry->attribute = file->attribute_count;
    }
    APPEND(file->attributes, file->attribute_count,
           (struct perf_attribute){
               .event = {.name = "", .filter = event_filter_of(raw.branch_sample_type)},
               .type = raw.type,
               .config = raw.config,
               .sample_type = raw.sample_type,
               .read_format = raw.read_format,
               .branch_sample_type = raw.branch_sample_type,
               .period = raw.freq ? 1 : raw.sample_period,
           });
}

/* Returns the bytes for the caller to free. The cursor is empty unless the section is whole. */
static uint8_t *read_section(const struct perf_file *file, struct perf_section section, struct byte_cursor *cursor)
{
    const size_t size = section.size <= MAX_SECTION_SIZE && section.size <= file->file_size ? section.size : 0;
    uint8_t *bytes = allocate(size, 1);

    *cursor =
        (struct byte_cursor){.next = bytes, .left = perf_read_at(file, section.offset, bytes, size) == size ? size : 0};
    return bytes;
}

static bool read_attributes(struct perf_file *file, const struct perf_file_header *header, struct error *error)
{
    const uint64_t entry_size = header->attribute_entry_size;
    uint8_t entry[MAX_ATTRIBUTE_SIZE];
    struct perf_section ids;

    if (entry_size < PERF_ATTR_SIZE_VER0 + sizeof ids || entry_size > sizeof entry)
        return error_add(error, "its header is damaged: an event's description cannot have %lu bytes", entry_size);
    if (header->attributes.size / entry_size > PERF_MAX_EVENTS)
        return error_add(error, "it has more than %d events", PERF_MAX_EVENTS);
    for (uint64_t i = 0; i < header->attributes.size / entry_size; i++) {
        struct byte_cursor cursor;

        if (perf_read_at(file, header->attributes.offset + i * entry_size, entry, entry_size) != entry_size)
            return error_add(error, "it is cut off inside its header");
        memcpy(&ids, entry + entry_size - sizeof ids, sizeof ids);

        uint8_t *bytes = read_section(file, ids, &cursor);

        add_attribute(file, entry, entry_size - sizeof ids, cursor);
        free(bytes);
    }
    return true;
}

/* The table of features starts with an offset into the file. A record's header, read as one, would be far too large. */
static bool starts_with_section(const struct perf_file *file, uint64_t position)
{
    uint64_t offset;

    return perf_read_at(file, position, &offset, sizeof offset) == sizeof offset && offset <= file->file_size;
}

static void find_data(struct perf_file *file, const struct perf_file_header *header)
{
    const uint64_t start = header->data.offset < file->file_size ? header->data.offset : file->file_size;

    file->data_start = start;
    file->data_end = file->file_size;
    if (header->data.size == 0 && start < file->file_size && !starts_with_section(file, start)) {
        perf_note_damage(file, "it is cut off: perf record did not finish it, so its table of build ids is lost");
    } else if (header->data.size > file->file_size - start) {
        perf_note_damage(file, "it is cut off after %lu of its %lu bytes of data, so its table of build ids is lost",
                         file->file_size - start, header->data.size);
    } else {
        file->data_end = start + header->data.size;
        file->features = header->features[0];
    }
}

bool perf_read_header(struct perf_file *file, struct error *error)
{
    struct perf_file_header header = {0};
    const size_t size = perf_read_at(file, 0, &header, sizeof header);

    if (memcmp(header.magic, PERF_MAGIC, sizeof header.magic) != 0)
        return error_add(error, "it is a perf.data from a big-endian machine, or from before branch stacks");
    if (size >= PERF_PIPE_HEADER_SIZE && header.size == PERF_PIPE_HEADER_SIZE) {
        file->is_pipe = true;
        file->data_start = PERF_PIPE_HEADER_SIZE;
        file->data_end = file->file_size;
        return true;
    }
    if (size < sizeof header)
        return error_add(error, "it is cut off inside its header");
    find_data(file, &header);
    return read_attributes(file, &header, error);
}

static void take_build_id(struct perf_record *record, const struct perf_visitor *visitor)
{
    const unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    struct perf_change change = {.kind = CHANGE_BUILD_ID, .in_kernel = mode == PERF_RECORD_MISC_KERNEL};

    cursor_u32(&record->body);
    cursor_copy(&record->body, change.build_id, sizeof change.build_id);

    const uint8_t size = (uint8_t)cursor_u32(&record->body);

    if (record->misc & MISC_BUILD_ID_HAS_SIZE && size < sizeof change.build_id)
        memset(change.build_id + size, 0, sizeof change.build_id - size);
    change.path = cursor_string(&record->body);
    if (!record->body.overrun && mode < PERF_RECORD_MISC_GUEST_KERNEL)
        visitor->change(visitor->context, &change);
}

static void take_build_ids(struct byte_cursor *cursor, const struct perf_visitor *visitor)
{
    for (struct perf_event_header header; cursor->left > 0;) {
        cursor_copy(cursor, &header, sizeof header);

        const size_t size = header.size - sizeof header;
        const uint8_t *body = cursor_skip(cursor, size, 1);

        if (body != NULL)
            take_build_id(
                &(struct perf_record){.type = header.type, .misc = header.misc, .body = {.next = body, .left = size}},
                visitor);
    }
}

static void take_name(struct byte_cursor *cursor, char name[PERF_NAME_SIZE])
{
    const uint32_t size = cursor_u32(cursor);
    const char *bytes = cursor_skip(cursor, size, 1);

    if (bytes != NULL && size > 0)
        snprintf(name, PERF_NAME_SIZE, "%.*s", size < PERF_NAME_SIZE ? (int)size : PERF_NAME_SIZE, bytes);
}

static void take_event_names(struct perf_file *file, struct byte_cursor *cursor)
{
    const uint32_t count = cursor_u32(cursor);
    const uint32_t attribute_size = cursor_u32(cursor);

    for (uint32_t i = 0; i < count && i < file->attribute_count && !cursor->overrun; i++) {
        cursor_skip(cursor, attribute_size, 1);

        const uint32_t id_count = cursor_u32(cursor);
        char name[PERF_NAME_SIZE] = "";

        take_name(cursor, name);
        file->attributes[i].event.name = intern(name);
        cursor_skip(cursor, id_count, sizeof(uint64_t));
    }
}

static void take_vendor(struct perf_file *file, uint64_t feature, struct byte_cursor *cursor)
{
    char name[PERF_NAME_SIZE] = "";

    take_name(cursor, name);
    if (feature == FEATURE_ARCH && !text_starts_with(name, "x86") && fnmatch("i?86", name, 0) != 0)
        file->vendor = VENDOR_OTHER;
    if (feature == FEATURE_CPUID && (text_starts_with(name, "AuthenticAMD") || text_starts_with(name, "HygonGenuine")))
        file->vendor = VENDOR_AMD;
}

static void take_feature(struct perf_file *file, uint64_t feature, struct byte_cursor *cursor,
                         const struct perf_visitor *visitor)
{
    if (feature == FEATURE_BUILD_IDS)
        take_build_ids(cursor, visitor);
    else if (feature == FEATURE_ARCH || feature == FEATURE_CPUID)
        take_vendor(file, feature, cursor);
    else if (feature == FEATURE_CPU_DESCRIPTION)
        take_name(cursor, file->cpu);
    else if (feature == FEATURE_EVENT_DESCRIPTION)
        take_event_names(file, cursor);
}

void perf_read_features(struct perf_file *file, const struct perf_visitor *visitor)
{
    uint64_t position = file->data_end;

    for (unsigned feature = 0; feature < 64; feature++) {
        struct byte_cursor cursor;
        struct perf_section section;

        if (!(file->features >> feature & 1))
            continue;
        if (perf_read_at(file, position, &section, sizeof section) != sizeof section ||
            section.offset > file->file_size || section.size > file->file_size - section.offset) {
            perf_note_damage(file, "it is cut off after its samples, so build ids may be missing");
            return;
        }
        position += sizeof section;
        if (USED_FEATURES >> feature & 1) {
            uint8_t *bytes = read_section(file, section, &cursor);

            take_feature(file, feature, &cursor, visitor);
            free(bytes);
        }
    }
}

static void take_attribute(struct perf_file *file, struct byte_cursor *body)
{
    struct byte_cursor start = *body;
    const uint32_t size = (uint32_t)(cursor_u64(&start) >> 32);
    const void *bytes = cursor_skip(body, size, 1);

    if (bytes != NULL && size >= PERF_ATTR_SIZE_VER0 && file->attribute_count < PERF_MAX_EVENTS)
        add_attribute(file, bytes, size, *body);
    else
        file->malformed++;
}

void perf_take_header_record(struct perf_file *file, struct perf_record *record, const struct perf_visitor *visitor)
{
    if (record->type == RECORD_ATTRIBUTE && file->is_pipe)
        take_attribute(file, &record->body);
    else if (record->type == RECORD_BUILD_ID)
        take_build_id(record, visitor);
    else if (record->type == RECORD_FEATURE)
        take_feature(file, cursor_u64(&record->body), &record->body, visitor);
}
