#include "tools/lbrlab/symbols/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/safe_text.h"

#define GAP       "..."
#define CLONE     " [clone "
#define ANONYMOUS "(anonymous namespace)::"

enum {
    MOST_LEVELS_KEPT = 3,
    HEAD_WIDTH = SHORT_NAME_WIDTH / 3,
};

/* Of the piece at `at`: one byte, or a word whose brackets open and close nothing. */
static size_t token_length(const char *at)
{
    static const char *const operators[] = {
        "<=>", "<<=", ">>=", "<< ", "<<", ">>", "<=", ">=", "->", "()", "< ", "<", ">", " "};
    static const char keyword[] = "operator";

    if (at[0] == 'o' && text_starts_with(at, keyword)) {
        for (size_t i = 0; i < COUNT_OF(operators); i++) {
            if (text_starts_with(at + strlen(keyword), operators[i]))
                return strlen(keyword) + strlen(operators[i]);
        }
    }
    if (at[0] == '(' && text_starts_with(at, ANONYMOUS))
        return strlen(ANONYMOUS);
    return at[0] == '-' && at[1] == '>' ? 2 : 1;
}

static bool opens(const char *at)
{
    return (*at == '<' || *at == '(') && token_length(at) == 1;
}

static bool closes(const char *at)
{
    return *at == '>' || *at == ')';
}

/* The bracket that closes the group that `at` is in, or the name's end. */
static const char *end_of_group(const char *at)
{
    for (size_t depth = 0; *at != '\0'; at += token_length(at)) {
        if (closes(at) && depth-- == 0)
            break;
        depth += opens(at);
    }
    return at;
}

/* Past the token at `at`, or past the whole group that it opens. */
static const char *after_part(const char *at)
{
    if (!opens(at))
        return at + token_length(at);
    at = end_of_group(at + 1);
    return at + (*at != '\0');
}

/* Only a template's name has one: it ends at the last space before "NAME<...>(". */
static const char *after_return_type(const char *name)
{
    const char *start = name;

    for (const char *at = name; *at != '\0'; at = after_part(at)) {
        if (*at == ' ')
            start = at + 1;
        else if (*at == '(' && opens(at) && at > name && at[-1] == '>')
            return start;
    }
    return name;
}

/* Copies a name, with a gap in place of each group that lies inside `levels` others, and a clone's suffix as in C. The
 * copy is never longer. */
static void copy_outline(char *copy, const char *name, size_t levels)
{
    size_t depth = 0;

    for (const char *at = name, *next; *at != '\0'; at = next) {
        /* In Rust's "<Type as Trait>::method" the brackets hold no arguments. */
        const bool opens_arguments = opens(at) && at != name;
        const bool is_too_deep = opens_arguments && depth == levels;

        if (*at == ' ' && text_starts_with(at, CLONE) && strchr(at, ']') != NULL) {
            next = strchr(at, ']') + 1;
            copy = mempcpy(copy, at + strlen(CLONE), (size_t)(next - at) - strlen(CLONE "]"));
            continue;
        }
        next = is_too_deep ? after_part(at) : at + token_length(at);
        if (is_too_deep && (size_t)(next - at) > strlen("<" GAP ">")) {
            copy = stpcpy(copy, *at == '<' ? "<" GAP ">" : "(" GAP ")");
            continue;
        }
        copy = mempcpy(copy, at, (size_t)(next - at));
        depth += opens_arguments && !is_too_deep;
        depth -= closes(at) && depth > 0;
    }
    *copy = '\0';
}

/* No character takes more columns than bytes. */
static const char *without_middle(const char *text)
{
    const size_t head = length_within(text, HEAD_WIDTH);
    const char *tail = text + strlen(text) - (SHORT_NAME_WIDTH - head - strlen(GAP));

    while (length_within(text, (size_t)(tail - text)) != (size_t)(tail - text))
        tail++;
    return intern_format("%.*s" GAP "%s", (int)head, text, tail);
}

