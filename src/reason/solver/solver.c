/* The loop that replays each model and learns from a false one. */
#include "reason/solver/solver.h"

#include "base/language.h"
#include "reason/solver/question.h"
#include "reason/solver/text_theory.h"
#include "sql/evaluator/validity.h"

/* Z3 keeps every term until its context ends, so a long job starts afresh now and then. */
enum { TERMS_WORTH_KEEPING = 200000 };

/* How many false models each stage may learn from. */
enum { EXACT_ROUNDS = 5, STRICT_ROUNDS = 16, PLAIN_ROUNDS = 12 };

/* Besides those. Each rules out a whole kind of text, and there are only so many kinds. */
enum { TEXT_ROUNDS = 60 };

struct Solver {
    Z3 z3;
    const Schema *schema;
    ValueList pool;
    Terms *terms;
    Evaluator *evaluator;
    RuleStanding held; /* the schema's, when `terms` were made */
};

Solver *solver_new(const Schema *schema, ValueList pool, Error *error) {
    Z3 z3 = {0};
    if (!z3_load(&z3, error))
        return NULL;
    Solver *solver = g_new(Solver, 1);
    *solver = (Solver){z3, schema, pool, terms_new(&z3), evaluator_new(schema), schema->held};
    return solver;
}

void solver_free(Solver *solver) {
    if (!solver)
        return;
    terms_free(solver->terms);
    g_free(solver);
}

void solver_preload(void) {
    z3_load(&(Z3){0}, &(Error){0});
}

static Encoder encoder_start(Arena *arena, Solver *solver, const Question *question,
                             Settings settings, Deadline deadline) {
    /* Terms keep what a key implies, which must not outlast the key. */
    if (solver->terms->count > TERMS_WORTH_KEEPING || solver->terms->abandoned ||
        solver->held != solver->schema->held) {
        solver->held = solver->schema->held;
        terms_free(solver->terms);
        solver->terms = terms_new(&solver->z3);
    }
    TextLine line = text_line_new(arena);
    text_line_place_all(&line, solver->pool);
    int operators = solver->schema->rel_count;
    Encoder encoder = {
        .arena = arena,
        .terms = solver->terms,
        .line = arena_copy(arena, &line, sizeof line),
        .schema = solver->schema,
        .rows = question->rows,
        .deadline = deadline,
        .strict = question->strict,
        .stretched = question->stretched,
        .settings = settings,
        .usual_zone =
            solver->schema->settings.time_zone_count > 1 && !question->given
                ? term_variable(solver->terms, SORT_BOOL, "the zone is %s", settings.time_zone)
                : solver->terms->yes,
        .usual_clock = question->given ? solver->terms->yes
                                       : term_variable(solver->terms, SORT_BOOL, "the clock is %s",
                                                       settings.clock),
        .current = ARENA_ARRAY(arena, Record *, operators),
        .memos = ARENA_ARRAY(arena, SymbolicRelation *, operators),
        .join_orders = arena_new_table(arena, NULL, NULL),
        .guard = solver->terms->yes,
        .free_choices = question->seek == SEEK_ANY_DIFFERENCE || question->seek == SEEK_ROW,
        .pool = solver->pool,
        .known = arena_new_table(arena, NULL, NULL)};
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
    TextTheory *texts;
    int text_rounds;
    int facts_told;
    Satisfiability last; /* of the latest check */
    Answer answer;
} SolverRun;

static Satisfiability check(SolverRun *run, Term assumption) {
    const TermList *facts = &run->encoder->facts;
    for (; run->facts_told < facts->count; run->facts_told++)
        prover_assert(run->prover, facts->items[run->facts_told]);
    run->last = run->encoder->refusal
                    ? UNDECIDED
                    : prover_check(run->prover, assumption, run->encoder->deadline);
    return run->last;
}

static bool model_is_answer(SolverRun *run) {
    Database *database = &run->answer.database;
    text_theory_guess(run->texts, run->prover);
    if (run->question->stretched || !model_read(run->encoder, run->prover, run->arena, database) ||
        !database_complete(run->solver->evaluator, run->arena, database) ||
        (run->question->accept && !run->question->accept(database, run->question->context)))
        return false;
    run->answer.status = SOLVE_FOUND;
    return true;
}

/* Searches among all databases, so that finding none is a proof. True if that settles it. */
static bool search_exactly(SolverRun *run, int rounds) {
    for (int round = 0; round < rounds;) {
        Satisfiability result = check(run, NULL);
        if (result == UNSATISFIABLE)
            run->answer.status = SOLVE_IMPOSSIBLE;
        if (result != SATISFIABLE)
            return result == UNSATISFIABLE;
        if (model_is_answer(run))
            return true;
        if (run->text_rounds++ < TEXT_ROUNDS && text_theory_refute(run->texts, NULL))
            continue;
        if (!model_refute(run->encoder, run->prover))
            return false;
        round++;
    }
    return false;
}

