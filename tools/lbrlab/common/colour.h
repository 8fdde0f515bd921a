/* Colour on standard output. It is off until a command turns it on. */
#ifndef TOOLS_COMMON_COLOUR_H
#define TOOLS_COMMON_COLOUR_H

#include <stdbool.h>

enum colour {
    COLOUR_PLAIN,
    COLOUR_BOLD,
    COLOUR_FAINT,
    COLOUR_RED,
    COLOUR_BLUE,
    COLOUR_MAGENTA,
};

/* Whether standard output is a terminal that has colours, and NO_COLOR is not set. */
bool terminal_wants_colour(void);
void use_colour(bool wanted);
bool colour_is_used(void);

/* Sets the colour of what is printed next. */
void paint(enum colour colour);
/* Prints the text, and goes back to plain. */
void print_in(enum colour colour, const char *text);
/* A line in bold, after an empty one. */
void print_heading(const char *text);

#endif
