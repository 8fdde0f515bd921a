#include "qemu/guest/monitor.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_ANSWER = 1 << 14 };

static const char prompt[] = "(qemu) ";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int monitor = -1;
static bool has_greeted;

void monitor_connect(int socket)
{
    monitor = socket;
}

static bool read_to_prompt(char text[LONGEST_ANSWER])
{
    size_t length = 0;

    do {
        const ssize_t count = read(monitor, text + length, LONGEST_ANSWER - 1 - length);

        if (count <= 0)
            return false;
        length += (size_t)count;
        text[length] = '\0';
    } while (length < strlen(prompt) || strcmp(text + length - strlen(prompt), prompt) != 0);
    return true;
}

const char *monitor_registers(unsigned core)
{
    static _Thread_local char text[LONGEST_ANSWER];

    pthread_mutex_lock(&lock);
    has_greeted = has_greeted || read_to_prompt(text);

    const bool answered = has_greeted && dprintf(monitor, "info registers %u\n", core) > 0 && read_to_prompt(text);

    pthread_mutex_unlock(&lock);
    return answered ? text : "";
}
