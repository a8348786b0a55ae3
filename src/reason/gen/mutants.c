#include "reason/gen/mutation.h"

#include "base/assembly.h"
#include "base/language.h"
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

const char *mutation_text(const MutationRun *mutation, Span span) {
    return print_span(mutation->arena, mutation->source, span);
}

static const char *shortened(const MutationRun *mutation, const char *text) {
    const Source *source = source_from_text(mutation->arena, "", text);
    return source_quote(mutation->arena, source, (Span){0, source->length}, QUOTED_LENGTH);
}

void mutation_add(MutationRun *mutation, Span context, Span part, const char *format, ...) {
    Arena *arena = mutation->arena;
    g_autofree char *replacement = FORMAT_ARGUMENTS(format);
    if (mutation->mutants.count >= MOST_MUTANTS ||
        mutation->schema->node_count - mutation->first_node > MOST_NODES ||
        g_ascii_strcasecmp(replacement, mutation_text(mutation, part)) == 0)
        return;
    const char *spaced = arena_printf(arena, " %s ", replacement);
    char *sql = edit_apply_one(arena, mutation->source, mutation->query->syntax->span,
                               (Edit){part, spaced});
    if (!g_hash_table_add(mutation->texts, sql))
        return;
    Query *query = bind_alike(mutation->schema, source_from_text(arena, "mutant", sql));
    if (!query || query->width != mutation->query->width)
        return;
    const char *edited =
        shortened(mutation, edit_apply_one(arena, mutation->source, context, (Edit){part, spaced}));
    const char *written = shortened(mutation, mutation_text(mutation, context));
    int line = source_file_position(mutation->source, part.start).line;
    const char *description =
        *edited ? arena_printf(arena, _("`%s` for `%s` on line %d"), edited, written, line)
                : arena_printf(arena, _("nothing for `%s` on line %d"), written, line);
    LIST_PUSH(arena, &mutation->mutants, (Mutant){description, query});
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
    " -> ->> ",
    " #> #>> ",
    " @> <@ && ",
    " ?| ?& ",
    " current_timestamp current_date ",
};

static void confuse(MutationRun *mutation, Span context, Span part, const char *word) {
    const char *spaced = arena_printf(mutation->arena, " %s ", word);
    for (size_t i = 0; i < G_N_ELEMENTS(CONFUSIONS); i++) {
        if (!strstr(CONFUSIONS[i], spaced))
            continue;
        g_autofree char *upper = g_ascii_strup(CONFUSIONS[i], -1);
        g_auto(GStrv) words = g_strsplit(g_strstrip(upper), " ", -1);
        for (char **other = words; *other; other++)
            if (g_ascii_strcasecmp(*other, word) != 0)
                mutation_add(mutation, context, part, "%s", *other);
    }
}

static void keep_only(MutationRun *mutation, const AstExpr *whole, const AstExpr *part) {
    mutation_add(mutation, whole->span, whole->span, "(%s)", mutation_text(mutation, part->span));
}

static bool is_text(const AstExpr *expr) {
    return expr->kind == AST_STRING || (expr->kind == AST_COLUMN && expr->name.quote == '"');
}

static const char *literal_text(const AstExpr *expr) {
    return expr->kind == AST_STRING ? expr->text : expr->name.text;
}

static void replace_with_text(MutationRun *mutation, const AstExpr *whole, const AstExpr *literal,
                              const char *operator, const char * text) {
    g_autoptr(GString) sql = g_string_new(operator);
    value_write_literal(sql, value_text(text), mutation->schema->dialect);
    mutation_add(mutation, whole->span, (Span){whole->keyword.start, literal->span.end}, "%s",
                 sql->str);
}

static bool is_connective(const AstExpr *expr, const char *word) {
    return expr->kind == AST_BINARY && strcmp(expr->text, word) == 0;
}

/* AND binds more tightly than OR, which people forget in both ways. */
static void mutate_brackets(MutationRun *mutation, const AstExpr *expr, int side) {
    const AstExpr *inner = expr->args.items[side];
    if (is_connective(expr, "and") && is_connective(inner, "or"))
        mutation_add(mutation, expr->span, inner->span, "%s",
                     mutation_text(mutation, span_join(inner->args.items[0]->span,
                                                       inner->args.items[1]->span)));
    if (!is_connective(expr, "or") || !is_connective(inner, "and") || inner->bracketed)
        return;
    const AstExpr *outer = expr->args.items[!side], *next = inner->args.items[!side];
    Span near = side ? span_join(outer->span, next->span) : span_join(next->span, outer->span);
    mutation_add(mutation, expr->span, near, "(%s)", mutation_text(mutation, near));
}

