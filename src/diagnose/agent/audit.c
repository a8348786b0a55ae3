#include "diagnose/agent/audit.h"

#include "base/language.h"
#include "base/regex.h"
#include "base/source.h"
#include "diagnose/agent/support.h"
#include "diagnose/agent/tools.h"
#include "diagnose/dataset/scan.h"
#include "sql/syntax/parse.h"

enum { QUOTED_BYTES = 120 };

typedef struct {
    Arena *arena;
    const Baseline *baseline;
    const Calls *calls;
    const Opinion *opinion;
    const char *known; /* the user's own words, which evidence may repeat */
    Analysis *analysis;
    Card *card;
} Audit;

/* What became of the suggested SQL. */
typedef struct {
    const char *sql; /* NULL if there was none, or it failed */
    Contrast contrast;
    TextList limits;
    bool settles_rules; /* the rules find nothing wrong with it */
} Fix;

G_GNUC_PRINTF(2, 3)
static void fault(const Audit *audit, const char *format, ...) {
    text_list_add(audit->arena, &audit->card->removed,
                  arena_take(audit->arena, FORMAT_ARGUMENTS(format)));
}

/* The first error or warning, or NULL. */
static const Finding *first_problem(const Diagnosis *diagnosis) {
    const Finding *first = diagnosis->findings.items;
    return diagnosis->findings.count > 0 && first->severity != SEVERITY_HINT ? first : NULL;
}

/* Fragments */

static bool is_blank(char byte) {
    return g_ascii_isspace(byte) || byte == '`';
}

/* The end of the match at `text`, or NULL. */
static const char *match_loosely(const char *text, const char *fragment) {
    const char *end = NULL;
    for (; *fragment; fragment++) {
        if (is_blank(*fragment))
            continue;
        while (end && is_blank(*text))
            text++;
        if (g_ascii_tolower(*text) != g_ascii_tolower(*fragment))
            return NULL;
        end = ++text;
    }
    return end;
}

bool audit_locate(const Source *query, const char *fragment, Span *span) {
    const char *exact = fragment ? strstr(query->text, fragment) : NULL;
    for (const char *start = exact ? exact : query->text; fragment && *start; start++) {
        const char *end = exact ? exact + strlen(fragment) : match_loosely(start, fragment);
        if (end) {
            *span = (Span){(int)(start - query->text), (int)(end - query->text)};
            return true;
        }
    }
    return false;
}

/* Citations */

static const KnowledgeEntry *check_citation(const Audit *audit, const char *id) {
    const Knowledge *knowledge = audit->baseline->task.knowledge;
    const KnowledgeEntry *entry = knowledge ? knowledge_find(knowledge, id) : NULL;
    if (entry && calls_retrieved(audit->calls, entry))
        return entry;
    fault(audit, "The citation `%s` %s.", id,
          entry ? "was not retrieved by any tool call" : "is not in the knowledge base");
    return NULL;
}

static gboolean check_mention(const GMatchInfo *match, GString *text, void *audit) {
    g_autofree char *id = g_match_info_fetch(match, 0);
    g_string_append(text, check_citation(audit, id) ? id : "[citation removed]");
    return false;
}

/* The model's words, without the citations among them that fail. SQL-92 is no citation. */
static const char *check_words(const Audit *audit, const char *words) {
    if (!words)
        return NULL;
    g_autoptr(GRegex) id = g_regex_new("(?<![A-Za-z])SQL-\\d{3}(?!\\d)", 0, 0, NULL);
    return arena_take(audit->arena, g_regex_replace_eval(id, words, -1, 0, 0, check_mention,
                                                         (void *)audit, NULL));
}

/* The suggested SQL */

static bool check_runs(const Audit *audit, const char *sql) {
    Error refusal = {0};
    if (!audit->analysis->writes && sql_writes(audit->analysis->dialect, sql))
        error_set(&refusal, ERROR_INPUT, "a write is no fix for a query");
    else if (analysis_runs(audit->analysis, sql, &refusal))
        return true;
    const Source *source = source_from_text(audit->arena, "suggestion", sql);
    fault(audit, "The suggested SQL `%s` does not run: %s.",
          source_quote(audit->arena, source, source_span(source), QUOTED_BYTES), refusal.message);
    return false;
}

