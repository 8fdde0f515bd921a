#include "tools/lbrlab/perfdata/sideband.h"

#include "tools/lbrlab/perfdata/header.h"
#include "tools/lbrlab/perfdata/samples.h"

struct sideband {
    struct perf_file *file;
    const struct perf_visitor *visitor;
    struct perf_record *record;
    uint64_t time;
};

static void show(const struct sideband *sideband, struct perf_change change)
{
    change.time = sideband->time;
    if (!sideband->record->body.overrun && perf_admit_change(sideband->file, &change))
        sideband->visitor->change(sideband->visitor->context, &change);
}

/* What an MMAP2 has between the offset and the path. */
static void parse_identity(struct perf_record *record, struct perf_change *change)
{
    struct byte_cursor *body = &record->body;

    if (record->misc & MISC_MAPPING_BUILD_ID) {
        const uint8_t size = (uint8_t)cursor_u32(body);
        const void *build_id = cursor_skip(body, PERF_BUILD_ID_SIZE, 1);

        if (build_id != NULL && size <= PERF_BUILD_ID_SIZE)
            memcpy(change->build_id, build_id, size);
    } else {
        cursor_u64(body); /* the device */
        change->inode = cursor_u64(body);
        cursor_u64(body); /* its generation */
    }
    cursor_u64(body); /* protection and flags */
}

static void take_mapping(const struct sideband *sideband)
{
    struct perf_record *record = sideband->record;
    const unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    struct perf_change change = {.kind = CHANGE_MAPPING, .in_kernel = mode == PERF_RECORD_MISC_KERNEL};

    change.pid = (uint32_t)cursor_u64(&record->body);
    change.start = cursor_u64(&record->body);
    change.size = cursor_u64(&record->body);
    change.offset = cursor_u64(&record->body);
    if (record->type == PERF_RECORD_MMAP2)
        parse_identity(record, &change);
    change.path = cursor_string(&record->body);
    sideband->file->tally.unread_maps += (record->misc & PERF_RECORD_MISC_PROC_MAP_PARSE_TIMEOUT) != 0;
    if (!(record->misc & PERF_RECORD_MISC_MMAP_DATA) && mode < PERF_RECORD_MISC_GUEST_KERNEL)
        show(sideband, change);
}

/* A symbol that goes away needs no change: it is hidden when other code takes its place. */
static void take_kernel_symbol(const struct sideband *sideband)
{
    struct byte_cursor *body = &sideband->record->body;
    struct perf_change change = {.kind = CHANGE_KERNEL_SYMBOL, .in_kernel = true};

    change.start = cursor_u64(body);
    change.size = cursor_u32(body);

    const uint32_t flags = cursor_u32(body) >> 16;

    change.path = cursor_string(body);
    if (!(flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
        show(sideband, change);
}

static void take_fork(const struct sideband *sideband)
{
    struct byte_cursor *body = &sideband->record->body;
    const uint32_t pid = cursor_u32(body), parent = cursor_u32(body);
    const uint32_t tid = cursor_u32(body), parent_tid = cursor_u32(body);
    /* perf makes up a fork for each process that was already running. It inherits nothing: its mappings follow. */
    const bool is_made_up = sideband->record->misc & PERF_RECORD_MISC_FORK_EXEC;

    if (pid != parent)
        show(sideband,
             (struct perf_change){.kind = is_made_up ? CHANGE_EXEC : CHANGE_FORK, .pid = pid, .parent = parent});
    show(sideband, (struct perf_change){.kind = CHANGE_NEW_THREAD, .pid = tid, .parent = parent_tid});
}

static void take_name(const struct sideband *sideband)
{
    struct byte_cursor *body = &sideband->record->body;
    const uint32_t pid = cursor_u32(body), tid = cursor_u32(body);
    const char *name = cursor_string(body);

    if (sideband->record->misc & PERF_RECORD_MISC_COMM_EXEC)
        show(sideband, (struct perf_change){.kind = CHANGE_EXEC, .pid = pid});
    show(sideband, (struct perf_change){.kind = CHANGE_THREAD_NAME, .pid = tid, .path = name});
}

/* The kernel's own have a time. At its end, perf record adds some without one, which sum up the LOST records again. */
static void take_lost_samples(const struct sideband *sideband)
{
    struct perf_tally *tally = &sideband->file->tally;
    const uint64_t count = cursor_u64(&sideband->record->body);

    if (sideband->record->misc & MISC_LOST_TO_FILTER)
        tally->filtered_samples += count;
    else if (sideband->time == 0)
        tally->lost_in_all += count;
    else
        tally->dropped_samples += count;
}

/* Whether the type is known, and has no bearing on a stack. docs/perf-data.md lists them. */
static bool is_harmless(uint32_t type)
{
    return (type >= PERF_RECORD_MMAP && type <= LAST_KERNEL_RECORD) ||
           (type >= RECORD_ATTRIBUTE && type <= LAST_OWN_RECORD);
}

void perf_take_sideband(struct perf_file *file, struct perf_record *record, uint64_t ordinal,
                        const struct perf_visitor *visitor)
{
    const struct sideband sideband = {
        .file = file, .visitor = visitor, .record = record, .time = perf_time_of_record(file, record, ordinal)};
    struct perf_tally *tally = &file->tally;

    switch (record->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        take_mapping(&sideband);
        break;
    case PERF_RECORD_KSYMBOL:
        take_kernel_symbol(&sideband);
        break;
    case PERF_RECORD_FORK:
        take_fork(&sideband);
        break;
    case PERF_RECORD_COMM:
        take_name(&sideband);
        break;
    case PERF_RECORD_LOST:
        cursor_u64(&record->body); /* the id */
        tally->lost_records += cursor_u64(&record->body);
        break;
    case PERF_RECORD_LOST_SAMPLES:
        take_lost_samples(&sideband);
        break;
    case PERF_RECORD_THROTTLE:
        tally->throttles++;
        break;
    case PERF_RECORD_TEXT_POKE:
        tally->text_pokes++;
        break;
    case PERF_RECORD_AUX:
        cursor_skip(&record->body, 2, sizeof(uint64_t));
        tally->trace_gaps += (cursor_u64(&record->body) & AUX_FLAGS_OF_LOSS) != 0;
        break;
    case RECORD_AUXTRACE_ERROR:
        tally->trace_gaps++;
        break;
    case RECORD_AUXTRACE:
        tally->has_trace = true;
        break;
    default:
        if (!perf_take_header_record(file, record, visitor) && !is_harmless(record->type) &&
            tally->unknown_records++ == 0)
            tally->unknown_type = record->type;
    }
    tally->malformed += record->body.overrun;
}
