/* Reads the text files that lie beside binaries: lists of symbols, and source. */
#ifndef TOOLS_SYMBOLS_TEXT_FILE_H
#define TOOLS_SYMBOLS_TEXT_FILE_H

/* Shows `take` each line, without its ending or a byte order mark. A file that cannot be read has none. */
void read_lines(const char *path, void (*take)(void *context, char *line), void *context);

#endif
