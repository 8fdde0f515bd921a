/* lbrlab-qemu. One thread follows the guest through the debugger; this one sees to output, the clock and signals. */
#include "qemu/guest/accesses.h"
#include "qemu/guest/pmi_meter.h"
#include "qemu/guest/progress.h"
#include "qemu/guest/tracer.h"
#include "qemu/host/console.h"
#include "qemu/host/kvm.h"
#include "qemu/host/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    POLL_MS = 20,
    /* QEMU writes a byte at a time. Waking for each would cost more than the guest's own work. */
    GATHER_US = 5000,
    /* What kvm-unit-tests write to the exit port. QEMU's own device turns the second into 77. */
    EXIT_PASS = 0,
    EXIT_SKIP = 77 >> 1,
    SIGNAL_TIMEOUT = SIGALRM,
    SIGNAL_IDLE = SIGVTALRM,
};

static struct options options;
static struct machine machine;
static struct console console;
static timer_t idle_timer;
static volatile sig_atomic_t caught_signal;

static void note_signal(int number)
{
    if (!caught_signal)
        caught_signal = number;
    /* Keeps interrupting a write to a reader that has stopped reading. */
    alarm(1);
}

static void catch_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGNAL_TIMEOUT, SIGNAL_IDLE};
    const struct sigaction action = {.sa_handler = note_signal};
    struct sigaction old;

    for (size_t index = 0; index < sizeof endings / sizeof endings[0]; index++)
        if (sigaction(endings[index], NULL, &old) == 0 && (old.sa_handler != SIG_IGN || endings[index] != SIGHUP))
            sigaction(endings[index], &action, NULL);
    signal(SIGPIPE, SIG_IGN);
}

/* Otherwise the first files that we open would take the place of closed standard streams. */
static void occupy_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != stream)
            exit(STATUS_USAGE);
}

static void *follow_guest(void *argument)
{
    (void)argument;
    if (options.kvm)
        kvm_wait(&machine);
    tracer_run(&options, &machine);
}

static void start_tracer(void)
{
    sigset_t all;
    sigset_t usual;
    pthread_t thread;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &usual);

    const int error = pthread_create(&thread, NULL, follow_guest, NULL);

    if (error)
        refuse("cannot start a thread: %s", strerror(error));
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
}

static bool pass_on_output(int patience_ms)
{
    struct pollfd serial = {.fd = machine.serial, .events = POLLIN};
    static char bytes[SERIAL_BUFFER_BYTES];

    if (poll(&serial, 1, patience_ms) <= 0)
        return false;

    const ssize_t count = read(serial.fd, bytes, sizeof bytes);

    if (count > 0)
        console_take(&console, bytes, (size_t)count);
    usleep(GATHER_US);
    return count > 0;
}

/* Called at the start and after each piece of output. */
static void restart_idle_timer(void)
{
    const uint64_t seconds = options.idle + console.announced_silence;
    const struct itimerspec limit = {.it_value.tv_sec = seconds < INT_MAX ? (time_t)seconds : INT_MAX};

    if (options.idle != 0)
        timer_settime(idle_timer, 0, &limit, NULL);
}

static void start_timers(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGNAL_IDLE};

    if (timer_create(CLOCK_MONOTONIC, &event, &idle_timer) != 0)
        refuse("cannot make a timer: %s", strerror(errno));
    restart_idle_timer();
    alarm((unsigned)options.timeout);
}

/* False if QEMU has ended without a write to it. */
static bool read_exit_port(enum status *status)
{
    uint8_t code;

    if (read(machine.exit_port, &code, 1) != 1)
        return false;
    *status = code == EXIT_PASS ? STATUS_PASS : code == EXIT_SKIP ? STATUS_SKIP : STATUS_FAIL;
    if (*status == STATUS_FAIL)
        complain("the guest failed: it wrote %u to port 0xF4", code);
    if (*status == STATUS_PASS && options.pass != NULL)
        *status = STATUS_BROKEN;
    return true;
}

static void explain_signal(void)
{
    if (caught_signal == SIGNAL_TIMEOUT) {
        complain("no verdict after %" PRIu64 " s; --timeout allows more", options.timeout);
    } else if (caught_signal == SIGNAL_IDLE) {
        complain("no output for %" PRIu64 " s; --idle or --timeout allows more, as does TIMEOUT= for make",
                 options.idle);
    } else {
        complain("stopped by a signal: %s", strsignal(caught_signal));
        return;
    }
    progress_complain();
}

static enum status supervise(void)
{
    for (enum status status;;) {
        const bool ended = ending.has_come;
        const bool exited = poll(&(struct pollfd){.fd = machine.exit_port, .events = POLLIN}, 1, 0) == 1;
        const bool dumping = console.state == CONSOLE_CRASH_DUMP;
        const bool more = pass_on_output(dumping ? 10 * POLL_MS : POLL_MS);

        progress_tick();
        if (more)
            restart_idle_timer();
        if (console.state == CONSOLE_VERDICT)
            return console.verdict;
        if (console.state == CONSOLE_UNWRITABLE)
            return STATUS_BROKEN;
        if (console.passed && (!more || exited))
            return STATUS_PASS;
        if (exited && read_exit_port(&status))
            return status;
        if (caught_signal)
            explain_signal();
        else if (dumping && !more)
            complain("the guest crashed, without a verdict");
        else if (ended && !more)
            break;
        else
            continue;
        return STATUS_BROKEN;
    }
    complain("%s", ending.reason);
    return ending.status;
}

int main(int count, char *arguments[])
{
    occupy_standard_streams();
    options_parse(&options, count, arguments);

    const struct kernel_image image = kernel_image_inspect(&options);

    console = (struct console){
        .state = image.kind == IMAGE_UEFI ? CONSOLE_FIRMWARE : CONSOLE_GUEST, .log = options.log, .pass = options.pass};
    machine = machine_start(&options, &image);
    catch_signals();
    start_timers();
    start_tracer();

    enum status status = supervise();

    machine_end(&machine);
    if (status == STATUS_SKIP && options.kvm)
        kvm_explain_skip();
    if (status == STATUS_BROKEN && options.pass != NULL && !console.passed)
        complain("the guest did not print '%s'", options.pass);
    if (status == STATUS_PASS && options.strict && accesses_were_reported()) {
        complain("failed by --strict, for the accesses above");
        /* Or the log would go on saying that the run passed. */
        if (options.log >= 0)
            dprintf(options.log, "# lbrlab: FAIL by --strict, for an MSR access that the model faults or lacks\r\n");
        status = STATUS_FAIL;
    }
    if (options.stats)
        progress_print();
    if (options.stats && !pmi_meter_print())
        status = STATUS_BROKEN;
    print_last_complaints();
    /* A shell stops its script on Ctrl-C only if the command died of it. */
    if (caught_signal && caught_signal != SIGNAL_TIMEOUT && caught_signal != SIGNAL_IDLE &&
        signal(caught_signal, SIG_DFL) != SIG_ERR)
        raise(caught_signal);
    _exit((int)status);
}
