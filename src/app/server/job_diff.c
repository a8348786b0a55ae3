/* Two statements, compared on the data's own rows first, and then on every database. */
#include "app/server/job_reply.h"
#include "app/server/routes.h"
#include "base/json.h"
#include "base/language.h"
#include "diagnose/dataset/reliance.h"
#include "diagnose/dataset/run.h"
#include "diagnose/findings/changes.h"
#include "sql/evaluator/eval.h"

enum { MOST_TIED_ROWS = 5000 }; /* for the evaluator, which has no indexes and no deadline */

static const double ROWS_SHARE = 0.2; /* of the job's time, for each run on the rows */

static const char *const SIDES[MOST_SUBJECTS] = {"left", "right"};

typedef enum {
    ROWS_UNTRIED, /* there are none, or a run gave too little */
    ROWS_UNSURE,  /* the results are not equal, but may be so only by ties, the clock or chance */
    ROWS_AGREE,
    ROWS_AGREE_BUT_FOR_TIES,
    ROWS_DIFFER,
} RowsVerdict;

typedef struct {
    Job *job;
    DataSet *data;
    const Source *statements[MOST_SUBJECTS];
    Comparison comparison; /* never COMPARE_AUTO */
    Run runs[MOST_SUBJECTS];
    RowsVerdict rows;
} Pair;

/* The data's own rows */

static Run run_side(const Pair *pair, int side) {
    Job *job = pair->job;
    RunLimits limits = {deadline_within(job->deadline, ROWS_SHARE * job->seconds), MOST_RESULT_ROWS,
                        job->mebibytes, .count = true, .writes = true};
    return data_run(pair->data, job->arena, pair->statements[side]->text, limits);
}

/* An engine does not tell which rows tie, but the evaluator does. */
static RowsVerdict compare_order(const Pair *pair) {
    g_autoptr(Arena) arena = arena_new();
    const Catalog *catalog = data_catalog(pair->data);
    Schema *schema = catalog ? schema_new(arena, catalog) : NULL;
    Error error = {0};
    Query *query = schema ? bind_statements(schema, pair->statements[0], &error) : NULL;
    Database database = {0};
    if (!query || !schema_close(schema, &error) ||
        !data_to_database(pair->data, arena, schema, MOST_TIED_ROWS, &database, &error))
        return ROWS_UNSURE;
    query_show_order(schema, query);
    Outcome outcome = eval_query(evaluator_new(schema), arena, &database, query);
    if (outcome.status != EVAL_DONE ||
        !outcome_allows(&outcome, &pair->runs[0].result, COMPARE_LIST))
        return ROWS_UNSURE;
    return outcome_allows(&outcome, &pair->runs[1].result, COMPARE_LIST) ? ROWS_AGREE_BUT_FOR_TIES
                                                                         : ROWS_DIFFER;
}

static RowsVerdict compare_results(const Pair *pair) {
    const Result *left = &pair->runs[0].result, *right = &pair->runs[1].result;
    if (result_equal(left, right, pair->comparison))
        return ROWS_AGREE;
    /* The clock and chance tell a statement even from itself. */
    Run again = run_side(pair, 0);
    if (again.status == RUN_DONE && !result_equal(left, &again.result, pair->comparison) &&
        outcomes_agree(left, &again.result, right, pair->comparison))
        return ROWS_UNSURE;
    return result_equal(left, right, COMPARE_BAG) ? compare_order(pair) : ROWS_DIFFER;
}

/* A result that is cut short has more rows than any that is not. */
static RowsVerdict compare_sizes(const Pair *pair) {
    const Run *left = &pair->runs[0], *right = &pair->runs[1];
    bool are_counted = left->total >= 0 && right->total >= 0;
    return left->result.width != right->result.width ||
                   (pair->comparison != COMPARE_SET &&
                    (are_counted ? left->total != right->total : left->status != right->status))
               ? ROWS_DIFFER
               : ROWS_UNTRIED;
}

static RowsVerdict compare_on_rows(Pair *pair) {
    Run *runs = pair->runs;
    for (int i = 0; i < MOST_SUBJECTS; i++) {
        runs[i] = run_side(pair, i);
        if (!run_has_result(&runs[i]) && runs[i].status != RUN_FAILED)
            return ROWS_UNTRIED;
    }
    if (runs[0].status == RUN_FAILED || runs[1].status == RUN_FAILED)
        return runs[0].status == runs[1].status ? ROWS_AGREE : ROWS_DIFFER;
    return runs[0].status == RUN_DONE && runs[1].status == RUN_DONE ? compare_results(pair)
                                                                    : compare_sizes(pair);
}

static json_t *run_to_excerpt(const Pair *pair, int side) {
    const Run *run = &pair->runs[side], *other = &pair->runs[!side];
    Arena *arena = pair->job->arena;
    if (run->status == RUN_FAILED)
        return result_to_json(&(Result){.failure = {run->error->sqlstate, run->message}});
    Excerpt excerpt = excerpt_of(
        arena, side == 0 ? _("The first statement returns") : _("The second statement returns"),
        &run->result, other->status == RUN_DONE ? &other->result : NULL, pair->comparison);
    excerpt.is_over = run->total < 0;
    excerpt.total = MAX(excerpt.total, run->total);
    json_t *json = excerpt_to_json(&excerpt);
    if (run->result.is_of_write)
        reply_add_changes(arena, data_catalog(pair->data), &run->result, EXCERPT_ROWS, json);
    return json;
}

static void add_runs(const Pair *pair, json_t *reply) {
    json_object_set_new(reply, "on", json_string("rows"));
    for (int i = 0; i < MOST_SUBJECTS; i++)
        json_object_set_new(reply, SIDES[i], run_to_excerpt(pair, i));
}