/* False if the rules find an error in it, as when it misses the reference or the expected rows. */
static bool check_by_rules(const Audit *audit, const char *sql, Fix *fix) {
    DiagnoseRequest task = audit->baseline->task;
    task.query = source_from_text(audit->arena, "suggestion", sql);
    task.deadline = deadline_within(task.deadline, TOOL_SECONDS);
    Diagnosis diagnosis = {0};
    if (!diagnose_run(audit->arena, &task, &diagnosis, &(Error){0}))
        return true;
    const Finding *problem = first_problem(&diagnosis);
    const char *limit = _("That it meets the goal is the model's opinion.");
    if (problem) {
        limit = arena_printf(audit->arena, _("The suggested SQL still has a problem: %s"),
                             problem->message);
        fault(audit, "%s", limit);
    } else if (diagnosis.against) {
        limit = arena_printf(audit->arena, _("The suggested SQL was verified against %s."),
                             diagnosis.against);
    }
    LIST_PUSH(audit->arena, &fix->limits, limit);
    fix->settles_rules = !problem;
    return !problem || problem->severity != SEVERITY_ERROR;
}

/* A contrast looks only at rows, but a fix may also name the columns or add an order. */
static bool has_same_form(const Analysis *query, const Analysis *fixed) {
    Result before = data_prepare(query->sandbox, query->arena, query->source->text).result;
    Result after = data_prepare(query->sandbox, query->arena, fixed->source->text).result;
    for (int i = 0; i < MIN(before.width, after.width); i++)
        if (g_strcmp0(before.names[i], after.names[i]) != 0)
            return false;
    return analysis_comparison(query) == analysis_comparison(fixed);
}

static Fix check_fix(const Audit *audit) {
    const char *sql = audit->opinion->sql;
    Fix fix = {0};
    if (!sql)
        fault(audit, "The verdict is faulty, but no SQL is suggested.");
    if (!sql || !check_runs(audit, sql))
        return fix;
    g_autoptr(Analysis) fixed = analysis_reopen(audit->analysis, sql);
    if (audit->analysis->runs) {
        ContrastOptions options = {analysis_comparison(fixed), EFFORT_PROOF, TOOL_SECONDS / 2.0};
        fix.contrast = analysis_contrast(audit->analysis, sql, options);
        fix.limits = fix.contrast.limits;
    }
    if (fix.contrast.kind == CONTRAST_SAME && has_same_form(audit->analysis, fixed)) {
        fault(audit, "The suggested SQL changes nothing, on %s.", fix.contrast.extent);
        return (Fix){0};
    }
    if (fixed->untried)
        LIST_PUSH(audit->arena, &fix.limits,
                  _("The suggested SQL cannot be run here, so try it yourself."));
    else if (fix.limits.count == 0)
        LIST_PUSH(audit->arena, &fix.limits, _("The suggested SQL ran."));
    if (!check_by_rules(audit, sql, &fix))
        return (Fix){0};
    fix.sql = sql;
    return fix;
}

/* The rows before and after come from our own runs, never from the model. */
static Evidence evidence_of_fix(const Audit *audit, const Fix *fix) {
    const Analysis *analysis = audit->analysis;
    Evidence evidence = fix->contrast.evidence;
    Result after;
    if (analysis->runs)
        return evidence;
    evidence.summary = arena_strdup(audit->arena, analysis->refusal.message);
    if (fix->sql && analysis_ask(analysis, fix->sql, &after) && after.width > 0) {
        evidence.ground = GROUND_USER_DATA;
        evidence.after = excerpt_of(audit->arena, _("The fix returns"), &after, NULL, COMPARE_BAG);
    }
    return evidence;
}

/* Findings */

/* Returns whether every piece held. */
static bool add_evidence(const Audit *audit, const Claim *claim, Evidence *evidence,
                         Provenance *provenance) {
    Arena *arena = audit->arena;
    bool sound = true;
    LIST_FOREACH (support, claim->evidence) {
        const char *problem = support_check(arena, support, audit->calls, audit->known);
        if (problem) {
            fault(audit, "%s", problem);
            sound = false;
            continue;
        }
        const ToolCall *call = calls_find(audit->calls, support->call);
        if (support->shows)
            evidence->summary = arena_printf(arena, "%s%s%s (%s)", evidence->summary ?: "",
                                             evidence->summary ? " " : "",
                                             check_words(audit, support->shows), call->id);
        if (text_list_has(provenance->calls, call->id))
            continue;
        LIST_PUSH(arena, &provenance->calls, call->id);
        Excerpt excerpt = call_excerpt(arena, call);
        if (excerpt.title)
            LIST_PUSH(arena, &evidence->more, excerpt);
    }
    return sound;
}

