#ifndef COMMANDS_CHECK_SAMPLING_JSON_H
#define COMMANDS_CHECK_SAMPLING_JSON_H

#include "tools/lbrlab/common/json.h"
#include "tools/lbrlab/log/sampling.h"

/* The value of a run's key "sampling": null if it has no session. */
json_t *sampling_json(const struct logged_sampling *sampling);

#endif
