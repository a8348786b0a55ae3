#include "diagnose/followup/answer.h"

#include "base/source.h"

enum { QUOTED_BYTES = 80 };

void answer_say(AnswerDraft *draft, const char *format, ...) {
    LIST_PUSH(draft->arena, &draft->blocks, arena_take(draft->arena, FORMAT_ARGUMENTS(format)));
}

void answer_list(AnswerDraft *draft, TextList items) {
    if (items.count > 0)
        answer_say(draft, "- %s", text_list_join(draft->arena, items, "\n- "));
}

void answer_tell_finding(AnswerDraft *draft, const Finding *finding) {
    Arena *arena = draft->arena;
    if (LIST_HAS(draft->told, finding))
        return;
    LIST_PUSH(arena, &draft->told, finding);
    const char *parts[] = {finding->message, finding->cause, finding->evidence.summary};
    TextList sentences = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i])
            LIST_PUSH(arena, &sentences, markdown_sentences(arena, parts[i]));
    if (finding->citation)
        LIST_PUSH(arena, &sentences, arena_printf(arena, _("See %s."), finding->citation->id));
    const char *place = source_quote(arena, draft->diagnosis->query, finding->span, QUOTED_BYTES);
    if (*place)
        answer_say(draft, _("At %s: %s"), markdown_code(arena, place),
                   sentences_join(arena, sentences));
    else
        answer_say(draft, "%s", sentences_join(arena, sentences));
}

void answer_tell_findings_at(AnswerDraft *draft, Span span) {
    LIST_FOREACH (finding, draft->diagnosis->findings)
        if (span_overlaps(finding->span, span))
            answer_tell_finding(draft, finding);
}

bool answer_trace(const AnswerDraft *draft, const char *why_not, Trace *trace, Error *error) {
    const FollowUp *followup = draft->followup;
    TraceSetup setup = {draft->data, draft->diagnosis->query, why_not,
                        .deadline = followup->deadline, .seed = followup->task->seed};
    return followup->trace(followup->context, &setup, trace, error);
}
