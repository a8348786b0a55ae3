#include "sql/syntax/limit.h"

#include "base/language.h"

bool limit_refuse(Error *error, const Source *source, Span span, int limit, const char *what) {
    if (error->kind != ERROR_NONE)
        return false;
    error_at(error, ERROR_TOO_COMPLEX, source, span, _("this has more than the limit of %d %s"),
             limit, _(what));
    return error_hint(error, _("docs/limits.md lists the limits"));
}
