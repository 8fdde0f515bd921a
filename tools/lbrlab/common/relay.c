#include "tools/lbrlab/common/relay.h"

#include <pthread.h>
#include <stdlib.h>

#include "tools/lbrlab/common/memory.h"

enum {
    RUNNERS = 1 + RELAY_STAGES, /* the first is the caller */
    RING_ITEMS = 24,
    /* Waking a thread takes about as long as an item does, so one that sleeps is left until this many wait for it. */
    WORTH_WAKING = RING_ITEMS / RUNNERS,
};

/* The items go round, from each runner to the next. */
struct runner {
    struct relay *relay;
    void (*stage)(void *context, void *item);
    struct runner *next;
    size_t done;
    pthread_t thread;
    pthread_cond_t wake;
    /* Under the lock: */
    size_t waiting;
    bool is_to_stop; /* once no item waits */
};

struct relay {
    struct relay_plan plan;
    char *ring;
    pthread_mutex_t lock;
    size_t threads;
    struct runner runners[RUNNERS];
};

static void *item_of(const struct runner *runner)
{
    return runner->relay->ring + runner->done % RING_ITEMS * runner->relay->plan.item_size;
}

/* False if none will come. */
static bool await_item(struct runner *runner)
{
    pthread_mutex_lock(&runner->relay->lock);
    while (runner->waiting == 0 && !runner->is_to_stop)
        pthread_cond_wait(&runner->wake, &runner->relay->lock);

    const bool has_item = runner->waiting > 0;

    pthread_mutex_unlock(&runner->relay->lock);
    return has_item;
}

static void hand_on(struct runner *runner)
{
    pthread_mutex_lock(&runner->relay->lock);
    runner->done++;
    runner->waiting--;

    const bool is_worth_waking = ++runner->next->waiting == WORTH_WAKING;

    pthread_mutex_unlock(&runner->relay->lock);
    if (is_worth_waking)
        pthread_cond_signal(&runner->next->wake);
}

static void *run_stage(void *context)
{
    struct runner *runner = context;

    while (await_item(runner)) {
        runner->stage(runner->relay->plan.context, item_of(runner));
        hand_on(runner);
    }
    return NULL;
}

/* Each has handed on all its items before the next is told. */
static void stop_threads(struct relay *relay)
{
    for (struct runner *runner = &relay->runners[1]; relay->threads > 0; runner++, relay->threads--) {
        pthread_mutex_lock(&relay->lock);
        runner->is_to_stop = true;
        pthread_mutex_unlock(&relay->lock);
        pthread_cond_signal(&runner->wake);
        pthread_join(runner->thread, NULL);
    }
}

static void start_threads(struct relay *relay)
{
    for (struct runner *runner = &relay->runners[1]; relay->threads < RELAY_STAGES; runner++, relay->threads++) {
        if (pthread_create(&runner->thread, NULL, run_stage, runner) != 0) {
            stop_threads(relay);
            return;
        }
    }
}

struct relay *relay_start(struct relay_plan plan)
{
    struct relay *relay = allocate(1, sizeof *relay);

    *relay = (struct relay){
        .plan = plan,
        .ring = allocate(plan.in_parallel ? RING_ITEMS : 1, plan.item_size),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    for (size_t i = 0; i < RUNNERS; i++) {
        relay->runners[i] = (struct runner){
            .relay = relay,
            .stage = i > 0 ? plan.stages[i - 1] : NULL,
            .next = &relay->runners[(i + 1) % RUNNERS],
            .wake = PTHREAD_COND_INITIALIZER,
            .waiting = i > 0 ? 0 : RING_ITEMS,
        };
    }
    if (plan.in_parallel)
        start_threads(relay);
    return relay;
}

void *relay_item(const struct relay *relay)
{
    return item_of(relay->runners);
}

void relay_pass(struct relay *relay)
{
    if (relay->threads > 0) {
        hand_on(relay->runners);
        await_item(relay->runners);
        return;
    }
    for (size_t i = 0; i < RELAY_STAGES; i++)
        relay->plan.stages[i](relay->plan.context, relay_item(relay));
}

void relay_finish(struct relay *relay)
{
    stop_threads(relay);
    free(relay->ring);
    free(relay);
}
