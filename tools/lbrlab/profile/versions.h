/*
 * One path may have been several files: a program that was rebuilt or upgraded during the recording, or a library of
 * several containers. Their mappings have different inodes. But perf reads build ids at the end, by path, so it lists
 * that of the last file, or several without saying which is whose.
 */
#ifndef TOOLS_PROFILE_VERSIONS_H
#define TOOLS_PROFILE_VERSIONS_H

#include "tools/lbrlab/profile/source.h"

/*
 * Gives the mappings of each such inode the listed file that their records fit best, or an object without a file. It
 * comes before any address is located, and takes a pass only if some path is in doubt.
 */
void separate_versions(struct stack_source *source);

#endif
