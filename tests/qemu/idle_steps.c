/*
 * On a busy host, QEMU now and then ends a single step without having done anything. Linked into lbrlab-qemu with
 * --wrap, this makes every other step such a one.
 */
#include "qemu/guest/gdb.h"

/* The linker chooses these names. */
void resume_qemu(char action, unsigned thread) __asm__("__real_gdb_resume");
void resume_or_idle(char action, unsigned thread) __asm__("__wrap_gdb_resume");
const char *stop_of_qemu(void) __asm__("__real_gdb_stop");
const char *stop_or_idle(void) __asm__("__wrap_gdb_stop");

static bool idles;

void resume_or_idle(char action, unsigned thread)
{
    idles = action == 's' && !idles;
    if (!idles)
        resume_qemu(action, thread);
}

/* Not T05, since QEMU has discarded no translation. */
const char *stop_or_idle(void)
{
    return idles ? "T02" : stop_of_qemu();
}
