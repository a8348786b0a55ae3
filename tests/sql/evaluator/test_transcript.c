/*
 * Replays the transcripts that its arguments name. Indented lines are output, and the others are:
 *
 *     # a comment
 *     dialect NAME
 *     schema SQL             a new schema, with empty tables
 *     load FILE              the same from a file beside the transcript
 *     rows TABLE VALUES ...  the table's rows
 *     describe TABLE         what is known of it
 *     creation TABLE         the statements that it needs
 *     parameters QUERY       the type of each
 *     beside QUERY | QUERY   whether the same servers accept both
 *     ordered QUERY          each result that is allowed, in its order; ~ joins rows that tie
 *     QUERY                  each result that is allowed
 *
 * With SQLATTEST_BLESS=1 it rewrites the output instead of checking it.
 */
#include "base/source.h"
#include "sql/evaluator/validity.h"
#include "sql/plan/creation.h"

typedef struct {
    Arena *arena;
    const char *folder;
    const Dialect *dialect;
    const Source *schema;
    GHashTable *rows; /* a VALUES for each table's name */
    GString *out;
} Session;

static void print_error(Session *session, const Error *error) {
    Position at = source_position(error->source, error->span.start);
    g_string_append_printf(session->out, "  %s at %d:%d `%s`: %s\n",
                           error->kind == ERROR_UNMODELLED ? "unmodelled" : "error", at.line,
                           at.column, source_quote(session->arena, error->source, error->span, 30),
                           error->message);
    if (error->hint[0])
        g_string_append_printf(session->out, "  hint: %s\n", error->hint);
}

static void print_outcome(Session *session, Outcome outcome) {
    static const char *const STATUSES[] = {"", "fails", "unsure", "too large"};
    if (outcome.status != EVAL_DONE) {
        g_string_append_printf(session->out, "  %s: %s\n", STATUSES[outcome.status],
                               outcome.problem);
        return;
    }
    LIST_FOREACH (result, outcome.results) {
        g_string_append(session->out, result == outcome.results.items ? " " : "  or");
        LIST_FOREACH (row, result->rows) {
            if (result->tied && result->tied[row - result->rows.items])
                g_string_append(session->out, " ~");
            for (int i = 0; i < result->width; i++) {
                g_string_append(session->out, i ? ", " : " (");
                value_write_literal(session->out, (*row)[i], session->dialect);
            }
            g_string_append_c(session->out, ')');
        }
        g_string_append(session->out, result->rows.count ? "\n" : " no rows\n");
    }
}

static Query *bind_text(Session *session, Schema *schema, const char *sql, Error *error) {
    return bind_source(schema, source_from_text(session->arena, "query", sql), error);
}

static Database fill(Session *session, Schema *schema, Evaluator *evaluator) {
    Database database = database_new(session->arena, schema);
    LIST_FOREACH (table, schema->used) {
        const char *values = g_hash_table_lookup(session->rows, (*table)->name);
        if (!values)
            continue;
        const Query *query = bind_text(session, schema, values, &(Error){0});
        g_assert_nonnull(query);
        g_assert_cmpint(query->width, ==, (*table)->columns.count);
        RowList rows =
            eval_query(evaluator, session->arena, &database, query).results.items[0].rows;
        LIST_FOREACH (row, rows)
            for (int i = 0; i < query->width; i++)
                if ((*table)->columns.items[i].type.kind == TYPE_REAL ||
                    (*table)->columns.items[i].type.zoned)
                    type_adopt(session->arena, &(*table)->columns.items[i].type, (*row)[i],
                               &(*row)[i]);
        database.tables[(*table)->slot] = rows;
    }
    return database;
}

static void answer(Session *session, const char *sql, bool ordered) {
    Error error = {0};
    Schema *schema = schema_load(session->arena, session->dialect, session->schema, &error);
    Query *query = schema ? bind_text(session, schema, sql, &error) : NULL;
    if (!query || !schema_close(schema, &error)) {
        print_error(session, &error);
        return;
    }
    if (ordered)
        query_show_order(schema, query);
    Evaluator *evaluator = evaluator_new(schema);
    Database database = fill(session, schema, evaluator);
    if (database_complete(evaluator, session->arena, &database))
        print_outcome(session, eval_query(evaluator, session->arena, &database, query));
    else
        g_string_append(session->out, "  the rows are not valid\n");
}

static void run_query(Session *session, const char *sql) {
    answer(session, sql, false);
}

static void run_ordered(Session *session, const char *sql) {
    answer(session, sql, true);
}

static void print_table(GString *out, const Table *table) {
    LIST_FOREACH (column, table->columns) {
        g_string_append_printf(out, "  %s %s", column->name, type_name(column->type.kind));
        LIST_FOREACH (label, column->type.labels)
            g_string_append_printf(out, " '%s'", *label);
        if (column->definition->collation)
            g_string_append_printf(out, " %s", column->definition->collation);
        g_string_append_printf(out, "%s%s%s%s\n", column->not_null ? ", not null" : "",
                               column->generated ? ", generated" : "",
                               column->definition->syntax.has_default ? ", has a default" : "",
                               column->definition->unmodelled ? ", not modelled" : "");
    }
    g_string_append_printf(out, "  keys: %d, checks: %d, references: %d\n", table->keys.count,
                           table->checks.count, table->foreign_keys.count);
    LIST_FOREACH (rule, table->rules)
        if (rule->standing == RULE_LAPSED || (rule->standing == RULE_NEEDED && rule->bars))
            g_string_append(out, rule->bars ? "  no row is shown\n" : "  a rule has lapsed\n");
}

