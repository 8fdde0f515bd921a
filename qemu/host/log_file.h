/* The file of --log. From the start of a run it holds that run alone, so an older verdict cannot be taken for it. */
#ifndef QEMU_HOST_LOG_FILE_H
#define QEMU_HOST_LOG_FILE_H

/*
 * Returns the descriptor of an empty file. The log that was there becomes PATH.old. Refuses if that would cost a file
 * of another kind, or one of the `inputs`, which end with NULL. `image` may be NULL.
 */
int log_file_create(const char *path, const char *image, const char *const inputs[]);

#endif
