/*
 * Reads options from lbrlab.cfg and from a command line. Both take ASCII, UTF-8 or UTF-16, in any letter case.
 * A later setting replaces an earlier one. Good settings apply even beside a bad one, so that the complaint about it
 * still reaches the right serial port.
 */
#ifndef LIB_OPTIONS_PARSE_H
#define LIB_OPTIONS_PARSE_H

#include "lib/options/options.h"

enum {
    OPTIONS_MAX_FILE_SIZE = 65536,
    OPTIONS_MESSAGE_SIZE = 384,
};

enum options_result {
    OPTIONS_OK,
    OPTIONS_WRONG,   /* the message names the first mistake */
    OPTIONS_FOREIGN, /* text meant for another program, ignored; the message quotes it */
    OPTIONS_TAG,     /* likewise, but a single word, as firmware marks its entries with */
    OPTIONS_BINARY,  /* a boot entry's private data, ignored */
};

enum options_origin {
    FROM_FILE,
    FROM_COMMAND_LINE, /* what follows the image's name, and so is certainly meant for us */
    FROM_BOOT_ENTRY,   /* one string of the load options, which may be anything at all */
};

/* `message` receives printable ASCII, and is empty after OPTIONS_OK. */
enum options_result options_parse(struct options *options, enum options_origin origin, const void *bytes, size_t size,
                                  char message[OPTIONS_MESSAGE_SIZE]);

#endif