static void run_creation(Session *session, const char *name) {
    Schema *schema = schema_load(session->arena, session->dialect, session->schema, &(Error){0});
    g_assert_nonnull(bind_text(
        session, schema, arena_printf(session->arena, "SELECT 1 FROM %s", name), &(Error){0}));
    g_assert_true(schema_close(schema, &(Error){0}));
    TextList statements = schema_creation(schema);
    LIST_FOREACH (statement, statements)
        g_string_append_printf(session->out, "  %s\n", *statement);
}

static void run_describe(Session *session, const char *name) {
    Error error = {0};
    Schema *schema = schema_load(session->arena, session->dialect, session->schema, &error);
    Table *table = schema ? schema_find_table(schema, NULL, name) : NULL;
    if (table)
        schema_use(schema, table);
    if (!schema || !schema_close(schema, &error)) {
        print_error(session, &error);
        return;
    }
    g_assert_nonnull(table);
    print_table(session->out, table);
    LIST_FOREACH (warning, schema->warnings)
        g_string_append_printf(session->out, "  warning: %s\n", *warning);
}

static void run_parameters(Session *session, const char *sql) {
    Error error = {0};
    Schema *schema = schema_load(session->arena, session->dialect, session->schema, &error);
    if (!bind_text(session, schema, sql, &error)) {
        print_error(session, &error);
        return;
    }
    LIST_FOREACH (column, schema->parameters->columns) {
        g_string_append_printf(session->out, "  %s %s", column->name, type_name(column->type.kind));
        LIST_FOREACH (label, column->type.labels)
            g_string_append_printf(session->out, " '%s'", *label);
        g_string_append_printf(session->out, "%s\n", column->type.prefix ? " with values" : "");
    }
}

static void run_beside(Session *session, const char *pair) {
    g_auto(GStrv) sql = g_strsplit(pair, " | ", 2);
    Error error = {0};
    Schema *schema = schema_load(session->arena, session->dialect, session->schema, &error);
    const Query *left = bind_text(session, schema, sql[0], &error);
    const Query *right = left ? bind_text(session, schema, sql[1], &error) : NULL;
    if (right && acceptance_is_shared(&left->acceptance, &right->acceptance, &error))
        g_string_append(session->out, "  the same servers\n");
    else
        print_error(session, &error);
}

static void run_dialect(Session *session, const char *name) {
    session->dialect = dialect_find(name);
    g_assert_nonnull(session->dialect);
}

static void run_schema(Session *session, const char *sql) {
    session->schema = source_from_text(session->arena, "schema", sql);
    g_hash_table_remove_all(session->rows);
    Error error = {0};
    if (!schema_load(session->arena, session->dialect, session->schema, &error))
        print_error(session, &error);
}

static void run_load(Session *session, const char *name) {
    const char *path = arena_printf(session->arena, "%s/%s", session->folder, name);
    const Source *source = source_read(session->arena, path, &(Error){0});
    g_assert_nonnull(source);
    run_schema(session, source->text);
}

static void run_rows(Session *session, const char *rest) {
    size_t length = strcspn(rest, " ");
    g_hash_table_insert(session->rows, arena_strndup(session->arena, rest, length),
                        arena_strdup(session->arena, rest + length));
}

static void run_line(Session *session, const char *line) {
    static const struct {
        const char *prefix;
        void (*run)(Session *session, const char *rest);
    } COMMANDS[] = {
        {"dialect ", run_dialect},
        {"schema ", run_schema},
        {"load ", run_load},
        {"rows ", run_rows},
        {"describe ", run_describe},
        {"ordered ", run_ordered},
        {"creation ", run_creation},
        {"beside ", run_beside},
        {"parameters ", run_parameters},
        {"", run_query},
    };
    size_t i = 0;
    while (!g_str_has_prefix(line, COMMANDS[i].prefix))
        i++;
    COMMANDS[i].run(session, line + strlen(COMMANDS[i].prefix));
}

static void test_transcript(gconstpointer path) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    Session session = {arena, folder, dialect_get(SQLITE), source_from_text(arena, "", ""),
                       rows,  out};
    g_auto(GStrv) expected = g_strsplit(text, "\n", -1);
    for (char **line = expected; line[0] && line[1]; line++) {
        if (**line != ' ')
            g_string_append_printf(out, "%s\n", *line);
        if (!strchr(" #", **line))
            run_line(&session, *line);
    }
    if (g_getenv("SQLATTEST_BLESS")) {
        g_assert_true(g_file_set_contents(path, out->str, -1, NULL));
        return;
    }
    g_auto(GStrv) actual = g_strsplit(out->str, "\n", -1);
    for (int i = 0; expected[i] || actual[i]; i++) {
        if (g_strcmp0(expected[i], actual[i]) != 0) {
            g_test_fail_printf("%s:%d: expected \"%s\", but got \"%s\"", (const char *)path, i + 1,
                               expected[i], actual[i]);
            return;
        }
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (int i = 1; i < argc; i++) {
        g_autofree char *name = g_strconcat("/transcript", strrchr(argv[i], '/'), NULL);
        g_test_add_data_func(name, argv[i], test_transcript);
    }
    return g_test_run();
}
