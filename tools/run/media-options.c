/*
 * Usage: media-options < lbrlab.cfg
 * Reads options as the image will and prints them, so that a mistake shows before the stick is at the machine.
 */
#include <stdio.h>

#include "lib/options/parse.h"
#include "lib/verdict.h"

int main(void)
{
    static char bytes[OPTIONS_MAX_FILE_SIZE + 1];
    const size_t size = fread(bytes, 1, sizeof bytes, stdin);
    struct options options = options_default();
    char message[OPTIONS_MESSAGE_SIZE];
    char settings[2 * TEXT_LINE_SIZE];
    struct text text = text_over(settings, sizeof settings);

    if (ferror(stdin)) {
        perror("lbrlab.cfg");
        return verdict_exit_status(VERDICT_USAGE);
    }
    if (options_parse(&options, FROM_FILE, bytes, size, message) != OPTIONS_OK) {
        fprintf(stderr, "%s\n", message);
        return verdict_exit_status(VERDICT_USAGE);
    }
    options_describe(&text, &options);
    printf("%s %s\n", command_name(options.command), settings);
    return 0;
}
