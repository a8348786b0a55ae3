#include "engine/staging/stage_text.h"

#include "base/language.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

typedef struct {
    Arena *arena;
    const Schema *schema;
    const Source *source;
    TokenList tokens;
    EditList edits;
    TextList spellings; /* of the aliases so far */
} Respelling;

const char *respell_name(Arena *arena, const Dialect *dialect, const char *name) {
    g_autoptr(GString) out = g_string_new(NULL);
    print_name(out, name, dialect);
    return arena_strdup(arena, out->str);
}

const char *respell_comments(Arena *arena, const Dialect *dialect, const char *sql) {
    if (!sql || !dialect_has(dialect, MYSQL_COMMENTS) ||
        (!strstr(sql, "/*!") && !strstr(sql, "/*M!")))
        return sql;
    TokenList tokens = lex_text(arena, dialect, sql);
    g_autoptr(GString) out = g_string_new(NULL);
    LIST_FOREACH (token, tokens) {
        if (token > tokens.items && token[-1].span.end < token->span.start)
            g_string_append_c(out, ' ');
        g_string_append_len(out, sql + token->span.start, token->span.end - token->span.start);
    }
    return arena_strdup(arena, out->str);
}

/* Two rules may claim the same text, as with a qualifier. The first wins. */
static void replace(Respelling *respelling, Span span, const char *text) {
    if (!LIST_ANY(edit, respelling->edits,
                  edit->span.start < span.end && span.start < edit->span.end))
        edits_replace(respelling->arena, &respelling->edits, span, text);
}

static void replace_name(Respelling *respelling, Span span, const char *name) {
    replace(respelling, span, respell_name(respelling->arena, respelling->schema->dialect, name));
}

static bool is_name(const Token *token) {
    return token->kind == TOKEN_WORD || token->kind == TOKEN_QUOTED_NAME;
}

/* Whether the token, which a dot follows, qualifies a table's column, a function or a type. */
static bool is_qualifier(const Respelling *respelling, const Token *token) {
    const Token *before = token > respelling->tokens.items ? token - 1 : token;
    if (!is_name(token + 2) || token_is(token, "pg_catalog"))
        return false;
    return token_is(token + 3, ".") || token_is(token + 3, "(") || token_is(before, "::") ||
           token_is(before, "AS") || token_is(before, "COLLATE");
}

static void drop_qualifiers(Respelling *respelling) {
    LIST_FOREACH (token, respelling->tokens)
        if (is_name(token) && token_is(token + 1, ".") && is_qualifier(respelling, token))
            replace(respelling, (Span){token->span.start, token[2].span.start}, "");
}

/* On most systems MySQL minds the case of tables and their aliases, and takes "t" for text. */
static void spell_alike(Respelling *respelling, Name name) {
    const Schema *schema = respelling->schema;
    if (!name.text || !dialect_has(schema->dialect, TABLE_NAMES_MIND_CASE))
        return;
    const Table *table = schema_find_table(schema, NULL, name.text);
    const View *view = schema_find_view(schema, name.text);
    const char *spelling = table ? table->name : view ? view->syntax->name.text : NULL;
    LIST_FOREACH (earlier, respelling->spellings)
        if (!spelling && catalog_same_name(schema->catalog, *earlier, name.text))
            spelling = *earlier;
    if (!spelling)
        LIST_PUSH(respelling->arena, &respelling->spellings, spelling = name.text);
    if (name.quote == '"' || strcmp(spelling, name.text) != 0)
        replace_name(respelling, name.span, spelling);
}

/* Whether a WITH would give the table's name another meaning, were its qualifier gone. */
static bool is_hidden(const Schema *schema, const AstStatement *syntax, const AstFrom *from) {
    LIST_FOREACH (query, syntax->queries) {
        LIST_FOREACH (cte, (*query)->ctes) {
            int start = (*query)->recursive ? (*query)->span.start : cte->query->span.end;
            if (span_contains((Span){start, (*query)->span.end}, from->span) &&
                catalog_same_name(schema->catalog, cte->name.text, from->table.text))
                return true;
        }
    }
    return false;
}

static bool respell_tables(Respelling *respelling, const AstStatement *syntax, Error *error) {
    LIST_FOREACH (query, syntax->queries)
        LIST_FOREACH (cte, (*query)->ctes)
            spell_alike(respelling, cte->name);
    LIST_FOREACH (item, syntax->froms) {
        const AstFrom *from = *item;
        spell_alike(respelling, from->table);
        spell_alike(respelling, from->alias);
        if (!from->qualifier.text)
            continue;
        if (is_hidden(respelling->schema, syntax, from))
            return error_set(
                error, ERROR_UNMODELLED,
                _("on a server, tables lose their qualifiers, and WITH then hides `%s`"),
                from->table.text);
        replace(respelling, (Span){from->qualifier.span.start, from->table.span.start}, "");
    }
    return true;
}