static bool place(const Audit *audit, const Claim *claim, Finding *finding) {
    const Source *query = audit->baseline->task.query;
    bool found = audit_locate(query, claim->fragment, &finding->span);
    if (!found) {
        fault(audit, "The fragment `%s` is not in the query.", claim->fragment ?: "");
        finding->span = (Span){0, query->length};
    }
    finding->fragment = analysis_text(audit->analysis, finding->span);
    return found;
}

/* The one suggested query goes with the first finding. */
static void add_claim(const Audit *audit, const Claim *claim, const Fix *fix, bool is_first) {
    Arena *arena = audit->arena;
    Provenance provenance = {.from_model = true};
    Finding finding = {
        .rule = "model",
        .message = check_words(audit, claim->problem),
        .cause = check_words(audit, claim->cause),
        .remedy = fix->sql ? check_words(audit, claim->remedy) : NULL,
    };
    if (is_first) {
        finding.evidence = evidence_of_fix(audit, fix);
        finding.fix = fix->sql;
        finding.limits = fix->limits;
    }
    LIST_FOREACH (id, claim->citations) {
        const KnowledgeEntry *entry = check_citation(audit, *id);
        if (entry)
            LIST_PUSH(arena, &provenance.citations, entry);
    }
    if (provenance.citations.count > 0) {
        finding.citation = provenance.citations.items[0];
        finding.rule = finding.citation->id;
    }

    bool placed = place(audit, claim, &finding);
    bool sound = add_evidence(audit, claim, &finding.evidence, &provenance);
    bool fix_shows =
        fix->sql && (!audit->analysis->runs || fix->contrast.kind == CONTRAST_DIFFERS ||
                     fix->contrast.kind == CONTRAST_OPEN);
    provenance.unverified = !placed || !sound || (!fix_shows && provenance.calls.count == 0);
    finding.severity = provenance.unverified   ? SEVERITY_HINT
                       : audit->analysis->runs ? SEVERITY_WARNING
                                               : SEVERITY_ERROR;
    if (provenance.unverified)
        LIST_PUSH(arena, &finding.limits,
                  placed && sound ? "Unverified: nothing that ran supports this finding."
                                  : "Unverified: a part of this finding failed a check.");
    LIST_PUSH(arena, &audit->card->diagnosis.findings, finding);
    LIST_PUSH(arena, &audit->card->provenances, provenance);
}

/* Whether a sound finding of the model's is about the same place. */
static bool is_covered(const Card *card, const Finding *finding) {
    for (int i = 0; i < card->provenances.count; i++) {
        const Provenance *provenance = &card->provenances.items[i];
        Span span = card->diagnosis.findings.items[i].span;
        if (provenance->from_model && !provenance->unverified && span.start <= finding->span.end &&
            finding->span.start <= span.end)
            return true;
    }
    return false;
}

/* The gravest first; equals keep their order. */
static void sort_findings(Card *card) {
    Finding *findings = card->diagnosis.findings.items;
    Provenance *provenances = card->provenances.items;
    for (int i = 1; i < card->provenances.count; i++) {
        Finding finding = findings[i];
        Provenance provenance = provenances[i];
        int at = i;
        for (; at > 0 && findings[at - 1].severity > finding.severity; at--) {
            findings[at] = findings[at - 1];
            provenances[at] = provenances[at - 1];
        }
        findings[at] = finding;
        provenances[at] = provenance;
    }
}

/* Verdicts. Each returns whether the model's stands. */

static bool check_faulty(const Audit *audit) {
    const Diagnosis *rules = &audit->baseline->rules;
    Card *card = audit->card;
    if (rules->standing == STANDING_VERIFIED) {
        fault(audit, "The verdict is faulty, but the query was verified against %s.",
              rules->against);
        return false;
    }
    Fix fix = check_fix(audit);
    if (audit->opinion->claims.count == 0)
        fault(audit, "The verdict is faulty, but there is no finding.");
    LIST_FOREACH (claim, audit->opinion->claims)
        add_claim(audit, claim, &fix, claim == audit->opinion->claims.items);

    bool supported = LIST_ANY(provenance, card->provenances, !provenance->unverified);
    LIST_FOREACH (finding, rules->findings)
        if (finding->severity == SEVERITY_HINT ? !supported || !fix.sql
                                               : !fix.settles_rules || !is_covered(card, finding))
            card_add_rule_finding(audit->arena, card, finding);
    sort_findings(card);
    card->diagnosis.standing =
        first_problem(&card->diagnosis) ? STANDING_PROBLEMS : STANDING_UNDECIDED;
    if (!supported)
        card->diagnosis.summary =
            first_problem(rules)
                ? rules->summary
                : arena_printf(audit->arena, "Unverified: %s", card->diagnosis.summary);
    return audit->opinion->claims.count > 0;
}

