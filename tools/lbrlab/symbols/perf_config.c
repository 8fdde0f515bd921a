#include "tools/lbrlab/symbols/perf_config.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/symbols/text_file.h"

struct setting_search {
    const char *section, *key;
    bool in_section;
    const char *value;
};

/* What follows the word, and any blanks round it; NULL unless the text goes on with that word, in either case. */
static char *after_word(char *text, const char *word)
{
    if (text == NULL)
        return NULL;
    text += strspn(text, " \t");
    if (strncasecmp(text, word, strlen(word)) != 0)
        return NULL;
    text += strlen(word);
    return text + strspn(text, " \t");
}

/* Outside quotes, # and ; start a comment, and blanks at the end do not count. */
static const char *value_of(char *text)
{
    char *to = text, *end = text;
    bool is_quoted = false;

    for (const char *from = text; *from != '\0' && (is_quoted || strchr("#;", *from) == NULL); from++) {
        if (*from == '"')
            is_quoted = !is_quoted;
        else
            *to++ = *from;
        if (strchr(" \t", *from) == NULL)
            end = to;
    }
    *end = '\0';
    return intern(text);
}

static void take_line(void *context, char *line)
{
    struct setting_search *search = context;
    char *heading = after_word(line, "["), *value = after_word(after_word(line, search->key), "=");

    if (heading != NULL)
        search->in_section = after_word(after_word(heading, search->section), "]") != NULL;
    else if (search->in_section && value != NULL)
        search->value = value_of(value);
}

const char *perf_setting(const char *section, const char *key)
{
    struct setting_search search = {.section = section, .key = key};
    const char *named = getenv("PERF_CONFIG"), *home = getenv("HOME");

    read_lines(named != NULL ? named : "/etc/perfconfig", take_line, &search);
    search.in_section = false;
    if (named == NULL && home != NULL)
        read_lines(intern_format("%s/.perfconfig", home), take_line, &search);
    return search.value;
}
