#include "tools/lbrlab/symbols/text_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text.h"

void read_lines(const char *path, void (*take)(void *context, char *line), void *context)
{
    static const char mark[] = "\xef\xbb\xbf";
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t capacity = 0;

    if (file == NULL)
        return;
    while (getline(&line, &capacity, file) >= 0) {
        line[strcspn(line, "\r\n")] = '\0';
        take(context, text_starts_with(line, mark) ? line + strlen(mark) : line);
    }
    free(line);
    fclose(file);
}
