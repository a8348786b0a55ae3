/* Questions as formulas, and the loop that replays each model and learns from a false one. */
#include "solve/solver.h"

#include "eval/validity.h"
#include "plan/dependency.h"
#include "plan/walk.h"
#include "solve/encoder.h"

/* Z3 keeps every term until its context ends, so a long job starts afresh now and then. */
enum { TERMS_WORTH_KEEPING = 200000 };

/* How many false models each stage may learn from. */
enum { EXACT_ROUNDS = 5, PLAIN_ROUNDS = 12 };

struct Solver {
    Z3 z3;
    const Schema *schema;
    ValueList pool;
    Terms *terms;
    Evaluator *evaluator;
};

Solver *solver_new(const Schema *schema, ValueList pool, Error *error) {
    Z3 z3 = {0};
    if (!z3_load(&z3, error))
        return NULL;
    Solver *solver = g_new(Solver, 1);
    *solver = (Solver){z3, schema, pool, terms_new(&z3), evaluator_new(schema)};
    return solver;
}

void solver_free(Solver *solver) {
    if (!solver)
        return;
    terms_free(solver->terms);
    evaluator_free(solver->evaluator);
    g_free(solver);
}

void solver_preload(void) {
    z3_load(&(Z3){0}, &(Error){0});
}

typedef struct {
    Term present;
    SymbolList cells;
} OutputRow;

typedef LIST(OutputRow) OutputRows;

