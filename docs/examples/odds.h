#include <stdint.h>

enum { COUNT = 100 };

extern uint32_t values[COUNT];
extern uint64_t sum;

void bench_before(uint64_t percent);
void bench_main(void);
