/*
 * That two outcomes differ.
 *
 * Two bags differ if some row is in one more often than in the other. Two lists differ if, at some
 * place where the left one has no tie, the bags of the rows before it do. That is costly to say, so
 * it waits behind a simpler test, which usually ends the matter: with its sort keys added to each
 * row, the bags are equal.
 */
#include "reason/solver/question.h"
#include "sql/plan/dependency.h"

typedef struct {
    Term present;
    SymbolList cells;
} OutputRow;

typedef LIST(OutputRow) OutputRows;

/* The result of one query. */
typedef struct {
    const Query *query;
    SymbolicRelation relation;
    const SymbolList *cells;
    Ranking ranking;
} Output;

/* Results are equal if they are so in any of these readings of their cells. */
typedef enum {
    READ_AS_COMPUTED,
    READ_AS_IDEAL,    /* the last digits of a real do not count */
    READ_AS_COLLATED, /* nor does which of its spellings stands for a group */
} Reading;

typedef struct {
    Encoder *encoder;
    Terms *terms;
    Comparison comparison;
    Output sides[2];
} Comparer;

/* Takes out each pair of rows that the two sides spell alike. */
static void cancel_equal_rows(OutputRows *left, OutputRows *right) {
    for (int i = left->count - 1; i >= 0; i--) {
        for (int j = 0; j < right->count; j++) {
            if (left->items[i].present == right->items[j].present &&
                symbols_coincide(left->items[i].cells, right->items[j].cells)) {
                left->items[i] = left->items[--left->count];
                right->items[j] = right->items[--right->count];
                break;
            }
        }
    }
}

/* An unknown row that can stand for any row of either side. */
static SymbolList encode_probe(Encoder *encoder, OutputRows left, OutputRows right) {
    Terms *terms = encoder->terms;
    const OutputRow *first = left.count > 0 ? left.items : right.items;
    g_assert(first);
    int width = first->cells.count;
    SymbolList probe = {0};
    for (int column = 0; column < width; column++) {
        Symbol shape = symbol_null(encoder);
        Term is_text = term_fresh(terms, SORT_BOOL, "probe is text");
        Term is_null = term_fresh(terms, SORT_BOOL, "probe is null");
        for (int i = 0; i < left.count + right.count; i++) {
            Symbol cell =
                (i < left.count ? left.items[i] : right.items[i - left.count]).cells.items[column];
            if (i == 0 || cell.term->sort > shape.term->sort)
                shape.term = cell.term;
            bool same_class = i == 0 || cell.text == shape.text;
            shape.text = same_class ? cell.text : is_text;
            shape.null = i == 0 || cell.null == shape.null ? cell.null : is_null;
        }
        shape.term = term_fresh(terms, shape.term->sort, "probe");
        shape.constant = NULL;
        LIST_PUSH(encoder->arena, &probe, shape);
    }
    return probe;
}

static TermList rows_equal_to(Encoder *encoder, OutputRows rows, SymbolList probe) {
    TermList equal = {0};
    LIST_FOREACH (row, rows)
        LIST_PUSH(encoder->arena, &equal,
                  term_and(encoder->terms, row->present, symbols_same(encoder, row->cells, probe)));
    return equal;
}

static Term bags_differ(Encoder *encoder, const OutputRows *sides, bool ignores_repeats,
                        bool has_no_repeats) {
    Terms *terms = encoder->terms;
    OutputRows left = sides[0], right = sides[1];
    LIST_KEEP(encoder->arena, &left);
    LIST_KEEP(encoder->arena, &right);
    cancel_equal_rows(&left, &right);
    if (left.count + right.count == 0)
        return terms->no;
    if (ignores_repeats) {
        left = sides[0];
        right = sides[1];
    }
    SymbolList probe = encode_probe(encoder, left, right);
    TermList in_left = rows_equal_to(encoder, left, probe);
    TermList in_right = rows_equal_to(encoder, right, probe);
    Term (*measure)(Terms *, TermList) = ignores_repeats || has_no_repeats ? term_any : term_count;
    return term_not(terms, term_equal(terms, measure(terms, in_left), measure(terms, in_right)));
}

