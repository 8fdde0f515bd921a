#include "tools/lbrlab/commands/shared/point_option.h"

#include "lib/options/key.h"
#include "tools/lbrlab/terminal/messages.h"

struct point_choice read_point_option(const char *value)
{
    struct point_choice choice = {.is_made = value != NULL};
    const char *cursor = value;

    if (choice.is_made && (!key_take_number(&cursor, &choice.arg) || *cursor != '\0'))
        die(EXIT_USAGE, "--arg takes one number of at most 64 bits, not '%s'", value);
    return choice;
}
