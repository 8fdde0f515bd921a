#include "lib/options/prefixes.h"

bool prefix_take(const char **list, struct prefix *prefix)
{
    *prefix = (struct prefix){.start = *list};
    if (**list == '\0')
        return false;
    for (; **list != ',' && **list != '\0'; (*list)++)
        prefix->length++;
    *list += **list == ',';
    return true;
}

bool prefix_matches(struct prefix prefix, const char *name)
{
    for (size_t i = 0; i < prefix.length; i++) {
        if (name[i] != prefix.start[i])
            return false;
    }
    return true;
}

bool prefixes_match(const char *list, const char *name)
{
    for (struct prefix prefix; prefix_take(&list, &prefix);) {
        if (prefix_matches(prefix, name))
            return true;
    }
    return false;
}
