/*
 * Depth first, the most promising mend first, never going on with a draft that costs more than a
 * repair already found. The engine judges every draft, so a mender may be as hopeful as it likes.
 */
#include "repair/search.h"

#include "base/source.h"
#include "plan/bind.h"
#include "repair/menders.h"

#include <string.h>

enum {
    MOST_DRAFTS = 800,
    MOST_BYTES = 2 << 20, /* in all drafts together */
    MOST_MENDS = 40,      /* in one repair */
    MOST_TIES = 6,
    MOST_NESTING = 60, /* of brackets and CASEs; finding a partner takes longer with each level */
};

/* Without it, a query whose run used up the time could not even be explained. */
static const double LEAST_SECONDS = 1;

typedef enum { NEEDS_TEXT, NEEDS_TOKENS, NEEDS_TREE } Need;

/* Much that is foreign or mistyped still parses, as a name or an alias. */
enum { MISREAD = SYMPTOM_SYNTAX | SYMPTOM_COLUMN | SYMPTOM_TABLE | SYMPTOM_FUNCTION };

static const struct {
    void (*offer)(Draft *draft);
    unsigned symptoms;
    Need need;
} MENDERS[] = {
    {mend_wrapping, MISREAD | SYMPTOM_OTHER, NEEDS_TEXT},
    {mend_characters, MISREAD | SYMPTOM_OTHER, NEEDS_TEXT},
    {mend_quotes, MISREAD | SYMPTOM_OTHER, NEEDS_TEXT},
    {mend_statements, SYMPTOM_ANY, NEEDS_TOKENS},
    {mend_keywords, MISREAD, NEEDS_TOKENS},
    {mend_awkward_names, MISREAD, NEEDS_TOKENS},
    {mend_idioms, MISREAD | SYMPTOM_WIDTH | SYMPTOM_OTHER, NEEDS_TOKENS},
    {mend_row_limits, MISREAD, NEEDS_TOKENS},
    {mend_functions, MISREAD | SYMPTOM_ARGUMENTS, NEEDS_TOKENS},
    {mend_dates, MISREAD | SYMPTOM_ARGUMENTS, NEEDS_TOKENS},
    {mend_clauses, SYMPTOM_SYNTAX, NEEDS_TOKENS},
    {mend_brackets, SYMPTOM_SYNTAX, NEEDS_TOKENS},
    {mend_lists, SYMPTOM_SYNTAX, NEEDS_TOKENS},
    {mend_bare_text, SYMPTOM_SYNTAX | SYMPTOM_COLUMN, NEEDS_TOKENS},
    {mend_gaps, SYMPTOM_SYNTAX, NEEDS_TOKENS},
    {mend_hidden_from, SYMPTOM_COLUMN, NEEDS_TOKENS},
    {mend_runtime, SYMPTOM_ANY, NEEDS_TOKENS},
    {mend_columns, SYMPTOM_COLUMN, NEEDS_TREE},
    {mend_ambiguity, SYMPTOM_AMBIGUOUS, NEEDS_TREE},
    {mend_tables, SYMPTOM_TABLE, NEEDS_TREE},
    {mend_using, SYMPTOM_USING, NEEDS_TREE},
    {mend_aggregates, SYMPTOM_AGGREGATE, NEEDS_TREE},
    {mend_ungrouped, SYMPTOM_UNGROUPED, NEEDS_TREE},
    {mend_widths, SYMPTOM_WIDTH, NEEDS_TREE},
    {mend_positions, SYMPTOM_POSITION, NEEDS_TREE},
};

typedef struct {
    const Workshop *shop;
    Deadline deadline;
    GHashTable *costs; /* of each text that was tried */
    int drafts;
    int bytes;
    int ceiling; /* the least cost of a draft that the engine has accepted */
    Repairs outcome;
} Search;

static bool is_spent(const Search *search) {
    return search->drafts >= MOST_DRAFTS || search->bytes >= MOST_BYTES ||
           deadline_passed(search->deadline);
}

