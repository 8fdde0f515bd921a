#include "tools/lbrlab/common/memory.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/verdict.h"

void *must_have(void *allocation)
{
    if (allocation == NULL) {
        fputs("lbrlab: out of memory\n", stderr);
        exit(verdict_exit_status(VERDICT_BROKEN));
    }
    return allocation;
}

void *grow_for_one_more(void *array, size_t count, size_t element_size)
{
    const bool full = (count & (count - 1)) == 0;

    return full ? must_have(reallocarray(array, count > 0 ? 2 * count : 1, element_size)) : array;
}
