#include "tools/lbrlab/common/strings.h"

#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/memory.h"

void strings_add(struct strings *strings, const char *string)
{
    strings->items = grow_for_one_more(strings->items, strings->count, sizeof *strings->items);
    strings->items[strings->count++] = must_have(strdup(string));
}

static void add_line(void *strings, const char *line)
{
    strings_add(strings, line);
}

struct line_sink strings_sink(struct strings *strings)
{
    return (struct line_sink){.put = add_line, .context = strings};
}

void strings_clear(struct strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (struct strings){0};
}
