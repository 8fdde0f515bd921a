/* What the code says about a block. Blocks overlap, so each instruction is decoded once and remembered. */
#ifndef TOOLS_PROFILE_BLOCK_CODE_H
#define TOOLS_PROFILE_BLOCK_CODE_H

#include "tools/lbrlab/common/key_map.h"
#include "tools/lbrlab/symbols/object.h"

struct block_code {
    bool is_possible;                /* execution can run through with no branch taken, as far as the code is known */
    uint32_t instructions, branches; /* both 0 unless they could be counted; the last instruction is a branch */
};

/* An empty memory of instructions, for the caller to clear. It holds until a file is dropped. */
struct key_map decoded_code_empty(void);

/* Of the block from `start` to `end`, both inclusive. */
struct block_code block_code_of(struct key_map *decoded, const struct place *start, const struct place *end);

#endif
