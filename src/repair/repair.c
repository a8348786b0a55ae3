#include "repair/repair.h"

const char *repair_query(Inquiry *inquiry) {
    if (inquiry->runs)
        return NULL;
    const Error *refusal = &inquiry->refusal;
    Span span = refusal->span.start >= 0 ? refusal->span : inquiry->problem.span;
    span.end = MAX(span.start, span.end);
    inquiry_report(inquiry,
                   (Finding){.rule = "SQL-004",
                             .severity = SEVERITY_ERROR,
                             .likelihood = 100,
                             .span = span,
                             .message = "The query does not run.",
                             .evidence.summary = arena_strdup(inquiry->arena, refusal->message)});
    return NULL;
}
