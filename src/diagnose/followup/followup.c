#include "diagnose/followup/answer.h"

#include "base/regex.h"
#include "diagnose/followup/question.h"
#include "diagnose/knowledge/definitions.h"

enum { MOST_FINDINGS = 4, MOST_ENTRIES = 3 }; /* in one answer */

/* To list the tables, whose rows need not be counted. */
static const double DESCRIBING_SECONDS = 1;

/* Terms */

static void tell_entry(AnswerDraft *draft, const KnowledgeEntry *entry) {
    answer_say(draft, _("%s: %s"), entry->id, markdown_sentences(draft->arena, _(entry->title)));
    /* Later paragraphs are about the entry's examples. */
    const char *text = _(entry->text);
    const char *end = strstr(text, "\n\n");
    answer_say(draft, "%s",
               markdown_sentences(draft->arena,
                                  end ? arena_strndup(draft->arena, text, end - text) : text));
}

static bool tell_cited(AnswerDraft *draft, const char *question) {
    const Knowledge *knowledge = draft->followup->task->knowledge;
    TextList ids = regex_find_all(draft->arena, question, "\\b[A-Za-z]+-\\d+\\b");
    int told = 0;
    LIST_FOREACH (id, ids) {
        const KnowledgeEntry *entry = knowledge ? knowledge_find(knowledge, *id) : NULL;
        if (entry && told++ < MOST_ENTRIES)
            tell_entry(draft, entry);
    }
    return told > 0;
}

/* Only an entry that has the very term as a keyword is sure to be about it. */
static const KnowledgeEntry *entry_about(const AnswerDraft *draft, const char *term) {
    const Knowledge *knowledge = draft->followup->task->knowledge;
    if (!knowledge || question_rest(draft->arena, term, (TextList){0}).count == 0)
        return NULL;
    g_autofree char *escaped = g_regex_escape_string(term, -1);
    const char *pattern = arena_printf(draft->arena, "(?i)(^|, )%s(,|$)", escaped);
    KnowledgeList found = knowledge_search(knowledge, draft->arena, term, MOST_ENTRIES);
    const KnowledgeEntry **entry =
        LIST_FIND(each, found, regex_matches((*each)->keywords, pattern));
    return entry ? *entry : NULL;
}

static void tell_definition(AnswerDraft *draft, const Definition *definition) {
    TextList sentences = {0};
    LIST_PUSH(draft->arena, &sentences, markdown_sentences(draft->arena, _(definition->text)));
    if (definition->entries)
        LIST_PUSH(draft->arena, &sentences,
                  arena_printf(draft->arena, _("See %s."), definition->entries));
    text_list_add(draft->arena, &draft->blocks, sentences_join(draft->arena, sentences));
}

/* An entry is a weaker answer than the diagnosis, so it serves only if nothing else is asked. */
static bool tell_terms(AnswerDraft *draft, const char *question, bool by_entries) {
    TextList terms = question_terms(draft->arena, question);
    if (terms.count == 0 ||
        !LIST_ALL(term, terms, definition_find(*term) || (by_entries && entry_about(draft, *term))))
        return false;
    LIST_FOREACH (term, terms) {
        const Definition *definition = definition_find(*term);
        if (definition)
            tell_definition(draft, definition);
        else
            tell_entry(draft, entry_about(draft, *term));
    }
    return true;
}

/* The diagnosis */

static void tell_findings(AnswerDraft *draft) {
    FindingList findings = draft->diagnosis->findings;
    for (int i = 0; i < MIN(findings.count, MOST_FINDINGS); i++)
        answer_tell_finding(draft, &findings.items[i]);
}

static void tell_why(AnswerDraft *draft) {
    const Diagnosis *diagnosis = draft->diagnosis;
    answer_say(draft, "%s", markdown_sentences(draft->arena, diagnosis->summary));
    tell_findings(draft);
    if (diagnosis->standing == STANDING_UNDECIDED && diagnosis->limits.count > 0)
        answer_say(
            draft, "%s",
            markdown_sentences(draft->arena, sentences_join(draft->arena, diagnosis->limits)));
    if (diagnosis->standing == STANDING_UNCHECKED)
        answer_say(draft, "%s",
                   _("The rules cannot read what the query is meant to do. With a reference query "
                     "or the expected rows they can check that. You can also name a row that is "
                     "missing or should not be there."));
}

