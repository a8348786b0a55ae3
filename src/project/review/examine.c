/*
 * The diagnosis of one version. The binder, or an engine where that is in doubt, says whether it
 * runs.
 */
#include "base/assembly.h"
#include "base/regex.h"
#include "project/layout/dbt.h"
#include "project/review/steps.h"
#include "sql/syntax/parse.h"

/* An application may bring a SQLite that is newer than ours. */
static const char NEWER_SQLITE[] = "no such function: "
                                   "(?:jsonb\\w*|json_error_position|json_pretty|concat|concat_ws|"
                                   "if|octet_length|string_agg|timediff|unhex|unistr\\w*)$";

typedef struct {
    Arena *arena;
    const ReviewOptions *options;
    Version version;
    StatementReview *review;
    Deadline deadline;
} Examiner;

static bool leave_unchecked(const Examiner *examiner, const char *why) {
    examiner->review->validity = IS_UNCHECKED;
    LIST_PUSH(examiner->arena, &examiner->review->limits,
              arena_printf(examiner->arena, "Not checked: %s.", why));
    return true;
}

/* False if it does not run by the diagnosis's own account. */
static bool diagnose_query(const Examiner *examiner, const Source *query, Diagnosis *diagnosis) {
    const Package *package = examiner->version.package;
    DiagnoseRequest request = {package->dialect,
                               package->schema,
                               query,
                               .knowledge = examiner->options->knowledge,
                               .deadline = examiner->deadline,
                               .seed = examiner->options->seed,
                               .lenient = examiner->options->lenient,
                               .catalog = package->catalog,
                               .is_valid = examiner->review->validity != IS_REFUSED};
    Error problem = {0};
    /* Only SQLite's own dialect runs in the sandbox, and making its tables takes longer than the
     * rules. */
    g_autoptr(DataSet) no_tables =
        dialect_has(package->dialect, IS_EMBEDDED)
            ? NULL
            : data_open(examiner->arena, &(DataSetup){package->dialect}, &problem);
    request.data = no_tables;
    if (!diagnose_run(examiner->arena, &request, diagnosis, &problem))
        *diagnosis = (Diagnosis){STANDING_UNDECIDED, .runs = true};
    if (*problem.message)
        LIST_PUSH(
            examiner->arena, &diagnosis->limits,
            arena_printf(examiner->arena, "The rules were not applied: %s.", problem.message));
    return diagnosis->runs;
}

static void apply_rules(const Examiner *examiner, const Source *query) {
    StatementReview *review = examiner->review;
    Diagnosis diagnosis = {0};
    if (!diagnose_query(examiner, query, &diagnosis)) {
        text_list_add(examiner->arena, &review->limits, "The rules could not read all of it.");
        return;
    }
    LIST_FOREACH (finding, diagnosis.findings) {

        LIST_PUSH(examiner->arena, &review->findings, (PlacedFinding){*finding, query});
    }
    for (int i = 0; diagnosis.standing == STANDING_UNDECIDED && i < diagnosis.limits.count; i++)
        text_list_add(examiner->arena, &review->limits, diagnosis.limits.items[i]);
}

static const char *rule_of_refusal(const Error *refusal) {
    static const char *const RULES[] = {[ERROR_SYNTAX] = "SQL-004",
                                        [ERROR_NO_COLUMN] = "SQL-006",
                                        [ERROR_AMBIGUOUS_COLUMN] = "SQL-010"};
    return (refusal->code < G_N_ELEMENTS(RULES) ? RULES[refusal->code] : NULL) ?: "SQL-065";
}

/* The diagnosis has better words, and a fix, if it is a query that it refuses too. */
static void report_refusal(const Examiner *examiner, const Error *refusal) {
    Arena *arena = examiner->arena;
    const NamedStatement *statement = examiner->version.statement;
    StatementReview *review = examiner->review;
    Diagnosis diagnosis = {0};
    review->validity = IS_REFUSED;
    if (!statement_writes(examiner->version.package->dialect, statement) &&
        !diagnose_query(examiner, statement->sql, &diagnosis))
        LIST_FOREACH (finding, diagnosis.findings)
            if (finding->severity == SEVERITY_ERROR)
                LIST_PUSH(arena, &review->findings, (PlacedFinding){*finding, statement->sql});
    if (review->findings.count > 0)
        return;
    Span span = refusal->source == statement->sql
                    ? refusal->span
                    : lex_text(arena, examiner->version.package->dialect, statement->sql->text)
                          .items[0]
                          .span;
    const char *rule = rule_of_refusal(refusal);
    LIST_PUSH(
        arena, &review->findings,
        (PlacedFinding){
            {rule, SEVERITY_ERROR, .span = span,
             .message = arena_printf(arena, "The statement does not run: %s.", refusal->message),
             .cause = *refusal->hint ? arena_strdup(arena, refusal->hint) : NULL,
             .citation = dialect_has(examiner->version.package->dialect, IS_EMBEDDED)
                             ? knowledge_find(examiner->options->knowledge, rule)
                             : NULL},
            statement->sql});
}