/* Automata are exact only for ASCII. This goes on from the latest model, if that needs more. */
static bool search_ascii(SolverRun *run) {
    Term ascii = term_variable(run->encoder->terms, SORT_BOOL, "text is ASCII");
    for (int round = 0; round < TEXT_ROUNDS && text_theory_refute(run->texts, ascii) &&
                        check(run, ascii) == SATISFIABLE;
         round++)
        if (model_is_answer(run))
            return true;
    return false;
}

/* Searches among databases whose values can be written down and tried on the real functions. */
static bool search_plainly(SolverRun *run, Term wanted, Plainness plainness) {
    Encoder *encoder = run->encoder;
    Terms *terms = encoder->terms;
    Term stage = term_fresh(terms, SORT_BOOL, "plain");
    encoder_assert(
        encoder,
        term_implies(terms, stage, term_and(terms, wanted, tables_are_plain(encoder, plainness))));
    for (int round = 0; round < PLAIN_ROUNDS && check(run, stage) == SATISFIABLE; round++) {
        if (model_is_answer(run))
            return true;
        Term exclusion = model_exclusion(encoder, run->prover);
        model_refute(encoder, run->prover);
        encoder_assert(encoder, term_implies(terms, stage, exclusion));
    }
    return false;
}

static const char *explain_unknown(const SolverRun *run) {
    const Encoder *encoder = run->encoder;
    if (encoder->refusal)
        return _(encoder->refusal);
    if (encoder->stretched)
        return _("the two do different things with the number of rows");
    if (encoder->overruns.count > 0)
        return _("a recursion or a list of values can go on longer than the solver follows it");
    if (encoder->blind_spot)
        return g_intern_string(
            arena_printf(encoder->arena, _("it depends on %s"), _(encoder->blind_spot)));
    if (encoder->failures.count > 0)
        return _("the solver found only data on which a query may raise an error");
    return _("the solver found only data that does not hold up when it is run");
}

static Answer answer_of(Solver *solver, Arena *arena, const Question *question, Encoder *encoder) {
    static const Plainness STAGES[] = {{0, 1000000, true}, {3, INT64_MAX, false}};
    Formula goal = encode_question(encoder, question);
    Answer answer = {SOLVE_IMPOSSIBLE, .has_choices = encoder->opens.count > 0,
                     .idealised = encoder->idealised};
    if (goal.needed == encoder->terms->no && !encoder->refusal)
        return answer;
    answer.status = SOLVE_UNKNOWN;
    encoder_assert(encoder, goal.needed);
    g_autoptr(Prover) prover = prover_new(encoder->terms, (unsigned)question->attempt);
    SolverRun run = {solver,          arena, question, encoder, prover, text_theory_new(encoder),
                     .answer = answer};

    bool settled = search_exactly(&run, question->strict || question->stretched ? STRICT_ROUNDS
                                                                                : EXACT_ROUNDS);
    settled = settled || (!question->stretched && search_ascii(&run));
    for (size_t i = 0;
         i < G_N_ELEMENTS(STAGES) && !settled && !question->stretched && encoder_goes_on(encoder);
         i++)
        settled = search_plainly(&run, goal.wanted, STAGES[i]);
    if (settled || search_exactly(&run, 1))
        return run.answer;
    encoder_goes_on(encoder);
    bool exact = !encoder->refusal && !encoder->blind_spot && encoder->overruns.count == 0 &&
                 run.last == SATISFIABLE;
    return (Answer){SOLVE_UNKNOWN, explain_unknown(&run), deadline_passed(encoder->deadline),
                    exact};
}

Answer solver_ask(Solver *solver, Arena *arena, const Question *question, Deadline deadline) {
    g_autoptr(Arena) scratch = arena_new();
    SettingsRange range = solver->schema->settings;
    SettingsList cases =
        question->given
            ? (SettingsList){(Settings *)&question->given->settings, 1}
            : settings_variations(scratch, range, settings_usual(range), SETTING_COLLATION);
    Answer all = {SOLVE_IMPOSSIBLE};
    LIST_FOREACH (settings, cases) {
        Encoder encoder = encoder_start(scratch, solver, question, *settings, deadline);
        Answer answer = answer_of(solver, arena, question, &encoder);
        if (answer.status == SOLVE_FOUND || answer.timed_out)
            return answer;
        all.has_choices |= answer.has_choices;
        all.idealised |= answer.idealised;
        if (answer.status == SOLVE_UNKNOWN && all.status != SOLVE_UNKNOWN)
            all = answer;
        if (!encoder.minds_collation)
            break;
    }
    return all;
}

char *solver_to_smt(Solver *solver, Arena *arena, const Question *question, Deadline deadline,
                    const char **reason) {
    g_autoptr(Arena) scratch = arena_new();
    Encoder encoder = encoder_start(scratch, solver, question,
                                    settings_usual(solver->schema->settings), deadline);
    Term goal = encode_question(&encoder, question).needed;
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
