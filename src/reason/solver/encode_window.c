/* Window functions: each row's value is a fold or a pick over the rows of its frame. */
#include "base/language.h"
#include "reason/solver/encoder.h"
#include "sql/plan/dependency.h"

typedef struct {
    Encoder *encoder;
    Terms *terms;
    const Rel *rel;
    const Aggregate *call;
    SymbolicRelation input;
    int count;
    Ranking ranking;
    Term *same_partition;   /* [a * count + b]: b is there, and in the partition of a */
    Term *positions;        /* how many rows of its partition come before each row */
    Term *peer_groups;      /* how many groups of tied rows do */
    const SymbolList *keys; /* the first sort key, for a frame that measures values */
    const SymbolList *args;
    FoldInput fold_input;
} Window;

static int pair(const Window *window, int a, int b) {
    return a * window->count + b;
}

static Term precedes(const Window *window, int a, int b) {
    return ranking_precedes(window->encoder, &window->ranking, a, b);
}

static Term is_ahead(const Window *window, int a, int b) {
    return window->ranking.ahead[pair(window, a, b)];
}

static Term is_not_behind(const Window *window, int a, int b) {
    return term_not(window->terms, is_ahead(window, b, a));
}

static Term is_anywhere(const Window *window, G_GNUC_UNUSED int a, G_GNUC_UNUSED int b) {
    return window->terms->yes;
}

/* Whether `a` is ahead of `b`, and the first listed of the rows that it ties with. */
static Term leads_earlier_group(const Window *window, int a, int b) {
    Terms *terms = window->terms;
    Term leads = is_ahead(window, a, b);
    for (int i = 0; i < a && leads != terms->no; i++)
        leads = term_and(terms, leads,
                         term_not(terms, term_and(terms, window->same_partition[pair(window, a, i)],
                                                  window->ranking.tied[pair(window, a, i)])));
    return leads;
}

/* How many rows of the partition stand in the relation to the row `at`. */
static Term count_in_partition(const Window *window, int at,
                               Term (*relation)(const Window *, int, int)) {
    TermList counted = {0};
    for (int i = 0; i < window->count; i++)
        LIST_PUSH(window->encoder->arena, &counted,
                  term_and(window->terms, window->same_partition[pair(window, at, i)],
                           relation(window, i, at)));
    return term_count(window->terms, counted);
}

static Term *count_for_each(const Window *window, Term (*relation)(const Window *, int, int)) {
    Term *counts = ARENA_ARRAY(window->encoder->arena, Term, window->count);
    for (int i = 0; i < window->count; i++)
        counts[i] = encoder_goes_on(window->encoder) ? count_in_partition(window, i, relation)
                                                     : term_integer(window->terms, 0);
    return counts;
}

/* Whether `other` is on the inner side of an edge of the frame of `at`. */
static Term is_inside(const Window *window, int at, int other, FrameEdge edge, bool is_start) {
    Terms *terms = window->terms;
    FrameUnit unit = window->rel->frame.unit;
    if (edge.kind == EDGE_UNBOUNDED)
        return terms->yes;
    Term (*before)(const Window *, int, int) = unit == FRAME_ROWS ? precedes : is_ahead;
    Term by_order =
        term_not(terms, is_start ? before(window, other, at) : before(window, at, other));
    if (edge.kind == EDGE_CURRENT)
        return by_order;

    Term shift = symbol_constant(window->encoder, edge.offset).term;
    if (edge.kind == EDGE_PRECEDING)
        shift = term_subtract(terms, term_integer(terms, 0), shift);
    Term null = terms->no;
    Term distance = NULL;
    if (unit == FRAME_RANGE) {
        bool descending = window->rel->order.items[0].descending;
        Symbol here = window->keys[descending ? other : at].items[0];
        Symbol there = window->keys[descending ? at : other].items[0];
        null =
            term_any(terms, (TermList){(Term[]){here.null, there.null, here.text, there.text}, 4});
        distance = term_subtract(terms, there.term, here.term);
    } else {
        const Term *measure = unit == FRAME_ROWS ? window->positions : window->peer_groups;
        distance = at == other ? term_integer(terms, 0)
                               : term_subtract(terms, measure[other], measure[at]);
    }
    return term_if(terms, null, by_order,
                   is_start ? term_at_most(terms, shift, distance)
                            : term_at_most(terms, distance, shift));
}

static Term *frame_of(const Window *window, int at) {
    Terms *terms = window->terms;
    const Frame *frame = &window->rel->frame;
    Term *members = ARENA_ARRAY(window->encoder->arena, Term, window->count);
    for (int i = 0; i < window->count; i++) {
        bool drops_peers =
            frame->exclusion == EXCLUDE_GROUP || (frame->exclusion == EXCLUDE_TIES && i != at);
        Term excluded = drops_peers
                            ? window->ranking.tied[pair(window, at, i)]
                            : term_bool(terms, frame->exclusion == EXCLUDE_CURRENT_ROW && i == at);
        members[i] =
            term_all(terms, (TermList){(Term[]){window->same_partition[pair(window, at, i)],
                                                term_not(terms, excluded),
                                                is_inside(window, at, i, frame->from, true),
                                                is_inside(window, at, i, frame->to, false)},
                                       4});
    }
    return members;
}