/* Findings that share a fix each have a part of it in words. */
static void tell_remedies(AnswerDraft *draft, const Finding *first) {
    TextList remedies = {0};
    LIST_FOREACH (finding, draft->diagnosis->findings)
        if (finding->remedy &&
            (finding == first || (first->fix && g_strcmp0(finding->fix, first->fix) == 0)))
            text_list_add(draft->arena, &remedies,
                          markdown_sentences(draft->arena, finding->remedy));
    if (remedies.count > 0)
        answer_say(draft, "%s", sentences_join(draft->arena, remedies));
}

static void tell_fix(AnswerDraft *draft) {
    FindingList findings = draft->diagnosis->findings;
    const Finding *finding = LIST_FIND(each, findings, each->fix || each->remedy);
    if (findings.count == 0) {
        answer_say(draft, "%s", _("There is no fix to offer."));
        tell_why(draft);
    } else if (!finding) {
        answer_say(draft, "%s",
                   draft->followup->task->hints
                       ? _("The fix is yours to find. This is where to look.")
                       : _("No fix was found that is sure. This is where to look."));
        tell_findings(draft);
    } else {
        answer_tell_finding(draft, finding);
        if (finding->severity == SEVERITY_HINT)
            answer_say(draft, "%s",
                       _("That depends on what you meant. If it is a mistake, this mends it."));
        tell_remedies(draft, finding);
        if (finding->fix)
            answer_say(draft, "%s", markdown_sql(draft->arena, finding->fix));
        if (LIST_ANY(other, findings,
                     other != finding && other->severity != SEVERITY_HINT &&
                         g_strcmp0(other->fix, finding->fix) != 0))
            answer_say(draft, "%s",
                       _("Other problems remain. Diagnose the query again after this change."));
    }
}

/* Rows */

/* Says why not, if there is no result on the user's rows to explain. */
static bool has_outcome(AnswerDraft *draft) {
    if (!draft->diagnosis->runs) {
        answer_say(draft, "%s", _("The query does not run, so it has no result yet."));
        tell_findings(draft);
    } else if (!draft->data) {
        answer_say(draft, "%s",
                   _("Your tables have no rows, so there is none to return or to follow."));
    }
    return draft->diagnosis->runs && draft->data;
}

static const char *describe_step(Arena *arena, const TraceStep *step) {
    const char *count =
        step->rows < 0 ? _("not counted") : count_of(arena, step->rows, "%s row", "%s rows");
    const char *sentences[] = {
        arena_printf(arena, _("%s: %s."), markdown_code(arena, step->text), count),
        markdown_sentences(arena, step->note)};
    return sentences_join(arena, (TextList){sentences, step->note ? 2 : 1});
}

static void tell_steps(AnswerDraft *draft) {
    Trace trace = {0};
    Error error = {0};
    if (!answer_trace(draft, NULL, &trace, &error)) {
        answer_say(draft, _("The rows could not be followed: %s."),
                   markdown_sentences(draft->arena, error.message));
        return;
    }
    TextList items = {0};
    LIST_FOREACH (step, trace.steps)
        LIST_PUSH(draft->arena, &items, describe_step(draft->arena, step));
    answer_say(draft, "%s", _("These are the rows after each step, on your data:"));
    answer_list(draft, items);
}

static void tell_emptiness(AnswerDraft *draft) {
    const Diagnosis *diagnosis = draft->diagnosis;
    if (diagnosis->result.title && diagnosis->result.total > 0) {
        answer_say(draft, "%s", _("On your data the result is not empty."));
        return;
    }
    if (diagnosis->emptied) {
        answer_say(draft, "%s", markdown_sentences(draft->arena, diagnosis->emptied));
        /* That finding would only say the same again. */
        LIST_FOREACH (finding, diagnosis->findings)
            if (g_strcmp0(finding->rule, EMPTY_RESULT_RULE) == 0)
                LIST_PUSH(draft->arena, &draft->told, finding);
    }
    tell_steps(draft);
    tell_findings(draft);
}

static void tell_strangers(AnswerDraft *draft, TextList names, bool is_sure) {
    LIST_FOREACH (name, names)
        answer_say(draft,
                   is_sure ? _("%s is in none of your tables, as a value or as a name within one.")
                           : _("%s was not found, but not all of your rows could be searched."),
                   markdown_code(draft->arena, *name));
}

/* The whole */

typedef struct {
    unsigned asks;
    DataDescription description;
    NamedRows mentions;
    TextList strangers; /* names that no table has */
} Reading;

