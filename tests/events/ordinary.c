/* A benchmark that uses all that one may, and crashes on any wrong result. */
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { SIZE = 100 };

typedef float floats __attribute__((vector_size(32)));
__extension__ typedef unsigned __int128 wide;

void bench_setup(void);
void bench_main(void);

static int twice(int value)
{
    return 2 * value;
}

/* Volatile, so that nothing is worked out at compile time. */
static int (*volatile operation)(int) = twice;
static const char *volatile words[] = {"branch", "brand", "\xff"};
static volatile int seven = 7;
static volatile int set_up;
static volatile floats vector = {1, 2, 3, 4, 5, 6, 7, 8};
static uint8_t bytes[SIZE];
static uint8_t other[SIZE];

static void number_the_bytes(void)
{
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = (uint8_t)i;
}

static void check_move(size_t to, size_t from, size_t size)
{
    number_the_bytes();
    assert(memmove(bytes + to, bytes + from, size) == bytes + to);
    for (size_t i = 0; i < SIZE; i++)
        assert(bytes[i] == (i - to < size ? i - to + from : i));
}

static void check_memory(size_t size)
{
    check_move(3, 8, size);
    check_move(8, 3, size);
    check_move(30, 2, size);
    number_the_bytes();
    memset(other, 0xee, size + 2);
    memcpy(other + 1, bytes, size);
    assert(other[0] == 0xee && other[size + 1] == 0xee && other[size + 2] == 0);
    assert(memcmp(other + 1, bytes, size) == 0 && memcmp(other + 1, bytes, size + 1) > 0);
    assert(memchr(bytes, 20, size) == (size > 20 ? bytes + 20 : NULL));
}

static void check_strings(void)
{
    char copy[16];

    assert(strlen(words[0]) == 6);
    assert(strcmp(words[0], words[1]) < 0 && strcmp(words[2], words[0]) > 0);
    assert(strncmp(words[0], words[1], (size_t)seven - 3) == 0);
    assert(strchr(words[0], 'n') == words[0] + 3 && strchr(words[0], 'z') == NULL);
    assert(stpcpy(copy, words[1]) == copy + 5 && strcmp(copy, words[1]) == 0);
}

void bench_setup(void)
{
    set_up++;
}

void bench_main(void)
{
    const floats squares = vector * vector;

    assert(set_up == 1);
    assert(operation(seven) == 14);
    assert(squares[6] == 49 && sqrt(seven * seven) == 7);
    assert(((wide)21 << 70) / (wide)seven == (wide)3 << 70);
    for (size_t size = (size_t)seven - 7; size < 70; size++)
        check_memory(size);
    check_strings();
}