static ExprList shown_columns(const Query *query) {
    return (ExprList){rel_output(query->root).items, query->width};
}

static Output encode_output(Encoder *encoder, const Query *query) {
    Output output = {query, encode_rel(encoder, query->root)};
    output.cells = relation_map(encoder, &output.relation, shown_columns(query), encode_exprs);
    return output;
}

static bool have_one_form(const Dialect *dialect, const Type *a, const Type *b) {
    if (!type_has_own_form(dialect, a) || !type_has_own_form(dialect, b))
        return type_has_own_form(dialect, a) == type_has_own_form(dialect, b);
    return a->kind == b->kind && a->length == b->length && (a->zoned || a->scale == b->scale) &&
           a->zoned == b->zoned;
}

static Symbol read_cell(const Comparer *comparer, int side, int row, int column, Reading reading) {
    Encoder *encoder = comparer->encoder;
    const Expr *own = shown_columns(comparer->sides[side].query).items[column];
    const Expr *other = shown_columns(comparer->sides[!side].query).items[column];
    Symbol cell = comparer->sides[side].cells[row].items[column];
    if (!have_one_form(encoder->schema->dialect, &own->type, &other->type))
        return symbol_shown(encoder, cell, &own->type);
    if (reading == READ_AS_IDEAL && cell.ideal)
        cell.term = cell.ideal;
    if (reading == READ_AS_COLLATED && expr_collation(own) == expr_collation(other))
        return symbol_collated(encoder, cell, expr_collation(own));
    return cell;
}

static OutputRows read_rows(const Comparer *comparer, int side, Reading reading) {
    const Output *output = &comparer->sides[side];
    Arena *arena = comparer->encoder->arena;
    OutputRows rows = {0};
    for (int i = 0; i < output->relation.rows.count; i++) {
        OutputRow row = {output->relation.rows.items[i].present};
        for (int column = 0; column < output->query->width; column++)
            LIST_PUSH(arena, &row.cells, read_cell(comparer, side, i, column, reading));
        LIST_PUSH(arena, &rows, row);
    }
    return rows;
}

/* Order */

static bool sorts_alike(const SortKey *a, const SortKey *b) {
    return a->descending == b->descending && a->nulls_first == b->nulls_first &&
           expr_sort_collation(a->expr) == expr_sort_collation(b->expr) &&
           type_is_number(a->expr->type.kind) == type_is_number(b->expr->type.kind);
}

/* True unless the rows are the same together with the left query's keys, which the right starts
 * with. */
static Term keyed_bags_differ(const Comparer *comparer, Reading reading) {
    Encoder *encoder = comparer->encoder;
    SortKeyList left = comparer->sides[0].query->order, right = comparer->sides[1].query->order;
    if (left.count == 0 || left.count > right.count)
        return comparer->terms->yes;
    for (int i = 0; i < left.count; i++)
        if (!sorts_alike(&left.items[i], &right.items[i]))
            return comparer->terms->yes;
    OutputRows rows[2];
    for (int side = 0; side < 2; side++) {
        const Output *output = &comparer->sides[side];
        ExprList exprs = {0};
        for (int i = 0; i < left.count; i++)
            LIST_PUSH(encoder->arena, &exprs, output->query->order.items[i].expr);
        const SymbolList *keys = relation_map(encoder, &output->relation, exprs, encode_keys);
        rows[side] = read_rows(comparer, side, reading);
        for (int i = 0; i < rows[side].count; i++)
            LIST_APPEND(encoder->arena, &rows[side].items[i].cells, keys[i]);
    }
    return bags_differ(encoder, rows, false, false);
}

