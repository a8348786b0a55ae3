#include "reason/solver/question.h"

Formula encode_question(Encoder *encoder, const Question *question) {
    Terms *terms = encoder->terms;
    Term goal = NULL;
    if (question->rel) {
        SymbolicRelation relation = encode_rel(encoder, question->rel);
        goal = relation_has_row(encoder, &relation);
        if (question->left) {
            encode_rel(encoder, question->left->root);
            goal = term_and(terms, goal,
                            term_not(terms, encode_refusal(encoder, question->left).fails));
        }
    } else {
        goal = encode_difference(encoder, question);
    }
    Term open = term_any(terms, encoder->opens);
    Term overrun = term_any(terms, encoder->overruns);
    bool minds_failures = encoder->strict && !question->rel;
    Term wanted =
        term_not(terms, term_or(terms, overrun,
                                minds_failures ? terms->no : term_any(terms, encoder->failures)));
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
