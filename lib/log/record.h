/* The records that data lines carry, and their decoder. lib/log/schema.c says how each is spelt. */
#ifndef LIB_LOG_RECORD_H
#define LIB_LOG_RECORD_H

#include "lib/check/judge.h"

enum {
    /* Rises only when an older reader would misjudge a log, since readers pass over records and keys that are new. */
    LOG_FORMAT = 3,
    LOG_MAX_RECORD_SIZE = 1 << 17,
};

enum log_record_type {
    LOG_START,
    LOG_CORE,
    LOG_PLAN,
    LOG_ATTEMPT,
    LOG_RESULT,
    LOG_END,
    LOG_UNKNOWN,
};

struct log_start {
    uint32_t format;
    uint64_t run_id;
    char version[32];
    char build_id[72];
    char command[16];
    char options[1024];
};

struct log_plan {
    uint32_t cases;
};

struct log_result {
    char name[CASE_NAME_SIZE];
    enum outcome outcome;
};

struct log_ending {
    enum verdict verdict;
    uint32_t digest; /* of every data line before this record */
    char reason[TEXT_LINE_SIZE];
};

struct log_record {
    enum log_record_type type;
    uint32_t core_number; /* of an attempt or a result */
    union {
        struct log_start start;
        struct core_evidence core;
        struct log_plan plan;
        struct evidence attempt;
        struct log_result result;
        struct log_ending end;
    } as;
};

/*
 * `text` is the payloads of one record's lines, with a newline between them. After success, counts are within their
 * arrays, enumerations are in range and strings are printable. After failure, `error` has the cause and `record` has
 * the fields that came before it.
 */
bool log_record_decode(struct log_record *record, const char *text, struct text *error);

#endif
