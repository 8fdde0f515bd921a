#include "tools/lbrlab/perfdata/header.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/lbr/layout.h"
#include "tools/lbrlab/common/array.h"

enum {
    MAX_ATTRIBUTE_SIZE = 4096,
    MAX_SECTION_SIZE = 256 << 20,
};

static const uint64_t USED_FEATURES = 1 << FEATURE_BUILD_IDS | 1 << FEATURE_ARCH | 1 << FEATURE_CPU_DESCRIPTION |
                                      1 << FEATURE_CPUID | 1 << FEATURE_EVENT_DESCRIPTION |
                                      1 << FEATURE_CPU_CAPABILITIES | UINT64_C(1) << FEATURE_PMU_CAPABILITIES;

/* The others are a big-endian file's, and that of the first version. */
bool is_perf_data(int descriptor)
{
    char magic[PERF_MAGIC_SIZE + 1] = "";

    return pread(descriptor, magic, PERF_MAGIC_SIZE, 0) == PERF_MAGIC_SIZE &&
           (text_equal(magic, PERF_MAGIC) || text_equal(magic, "2ELIFREP") || text_equal(magic, "PERFFILE"));
}

/* An attribute of any age will do: fields that it lacks are zero, and newer ones do not matter here. */
static void add_attribute(struct perf_file *file, const void *bytes, size_t size, struct byte_cursor ids)
{
    struct perf_event_attr raw = {0};

    memcpy(&raw, bytes, size < sizeof raw ? size : sizeof raw);
    file->untimed |= !raw.sample_id_all || !(raw.sample_type & PERF_SAMPLE_TIME);
    while (ids.left >= sizeof(uint64_t)) {
        struct perf_counter *counter = key_map_get(&file->counters, &(uint64_t){cursor_u64(&ids)}, NULL);

        counter->attribute = file->attribute_count;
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
               .excludes_user = raw.exclude_user,
               .excludes_kernel = raw.exclude_kernel,
               .overwrites = raw.write_backward,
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
    uint64_t room_for_ids = file->file_size;

    if (entry_size < PERF_ATTR_SIZE_VER0 + sizeof ids || entry_size > sizeof entry)
        return error_add(error, "its header is damaged: an event's description cannot have %lu bytes", entry_size);
    if (header->attributes.size / entry_size > PERF_MAX_EVENTS)
        return error_add(error, "it has more than %d events", PERF_MAX_EVENTS);
    for (uint64_t i = 0; i < header->attributes.size / entry_size; i++) {
        struct byte_cursor cursor;

        if (perf_read_at(file, header->attributes.offset + i * entry_size, entry, entry_size) != entry_size)
            return error_add(error, "it is cut off inside its header");
        memcpy(&ids, entry + entry_size - sizeof ids, sizeof ids);
        if (ids.size > room_for_ids)
            return error_add(error, "its header is damaged: its events have more ids than it has room for");
        room_for_ids -= ids.size;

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
    struct stat status;

    file->file_size = fstat(file->input.descriptor, &status) == 0 ? (uint64_t)status.st_size : 0;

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
    file->has_parts = header.features[0] >> FEATURE_FOLDER & 1;
    find_data(file, &header);
    return read_attributes(file, &header, error);
}

static void take_build_id(struct perf_file *file, struct perf_record *record, const struct perf_visitor *visitor)
{
    const unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    struct perf_change change = {.kind = CHANGE_BUILD_ID, .in_kernel = mode == PERF_RECORD_MISC_KERNEL};

    cursor_u32(&record->body);
    cursor_copy(&record->body, change.build_id, sizeof change.build_id);

    const uint8_t size = (uint8_t)cursor_u32(&record->body);

    if (record->misc & MISC_BUILD_ID_HAS_SIZE && size < sizeof change.build_id)
        memset(change.build_id + size, 0, sizeof change.build_id - size);
    change.path = cursor_string(&record->body);
    if (!record->body.overrun && mode < PERF_RECORD_MISC_GUEST_KERNEL && perf_admit_change(file, &change))
        visitor->change(visitor->context, &change);
}

static void take_build_ids(struct perf_file *file, struct byte_cursor *cursor, const struct perf_visitor *visitor)
{
    for (struct perf_event_header header; cursor->left > 0;) {
        cursor_copy(cursor, &header, sizeof header);

        const size_t size = header.size - sizeof header;
        const uint8_t *body = cursor_skip(cursor, size, 1);

        if (body != NULL)
            take_build_id(
                file,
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

static void take_architecture(struct perf_file *file, struct byte_cursor *cursor)
{
    char name[PERF_NAME_SIZE] = "";

    take_name(cursor, name);
    if (!text_starts_with(name, "x86") && fnmatch("i?86", name, 0) != 0)
        file->vendor = VENDOR_OTHER;
}

/* "GenuineIntel,6,85,4", in decimal. */
static void take_cpuid(struct perf_file *file, struct byte_cursor *cursor)
{
    static const char family_6[] = "GenuineIntel,6,";
    char name[PERF_NAME_SIZE] = "";

    take_name(cursor, name);
    if (text_starts_with(name, "AuthenticAMD") || text_starts_with(name, "HygonGenuine"))
        file->vendor = VENDOR_AMD;
    if (text_starts_with(name, family_6))
        file->layout = layout_by_model((uint32_t)strtoul(name + strlen(family_6), NULL, 10));
    if (file->layout != NULL)
        file->depth = file->layout->depth;
}

/* The files in one PMU's folder "caps" in sysfs. */
static void take_capabilities(struct perf_file *file, struct byte_cursor *cursor)
{
    for (uint32_t count = cursor_u32(cursor); count > 0 && !cursor->overrun; count--) {
        char name[PERF_NAME_SIZE] = "", value[PERF_NAME_SIZE] = "";

        take_name(cursor, name);
        take_name(cursor, value);
        if (text_equal(name, "branches"))
            file->depth = (uint32_t)strtoul(value, NULL, 10);
    }
}

/* Those of the PMUs that are not called "cpu", as on a hybrid CPU. */
static void take_other_capabilities(struct perf_file *file, struct byte_cursor *cursor)
{
    for (uint32_t count = cursor_u32(cursor); count > 0 && !cursor->overrun; count--) {
        take_capabilities(file, cursor);
        cursor_skip(cursor, cursor_u32(cursor), 1); /* the PMU's name */
    }
}

static void take_feature(struct perf_file *file, uint64_t feature, struct byte_cursor *cursor,
                         const struct perf_visitor *visitor)
{
    if (feature == FEATURE_BUILD_IDS)
        take_build_ids(file, cursor, visitor);
    else if (feature == FEATURE_ARCH)
        take_architecture(file, cursor);
    else if (feature == FEATURE_CPUID)
        take_cpuid(file, cursor);
    else if (feature == FEATURE_CPU_CAPABILITIES)
        take_capabilities(file, cursor);
    else if (feature == FEATURE_PMU_CAPABILITIES)
        take_other_capabilities(file, cursor);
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

    if (file->attribute_count == PERF_MAX_EVENTS)
        file->excess = intern_format("it has more than %d events", PERF_MAX_EVENTS);
    else if (file->counters.count > file->file_size)
        file->excess = "its events have more ids than it has bytes";
    else if (bytes != NULL && size >= PERF_ATTR_SIZE_VER0)
        add_attribute(file, bytes, size, *body);
    else
        body->overrun = true;
}

static void take_event_update(struct perf_file *file, struct byte_cursor *body)
{
    const uint64_t what = cursor_u64(body), id = cursor_u64(body);
    const struct perf_counter *counter = key_map_find(&file->counters, &id);

    if (what == UPDATE_OF_NAME && counter != NULL)
        file->attributes[counter->attribute].event.name = intern_format("%.*s", PERF_NAME_SIZE, cursor_string(body));
}

bool perf_take_header_record(struct perf_file *file, struct perf_record *record, const struct perf_visitor *visitor)
{
    struct byte_cursor body = record->body;

    if (record->type == RECORD_ATTRIBUTE && file->is_pipe)
        take_attribute(file, &record->body);
    else if (record->type == RECORD_BUILD_ID)
        take_build_id(file, record, visitor);
    else if (record->type == RECORD_FEATURE)
        take_feature(file, cursor_u64(&body), &body, visitor);
    else if (record->type == RECORD_EVENT_UPDATE)
        take_event_update(file, &record->body);
    else
        return false;
    return true;
}
