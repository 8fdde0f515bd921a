#include "lib/verdict.h"

const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_PASS] = "PASS",   [VERDICT_DONE] = "DONE",     [VERDICT_FAIL] = "FAIL",
    [VERDICT_USAGE] = "USAGE", [VERDICT_BROKEN] = "BROKEN", [VERDICT_SKIP] = "SKIP",
};

static const struct {
    int exit_status;
    int badness;
} verdicts[VERDICT_COUNT] = {
    [VERDICT_DONE] = {.exit_status = 0, .badness = 0},   [VERDICT_PASS] = {.exit_status = 0, .badness = 1},
    [VERDICT_SKIP] = {.exit_status = 4, .badness = 2},   [VERDICT_FAIL] = {.exit_status = 1, .badness = 3},
    [VERDICT_BROKEN] = {.exit_status = 3, .badness = 4}, [VERDICT_USAGE] = {.exit_status = 2, .badness = 5},
};

const char *verdict_name(enum verdict verdict)
{
    return verdict_names[verdict];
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
