#include "reason/gen/mutants.h"

#include "base/source.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

#include <inttypes.h>

enum {
    MOST_MUTANTS = 300,  /* each is evaluated on every database that is tried */
    MOST_NODES = 200000, /* in the plans of all mutants together, or some 100 MB */
    MOST_OTHER_COLUMNS = 3,
    QUOTED_LENGTH = 50,
};

typedef struct {
    Schema *schema;
    Arena *arena;
    const Query *query;
    const Source *source;
    MutantList mutants;
    GHashTable *texts;
    int64_t first_node;
} Mutator;

static const char *text_of(const Mutator *mutator, Span span) {
    return print_span(mutator->arena, mutator->source, span);
}

static const char *shortened(const Mutator *mutator, const char *text) {
    const Source *source = source_from_text(mutator->arena, "", text);
    return source_quote(mutator->arena, source, (Span){0, source->length}, QUOTED_LENGTH);
}

/* NULL if it does not bind, or reads more of the schema than the databases have values for. */
static Query *bind_alike(Schema *schema, const Source *source) {
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    LIST_FOREACH (table, schema->used)
        LIST_FOREACH (column, (*table)->columns)
            if (!column->queried)
                g_ptr_array_add(unread, column);
    Query *query = bind_source(schema, source, &(Error){0});
    for (guint i = 0; i < unread->len; i++) {
        Column *column = unread->pdata[i];
        query = column->queried ? NULL : query;
        column->queried = false;
    }
    return query;
}

/* Replaces `part`. `context`, which holds it, is what the description shows. */
G_GNUC_PRINTF(4, 5)
static void edit(Mutator *mutator, Span context, Span part, const char *format, ...) {
    Arena *arena = mutator->arena;
    g_autofree char *replacement = FORMAT_ARGUMENTS(format);
    if (mutator->mutants.count >= MOST_MUTANTS ||
        mutator->schema->node_count - mutator->first_node > MOST_NODES ||
        g_ascii_strcasecmp(replacement, text_of(mutator, part)) == 0)
        return;
    const char *spaced = arena_printf(arena, " %s ", replacement);
    char *sql = edit_apply_one(arena, mutator->source, mutator->query->syntax->query->span,
                               (Edit){part, spaced});
    if (!g_hash_table_add(mutator->texts, sql))
        return;
    Query *query = bind_alike(mutator->schema, source_from_text(arena, "mutant", sql));
    if (!query || query->width != mutator->query->width)
        return;
    const char *description = arena_printf(
        arena, "`%s` for `%s` on line %d",
        shortened(mutator, edit_apply_one(arena, mutator->source, context, (Edit){part, spaced})),
        shortened(mutator, text_of(mutator, context)),
        source_position(mutator->source, part.start).line);
    LIST_PUSH(arena, &mutator->mutants, (Mutant){description, query});
}

/* Words that are taken for one another. Each stands between spaces. */
static const char *const CONFUSIONS[] = {
    " = <> < <= > >= ",
    " and or ",
    " + - ",
    " * / ",
    " min max ",
    " sum avg max ",
    " rank dense_rank row_number ",
    " lag lead ",
    " first_value last_value ",
    " upper lower ",
    " greatest least ",
    " floor ceil round ",
};

static void confuse(Mutator *mutator, Span context, Span part, const char *word) {
    const char *spaced = arena_printf(mutator->arena, " %s ", word);
    for (size_t i = 0; i < G_N_ELEMENTS(CONFUSIONS); i++) {
        if (!strstr(CONFUSIONS[i], spaced))
            continue;
        g_autofree char *upper = g_ascii_strup(CONFUSIONS[i], -1);
        g_auto(GStrv) words = g_strsplit(g_strstrip(upper), " ", -1);
        for (char **other = words; *other; other++)
            if (g_ascii_strcasecmp(*other, word) != 0)
                edit(mutator, context, part, "%s", *other);
    }
}

static void keep_only(Mutator *mutator, const AstExpr *whole, const AstExpr *part) {
    edit(mutator, whole->span, whole->span, "(%s)", text_of(mutator, part->span));
}

static bool is_text(const AstExpr *expr) {
    return expr->kind == AST_STRING || (expr->kind == AST_COLUMN && expr->name.quote == '"');
}

static const char *literal_text(const AstExpr *expr) {
    return expr->kind == AST_STRING ? expr->text : expr->name.text;
}

static void replace_with_text(Mutator *mutator, const AstExpr *whole, const AstExpr *literal,
                              const char *operator, const char * text) {
    g_autoptr(GString) sql = g_string_new(operator);
    value_write_literal(sql, value_text(text), mutator->schema->dialect);
    edit(mutator, whole->span, (Span){whole->keyword.start, literal->span.end}, "%s", sql->str);
}