static bool is_affordable(const Search *search, int cost) {
    return cost <= search->ceiling;
}

/* Checks the text without running it. */
static bool is_accepted(const Draft *draft, Error *refusal) {
    const Workshop *shop = draft->shop;
    if (shop->dialect->id != SQLITE)
        return bind_source(shop->schema, draft->source, refusal) || refusal->kind != ERROR_INPUT;
    Run run = data_prepare(shop->inquiry->sandbox, shop->arena, draft->source->text);
    if (run.status == RUN_DONE)
        return true;
    error_set(refusal, ERROR_INPUT, "%s", run.message);
    refusal->span = (Span){run.offset, run.offset};
    return false;
}

static void examine(Draft *draft) {
    Error refusal = {0};
    if (is_accepted(draft, &refusal)) {
        refusal = (Error){0};
        if (draft_has_stand_in(draft) ||
            inquiry_runs(draft->shop->inquiry, draft->source->text, &refusal))
            return;
    }
    draft->symptom = symptom_read(draft->arena, &refusal, draft->source->length);
}

/* A syntax error must move on, and by more than a token unless the mend is a likely one. */
static bool makes_progress(const Draft *child) {
    const Draft *parent = child->parent;
    Symptom now = child->symptom;
    if (now.kind == SYMPTOM_NONE || child->mend->leaps)
        return true;
    bool is_new = strcmp(now.message, parent->symptom.message) != 0;
    bool placed = now.offset >= 0 && parent->blamed >= 0;
    int blamed =
        placed ? token_after(parent, draft_trace_back(child, (Span){now.offset, now.offset}).start)
               : -1;
    if (now.kind != SYMPTOM_SYNTAX)
        return is_new || !placed || blamed != parent->blamed;
    if (parent->symptom.kind != SYMPTOM_SYNTAX)
        return false;

    return placed ? blamed > parent->blamed + (child->mend->cost >= COST_FAIR) : is_new;
}

/* A guess that makes a word an operand is refuted when the word then means nothing. */
static bool refutes_guess(const Draft *draft, const Mend *stand_in) {
    Span span = stand_in->span;
    for (; draft->parent; draft = draft->parent) {
        span = draft_trace_back(draft, span);
        if (draft->mend->cost > COST_LIKELY + 3 && !draft->mend->stand_in &&
            span_contains(draft->mend->span, span))
            return true;
    }
    return false;
}