/* The model has read the goal, which answers the questions that the rules' hints put. */
static bool check_correct(const Audit *audit) {
    const Finding *problem = first_problem(&audit->baseline->rules);
    if (problem)
        fault(audit, "The verdict is correct, but the query has a problem at `%s`: %s",
              analysis_quote(audit->analysis, problem->span), problem->message);
    return !problem;
}

static bool check_unclear(const Audit *audit) {
    const Diagnosis *rules = &audit->baseline->rules;
    Card *card = audit->card;
    card->question = check_words(audit, audit->opinion->question);
    if (!card->question)
        fault(audit, "The verdict is unclear, but there is no question for the user.");
    LIST_FOREACH (finding, rules->findings)
        card_add_rule_finding(audit->arena, card, finding);
    if (rules->standing == STANDING_UNCHECKED)
        card->diagnosis.standing = STANDING_UNDECIDED;
    return card->question != NULL;
}

/* In a reply, a fenced query is taken for a suggestion, unless it is the user's own. */
static void check_reply(const Audit *audit) {
    TextList queries = regex_find_all(audit->arena, audit->opinion->summary,
                                      "(*UTF)(?is)```\\w*\\s+((?:select|with)\\b.*?)```");
    LIST_FOREACH (sql, queries) {
        const char *bare = analysis_strip(audit->analysis, *sql);
        if (!audit_locate(audit->baseline->task.query, bare, &(Span){0}))
            check_runs(audit, bare);
    }
}

static bool check_verdict(const Audit *audit) {
    switch (audit->opinion->assessment) {
    case ASSESSMENT_FAULTY:
        return check_faulty(audit);
    case ASSESSMENT_CORRECT:
        return check_correct(audit);
    case ASSESSMENT_UNCLEAR:
        return check_unclear(audit);
    default:
        check_reply(audit);
        return false;
    }
}

bool audit_opinion(const Baseline *baseline, const Calls *calls, const Opinion *opinion, Card *card,
                   Error *error) {
    Arena *arena = calls->arena;
    const DiagnoseRequest *task = &baseline->task;
    AnalysisSetup setup = {
        task->dialect, task->schema,  task->query,
        task->data,    task->goal,    deadline_within(task->deadline, TOOL_SECONDS),
        task->seed,    task->lenient, .throwaways = task->throwaways};
    g_autoptr(Analysis) analysis = analysis_open(arena, &setup, error);
    if (!analysis)
        return false;
    const char *known = arena_printf(arena, "%s\n%s", task->query->text, task->goal ?: "");
    Audit audit = {arena, baseline, calls, opinion, known, analysis, card};

    *card = (Card){baseline->rules, .assessment = opinion->assessment};
    Diagnosis *diagnosis = &card->diagnosis;
    diagnosis->findings = (FindingList){0};
    diagnosis->summary = check_words(&audit, opinion->summary);
    if (!check_verdict(&audit)) {
        TextList removed = card->removed;
        *card = card_of_rules(arena, &baseline->rules);
        card->removed = removed;
        card->assessment =
            opinion->assessment == ASSESSMENT_REPLY ? ASSESSMENT_REPLY : ASSESSMENT_NONE;
        return true;
    }
    diagnosis->limits = (TextList){0};
    /* The rules say that nobody has read the goal, which is no longer so. */
    LIST_FOREACH (limit, baseline->rules.limits)
        if (*limit != _(GOAL_NOT_CHECKED))
            LIST_PUSH(arena, &diagnosis->limits, *limit);
    LIST_FOREACH (limit, opinion->limits)
        LIST_PUSH(arena, &diagnosis->limits, check_words(&audit, *limit));
    LIST_PUSH(arena, &diagnosis->limits,
              _("The reading of the goal and the explanation are a model's. Its SQL, the values in "
                "its evidence and its citations were checked."));
    return true;
}
