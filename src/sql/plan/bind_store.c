/* Values on their way into columns: conversions, defaults and fresh keys. */
#include "base/language.h"
#include "base/words.h"
#include "sql/plan/constraints.h"
#include "sql/plan/walk.h"
#include "sql/plan/writer.h"
#include "sql/value/opaque.h"

enum { UUID_LENGTH = 36 };

Expr *column_prototype(Binder *binder, const Table *table, int index) {
    Expr *prototype = expr_new(binder->schema, EXPR_COLUMN, TYPE_NULL);
    prototype->type = table->columns.items[index].type;
    prototype->claim = CLAIM_COLUMN;
    return prototype;
}

Expr *as_column(Binder *binder, const Table *table, int index, Expr *value) {
    Expr *column = column_prototype(binder, table, index);
    column->kind = EXPR_COALESCE;
    column->args = list_of(binder, value, NULL);
    return column;
}

/* Conversions */

static bool same_labels(const Type *a, const Type *b) {
    return a->labels.count == b->labels.count &&
           LIST_ALL(label, a->labels, text_list_has(b->labels, *label));
}

static bool is_within(int size, int limit) {
    return limit <= 0 || (size > 0 && size <= limit);
}

/* Whether the column holds every value of the type, unchanged. */
static bool holds_all(const Dialect *dialect, const Type *column, const Type *value) {
    if (value->kind == TYPE_NULL)
        return true;
    if (dialect->typing == TYPING_AFFINITY)
        return column->kind == value->kind || column->kind == TYPE_ANY ||
               (column->kind == TYPE_TEXT && type_is_text(value->kind)) ||
               (value->kind <= TYPE_INTEGER &&
                (column->kind == TYPE_INTEGER || column->kind == TYPE_NUMBER));
    if (column->kind != value->kind)
        return column->kind == TYPE_INTEGER && value->kind == TYPE_BOOLEAN && column->lowest <= 0;
    switch (column->kind) {
    case TYPE_TEXT:
    case TYPE_BLOB:
        return (column->labels.count == 0 || same_labels(column, value)) &&
               column->padded == value->padded && is_within(value->length, column->length) &&
               (!column->padded || column->length == value->length) &&
               (value->collation & COLLATION_ASCII) >= (column->collation & COLLATION_ASCII);
    case TYPE_DECIMAL:
        return column->scale < 0 ||
               (column->scale == value->scale && is_within(value->length, column->length) &&
                column->lowest <= value->lowest);
    case TYPE_REAL:
        return column->bits == value->bits && column->lowest <= value->lowest;
    case TYPE_OPAQUE:
        return g_strcmp0(column->prefix, value->prefix) == 0 && column->length == value->length &&
               !column->element == !value->element &&
               (!column->element || holds_all(dialect, column->element, value->element));
    default:
        return column->lowest <= value->lowest && type_largest(value) <= type_largest(column) &&
               column->zoned == value->zoned &&
               (column->scale < 0 || column->scale >= MICRO_DIGITS ||
                (value->scale >= 0 && value->scale <= column->scale));
    }
}

static Expr *call_with_target(Binder *binder, const char *name, Expr *value, Type target) {
    Expr *call = make_call(binder, name, list_of(binder, value, NULL),
                           arena_copy(binder->arena, &target, sizeof target), value->span);
    call->source = value->source;
    call->span = value->span;
    return call;
}

/* Whether PostgreSQL converts it unasked. */
static bool is_assignable(const Type *column, const Type *value) {
    if (column->labels.count > 0 && column->kind == TYPE_TEXT)
        return same_labels(column, value);
    if (column->kind == value->kind || column->kind == TYPE_TEXT)
        return true;
    return (type_is_number(column->kind) && type_is_number(value->kind) &&
            MIN(column->kind, value->kind) != TYPE_BOOLEAN) ||
           (type_is_calendar(column->kind) && type_is_calendar(value->kind)) ||
           (column->kind == TYPE_TIME && value->kind == TYPE_DATETIME);
}