static OutputRows encode_output(Encoder *encoder, const Query *query) {
    Relation relation = encode_rel(encoder, query->root);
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
static void cancel_twins(OutputRows *left, OutputRows *right) {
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
    OutputRows left_rest = {
        arena_copy(encoder->arena, left.items, sizeof(OutputRow) * (size_t)left.count), left.count};
    OutputRows right_rest = {
        arena_copy(encoder->arena, right.items, sizeof(OutputRow) * (size_t)right.count),
        right.count};
    cancel_twins(&left_rest, &right_rest);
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

/* What must hold, and what should: a model in which a query fails is of no use. */
typedef struct {
    Term needed;
    Term wanted;
} Goal;

static Goal encode_goal(Encoder *encoder, const Question *question) {
    Terms *terms = encoder->terms;
    Term goal = NULL;
    if (question->seek == SEEK_ROW) {
        Relation relation = encode_rel(encoder, question->rel);
        goal = relation_has_row(encoder, &relation);
        if (question->left)
            encode_rel(encoder, question->left->root);
    } else {
        goal = encode_difference(encoder, question);
    }
    Term open = term_any(terms, encoder->opens);
    Term overrun = term_any(terms, encoder->overruns);
    Term wanted = term_not(terms, term_or(terms, overrun, term_any(terms, encoder->failures)));
    if (question->seek == SEEK_ROW)
        wanted = term_and(terms, wanted, term_not(terms, open));
    else if (question->seek == SEEK_SURE_DIFFERENCE)
        goal = term_and(terms, goal, term_not(terms, open));
    else if (question->seek == SEEK_CHOICE)
        goal = open;
    /* Past the rounds encoded, anything might happen. */
    return (Goal){term_or(terms, goal, overrun), wanted};
}

static void assert_database(Encoder *encoder, const Database *database) {
    Terms *terms = encoder->terms;
    /* Rows are sorted by a key, so each given row is matched with the one of its rank. */
    LIST_FOREACH (table, encoder->schema->used) {
        RowList given = database_rows(database, *table);
        const Relation *relation = &encoder->tables[(*table)->slot];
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

static void encoder_clear(Encoder *encoder) {
    g_hash_table_unref(encoder->join_orders);
    g_hash_table_unref(encoder->known);
    arena_free(encoder->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Encoder, encoder_clear)

static Encoder encoder_start(Solver *solver, const Question *question, Deadline deadline) {
    if (solver->terms->count > TERMS_WORTH_KEEPING) {
        terms_free(solver->terms);
        solver->terms = terms_new(&solver->z3);
    }
    Arena *arena = arena_new();
    TextLine line = text_line_new(arena);
    text_line_place_all(&line, solver->pool);
    int operators = solver->schema->rel_count;
    Encoder encoder = {.arena = arena,
                       .terms = solver->terms,
                       .line = arena_copy(arena, &line, sizeof line),
                       .schema = solver->schema,
                       .rows = question->rows,
                       .deadline = deadline,
                       .current = ARENA_ARRAY(arena, Record *, operators),
                       .memos = ARENA_ARRAY(arena, Relation *, operators),
                       .join_orders = g_hash_table_new(NULL, NULL),
                       .guard = solver->terms->yes,
                       .free_choices =
                           question->seek == SEEK_ANY_DIFFERENCE || question->seek == SEEK_ROW,
                       .pool = solver->pool,
                       .known = g_hash_table_new(NULL, NULL)};
    encode_tables(&encoder);
    encoder.failures.count = 0;
    if (question->given)
        assert_database(&encoder, question->given);
    return encoder;
}

/* One question on its way through the prover. */
typedef struct {
    Solver *solver;
    Arena *arena;
    const Question *question;
    Encoder *encoder;
    Prover *prover;
    int facts_told;
    Satisfiability last; /* of the latest check */
    Answer answer;
} Inquiry;

static Satisfiability check(Inquiry *inquiry, Term assumption) {
    const TermList *facts = &inquiry->encoder->facts;
    for (; inquiry->facts_told < facts->count; inquiry->facts_told++)
        prover_assert(inquiry->prover, facts->items[inquiry->facts_told]);
    inquiry->last = inquiry->encoder->refusal
                        ? UNDECIDED
                        : prover_check(inquiry->prover, assumption, inquiry->encoder->deadline);
    return inquiry->last;
}

static bool model_is_answer(Inquiry *inquiry) {
    Database *database = &inquiry->answer.database;
    if (!model_read(inquiry->encoder, inquiry->prover, inquiry->arena, database) ||
        !database_complete(inquiry->solver->evaluator, inquiry->arena, database) ||
        !inquiry->question->accept(database, inquiry->question->context))
        return false;
    inquiry->answer.status = SOLVE_FOUND;
    return true;
}

/* Searches among all databases, so that finding none is a proof. True if that settles it. */
static bool search_exactly(Inquiry *inquiry, int rounds) {
    for (int round = 0; round < rounds; round++) {
        Satisfiability result = check(inquiry, NULL);
        if (result == UNSATISFIABLE)
            inquiry->answer.status = SOLVE_IMPOSSIBLE;
        if (result != SATISFIABLE)
            return result == UNSATISFIABLE;
        if (model_is_answer(inquiry))
            return true;
        if (!model_refute(inquiry->encoder, inquiry->prover))
            return false;
    }
    return false;
}

/* Searches among databases whose values can be written down and tried on the real functions. */
static bool search_plainly(Inquiry *inquiry, Term wanted, Plainness plainness) {
    Encoder *encoder = inquiry->encoder;
    Terms *terms = encoder->terms;
    Term stage = term_fresh(terms, SORT_BOOL, "plain");
    encoder_assert(
        encoder,
        term_implies(terms, stage, term_and(terms, wanted, tables_are_plain(encoder, plainness))));
    for (int round = 0; round < PLAIN_ROUNDS && check(inquiry, stage) == SATISFIABLE; round++) {
        if (model_is_answer(inquiry))
            return true;
        Term exclusion = model_exclusion(encoder, inquiry->prover);
        model_refute(encoder, inquiry->prover);
        encoder_assert(encoder, term_implies(terms, stage, exclusion));
    }
    return false;
}

static const char *explain_unknown(const Inquiry *inquiry) {
    const Encoder *encoder = inquiry->encoder;
    if (encoder->refusal)
        return encoder->refusal;
    if (encoder->overruns.count > 0)
        return "a recursion can go deeper than the solver follows it";
    if (encoder->approximate)
        return "it depends on a function that the solver cannot see into";
    if (encoder->failures.count > 0)
        return "the solver found only data on which a query may raise an error";
    return "the solver found only data that does not hold up when it is run";
}

Answer solver_ask(Solver *solver, Arena *arena, const Question *question, Deadline deadline) {
    static const Plainness STAGES[] = {{0, 1000000, true}, {3, INT64_MAX, false}};
    g_auto(Encoder) encoder = encoder_start(solver, question, deadline);
    Goal goal = encode_goal(&encoder, question);
    if (goal.needed == encoder.terms->no && !encoder.refusal)
        return (Answer){SOLVE_IMPOSSIBLE};
    encoder_assert(&encoder, goal.needed);
    g_autoptr(Prover) prover = prover_new(encoder.terms, (unsigned)question->attempt);
    Inquiry inquiry = {solver, arena, question, &encoder, prover, .answer = {SOLVE_UNKNOWN}};

    bool settled = search_exactly(&inquiry, EXACT_ROUNDS);
    for (size_t i = 0; i < G_N_ELEMENTS(STAGES) && !settled && encoder_goes_on(&encoder); i++)
        settled = search_plainly(&inquiry, goal.wanted, STAGES[i]);
    if (settled || search_exactly(&inquiry, 1))
        return inquiry.answer;
    encoder_goes_on(&encoder);
    bool exact = !encoder.refusal && !encoder.approximate && encoder.overruns.count == 0 &&
                 inquiry.last == SATISFIABLE;
    return (Answer){SOLVE_UNKNOWN, explain_unknown(&inquiry), deadline_passed(deadline), exact};
}

char *solver_to_smt(Solver *solver, Arena *arena, const Question *question, Deadline deadline,
                    const char **reason) {
    g_auto(Encoder) encoder = encoder_start(solver, question, deadline);
    Term goal = encode_goal(&encoder, question).needed;
    *reason = encoder.refusal;
    if (encoder.refusal)
        return NULL;
    for (Cost cost = 0; cost < COST_COUNT; cost++)
        LIST_FOREACH (definition, encoder.definitions[cost])
            encoder_assert(&encoder, *definition);
    encoder_assert(&encoder, goal);
    const char *title = arena_printf(
        arena, "unsat proves that there is no such database with at most %d rows a table",
        question->rows);
    return terms_to_smt(encoder.terms, arena, encoder.facts, title);
}