static void mutate_binary(MutationRun *mutation, const AstExpr *expr) {
    const AstExpr *left = expr->args.items[0];
    const AstExpr *right = expr->args.items[1];
    bool compares = strchr("=<>", expr->text[0]) && strcmp(expr->text, "<<") != 0 &&
                    strcmp(expr->text, ">>") != 0;
    confuse(mutation, expr->span, expr->keyword, expr->text);
    mutate_brackets(mutation, expr, 0);
    mutate_brackets(mutation, expr, 1);
    if (strcmp(expr->text, "is") == 0) {
        mutation_add(mutation, expr->span, expr->span, "(NOT (%s))",
                     mutation_text(mutation, expr->span));
    } else if (compares) {
        mutation_add(mutation, expr->span, expr->span, "(%s OR %s IS NULL)",
                     mutation_text(mutation, expr->span), mutation_text(mutation, left->span));
        if (strcmp(expr->text, "=") == 0 && is_text(right)) {
            replace_with_text(mutation, expr, right, "LIKE ", literal_text(right));
            replace_with_text(mutation, expr, right, "LIKE ",
                              arena_printf(mutation->arena, "%%%s%%", literal_text(right)));
        }
    } else {
        keep_only(mutation, expr, left);
        keep_only(mutation, expr, right);
    }
    if (strcmp(expr->text, "/") == 0)
        mutation_add(mutation, expr->span, expr->keyword, "* 1.0 /");
}

static void mutate_pattern(MutationRun *mutation, const AstExpr *expr) {
    const AstExpr *pattern = expr->args.items[1];
    if (!is_text(pattern) || expr->args.count > 2)
        return;
    const char *text = literal_text(pattern);
    const char *operator=
        arena_printf(mutation->arena, "%s ", mutation_text(mutation, expr->keyword));
    int length = (int)strlen(text);
    replace_with_text(mutation, expr, pattern, expr->negated ? "<> " : "= ", text);
    replace_with_text(mutation, expr, pattern, operator,
                      text[0] == '%' ? text + 1 : arena_printf(mutation->arena, "%%%s", text));
    replace_with_text(mutation, expr, pattern, operator,
                      arena_printf(mutation->arena, g_str_has_suffix(text, "%") ? "%.*s" : "%.*s%%",
                                   length - g_str_has_suffix(text, "%"), text));
}

static void mutate_call(MutationRun *mutation, const AstExpr *call) {
    confuse(mutation, call->span, call->name.span, call->name.text);
    if (call->args.count == 0)
        return;
    const AstExpr *first = call->args.items[0];
    if (!aggregate_find(mutation->schema->dialect, call->name.text, call->args.count)) {
        keep_only(mutation, call, first);
        return;
    }
    Span inside = {call->keyword.start, first->span.end};
    mutation_add(mutation, call->span, inside, call->distinct ? "%s" : "DISTINCT %s",
                 mutation_text(mutation, first->span));
    if (strcmp(call->name.text, "count") == 0)
        mutation_add(mutation, call->span, inside, "*");
    else
        mutation_add(mutation, call->span, call->span, "COALESCE(%s, 0)",
                     mutation_text(mutation, call->span));
}

/* Other columns that the query names, so that no value is needed for one that it does not. */
static void mutate_column(MutationRun *mutation, const AstExpr *column, int position) {
    AstExprList exprs = mutation->query->syntax->exprs;
    int before = mutation->mutants.count;
    for (int i = 1;
         i < MIN(exprs.count, 40) && mutation->mutants.count - before < MOST_OTHER_COLUMNS; i++) {
        const AstExpr *other = exprs.items[(position + i) % exprs.count];
        if (other->kind == AST_COLUMN && !other->name.quote == !column->name.quote)
            mutation_add(mutation, column->span, column->span, "%s",
                         mutation_text(mutation, other->span));
    }
}

static void mutate_expr(MutationRun *mutation, const AstExpr *expr) {
    Value number = {0};
    switch (expr->kind) {
    case AST_BINARY:
        mutate_binary(mutation, expr);
        break;
    case AST_NUMBER:
        if (value_parse_number(expr->text, mutation->schema->dialect, &number) &&
            number.kind == VALUE_INTEGER && number.integer < INT64_MAX)
            for (int side = -1; side <= 1; side += 2)
                mutation_add(mutation, expr->span, expr->span, "%" PRId64, number.integer + side);
        break;
    case AST_UNARY:
    case AST_CAST:
        keep_only(mutation, expr, expr->args.items[0]);
        break;
    case AST_CALL:
        mutate_call(mutation, expr);
        break;
    case AST_PATTERN:
        mutate_pattern(mutation, expr);
        break;
    case AST_BETWEEN:
        for (int end = 1; end <= 2 && !expr->negated; end++)
            mutation_add(mutation, expr->span, expr->span, "(%s AND %s <> %s)",
                         mutation_text(mutation, expr->span),
                         mutation_text(mutation, expr->args.items[0]->span),
                         mutation_text(mutation, expr->args.items[end]->span));
        break;
    case AST_IN_LIST:
        for (int i = 2; i < expr->args.count && i < 8; i++)
            mutation_add(mutation, expr->span,
                         (Span){expr->args.items[i - 1]->span.end, expr->args.items[i]->span.end},
                         "%s", "");
        break;
    default:
        break;
    }
    /* NOT IN and NOT EXISTS part ways over NULL. */
    if (expr->kind == AST_QUANTIFIED && expr->negated)
        mutation_add(mutation, expr->span, expr->span, "COALESCE(%s, TRUE)",
                     mutation_text(mutation, expr->span));
    if (expr->kind >= AST_BETWEEN && expr->kind <= AST_EXISTS)
        mutation_add(mutation, expr->span, expr->span, "(NOT (%s))",
                     mutation_text(mutation, expr->span));
}