/* A count among the call's arguments, which must be a constant of at least `least`. */
static int count_argument(const Window *window, int index, int least) {
    const Expr *count = window->call->args.items[index];
    if (count->kind == EXPR_CONSTANT && count->value.kind == VALUE_INTEGER &&
        count->value.integer >= least && count->value.integer <= G_MAXINT16)
        return (int)count->value.integer;
    encoder_refuse(window->encoder, N_("a window function's count varies or is out of range"));
    return 1;
}

/* The first argument on the nth of the candidates, counted from the front or the back. */
static Symbol nth_value(const Window *window, const Term *candidates, int n, bool from_back,
                        Symbol otherwise) {
    Terms *terms = window->terms;
    Symbol value = otherwise;
    for (int i = 0; i < window->count; i++) {
        TermList passed = {0};
        for (int j = 0; j < window->count && candidates[i] != terms->no; j++)
            LIST_PUSH(window->encoder->arena, &passed,
                      term_and(terms, candidates[j],
                               from_back ? precedes(window, i, j) : precedes(window, j, i)));
        Term is_nth =
            n == 1 ? term_not(terms, term_any(terms, passed))
                   : term_equal(terms, term_count(terms, passed), term_integer(terms, n - 1));
        value = symbol_if(window->encoder, term_and(terms, candidates[i], is_nth),
                          window->args[i].items[0], value);
    }
    return value;
}

static Symbol shifted_value(const Window *window, int at) {
    bool lags = window->call->kind == WINDOW_LAG;
    int distance = window->call->args.count > 1 ? count_argument(window, 1, 0) : 1;
    if (distance == 0)
        return window->args[at].items[0];
    Term *candidates = ARENA_ARRAY(window->encoder->arena, Term, window->count);
    for (int i = 0; i < window->count; i++)
        candidates[i] = term_and(window->terms, window->same_partition[pair(window, at, i)],
                                 lags ? precedes(window, i, at) : precedes(window, at, i));
    return nth_value(window, candidates, distance, lags,
                     window->call->args.count > 2 ? window->args[at].items[2]
                                                  : symbol_null(window->encoder));
}

static Term bucket_number(const Window *window, int at) {
    Terms *terms = window->terms;
    int buckets = count_argument(window, 0, 1);
    Term size = count_in_partition(window, at, is_anywhere);
    if (window->encoder->stretched) {
        Term operands[] = {term_integer(terms, buckets), term_stretched(window->encoder, size),
                           term_stretched(window->encoder, window->positions[at])};
        return term_apply(terms, "bucket", SORT_INT, (TermList){operands, 3});
    }
    TermList passed = {0};
    for (int rows = 1; rows <= window->count; rows++) {
        Term has_size = term_equal(terms, size, term_integer(terms, rows));
        for (int bucket = 1; bucket < MIN(buckets, rows); bucket++) {
            Term end = term_integer(terms, bucket * (rows / buckets) + MIN(bucket, rows % buckets));
            LIST_PUSH(window->encoder->arena, &passed,
                      term_and(terms, has_size, term_at_most(terms, end, window->positions[at])));
        }
    }
    return term_add(terms, term_count(terms, passed), term_integer(terms, 1));
}

static Symbol fraction(const Window *window, Term part, Term whole) {
    Terms *terms = window->terms;
    Term zero = term_integer(terms, 0);
    Symbol exact = symbol_number(window->encoder, terms->no, terms->no,
                                 term_if(terms, term_equal(terms, whole, zero), zero,
                                         encode_ratio(window->encoder, part, whole)));
    return symbol_in_type(window->encoder, exact, &window->rel->columns.items[0]->type,
                          (SymbolList){0});
}

/* As count_in_partition, for a count that the query sees. */
static Term count_seen(const Window *window, int at, Term (*relation)(const Window *, int, int)) {
    return term_stretched(window->encoder, count_in_partition(window, at, relation));
}

