/*
 * An unknown name gives way to one of the reference's. Failing that, the text is cut at the
 * keywords of its clauses, and the fewest clauses after which it runs become the reference's.
 */
#include "diagnose/reference/guide.h"

#include "diagnose/reference/parsed.h"
#include "diagnose/reference/restyle.h"
#include "diagnose/reference/verify.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

enum { MOST_PIECES = 8 }; /* every subset of them may be tried */

typedef struct {
    const Analysis *analysis;
    const ParsedQuery *reference;
    IntList words;
} Guide;

/* A clause of a text that need not parse. */
typedef struct {
    Clause clause;
    Span span;   /* empty for a SELECT or a FROM that is missing */
    int gap;     /* where the blanks before it start */
    bool astray; /* repeated or out of order, so it can only go */
} Piece;

typedef LIST(Piece) PieceList;

typedef struct {
    const Guide *guide;
    Arena *arena;
    const Source *source;
    TokenList tokens;
    EditList best;
    int least; /* the cost of those */
} Rescue;

static int unlikeness(const void *context, const char *sql) {
    const Guide *guide = context;
    g_autoptr(Arena) arena = arena_new();
    return words_apart(words_of(arena, guide->analysis->dialect, sql), guide->words);
}

static void consider(Rescue *rescue, EditList edits, const char *sql, int cost) {
    const Analysis *analysis = rescue->guide->analysis;
    if (sql && cost < rescue->least && !deadline_passed(analysis->setup.deadline) &&
        analysis_runs(analysis, sql, NULL)) {
        rescue->best = edits;
        rescue->least = cost;
    }
}

static void try_name(Rescue *rescue, const Token *unknown, Span name) {
    Arena *arena = rescue->arena;
    const char *text = parsed_text(rescue->guide->reference, name);
    EditList edits = {0};
    LIST_FOREACH (token, rescue->tokens)
        if (token->kind == unknown->kind && names_equal(token->text, unknown->text))
            edits_replace(arena, &edits, token->span, text);
    const char *sql = edits_apply(arena, rescue->source, edits);
    consider(rescue, edits, sql, unlikeness(rescue->guide, sql));
}

static void try_names(Rescue *rescue, Span blamed) {
    const ParsedQuery *reference = rescue->guide->reference;
    const Token *unknown =
        &rescue->tokens.items[outline_token_after(rescue->tokens, blamed.end - 1)];
    if (unknown->kind != TOKEN_WORD && unknown->kind != TOKEN_QUOTED_NAME)
        return;
    LIST_FOREACH (from, reference->syntax->froms)
        if ((*from)->kind == FROM_TABLE)
            try_name(rescue, unknown, (*from)->table.span);
    LIST_FOREACH (expr, reference->syntax->exprs)
        if (parsed_resolve(reference, *expr))
            try_name(rescue, unknown, (*expr)->name.span);
}

static Clause clause_opened_by(const Token *token) {
    static const char *const WORDS[CLAUSE_COUNT] = {"SELECT", "FROM",   "WHERE", "GROUP",
                                                    "HAVING", "WINDOW", "ORDER", "LIMIT"};
    Clause clause = CLAUSE_SELECT;
    while (clause < CLAUSE_COUNT && !token_is(token, WORDS[clause]))
        clause++;
    return clause;
}

static void add_piece(Arena *arena, PieceList *pieces, Piece piece) {
    piece.astray = LIST_ANY(earlier, *pieces, earlier->clause >= piece.clause);
    if (!piece.astray && piece.clause > CLAUSE_FROM && pieces->count == 1)
        LIST_PUSH(arena, pieces, (Piece){CLAUSE_FROM, {piece.gap, piece.gap}, piece.gap});
    LIST_PUSH(arena, pieces, piece);
}

/* None unless the text starts a query. What cannot even be split into tokens ends the last. */
static PieceList cut_pieces(const Rescue *rescue, bool lexed) {
    const Token *tokens = rescue->tokens.items;
    int last = rescue->tokens.count - 1;
    while (lexed && last > 0 && token_is(&tokens[last - 1], ";"))
        last--;
    PieceList pieces = {0};
    for (int at = 0; at < last; at++) {
        Clause clause = clause_opened_by(&tokens[at]);
        if (clause < CLAUSE_COUNT && (pieces.count > 0 || clause == CLAUSE_SELECT))
            add_piece(rescue->arena, &pieces,
                      (Piece){clause, tokens[at].span, at > 0 ? tokens[at - 1].span.end : 0});
        if (token_is(&tokens[at], "(") && at < tokens[at].closer && tokens[at].closer < last)
            at = tokens[at].closer;
        if (pieces.count > 0)
            pieces.items[pieces.count - 1].span.end = tokens[at].span.end;
    }
    if (pieces.count > 0 && !lexed)
        pieces.items[pieces.count - 1].span.end = rescue->source->length;
    if (pieces.count == 1) {
        int end = pieces.items[0].span.end;
        add_piece(rescue->arena, &pieces, (Piece){CLAUSE_FROM, {end, end}, end});
    }
    return pieces;
}

