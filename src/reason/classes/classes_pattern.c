/* The classes that come from patterns: texts that a slightly different pattern would treat
 * otherwise. */
#include "base/language.h"
#include "reason/classes/classifier.h"
#include "reason/datagen/near_miss.h"
#include "sql/plan/walk.h"

/* A text of constants and one other value, as in '%' || lower($1) || '%'. */
typedef struct {
    Expr *unknown;
    int unknowns;
    GString *sample; /* the whole, where the unknown is sample_of it */
} Glued;

/* It has a letter, a wildcard and a digit, for each of their near misses. */
static Value sample_of(const Expr *unknown) {
    return unknown->type.kind == TYPE_INTEGER ? value_integer(7) : value_text("a_7");
}

static bool changes_case(const Expr *expr) {
    static const char *const NAMES[] = {"lower", "upper", "lcase", "ucase"};
    return expr->function && TABLE_FIND(name, NAMES, strcmp(*name, expr->function->name) == 0);
}

static bool concatenates(const Expr *expr) {
    return expr->function &&
           (strcmp(expr->function->name, "||") == 0 || strcmp(expr->function->name, "concat") == 0);
}

static bool passes_text(const Expr *expr) {
    return expr->function && expr->function->operation == OPERATION_CAST &&
           expr->type.kind == TYPE_TEXT && expr->type.length == 0;
}

static void unglue(Arena *arena, Expr *expr, Glued *glued) {
    if (expr->kind == EXPR_CONSTANT && expr->value.kind == VALUE_TEXT) {
        g_string_append(glued->sample, expr->value.bytes);
    } else if (changes_case(expr) || concatenates(expr) || passes_text(expr)) {
        LIST_FOREACH (argument, expr->args)
            unglue(arena, *argument, glued);
    } else {
        g_string_append(glued->sample, value_show(arena, sample_of(expr)));
        glued->unknown = expr;
        glued->unknowns++;
    }
}

/* Whether a database can give it any text, as it can a column that is only passed on. */
static bool is_free_text(Arena *arena, const Expr *expr) {
    if (expr->kind != EXPR_COLUMN || column_aggregate(expr))
        return false;
    if (expr->origin->kind == REL_SCAN)
        return expr->type.kind == TYPE_TEXT && !expr->type.padded && !expr->type.labels.count &&
               !expr->origin->table->columns.items[expr->column].generated;
    ExprList definitions = column_definitions(arena, expr);
    return definitions.count == 1 && is_free_text(arena, definitions.items[0]);
}

/* GLOB minds the case in every dialect. */
static Expr *globs(Schema *schema, Expr *text, const char *glob) {
    Expr *call = expr_connect(schema, EXPR_CALL, text, expr_constant(schema, value_text(glob)));
    call->function = function_find(dialect_find("sqlite"), "op glob", 2);
    call->total = true;
    call->arg_types =
        arena_copy(schema->arena, (Type[]){text->type, type_plain(TYPE_TEXT)}, 2 * sizeof(Type));
    return call;
}

/* The condition that gives the pattern's parameter, if it has one, its sample. */
static bool fix_pattern(Schema *schema, const Glued *pattern, Expr **condition) {
    Expr *unknown = pattern->unknown;
    if (!unknown)
        return true;
    if (pattern->unknowns > 1 || unknown->kind != EXPR_PARAMETER ||
        !type_admits(&unknown->type, sample_of(unknown)))
        return false;
    *condition = expr_compare(schema, COMPARE_EQUAL, unknown,
                              expr_constant(schema, sample_of(unknown)), COLLATION_BINARY);
    return true;
}

void classify_pattern(Classifier *classifier, Rel *rows, Expr *deciding, const Expr *call) {
    Schema *schema = classifier->schema;
    Arena *arena = classifier->arena;
    Expr *text = call->args.items[0];
    while (changes_case(text))
        text = text->args.items[0];
    g_autoptr(GString) text_sample = g_string_new(NULL);
    g_autoptr(GString) pattern_sample = g_string_new(NULL);
    Glued subject = {.sample = text_sample}, wanted = {.sample = pattern_sample};
    unglue(arena, text, &subject);
    unglue(arena, call->args.items[1], &wanted);
    PatternSyntax syntax = {0};
    Pattern pattern = {0};
    Expr *given = NULL;
    if (subject.unknowns != 1 || !is_free_text(arena, subject.unknown) || !text->source ||
        !fix_pattern(schema, &wanted, &given) ||
        !pattern_syntax_of(schema->dialect, call, &syntax) ||
        !pattern_parse(arena, pattern_sample->str, syntax, &pattern))
        return;
    given = expr_connect(schema, EXPR_AND, given, deciding);
    PatternMissList misses = near_misses_of(arena, pattern);
    LIST_FOREACH (miss, misses)
        class_add(
            classifier,
            rel_filter(schema, rows,
                       expr_connect(schema, EXPR_AND, globs(schema, text, miss->glob), given)),
            _("%s is like `'%s'` %s%s"), classifier_quote(classifier, text), pattern_sample->str,
            miss->words, deciding ? _(" and decides the outcome") : "");
}
