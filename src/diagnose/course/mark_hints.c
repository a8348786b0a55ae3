/* The hints of a mark, for a student who asks for one at a time. */
#include "diagnose/course/mark.h"

#include "base/json.h"
#include "base/source.h"

enum { MOST_QUOTED_BYTES = 60 };

static void add_hint(json_t *hints, const char *kind, const char *text) {
    if (text)
        json_array_append_new(hints,
                              json_pack("{s:s, s:o}", "kind", kind, "text", text_to_json(text)));
}

/* NULL if the whole answer is to blame. */
static const char *describe_place(Arena *arena, const Source *answer, Span span) {
    if (span.end - span.start == answer->length)
        return NULL;
    if (span.end > span.start)
        return arena_printf(arena, _("Look at `%s`."),
                            source_quote(arena, answer, span, MOST_QUOTED_BYTES));
    Span rest = {span.start, answer->length};
    return rest.start < rest.end
               ? arena_printf(arena, _("Look at what comes just before `%s`."),
                              source_quote(arena, answer, rest, MOST_QUOTED_BYTES))
               : _("Look at the end of your answer.");
}

static const char *describe_rule(Arena *arena, const Finding *finding) {
    return finding->citation ? arena_printf(arena, _("Read the rule %s: %s."), finding->rule,
                                            _(finding->citation->title))
                             : NULL;
}

static const char *describe_counterexample(const Finding *finding) {
    if (finding->evidence.ground == GROUND_NONE)
        return NULL;
    return finding->evidence.summary ?: _("These rows show the mistake.");
}

json_t *mark_hints_to_json(const Marking *mark) {
    g_autoptr(Arena) arena = arena_new();
    json_t *hints = json_array();
    add_hint(hints, "mistake", mark->mistake);
    const Finding *first = mark->findings.items;
    if (!mark->mistake || mark->findings.count == 0 || first->severity != SEVERITY_ERROR)
        return hints;
    add_hint(hints, "place", describe_place(arena, mark->answer, first->span));
    add_hint(hints, "rule", describe_rule(arena, first));
    /* The evidence for a query that does not run is its repair's result, which may be wrong. */
    if (mark->kind == MARK_INVALID)
        return hints;
    const Finding *shown = LIST_FIND(each, mark->findings, describe_counterexample(each));
    add_hint(hints, "counterexample", shown ? describe_counterexample(shown) : NULL);
    return hints;
}
