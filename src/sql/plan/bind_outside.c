/*
 * Names from outside the catalog: a server's own tables, and what a schema defines beside tables
 * and views. These are not modelled, but they are no mistakes. The schema's text is searched only
 * when a name has not been found, so a statement that binds pays nothing.
 */
#include "base/language.h"
#include "base/words.h"
#include "sql/plan/binder.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

static const char MYSQL_DATABASES[] = "information_schema performance_schema mysql sys";

static bool schema_matches(const Binder *binder, const char *pattern) {
    return g_regex_match_simple(pattern, binder->schema->catalog->source->text,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Whether the name follows one of the keywords, which are a regular expression. */
static bool schema_defines(const Binder *binder, const char *keywords, const char *name) {
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf(
        "\\b(%s)\\s*(IF NOT EXISTS\\s+)?([\\w\"`]+\\.)?[\"`']?\\b%s\\b", keywords, escaped);
    return schema_matches(binder, pattern);
}

static bool schema_has_extension(const Binder *binder) {
    return schema_matches(binder,
                          "\\bCREATE\\s+EXTENSION\\s++(?:IF NOT EXISTS\\s+)?+(?!\"?plpgsql)");
}

static bool is_system_table(const Binder *binder, const AstFrom *from) {
    static const struct {
        unsigned dialects;
        const char *schemas;
        const char *prefix; /* of those that need no qualifier */
    } SYSTEMS[] = {
        {POSTGRES, "information_schema", "pg_"},
        {MYSQL, MYSQL_DATABASES, "seq_"},
    };
    const char *qualifier = from->qualifier.text;
    return TABLE_FIND(each, SYSTEMS,
                      dialect_has(binder->dialect, each->dialects) &&
                          ((qualifier && keyword_in(qualifier, each->schemas)) ||
                           g_str_has_prefix(from->table.text, each->prefix))) != NULL;
}

bool refuse_outside_table(Binder *binder, const AstFrom *from) {
    if (!is_system_table(binder, from) && !schema_defines(binder, "SEQUENCE", from->table.text))
        return false;
    binder_fail(binder, ERROR_UNMODELLED, from->table.span,
                _("sequences and the server's own tables are not modelled"));
    return true;
}

void check_qualifier(Binder *binder, Name written, const char *declared) {
    const Catalog *catalog = binder->schema->catalog;
    bool is_database = dialect_has(binder->dialect, QUALIFIER_IS_DATABASE);
    if (!written.text || !binder->acceptance || !binder->dialect->releases || binder_failed(binder))
        return;
    if (declared ? catalog_same_name(catalog, written.text, declared)
                 : (!is_database && strcmp(written.text, "public") == 0) ||
                       schema_defines(binder, is_database ? "USE|Database:" : "search_path[^;]*",
                                      written.text))
        return;
    if (is_database && !declared && !keyword_in(written.text, MYSQL_DATABASES))
        acceptance_name_database(binder->acceptance, written.text, written.span, binder->error);
    else
        binder_fail(binder, ERROR_INPUT, written.span, _("this table is not in `%s`"),
                    written.text);
}

void check_outside_names(Binder *binder, const AstStatement *syntax) {
    LIST_FOREACH (index, syntax->indexes)
        if (!schema_defines(binder, "", index->text) && !strstr(index->text, "_ibfk_"))
            binder_fail(binder, ERROR_INPUT, index->span, _("no index `%s`"), index->text);
    if (!dialect_has(binder->dialect, TYPED_LITERALS))
        return;
    LIST_FOREACH (expr, syntax->exprs) {
        const AstType *type = (*expr)->type;
        if (!type || type_is_built_in(type))
            continue;
        const char *name = arena_strndup(binder->arena, type->name, strcspn(type->name, "["));
        if (binder_failed(binder) || catalog_has_type(binder->schema->catalog, name) ||
            schema_has_extension(binder) || schema_defines(binder, "TYPE|TABLE|VIEW", name))
            continue;
        binder_fail(binder, ERROR_INPUT, type->span, _("%s has no such type"),
                    binder->dialect->title);
        if (type->span.start == (*expr)->span.start)
            error_hint(binder->error,
                       _("if the text after it is meant as a name, remove the quotes"));
    }
}

void excuse_outside_routine(Binder *binder) {
    Error *error = binder->error;
    Error mistake = *error;
    bool is_operator = mistake.code == ERROR_SYNTAX && mistake.source == binder->source &&
                       dialect_has(binder->dialect, DEFINABLE_OPERATORS) &&
                       mistake.span.end - mistake.span.start > 1 &&
                       strchr("<>=~!@#%^&|", binder->source->text[mistake.span.start]);
    if (mistake.code != ERROR_NO_FUNCTION && mistake.code != ERROR_ARGUMENT_COUNT && !is_operator)
        return;
    char *name = print_span(binder->arena, mistake.source, mistake.span);
    g_strstrip(g_strdelimit(name, "\"`", ' '));
    bool defined = is_operator ? schema_matches(binder, "\\bCREATE\\s+OPERATOR\\b")
                               : schema_defines(binder, "FUNCTION|AGGREGATE|TYPE|DOMAIN", name);
    if (!defined && (mistake.code == ERROR_ARGUMENT_COUNT || !schema_has_extension(binder)))
        return;
    binder_forgive(binder);
    error_at(error, ERROR_UNMODELLED, mistake.source, mistake.span,
             defined ? _("a function or an operator that the schema defines is not modelled")
                     : _("this is not built in, and those of extensions are not modelled"));
    if (!defined && mistake.hint[0])
        error_hint(error, "%s", mistake.hint);
}
