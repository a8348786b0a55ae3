#include "diagnose/findings/analysis.h"

#include "base/source.h"
#include "diagnose/dataset/scan.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

enum { QUOTED_BYTES = 60 };

/* Of the time that is left, so that one slow query cannot take it all. */
static const double RUN_SHARE = 0.4;

/* The same for testing the schema's declarations on the user's rows, which is done once. */
static const double CHECK_SHARE = 0.25;

/* Only a query that never ends needs longer on empty tables. */
static const double EMPTY_RUN_SECONDS = 1;

/* For the rows past those that are fetched, of a recursion that may have no end. */
static const double RECURSION_SECONDS = 0.5;
/* A repair that was found is worth a run even when the time is up. */
static const double LEAST_RUN_SECONDS = 0.1;

Deadline analysis_share(const Analysis *analysis, double share) {
    Deadline whole = analysis->setup.deadline;
    return whole.end ? deadline_within(whole, deadline_seconds_left(whole) * share) : whole;
}

Run analysis_run(const Analysis *analysis, Arena *arena, const char *sql) {
    Deadline whole = analysis->setup.deadline;
    double seconds = deadline_seconds_left(whole) * RUN_SHARE;
    if (!analysis->has_rows)
        seconds = MIN(seconds, EMPTY_RUN_SECONDS);
    Deadline deadline = whole.end || !analysis->has_rows
                            ? deadline_after(MAX(seconds, LEAST_RUN_SECONDS), whole.cancelled)
                            : whole;
    return data_run(analysis->sandbox, arena, sql,
                    (RunLimits){deadline, ANALYSIS_ROWS, .writes = true});
}

Reliance analysis_reliance(const Analysis *analysis, Arena *arena, const Source *first,
                           const Source *second) {
    const AnalysisSetup *setup = &analysis->setup;
    return reliance_find(setup->quick ? NULL : setup->data, arena, setup->schema, first, second,
                         analysis_share(analysis, CHECK_SHARE));
}

static Run run_to_end(const Analysis *analysis, Arena *arena, const char *sql) {
    Deadline deadline = analysis_share(analysis, RUN_SHARE);
    if (strcasestr(sql, "recursive"))
        deadline = deadline_within(deadline, RECURSION_SECONDS);
    return data_run(analysis->sandbox, arena, sql, (RunLimits){deadline, .rows = 1, .count = true});
}

static Run try_statement(const Analysis *analysis, Arena *arena, const char *sql) {
    /* A write that fails on empty tables may be right for any real ones. */
    if (!analysis->has_rows &&
        (!dialect_has(analysis->dialect, IS_EMBEDDED) || sql_writes(analysis->dialect, sql)))
        return data_prepare(analysis->sandbox, arena, sql);
    Run run = analysis_run(analysis, arena, sql);
    if (run.status != RUN_CUT_SHORT || !analysis->has_rows || analysis->setup.quick)
        return run;
    /* An error may come in any row. */
    Run rest = run_to_end(analysis, arena, sql);
    run.total = run_has_result(&rest) ? rest.total : -1;
    return rest.status == RUN_FAILED ? rest : run;
}

/* One that meets a limit with no rows at all is to blame for that itself. */
static bool is_too_slow(const Analysis *analysis, const Run *run) {
    return (run->status == RUN_TIMED_OUT || run->status == RUN_OUT_OF_MEMORY) && analysis->has_rows;
}

/* What cannot be run here, as with a parameter that has no value, is not thereby wrong. */
static bool accept_run(const Run *run, Error *refusal) {
    return run_has_result(run) || run->status == RUN_UNSUPPORTED || run_to_error(run, refusal);
}

static bool has_parameters(TokenList tokens) {
    return LIST_ANY(token, tokens, token->kind == TOKEN_PARAMETER);
}