/* The reference's clause, in the names of `frame` if there is one; NULL if it has none. */
static const char *clause_of_reference(const Rescue *rescue, const ParsedQuery *frame,
                                       Clause clause) {
    const ParsedQuery *reference = rescue->guide->reference;
    const Block *source = parsed_block_of(reference, outline_first(reference->syntax->query));
    if (!source || span_is_empty(source->outline.clauses[clause]))
        return NULL;
    const char *body =
        frame ? translate_clause(&(Pairing){reference, source, frame, frame->blocks.items}, clause)
              : parsed_text(reference, parsed_clause_body(reference, &source->outline, clause));
    return restyle_keywords(rescue->arena, reference->schema->dialect, rescue->source,
                            arena_printf(rescue->arena, "%s %s", clause_keyword(clause), body));
}

/* A query with the user's FROM, which tells what the user calls each table; or NULL. */
static const ParsedQuery *frame_of(const Rescue *rescue, const Piece *from) {
    const ParsedQuery *frame =
        parsed_read(rescue->arena, rescue->guide->reference->schema,
                    arena_printf(rescue->arena, "SELECT * %s",
                                 print_span(rescue->arena, rescue->source, from->span)));
    return frame && frame->blocks.count > 0 ? frame : NULL;
}

/* `chosen` has a bit for each piece that is replaced. */
static void try_pieces(Rescue *rescue, PieceList pieces, const ParsedQuery *frame,
                       unsigned chosen) {
    EditList edits = {0};
    int cost = 0;
    for (int i = 0; i < pieces.count; i++) {
        const Piece *piece = &pieces.items[i];
        if (!(chosen >> i & 1))
            continue;
        const char *text = piece->astray ? NULL : clause_of_reference(rescue, frame, piece->clause);
        if (text && span_is_empty(piece->span))
            text = arena_printf(rescue->arena, " %s", text);
        edits_replace(rescue->arena, &edits,
                      text ? piece->span : (Span){piece->gap, piece->span.end}, text ?: "");
        cost += rescue->source->length + piece->span.end - piece->span.start;
    }
    consider(rescue, edits, edits_apply(rescue->arena, rescue->source, edits), cost);
}

static void try_clauses(Rescue *rescue, bool lexed) {
    PieceList pieces = cut_pieces(rescue, lexed);
    if (pieces.count == 0 || pieces.count > MOST_PIECES)
        return;
    const Piece *from = LIST_FIND(piece, pieces, piece->clause == CLAUSE_FROM && !piece->astray);
    const ParsedQuery *frame = from ? frame_of(rescue, from) : NULL;
    unsigned from_bit = from ? 1U << (from - pieces.items) : 0;
    /* With all of them replaced, it would not be the user's query, unless it names those tables. */
    bool names_tables =
        LIST_ANY(table, rescue->guide->reference->syntax->froms,
                 LIST_ANY(token, rescue->tokens, names_equal(token->text, (*table)->table.text)));
    for (unsigned chosen = 1; chosen < (1U << pieces.count) - !names_tables; chosen++)
        try_pieces(rescue, pieces, chosen & from_bit ? NULL : frame, chosen);
}

static EditList replace(const void *context, Arena *arena, const Source *source, Span unknown) {
    const Guide *guide = context;
    Rescue rescue = {guide, arena, source, .least = INT_MAX};
    bool lexed = lex(arena, guide->analysis->dialect, source, source_span(source), &rescue.tokens,
                     &(Error){0});
    if (lexed && !span_is_empty(unknown))
        try_names(&rescue, unknown);
    if (rescue.best.count == 0)
        try_clauses(&rescue, lexed);
    return rescue.best;
}

const RepairGuide *goal_guide(const Analysis *analysis, const Goal *goal) {
    Arena *arena = analysis->arena;
    if (!goal->reference || goal->hints ||
        !reference_is_within_limits(analysis, goal->reference, &(Error){0}))
        return NULL;
    const char *sql = goal->reference->text;
    const ParsedQuery *reference = parsed_read(arena, analysis->schema, sql);
    if (!reference)
        return NULL;
    Guide *guide =
        ARENA_MAKE(arena, Guide, analysis, reference, words_of(arena, analysis->dialect, sql));
    return ARENA_MAKE(arena, RepairGuide, guide, unlikeness, replace);
}
