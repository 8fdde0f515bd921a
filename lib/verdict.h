/* How a run ends. */
#ifndef LIB_VERDICT_H
#define LIB_VERDICT_H

#include <stdbool.h>

enum verdict {
    VERDICT_PASS,
    VERDICT_DONE,
    VERDICT_FAIL,
    VERDICT_USAGE,
    VERDICT_BROKEN,
    VERDICT_SKIP,
    VERDICT_COUNT,
};

/* "PASS", "DONE" and so on, as logs spell them. */
extern const char *const verdict_names[VERDICT_COUNT];
const char *verdict_name(enum verdict verdict);
int verdict_exit_status(enum verdict verdict);
/* PASS or DONE. */
bool verdict_is_good(enum verdict verdict);
/* From best to worst: DONE, PASS, SKIP, FAIL, BROKEN, USAGE. */
enum verdict verdict_worse(enum verdict one, enum verdict other);

#endif
