/*
 * A mangled name can refer to its own parts, so a few hundred bytes may stand for terabytes, and libiberty has no limit
 * of its own. We leave it by a jump when it has written too much, asked for too much memory, or run for too long.
 */
#include "tools/lbrlab/symbols/demangle.h"

#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <zlib.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/safe_text.h"

/* libiberty's interface. Each distribution keeps its header in another place. */
enum { DMGL_PARAMS = 1 << 0, DMGL_NO_RECURSE_LIMIT = 1 << 18 };
typedef void piece_taker(const char *piece, size_t length, void *context);
int cplus_demangle_v3_callback(const char *mangled, int options, piece_taker *take, void *context);
int rust_demangle_callback(const char *mangled, int options, piece_taker *take, void *context);
char *dlang_demangle(const char *mangled, int options);
char *ada_demangle(const char *mangled, int options);
/* It lets a program supply these. */
void *xmalloc(size_t size);
void *xrealloc(void *old, size_t size);

enum {
    LONGEST_MANGLED = 16 * 1024,
    MOST_ALLOCATED = 1 << 20,
    MOST_MICROSECONDS = 100 * 1000, /* a real name takes a few */
    MOST_TIMEOUTS = 10,             /* after which nothing more is demangled */
    MOST_SCOPES = 32 * 1024,        /* see fits_stack */
    CUT_MARK_SIZE = sizeof "...#12345678",
};

enum outcome { NOT_DEMANGLED, DEMANGLED };

/* Static, because neither a signal's handler nor xmalloc has a context. */
static struct {
    sigjmp_buf exit;
    size_t allocated, length;
    char text[LONGEST_NAME + 2];
} attempt;
static volatile sig_atomic_t timeouts;

static _Noreturn void leave(enum outcome outcome)
{
    siglongjmp(attempt.exit, 1 + (int)outcome);
}

/* Only a walk that neither writes nor allocates lasts this long, so the jump cannot be out of malloc. */
static void take_timer(int signal_number)
{
    (void)signal_number;
    timeouts = timeouts + 1;
    leave(NOT_DEMANGLED);
}

/* Only the demanglers of D and Ada allocate here. What one holds at the jump is lost, and is less than the limit. */
void *xrealloc(void *old, size_t size)
{
    if ((attempt.allocated += size) > MOST_ALLOCATED)
        leave(NOT_DEMANGLED);
    return must_have(realloc(old, size));
}

void *xmalloc(size_t size)
{
    return xrealloc(NULL, size);
}

/* Keeps one byte more than a name may have, to show that it must be cut. */
static void keep(const char *piece, size_t length)
{
    const size_t room = LONGEST_NAME + 1 - attempt.length, kept = length < room ? length : room;

    memcpy(attempt.text + attempt.length, piece, kept);
    attempt.length += kept;
    attempt.text[attempt.length] = '\0';
}

static void take_piece(const char *piece, size_t length, void *context)
{
    (void)context;
    keep(piece, length);
    if (attempt.length > LONGEST_NAME)
        leave(DEMANGLED);
}

/* ada_demangle puts a name that it does not know in angle brackets. */
static bool take_whole(char *name)
{
    const bool is_known = name != NULL && name[0] != '<';

    if (is_known)
        keep(name, strlen(name));
    free(name);
    return is_known;
}

static size_t count_of(const char *name, const char *letters)
{
    size_t count = 0;

    for (; *name != '\0'; name++)
        count += strchr(letters, *name) != NULL;
    return count;
}

/*
 * By default libiberty refuses C++ names of over 1 KiB, which templates often make. Its reason is the stack, where it
 * takes up to 64 bytes for each pair of a template (I) and a reference (R or O).
 */
static bool fits_stack(const char *name)
{
    return count_of(name, "I") * count_of(name, "RO") <= MOST_SCOPES;
}

/* Reads the "$LT$" or "$uf6$" at `at`, and returns its length; 0 if it is no escape of Rust's older names. */
static size_t read_rust_escape(const char *at, wchar_t *character)
{
    static const struct {
        const char *escape;
        wchar_t character;
    } named[] = {{"$SP$", '@'}, {"$BP$", '*'}, {"$RF$", '&'}, {"$LT$", '<'},
                 {"$GT$", '>'}, {"$LP$", '('}, {"$RP$", ')'}, {"$C$", ','}};

    for (size_t i = 0; i < COUNT_OF(named); i++) {
        *character = named[i].character;
        if (text_starts_with(at, named[i].escape))
            return strlen(named[i].escape);
    }

    const size_t digits = text_starts_with(at, "$u") ? strspn(at + 2, "0123456789abcdef") : 0;

    if (digits < 2 || digits > 6 || at[2 + digits] != '$')
        return 0;
    *character = (wchar_t)strtoul(at + 2, NULL, 16);
    return *character >= ' ' ? digits + 3 : 0;
}

