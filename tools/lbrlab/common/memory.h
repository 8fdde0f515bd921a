/* Allocation for a command, which has nothing better to do without memory than to say so and stop. */
#ifndef TOOLS_COMMON_MEMORY_H
#define TOOLS_COMMON_MEMORY_H

#include "lib/text.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

/* Exits as BROKEN. */
_Noreturn void out_of_memory(void);

/* Returns what an allocator gave, unless that is NULL. */
void *must_have(void *allocation) __attribute__((returns_nonnull));

/* Zeroed room for `count` items, which may be none. The caller frees it, like the strings below. */
void *allocate(size_t count, size_t item_size) __attribute__((returns_nonnull));

/*
 * For what is read out of order: it starts at a cache line, and is not zeroed. If it fills huge pages it is given
 * those, since in small ones much time goes on page faults and misses of the TLB.
 */
void *allocate_table(size_t size) __attribute__((returns_nonnull));
char *copy_string(const char *string) __attribute__((returns_nonnull));
char *format_string(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *format_string_list(const char *format, va_list arguments) PRINTF_LIKE(1, 0) __attribute__((returns_nonnull));

/*
 * The program's one copy of a string. Nobody frees it, and equal strings give equal pointers. It is for names and the
 * like, whose number does not grow with that of the samples.
 */
const char *intern(const char *string) __attribute__((returns_nonnull));
const char *intern_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));

#endif
