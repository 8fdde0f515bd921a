/* Allocation for a command, which has nothing better to do without memory than to say so and stop. */
#ifndef TOOLS_COMMON_MEMORY_H
#define TOOLS_COMMON_MEMORY_H

#include <stddef.h>

/* Returns what an allocator gave, or exits as BROKEN if that is NULL. */
void *must_have(void *allocation) __attribute__((returns_nonnull));

/* Returns the array with room for element `count`. It must have started as NULL, and have grown only this way. */
void *grow_for_one_more(void *array, size_t count, size_t element_size) __attribute__((returns_nonnull));

#endif
