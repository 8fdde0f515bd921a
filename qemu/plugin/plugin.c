/* The TCG plugin that lbrlab-qemu loads into QEMU. It holds no model, and only lists blocks; see trace.h. */
#include "qemu/plugin/blocks.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int qemu_plugin_version;

static uint64_t plugin_id;
static unsigned qemu_version;
static struct trace *trace;
static int tracer;

static void ask_tracer(enum question question)
{
    char byte = 0;

    trace->question = question;
    if (TEMP_FAILURE_RETRY(write(tracer, &byte, 1)) != 1 || TEMP_FAILURE_RETRY(read(tracer, &byte, 1)) != 1)
        _exit(EXIT_FAILURE);
}

static void note_discard(void)
{
    trace->wants_discard = false;
    trace->arena_used = FIRST_TRANSLATED;
}

static void discard_if_wanted(void)
{
    if (trace->wants_discard)
        qemu_plugin_reset(plugin_id, note_discard, NULL);
}

static void enter_block(unsigned core, void *data)
{
    const struct block *block = data;
    const block_number number = (block_number)((const uint64_t *)data - trace->arena);

    (void)core;
    trace->allowance -= block->weight;
    if (trace->allowance >= 0 && is_expected(trace, block)) {
        trace->queue[trace->queued++] = number;
        trace->is_unfinished = block->marks_end;
        return;
    }
    trace->entered = number;
    if (trace->is_on)
        ask_tracer(ASK_ENTERING);
    discard_if_wanted();
}

static void finish_block(unsigned core, void *data)
{
    (void)core;
    (void)data;
    trace->is_unfinished = false;
}

static void enter_refused_block(unsigned core, void *data)
{
    (void)core;
    (void)data;
    ask_tracer(ASK_TOO_LATE);
}

static void translate(struct qemu_plugin_tb *tb)
{
    discard_if_wanted();
    if (!trace->is_on)
        return;

    struct block *block = block_describe(trace, tb);

    if (block == NULL) {
        qemu_plugin_register_vcpu_tb_exec_cb(tb, enter_refused_block, USES_NO_REGISTERS, NULL);
        ask_tracer(ASK_REFUSING);
        return;
    }
    /* After an indirect branch only the list of handlers shows an event, and the guest may have added this one since.
     */
    if (arena_is_full(trace) || newest_block(trace)->goes_anywhere)
        trace->allowance = 0;
    qemu_plugin_register_vcpu_tb_exec_cb(tb, enter_block, USES_NO_REGISTERS, block);
    if (block->marks_end)
        qemu_plugin_register_vcpu_insn_exec_cb(qemu_plugin_tb_get_insn(tb, block->count - 1U), finish_block,
                                               USES_NO_REGISTERS, NULL);
}

static void translate_with_id(uint64_t id, struct qemu_plugin_tb *tb)
{
    (void)id;
    translate(tb);
}

/* A callback for translations slows them all, so there is none until the tracer asks, and none after a discard. */
static void *serve_requests(void *unused)
{
    while (TEMP_FAILURE_RETRY(sem_wait(&trace->watch_translations)) == 0) {
        qemu_plugin_register_vcpu_tb_trans_cb(
            plugin_id,
            qemu_plugin_version >= API_WITH_DATA ? (any_callback *)translate : (any_callback *)translate_with_id, NULL);
        sem_post(&trace->watches_translations);
    }
    return unused;
}

/* Signals are for QEMU's own threads. */
static bool start_thread(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t all;

    sigfillset(&all);
    return sem_init(&trace->watch_translations, true, 0) == 0 && sem_init(&trace->watches_translations, true, 0) == 0 &&
           pthread_attr_init(&attributes) == 0 && pthread_attr_setsigmask_np(&attributes, &all) == 0 &&
           pthread_create(&thread, &attributes, serve_requests, NULL) == 0;
}

/* QEMU reads the plugin's version before it calls anything, and tells its own only on its command line. */
__attribute__((constructor)) static void choose_version(void)
{
    char text[256] = "";
    FILE *output = popen("/proc/$PPID/exe --version", "r"); // NOLINT(cert-env33-c): the command is fixed

    if (output == NULL)
        return;

    char *number = fgets(text, sizeof text, output) != NULL ? strpbrk(text, "0123456789") : NULL;
    const unsigned long major = number != NULL ? strtoul(number, &number, 10) : 0;

    pclose(output);
    qemu_version = major == 0 ? 0 : (unsigned)VERSION(major, strtoul(number + 1, NULL, 10));
    qemu_plugin_version = qemu_version >= VERSION(11, 1)  ? API_WITH_DATA
                          : qemu_version >= VERSION(9, 1) ? API_WITH_COPIES
                          : qemu_version >= VERSION(9, 0) ? API_WITH_SCOREBOARDS
                                                          : API_OLDEST;
}

int qemu_plugin_install(uint64_t id, const void *info, int count, char **arguments)
{
    char *descriptors = getenv(TRACE_VARIABLE);

    (void)info;
    (void)count;
    (void)arguments;
    if (descriptors == NULL || qemu_version < VERSION(7, 2))
        return EINVAL;
    trace =
        mmap(NULL, sizeof *trace, PROT_READ | PROT_WRITE, MAP_SHARED, (int)strtol(descriptors, &descriptors, 10), 0);
    if (trace == MAP_FAILED)
        return errno;
    tracer = (int)strtol(descriptors, NULL, 10);
    plugin_id = id;
    trace->qemu_version = qemu_version;
    trace->qemu_pid = getpid();
    return start_thread() && write(tracer, "", 1) == 1 ? 0 : EAGAIN;
}
