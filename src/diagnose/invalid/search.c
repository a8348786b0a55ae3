/*
 * Depth first, the most promising repair first, never going on with a draft that costs more than
 * one that runs. The engine checks every draft, so a strategy may be as hopeful as it likes.
 */
#include "diagnose/invalid/search.h"

#include "base/source.h"
#include "diagnose/invalid/strategies.h"
#include "sql/plan/bind.h"

/* Guesses. They end the search in a hopeless text even where there is no deadline. */
enum {
    MOST_DRAFTS = 800,
    MOST_BYTES = 2 << 20, /* in all drafts together */
    MOST_REPAIRS = 40,    /* in one series */
    MOST_TIES = 6,
    MOST_NESTING = 60, /* of brackets and CASEs; finding a partner takes longer with each level */
};

/* Without it, a query whose run used up the time could not even be explained. */
static const double LEAST_SECONDS = 1;

typedef enum { NEEDS_TEXT, NEEDS_TOKENS, NEEDS_TREE } Need;

#define FOR(code) (UINT64_C(1) << (code))

/* Much that is foreign or mistyped still parses, as a name or an alias. */
#define MISREAD \
    (FOR(ERROR_SYNTAX) | FOR(ERROR_NO_COLUMN) | FOR(ERROR_NO_TABLE) | FOR(ERROR_NO_FUNCTION))

static const struct {
    void (*offer)(Draft *draft);
    uint64_t symptoms;
    Need need;
} STRATEGIES[] = {
    {repair_wrapping, MISREAD | FOR(ERROR_INPUT), NEEDS_TEXT},
    {repair_characters, MISREAD | FOR(ERROR_INPUT), NEEDS_TEXT},
    {repair_quotes, MISREAD | FOR(ERROR_INPUT), NEEDS_TEXT},
    {repair_statements, UINT64_MAX, NEEDS_TOKENS},
    {repair_write, UINT64_MAX, NEEDS_TOKENS},
    {repair_keywords, MISREAD, NEEDS_TOKENS},
    {repair_awkward_names, MISREAD, NEEDS_TOKENS},
    {repair_idioms, MISREAD | FOR(ERROR_COLUMN_COUNT) | FOR(ERROR_INPUT), NEEDS_TOKENS},
    {repair_row_limits, MISREAD, NEEDS_TOKENS},
    {repair_functions, MISREAD | FOR(ERROR_ARGUMENT_COUNT), NEEDS_TOKENS},
    {repair_dates, MISREAD | FOR(ERROR_ARGUMENT_COUNT), NEEDS_TOKENS},
    {repair_clauses, FOR(ERROR_SYNTAX), NEEDS_TOKENS},
    {repair_brackets, FOR(ERROR_SYNTAX), NEEDS_TOKENS},
    {repair_lists, FOR(ERROR_SYNTAX), NEEDS_TOKENS},
    {repair_bare_text, FOR(ERROR_SYNTAX) | FOR(ERROR_NO_COLUMN), NEEDS_TOKENS},
    {repair_gaps, FOR(ERROR_SYNTAX), NEEDS_TOKENS},
    {repair_hidden_from, FOR(ERROR_NO_COLUMN), NEEDS_TOKENS},
    {repair_runtime, UINT64_MAX, NEEDS_TOKENS},
    {repair_columns, FOR(ERROR_NO_COLUMN), NEEDS_TREE},
    {repair_ambiguity, FOR(ERROR_AMBIGUOUS_COLUMN), NEEDS_TREE},
    {repair_tables, FOR(ERROR_NO_TABLE), NEEDS_TREE},
    {repair_using, FOR(ERROR_NO_USING_COLUMN), NEEDS_TREE},
    {repair_aggregates, FOR(ERROR_MISPLACED_AGGREGATE), NEEDS_TREE},
    {repair_ungrouped, FOR(ERROR_UNGROUPED_COLUMN), NEEDS_TREE},
    {repair_widths, FOR(ERROR_COLUMN_COUNT), NEEDS_TREE},
    {repair_positions, FOR(ERROR_NO_OUTPUT_COLUMN), NEEDS_TREE},
};

typedef struct {
    Schema *schema; /* our own, since binding a draft marks it */
    Deadline deadline;
    GHashTable *costs; /* of each text that was tried */
    int drafts;
    int bytes;
    int ceiling; /* the least cost of a draft that the engine has accepted */
    RepairOutcome outcome;
} Search;

static bool is_spent(const Search *search) {
    return search->drafts >= MOST_DRAFTS || search->bytes >= MOST_BYTES ||
           deadline_passed(search->deadline);
}

