#include "qemu/host/console.h"

#include "qemu/host/launcher.h"
#include "qemu/host/process.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *line;
    enum status status;
} verdicts[] = {
    {.line = "# lbrlab: PASS", .status = STATUS_PASS},     {.line = "# lbrlab: DONE", .status = STATUS_PASS},
    {.line = "# lbrlab: FAIL", .status = STATUS_FAIL},     {.line = "# lbrlab: USAGE", .status = STATUS_USAGE},
    {.line = "# lbrlab: BROKEN", .status = STATUS_BROKEN}, {.line = "# lbrlab: SKIP", .status = STATUS_SKIP},
};

static bool starts_with_words(const char *line, const char *words)
{
    const size_t length = strlen(words);

    return strncmp(line, words, length) == 0 && !isalnum((unsigned char)line[length]);
}

static void end_line(struct console *console)
{
    console->line[console->line_length] = '\0';
    console->line_length = 0;
    if (starts_with_words(console->line, "!!!! X64 Exception Type") ||
        strstr(console->line, "Kernel panic - not syncing") != NULL)
        console->state = CONSOLE_CRASH_DUMP;
    if (starts_with_words(console->line, "# hold:") || starts_with_words(console->line, "# wait:"))
        console->announced_silence = strtoul(console->line + strcspn(console->line, "0123456789"), NULL, 10);
    else
        console->announced_silence = 0;
    if (console->passed) {
        console->state = CONSOLE_VERDICT;
        console->verdict = STATUS_PASS;
    }
    for (size_t index = 0; index < sizeof verdicts / sizeof verdicts[0]; index++)
        if (starts_with_words(console->line, verdicts[index].line)) {
            console->state = CONSOLE_VERDICT;
            console->verdict = verdicts[index].status;
        }
}

static void look_for_pass(struct console *console, char byte)
{
    const size_t size = sizeof console->recent;
    const size_t length = strlen(console->pass);

    memmove(console->recent, console->recent + 1, size - 1);
    console->recent[size - 1] = byte;
    console->passed |= memcmp(console->recent + size - length, console->pass, length) == 0;
}

/* A verdict printed through the firmware's console may have colour codes in it. */
static void scan(struct console *console, char byte)
{
    if (console->pass != NULL && byte != '\r')
        look_for_pass(console, byte);
    if (byte == '\n') {
        console->in_escape = false;
        end_line(console);
    } else if (byte == '\033' || console->in_escape) {
        console->in_escape = !isalpha((unsigned char)byte);
    } else if (byte != '\r' && console->line_length < sizeof console->line - 1) {
        console->line[console->line_length++] = byte;
    }
}

static bool show(const char *bytes, size_t count)
{
    for (size_t part; count > 0; bytes += part, count -= part) {
        const char *line_end = memrchr(bytes, '\n', count);

        part = line_end != NULL ? (size_t)(line_end + 1 - bytes) : count;
        hold_complaints(true);
        if (!write_fully(STDOUT_FILENO, bytes, part))
            return false;
        hold_complaints(line_end == NULL);
    }
    return true;
}

void console_take(struct console *console, const char *bytes, size_t count)
{
    if (console->state == CONSOLE_FIRMWARE) {
        const char *mark = memchr(bytes, LAUNCHER_START_OF_OUTPUT, count);

        if (mark == NULL)
            return;
        count -= (size_t)(mark + 1 - bytes);
        bytes = mark + 1;
        console->state = CONSOLE_GUEST;
    }

    size_t taken = 0;

    while (taken < count && console->state < CONSOLE_VERDICT)
        scan(console, bytes[taken++]);
    if (console->log >= 0 && !write_fully(console->log, bytes, taken)) {
        complain("cannot write the log: %s", strerror(errno));
        console->state = CONSOLE_UNWRITABLE;
    }
    if (!show(bytes, taken)) {
        complain("cannot write to standard output: %s", strerror(errno));
        console->state = CONSOLE_UNWRITABLE;
    }
}