/* Adds to each row whether it lies before the split. Gives whether that parts unlike, tied rows. */
static Term split_rows(const Comparer *comparer, const Ranking *ranking, OutputRows rows,
                       Term split) {
    Encoder *encoder = comparer->encoder;
    Terms *terms = comparer->terms;
    TermList early = {0}, parted = {0};
    g_assert(rows.items || ranking->count == 0);
    for (int a = 0; a < ranking->count; a++) {
        TermList before = {0};
        for (int b = 0; b < ranking->count; b++)
            LIST_PUSH(
                encoder->arena, &before,
                term_and(terms, rows.items[b].present, ranking_precedes(encoder, ranking, b, a)));
        LIST_PUSH(encoder->arena, &early, term_less(terms, term_count(terms, before), split));
        for (int b = 0; b < a; b++) {
            Term parts[] = {
                rows.items[a].present, rows.items[b].present, ranking->tied[a * ranking->count + b],
                term_not(terms, term_equal(terms, early.items[a], early.items[b])),
                term_not(terms, symbols_same(encoder, rows.items[a].cells, rows.items[b].cells))};
            LIST_PUSH(encoder->arena, &parted,
                      term_all(terms, (TermList){parts, G_N_ELEMENTS(parts)}));
        }
    }
    for (int i = 0; i < early.count; i++)
        LIST_PUSH(encoder->arena, &rows.items[i].cells,
                  symbol_condition(encoder, terms->no, early.items[i]));
    return term_any(terms, parted);
}

/* `term`, or a flag that stands for it until a model needs more. */
static Term held_back(Encoder *encoder, Term term) {
    Term flag = term_fresh(encoder->terms, SORT_BOOL, "holds");
    encoder_define(encoder, COST_LINEAR, flag, term_equal(encoder->terms, flag, term));
    return flag;
}

static Term lists_differ(Comparer *comparer, Reading reading) {
    Encoder *encoder = comparer->encoder;
    Terms *terms = comparer->terms;
    Term keyed = keyed_bags_differ(comparer, reading);
    if (keyed == terms->no)
        return keyed;
    Term split = term_fresh(terms, SORT_INT, "split");
    OutputRows rows[2];
    Term parted[2];
    for (int side = 0; side < 2; side++) {
        Output *output = &comparer->sides[side];
        if (!output->ranking.ahead)
            output->ranking = encode_ranking(encoder, &output->relation, output->query->order);
        rows[side] = read_rows(comparer, side, reading);
        parted[side] = split_rows(comparer, &output->ranking, rows[side], split);
    }
    if (encoder->refusal)
        return terms->no;
    /* The ties of a query that does not sort are not meant, so they are as open as the right's. */
    bool ties_are_free = query_sorts(comparer->sides[0].query);
    Term counts = ties_are_free ? term_not(terms, parted[0]) : terms->yes;
    Term open = term_and(terms, counts, term_or(terms, parted[0], parted[1]));
    Term differs = term_and(terms, counts, bags_differ(encoder, rows, false, false));
    if (keyed != terms->yes) {
        open = open == terms->no ? open : held_back(encoder, open);
        differs = held_back(encoder, differs);
    }
    if (reading == READ_AS_COMPUTED)
        encoder_note(encoder, &encoder->opens, term_and(terms, keyed, open));
    return term_and(terms, keyed, differs);
}

/* Outcomes */

static Term results_differ(Comparer *comparer, Reading reading) {
    const Output *sides = comparer->sides;
    if (comparer->comparison == COMPARE_LIST &&
        MAX(sides[0].relation.rows.count, sides[1].relation.rows.count) > 1)
        return lists_differ(comparer, reading);
    OutputRows rows[] = {read_rows(comparer, 0, reading), read_rows(comparer, 1, reading)};
    bool has_no_repeats = reading == READ_AS_COMPUTED &&
                          !ARRAY_ANY(side, sides, 2,
                                     !rel_is_unique_on(comparer->encoder->arena, side->query->root,
                                                       shown_columns(side->query)));
    return bags_differ(comparer->encoder, rows, comparer->comparison == COMPARE_SET,
                       has_no_repeats);
}

static bool shows_rounded(const Output *output) {
    return ARRAY_ANY(row, output->cells, output->relation.rows.count,
                     LIST_ANY(cell, *row, cell->ideal));
}

