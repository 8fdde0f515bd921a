#include "tools/lbrlab/common/csv_values.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "lib/text.h"

#define HEX_DIGITS      "0123456789abcdefABCDEF"
#define BYTE_SEPARATORS " \t,:-"

static bool has_hex_prefix(const char *text)
{
    return strncasecmp(text, "0x", 2) == 0;
}

bool is_absent(const char *text)
{
    static const char *const marks[] = {"", "-", "na", "n/a", "nan", "null", "none"};

    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strcasecmp(text, marks[i]) == 0)
            return true;
    return false;
}

bool parse_address(const char *text, uint64_t *address)
{
    if (has_hex_prefix(text))
        text += 2;
    if (!isxdigit((unsigned char)*text))
        return false;
    for (*address = 0; *text != '\0'; text++) {
        if ((*text == '`' || *text == '_') && isxdigit((unsigned char)text[1]))
            continue;
        if (!isxdigit((unsigned char)*text) || *address >> 60 != 0)
            return false;
        *address = *address << 4 | hex_digit_value(*text);
    }
    return true;
}

bool parse_number(const char *text, uint64_t most, uint64_t *number)
{
    if (has_hex_prefix(text))
        return parse_address(text, number) && *number <= most;

    const size_t digits = strspn(text, "0123456789");

    /* Data frames write a column of integers with gaps as 4.0. */
    if (digits == 0 || digits > 18 || (text[digits] != '\0' && !text_equal(text + digits, ".0")))
        return false;
    *number = 0;
    for (size_t i = 0; i < digits; i++)
        *number = *number * 10 + hex_digit_value(text[i]);
    return *number <= most;
}

bool parse_bytes(const char *text, uint8_t bytes[LBRLAB_MAX_INSTRUCTION], size_t *size)
{
    /* A lone digit is more likely a byte string whose leading zero a spreadsheet dropped, or cut short. */
    const bool is_list = strpbrk(text, BYTE_SEPARATORS) != NULL;

    *size = 0;
    if (is_absent(text))
        return true;
    while (*(text += strspn(text, BYTE_SEPARATORS)) != '\0') {
        if (has_hex_prefix(text) || text_starts_with(text, "\\x"))
            text += 2;

        const size_t digits = strspn(text, HEX_DIGITS);

        if (digits == 0 || (digits % 2 != 0 && !(digits == 1 && is_list)))
            return false;
        for (size_t i = 0; i < digits && *size < LBRLAB_MAX_INSTRUCTION; i += 2)
            bytes[(*size)++] = (uint8_t)(digits == 1 ? hex_digit_value(text[0])
                                                     : hex_digit_value(text[i]) << 4 | hex_digit_value(text[i + 1]));
        text += digits;
    }
    return true;
}

bool parse_flag(const char *text, bool *flag)
{
    static const char *const words[] = {"0", "1", "0.0", "1.0", "false", "true", "no", "yes", "n", "y"};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *flag = i % 2 != 0;
            return true;
        }
    }
    return false;
}
