#include "app/server/job_gen.h"

#include "app/server/job_reply.h"
#include "app/server/routes.h"
#include "base/language.h"
#include "base/regex.h"
#include "diagnose/dataset/run.h"
#include "project/export/export.h"
#include "project/layout/dbt.h"
#include "sql/syntax/lexer.h"

static const char STEM[] = "query"; /* of the file, and the name of a model of dbt's */

/* It is written whole, and not case by case. */
static const SuiteFormat JSON_FILE = {"json", ANY_DIALECT, "*.json"};

static const SuiteFormat *const FORMATS[] = {&SQL_FORMAT,   &JSON_FILE,     &LOGIC_TEST_FORMAT,
                                             &PGTAP_FORMAT, &PYTEST_FORMAT, &DBT_FORMAT};

TextList job_gen_formats(Arena *arena, const Dialect *dialect) {
    TextList names = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++)
        if (dialect_has(dialect, FORMATS[i]->dialects))
            LIST_PUSH(arena, &names, FORMATS[i]->name);
    return names;
}

/* NULL if there is none, or if it is refused. */
static const SuiteFormat *read_format(Job *job) {
    const char *name = job_text(job, job->request, "format", OPTIONAL);
    const SuiteFormat *const *format =
        name ? TABLE_FIND(each, FORMATS, g_str_equal((*each)->name, name)) : NULL;
    if (name && !format)
        refuse(&job->refusal, REFUSAL_BAD_REQUEST,
               "`format` must be sql, json, sqllogictest, pgtap, pytest or dbt");
    return format ? *format : NULL;
}

static bool check_format(Job *job, const SuiteFormat *format, const Dialect *dialect,
                         const NamedStatement *statement) {
    if (!dialect_has(dialect, format->dialects))
        return refuse(&job->refusal, REFUSAL_INPUT, _("the format %s is not for %s"), format->name,
                      dialect->title);
    return format != &DBT_FORMAT || !statement_writes(dialect, statement) ||
           refuse(&job->refusal, REFUSAL_INPUT, _("dbt tests only queries, and this is a write"));
}

/* All of the text, for what is wrong with it to be told. */
static NamedStatement statement_of(Arena *arena, const Dialect *dialect, const Source *sql) {
    NamedStatements all = {0};
    statements_split(arena, dialect, sql, &all);
    NamedStatement statement =
        all.count == 1 ? all.items[0] : (NamedStatement){.file = sql, .sql = sql};
    statement.name = STEM;
    return statement;
}

/* The query as a model that takes each of its tables by ref(). */
static const DbtModel *model_of(Arena *arena, const Schema *schema, const Source *sql) {
    TokenList tokens = lex_text(arena, schema->dialect, sql->text);
    DbtModel *model = ARENA_MAKE(arena, DbtModel, .output = {.table = STEM});
    LIST_FOREACH (table, schema->used)
        if (*table != schema->parameters &&
            LIST_ANY(token, tokens,
                     token_is(token, (*table)->name) ||
                         (token->quote && g_str_equal(token->text, (*table)->name))))
            LIST_PUSH(arena, &model->inputs,
                      (DbtInput){arena_printf(arena, "ref('%s')", (*table)->name),
                                 (*table)->definition->qualifier, (*table)->name});
    return model;
}

static void write_suite(SuiteWriter *writer, Arena *arena, const Suite *suite) {
    if (writer->format == &JSON_FILE) {
        json_dumpf(arena_own_json(arena, suite_to_json(writer->workspace, suite)), writer->stream,
                   JSON_INDENT(2));
        return;
    }
    writer->format->start(writer);
    LIST_FOREACH (test, suite->cases) {
        writer->cases++;
        writer->format->add(writer, arena, test);
    }
    if (writer->format->finish)
        writer->format->finish(writer);
}

static json_t *suite_to_file(Job *job, SuiteWriter writer, const Suite *suite) {
    g_autofree char *text = NULL;
    size_t size = 0;
    writer.stream = open_memstream(&text, &size);
    if (!writer.stream)
        return NULL;
    write_suite(&writer, job->arena, suite);
    if (fclose(writer.stream) != 0)
        return NULL;
    return json_pack("{s:[{s:s, s:o}], s:o}", "files", "name",
                     regex_replace_all(job->arena, writer.format->file_pattern, "\\*", STEM),
                     "text", text_to_json(text), "warnings", text_list_to_json(suite->warnings));
}

static json_t *suite_to_grids(Job *job, const Workspace *workspace, const Suite *suite) {
    json_t *reply = suite_to_json(workspace, suite);
    for (int i = 0; i < suite->cases.count; i++) {
        const Case *test = &suite->cases.items[i];
        json_t *object = json_array_get(json_object_get(reply, "cases"), i);
        reply_add_tables(job->arena, &test->example.database, object);
        if (test->expected.is_of_write)
            reply_add_changes(job->arena, workspace->catalog, &test->expected, RUN_USUAL_ROWS,
                              json_object_get(object, "expected"));
    }
    return reply;
}

json_t *job_gen(Job *job) {
    const Source *sql = job_source(job, "sql", REQUIRED);
    const SuiteFormat *format = read_format(job);
    DataSet *data = job_open_data(job);
    if (!data)
        return NULL;
    const Dialect *dialect = data_dialect(data);
    NamedStatement statement = statement_of(job->arena, dialect, sql);
    if (format && !check_format(job, format, dialect, &statement))
        return NULL;
    Setup setup = job_setup(job, data, data_schema(data), statement.sql);
    g_autoptr(Workspace) workspace = workspace_open(job->arena, &setup, &job->refusal.error);
    Suite suite = {0};
    if (!workspace || !gen_run(workspace, &(GenOptions){0}, &suite, &job->refusal.error))
        return NULL;
    if (format == &DBT_FORMAT)
        statement.model = model_of(job->arena, workspace->schema, sql);
    SuiteWriter writer = {format, .workspace = workspace, &statement, .holds_statement = true};
    return format ? suite_to_file(job, writer, &suite) : suite_to_grids(job, workspace, &suite);
}
