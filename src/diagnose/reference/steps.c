#include "diagnose/reference/steps.h"

#include "base/language.h"
#include "base/source.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

enum { QUOTED_BYTES = 80 };

/* The user's text, and the edits that lead from it to the text that a change is made to. */
typedef struct {
    Arena *arena;
    const Source *source;
    EditList earlier;
} Origin;

static Origin origin_of(const Mending *mending, const Attempt *attempt) {
    const Source *source = mending->analysis->source;
    return (Origin){mending->analysis->arena, source,
                    edits_between(mending->arena, source->text, attempt->parent->sql)};
}

static const char *describe_edit(const Origin *origin, const Edit *edit, bool repeated) {
    Arena *arena = origin->arena;
    Span span =
        span_is_empty(edit->span) ? (Span){0} : edits_trace_back(origin->earlier, edit->span);
    const char *new = edit_quote(arena, edit->text, QUOTED_BYTES);
    const char *old = g_strstrip(source_quote(arena, origin->source, span, QUOTED_BYTES));
    if (*old && *new)
        return arena_printf(arena,
                            repeated ? _("Write `%s` in place of `%s` each time.")
                                     : _("Write `%s` in place of `%s`."),
                            new, old);
    if (*new)
        return arena_printf(arena, repeated ? _("Add `%s` each time.") : _("Add `%s`."), new);
    return arena_printf(arena, repeated ? _("Remove `%s` each time.") : _("Remove `%s`."), old);
}

/* Brackets that come or go with a change are not worth a sentence. */
static bool is_bracket(const Attempt *attempt, const Edit *edit) {
    const char *text = *edit->text ? edit->text : attempt->parent->sql + edit->span.start;
    size_t length = *edit->text ? strlen(text) : (size_t)(edit->span.end - edit->span.start);
    return strspn(text, "() \t\r\n") >= length;
}

static const char *describe_change(const Origin *origin, const Attempt *attempt,
                                   const QueryChange *change) {
    enum { MOST_TOLD = 2 };
    TextList sentences = {0};
    const Edit *told = NULL;
    int count = 0;
    EditList edits = {change->edits.items, change->told ?: change->edits.count};
    LIST_FOREACH (edit, edits) {
        if (is_bracket(attempt, edit))
            continue;
        told = edit;
        count++;
        text_list_add(origin->arena, &sentences, describe_edit(origin, edit, false));
    }
    if (sentences.count == 1 && count > 1)
        return describe_edit(origin, told, true);
    if (sentences.count > MOST_TOLD) {
        sentences.items[MOST_TOLD] = _("The fix shows the rest.");
        sentences.count = MOST_TOLD + 1;
    }
    return sentences_join(origin->arena, sentences);
}

static void add_steps(const Mending *mending, const Attempt *attempt, FixStepList *steps) {
    if (!attempt->parent)
        return;
    add_steps(mending, attempt->parent, steps);
    Origin origin = origin_of(mending, attempt);
    if (attempt->finding >= 0)
        LIST_PUSH(origin.arena, steps,
                  (FixStep){.span = mending->analysis->findings.items[attempt->finding].span,
                            .finding = attempt->finding});
    LIST_FOREACH (change, attempt->changes)
        LIST_PUSH(origin.arena, steps,
                  (FixStep){change->fault, edits_trace_back(origin.earlier, change->span),
                            change->clause
                                ?: parsed_clause_at(mending_parse(mending, attempt->parent->sql),
                                                    change->span),
                            describe_change(&origin, attempt, change), -1});
}

/* Whether a change alters or adds to what an earlier one wrote. */
static bool has_detour(const Mending *mending, const Attempt *attempt) {
    if (!attempt->parent || !attempt->parent->parent)
        return false;
    Origin origin = origin_of(mending, attempt);
    const Source *parent = source_from_text(mending->arena, "edit", attempt->parent->sql);
    if (LIST_ANY(change, attempt->changes,
                 span_is_empty(edits_trace_back(origin.earlier, change->span))))
        return true;
    LIST_FOREACH (change, attempt->changes)
        LIST_FOREACH (edit, change->edits)
            if (!g_str_equal(print_span(mending->arena, parent, edit->span),
                             print_span(mending->arena, origin.source,
                                        edits_trace_back(origin.earlier, edit->span))))
                return true;
    return has_detour(mending, attempt->parent);
}

/* With at most a blank between them. */
static bool spans_touch(Span a, Span b) {
    return a.start <= b.end + 1 && b.start <= a.end + 1;
}

static int by_place(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return ((const FixStep *)a)->span.end - ((const FixStep *)b)->span.end;
}

FixStepList steps_of(const Mending *mending, const Attempt *fix) {
    const Attempt *own = fix;
    while (own->parent)
        own = own->parent;
    const ParsedQuery *model = has_detour(mending, fix) ? mending_parse(mending, fix->sql) : NULL;
    const Attempt *direct = model ? approach_model(mending, own, model) : NULL;
    FixStepList steps = {0};
    if (direct) {
        /* Parts are compared as they are written, so some that the fix leaves alone seem to differ.
         */
        EditList edits = edits_between(mending->arena, own->sql, fix->sql);
        add_steps(mending, direct, &steps);
        LIST_REMOVE_IF(step, &steps, !LIST_ANY(edit, edits, spans_touch(edit->span, step->span)));
    }
    if (steps.count == 0)
        add_steps(mending, fix, &steps);
    LIST_SORT_WITH(steps, by_place, NULL);
    return steps;
}