/* With no plan, the tables that the query names still get their keys. */
static void use_named_tables(Analysis *analysis) {
    LIST_FOREACH (from, analysis->syntax->froms) {
        Table *table =
            (*from)->kind == FROM_TABLE
                ? schema_find_table(analysis->schema, (*from)->qualifier.text, (*from)->table.text)
                : NULL;
        if (table && !table->definition->unmodelled)
            schema_use(analysis->schema, table);
    }
}

static void read_query(Analysis *analysis) {
    Arena *arena = analysis->arena;
    const Source *source = analysis->source;
    lex(arena, analysis->dialect, source, source_span(source), &analysis->tokens, &(Error){0});
    analysis->query = bind_statements(analysis->schema, source, &analysis->problem);
    analysis->syntax = analysis->query
                           ? analysis->query->syntax
                           : parse_statements(arena, analysis->dialect, source, &(Error){0});
    analysis->writes = sql_writes(analysis->dialect, source->text);
    if (analysis->syntax)
        use_named_tables(analysis);
    Error flaw = {0};
    if (schema_close(analysis->schema, &flaw) || !analysis->query)
        return;
    analysis->query = NULL;
    if (flaw.code == ERROR_TOO_COMPLEX)
        analysis->problem = flaw;
    else
        error_set(&analysis->problem, ERROR_UNMODELLED, "%s", flaw.message);
}

static void run_query(Analysis *analysis) {
    /* The user's rows say nothing about a query whose parameters have no values. */
    bool needs_values = has_parameters(analysis->tokens);
    analysis->has_rows = data_has_rows(analysis->sandbox) && !needs_values;
    bool embedded = dialect_has(analysis->dialect, IS_EMBEDDED);
    analysis->runs = analysis->problem.code != ERROR_TOO_COMPLEX;
    if (!analysis->runs)
        analysis->refusal = analysis->problem;
    if (!analysis->runs ||
        (!embedded && !analysis->has_rows && (analysis->query || analysis->setup.is_valid)))
        return;
    Run run = try_statement(analysis, analysis->arena, analysis->source->text);
    /* A live server has more databases than the one whose schema was read. */
    bool may_be_elsewhere =
        data_is_live(analysis->sandbox) && analysis->problem.code == ERROR_NO_TABLE;
    /* The binder's refusal has the better place and code, and counts unless a server disagrees. */
    if (!embedded && analysis->problem.kind == ERROR_INPUT &&
        (run.status == RUN_REJECTED || (run.status == RUN_UNSUPPORTED && !may_be_elsewhere))) {
        analysis->runs = error_copy(&analysis->refusal, &analysis->problem);
        return;
    }
    analysis->is_slow = is_too_slow(analysis, &run);
    analysis->runs = analysis->is_slow || accept_run(&run, &analysis->refusal);
    if (analysis->runs && !run_has_result(&run) && !(embedded && needs_values))
        analysis->untried = run.message;
    analysis->cut_short = run.status == RUN_CUT_SHORT;
    analysis->total = run.total;
    if (analysis->has_rows && run_has_result(&run))
        analysis->result = arena_copy(analysis->arena, &run.result, sizeof run.result);
}

static Analysis *open_any(Arena *arena, const AnalysisSetup *setup, Error *error) {
    Analysis *analysis =
        ARENA_MAKE(arena, Analysis, .arena = arena, .setup = *setup, .dialect = setup->dialect,
                   .source = setup->query, .sandbox = setup->data, .owns_sandbox = !setup->data);
    if (setup->data && !setup->throwaways)
        analysis->setup.throwaways = data_throwaways(setup->data);
    const Source *kept = analysis_reliance(analysis, arena, setup->query, NULL).for_rules;
    analysis->schema = setup->catalog && setup->catalog->source == kept
                           ? schema_new(arena, setup->catalog)
                           : schema_load(arena, setup->dialect, kept, error);
    if (!analysis->schema)
        return NULL;
    if (!analysis->sandbox) {
        DataSetup empty = {.dialect = setup->dialect,
                           .schema = data_file_of_text(setup->schema->name, setup->schema->text),
                           .deadline.cancelled = setup->deadline.cancelled,
                           .throwaways = setup->throwaways};
        analysis->sandbox = data_open(arena, &empty, error);
    }
    if (!analysis->sandbox)
        return NULL;
    read_query(analysis);
    run_query(analysis);
    return analysis;
}

