/* A file of many statements, as plain SQL and as SQLDelight's, in three dialects. */
#include "engine/schemas/sqldelight.h"
#include "fuzz.h"
#include "project/statements/renaming.h"
#include "project/statements/statement.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/parse.h"

static void check_file(Arena *arena, const Dialect *dialect, const Source *file) {
    NamedStatements all = {0};
    statements_split(arena, dialect, file, &all);
    LIST_FOREACH (statement, all) {
        g_assert_true(span_contains(source_span(file), statement->whole));
        Span span = source_span(statement->sql);
        const Source *origin = source_origin(statement->sql, &span);
        g_assert_true(span_contains(source_span(origin), span));
        statement_respell(arena, dialect, statement, statement->sql->text);
        parameters_align(arena, dialect, all.items[0].sql, dialect, statement->sql);
    }
    statements_cut_out(arena, dialect, file);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const DialectId DIALECTS[] = {SQLITE, POSTGRES, MYSQL};
    g_autoptr(Arena) arena = arena_new();
    const Source *file = fuzz_source(arena, bytes, size);
    for (size_t i = 0; file && i < G_N_ELEMENTS(DIALECTS); i++) {
        const Dialect *dialect = dialect_get(DIALECTS[i]);
        check_file(arena, dialect, file);
        check_file(arena, dialect, source_from_text(arena, "file.sq", file->text));
        sqldelight_migration(arena, dialect, file);
    }
    return 0;
}
