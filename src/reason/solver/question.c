#include "reason/solver/question.h"

#include "sql/plan/dependency.h"

typedef struct {
    Term present;
    SymbolList cells;
} OutputRow;

typedef LIST(OutputRow) OutputRows;

static OutputRows encode_output(Encoder *encoder, const Query *query) {
    SymbolicRelation relation = encode_rel(encoder, query->root);
    SymbolList *cells = relation_map(encoder, &relation, rel_output(query->root), encode_exprs);
    OutputRows rows = {0};
    for (int i = 0; i < relation.rows.count; i++) {
        if (query->root->order_shows)
            LIST_PUSH(encoder->arena, &cells[i],
                      symbol_integer(encoder, relation.rows.items[i].position));
        LIST_PUSH(encoder->arena, &rows, (OutputRow){relation.rows.items[i].present, cells[i]});
    }
    return rows;
}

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
static SymbolList encode_probe(Encoder *encoder, OutputRows left, OutputRows right, int width) {
    Terms *terms = encoder->terms;
    SymbolList probe = {0};
    for (int column = 0; column < width; column++) {
        Symbol shape = symbol_null(encoder);
        for (int i = 0; i < left.count + right.count; i++) {
            Symbol cell =
                (i < left.count ? left.items[i] : right.items[i - left.count]).cells.items[column];
            if (i == 0 || cell.term->sort > shape.term->sort)
                shape.term = cell.term;
            bool same_class = i == 0 || cell.text == shape.text;
            shape.text = same_class ? cell.text
                                    : term_variable(terms, SORT_BOOL, "probe %d is text", column);
            shape.null = i == 0 || cell.null == shape.null
                             ? cell.null
                             : term_variable(terms, SORT_BOOL, "probe %d is null", column);
        }
        shape.term =
            term_variable(terms, shape.term->sort, "probe %d.%d", column, shape.term->sort);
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

static bool has_no_repeats(Arena *arena, const Query *query) {
    return query->root->order_shows ||
           rel_is_unique_on(arena, query->root, rel_output(query->root));
}

/* Two bags differ if some row is in one more often than in the other. */
static Term encode_difference(Encoder *encoder, const Question *question) {
    Terms *terms = encoder->terms;
    OutputRows left = encode_output(encoder, question->left);
    OutputRows right = encode_output(encoder, question->right);
    OutputRows left_rest = left, right_rest = right;
    LIST_KEEP(encoder->arena, &left_rest);
    LIST_KEEP(encoder->arena, &right_rest);
    cancel_equal_rows(&left_rest, &right_rest);
    if (left_rest.count + right_rest.count == 0 || encoder->refusal)
        return terms->no;
    if (question->comparison != COMPARE_SET) {
        left = left_rest;
        right = right_rest;
    }
    SymbolList probe = encode_probe(encoder, left, right,
                                    question->left->width + question->left->root->order_shows);
    TermList in_left = rows_equal_to(encoder, left, probe);
    TermList in_right = rows_equal_to(encoder, right, probe);
    if (question->comparison == COMPARE_SET || (has_no_repeats(encoder->arena, question->left) &&
                                                has_no_repeats(encoder->arena, question->right)))
        return term_not(terms,
                        term_equal(terms, term_any(terms, in_left), term_any(terms, in_right)));
    return term_not(terms,
                    term_equal(terms, term_count(terms, in_left), term_count(terms, in_right)));
}

Formula encode_question(Encoder *encoder, const Question *question) {
    Terms *terms = encoder->terms;
    Term goal = NULL;
    if (question->rel) {
        SymbolicRelation relation = encode_rel(encoder, question->rel);
        goal = relation_has_row(encoder, &relation);
        if (question->left)
            encode_rel(encoder, question->left->root);
    } else {
        goal = encode_difference(encoder, question);
    }
    Term open = term_any(terms, encoder->opens);
    Term overrun = term_any(terms, encoder->overruns);
    Term wanted = term_not(terms, term_or(terms, overrun, term_any(terms, encoder->failures)));
    if (question->seek == SEEK_SURE_DIFFERENCE || question->seek == SEEK_SURE_ROW)
        goal = term_and(terms, goal, term_not(terms, open));
    else if (question->seek == SEEK_CHOICE)
        goal = open;
    /* Past the rounds encoded, anything might happen. */
    return (Formula){term_or(terms, goal, overrun), wanted};
}

void assert_database(Encoder *encoder, const Database *database) {
    Terms *terms = encoder->terms;
    /* Where a key sorts the rows, a given row may stand in any place. */
    LIST_FOREACH (table, encoder->schema->used) {
        RowList given = database_rows(database, *table);
        const SymbolicRelation *relation = &encoder->tables[(*table)->slot];
        for (int r = 0; r < relation->rows.count; r++)
            encoder_assert(encoder, term_equal(terms, relation->rows.items[r].present,
                                               term_bool(terms, r < given.count)));
        LIST_FOREACH (row, given) {
            TermList places = {0};
            for (int r = 0; r < given.count; r++) {
                Term holds = term_bool(terms, (*table)->keys.count > 0 || given.items + r == row);
                for (int i = 0; i < (*table)->columns.count; i++) {
                    Symbol cell = relation->rows.items[r].records[0]->cells[i];
                    Symbol value = symbol_constant(encoder, (*row)[i]);
                    if (column_matters(&(*table)->columns.items[i]))
                        holds = term_and(
                            terms, term_and(terms, holds, symbol_same(encoder, cell, value)),
                            term_or(terms, value.null, term_equal(terms, cell.whole, value.whole)));
                }
                LIST_PUSH(encoder->arena, &places, holds);
            }
            int copies = 0;
            LIST_FOREACH (other, given)
                copies += (*table)->keys.count > 0 &&
                          result_compare_rows(*row, *other, (*table)->columns.count) == 0;
            encoder_assert(encoder, term_at_most(terms, term_integer(terms, MAX(1, copies)),
                                                 term_count(terms, places)));
        }
    }
}