static bool is_written_by(EditList edits, const char *text) {
    LIST_FOREACH (edit, edits)
        if (strstr(edit->text, text))
            return true;
    return false;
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

/* NULL if the mend leads nowhere new. */
static Draft *try_mend(Search *search, const Draft *parent, const Mend *mend) {
    Arena *arena = parent->arena;
    int cost = parent->cost + mend->cost;
    edits_sort(mend->edits);
    keep_comments(parent, mend->edits);
    char *text = edits_apply(arena, parent->source, mend->edits);
    void *known = NULL;
    if (!text || (g_hash_table_lookup_extended(search->costs, text, NULL, &known) &&
                  GPOINTER_TO_INT(known) <= cost))
        return NULL;
    g_hash_table_insert(search->costs, text, GINT_TO_POINTER(cost));
    Draft *child = ARENA_NEW(arena, Draft);
    *child = (Draft){.shop = parent->shop,
                     .arena = arena,
                     .source = source_from_text(arena, parent->source->name, text),
                     .parent = parent,
                     .mend = mend,
                     .cost = cost,
                     .depth = parent->depth + 1};
    search->drafts++;
    search->bytes += child->source->length;
    examine(child);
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

/* Lower is better: each likely mend counts for a draft, and so does getting past the syntax. */
static int stuck_score(const Draft *draft) {
    int credit = 0;
    for (const Draft *step = draft; step->parent; step = step->parent)
        credit += step->mend->stand_in ? COST_STAND_IN + 1 : COST_FAIR;
    bool is_vague = draft->symptom.kind == SYMPTOM_SYNTAX && !is_final(draft);
    return draft->cost - credit + (is_vague ? COST_FAIR : 0);
}

static bool is_refuted(const Draft *draft) {
    LIST_FOREACH (mend, draft->offers)
        if (mend->stand_in && refutes_guess(draft, mend))
            return true;
    return false;
}

static bool is_too_deep(const Draft *draft) {
    int depth = 0;
    for (int at = 0; at < draft->tokens.count && depth <= MOST_NESTING; at++)
        depth = MAX(0, depth + sees(draft, at, "(|CASE") - sees(draft, at, ")|END"));
    return depth > MOST_NESTING;
}

static void gather_offers(Draft *draft) {
    draft_read(draft);
    Need met = draft->syntax ? NEEDS_TREE : NEEDS_TOKENS;
    if (draft->lexing.kind || is_too_deep(draft))
        met = NEEDS_TEXT;
    for (size_t i = 0; i < G_N_ELEMENTS(MENDERS); i++)
        if ((MENDERS[i].symptoms & draft->symptom.kind) && MENDERS[i].need <= met)
            MENDERS[i].offer(draft);
}

static int compare_mends(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return ((const Mend *)a)->cost - ((const Mend *)b)->cost;
}

static int promise(const Draft *draft) {
    return draft->cost + (draft->symptom.kind == SYMPTOM_SYNTAX ? COST_LIKELY : 0);
}

static int compare_drafts(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return promise(*(Draft *const *)a) - promise(*(Draft *const *)b);
}

static void explore(Search *search, Draft *draft) {
    gather_offers(draft);
    g_qsort_with_data(draft->offers.items, draft->offers.count, sizeof(Mend), compare_mends, NULL);
    if (!search->outcome.stuck ||
        (!is_refuted(draft) && stuck_score(draft) < stuck_score(search->outcome.stuck)))
        search->outcome.stuck = draft;

    if (is_final(draft))
        return;

    LIST(Draft *) children = {0};
    LIST_FOREACH (mend, draft->offers) {
        if (draft->depth == MOST_MENDS || is_spent(search) ||
            !is_affordable(search, draft->cost + mend->cost))
            break;
        bool is_worth_trying =
            mend->edits.count > 0 && !(mend->stand_in && refutes_guess(draft, mend));
        Draft *child = is_worth_trying ? try_mend(search, draft, mend) : NULL;
        /* That a repair is too slow to finish is no reason to prefer a less likely one. */
        if (child && (child->symptom.kind == SYMPTOM_NONE || child->symptom.kind == SYMPTOM_LIMIT))
            search->ceiling = MIN(search->ceiling, child->cost);
        if (child && child->symptom.kind == SYMPTOM_NONE)
            note_repaired(search, child);
        else if (child)
            LIST_PUSH(draft->arena, &children, child);
    }
    g_qsort_with_data(children.items, children.count, sizeof(Draft *), compare_drafts, NULL);
    LIST_FOREACH (child, children)
        if ((*child)->symptom.kind == SYMPTOM_LIMIT ||
            (!is_spent(search) && is_affordable(search, (*child)->cost + 1)))
            explore(search, *child);
}

Repairs repairs_search(const Workshop *shop) {
    const Inquiry *inquiry = shop->inquiry;
    g_autoptr(GHashTable) costs = g_hash_table_new(g_str_hash, g_str_equal);
    Search search = {shop, inquiry->setup.deadline, costs, .ceiling = G_MAXINT};
    if (deadline_seconds_left(search.deadline) < LEAST_SECONDS)
        search.deadline = deadline_after(LEAST_SECONDS, search.deadline.cancelled);
    Draft *own = ARENA_NEW(shop->arena, Draft);
    *own = (Draft){shop, shop->arena, inquiry->source,
                   symptom_read(shop->arena, &inquiry->refusal, inquiry->source->length)};
    g_hash_table_insert(costs, (char *)inquiry->source->text, NULL);
    explore(&search, own);
    return search.outcome;
}