static bool is_affordable(const Search *search, int cost) {
    return cost <= search->ceiling;
}

/* Checks the text without running it. */
static bool is_accepted(const Search *search, const Draft *draft, Error *refusal) {
    if (!dialect_has(draft->dialect, IS_EMBEDDED))
        return bind_statements(search->schema, draft->source, refusal) ||
               refusal->kind != ERROR_INPUT;
    Run run = data_prepare(draft->analysis->sandbox, draft->arena, draft->source->text);
    return run.status == RUN_DONE || run_to_error(&run, refusal);
}

static void check_draft(const Search *search, Draft *draft) {
    Error refusal = {0};
    if (is_accepted(search, draft, &refusal)) {
        refusal = (Error){0};
        if (draft_has_placeholder(draft) ||
            analysis_runs(draft->analysis, draft->source->text, &refusal))
            return;
    }
    draft_set_symptom(draft, &refusal);
}

/* A syntax error must move on, and by more than a token unless the repair is a likely one. */
static bool makes_progress(const Draft *child) {
    const Draft *parent = child->parent;
    Symptom now = child->symptom;
    if (now.code == ERROR_NONE || child->repair->anywhere)
        return true;
    bool is_new = strcmp(now.message, parent->symptom.message) != 0;
    bool placed = now.offset >= 0 && parent->blamed >= 0;
    int blamed =
        placed ? token_after(parent, draft_trace_back(child, (Span){now.offset, now.offset}).start)
               : -1;
    if (now.code != ERROR_SYNTAX)
        return is_new || !placed || blamed != parent->blamed;
    if (parent->symptom.code != ERROR_SYNTAX)
        return false;

    return placed ? blamed > parent->blamed + (child->repair->cost >= COST_FAIR) : is_new;
}

/* A guess that makes a word an operand is refuted when the word then means nothing. */
static bool refutes_guess(const Draft *draft, const Repair *placeholder) {
    Span span = placeholder->span;
    for (; draft->parent; draft = draft->parent) {
        span = draft_trace_back(draft, span);
        if (draft->repair->cost > COST_LIKELY + 3 && !draft->repair->placeholder &&
            span_contains(draft->repair->span, span))
            return true;
    }
    return false;
}

static bool is_written_by(EditList edits, const char *text) {
    return LIST_ANY(edit, edits, strstr(edit->text, text));
}

/* A comment between tokens that an edit replaces goes after the new text. */
static void keep_comments(const Draft *draft, EditList edits) {
    LIST_FOREACH (edit, edits) {
        for (int at = token_after(draft, edit->span.start) + 1;
             at < draft->tokens.count && token_at(draft, at)->span.start < edit->span.end; at++) {
            Span between = {token_at(draft, at - 1)->span.end, token_at(draft, at)->span.start};
            const char *gap = draft_text(draft, between);
            if ((strstr(gap, "--") || strstr(gap, "/*")) && !is_written_by(edits, gap))
                edit->text = SAY(draft, "%s%s", edit->text, gap);
        }
    }
}

/* NULL if the repair leads nowhere new. */
static Draft *try_repair(Search *search, const Draft *parent, const Repair *repair) {
    Arena *arena = parent->arena;
    int cost = parent->cost + repair->cost;
    edits_sort(repair->edits);
    keep_comments(parent, repair->edits);
    char *text = edits_apply(arena, parent->source, repair->edits);
    void *known = NULL;
    if (!text || (g_hash_table_lookup_extended(search->costs, text, NULL, &known) &&
                  GPOINTER_TO_INT(known) <= cost))
        return NULL;
    g_hash_table_insert(search->costs, text, GINT_TO_POINTER(cost));
    Draft *child =
        ARENA_MAKE(arena, Draft, arena, parent->analysis, parent->dialect, parent->catalog,
                   .source = source_from_text(arena, parent->source->name, text), .parent = parent,
                   .repair = repair, .cost = cost, .depth = parent->depth + 1);
    search->drafts++;
    search->bytes += child->source->length;
    check_draft(search, child);
    return makes_progress(child) ? child : NULL;
}

static void note_repaired(Search *search, const Draft *draft) {
    DraftList *repaired = &search->outcome.repaired;
    if (repaired->count > 0 && draft->cost < repaired->items[0]->cost)
        repaired->count = 0;
    if (repaired->count < MOST_TIES)
        LIST_PUSH(draft->arena, repaired, draft);
}

