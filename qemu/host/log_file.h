/* The file of --log. From the start of a run it holds that run alone, so an older verdict cannot be taken for it. */
#ifndef QEMU_HOST_LOG_FILE_H
#define QEMU_HOST_LOG_FILE_H

#include <stddef.h>

/*
 * Returns the descriptor of an empty file. What was there becomes PATH.old. Refuses if that would cost a program, a
 * recording, or a file that one of the `others`, the rest of the command line, names.
 */
int log_file_create(const char *path, const char *const others[], size_t other_count);

#endif