static Expr *store_strictly(Binder *binder, const Column *column, Expr *value) {
    const Type *type = &column->type;
    if (value->adaptable && type->kind != TYPE_TEXT)
        return call_with_target(binder, "op cast", value, *type);
    if (value->adaptable) {
        value = convert_literal(binder, value, type);
        value->type.labels = type->labels;
        value->adaptable = false;
    }
    if (!is_assignable(type, &value->type))
        return binder_fail(binder, ERROR_TYPE_CLASH, value->span,
                           _("`%s` does not take a value of this type; cast it"), column->name);
    if (holds_all(binder->dialect, type, &value->type))
        return value;
    if (type->element && type->element->kind == TYPE_TEXT && type->element->length > 0)
        return call_with_target(binder, "op store", value, *type);
    if (type->kind != TYPE_TEXT)
        return call_with_target(binder, "op cast", value, *type);
    /* A cast would cut what is too long. */
    if (value->type.kind != TYPE_TEXT || value->type.padded)
        value = call_with_target(binder, "op cast", value, type_plain(TYPE_TEXT));
    return type->length > 0 ? call_with_target(binder, "op store", value, *type) : value;
}

static Expr *store_by_coercion(Binder *binder, const Type *type, Expr *value) {
    TypeKind from = value->type.kind;
    if (from == TYPE_INTEGER && type->kind == TYPE_INTEGER && type->numeral == NUMERAL_PLAIN)
        return call_with_target(binder, "op store integer", value, *type);
    /* A cast rounds as storing does, but it takes the nearest value for one that is too large. */
    Type loose = type_plain(type->kind);
    loose.scale = type->scale;
    loose.bits = type->kind == TYPE_REAL ? type->bits : loose.bits;
    if ((type_is_number(from) && type->kind > TYPE_BOOLEAN && type_is_number(type->kind)) ||
        (type_is_calendar(from) && type_is_calendar(type->kind)))
        value = call_with_target(binder, "op cast", value, loose);
    return call_with_target(binder, "op store", value, *type);
}

static Expr *store_value(Binder *binder, const Column *column, Expr *value) {
    const Dialect *dialect = binder->dialect;
    Type type = column->type;
    if (dialect->typing == TYPING_STRICT)
        return value->type.kind == TYPE_NULL ? value : store_strictly(binder, column, value);
    value->adaptable = false;
    if (dialect->typing == TYPING_AFFINITY) {
        value = convert_by_affinity(binder, value, type.affinity);
        type.length = 0;
    }
    if (holds_all(dialect, &type, &value->type))
        return value;
    return dialect->typing == TYPING_AFFINITY ? call_with_target(binder, "op store", value, type)
                                              : store_by_coercion(binder, &type, value);
}

Expr *convert_for_storing(Binder *binder, const Table *table, int index, Expr *value) {
    const Column *column = &table->columns.items[index];
    if (column->definition->unmodelled && value->type.kind != TYPE_NULL)
        return binder_fail(binder, ERROR_UNMODELLED, value->span,
                           _("`%s` has %s, which is not modelled"), column->name,
                           column->definition->unmodelled);
    bool is_conditional = value->kind == EXPR_CASE || value->kind == EXPR_COALESCE;
    if (value->kind == EXPR_FRESH && opaque_is_uuid(&value->type) &&
        column->type.kind == TYPE_TEXT && is_within(UUID_LENGTH, column->type.length))
        return value;
    if (!is_conditional || value->type.kind != column->type.kind)
        return store_value(binder, column, value);
    /* Branch by branch, so that the solver sees that a column's own value stays as it is. */
    Expr *stored = arena_copy(binder->arena, value, sizeof *value);
    LIST_KEEP(binder->arena, &stored->args);
    for (int i = 0; i < stored->args.count; i++)
        if (value->kind == EXPR_COALESCE || i % 2 == 1 || i == stored->args.count - 1)
            stored->args.items[i] = convert_for_storing(binder, table, index, value->args.items[i]);
    return stored;
}

/* Fresh values */

static Expr *make_fresh(Binder *binder, Type type, const char *source) {
    Expr *fresh = expr_new(binder->schema, EXPR_FRESH, type.kind);
    fresh->type = type;
    fresh->value = value_text(source);
    return fresh;
}