static Symbol window_value(const Window *window, int at) {
    Encoder *encoder = window->encoder;
    Terms *terms = window->terms;
    Term one = term_integer(terms, 1);
    AggregateKind kind = window->call->kind;
    switch (kind) {
    case WINDOW_ROW_NUMBER:
        return symbol_integer(encoder,
                              term_add(terms, term_stretched(encoder, window->positions[at]), one));
    case WINDOW_RANK:
        return symbol_integer(encoder, term_add(terms, count_seen(window, at, is_ahead), one));
    case WINDOW_DENSE_RANK:
        return symbol_integer(
            encoder, term_add(terms, term_stretched(encoder, window->peer_groups[at]), one));
    case WINDOW_PERCENT_RANK:
        return fraction(window, count_seen(window, at, is_ahead),
                        term_subtract(terms, count_seen(window, at, is_anywhere), one));
    case WINDOW_CUME_DIST:
        return fraction(window, count_seen(window, at, is_not_behind),
                        count_seen(window, at, is_anywhere));
    case WINDOW_NTILE:
        return symbol_integer(encoder, bucket_number(window, at));
    case WINDOW_LAG:
    case WINDOW_LEAD:
        return shifted_value(window, at);
    case WINDOW_FIRST_VALUE:
    case WINDOW_LAST_VALUE:
    case WINDOW_NTH_VALUE:
        return nth_value(window, frame_of(window, at),
                         kind == WINDOW_NTH_VALUE ? count_argument(window, 1, 1) : 1,
                         kind == WINDOW_LAST_VALUE, symbol_null(encoder));
    default:
        return encode_fold(encoder, &window->fold_input, frame_of(window, at));
    }
}

/* Ties leave the result open unless keys rule them out or the tied rows are duplicates. */
static void note_ties(const Window *window) {
    Encoder *encoder = window->encoder;
    Terms *terms = window->terms;
    ExprList keys = {0};
    LIST_APPEND(encoder->arena, &keys, window->rel->exprs);
    LIST_FOREACH (key, window->rel->order)
        LIST_PUSH(encoder->arena, &keys, key->expr);
    if (rel_is_unique_on(encoder->arena, window->rel->input, keys))
        return;
    ExprList columns = {0};
    LIST_FOREACH (source, window->input.sources)
        LIST_APPEND(encoder->arena, &columns, (*source)->columns);
    const SymbolList *rows = relation_map(encoder, &window->input, columns, encode_exprs);
    for (int a = 0; a < window->count && encoder_goes_on(encoder); a++)
        for (int b = 0; b < a; b++)
            encoder_note(
                encoder, &encoder->opens,
                term_all(terms, (TermList){(Term[]){window->input.rows.items[a].present,
                                                    window->same_partition[pair(window, a, b)],
                                                    window->ranking.tied[pair(window, a, b)],
                                                    term_not(terms, symbols_same(encoder, rows[a],
                                                                                 rows[b]))},
                                           4}));
}

static void find_partitions(Window *window) {
    Encoder *encoder = window->encoder;
    const SymbolList *keys = relation_map(encoder, &window->input, window->rel->exprs, encode_keys);
    window->same_partition = ARENA_ARRAY(encoder->arena, Term, window->count * window->count);
    for (int a = 0; a < window->count; a++)
        for (int b = 0; b < window->count; b++)
            window->same_partition[pair(window, a, b)] =
                a == b ? window->terms->yes
                       : term_and(window->terms, window->input.rows.items[b].present,
                                  symbols_same(encoder, keys[a], keys[b]));
}

SymbolicRelation encode_window(Encoder *encoder, const Rel *rel) {
    Term outer = encoder->guard;
    Window window = {.encoder = encoder,
                     .terms = encoder->terms,
                     .rel = rel,
                     .call = &rel->aggregates.items[0],
                     .input = encode_rel(encoder, rel->input)};
    SymbolicRelation output = {
        sources_extended(encoder, window.input.sources, (RelList){(Rel **)&rel, 1})};
    if (window.call->kind == AGGREGATE_CONCAT)
        encoder_refuse(encoder, N_("concatenation over a window has no encoding"));
    window.ranking = encode_ranking(encoder, &window.input, rel->order);
    if (!encoder_goes_on(encoder))
        return output;
    window.count = window.ranking.count;
    find_partitions(&window);
    window.positions = count_for_each(&window, precedes);
    if (window.call->kind == WINDOW_DENSE_RANK || rel->frame.unit == FRAME_GROUPS)
        window.peer_groups = count_for_each(&window, leads_earlier_group);
    if (rel->order.count > 0)
        window.keys = relation_map(encoder, &window.input, (ExprList){&rel->order.items[0].expr, 1},
                                   encode_exprs);
    if (aggregate_needs_window(window.call->kind))
        window.args = relation_map(encoder, &window.input, window.call->args, encode_exprs);
    else
        window.fold_input =
            encode_fold_input(encoder, window.call, &rel->columns.items[0]->type, &window.input);
    if (window_sees_ties(rel))
        note_ties(&window);
    for (int at = 0; at < window.count && encoder_goes_on(encoder); at++) {
        const MaybeRow *row = &window.input.rows.items[at];
        encoder->guard = term_and(window.terms, outer, row->present);
        Symbol value = window_value(&window, at);
        SymbolList cells = {arena_copy(encoder->arena, &value, sizeof value), 1};
        relation_add(encoder, &output, row->present,
                     records_extended(encoder, &window.input, row->records, cells));
    }
    return output;
}
