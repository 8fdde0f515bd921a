#include "tools/lbrlab/symbols/source_line.h"

#include <string.h>

#include "tools/lbrlab/common/safe_text.h"

const char *source_line_alone(struct source_line line)
{
    return line.file != NULL ? intern_format("%s:%u", safe_text(basename(line.file)), line.number) : "";
}

const char *source_line_name(struct source_line line)
{
    if (line.inlined == NULL)
        return source_line_alone(line);
    return intern_format("%s in %s", source_line_alone(line), source_line_alone(source_line_caller(line)));
}

/* False for a line of the compiler's or the system's libraries, going by its folder. */
static bool source_line_is_own(struct source_line line)
{
    static const char *const libraries[] = {"/usr/include/", "/usr/local/include/", "/usr/lib/",    "/include/c++/",
                                            "/lib/gcc/",     "/lib/clang/",         "/rustc/",      "/rust/deps/",
                                            "/.rustup/",     "/.cargo/registry/",   "/go/pkg/mod/", "/usr/local/go/"};

    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        if (strstr(line.file, libraries[i]) != NULL)
            return false;
    }
    return true;
}

struct source_line source_line_caller(struct source_line line)
{
    do
        line = line.inlined->call;
    while (line.inlined != NULL && !source_line_is_own(line));
    return line;
}

struct source_line source_line_own(struct source_line line)
{
    return line.inlined == NULL || source_line_is_own(line) ? line : source_line_caller(line);
}

struct source_line source_line_outermost(struct source_line line)
{
    while (line.inlined != NULL)
        line = line.inlined->call;
    return line;
}

static bool is_same_line(struct source_line left, struct source_line right)
{
    return left.number == right.number &&
           (left.file == right.file || (left.file != NULL && right.file != NULL && text_equal(left.file, right.file)));
}

bool source_line_equal(struct source_line left, struct source_line right)
{
    while (is_same_line(left, right) && left.inlined != right.inlined && left.inlined != NULL &&
           right.inlined != NULL) {
        left = source_line_caller(left);
        right = source_line_caller(right);
    }
    return is_same_line(left, right) && left.inlined == right.inlined;
}