/* Whether each word of SQL that a question uses is in the query, or in a finding. */
static bool keeps_to_the_diagnosis(const AnswerDraft *draft, const char *question) {
    TextList texts = {0};
    LIST_PUSH(draft->arena, &texts, draft->diagnosis->query->text);
    LIST_FOREACH (finding, draft->diagnosis->findings)
        LIST_PUSH(draft->arena, &texts, finding->message);
    TextList words = question_sql_words(draft->arena, question);
    return LIST_ALL(word, words, LIST_ANY(text, texts, strcasestr(*text, *word)));
}

static Reading read_question(const AnswerDraft *draft, const char *question) {
    Arena *arena = draft->arena;
    Deadline deadline = draft->followup->deadline;
    Reading reading = {.mentions = {.rest = question, .is_complete = true}};
    if (draft->data) {
        reading.description =
            data_describe(draft->data, arena, 0, deadline_within(deadline, DESCRIBING_SECONDS));
        MentionSetup setup = {draft->data, reading.description, whereabouts_tables(draft),
                              deadline};
        reading.mentions = mentions_find(arena, &setup, question);
    }
    const char *text = reading.mentions.rest;
    TextList known = mention_schema_names(arena, &reading.description);
    const Result *result = &draft->diagnosis->result.result;
    for (int i = 0; i < result->width; i++)
        LIST_PUSH(arena, &known, result->names[i]);
    unsigned asks = question_asks(text);
    TextList rest = question_rest(arena, text, known);
    bool is_bare = !regex_matches(text, "(*UTF)[\\p{L}\\p{N}]");
    if (reading.mentions.list.count > 0 && (asks || is_bare))
        asks |= ASKS_ROWS;
    /* A "why" with no set phrase is about the diagnosis only if it brings up nothing else. */
    if (asks == ASKS_CAUSE && rest.count == 0 && keeps_to_the_diagnosis(draft, text))
        asks = ASKS_WHY;
    if (asks & ASKS_ROWS)
        reading.strangers = question_names(arena, text, known);
    reading.asks = asks & ~ASKS_CAUSE;
    return reading;
}

static void tell_rows(AnswerDraft *draft, const Reading *reading) {
    tell_strangers(draft, reading->strangers, reading->mentions.is_complete);
    if (reading->mentions.list.count > 0) {
        whereabouts_tell(draft, &reading->description, &reading->mentions);
    } else if (reading->strangers.count > 0) {
        return;
    } else if (reading->asks & ASKS_EMPTY) {
        tell_emptiness(draft);
    } else {
        tell_steps(draft);
        tell_findings(draft);
    }
}

static void tell_abilities(AnswerDraft *draft) {
    const char *kinds[] = {
        _("Why is my query wrong?"),
        _("How do I fix it?"),
        _("Why is this row missing, or there twice? Name it by one of its values."),
        _("Why is the result empty?"),
        _("What does my query do, step by step?"),
        _("What does a term mean, such as `LEFT JOIN` or `NULL`?"),
    };
    answer_say(draft, "%s",
               _("That question cannot be answered without a language model. These can:"));
    answer_list(draft, (TextList){kinds, G_N_ELEMENTS(kinds)});
}

static bool tell(AnswerDraft *draft, const char *question) {
    if (tell_cited(draft, question) || tell_terms(draft, question, false))
        return true;
    Reading reading = read_question(draft, question);
    if (!reading.asks)
        return tell_terms(draft, question, true);
    bool names_rows = reading.mentions.list.count + reading.strangers.count > 0;
    bool is_about_rows = reading.asks & (ASKS_ROWS | ASKS_EMPTY | ASKS_STEPS);
    /* "How do I fix the missing rows?" wants the fix, not the steps. */
    if (is_about_rows && (names_rows || !(reading.asks & ASKS_FIX))) {
        if (has_outcome(draft))
            tell_rows(draft, &reading);
    } else if (reading.asks & ASKS_WHY &&
               (draft->diagnosis->findings.count > 0 || !(reading.asks & ASKS_FIX))) {
        tell_why(draft);
    }
    if (reading.asks & ASKS_FIX)
        tell_fix(draft);
    return true;
}

FollowUpAnswer followup_answer(Arena *arena, const FollowUp *followup) {
    DataSet *data = followup->task->data;
    AnswerDraft draft = {arena, followup, followup->diagnosis,
                         data && data_has_rows(data) ? data : NULL};
    bool answered = tell(&draft, question_tidy(arena, followup->message));
    if (!answered)
        tell_abilities(&draft);
    return (FollowUpAnswer){text_list_join(arena, draft.blocks, "\n\n"), answered};
}