/* As with `%filter%`, `{{ order }}`, or a comment that marks a place inside a text. */
static bool looks_like_template(const Examiner *examiner) {
    TokenList tokens = lex_text(examiner->arena, examiner->version.package->dialect,
                                examiner->version.statement->sql->text);
    return LIST_ANY(token, tokens,
                    (token->kind == TOKEN_STRING && regex_matches(token->text, "/\\*.*\\*/")) ||
                        token_is(token, "{") ||
                        (token->kind == TOKEN_WORD && token > tokens.items &&
                         token_is(token - 1, "%") && token_is(token + 1, "%") &&
                         token[-1].span.end == token->span.start &&
                         token->span.end == token[1].span.start));
}

/* As psycopg2 does for `VALUES %s` and `interval %s`. */
static bool takes_sql_from_driver(const Examiner *examiner) {
    const NamedStatement *statement = examiner->version.statement;
    return LIST_ANY(
        macro, statement->macros,
        *macro->written == '%' &&
            regex_matches(arena_strndup(examiner->arena, statement->sql->text, macro->span.start),
                          "(?i)\\b(?:VALUES|INTERVAL|DATE|TIMESTAMP)\\s*\\z"));
}

/* sqlc does not mind functions, so the schema that it is given may leave them out. */
static const char *where_function_is(const Examiner *examiner, const Error *refusal) {
    const char *name =
        regex_find(examiner->arena, refusal->message,
                   "(?i)(?:no function `|function (?=\\S+\\(.* does not exist))(?:\\w+\\.)?(\\w+)");
    const Source *script = examiner->version.package->script;
    return name && !strstr(script->text, name)
               ? project_find_function(examiner->arena, examiner->options->project, name)
               : NULL;
}

/* Why the fault may be in what is known here, rather than in the statement; or NULL. */
static const char *doubt_about(const Examiner *examiner, const Error *refusal) {
    Arena *arena = examiner->arena;
    const DbtModel *model = examiner->version.statement->model;
    if (refusal->kind != ERROR_INPUT || refusal->code == ERROR_TOO_COMPLEX ||
        refusal->source == examiner->version.package->schema)
        return refusal->message;
    if (regex_matches(refusal->message, NEWER_SQLITE))
        return arena_printf(arena, "it needs a newer SQLite than sqlattest has (%s)",
                            strstr(refusal->message, "no such"));
    if (model && refusal->code == ERROR_NO_COLUMN &&
        LIST_ANY(input, model->inputs, input->may_lack_columns))
        return arena_printf(
            arena, "%s among those that its sources declare; `dbt docs generate` records them all",
            refusal->message);
    if (!model && looks_like_template(examiner))
        return "it seems to be a template; `replace` in " PROJECT_CONFIG " can fill it in";
    if (takes_sql_from_driver(examiner))
        return "its driver writes SQL in place of a parameter";
    const char *file = where_function_is(examiner, refusal);
    return file ? arena_printf(arena,
                               "it calls a function of %s, which is not in its schema; `schema` "
                               "in " PROJECT_CONFIG " can name another",
                               file)
                : NULL;
}

bool version_examine(Arena *arena, const ReviewOptions *options, Version version,
                     StatementReview *review, Error *error) {
    const NamedStatement *statement = version.statement;
    Examiner examiner = {arena, options, version, review,
                         deadline_after(options->seconds, options->cancelled)};
    if (statement->obstacle || !statement->is_taken)
        return leave_unchecked(&examiner,
                               statement->obstacle ?: "it is neither a query nor a write");
    Setup setup = {{{version.package->dialect, version.package->schema, statement->sql,
                     .catalog = version.package->catalog}},
                   examiner.deadline,
                   options->seed,
                   .takes_writes = true,
                   .throwaways = options->project->throwaways,
                   .only_binds = true};
    Error refusal = {0};
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, &refusal);
    examiner.deadline = deadline_after(options->seconds, options->cancelled);
    if (refusal.kind == ERROR_SYSTEM)
        return error_copy(error, &refusal);
    const char *doubt = workspace ? NULL : doubt_about(&examiner, &refusal);
    if (doubt)
        return leave_unchecked(&examiner, doubt);
    if (!workspace)
        report_refusal(&examiner, &refusal);

    else
        apply_rules(&examiner, statement->sql);
    return true;
}