/* Whether the query surely fails, since it shows a value that does. */
static Term shows_failure(Encoder *encoder, const Output *output) {
    TermList failures = {0};
    for (int i = 0; i < output->relation.rows.count; i++)
        LIST_FOREACH (cell, output->cells[i])
            LIST_PUSH(encoder->arena, &failures,
                      term_and(encoder->terms, output->relation.rows.items[i].present,
                               symbol_failed(encoder, *cell)));
    return term_any(encoder->terms, failures);
}

static Term rows_differ(Comparer *comparer) {
    Encoder *encoder = comparer->encoder;
    Terms *terms = comparer->terms;
    Term differs = encoder->refusal ? terms->no : results_differ(comparer, READ_AS_COMPUTED);
    if (differs == terms->no)
        return differs;
    if (shows_rounded(&comparer->sides[0]) || shows_rounded(&comparer->sides[1]))
        differs = term_and(terms, differs, results_differ(comparer, READ_AS_IDEAL));
    if (encoder->respellings.count == 0)
        return differs;
    Term respelt = term_any(terms, encoder->respellings);
    return term_and(terms, differs,
                    held_back(encoder, term_implies(terms, respelt,
                                                    results_differ(comparer, READ_AS_COLLATED))));
}

/* The rows of the table after the statement. `fails` gets whether one holds a value that does. */
static OutputRows table_after(Encoder *encoder, const Query *query, const Table *table,
                              Term *fails) {
    const Contents *contents =
        query->write ? LIST_FIND(each, query->write->contents, each->table == table) : NULL;
    const Rel *rel = contents ? contents->rows : table->row;
    SymbolicRelation relation = encode_rel(encoder, rel);
    const SymbolList *cells = relation_map(
        encoder, &relation, (ExprList){rel->columns.items, table->columns.count}, encode_exprs);
    OutputRows rows = {0};
    for (int i = 0; i < relation.rows.count; i++) {
        Term present = relation.rows.items[i].present;
        LIST_PUSH(encoder->arena, &rows, (OutputRow){present, cells[i]});
        *fails = term_or(encoder->terms, *fails,
                         term_and(encoder->terms, present, symbols_failed(encoder, cells[i])));
    }
    return rows;
}

static Term tables_differ(const Comparer *comparer, Term *fails) {
    Encoder *encoder = comparer->encoder;
    Term differs = comparer->terms->no;
    LIST_FOREACH (table, encoder->schema->used) {
        if (!ARRAY_ANY(side, comparer->sides, 2,
                       side->query->write &&
                           LIST_ANY(each, side->query->write->contents, each->table == *table)))
            continue;
        OutputRows rows[2];
        for (int side = 0; side < 2; side++)
            rows[side] = table_after(encoder, comparer->sides[side].query, *table, &fails[side]);
        if (!encoder->refusal)
            differs = term_or(comparer->terms, differs, bags_differ(encoder, rows, false, false));
    }
    return differs;
}

Term encode_difference(Encoder *encoder, const Question *question) {
    Terms *terms = encoder->terms;
    Comparer comparer = {encoder, terms, question->comparison};
    const Query *queries[] = {question->left, question->right};
    SymbolicRefusal refusals[2];
    Term fails[2];
    for (int side = 0; side < 2; side++) {
        comparer.sides[side] = encode_output(encoder, queries[side]);
        refusals[side] = encode_refusal(encoder, queries[side]);
        fails[side] =
            term_or(terms, refusals[side].fails, shows_failure(encoder, &comparer.sides[side]));
    }
    Term differs = rows_differ(&comparer);
    differs = term_or(terms, differs, tables_differ(&comparer, fails));
    differs = term_or(terms, differs, term_or(terms, refusals[0].fails, refusals[1].fails));
    differs = term_and(terms, differs, term_not(terms, term_and(terms, fails[0], fails[1])));
    return term_or(terms, differs, term_or(terms, refusals[0].is_unsure, refusals[1].is_unsure));
}
