#include "inquiry/inquiry.h"

#include "base/source.h"
#include "sql/limit.h"
#include "sql/parse.h"
#include "sql/print.h"

enum { QUOTED_BYTES = 60 };

/* Of the time that is left, so that one slow query cannot take it all. */
static const double RUN_SHARE = 0.4;

/* Only a query that never ends needs longer on empty tables. */
static const double EMPTY_RUN_SECONDS = 1;

/* A repair that was found is worth a run even when the time is up. */
static const double LEAST_RUN_SECONDS = 0.1;

Run inquiry_run(const Inquiry *inquiry, const char *sql) {
    Deadline whole = inquiry->setup.deadline;
    double seconds = deadline_seconds_left(whole) * RUN_SHARE;
    if (!inquiry->has_rows)
        seconds = MIN(seconds, EMPTY_RUN_SECONDS);
    Deadline deadline = whole.end || !inquiry->has_rows
                            ? deadline_after(MAX(seconds, LEAST_RUN_SECONDS), whole.cancelled)
                            : whole;
    return data_run(inquiry->sandbox, inquiry->arena, sql, (RunLimits){deadline, INQUIRY_ROWS});
}

/* What cannot be run here, as with a parameter that has no value, is not thereby wrong. */
static bool accept_run(const Run *run, Error *refusal) {
    if (run_has_result(run) || run->status == RUN_UNSUPPORTED)
        return true;
    bool is_limit = run->status >= RUN_TIMED_OUT;
    error_set(refusal, is_limit ? ERROR_SYSTEM : ERROR_INPUT, "%s", run->message);
    refusal->span = (Span){run->offset, run->offset};
    return false;
}

static bool has_parameters(TokenList tokens) {
    LIST_FOREACH (token, tokens)
        if (token->kind == TOKEN_PARAMETER)
            return true;
    return false;
}

/* With no plan, the tables that the query names still get their keys. */
static void use_named_tables(Inquiry *inquiry) {
    LIST_FOREACH (from, inquiry->syntax->froms) {
        Table *table =
            (*from)->kind == FROM_TABLE
                ? schema_find_table(inquiry->schema, (*from)->qualifier.text, (*from)->table.text)
                : NULL;
        if (table && !table->unmodelled)
            schema_use(inquiry->schema, table);
    }
}

static void read_query(Inquiry *inquiry) {
    Arena *arena = inquiry->arena;
    const Source *source = inquiry->source;
    lex(arena, inquiry->dialect, source, source_span(source), &inquiry->tokens, &(Error){0});
    inquiry->query = bind_source(inquiry->schema, source, &inquiry->problem);
    inquiry->syntax = inquiry->query ? inquiry->query->syntax
                                     : parse_statement(arena, inquiry->dialect, source,
                                                       source_span(source), &(Error){0});
    if (inquiry->syntax)
        use_named_tables(inquiry);
    Error flaw = {0};
    if (schema_close(inquiry->schema, &flaw) || !inquiry->query)
        return;
    inquiry->query = NULL;
    if (limit_was_passed(&flaw))
        inquiry->problem = flaw;
    else
        error_set(&inquiry->problem, ERROR_UNMODELLED, "%s", flaw.message);
}

static void run_query(Inquiry *inquiry) {
    /* The user's rows say nothing about a query whose parameters have no values. */
    inquiry->has_rows = data_has_rows(inquiry->sandbox) && !has_parameters(inquiry->tokens);
    bool is_sqlite = inquiry->dialect->id == SQLITE;
    inquiry->runs =
        !limit_was_passed(&inquiry->problem) && (is_sqlite || inquiry->problem.kind != ERROR_INPUT);
    if (!inquiry->runs)
        inquiry->refusal = inquiry->problem;
    if (!inquiry->runs || (!is_sqlite && !inquiry->has_rows))
        return;
    Run run = inquiry_run(inquiry, inquiry->source->text);
    inquiry->runs = accept_run(&run, &inquiry->refusal);
    inquiry->cut_short = run.status == RUN_CUT_SHORT;
    if (inquiry->has_rows && run_has_result(&run))
        inquiry->result = arena_copy(inquiry->arena, &run.result, sizeof run.result);
}

