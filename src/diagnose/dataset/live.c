/*
 * A live database, which is only read. The server's read-only transaction is what keeps its rows
 * safe. The tests here are for what such a transaction still allows: files, other sessions, locks.
 */
#include "diagnose/dataset/server.h"

#include "base/language.h"
#include "base/regex.h"
#include "base/source.h"
#include "base/words.h"
#include "reason/workspace/mentions.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

#include <math.h>

/* For a write, of all its tables together. More would be a load that the server's users feel. */
enum { MOST_COPIED_ROWS = 100000 };

/* Built-in functions that declare an effect, but for those whose effect is only a fresh value. */
static const char POSTGRES_EFFECTS[] =
    "SELECT DISTINCT proname::text FROM pg_catalog.pg_proc JOIN pg_catalog.pg_language AS l ON "
    "l.oid = prolang"
    " WHERE lanname IN ('c', 'internal') AND prorettype <> 'tsm_handler'::regtype AND (provolatile "
    "= 'v' OR proname ~ '^(dblink|crosstab|connectby)')"
    " AND proname !~ '^(random|gen_|uuid|clock_timestamp$|timeofday$|pg_\\w+_size$)'";
static const char MYSQL_EFFECTS[] =
    "(?i)\\b(?:OUTFILE|DUMPFILE|LOAD_FILE|GET_LOCK|RELEASE_\\w*LOCKS?|SETVAL|NEXTVAL)\\b";

bool live_open(DataSet *data, const char *address, Deadline deadline, Error *error) {
    data->live = engine_open_as(address, (EngineOptions){.is_visitor = true}, deadline, error);
    if (!data->live)
        return false;
    data->has_rows = data->is_served = true;
    if (dialect_has(data->dialect, POSTGRES))
        return engine_select_texts(data->live, POSTGRES_EFFECTS, deadline, data->arena,
                                   &data->barred_functions, error) &&
               engine_execute(data->live, "SET DateStyle = ISO", deadline, error);
    return engine_execute(data->live, "SET sql_mode = DEFAULT", deadline, error);
}

bool data_is_live(const DataSet *data) {
    return data->live != NULL;
}

/* The word by which the query could do more than read, or NULL. */
static const char *find_effect(const DataSet *data, Arena *arena, const char *sql) {
    if (!dialect_has(data->dialect, POSTGRES))
        return regex_find(arena, sql, MYSQL_EFFECTS);
    TokenList tokens = lex_text(arena, data->dialect, sql);
    const Token *call = LIST_FIND(
        token, tokens,
        token->kind != TOKEN_END &&
            (token_is(token + 1, "(") || (token > tokens.items && token_is(token - 1, "."))) &&
            LIST_ANY(name, data->barred_functions, g_ascii_strcasecmp(*name, token->text) == 0));
    return call ? call->text : regex_find(arena, sql, "(?i)\\bU&\"");
}

/* FOR UPDATE changes no result, and a read-only transaction refuses it. */
static const char *without_locks(const DataSet *data, Arena *arena, const char *sql) {
    const Source *source = source_from_text(arena, "query", sql);
    const AstStatement *syntax =
        parse_statement(arena, data->dialect, source, source_span(source), &(Error){0});
    char *plain = arena_strdup(arena, sql);
    for (int i = 0; syntax && i < syntax->queries.count; i++) {
        Span lock = syntax->queries.items[i]->lock;
        memset(plain + lock.start, ' ', (size_t)(lock.end - lock.start));
    }
    return plain;
}

static Run limit_time(Engine *engine, Arena *arena, Deadline deadline) {
    enum { LONGEST_SECONDS = 3600 };
    double seconds = fmax(0.001, fmin(deadline_seconds_left(deadline), LONGEST_SECONDS));
    const char *sql =
        dialect_has(engine_dialect(engine), POSTGRES)
            ? arena_printf(arena, "SET LOCAL statement_timeout = %.0f", ceil(seconds * 1000))
        : strstr(engine_version(engine), "MariaDB")
            ? arena_printf(arena, "SET max_statement_time = %.0f / 1000", ceil(seconds * 1000))
            : arena_printf(arena, "SET max_execution_time = %.0f", ceil(seconds * 1000));
    return server_step(engine, arena, sql, deadline);
}

Run live_begin(DataSet *data, Arena *arena, const char **sql, Deadline deadline) {
    const char *effect = find_effect(data, arena, *sql);
    if (effect)
        return run_stopped(arena, RUN_UNSUPPORTED, -1,
                           _("`%s` may do more than read, so it is not run on a live database"),
                           effect);
    *sql = without_locks(data, arena, *sql);
    Run run = server_step(data->live, arena, "START TRANSACTION READ ONLY", deadline);
    if (run.status == RUN_DONE)
        run = limit_time(data->live, arena, deadline);
    if (run.status == RUN_DONE)
        return run;
    server_step(data->live, arena, "ROLLBACK", (Deadline){0});
    return run.status == RUN_TIMED_OUT ? run
                                       : run_stopped(arena, RUN_UNSUPPORTED, -1, "%s", run.message);
}

const char *live_obstacle(DataSet *data, Arena *arena, const char *sql) {
    /* Their rows are not those that a SELECT gives, or cannot be stored. */
    static const char POSTGRES_RELATIONS[] =
        "SELECT relname::text FROM pg_class AS c WHERE relkind IN ('m', 'f')"
        " OR (relrowsecurity AND row_security_active(c.oid))"
        " OR (relkind = 'r' AND NOT relispartition"
        " AND EXISTS (SELECT FROM pg_inherits WHERE c.oid IN (inhrelid, inhparent)))";
    const Schema *schema = store_schema(data);
    Mentions mentions = mentions_of_text(arena, schema->catalog, sql);
    const char **word = LIST_FIND(each, mentions.words, keyword_in(*each, "current_setting"));
    if (mentions.environment || word)
        return mentions.environment ?: *word;
    TextList names = dialect_has(data->dialect, POSTGRES)
                         ? server_list(data->live, arena, POSTGRES_RELATIONS)
                         : (TextList){0};
    word = LIST_FIND(name, names, mentions_has(&mentions, schema->catalog, *name));
    return word ? *word : NULL;
}