static json_t *report_rows(const Pair *pair) {
    json_t *reply = json_pack("{s:s, s:s, s:s, s:[], s:s}", "verdict", verdict_name(VERDICT_DIFFER),
                              "summary", _("The statements differ on your rows."), "inserts", "",
                              "tables", "replayed_on", pair->runs[0].engine);
    add_runs(pair, reply);
    return reply;
}

/* Generated databases */

static const char *summarise_witness(const Pair *pair, const Diff *diff) {
    if (diff->only_when)
        return arena_printf(pair->job->arena, _("The statements differ only when %s."),
                            diff->only_when);
    return pair->rows == ROWS_AGREE
               ? _("The statements agree on your rows, but differ on a generated database.")
               : _("The statements differ on a generated database.");
}

static const char *summarise_proof(const Pair *pair, const Diff *diff) {
    Arena *arena = pair->job->arena;
    const char *extent = diff_describe_extent(arena, diff);
    if (pair->rows == ROWS_AGREE_BUT_FOR_TIES || pair->rows == ROWS_UNSURE)
        return arena_printf(
            arena,
            _("The statements are the same on %s, but for the order of tied rows, the clock or "
              "chance, by which their results on your rows are not identical."),
            extent);
    return arena_printf(
        arena,
        diff->unbounded
            ? _("The statements are the same on %s.")
            : _("The statements are the same on %s; larger ones are not covered by the proof."),
        extent);
}

static const char *summarise(const Pair *pair, const Diff *diff) {
    Arena *arena = pair->job->arena;
    switch (diff->verdict) {
    case VERDICT_SAME:
        return summarise_proof(pair, diff);
    case VERDICT_DIFFER:
        return summarise_witness(pair, diff);
    case VERDICT_OPEN:
        return _(
            "The statements can differ where SQL leaves the result to the engine, as among ties.");
    case VERDICT_UNKNOWN:
        return arena_printf(arena, _("No difference was found, but nothing is proved: %s."),
                            diff->reason);
    }
    g_assert_not_reached();
}

static json_t *report_diff(const Pair *pair, const Workspace *workspace, const Diff *diff) {
    Arena *arena = pair->job->arena;
    json_t *reply = diff_to_json(diff);
    json_object_set_new(reply, "summary", text_to_json(summarise(pair, diff)));
    if (diff->verdict == VERDICT_SAME && pair->rows == ROWS_AGREE_BUT_FOR_TIES)
        add_runs(pair, reply);
    if (diff->verdict != VERDICT_DIFFER && diff->verdict != VERDICT_OPEN)
        return reply;
    json_object_set_new(reply, "on", json_string("generated"));
    reply_add_tables(arena, &diff->example.database, reply);
    for (int i = 0; i < MOST_SUBJECTS; i++)
        if (diff->results[i].is_of_write)
            reply_add_changes(arena, workspace->catalog, &diff->results[i], RUN_USUAL_ROWS,
                              json_object_get(reply, SIDES[i]));
    return reply;
}

static json_t *compare_everywhere(const Pair *pair, const DiffOptions *options) {
    Job *job = pair->job;
    const Source *left = pair->statements[0], *right = pair->statements[1];
    Reliance reliance =
        reliance_find(pair->data, job->arena, data_schema(pair->data), left, right, job->deadline);
    Setup setup = job_setup(job, pair->data, reliance.for_search, left);
    setup.sides[1].query = right;
    Error *error = &job->refusal.error;
    g_autoptr(Workspace) workspace = workspace_open(job->arena, &setup, error);
    Diff diff = {0};
    if (!workspace || !reliance_diff(&reliance, &setup, workspace, options, &diff, error))
        return NULL;
    if (diff.verdict == VERDICT_SAME && pair->rows == ROWS_UNSURE && !diff.unbounded)
        diff = (Diff){VERDICT_UNKNOWN, diff.comparison, .warnings = diff.warnings,
                      .reason = _("on your rows the results were not equal, perhaps only by the "
                                  "order of ties, the clock or chance")};
    return report_diff(pair, workspace, &diff);
}

/* A small witness can be replayed anywhere, but the rows are at hand, and never overruled. */
static json_t *report_difference(const Pair *pair, const DiffOptions *options) {
    if (member_is_true(pair->job->request, "rows_first"))
        return report_rows(pair);
    json_auto_t *reply = compare_everywhere(pair, options);
    return g_strcmp0(member_text(reply, "verdict"), verdict_name(VERDICT_DIFFER)) == 0
               ? json_incref(reply)
               : report_rows(pair);
}

json_t *job_diff(Job *job) {
    DiffOptions options = {0};
    if (!comparison_parse(job_text(job, job->request, "compare", OPTIONAL), &options.comparison))
        refuse(&job->refusal, REFUSAL_BAD_REQUEST, "`compare` must be auto, bag, set or list");
    Pair pair = {job, .comparison = options.comparison};
    for (int i = 0; i < MOST_SUBJECTS; i++)
        pair.statements[i] = job_source(job, SIDES[i], REQUIRED);
    pair.data = job_open_data(job);
    if (!pair.data)
        return NULL;
    if (pair.comparison == COMPARE_AUTO)
        pair.comparison = sql_sorts(job->arena, data_dialect(pair.data), pair.statements[0]->text)
                              ? COMPARE_LIST
                              : COMPARE_BAG;
    if (data_has_rows(pair.data))
        pair.rows = compare_on_rows(&pair);
    json_t *reply = pair.rows == ROWS_DIFFER ? report_difference(&pair, &options)
                                             : compare_everywhere(&pair, &options);
    if (reply)
        json_object_set_new(reply, "rows_agree",
                            pair.rows >= ROWS_AGREE ? json_boolean(pair.rows != ROWS_DIFFER)
                                                    : json_null());
    return reply;
}
