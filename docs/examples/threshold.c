/* Sums the values above a threshold. A quarter of them are, in no order, so the test is hard to predict. */
#include <stdint.h>

enum { COUNT = 1024 };

static uint8_t values[COUNT];
static volatile uint64_t sum;

void bench_setup(void);
void bench_main(void);

void bench_setup(void)
{
    uint32_t state = 1;

    for (int i = 0; i < COUNT; i++) {
        state = state * 1664525 + 1013904223;
        values[i] = (uint8_t)(state >> 24);
    }
}

void bench_main(void)
{
    for (int i = 0; i < COUNT; i++) {
        if (values[i] >= 192)
            sum += values[i];
    }
}