static void mutate_binary(Mutator *mutator, const AstExpr *expr) {
    const AstExpr *left = expr->args.items[0];
    const AstExpr *right = expr->args.items[1];
    bool compares = strchr("=<>", expr->text[0]) && strcmp(expr->text, "<<") != 0 &&
                    strcmp(expr->text, ">>") != 0;
    confuse(mutator, expr->span, expr->keyword, expr->text);
    if (strcmp(expr->text, "is") == 0) {
        edit(mutator, expr->span, expr->span, "(NOT (%s))", text_of(mutator, expr->span));
    } else if (compares) {
        edit(mutator, expr->span, expr->span, "(%s OR %s IS NULL)", text_of(mutator, expr->span),
             text_of(mutator, left->span));
        if (strcmp(expr->text, "=") == 0 && is_text(right)) {
            replace_with_text(mutator, expr, right, "LIKE ", literal_text(right));
            replace_with_text(mutator, expr, right, "LIKE ",
                              arena_printf(mutator->arena, "%%%s%%", literal_text(right)));
        }
    } else {
        keep_only(mutator, expr, left);
        keep_only(mutator, expr, right);
    }
    if (strcmp(expr->text, "/") == 0)
        edit(mutator, expr->span, expr->keyword, "* 1.0 /");
}

static void mutate_pattern(Mutator *mutator, const AstExpr *expr) {
    const AstExpr *pattern = expr->args.items[1];
    if (!is_text(pattern) || expr->args.count > 2)
        return;
    const char *text = literal_text(pattern);
    const char *operator= arena_printf(mutator->arena, "%s ", text_of(mutator, expr->keyword));
    int length = (int)strlen(text);
    replace_with_text(mutator, expr, pattern, expr->negated ? "<> " : "= ", text);
    replace_with_text(mutator, expr, pattern, operator,
                      text[0] == '%' ? text + 1 : arena_printf(mutator->arena, "%%%s", text));
    replace_with_text(mutator, expr, pattern, operator,
                      arena_printf(mutator->arena, g_str_has_suffix(text, "%") ? "%.*s" : "%.*s%%",
                                   length - g_str_has_suffix(text, "%"), text));
}

static void mutate_call(Mutator *mutator, const AstExpr *call) {
    confuse(mutator, call->span, call->name.span, call->name.text);
    if (call->args.count == 0)
        return;
    const AstExpr *first = call->args.items[0];
    if (!aggregate_find(mutator->schema->dialect, call->name.text, call->args.count)) {
        keep_only(mutator, call, first);
        return;
    }
    Span inside = {call->keyword.start, first->span.end};
    edit(mutator, call->span, inside, call->distinct ? "%s" : "DISTINCT %s",
         text_of(mutator, first->span));
    if (strcmp(call->name.text, "count") == 0)
        edit(mutator, call->span, inside, "*");
    else
        edit(mutator, call->span, call->span, "COALESCE(%s, 0)", text_of(mutator, call->span));
}

/* Other columns that the query names, so that no value is needed for one that it does not. */
static void mutate_column(Mutator *mutator, const AstExpr *column, int position) {
    AstExprList exprs = mutator->query->syntax->exprs;
    int before = mutator->mutants.count;
    for (int i = 1;
         i < MIN(exprs.count, 40) && mutator->mutants.count - before < MOST_OTHER_COLUMNS; i++) {
        const AstExpr *other = exprs.items[(position + i) % exprs.count];
        if (other->kind == AST_COLUMN && !other->name.quote == !column->name.quote)
            edit(mutator, column->span, column->span, "%s", text_of(mutator, other->span));
    }
}

static void mutate_expr(Mutator *mutator, const AstExpr *expr) {
    Value number = {0};
    switch (expr->kind) {
    case AST_BINARY:
        mutate_binary(mutator, expr);
        break;
    case AST_NUMBER:
        if (value_parse_number(expr->text, mutator->schema->dialect, &number) &&
            number.kind == VALUE_INTEGER && number.integer < INT64_MAX)
            for (int side = -1; side <= 1; side += 2)
                edit(mutator, expr->span, expr->span, "%" PRId64, number.integer + side);
        break;
    case AST_UNARY:
    case AST_CAST:
        keep_only(mutator, expr, expr->args.items[0]);
        break;
    case AST_CALL:
        mutate_call(mutator, expr);
        break;
    case AST_PATTERN:
        mutate_pattern(mutator, expr);
        break;
    case AST_BETWEEN:
        for (int end = 1; end <= 2 && !expr->negated; end++)
            edit(mutator, expr->span, expr->span, "(%s AND %s <> %s)", text_of(mutator, expr->span),
                 text_of(mutator, expr->args.items[0]->span),
                 text_of(mutator, expr->args.items[end]->span));
        break;
    case AST_IN_LIST:
        for (int i = 2; i < expr->args.count && i < 8; i++)
            edit(mutator, expr->span,
                 (Span){expr->args.items[i - 1]->span.end, expr->args.items[i]->span.end}, "%s",
                 "");
        break;
    default:
        break;
    }
    /* NOT IN and NOT EXISTS part ways over NULL. */
    if (expr->kind == AST_QUANTIFIED && expr->negated)
        edit(mutator, expr->span, expr->span, "COALESCE(%s, TRUE)", text_of(mutator, expr->span));
    if (expr->kind >= AST_BETWEEN && expr->kind <= AST_EXISTS)
        edit(mutator, expr->span, expr->span, "(NOT (%s))", text_of(mutator, expr->span));
}

