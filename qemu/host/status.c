#include "qemu/host/status.h"

#include <argz.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct ending ending;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_holding;
static char *held; /* lines, each ended by a zero */
static size_t held_size;

/* Call with the lock. */
static void print_held(void)
{
    for (const char *line = NULL; (line = argz_next(held, held_size, line)) != NULL;)
        fprintf(stderr, "lbrlab-qemu: %s\n", line);
    held_size = 0;
}

void hold_complaints(bool holds)
{
    pthread_mutex_lock(&lock);
    is_holding = holds;
    if (!holds)
        print_held();
    pthread_mutex_unlock(&lock);
}

void print_last_complaints(void)
{
    pthread_mutex_lock(&lock);
    if (is_holding && held_size > 0)
        fputc('\n', stderr);
    print_held();
    pthread_mutex_unlock(&lock);
}

__attribute__((format(printf, 1, 0))) static void print_line(const char *format, va_list arguments)
{
    char text[2048];

    vsnprintf(text, sizeof text, format, arguments); // NOLINT(clang-analyzer-valist.Uninitialized)
    for (char *letter = text; *letter; letter++)
        if ((unsigned char)*letter < ' ' || *letter == 0x7F)
            *letter = '?';
    pthread_mutex_lock(&lock);
    argz_add(&held, &held_size, text);
    if (!is_holding)
        print_held();
    pthread_mutex_unlock(&lock);
}

void end_run(enum status status, const char *format, ...)
{
    va_list arguments;

    ending.status = status;
    va_start(arguments, format);
    vsnprintf(ending.reason, sizeof ending.reason, format, arguments); // NOLINT(clang-analyzer-valist.Uninitialized)
    va_end(arguments);
    ending.has_come = true;
    for (;;)
        pause();
}

void complain(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void refuse(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    print_last_complaints();
    exit(STATUS_USAGE);
}

void *allocated(void *memory)
{
    if (memory == NULL)
        refuse("out of memory");
    return memory;
}

char *formatted(const char *format, ...)
{
    va_list arguments;
    char *text = NULL;

    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    return allocated(text);
}
