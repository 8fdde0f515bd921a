/* From the name that the linker knows to the one in the source: C++, Rust, D and Ada by libiberty, and gfortran's. */
#ifndef TOOLS_SYMBOLS_DEMANGLE_H
#define TOOLS_SYMBOLS_DEMANGLE_H

#include "lib/text.h"

/* In bytes. A longer name is cut, and ends in a checksum that keeps it apart from others. */
enum { LONGEST_NAME = 4096 };

/*
 * The result is interned. A name that is not mangled, or whose demangling would not end, stays as it is. GNAT's names
 * look like C's, so the caller must say whether to expect them.
 */
const char *demangle(const char *linker_name, bool may_be_ada);

#endif
