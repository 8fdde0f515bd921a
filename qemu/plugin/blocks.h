/* Describing a block of code that QEMU has translated. */
#ifndef QEMU_PLUGIN_BLOCKS_H
#define QEMU_PLUGIN_BLOCKS_H

#include "qemu/plugin/api.h"
#include "qemu/plugin/trace.h"

/*
 * Adds the block to the arena. NULL if it has an instruction that the tracer must see to itself, and then sets
 * `refused` and `to_follow`.
 */
struct block *block_describe(struct trace *trace, const struct qemu_plugin_tb *tb);

#endif
