/*
 * Functions that return rows, in FROM or in a select list. Each is spelt out as a count of its
 * rows, and a call for each column that takes a position. REL_SERIES then makes the positions.
 */
#include "base/language.h"
#include "base/words.h"
#include "sql/plan/binder.h"
#include "sql/value/structure.h"

#include <assert.h>

enum { MOST_COLUMNS = 4 };

typedef struct {
    const char *name;
    unsigned dialects;
    const char *count;
    struct {
        const char *function;
        const char *name; /* NULL if it takes that of the table */
    } columns[MOST_COLUMNS];
    Structure takes; /* what a literal or a parameter is taken for */
} SetFunction;

#define JSON_FUNCTIONS(prefix, structure)                                                     \
    {prefix "_array_elements",                                                                \
     POSTGRES,                                                                                \
     prefix "_array_length",                                                                  \
     {{"op entry", "value"}},                                                                 \
     structure},                                                                              \
        {prefix "_array_elements_text",                                                       \
         POSTGRES,                                                                            \
         prefix "_array_length",                                                              \
         {{"op entry as text", "value"}},                                                     \
         structure},                                                                          \
        {prefix "_each",                                                                      \
         POSTGRES,                                                                            \
         "op count of keys",                                                                  \
         {{"op key of entry", "key"}, {"op entry", "value"}},                                 \
         structure},                                                                          \
        {prefix "_each_text",                                                                 \
         POSTGRES,                                                                            \
         "op count of keys",                                                                  \
         {{"op key of entry", "key"}, {"op entry as text", "value"}},                         \
         structure},                                                                          \
    {                                                                                         \
        prefix "_object_keys", POSTGRES, "op count of keys", {{"op key of entry"}}, structure \
    }

static const SetFunction SET_FUNCTIONS[] = {
    {"unnest", POSTGRES, "cardinality", {{"op element"}}},
    {"generate_series", POSTGRES, "op length of series", {{"op value of series"}}},
    JSON_FUNCTIONS("json", STRUCTURE_JSON),
    JSON_FUNCTIONS("jsonb", STRUCTURE_JSONB),
    {"json_each",
     SQLITE,
     "op count of entries",
     {{"op key of entry", "key"},
      {"op entry", "value"},
      {"op type of entry", "type"},
      {"op entry as atom", "atom"}}},
};

/* The other columns of SQLite's json_each, which hide those of an outer query all the same. */
static const char *const UNMODELLED_COLUMNS[] = {"id", "parent", "fullkey", "path", "json", "root"};

static const SetFunction *find_set_function(const Binder *binder, const AstExpr *call) {
    return TABLE_FIND(each, SET_FUNCTIONS,
                      dialect_has(binder->dialect, each->dialects) &&
                          strcmp(each->name, call->name.text) == 0);
}

static Rel *series_new(Binder *binder) {
    Schema *schema = binder->schema;
    Rel *series = rel_attach(schema, rel_new(schema, REL_SERIES), NULL, NULL);
    rel_add_column(schema, series, &(Expr){.type = type_integer(64)});
    return series;
}

/* Makes the series long enough for the function's rows, and adds their columns to the list. */
static void add_call(Binder *binder, const SetFunction *function, ExprList args, Rel *series,
                     ExprList *columns, Span span) {
    LIST_PUSH(binder->arena, &series->exprs,
              require_overload(binder, function->count, (AstExprList){0}, args, span));
    ExprList placed = {0};
    LIST_FOREACH (argument, args)
        LIST_PUSH(binder->arena, &placed, expr_copy(binder->schema, *argument));
    LIST_PUSH(binder->arena, &placed, series->columns.items[0]);
    for (int i = 0; i < MOST_COLUMNS && function->columns[i].function; i++)
        LIST_PUSH(binder->arena, columns,
                  require_overload(binder, function->columns[i].function, (AstExprList){0}, placed,
                                   span));
}

Rel *make_elements(Binder *binder, Expr *array, Span span) {
    Rel *series = series_new(binder);
    ExprList columns = {0};
    add_call(binder, SET_FUNCTIONS, list_of(binder, array, NULL), series, &columns, span);
    return rel_project(binder->schema, series, columns);
}

