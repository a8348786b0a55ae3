/*
 * We must accept no statement that a server refuses, and call none a mistake that it accepts. The
 * statements are those of statements.sql, and seeded changes of their words.
 *
 * `-m thorough` tries many more changes, and SQLATTEST_SEED others. SQLATTEST_ENGINE takes the
 * place of the server: with `-p /dialect/mysql`, say, it may be MySQL itself.
 */
#include "base/source.h"
#include "engine/drivers/engine.h"
#include "sql/plan/bind.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"
#include "support/server.h"

enum { CHANGES = 2500, LONGEST_PIECE = 3 };

/* Changes reach freaks of a grammar that nobody writes, such as MariaDB's `FROM .t = u`. */
enum { CHANGES_A_FREAK = 1000 };

typedef struct {
    Arena *arena;
    Engine *engine;
    const Catalog *catalog;
    int accepted;
    int refused;
    int unmodelled;
    int disagreements;
} Trial;

static const Source *read_file(Arena *arena, const char *name) {
    const Source *source =
        source_read(arena, g_test_get_filename(G_TEST_DIST, name, NULL), &(Error){0});
    g_assert_nonnull(source);
    return source;
}

/* Those that are not blank or comments. */
static TextList lines_of(Arena *arena, const Source *source) {
    TextList lines = {0};
    g_auto(GStrv) all = g_strsplit(source->text, "\n", -1);
    for (char **line = all; *line; line++)
        if (**line && !g_str_has_prefix(*line, "--"))
            LIST_PUSH(arena, &lines, arena_strdup(arena, *line));
    return lines;
}

static EngineStatus run(Trial *trial, const char *sql, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    return engine_run(trial->engine, (Statement){sql}, deadline_after(20, NULL), arena, NULL,
                      error);
}

/* The server's tables are in a schema or database of its own choosing. */
static bool names_schema(const char *sql, const Query *query) {
    return strstr(sql, "public") || (query && query->acceptance.database);
}

static void judge(Trial *trial, const char *sql) {
    g_autoptr(Arena) arena = arena_new();
    Error ours = {0};
    const Query *query =
        bind_source(schema_new(arena, trial->catalog), source_from_text(arena, "q", sql), &ours);
    trial->unmodelled += ours.kind == ERROR_UNMODELLED;
    if (ours.kind == ERROR_UNMODELLED || names_schema(sql, query))
        return;
    bool accepted = query && (query->acceptance.releases & ~ON_CASELESS_FILES);
    *(accepted ? &trial->accepted : &trial->refused) += 1;
    Error theirs = {0};
    if (accepted == (run(trial, sql, &theirs) == ENGINE_DONE))
        return;
    g_test_message("%s\n  %s: %s", sql,
                   accepted ? "only the server refuses it" : "only we refuse it",
                   accepted ? theirs.message : ours.message);
    trial->disagreements++;
}

static TextList words_of(const Trial *trial, const char *sql) {
    const Source *source = source_from_text(trial->arena, "q", sql);
    TokenList tokens = {0};
    TextList words = {0};
    lex(trial->arena, trial->catalog->dialect, source, source_span(source), &tokens, &(Error){0});
    /* Each keeps the space before it, since MySQL minds one before a bracket. */
    for (int i = 0; i < tokens.count - 1; i++) {
        Span span = tokens.items[i].span;
        span.start -= span.start > 0 && sql[span.start - 1] == ' ';
        LIST_PUSH(trial->arena, &words, print_span(trial->arena, source, span));
    }
    return words;
}

/* A few words of one statement, perhaps none, give way to a few of another. */
static const char *change(const Trial *trial, TextList statements, GRand *random) {
    TextList words =
        words_of(trial, statements.items[g_rand_int_range(random, 0, statements.count)]);
    TextList donor =
        words_of(trial, statements.items[g_rand_int_range(random, 0, statements.count)]);
    if (words.count < 2 || donor.count < 2)
        return NULL;
    int at = g_rand_int_range(random, 1, words.count);
    int removed = g_rand_int_range(random, 0, LONGEST_PIECE + 1);
    int from = g_rand_int_range(random, 1, donor.count);
    int until = from + g_rand_int_range(random, 0, LONGEST_PIECE + 1);
    g_autoptr(GString) sql = g_string_new(NULL);
    for (int i = 0; i < words.count; i++) {
        for (int j = from; i == at && j < MIN(until, donor.count); j++)
            g_string_append(sql, donor.items[j]);
        if (i < at || i >= at + removed)
            g_string_append(sql, words.items[i]);
    }
    /* A changed recursion need not end. */
    return strstr(sql->str, "RECURSIVE") ? NULL : arena_strdup(trial->arena, sql->str);
}

static void load_schema(Trial *trial) {
    const Dialect *dialect =
        dialect_of_server(engine_dialect(trial->engine), engine_version(trial->engine));
    const Source *schema =
        read_file(trial->arena, arena_printf(trial->arena, "%s.sql", dialect->name));
    Error error = {0};
    trial->catalog = catalog_load(trial->arena, dialect, schema, &error);
    TextList statements = lines_of(trial->arena, schema);
    LIST_FOREACH (statement, statements)
        run(trial, *statement, &error);
    g_assert_cmpstr(error.message, ==, "");
}

static void test_agreement(gconstpointer kind) {
    const char *address = g_getenv("SQLATTEST_ENGINE");
    g_autoptr(TestServer) server = address ? NULL : test_server_start(kind);
    Error error = {0};
    g_autoptr(Engine) engine =
        engine_open(address ?: test_server_address(server), (Deadline){0}, &error);
    g_assert_cmpstr(error.message, ==, "");
    g_autoptr(Arena) arena = arena_new();
    Trial trial = {arena, engine};
    load_schema(&trial);

    TextList statements = lines_of(arena, read_file(arena, "statements.sql"));
    LIST_FOREACH (statement, statements)
        judge(&trial, *statement);
    g_test_message("%s: %d accepted, %d refused, %d not modelled", engine_version(engine),
                   trial.accepted, trial.refused, trial.unmodelled);
    g_assert_cmpint(trial.disagreements, ==, 0);
    g_assert_cmpint(trial.unmodelled, <, statements.count / 5);

    g_autoptr(GRand) random = g_rand_new_with_seed(
        (guint32)g_ascii_strtoull(g_getenv("SQLATTEST_SEED") ?: "1", NULL, 10));
    int changes = CHANGES * (g_test_thorough() ? 20 : 1);
    for (int i = 0; i < changes; i++) {
        const char *sql = change(&trial, statements, random);
        if (sql)
            judge(&trial, sql);
    }
    g_assert_cmpint(trial.disagreements, <=, changes / CHANGES_A_FREAK);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/dialect/postgres", "postgres", test_agreement);
    g_test_add_data_func("/dialect/mysql", "mariadb", test_agreement);
    return g_test_run();
}