static Inquiry *open_any(Arena *arena, const InquirySetup *setup, Error *error) {
    Inquiry *inquiry = ARENA_NEW(arena, Inquiry);
    *inquiry = (Inquiry){.arena = arena,
                         .setup = *setup,
                         .dialect = setup->dialect,
                         .source = setup->query,
                         .schema = schema_load(arena, setup->dialect, setup->schema, error),
                         .sandbox = setup->data,
                         .owns_sandbox = !setup->data};
    if (!inquiry->schema)
        return NULL;
    if (!inquiry->sandbox) {
        DataSetup empty = {.dialect = setup->dialect,
                           .schema = data_file_of_text(setup->schema->name, setup->schema->text),
                           .deadline.cancelled = setup->deadline.cancelled};
        inquiry->sandbox = data_open(arena, &empty, error);
    }
    if (!inquiry->sandbox)
        return NULL;
    read_query(inquiry);
    run_query(inquiry);
    return inquiry;
}

Inquiry *inquiry_open(Arena *arena, const InquirySetup *setup, Error *error) {
    g_autoptr(Inquiry) inquiry = open_any(arena, setup, error);
    if (!inquiry || !limit_was_passed(&inquiry->problem))
        return g_steal_pointer(&inquiry);
    *error = inquiry->problem;
    return NULL;
}

void inquiry_close(Inquiry *inquiry) {
    if (inquiry && inquiry->owns_sandbox)
        g_clear_pointer(&inquiry->sandbox, data_close);
}

Inquiry *inquiry_reopen(const Inquiry *inquiry, const char *sql) {
    InquirySetup setup = inquiry->setup;
    setup.query = source_from_text(inquiry->arena, inquiry->source->name, sql);
    setup.data = inquiry->sandbox;
    Inquiry *other = open_any(inquiry->arena, &setup, &(Error){0});
    g_assert(other);
    return other;
}

const char *inquiry_text(const Inquiry *inquiry, Span span) {
    return print_span(inquiry->arena, inquiry->source, span);
}

const char *inquiry_quote(const Inquiry *inquiry, Span span) {
    return source_quote(inquiry->arena, inquiry->source, span, QUOTED_BYTES);
}

Finding *inquiry_report(Inquiry *inquiry, Finding finding) {
    finding.span.start = CLAMP(finding.span.start, 0, inquiry->source->length);
    finding.span.end = CLAMP(finding.span.end, finding.span.start, inquiry->source->length);
    finding.fragment = inquiry_text(inquiry, finding.span);
    LIST_PUSH(inquiry->arena, &inquiry->findings, finding);
    return &inquiry->findings.items[inquiry->findings.count - 1];
}

bool inquiry_runs(const Inquiry *inquiry, const char *sql, Error *refusal) {
    Error ignored = {0};
    refusal = refusal ? refusal : &ignored;
    if (inquiry->dialect->id == SQLITE) {
        Run run = inquiry_run(inquiry, sql);
        return accept_run(&run, refusal);
    }
    g_autoptr(Inquiry) other = inquiry_reopen(inquiry, sql);
    if (!other->runs && refusal->kind == ERROR_NONE)
        *refusal = other->refusal;
    return other->runs;
}

bool inquiry_ask(const Inquiry *inquiry, const char *sql, Result *result) {
    if (!inquiry->has_rows || deadline_passed(inquiry->setup.deadline))
        return false;
    Run run = inquiry_run(inquiry, sql);
    *result = run.result;
    return run.status == RUN_DONE;
}

const char *inquiry_strip(const Inquiry *inquiry, const char *sql) {
    const Source *source = source_from_text(inquiry->arena, "query", sql);
    TokenList tokens = {0};
    lex(inquiry->arena, inquiry->dialect, source, source_span(source), &tokens, &(Error){0});
    Span span = {tokens.items[0].span.start, tokens.items[0].span.start};
    LIST_FOREACH (token, tokens)
        if (token->kind != TOKEN_END && !token_is(token, ";"))
            span.end = token->span.end;
    return print_span(inquiry->arena, source, span);
}

int64_t inquiry_count(const Inquiry *inquiry, const char *sql) {
    Result result = {0};
    const char *counting = arena_printf(inquiry->arena, "SELECT count(*) FROM (%s) AS counted",
                                        inquiry_strip(inquiry, sql));
    return inquiry_ask(inquiry, counting, &result) ? result.rows.items[0][0].integer : -1;
}

Comparison inquiry_comparison(const Inquiry *inquiry) {
    return inquiry->syntax && inquiry->syntax->query->order.count > 0 ? COMPARE_LIST : COMPARE_BAG;
}