/* Dates and untyped values become instants. The step is 1 unless it is given. */
static ExprList bind_series_arguments(Binder *binder, const AstExpr *call) {
    ExprList args = bind_typed(binder, call->args, TYPE_NULL);
    if (args.count == 2)
        LIST_PUSH(binder->arena, &args, expr_constant(binder->schema, value_integer(1)));
    bool has_moments = LIST_ANY(
        arg, args, *arg && (type_is_calendar((*arg)->type.kind) || (*arg)->type.structure));
    Type bound = has_moments ? type_plain(TYPE_DATETIME) : type_integer(32);
    bound.zoned = has_moments && (LIST_ANY(arg, args, *arg && (*arg)->type.zoned) ||
                                  !LIST_ANY(arg, args, *arg && (*arg)->type.kind == TYPE_DATETIME));
    if (!has_moments && LIST_ANY(arg, args, *arg && (*arg)->type.bits == 64))
        bound = type_integer(64);
    for (int i = 0; i < args.count; i++) {
        Type type = has_moments && i == 2 ? type_structured(STRUCTURE_INTERVAL) : bound;
        Expr *argument = args.items[i] ?: bind_as(binder, call->args.items[i], &type);
        bool converts = argument->adaptable || (i < 2 && type_is_calendar(argument->type.kind));
        args.items[i] = converts ? convert_to_like(binder, argument, &type) : argument;
    }
    return args;
}

static ExprList bind_set_arguments(Binder *binder, const SetFunction *function,
                                   const AstExpr *call) {
    if (strcmp(function->name, "generate_series") == 0)
        return bind_series_arguments(binder, call);
    Type type = function->takes ? type_structured(function->takes) : type_plain(TYPE_TEXT);
    ExprList args = {0};
    LIST_FOREACH (syntax, call->args) {
        if (function == SET_FUNCTIONS)
            type_parameter_by_ctes(binder, *syntax);
        Expr *argument = bind_as(binder, *syntax, &type);
        if (function->takes && argument->adaptable)
            argument = convert_literal(binder, argument, &type);
        if (function->takes && argument->type.structure != function->takes)
            binder_fail(binder, ERROR_UNMODELLED, argument->span,
                        _("this use of `%s` is not modelled"), function->name);
        LIST_PUSH(binder->arena, &args, argument);
    }
    return args;
}

BoundQuery bind_table_function(Binder *binder, const AstFrom *from) {
    const AstExpr *call = from->call;
    const SetFunction *function = find_set_function(binder, call);
    if (!function || call->args.count == 0 ||
        catalog_has_routine(binder->schema->catalog, call->name.text)) {
        binder_fail(binder, ERROR_UNMODELLED, call->name.span,
                    _("this function as a table is not modelled"));
        return make_failed_output(binder);
    }
    ExprList args = bind_set_arguments(binder, function, call), columns = {0};
    Rel *series = series_new(binder);
    int calls = function == SET_FUNCTIONS ? args.count : 1;
    for (int i = 0; i < calls; i++)
        add_call(binder, function, calls > 1 ? list_of(binder, args.items[i], NULL) : args, series,
                 &columns, call->span);
    BoundQuery output = {0};
    for (int i = 0; i < columns.count; i++) {
        const char *own = calls > 1 ? function->name : function->columns[i].name;
        LIST_PUSH(binder->arena, &output.names, own ?: from->alias.text ?: function->name);
        if (binder->dialect->typing == TYPING_AFFINITY)
            columns.items[i]->type.affinity = AFFINITY_BLOB;
    }
    if (from->with_ordinality) {
        LIST_PUSH(binder->arena, &columns, series->columns.items[0]);
        LIST_PUSH(binder->arena, &output.names, "ordinality");
    }
    output.rel = binder_place_rel(binder, rel_project(binder->schema, series, columns), from->span);
    return output;
}

void add_unmodelled_columns(Binder *binder, const AstFrom *from, Scope *scope) {
    if (binder->dialect->typing != TYPING_AFFINITY)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(UNMODELLED_COLUMNS); i++)
        LIST_PUSH(binder->arena, scope,
                  (ScopeColumn){from->alias.text ?: from->table.text, UNMODELLED_COLUMNS[i],
                                expr_constant(binder->schema, value_null()), .from = from,
                                .unmodelled = true});
}

bool block_refuse_sets(SelectBlock *block) {
    bool took_sets = block && block->takes_sets;
    block_allow_sets(block, false);
    return took_sets;
}

void block_allow_sets(SelectBlock *block, bool allows) {
    if (block)
        block->takes_sets = allows;
}

/* The calls of one select list advance together, and the shorter ones are padded. */
Expr *bind_set_call(Binder *binder, const AstExpr *call) {
    const SetFunction *function = find_set_function(binder, call);
    SelectBlock *block = binder->block;
    if (!function || call->args.count == 0 || binder->dialect->typing != TYPING_STRICT)
        return NULL;
    if (!block || !block->takes_sets || block->in_aggregate || block->in_window ||
        function->columns[1].function || call->window || call->filter || call->distinct)
        return binder_fail(binder, ERROR_UNMODELLED, call->name.span,
                           _("a function that returns rows is not modelled here"));
    block->takes_sets = false;
    ExprList args = bind_set_arguments(binder, function, call), columns = {0};
    block->takes_sets = true;
    block->series = block->series ?: series_new(binder);
    add_call(binder, function, args, block->series, &columns, call->span);
    assert(columns.count > 0);
    return columns.items[0];
}