/* A literal that has the parameter's type even where nothing around it says so. */
static const char *typed_literal(Respelling *respelling, const Type *type, Value value) {
    static const char *const CASTS[TYPE_ANY + 1] = {
        [TYPE_BOOLEAN] = "BOOLEAN", [TYPE_DECIMAL] = "NUMERIC",    [TYPE_REAL] = "DOUBLE PRECISION",
        [TYPE_DATE] = "DATE",       [TYPE_DATETIME] = "TIMESTAMP", [TYPE_TIME] = "TIME",
        [TYPE_INTEGER] = "BIGINT",  [TYPE_TEXT] = "TEXT"};
    const Dialect *dialect = respelling->schema->dialect;
    g_autoptr(GString) literal = g_string_new(NULL);
    type_write_parameter(literal, type, value, dialect);
    const char *cast = CASTS[type->kind];
    bool is_null = value_is_null(value);
    bool by_form = dialect_has(dialect, TYPES_LITERALS_BY_FORM);
    /* Text stays open to become an enum, and an integer to be an argument that is no BIGINT. */
    bool is_clear = !is_null && (type->kind == TYPE_TEXT || type->kind == TYPE_INTEGER);
    if (dialect_has(dialect, TYPES_LITERALS_BY_CAST) && cast && !is_clear)
        return arena_printf(respelling->arena, "CAST(%s AS %s)", literal->str, cast);
    if (by_form && !is_null && type->kind >= TYPE_DATE && type->kind <= TYPE_TIME)
        return arena_printf(respelling->arena, "%s %s", cast, literal->str);
    if (by_form && value.kind == VALUE_REAL && !strchr(literal->str, 'e'))
        g_string_append(literal, "e0");
    return arena_printf(respelling->arena, literal->str[0] == '-' ? "(%s)" : " %s ", literal->str);
}

/* To MySQL "x" is text. Schemas in its dialect often mean a column by it. */
static bool means_column(const Respelling *respelling, const AstExpr *expr) {
    const Schema *schema = respelling->schema;
    LIST_FOREACH (table, schema->used)
        if (respelling->source == schema->catalog->source &&
            table_find_column(schema, *table, expr->name.text) >= 0)
            return true;
    return expr->table.text != NULL;
}

static void respell_expr(Respelling *respelling, const AstExpr *expr, const Value *parameters) {
    const Table *table = respelling->schema->parameters;
    spell_alike(respelling, expr->table);
    if (expr->kind == AST_COLUMN && expr->name.quote == '"' && means_column(respelling, expr))
        replace_name(respelling, expr->name.span, expr->name.text);
    for (int i = 0; parameters && expr->kind == AST_PARAMETER && i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (strcmp(column->name, expr->text) != 0)
            continue;
        const char *literal = typed_literal(respelling, &column->type, parameters[i]);
        LIST_FOREACH (token, respelling->tokens)
            if (token->kind == TOKEN_PARAMETER && span_contains(expr->span, token->span))
                replace(respelling, token->span, literal);
    }
}

const char *respell_query(Arena *arena, const Schema *schema, const Source *source, Span span,
                          const Value *parameters, Error *error) {
    Respelling respelling = {arena, schema, source};
    const AstStatement *syntax = parse_statement(arena, schema->dialect, source, span, error);
    if (!syntax || !lex(arena, schema->dialect, source, span, &respelling.tokens, error) ||
        !respell_tables(&respelling, syntax, error))
        return NULL;
    drop_qualifiers(&respelling);
    LIST_FOREACH (expr, syntax->exprs)
        respell_expr(&respelling, *expr, parameters);
    return respell_comments(
        arena, schema->dialect,
        edits_apply_within(arena, source, syntax->query->span, respelling.edits));
}

const char *respell_rule(const Schema *schema, const Table *table, Span span, const char *value) {
    Respelling respelling = {schema->arena, schema, schema->catalog->source};
    lex(schema->arena, schema->dialect, schema->catalog->source, span, &respelling.tokens,
        &(Error){0});
    drop_qualifiers(&respelling);
    LIST_FOREACH (token, respelling.tokens) {
        if (value && token_is(token, "VALUE"))
            replace_name(&respelling, token->span, value);
        else if (token->quote == '"' && table_find_column(schema, table, token->text) >= 0)
            replace_name(&respelling, token->span, token->text);
    }
    return edits_apply_within(schema->arena, respelling.source, span, respelling.edits);
}