const char *short_name(const char *name)
{
    const char *whole = safe_text(name);

    if (display_width(whole) <= SHORT_NAME_WIDTH)
        return whole;

    const char *start = after_return_type(whole);
    char *outline = copy_string(start);

    for (size_t levels = MOST_LEVELS_KEPT + 1; levels-- > 0 && display_width(outline) > SHORT_NAME_WIDTH;)
        copy_outline(outline, start, levels);

    const char *result = display_width(outline) <= SHORT_NAME_WIDTH ? intern(outline) : without_middle(outline);

    free(outline);
    return result;
}

/* What compilers append to the name of a copy or a part of a function, and linkers to that of a version. */
static bool is_clone_suffix(const char *at)
{
    static const char *const suffixes[] = {"[clone ",       ".cold",     ".part.",      ".isra.",
                                           ".constprop.",   ".lto_priv", ".localalias", ".__uniq.",
                                           ".specialized.", "._omp_fn.", ".abi0",       "@@"};

    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (text_starts_with(at, suffixes[i]))
            return true;
    }
    return (at[0] == '.' && isdigit((unsigned char)at[1])) || (at[0] == '@' && isupper((unsigned char)at[1]));
}

/* D names a template and then its member, which is most often called the same: "Grid!(int).Grid". */
static const char *after_eponym(const char *start, const char *arguments, const char *after)
{
    const size_t length = *after == '.' ? strcspn(after + 1, ".(") : 0;
    const bool is_eponym =
        length > 0 && length <= (size_t)(arguments - start) && memcmp(arguments - length, after + 1, length) == 0;

    return is_eponym ? after + 1 + length : after;
}

/* Past a part of a name that its author need not type; NULL if none starts at `at`. */
static const char *after_optional(const char *at, const char *start)
{
    if (text_starts_with(at, ANONYMOUS))
        return at + strlen(ANONYMOUS);
    /* Rust's "<Type>::method" and "<Type as Trait>::method" are both Type::method. */
    if (text_starts_with(at, " as "))
        return end_of_group(at);
    if (*at == ' ' || (*start == '<' && (at == start || *at == '>')))
        return at + 1;
    /* The template arguments of C++, Rust and D */
    if (*at == '<' || text_starts_with(at, "::<") || text_starts_with(at, "!(")) {
        const char *end = end_of_group(strpbrk(at, "<(") + 1);

        if (*end == '\0')
            return NULL;
        return *at == '!' ? after_eponym(start, at, end + 1) : end + 1;
    }
    /* Go's "package.(*Type).Method" */
    if (text_starts_with(at, "(*") || text_starts_with(at, ")."))
        return at + (*at == '(' ? 2 : 1);
    /* An ABI tag, or Go's type arguments */
    if (*at == '[' && at[1] != ']' && !is_clone_suffix(at) && strchr(at, ']') != NULL)
        return strchr(at, ']') + 1;
    return NULL;
}

/* Whether only parameters, qualifiers and suffixes are left. A lambda's name goes on after those of its function. */
static bool is_tail(const char *at)
{
    if (!opens(at) || *at != '(')
        return *at == '\0' || is_clone_suffix(at);
    while (*at != '\0' && *at != ':')
        at = after_part(at);
    return *at == '\0';
}

static bool matches_from(const char *start, const char *typed)
{
    const char *at = start;
    char last = '\0';

    while (at != NULL) {
        typed += strspn(typed, " ");
        if (*typed == '\0' && (is_tail(at) || (last == ')' && strchr(at, ':') == NULL)))
            return true;
        /* The colons of "function::<T>" are not those of "function::inner". */
        if (*typed != '\0' && *at == *typed && (!text_starts_with(at, "::<") || text_starts_with(typed, "::<"))) {
            last = *typed++;
            at++;
        } else if (*at == ' ' && text_starts_with(typed, "as ")) {
            at++;
        } else {
            at = after_optional(at, start);
        }
    }
    return false;
}

bool shown_name_matches(const char *shown, const char *typed)
{
    const char *start = after_return_type(shown);

    if (text_equal(shown, "D main"))
        start = shown + strlen("D ");
    return text_equal(shown, typed) || matches_from(shown, typed) || (start != shown && matches_from(start, typed)) ||
           (strstr(typed, GAP) != NULL && text_equal(short_name(shown), typed));
}