Analysis *analysis_open(Arena *arena, const AnalysisSetup *setup, Error *error) {
    g_autoptr(Analysis) analysis = open_any(arena, setup, error);
    if (!analysis || analysis->problem.code != ERROR_TOO_COMPLEX)
        return g_steal_pointer(&analysis);
    *error = analysis->problem;
    return NULL;
}

void analysis_close(Analysis *analysis) {
    if (analysis && analysis->owns_sandbox)
        g_clear_pointer(&analysis->sandbox, data_close);
}

Analysis *analysis_reopen(const Analysis *analysis, const char *sql) {
    AnalysisSetup setup = analysis->setup;
    setup.query = source_from_text(analysis->arena, analysis->source->name, sql);
    setup.data = analysis->sandbox;
    setup.is_valid = false;
    Analysis *other = open_any(analysis->arena, &setup, &(Error){0});
    g_assert(other);
    return other;
}

const char *analysis_text(const Analysis *analysis, Span span) {
    return print_span(analysis->arena, analysis->source, span);
}

const char *analysis_quote(const Analysis *analysis, Span span) {
    return source_quote(analysis->arena, analysis->source, span, QUOTED_BYTES);
}

Finding *analysis_report(Analysis *analysis, Finding finding) {
    finding.span.start = CLAMP(finding.span.start, 0, analysis->source->length);
    finding.span.end = CLAMP(finding.span.end, finding.span.start, analysis->source->length);
    finding.fragment = analysis_text(analysis, finding.span);
    LIST_PUSH(analysis->arena, &analysis->findings, finding);
    return &analysis->findings.items[analysis->findings.count - 1];
}

bool analysis_runs(const Analysis *analysis, const char *sql, Error *refusal) {
    Error ignored = {0};
    refusal = refusal ? refusal : &ignored;
    if (dialect_has(analysis->dialect, IS_EMBEDDED)) {
        g_autoptr(Arena) arena = arena_new();
        Run run = try_statement(analysis, arena, sql);
        return accept_run(&run, refusal);
    }
    g_autoptr(Analysis) other = analysis_reopen(analysis, sql);
    if (!other->runs)
        error_copy(refusal, &other->refusal);
    return other->runs;
}

bool analysis_ask(const Analysis *analysis, const char *sql, Result *result) {
    if (!analysis->has_rows || deadline_passed(analysis->setup.deadline))
        return false;
    Run run = analysis_run(analysis, analysis->arena, sql);
    *result = run.result;
    return run.status == RUN_DONE;
}

bool analysis_has_row(const Analysis *analysis, const char *sql) {
    Result result = {0};
    return analysis_ask(analysis, sql, &result) && result.rows.count > 0;
}

const char *analysis_strip(const Analysis *analysis, const char *sql) {
    const Source *source = source_from_text(analysis->arena, "query", sql);
    TokenList tokens = {0};
    lex(analysis->arena, analysis->dialect, source, source_span(source), &tokens, &(Error){0});
    Span span = {tokens.items[0].span.start, tokens.items[0].span.start};
    LIST_FOREACH (token, tokens)
        if (token->kind != TOKEN_END && !token_is(token, ";"))
            span.end = token->span.end;
    return print_span(analysis->arena, source, span);
}

int64_t analysis_count(const Analysis *analysis, const char *sql) {
    g_autoptr(Arena) arena = arena_new();
    Run run = analysis->has_rows ? run_to_end(analysis, arena, sql) : (Run){RUN_UNSUPPORTED};
    return run_has_result(&run) ? run.total : -1;
}

Comparison analysis_comparison(const Analysis *analysis) {
    return analysis->syntax && !analysis->writes && analysis->syntax->query->order.count > 0
               ? COMPARE_LIST
               : COMPARE_BAG;
}
