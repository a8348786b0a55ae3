#include "check/report.h"

#include "base/source.h"
#include "eval/script.h"
#include "function/aggregate.h"
#include "sql/lexer.h"
#include "sql/parse.h"

#include <stdlib.h>

enum { MOST_ROWS_SHOWN = 50 };

void report_add_statements(GString *out, TextList statements) {
    LIST_FOREACH (statement, statements)
        g_string_append_printf(out, "%s;\n", *statement);
}

const char *report_schema(Arena *arena, const Repro *repro) {
    g_autoptr(GString) out = g_string_new(NULL);
    StageSteps steps = stage_steps(repro->specimen->stage);
    LIST_FOREACH (step, steps)
        if (!step->refused && !(repro->scene.bare && step->undo))
            g_string_append_printf(out, "%s;\n", step->sql);
    report_add_statements(out, repro->scene.indexes);
    return arena_strdup(arena, out->str);
}

/* A line break in a value must not end the comment. */
static void add_comment(GString *out, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_string_append(out, "-- ");
    for (const char *p = valid; *p; p++)
        if (g_ascii_iscntrl(*p))
            g_string_append_printf(out, "\\x%02x", *p);
        else
            g_string_append_c(out, *p);
    g_string_append_c(out, '\n');
}

static void add_result(GString *out, const char *title, const Result *result,
                       const Dialect *dialect) {
    g_string_append_printf(out, "-- %s:%s\n", title, result->rows.count ? "" : " no rows");
    for (int r = 0; r < MIN(result->rows.count, MOST_ROWS_SHOWN); r++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (int i = 0; i < result->width; i++) {
            g_string_append(line, i > 0 ? ", " : "  ");
            value_write_literal(line, result->rows.items[r][i], dialect);
        }
        add_comment(out, line->str);
    }
    if (result->rows.count > MOST_ROWS_SHOWN)
        g_string_append_printf(out, "--   and %d more\n", result->rows.count - MOST_ROWS_SHOWN);
}

static void add_query(GString *out, Arena *arena, const Specimen *specimen, const Trial *trial) {
    Statement query = {specimen->query->sql};
    stage_query(specimen->stage, arena, &trial->database, query.sql, &query, &(Error){0});
    for (int i = 0; i < query.parameter_count; i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "Bind %s to ", query.parameter_names[i]);
        value_write_literal(line, query.parameters[i], specimen->schema->dialect);
        add_comment(out, line->str);
    }
    g_string_append_printf(out, "%s;\n", query.sql);
}

const char *report_script(Arena *arena, const Repro *repro, const Trial *trial) {
    const Specimen *specimen = repro->specimen;
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out, "-- %s: %s\n%s", engine_version(stage_engine(specimen->stage)),
                    symptom_name(repro->symptom), report_schema(arena, repro));
    report_add_statements(
        out, database_inserts(specimen->evaluator, arena, &trial->database, false).statements);
    report_add_statements(out, scene_analysis(&repro->scene, specimen, arena));
    add_query(out, arena, specimen, trial);
    add_result(out, "Expected", &trial->expectation.result, specimen->schema->dialect);
    if (trial->message)
        add_comment(out, arena_printf(arena, "Actual: %s", trial->message));
    else
        add_result(out, "Actual", &trial->actual, specimen->schema->dialect);
    return arena_strdup(arena, out->str);
}

static bool is_feature(const Dialect *dialect, const Token *token) {
    /* Whether a fault is reached through a view or a subquery, say, tells nothing about it. */
    static const char *const TELLING[] = {
        "all",     "between",   "case",   "cast",    "collate", "distinct", "except",
        "exists",  "filter",    "full",   "glob",    "group",   "having",   "in",
        "index",   "intersect", "is",     "lateral", "left",    "like",     "limit",
        "natural", "offset",    "or",     "order",   "over",    "primary",  "recursive",
        "right",   "union",     "unique", "using",   NULL};
    if (token->kind != TOKEN_WORD)
        return false;
    g_autofree char *word = g_ascii_strdown(token->text, -1);
    return g_strv_contains(TELLING, word) ||
           (token_is(token + 1, "(") && function_exists(dialect, word));
}

/* As VARCHAR in `(s VARCHAR(9))`, which looks like a call. */
static bool is_column_type(TokenList tokens, const Token *token) {
    return token - tokens.items >= 2 && token_is(token + 1, "(") && token[-1].kind == TOKEN_WORD &&
           !word_is_reserved(token[-1].text) &&
           (token_is(token - 2, "(") || token_is(token - 2, ","));
}

const char *report_signature(Arena *arena, const Repro *repro) {
    const Dialect *dialect = repro->specimen->schema->dialect;
    const Source *source = source_from_text(
        arena, "script",
        arena_printf(arena, "%s%s", report_schema(arena, repro), repro->specimen->query->sql));
    TokenList tokens = {0};
    lex(arena, dialect, source, source_span(source), &tokens, &(Error){0});
    TextList words = {0};
    if (repro->scene.analyzes)
        LIST_PUSH(arena, &words, "ANALYZE");
    LIST_FOREACH (token, tokens) {
        g_autofree char *word = g_ascii_strup(token->text, -1);
        if (is_feature(dialect, token) && !is_column_type(tokens, token) &&
            !text_list_has(words, word))
            LIST_PUSH(arena, &words, arena_strdup(arena, word));
    }
    text_list_sort(words);
    g_autoptr(GString) out = g_string_new(symptom_name(repro->symptom));
    LIST_FOREACH (word, words)
        g_string_append_printf(out, "%s %s", word == words.items ? ":" : "", *word);
    return arena_strdup(arena, out->str);
}
