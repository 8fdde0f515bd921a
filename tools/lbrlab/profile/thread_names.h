/* What each thread was called at each time: perf's "comm". */
#ifndef TOOLS_PROFILE_THREAD_NAMES_H
#define TOOLS_PROFILE_THREAD_NAMES_H

#include "tools/lbrlab/common/key_map.h"

/* Zero it, give it every name and fork in any order, finish it, then look names up. */
struct thread_names {
    struct thread_name *names;
    size_t count;
    struct key_map latest; /* for each thread, what was last found */
    struct latest_name *last_asked;
};

void thread_names_set(struct thread_names *table, uint32_t tid, uint64_t time, const char *name);
/* The new thread has the name that its parent has at that time. */
void thread_names_fork(struct thread_names *table, uint32_t tid, uint64_t time, uint32_t parent);
void thread_names_finish(struct thread_names *table);

/* Interned and untrusted. As in perf, thread 0 is "swapper", and one without a name ":" and its number. */
const char *thread_names_find(struct thread_names *table, uint32_t tid, uint64_t time);
void thread_names_clear(struct thread_names *table);

#endif
