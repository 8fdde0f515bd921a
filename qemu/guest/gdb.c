#include "qemu/guest/gdb.h"

#include "qemu/host/process.h"
#include "qemu/host/status.h"

#include <inttypes.h>
#include <linux/sockios.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    LONGEST_COMMAND = 4096,
    LONGEST_MONITOR_TEXT = 1 << 15,
    WRITE_BYTES = 1024,
    INTERRUPT = 0x03,
    /* QEMU writes each answer by itself; too many unread ones would fill the socket and block it. */
    MOST_UNANSWERED = 96,
};

static FILE *commands;
static char input[LONGEST_MONITOR_TEXT]; /* what QEMU has sent, from `taken` up to `received` */
static size_t taken, received;
static unsigned unanswered;

/* What it means if QEMU ends now. One that has never answered has refused its command line. */
static enum status status_if_lost = STATUS_USAGE;
static const char *reason_if_lost = "QEMU ended before the guest started";

void gdb_connect(int socket)
{
    commands = allocated(fdopen(socket, "w"));
    gdb_tell("Qqemu.PhyMemMode:1");
}

void gdb_note_guest_started(void)
{
    reason_if_lost = MACHINE_ENDED;
}

const char *hex_encode(const void *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    static char text[2 * WRITE_BYTES + 1];
    char *next = text;

    for (const uint8_t *byte = bytes; size > 0; byte++, size--) {
        *next++ = digits[*byte >> 4];
        *next++ = digits[*byte & 15];
    }
    *next = '\0';
    return text;
}

static int digit_value(char digit)
{
    return (digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10) & 15;
}

void hex_decode(void *bytes, const char *text, size_t size)
{
    for (uint8_t *byte = bytes; size > 0; text += 2, size--)
        *byte++ = (uint8_t)(digit_value(text[0]) << 4 | digit_value(text[1]));
}

__attribute__((format(printf, 1, 0))) static void queue(const char *format, va_list arguments)
{
    char command[LONGEST_COMMAND];
    unsigned checksum = 0;

    vsnprintf(command, sizeof command, format, arguments); // NOLINT(clang-analyzer-valist.Uninitialized)
    for (const char *letter = command; *letter != '\0'; letter++)
        checksum += (uint8_t)*letter;
    fprintf(commands, "$%s#%02x", command, checksum % 256);
}

static void read_more(void)
{
    received -= taken;
    memmove(input, input + taken, received);
    taken = 0;

    const ssize_t count = fflush(commands) == 0 ? read(fileno(commands), input + received, sizeof input - received) : 0;

    if (count <= 0)
        end_run(status_if_lost, "%s", reason_if_lost);
    received += (size_t)count;
}

static char *find(char mark)
{
    return memchr(input + taken, mark, received - taken);
}

/* The socket is reliable, so checksums go unread; and QEMU takes the next command as its acknowledgement. */
static const char *receive(void)
{
    while (find('#') == NULL)
        read_more();

    const char *packet = find('$') != NULL ? find('$') + 1 : "X";
    char *end = find('#');

    *end = '\0';
    taken = (size_t)(end + 1 - input);
    if (packet[0] == 'W' || packet[0] == 'X')
        end_run(status_if_lost, "%s", reason_if_lost);
    status_if_lost = STATUS_BROKEN;
    return packet;
}

static void collect_answers(void)
{
    for (; unanswered > 0; unanswered--)
        if (strcmp(receive(), "OK") != 0)
            end_run(STATUS_BROKEN, "QEMU's debugger refused a command");
}

void gdb_tell(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    queue(format, arguments);
    va_end(arguments);
    if (++unanswered == MOST_UNANSWERED)
        collect_answers();
}

void gdb_write(uint64_t address, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += WRITE_BYTES) {
        const size_t part = size - done < WRITE_BYTES ? size - done : WRITE_BYTES;

        gdb_tell("M%" PRIx64 ",%zx:%s", address + done, part, hex_encode((const uint8_t *)bytes + done, part));
    }
}

const char *gdb_ask(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    queue(format, arguments);
    va_end(arguments);
    collect_answers();
    return receive();
}

__attribute__((format(printf, 1, 2))) static void send_now(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    queue(format, arguments);
    va_end(arguments);
    fflush(commands);
    collect_answers();
}

void gdb_resume(char action, unsigned thread)
{
    if (thread != 0)
        send_now("vCont;%c:%x", action, thread);
    else
        send_now("vCont;%c", action);
}

const char *gdb_stop(void)
{
    return receive();
}

bool gdb_await_stop(int other)
{
    struct pollfd sockets[] = {{.fd = fileno(commands), .events = POLLIN}, {.fd = other, .events = POLLIN}};

    while (find('#') == NULL) {
        poll(sockets, 2, -1);
        if (sockets[0].revents == 0)
            return false;
        read_more();
    }
    return true;
}

void gdb_interrupt(void)
{
    int unread;

    fputc(INTERRUPT, commands);
    fflush(commands);
    while (ioctl(fileno(commands), SIOCOUTQ, &unread) == 0 && unread > 0)
        process_let_others_run();
}

void gdb_monitor(const char *format, ...)
{
    char command[LONGEST_COMMAND / 4];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments); // NOLINT(clang-analyzer-valist.Uninitialized)
    va_end(arguments);
    gdb_tell("qRcmd,%s", hex_encode(command, strlen(command)));
}

const char *gdb_info(const char *subject, int core)
{
    static char text[LONGEST_MONITOR_TEXT];
    size_t length = 0;

    snprintf(text, sizeof text, core < 0 ? "info %s" : "info %s %d", subject, core);
    for (const char *answer = gdb_ask("qRcmd,%s", hex_encode(text, strlen(text))); strcmp(answer, "OK") != 0;
         answer = receive()) {
        if (answer[0] != 'O')
            end_run(STATUS_BROKEN, "QEMU's monitor refused a command");
        for (answer++; answer[0] && answer[1] && length < sizeof text - 1; answer += 2)
            hex_decode(&text[length++], answer, 1);
    }
    text[length] = '\0';
    return text;
}

uint64_t gdb_number(const char *text, const char *label, int base)
{
    const char *place = strstr(text, label);
    char *end = NULL;
    const uint64_t number = place != NULL ? strtoull(place + strlen(label), &end, base) : 0;

    if (place == NULL || end == place + strlen(label))
        end_run(STATUS_BROKEN, "QEMU's answer has no number after '%s'; try another version of QEMU", label);
    return number;
}
