/* The part of a schema that bears on a statement, as a text to compare. Indexes are left out. */
#include "base/regex.h"
#include "base/words.h"
#include "project/review/steps.h"
#include "reason/workspace/mentions.h"

enum { COMMENTS_MAY_BE_CODE = MYSQL, NAMES_MAY_HAVE_CASE = MYSQL };

const char *sql_plain(Arena *arena, const Dialect *dialect, const Source *source, Span span) {
    const char *start = source->text + span.start;
    int length = span.end - span.start;
    if (dialect_has(dialect, COMMENTS_MAY_BE_CODE) &&
        (g_strstr_len(start, length, "/*!") || g_strstr_len(start, length, "/*M!") ||
         g_strstr_len(start, length, "/*+")))
        return arena_strndup(arena, start, length);
    TokenList tokens = lex_tolerantly(arena, dialect, source, span);
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const Token *token = tokens.items; token->kind != TOKEN_END; token++) {
        bool folds = token->kind == TOKEN_WORD &&
                     (!dialect_has(dialect, NAMES_MAY_HAVE_CASE) || word_is_reserved(token->text));
        if (token_is(token, ";") && token[1].kind == TOKEN_END)
            break;
        for (int i = token->span.start; i < token->span.end; i++)
            g_string_append_c(plain, folds ? g_ascii_tolower(source->text[i]) : source->text[i]);
        g_string_append_c(plain, ' ');
    }
    return arena_strdup(arena, plain->str);
}

static const char *text_of(Arena *arena, const Catalog *catalog, Span span) {
    return sql_plain(arena, catalog->dialect, catalog->source, span);
}

const char *column_type_text(Arena *arena, const Catalog *catalog, const CatalogColumn *column) {
    const AstType *type = &column->syntax.type;
    return arena_printf(arena, "%s(%d, %d) %s as %s", type->name ?: "", type->size, type->scale,
                        column->collation ?: "", text_of(arena, catalog, column->syntax.generated));
}

const char *column_rules_text(Arena *arena, const Catalog *catalog, const CatalogColumn *column) {
    const AstColumn *syntax = &column->syntax;
    TextList checks = {0};
    for (const CatalogType *type = column->user_type; type; type = type->base)
        LIST_FOREACH (check, type->checks)
            LIST_PUSH(arena, &checks, text_of(arena, catalog, check->condition));
    return arena_printf(
        arena, "%d %d %d %d %s, %s, %s, %s", column->not_null, syntax->numbers_itself,
        syntax->identity_always, syntax->on_null, text_of(arena, catalog, syntax->default_value),
        text_of(arena, catalog, syntax->on_update), text_list_join(arena, column->type.labels, "|"),
        text_list_join(arena, checks, "|"));
}

const char *table_rules_text(Arena *arena, const Catalog *catalog, const CatalogTable *table) {
    TextList rules = {0};
    LIST_FOREACH (rule, table->constraints)
        if (rule->kind != CONSTRAINT_INDEX)
            LIST_PUSH(
                arena, &rules,
                arena_printf(arena, "%s: %s",
                             rule->parts.count > 0 ? rule->parts.items[0].column.text ?: "" : "",
                             text_of(arena, catalog, rule->span)));
    LIST_FOREACH (trigger, catalog->script)
        if ((trigger->kind == DDL_TRIGGER || trigger->kind == DDL_CHANGE_TRIGGER) &&
            !trigger->undone && catalog_same_name(catalog, trigger->name.text, table->name))
            LIST_PUSH(arena, &rules, text_of(arena, catalog, trigger->span));
    text_list_sort(rules);
    return text_list_join(arena, rules, "\n");
}

const char *object_text(Arena *arena, const Catalog *catalog, const char *name) {
    TextList texts = {0};
    LIST_FOREACH (object, catalog->script)
        if ((object->kind == DDL_ROUTINE || object->kind == DDL_SUPPORT) && !object->undone &&
            object->name.text && catalog_same_name(catalog, object->name.text, name))
            LIST_PUSH(arena, &texts, text_of(arena, catalog, object->span));
    for (const CatalogType *type = catalog_find_type(catalog, name); type; type = type->base) {
        LIST_PUSH(arena, &texts, type->value.type.name ?: "");
        LIST_FOREACH (check, type->checks)
            LIST_PUSH(arena, &texts, text_of(arena, catalog, check->condition));
    }
    const DdlStatement *maker = catalog_find_maker(catalog, name);
    const CatalogTable *table = catalog_find_table(catalog, NULL, name);
    if (maker)
        LIST_PUSH(arena, &texts, text_of(arena, catalog, maker->span));
    if (table && table->unmodelled)
        LIST_PUSH(arena, &texts, text_of(arena, catalog, table->unmodelled->span));
    /* The catalog keeps no policies, so any change may be one of theirs. */
    if (table && table->hides_rows)
        LIST_PUSH(arena, &texts, catalog->source->text);
    return text_list_join(arena, texts, "\n");
}

TextList labels_of_type(const Catalog *catalog, const char *name) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const CatalogType *type = catalog_find_type(catalog, name) ?: catalog_find_type(catalog, lower);
    return type ? type->value.type.labels : (TextList){0};
}

/* A sequence is named in a text. */
TextList names_mentioned(Arena *arena, const Mentions *mentions) {
    TextList names = {0};
    LIST_APPEND(arena, &names, mentions->words);
    LIST_FOREACH (constant, mentions->constants)
        if (constant->kind == VALUE_TEXT &&
            LIST_ANY(word, mentions->words, keyword_in(*word, "nextval")))
            LIST_PUSH(arena, &names, regex_find(arena, constant->bytes, "([^.\"]*)\"?$") ?: "");
    return names;
}

static void describe_table(Arena *arena, const Catalog *catalog, const CatalogTable *table,
                           TextList *parts) {
    LIST_FOREACH (column, table->columns)
        LIST_PUSH(arena, parts,
                  arena_printf(arena, "%s.%s %s %s", table->name, column->name,
                               column_type_text(arena, catalog, column),
                               column_rules_text(arena, catalog, column)));
    LIST_PUSH(arena, parts, table_rules_text(arena, catalog, table));
}

const char *footprint_of(Arena *arena, const Catalog *catalog, const char *sql) {
    Mentions mentions = mentions_of_text(arena, catalog, sql);
    TextList words = names_mentioned(arena, &mentions), parts = {0};
    LIST_FOREACH (word, words) {
        g_autofree char *lower = g_ascii_strdown(*word, -1);
        const char *name =
            catalog_find_table(catalog, NULL, *word) || catalog_find_view(catalog, *word) ? *word
                                                                                          : lower;
        LIST_FOREACH (table, catalog->tables)
            if (catalog_same_name(catalog, (*table)->name, name))
                describe_table(arena, catalog, *table, &parts);
        const DdlStatement *view = catalog_find_view(catalog, name);
        if (view)
            LIST_PUSH(arena, &parts,
                      text_of(arena, catalog, (Span){view->name.span.end, view->span.end}));
        LIST_PUSH(arena, &parts, object_text(arena, catalog, name));
        LIST_PUSH(arena, &parts, text_list_join(arena, labels_of_type(catalog, *word), "|"));
    }
    return text_list_join(arena, parts, "\n");
}