static void mutate_join(MutationRun *mutation, const AstFrom *join) {
    static const char *const KINDS[] = {"JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"};
    if (join->kind != FROM_JOIN || !(join->on || join->using.count || join->natural))
        return;
    for (JoinKind kind = JOIN_INNER; kind <= JOIN_FULL; kind++)
        if (kind != join->join)
            mutation_add(mutation, (Span){join->keyword.start, join->right->span.end},
                         join->keyword, "%s%s", join->natural ? "NATURAL " : "", KINDS[kind]);
}

static void mutate_select(MutationRun *mutation, const AstSelect *select) {
    mutation_add(mutation, select->keyword, select->keyword,
                 select->distinct ? "SELECT" : "SELECT DISTINCT");
    const AstExpr *const conditions[] = {select->where, select->having};
    for (int i = 0; i < 2; i++)
        if (conditions[i])
            mutation_add(mutation, conditions[i]->span, conditions[i]->span, "1 = 1");
    for (int i = 1; i < select->items.count; i++) {
        const AstExpr *first = select->items.items[i - 1].expr;
        const AstExpr *second = select->items.items[i].expr;
        Span both = {first->span.start, second->span.end};
        mutation_add(mutation, both, both, "%s%s%s", mutation_text(mutation, second->span),
                     mutation_text(mutation, (Span){first->span.end, second->span.start}),
                     mutation_text(mutation, first->span));
    }
    AstExprList keys = select->group_by;
    for (int i = 1; i < keys.count; i++) {
        Span both = {keys.items[i - 1]->span.start, keys.items[i]->span.end};
        mutation_add(mutation, both, both, "%s", mutation_text(mutation, keys.items[i - 1]->span));
        mutation_add(mutation, both, both, "%s", mutation_text(mutation, keys.items[i]->span));
    }
}

static void mutate_order(MutationRun *mutation, AstOrder order) {
    LIST_FOREACH (term, order)
        mutation_add(mutation, term->span, term->span, "%s%s",
                     mutation_text(mutation, term->expr->span),
                     term->descending ? " ASC" : " DESC");
}

static void mutate_query(MutationRun *mutation, const AstQuery *query) {
    static const char *const OPERATORS[] = {"UNION", "UNION ALL", "INTERSECT", "EXCEPT"};
    if (query->write)
        mutate_write(mutation, query);
    if (query->kind == QUERY_SELECT)
        mutate_select(mutation, &query->select);
    for (size_t i = 0; query->kind == QUERY_SET && i < G_N_ELEMENTS(OPERATORS); i++)
        mutation_add(mutation, query->keyword, query->keyword, "%s", OPERATORS[i]);
    if (query->limit)
        mutate_order(mutation, query->order);
}

/* The query with ?1 and so on for each bare ?, whose number an edit before it would change. */
static const Query *number_parameters(Schema *schema, const Query *query) {
    Arena *arena = schema->arena;
    TokenList tokens = {0};
    ParameterNames names = {0};
    Assembly numbered = {arena};
    int copied = 0;
    if (schema->parameters)
        lex(arena, schema->dialect, query->source, query->syntax->span, &tokens, &(Error){0});
    LIST_FOREACH (token, tokens) {
        if (token->kind != TOKEN_PARAMETER)
            continue;
        assembly_copy(&numbered, query->source, (Span){copied, token->span.start});
        assembly_replace(&numbered, query->source, token->span,
                         parameter_name(arena, &names, token->text));
        copied = token->span.end;
    }
    if (copied == 0)
        return query;
    assembly_copy(&numbered, query->source, (Span){copied, query->source->length});
    return bind_alike(schema, assembly_finish(&numbered, query->source->name)) ?: query;
}

MutantList mutants_of(Schema *schema, const Query *query) {
    query = number_parameters(schema, query);
    g_autoptr(GHashTable) texts = g_hash_table_new(g_str_hash, g_str_equal);
    MutationRun mutation = {schema,        schema->arena,  query,
                            query->source, .texts = texts, .first_node = schema->node_count};
    const AstStatement *syntax = query->syntax;
    LIST_FOREACH (part, syntax->queries)
        mutate_query(&mutation, *part);
    LIST_FOREACH (from, syntax->froms)
        mutate_join(&mutation, *from);
    LIST_FOREACH (expr, syntax->exprs) {
        mutate_expr(&mutation, *expr);
        if ((*expr)->window)
            mutate_order(&mutation, (*expr)->window->order);
    }
    for (int i = 0; i < syntax->exprs.count; i++)
        if (syntax->exprs.items[i]->kind == AST_COLUMN)
            mutate_column(&mutation, syntax->exprs.items[i], i);
    return mutation.mutants;
}