Expr *bind_fresh_call(Binder *binder, const AstExpr *call) {
    static const struct {
        unsigned dialects;
        const char *names;
        const char *type;
        int size;
    } DRAWS[] = {
        {POSTGRES, "gen_random_uuid uuid_generate_v4 uuidv4", "uuid", -1},
        {POSTGRES, "uuid_generate_v1 uuid_generate_v1mc uuidv7", "uuid", -1},
        {POSTGRES | MYSQL, "random rand", "double precision", -1},
        {MYSQL, "uuid", "varchar", UUID_LENGTH},
        {SQLITE, "random", "integer", -1},
    };
    const char *name = call->name.text;
    const __typeof__(*DRAWS) *draw = TABLE_FIND(
        each, DRAWS, dialect_has(binder->dialect, each->dialects) && word_in(name, each->names));
    if (!binder->writer || !draw || call->args.count > 0 ||
        catalog_has_routine(binder->schema->catalog, name) ||
        !(function_exists(binder->dialect, name) || g_str_has_prefix(name, "uuid_")))
        return NULL;
    return make_fresh(binder, type_of_column(binder->dialect, draw->type, draw->size, -1),
                      draw->names);
}

/* SQLite's INTEGER PRIMARY KEY. */
static bool is_row_id(const Schema *schema, const Table *table, const Column *column) {
    const AstConstraint *key =
        LIST_FIND(each, table->definition->constraints, each->kind == CONSTRAINT_PRIMARY_KEY);
    return schema->dialect->typing == TYPING_AFFINITY && key && key->parts.count == 1 &&
           strcmp(column->definition->syntax.type.name, "integer") == 0 &&
           key->parts.items[0].column.text &&
           catalog_same_name(schema->catalog, key->parts.items[0].column.text, column->name) &&
           !(key->is_inline && key->parts.items[0].descending) &&
           !table_has_option(schema, table, "rowid");
}

bool column_has_sequence(const Schema *schema, const Table *table, int index) {
    const Column *column = &table->columns.items[index];
    const AstColumn *syntax = &column->definition->syntax;
    if (column->type.kind != TYPE_INTEGER)
        return false;
    if (schema->dialect->typing != TYPING_STRICT)
        return syntax->numbers_itself || is_row_id(schema, table, column);
    if (span_is_empty(syntax->default_value))
        return syntax->has_default || strstr(syntax->type.name, "serial");
    g_autoptr(Arena) arena = arena_new();
    const AstExpr *value = parse_lone_expr(arena, schema->dialect, schema->catalog->source,
                                           syntax->default_value, &(Error){0});
    return value && value->kind == AST_CALL && strcmp(value->name.text, "nextval") == 0;
}

static Expr *next_key(Binder *binder, Table *table, int index) {
    Schema *schema = binder->schema;
    Column *column = &table->columns.items[index];
    Rel *scan = schema_scan(schema, table);
    Rel *all = rel_attach(schema, rel_new(schema, REL_AGGREGATE), scan, NULL);
    LIST_PUSH(binder->arena, &all->sets, (IntList){0});
    Aggregate highest = {AGGREGATE_MAX, list_of(binder, scan->columns.items[index], NULL)};
    Rel *floor = rel_project(
        schema, all, list_of(binder, rel_add_aggregate(schema, all, highest, TYPE_INTEGER), NULL));
    Rel *reader = rel_share(schema, floor);
    Expr *key = make_fresh(binder, column->type,
                           arena_printf(binder->arena, "%s.%s", table->name, column->name));
    key->args =
        list_of(binder, expr_subquery(schema, EXPR_SCALAR, reader, reader->columns.items[0]), NULL);
    column->is_drawn = true;
    return key;
}

Expr *or_next_key(Binder *binder, Table *table, int index, Expr *value) {
    Schema *schema = binder->schema;
    if (!dialect_has(binder->dialect, NULL_DRAWS_A_KEY) || value->kind == EXPR_FRESH ||
        !column_has_sequence(schema, table, index))
        return value;
    bool minds_zero = dialect_has(binder->dialect, ZERO_DRAWS_A_KEY);
    if (value->kind == EXPR_CONSTANT)
        return value_is_null(value->value) || (minds_zero && value->value.integer == 0)
                   ? next_key(binder, table, index)
                   : value;
    Expr *asks = expr_is_null(schema, value);
    if (minds_zero)
        asks =
            expr_connect(schema, EXPR_OR, asks,
                         expr_compare(schema, COMPARE_EQUAL, value,
                                      expr_constant(schema, value_integer(0)), COLLATION_BINARY));
    Expr *choice = column_prototype(binder, table, index);
    choice->kind = EXPR_CASE;
    choice->args = list_of(binder, asks, next_key(binder, table, index));
    LIST_PUSH(binder->arena, &choice->args, value);
    return choice;
}

