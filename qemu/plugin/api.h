/*
 * The part of QEMU's interface for TCG plugins that we use. Debian 12 has no header for it, and one plugin serves every
 * version, so it is declared here. From version 7, callbacks and their registration have a last argument for the
 * plugin's data, and a callback has no `id`. A function ignores a last argument that it does not know.
 */
#ifndef QEMU_PLUGIN_API_H
#define QEMU_PLUGIN_API_H

#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

enum {
    API_OLDEST = 1,
    API_WITH_SCOREBOARDS = 2, /* QEMU 9.0, which refuses older plugins */
    API_WITH_COPIES = 3,      /* 9.1 */
    API_WITH_DATA = 7,        /* 11.1, likewise */
    USES_NO_REGISTERS = 0,
};

struct qemu_plugin_tb;
struct qemu_plugin_insn;

typedef void any_callback(void);
typedef void run_callback(unsigned core, void *data);

extern EXPORTED int qemu_plugin_version;
EXPORTED int qemu_plugin_install(uint64_t id, const void *info, int count, char **arguments);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, any_callback *callback, void *data);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *tb, run_callback *callback, int flags, void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_plugin_insn *insn, run_callback *callback, int flags,
                                            void *data);

/* Before the core runs another block, discards all translations and callbacks, and then calls `callback`. */
void qemu_plugin_reset(uint64_t id, any_callback *callback, void *data);

size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *tb);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *tb, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *insn);
size_t qemu_plugin_insn_size(const struct qemu_plugin_insn *insn);

/* From API_WITH_COPIES on it fills `bytes`. Before, it returns their address. */
const void *qemu_plugin_insn_data(const struct qemu_plugin_insn *insn, void *bytes, size_t size);

#endif
