/* A kernel module's file is not yet linked. This does as much of the kernel's loading as symbols, code and lines need.
 */
#ifndef TOOLS_SYMBOLS_MODULE_H
#define TOOLS_SYMBOLS_MODULE_H

#include "tools/lbrlab/symbols/elf_file.h"

/* Of a section that is not among the code that stays loaded. */
#define MODULE_NOWHERE UINT64_MAX
/* Is added to the addresses in its debug information, where 0 would mean that the code was discarded. */
#define MODULE_DEBUG_BIAS (UINT64_C(1) << 20)

/* Sets the file's `module`, and links the branches between its sections. Address 0 is the start of its mapping. */
void module_load(struct elf_file *file);
void module_free(struct module *module);

uint64_t module_section_address(const struct module *module, size_t section);

/* Relocates the sections of debug information, which must be unpacked. False if it is not for x86-64. */
bool module_relocate_debug(const struct elf_file *file);

/* The symbol of the first relocation in those bytes of code, which is empty if it is a section; or NULL. */
const char *module_relocation(const struct elf_file *file, uint64_t address, size_t size);

/* What the kernel calls it: "snd_pcm" for "/lib/modules/6.1/snd-pcm.ko.xz" or "[snd_pcm]". Interned. */
const char *module_name(const char *path);

#endif
