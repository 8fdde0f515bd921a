#include "tools/lbrlab/common/json.h"

#include <stdlib.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/numbers.h"
#include "tools/lbrlab/common/safe_text.h"

/* jansson refuses a NULL, which is what its constructors return without memory. */
void json_put(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        out_of_memory();
}

void json_append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        out_of_memory();
}

json_t *json_count(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

json_t *json_exact(uint64_t number)
{
    return number <= INT64_MAX ? json_count(number) : json_sprintf("%lu", number);
}

json_t *json_address(uint64_t address)
{
    return json_sprintf("0x%lx", address);
}

json_t *json_text(const char *text)
{
    if (text == NULL)
        return json_null();

    char *safe = safe_copy(text);
    json_t *string = json_string(safe);

    free(safe);
    return string;
}

json_t *json_texts(const struct strings *texts)
{
    json_t *array = json_array();

    for (size_t i = 0; i < texts->count; i++)
        json_append(array, json_text(texts->items[i]));
    return array;
}

json_t *json_ratio(uint64_t part, uint64_t whole)
{
    return whole > 0 ? json_real(ratio_of(part, whole)) : json_null();
}

json_t *json_percent(uint64_t part, uint64_t whole)
{
    return whole > 0 ? json_real(percent_of(part, whole)) : json_null();
}
