#include "reason/check/report.h"

#include "base/source.h"
#include "base/words.h"
#include "sql/evaluator/script.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"

enum { MOST_ROWS_SHOWN = 50 };

void report_add_statements(GString *out, TextList statements) {
    LIST_FOREACH (statement, statements)
        g_string_append_printf(out, "%s;\n", *statement);
}

/* The schema's own text, so that a statement can follow it. */
static void add_script(GString *out, Arena *arena, const Schema *schema) {
    const char *text = g_strstrip(arena_strdup(arena, schema->catalog->source->text));
    if (*text != '\0')
        g_string_append_printf(out, "%s%s\n", text, g_str_has_suffix(text, ";") ? "" : "\n;");
}

const char *report_schema(Arena *arena, const Repro *repro) {
    g_autoptr(GString) out = g_string_new(NULL);
    const Stage *stage = repro->checked->stage;
    if (!stage)
        add_script(out, arena, repro->checked->schema);
    StageSteps steps = stage ? stage_steps(stage) : (StageSteps){0};
    LIST_FOREACH (step, steps)
        if (!step->refused && !(repro->design.bare && step->undo))
            g_string_append_printf(out, "%s;\n", step->sql);
    report_add_statements(out, repro->design.indexes);
    return arena_strdup(arena, out->str);
}

/* A line break in a value must not end the comment. */
static void add_comment(GString *out, const char *text) {
    g_autoptr(Arena) arena = arena_new();
    g_string_append_printf(out, "-- %s\n", text_printable(arena, text, NULL));
}

static void add_rows(GString *out, const char *title, const Result *result,
                     const Dialect *dialect) {
    g_string_append_printf(out, "-- %s:%s\n", title, result->rows.count ? "" : " no rows");
    for (int r = 0; r < MIN(result->rows.count, MOST_ROWS_SHOWN); r++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (int i = 0; i < result->width; i++) {
            g_string_append(line, i > 0 ? ", " : "  ");
            if (value_is_fresh(result->rows.items[r][i]))
                g_string_append(line, "(any)");
            else
                value_write_literal(line, result->rows.items[r][i], dialect);
        }
        add_comment(out, line->str);
    }
    if (result->rows.count > MOST_ROWS_SHOWN)
        g_string_append_printf(out, "--   and %d more\n", result->rows.count - MOST_ROWS_SHOWN);
}

static void add_result(GString *out, const char *title, const Result *result,
                       const Dialect *dialect) {
    g_autoptr(Arena) arena = arena_new();
    if (result_fails(result))
        add_comment(out, arena_printf(arena, "%s: an error: %s", title, result->failure.message));
    else if (!result->is_of_write || result->width > 0)
        add_rows(out, title, result, dialect);
    if (result->is_of_write && !result_fails(result) && result->changes.count == 0)
        add_comment(out, arena_printf(arena, "%s: no table changes", title));
    LIST_FOREACH (change, result->changes)
        add_rows(out,
                 arena_printf(arena, "%s in %s", title, text_printable(arena, change->name, NULL)),
                 change->after, dialect);
}

static void add_query(GString *out, Arena *arena, const CheckedQuery *checked,
                      const DatabaseRun *trial) {
    Statement query = {trial->statement ?: checked->query->sql};
    if (checked->stage)
        stage_query(checked->stage, arena, &trial->database, query.sql, &query, &(Error){0});
    for (int i = 0; i < query.parameter_count; i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "Bind %s to ", query.parameter_names[i]);
        value_write_literal(line, query.parameters[i], checked->schema->dialect);
        add_comment(out, line->str);
    }
    g_string_append_printf(out, "%s;\n", query.sql);
}

static void add_inserts(GString *out, Arena *arena, const CheckedQuery *checked,
                        const Database *database) {
    const Schema *schema = checked->schema;
    if (schema->reads_clock)
        add_comment(out, arena_printf(arena, "With the clock at %s", database->settings.clock));
    if (schema->is_written && dialect_has(schema->dialect, IS_EMBEDDED))
        g_string_append(out, "PRAGMA foreign_keys = ON;\n");
    if (checked->stage)
        report_add_statements(
            out, database_inserts(checked->evaluator, arena, database, false).statements);
    else
        g_string_append(out, database_script(checked->evaluator, arena, database));
}

const char *report_script(Arena *arena, const Repro *repro, const DatabaseRun *trial) {
    const CheckedQuery *checked = repro->checked;
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out, "-- %s: %s\n%s", engine_version(checked->engine),
                    discrepancy_name(repro->discrepancy), report_schema(arena, repro));
    add_inserts(out, arena, checked, &trial->database);
    report_add_statements(out, design_analysis(&repro->design, checked, arena));
    report_add_statements(out, repro->design.planner);
    add_query(out, arena, checked, trial);
    add_result(out, "Expected", &trial->expectation.result, checked->schema->dialect);
    if (trial->message)
        add_comment(out, arena_printf(arena, "Actual: %s", trial->message));
    else
        add_result(out, "Actual", &trial->actual, checked->schema->dialect);
    return arena_strdup(arena, out->str);
}

static bool is_feature(const Dialect *dialect, const Token *token) {
    /* Whether a fault is reached through a view or a subquery, say, tells nothing about it. */
    static const char TELLING[] =
        "all between case cast collate distinct except exists filter full glob group having in "
        "index intersect is lateral left like limit natural offset or order over primary recursive "
        "right union unique using cascade conflict delete duplicate generated ignore insert merge "
        "replace returning update";
    if (token->kind != TOKEN_WORD)
        return false;
    g_autofree char *word = g_ascii_strdown(token->text, -1);
    return word_in(word, TELLING) || (token_is(token + 1, "(") && function_exists(dialect, word));
}

/* As VARCHAR in `(s VARCHAR(9))`, which looks like a call. */
static bool is_column_type(TokenList tokens, const Token *token) {
    return token - tokens.items >= 2 && token_is(token + 1, "(") && token[-1].kind == TOKEN_WORD &&
           !word_is_reserved(token[-1].text) &&
           (token_is(token - 2, "(") || token_is(token - 2, ","));
}

const char *report_signature(Arena *arena, const Repro *repro) {
    const Dialect *dialect = repro->checked->schema->dialect;
    const Source *source = source_from_text(
        arena, "script",
        arena_printf(arena, "%s%s", report_schema(arena, repro), repro->checked->query->sql));
    TokenList tokens = {0};
    lex(arena, dialect, source, source_span(source), &tokens, &(Error){0});
    TextList words = {0};
    if (repro->design.analyzes)
        LIST_PUSH(arena, &words, "ANALYZE");
    if (repro->design.planner.count > 0)
        LIST_PUSH(arena, &words, "SET");
    LIST_FOREACH (token, tokens)
        if (is_feature(dialect, token) && !is_column_type(tokens, token))
            text_list_add(arena, &words, arena_take(arena, g_ascii_strup(token->text, -1)));
    text_list_sort(words);
    return arena_printf(arena, "%s%s%s", discrepancy_name(repro->discrepancy),
                        words.count > 0 ? ": " : "", text_list_join(arena, words, " "));
}