static bool is_final(const Draft *draft) {
    return draft->offers.count > 0 && draft->offers.items[0].cost == COST_FINAL;
}

/* Lower is better: each likely repair counts for a draft, and so does getting past the syntax. */
static int stuck_score(const Draft *draft) {
    int credit = 0;
    for (const Draft *step = draft; step->parent; step = step->parent)
        credit += step->repair->placeholder ? COST_PLACEHOLDER + 1 : COST_FAIR;
    bool is_vague = draft->symptom.code == ERROR_SYNTAX && !is_final(draft);
    return draft->cost - credit + (is_vague ? COST_FAIR : 0);
}

static bool is_refuted(const Draft *draft) {
    return LIST_ANY(repair, draft->offers, repair->placeholder && refutes_guess(draft, repair));
}

static bool is_too_deep(const Draft *draft) {
    int depth = 0;
    for (int at = 0; at < draft->tokens.count && depth <= MOST_NESTING; at++)
        depth = MAX(0, depth + sees(draft, at, "(|CASE") - sees(draft, at, ")|END"));
    return depth > MOST_NESTING;
}

static void gather_offers(Draft *draft) {
    g_autoptr(Arena) scratch = arena_new();
    draft_read(draft, scratch);
    Need met = draft->syntax ? NEEDS_TREE : NEEDS_TOKENS;
    if (draft->lexing.kind || is_too_deep(draft))
        met = NEEDS_TEXT;
    for (size_t i = 0; i < G_N_ELEMENTS(STRATEGIES); i++)
        if ((STRATEGIES[i].symptoms & FOR(draft->symptom.code)) && STRATEGIES[i].need <= met)
            STRATEGIES[i].offer(draft);
    draft->scopes = (SelectScopeList){0};
}

static int compare_repairs(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return ((const Repair *)a)->cost - ((const Repair *)b)->cost;
}

/* Lower goes first. A draft that still does not parse needs at least one more repair. */
static int priority(const Draft *draft) {
    return draft->cost + (draft->symptom.code == ERROR_SYNTAX ? COST_LIKELY : 0);
}

static int compare_drafts(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return priority(*(Draft *const *)a) - priority(*(Draft *const *)b);
}

static void explore(Search *search, Draft *draft) {
    gather_offers(draft);
    LIST_SORT_WITH(draft->offers, compare_repairs, NULL);
    if (!search->outcome.stuck ||
        (!is_refuted(draft) && stuck_score(draft) < stuck_score(search->outcome.stuck)))
        search->outcome.stuck = draft;

    if (is_final(draft))
        return;

    LIST(Draft *) children = {0};
    LIST_FOREACH (repair, draft->offers) {
        if (draft->depth == MOST_REPAIRS || is_spent(search) ||
            !is_affordable(search, draft->cost + repair->cost))
            break;
        bool is_worth_trying =
            repair->edits.count > 0 && !(repair->placeholder && refutes_guess(draft, repair));
        Draft *child = is_worth_trying ? try_repair(search, draft, repair) : NULL;
        /* That a repair is too slow to finish is no reason to prefer a less likely one. */
        if (child && (child->symptom.code == ERROR_NONE || child->symptom.code == ERROR_SYSTEM))
            search->ceiling = MIN(search->ceiling, child->cost);
        if (child && child->symptom.code == ERROR_NONE)
            note_repaired(search, child);
        else if (child)
            LIST_PUSH(draft->arena, &children, child);
    }
    LIST_SORT_WITH(children, compare_drafts, NULL);
    LIST_FOREACH (child, children)
        if ((*child)->symptom.code == ERROR_SYSTEM ||
            (!is_spent(search) && is_affordable(search, (*child)->cost + 1)))
            explore(search, *child);
}

RepairOutcome repairs_search(Arena *arena, const Analysis *analysis) {
    const Catalog *catalog = analysis->schema->catalog;
    g_autoptr(GHashTable) costs = g_hash_table_new(g_str_hash, g_str_equal);
    Search search = {schema_new(arena, catalog), analysis->setup.deadline, costs,
                     .ceiling = G_MAXINT};
    if (deadline_seconds_left(search.deadline) < LEAST_SECONDS)
        search.deadline = deadline_after(LEAST_SECONDS, search.deadline.cancelled);
    Draft *own =
        ARENA_MAKE(arena, Draft, arena, analysis, analysis->dialect, catalog, analysis->source);
    draft_set_symptom(own, &analysis->refusal);
    g_hash_table_insert(costs, (char *)analysis->source->text, NULL);
    explore(&search, own);
    return search.outcome;
}
