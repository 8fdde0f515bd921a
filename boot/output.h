/* Takes the log to everywhere it goes: the UART, the file and, if asked, the firmware's console. */
#ifndef BOOT_OUTPUT_H
#define BOOT_OUTPUT_H

#include "arch/uart.h"
#include "lib/options/options.h"

/* `uart` may be NULL. Notes made up to the end of this call are left for the kernel to log. */
void output_open(const struct options *options, struct uart *uart, bool to_console);

/* Any line but the verdict line. */
void output_line(const char *line);

/* Logs any late warnings and completes the file. Returns its name, or NULL if the whole log was not saved. */
const char *output_save(const char *verdict_line);

/* Sends the further copies, and then the verdict line. */
void output_finish(const char *verdict_line);

#endif
