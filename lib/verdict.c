#include "lib/verdict.h"

static const struct {
    char name[8];
    int exit_status;
    int badness;
} verdicts[VERDICT_COUNT] = {
    [VERDICT_DONE] = {.name = "DONE", .exit_status = 0, .badness = 0},
    [VERDICT_PASS] = {.name = "PASS", .exit_status = 0, .badness = 1},
    [VERDICT_SKIP] = {.name = "SKIP", .exit_status = 4, .badness = 2},
    [VERDICT_FAIL] = {.name = "FAIL", .exit_status = 1, .badness = 3},
    [VERDICT_BROKEN] = {.name = "BROKEN", .exit_status = 3, .badness = 4},
    [VERDICT_USAGE] = {.name = "USAGE", .exit_status = 2, .badness = 5},
};

const char *verdict_name(enum verdict verdict)
{
    return verdicts[verdict].name;
}

int verdict_exit_status(enum verdict verdict)
{
    return verdicts[verdict].exit_status;
}

bool verdict_is_good(enum verdict verdict)
{
    return verdicts[verdict].exit_status == 0;
}

enum verdict verdict_worse(enum verdict one, enum verdict other)
{
    return verdicts[other].badness > verdicts[one].badness ? other : one;
}
