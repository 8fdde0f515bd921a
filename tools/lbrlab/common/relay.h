/* Hands items from the thread that fills them through two stages, each on a thread of its own, and always in order. */
#ifndef TOOLS_COMMON_RELAY_H
#define TOOLS_COMMON_RELAY_H

#include "lib/text.h"

enum { RELAY_STAGES = 2 };

struct relay_plan {
    size_t item_size;
    void (*stages[RELAY_STAGES])(void *context, void *item);
    void *context;
    bool in_parallel; /* if not, or if no threads can be had, the stages run within relay_pass */
};

struct relay *relay_start(struct relay_plan plan);
/* The item to fill. It is zero, or as the last stage left it. */
void *relay_item(const struct relay *relay);
/* Hands that item on, and waits until there is another to fill. */
void relay_pass(struct relay *relay);
/* Waits until every item that was passed has been through every stage, and frees the relay. */
void relay_finish(struct relay *relay);

#endif