/* libiberty stops at the first letter that is not ASCII, and leaves the rest of that identifier as it was. */
static void finish_rust_escapes(void)
{
    char *to = strchrnul(attempt.text, '$');
    bool is_unfinished = false;

    for (const char *from = to; *from != '\0';) {
        char bytes[MB_LEN_MAX];
        wchar_t character;
        const size_t length = read_rust_escape(from, &character);
        const int size = length > 0 ? wctomb(bytes, character) : 0;

        is_unfinished = size > 0 || (is_unfinished && *from != ':');
        if (size > 0) {
            to = mempcpy(to, bytes, (size_t)size);
            from += length;
        } else if (is_unfinished && text_starts_with(from, "..")) {
            to = mempcpy(to, "::", 2);
            from += 2;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
    attempt.length = (size_t)(to - attempt.text);
}

static bool call_library(const char *name)
{
    /* ada_demangle has room for only one stream attribute (S), which is all that GNAT writes. */
    if (name[0] != '_' || text_starts_with(name, "_ada_"))
        return count_of(name, "S") <= 1 && take_whole(ada_demangle(name, 0));
    if (name[1] == 'D')
        return take_whole(dlang_demangle(name, 0));
    /* Rust's older names are also valid as C++. */
    if (rust_demangle_callback(name, 0, take_piece, NULL)) {
        finish_rust_escapes();
        return true;
    }
    attempt.length = 0;
    return fits_stack(name) && cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT, take_piece, NULL);
}

static enum outcome call_within_limits(const char *name)
{
    attempt.allocated = attempt.length = 0;
    switch (sigsetjmp(attempt.exit, false)) {
    case 0:
        sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = take_timer, .sa_flags = SA_NODEFER}, NULL);
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = MOST_MICROSECONDS}, NULL);
        return call_library(name) ? DEMANGLED : NOT_DEMANGLED;
    case 1 + DEMANGLED:
        return DEMANGLED;
    default:
        return NOT_DEMANGLED;
    }
}

static bool is_for_library(const char *name, bool may_be_ada)
{
    if (name[0] != '_')
        return may_be_ada && strstr(name, "__") != NULL;
    return name[1] == 'Z' || name[1] == 'R' || name[1] == 'D' || (may_be_ada && text_starts_with(name, "_ada_"));
}

/* Leaves the result in `attempt`. */
static bool demangle_by_library(const char *name, bool may_be_ada)
{
    if (!is_for_library(name, may_be_ada) || strlen(name) > LONGEST_MANGLED || timeouts >= MOST_TIMEOUTS)
        return false;

    const enum outcome outcome = call_within_limits(name);

    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    return outcome == DEMANGLED;
}

/* gfortran calls a module's procedure __MODULE_MOD_NAME, and gdb shows that as MODULE::NAME. */
static bool demangle_fortran(const char *name)
{
    static const char joint[] = "_MOD_";
    const char *middle = text_starts_with(name, "__") ? strstr(name + 2, joint) : NULL;

    if (middle == NULL)
        return false;
    attempt.length = 0;
    keep(name + 2, (size_t)(middle - name) - 2);
    keep("::", 2);
    keep(middle + strlen(joint), strlen(middle + strlen(joint)));
    return true;
}

const char *demangle(const char *linker_name, bool may_be_ada)
{
    /* What follows an @, such as "plt" or a version, is not part of the mangled name. */
    const char *ending = strchrnul(linker_name, '@');
    char *name = must_have(strndup(linker_name, (size_t)(ending - linker_name)));
    char *hash = strstr(name, ".llvm.");

    /* ThinLTO's suffix differs from build to build, and says nothing. */
    if (hash != NULL && strspn(hash + strlen(".llvm."), "0123456789") == strlen(hash + strlen(".llvm.")))
        *hash = '\0';
    if (!demangle_by_library(name, may_be_ada) && !demangle_fortran(name)) {
        attempt.length = 0;
        keep(name, strlen(name));
    }
    free(name);
    keep(ending, strlen(ending));
    if (attempt.length <= LONGEST_NAME)
        return intern(attempt.text);
    return intern_format("%.*s...#%08lx", (int)length_within(attempt.text, LONGEST_NAME - CUT_MARK_SIZE), attempt.text,
                         crc32_z(0, (const Bytef *)linker_name, strlen(linker_name)));
}
