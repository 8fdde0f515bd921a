#include <unistd.h>

#include "tests/support/unit.h"
#include "tools/lbrlab/common/relay.h"

struct item {
    size_t number, stages;
};

/* Each stage has its own elements. cmocka can fail a test only from the main thread. */
struct course {
    size_t seen[RELAY_STAGES], out_of_turn[RELAY_STAGES];
    size_t slow_stage;
};

static void see(struct course *course, size_t stage, struct item *item)
{
    course->out_of_turn[stage] += item->number != course->seen[stage]++ || item->stages++ != stage;
    if (stage == course->slow_stage && item->number % 100 == 0)
        usleep(1000);
}

static void first_stage(void *context, void *item)
{
    see(context, 0, item);
}

static void second_stage(void *context, void *item)
{
    see(context, 1, item);
}

static void run_course(size_t count, size_t slow_stage, bool in_parallel)
{
    struct course course = {.slow_stage = slow_stage};
    struct relay *relay = relay_start((struct relay_plan){.item_size = sizeof(struct item),
                                                          .stages = {first_stage, second_stage},
                                                          .context = &course,
                                                          .in_parallel = in_parallel});

    for (size_t i = 0; i < count; i++) {
        struct item *item = relay_item(relay);

        assert_true(item->stages == 0 ? item->number == 0 : item->stages == RELAY_STAGES);
        *item = (struct item){.number = i};
        relay_pass(relay);
    }
    relay_finish(relay);
    for (size_t stage = 0; stage < RELAY_STAGES; stage++) {
        assert_int_equal(course.seen[stage], count);
        assert_int_equal(course.out_of_turn[stage], 0);
    }
}

TEST(every_item_passes_every_stage_in_order_whichever_is_slow)
{
    const size_t counts[] = {0, 1, 7, 8, 9, 23, 24, 25, 1000};

    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        for (size_t slow_stage = 0; slow_stage <= RELAY_STAGES; slow_stage++) {
            run_course(counts[i], slow_stage, false);
            run_course(counts[i], slow_stage, true);
        }
    }
}