/* Values */

/* For a partial plan, in place of one that is not modelled. */
static Expr *any_value(Binder *binder, const Table *table, int index) {
    Value sample = value_null();
    type_sample(binder->arena, &table->columns.items[index].type, 1, &sample);
    Expr *value = expr_constant(binder->schema, sample);
    value->type = table->columns.items[index].type;
    return value;
}

Expr *bind_default(Binder *binder, Table *table, int index) {
    const Column *column = &table->columns.items[index];
    const AstColumn *syntax = &column->definition->syntax;
    if (column_has_sequence(binder->schema, table, index))
        return next_key(binder, table, index);
    if (span_is_empty(syntax->default_value)) {
        bool takes_first_label = dialect_has(binder->dialect, REQUIRES_DEFAULTS) &&
                                 syntax->not_null && column->type.labels.count > 0;
        return expr_constant(binder->schema, takes_first_label
                                                 ? value_text(column->type.labels.items[0])
                                                 : value_null());
    }
    RowBinder inner;
    Binder *own = row_binder_start(&inner, binder, table, (ExprList){0});
    Expr *value = convert_for_storing(own, table, index, bind_span(own, syntax->default_value));
    if (!row_binder_finish(&inner, binder))
        return any_value(binder, table, index);
    /* A suite has no classes for the schema's own text. */
    value->source = NULL;
    return value;
}

Expr *bind_stored(Binder *binder, Table *table, int index, const AstExpr *syntax) {
    if (!syntax)
        return bind_default(binder, table, index);
    Schema *schema = binder->schema;
    const Type *type = &table->columns.items[index].type;
    if (syntax->kind == AST_PARAMETER && (schema->fits_parameters || type->labels.count > 0) &&
        type->numeral == NUMERAL_PLAIN)
        schema_parameter(schema, syntax->text, *type);
    bool forgives = schema->is_approximate && !binder_failed(binder);
    Expr *value = convert_for_storing(
        binder, table, index, bind_beside(binder, syntax, column_prototype(binder, table, index)));
    if (!forgives || !binder_failed(binder))
        return value;
    binder_forgive(binder);
    LIST_PUSH(binder->arena, &binder->writer->write->skipped, syntax->span);
    return any_value(binder, table, index);
}

/* Warnings */

typedef struct {
    Binder *binder;
    bool surely_fail;
} Tightener;

static bool tighten(Expr *expr, void *context) {
    const Tightener *tightener = context;
    if (expr->kind != EXPR_CALL || expr->args.count == 0)
        return true;
    Operation operation = expr->function->operation;
    bool divides = operation >= OPERATION_DIVIDE && operation <= OPERATION_REMAINDER;
    bool converts = operation >= OPERATION_CAST && operation != OPERATION_PATTERN &&
                    expr->type.kind != TYPE_TEXT && expr->type.kind < TYPE_BLOB &&
                    !g_str_has_prefix(expr->function->name, "op store");
    Expr **operand = &expr->args.items[divides ? 1 : 0];
    const char *guard = divides ? tightener->surely_fail ? "op divisor" : "op doubtful divisor"
                        : converts && (*operand)->type.kind == TYPE_TEXT ? "op spelling"
                                                                         : NULL;
    if (!guard || ((*operand)->function && strcmp((*operand)->function->name, guard) == 0))
        return true;
    Type type = (*operand)->type;
    *operand = call_with_target(tightener->binder, guard, *operand, divides ? type : expr->type);
    (*operand)->type = type;
    return true;
}

static bool is_own(Rel *rel, G_GNUC_UNUSED void *context) {
    return rel->kind != REL_SHARED;
}

void make_warnings_count(Binder *binder, Rel *plan, bool surely_fail) {
    walk_rel(plan, &(Visitor){is_own, tighten, &(Tightener){binder, surely_fail}});
}
