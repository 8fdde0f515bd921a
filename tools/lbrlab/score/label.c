#include "tools/lbrlab/score/label.h"

#include <string.h>
#include <strings.h>

#include "lib/text.h"
#include "tools/lbrlab/common/csv_values.h"

#define PERF_PREFIX "PERF_BR_"

enum {
    LAST_PERF_NUMBER = 15,
    FIRST_OTHER_HARDWARE_TYPE = 8,
};

const char *label_name(label value)
{
    switch (value) {
    case LABEL_OTHER:
        return "other";
    case LABEL_DROPPED:
        return "dropped";
    case LABEL_MISSING:
        return "missing";
    default:
        return lbrlab_class_name(value);
    }
}

bool parse_label(const char *text, label *value)
{
    static const char *const foreign_names[] = {"cond_call", "cond_ret", "serror", "no_tx", "extend_abi"};
    uint64_t number;

    if (parse_number(text, LAST_PERF_NUMBER, &number)) {
        const bool is_ours = number == LBRLAB_UNKNOWN || !text_equal(label_name((label)number), "unknown");

        *value = is_ours ? (label)number : LABEL_OTHER;
        return true;
    }
    if (strncasecmp(text, PERF_PREFIX, strlen(PERF_PREFIX)) == 0)
        text += strlen(PERF_PREFIX);
    for (*value = 0; *value < LABEL_MISSING; ++*value)
        if (strcasecmp(text, label_name(*value)) == 0)
            return true;
    *value = LABEL_OTHER;
    for (size_t i = 0; i < COUNT_OF(foreign_names); i++)
        if (strcasecmp(text, foreign_names[i]) == 0)
            return true;
    return false;
}

label label_of_result(const struct lbrlab_result *result)
{
    return result->dropped ? LABEL_DROPPED : (label)result->branch_class;
}

label label_of_hardware_type(uint8_t hardware_type)
{
    return hardware_type >= FIRST_OTHER_HARDWARE_TYPE ? LABEL_OTHER : (label)lbrlab_hardware_class(hardware_type);
}