/* The day of an instant depends on the time zone, and a new row's key on a counter. */
static void copy_settings(DataSet *data, Arena *arena) {
    TextList settings = server_list(
        data->live, arena,
        dialect_has(data->dialect, POSTGRES)
            ? "SELECT format('SET TimeZone = %L', current_setting('TimeZone'))"
            : "SELECT CONCAT('SET time_zone = ''', IF(NOW() < UTC_TIMESTAMP(), '', '+'),"
              " TIME_FORMAT(TIMEDIFF(NOW(), UTC_TIMESTAMP()), '%H:%i'), '''')");
    TextList counters = server_counters(data, data->live, arena);
    LIST_APPEND(arena, &settings, counters);
    LIST_FOREACH (setting, settings)
        server_execute_each(server_engine(data), (TextList){setting, 1}, &(Error){0});
}

/* MySQL's `*` leaves out invisible columns, and its FLOAT is shown with only six digits. */
static const char *select_rows(const DataSet *data, Arena *arena, const Table *table,
                               const char *name) {
    g_autoptr(GString) sql = g_string_new(NULL);
    LIST_FOREACH (column, table->columns) {
        print_name(g_string_append(sql, sql->len == 0 ? "SELECT " : ", "), column->name,
                   data->dialect);
        if (dialect_has(data->dialect, MYSQL) &&
            keyword_in(column->definition->syntax.type.name, "float"))
            print_name(g_string_append(sql, " + 0e0 AS "), column->name, data->dialect);
    }
    return arena_printf(arena, "%s FROM %s", sql->len > 0 ? sql->str : "SELECT *", name);
}

static bool is_partition_of(const Table *part, const Table *whole) {
    return LIST_ANY(each, whole->definition->partitions, each->table == part->definition);
}

static bool refers_to(const Schema *schema, const Table *child, const Table *parent) {
    return LIST_ANY(key, child->definition->constraints,
                    key->kind == CONSTRAINT_FOREIGN_KEY &&
                        schema_find_table(schema, key->parent_qualifier.text, key->parent.text) ==
                            parent);
}

/* A foreign key looks at the rows of these too. A partition's rows come with its whole table's. */
static TableList with_neighbours(const Schema *schema, Arena *arena, TableList tables) {
    TableList all = {0};
    LIST_FOREACH (other, schema->tables)
        if (LIST_ANY(table, tables,
                     *table == *other || refers_to(schema, *table, *other) ||
                         refers_to(schema, *other, *table) || is_partition_of(*table, *other)) &&
            !LIST_ANY(whole, schema->tables, is_partition_of(*other, *whole)))
            LIST_PUSH(arena, &all, *other);
    return all;
}

typedef struct {
    const Table *table;
    const char *name;
    Result rows;
} Copy;

Run live_copy(DataSet *data, Arena *arena, TableList tables, Deadline deadline) {
    g_autoptr(Arena) scratch = arena_new();
    LIST(Copy) copies = {0};
    int room = MOST_COPIED_ROWS;
    tables = with_neighbours(store_schema(data), scratch, tables);
    LIST_FOREACH (table, tables) {
        const char *name = store_sql_name(scratch, data, *table);
        if (text_list_has(data->copied, name))
            continue;
        Run run = server_query(data, scratch, select_rows(data, scratch, *table, name),
                               (RunLimits){deadline, MAX(room, 1)});
        room -= run.result.rows.count;
        if (run.status != RUN_DONE)
            return run_stopped(arena, RUN_UNSUPPORTED, -1, "`%s` could not be copied: %s", name,
                               run.message);
        if (room < 0)
            return run_stopped(
                arena, RUN_UNSUPPORTED, -1,
                _("a write runs on a copy of its tables, and these have more than %d rows"),
                MOST_COPIED_ROWS);
        LIST_PUSH(scratch, &copies, (Copy){*table, name, run.result});
    }
    if (copies.count == 0)
        return (Run){RUN_DONE, .offset = -1};

    Error *error = &data->server_problem;
    copy_settings(data, scratch);
    TextList rules = server_suspend_rules(data, scratch, error);
    if (dialect_has(data->dialect, MYSQL) && error->kind == ERROR_NONE) {
        /* A stored key of 0 is no request for a new one. */
        engine_execute(
            server_engine(data),
            "SET @mode = @@sql_mode, sql_mode = CONCAT(@@sql_mode, ',NO_AUTO_VALUE_ON_ZERO')",
            deadline, error);
        LIST_PUSH(scratch, &rules, "SET sql_mode = @mode");
    }
    LIST_FOREACH (copy, copies)
        if (error->kind == ERROR_NONE &&
            server_insert(data, copy->name, copy->table, &copy->rows, error))
            LIST_PUSH(data->arena, &data->copied, arena_strdup(data->arena, copy->name));
    if (error->kind == ERROR_NONE && server_resume_rules(data, rules, error))
        return (Run){RUN_DONE, .offset = -1};
    /* A copy that lacks rows or rules would give wrong outcomes. */
    g_clear_pointer(&data->server, whole_close);
    return run_stopped(arena, RUN_UNSUPPORTED, -1, "the tables could not be copied: %s",
                       error->message);
}
