/*
 * What each process had mapped at each time. perf writes its CPUs' records out of order, so all changes are gathered
 * before any address is looked up.
 */
#ifndef TOOLS_PROFILE_PROCESSES_H
#define TOOLS_PROFILE_PROCESSES_H

#include "tools/lbrlab/perfdata/file.h"
#include "tools/lbrlab/profile/mapping_index.h"
#include "tools/lbrlab/profile/thread_names.h"

/* A process as one change left it. NULL is a process of which nothing is known. */
struct address_space;

/* Zero it, and set `store`. */
struct process_table {
    struct object_store *store;
    struct address_space *spaces;
    size_t space_count;
    struct kernel_mapping *kernel;
    size_t kernel_count;
    struct mapping_index index;
    struct kernel_era *eras; /* after the first; each starts when other code takes the place of a module or the like */
    size_t era_count;
    size_t kernel_version;       /* of the first era */
    struct key_map later_spaces; /* copies of the spaces for the other eras, made when needed */
    const struct address_space *last_found;
    struct thread_names names;
};

void process_table_take(struct process_table *table, const struct perf_change *change);
/* A later mapping hides an earlier one. */
void process_table_map(struct process_table *table, uint32_t pid, uint64_t time, const struct object_mapping *mapping);
/* Comes after the last change, and before the first look-up. */
void process_table_finish(struct process_table *table);

/* The thread's "comm". See thread_names_find. */
const char *process_table_name(struct process_table *table, uint32_t tid, uint64_t time);

const struct address_space *process_table_find(struct process_table *table, uint32_t pid, uint64_t time);
/* NULL if no mapping holds the address. */
const struct object_mapping *process_table_mapping(const struct process_table *table, const struct address_space *space,
                                                   uint64_t address);
struct place process_table_locate(const struct process_table *table, const struct address_space *space,
                                  uint64_t address);
/* Shows `edit` each mapping of every process. It may change the mapping's object. */
void process_table_edit_mappings(struct process_table *table,
                                 void (*edit)(void *context, struct object_mapping *mapping), void *context);
void process_table_clear(struct process_table *table);

#endif
