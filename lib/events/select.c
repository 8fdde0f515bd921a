#include "lib/events/select.h"

#define BITS(count, first) (((UINT64_C(1) << (count)) - 1) << (first))
#define CONTROL_BITS       (BITS(2, 16) | BITS(1, 20) | BITS(1, 22))

enum {
    PERFMON_EDX_NO_ANY_THREAD = 1 << 15,
    EXTENDED_EBX_TSX = 1 << 4 | 1 << 11,
};

int select_architectural_bit(uint64_t select)
{
    static const uint16_t codes[] = {0x003c, 0x00c0, 0x013c, 0x4f2e, 0x412e, 0x00c4, 0x00c5,
                                     0x01a4, 0x02a4, 0x0073, 0x019c, 0x02c2, 0x01e4};

    for (size_t bit = 0; bit < COUNT_OF(codes); bit++) {
        if (select == codes[bit])
            return (int)bit;
    }
    return NOT_ARCHITECTURAL;
}

uint64_t select_allowed_bits(const struct cpu_identity *identity)
{
    const uint32_t version = identity->perfmon.eax & 0xff;
    uint64_t bits = BITS(16, FIELD_EVENT) | BITS(1, FIELD_EDGE) | BITS(1, FIELD_INVERT) | BITS(8, FIELD_THRESHOLD);

    if (version >= 3 && !(identity->perfmon.edx & PERFMON_EDX_NO_ANY_THREAD))
        bits |= BITS(1, FIELD_ANY_THREAD);
    if (identity->extended.ebx & EXTENDED_EBX_TSX)
        bits |= BITS(1, FIELD_IN_TRANSACTION);
    if (version >= 6)
        bits |= BITS(1, FIELD_EQUAL) | BITS(8, FIELD_UMASK_EXTENSION);
    return bits;
}

bool select_read_raw(uint64_t *select, const char *name)
{
    const char *digits = name + (name[0] == 'r' || name[0] == 'R');
    uint64_t value = 0;

    if (text_starts_with(digits, "0x") || text_starts_with(digits, "0X"))
        digits += 2;
    if (digits == name || *digits == '\0')
        return false;
    for (; *digits != '\0'; digits++) {
        if (hex_digit_value(*digits) > 15 || value >> 60 != 0)
            return false;
        value = value << 4 | hex_digit_value(*digits);
    }
    *select = value & ~CONTROL_BITS;
    return true;
}
