#include "sql/limit.h"

#include <string.h>

static const char HINT[] = "docs/limits.md lists the limits";

bool limit_refuse(Error *error, const Source *source, Span span, int limit, const char *what) {
    if (error->kind != ERROR_NONE)
        return false;
    error_at(error, ERROR_INPUT, source, span, "this has more than the limit of %d %s", limit,
             what);
    return error_hint(error, "%s", HINT);
}

bool limit_was_passed(const Error *error) {
    return strcmp(error->hint, HINT) == 0;
}