static void mutate_join(Mutator *mutator, const AstFrom *join) {
    static const char *const KINDS[] = {"JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"};
    if (join->kind != FROM_JOIN || !(join->on || join->using.count || join->natural))
        return;
    for (JoinKind kind = JOIN_INNER; kind <= JOIN_FULL; kind++)
        if (kind != join->join)
            edit(mutator, (Span){join->keyword.start, join->right->span.end}, join->keyword, "%s%s",
                 join->natural ? "NATURAL " : "", KINDS[kind]);
}

static void mutate_select(Mutator *mutator, const AstSelect *select) {
    edit(mutator, select->keyword, select->keyword,
         select->distinct ? "SELECT" : "SELECT DISTINCT");
    const AstExpr *const conditions[] = {select->where, select->having};
    for (int i = 0; i < 2; i++)
        if (conditions[i])
            edit(mutator, conditions[i]->span, conditions[i]->span, "1 = 1");
    for (int i = 1; i < select->items.count; i++) {
        const AstExpr *first = select->items.items[i - 1].expr;
        const AstExpr *second = select->items.items[i].expr;
        Span both = {first->span.start, second->span.end};
        edit(mutator, both, both, "%s%s%s", text_of(mutator, second->span),
             text_of(mutator, (Span){first->span.end, second->span.start}),
             text_of(mutator, first->span));
    }
    AstExprList keys = select->group_by;
    for (int i = 1; i < keys.count; i++) {
        Span both = {keys.items[i - 1]->span.start, keys.items[i]->span.end};
        edit(mutator, both, both, "%s", text_of(mutator, keys.items[i - 1]->span));
        edit(mutator, both, both, "%s", text_of(mutator, keys.items[i]->span));
    }
}

static void mutate_order(Mutator *mutator, AstOrder order) {
    LIST_FOREACH (term, order)
        edit(mutator, term->span, term->span, "%s%s", text_of(mutator, term->expr->span),
             term->descending ? " ASC" : " DESC");
}

static void mutate_query(Mutator *mutator, const AstQuery *query) {
    static const char *const OPERATORS[] = {"UNION", "UNION ALL", "INTERSECT", "EXCEPT"};
    if (query->kind == QUERY_SELECT)
        mutate_select(mutator, &query->select);
    for (size_t i = 0; query->kind == QUERY_SET && i < G_N_ELEMENTS(OPERATORS); i++)
        edit(mutator, query->keyword, query->keyword, "%s", OPERATORS[i]);
    if (query->limit)
        mutate_order(mutator, query->order);
}

/* The query with ?1 and so on for each bare ?, whose number an edit before it would change. */
static const Query *number_parameters(Schema *schema, const Query *query) {
    Arena *arena = schema->arena;
    TokenList tokens = {0};
    ParameterNames names = {0};
    EditList edits = {0};
    if (schema->parameters)
        lex(arena, schema->dialect, query->source, query->syntax->query->span, &tokens,
            &(Error){0});
    LIST_FOREACH (token, tokens)
        if (token->kind == TOKEN_PARAMETER)
            edits_replace(arena, &edits, token->span, parameter_name(arena, &names, token->text));
    if (!edits.count)
        return query;
    const char *sql = edits_apply(arena, query->source, edits);
    return bind_alike(schema, source_from_text(arena, query->source->name, sql)) ?: query;
}

MutantList mutants_of(Schema *schema, const Query *query) {
    query = number_parameters(schema, query);
    g_autoptr(GHashTable) texts = g_hash_table_new(g_str_hash, g_str_equal);
    Mutator mutator = {schema,        schema->arena,  query,
                       query->source, .texts = texts, .first_node = schema->node_count};
    const AstStatement *syntax = query->syntax;
    LIST_FOREACH (part, syntax->queries)
        mutate_query(&mutator, *part);
    LIST_FOREACH (from, syntax->froms)
        mutate_join(&mutator, *from);
    LIST_FOREACH (expr, syntax->exprs) {
        mutate_expr(&mutator, *expr);
        if ((*expr)->window)
            mutate_order(&mutator, (*expr)->window->order);
    }
    for (int i = 0; i < syntax->exprs.count; i++)
        if (syntax->exprs.items[i]->kind == AST_COLUMN)
            mutate_column(&mutator, syntax->exprs.items[i], i);
    return mutator.mutants;
}
