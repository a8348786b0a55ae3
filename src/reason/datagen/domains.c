#include "reason/datagen/domains.h"

#include "reason/datagen/documents.h"
#include "reason/datagen/literals.h"
#include "sql/function/regex.h"
#include "sql/plan/walk.h"
#include "sql/value/array.h"

enum {
    LARGEST_ROW_COUNT = 1200, /* a thousand and a little; taller tables are too slow to evaluate */
    POOL_FROM_EACH_TIER = 24, /* the solver computes each black box at every value of the pool */
    POOL_FROM_ODD_TIER = 12,
};

/* Columns are numbered through all tables, and joined into families by union-find. */
typedef struct {
    Arena *arena;
    Domains *domains;
    int *first_number; /* by slot */
    int *leader;
    SeedList *seeds;
    ReadingList *readings;
    bool *computed;
} Builder;

/* What the value of an expression is made from. */
typedef struct {
    IntList columns;
    ValueList constants;
    bool computed;
    int budget; /* of nodes, since derived columns can share their parts many times over */
} Inputs;

static int leader_of(const Builder *builder, int number) {
    while (builder->leader[number] != number)
        number = builder->leader[number];
    return number;
}

static void unite(Builder *builder, IntList columns) {
    LIST_FOREACH (column, columns)
        builder->leader[leader_of(builder, *column)] = leader_of(builder, columns.items[0]);
}

bool expr_counts_rows(Arena *arena, const Expr *expr) {
    if (expr->kind == EXPR_SCALAR)
        return expr_counts_rows(arena, expr->args.items[0]);
    if (expr->kind != EXPR_COLUMN)
        return false;
    const Aggregate *aggregate = column_aggregate(expr);
    if (aggregate)
        return aggregate->kind == AGGREGATE_COUNT ||
               (aggregate->kind >= WINDOW_ROW_NUMBER && aggregate->kind <= WINDOW_DENSE_RANK);
    ExprList definitions = column_definitions(arena, expr);
    return definitions.count == 1 && expr_counts_rows(arena, definitions.items[0]);
}

static void gather(Builder *builder, const Expr *expr, Inputs *inputs) {
    Arena *arena = builder->arena;
    const Schema *schema = builder->domains->schema;
    if (inputs->budget-- <= 0 || expr_counts_rows(arena, expr))
        return;
    ExprList parts = expr->args;
    Value fixed = {0};
    if (expr_fixed_value(arena, schema->dialect, settings_usual(schema->settings), expr, &fixed)) {
        ValueList values = {0};
        if (fixed.kind == VALUE_TEXT && type_is_array(&expr->type))
            array_read(arena, expr->type.element, fixed.bytes, &values);
        LIST_PUSH(arena, &values, fixed);
        LIST_REMOVE_IF(value, &values, value_is_null(*value));
        LIST_APPEND(arena, &inputs->constants, values);
        return;
    }
    if (expr->kind == EXPR_PARAMETER)
        LIST_PUSH(arena, &inputs->columns,
                  builder->first_number[schema->parameters->slot] + expr->column);
    else if (expr->kind == EXPR_COLUMN && expr->origin->kind == REL_SCAN)
        LIST_PUSH(arena, &inputs->columns,
                  builder->first_number[expr->origin->table->slot] + expr->column);
    else if (expr->kind == EXPR_COLUMN)
        parts = column_definitions(arena, expr);
    else if (expr->type.kind == TYPE_BOOLEAN && expr->kind != EXPR_CALL)
        return;
    Operation operation = expr->function ? expr->function->operation : OPERATION_PATTERN;
    inputs->computed =
        inputs->computed || operation == OPERATION_OTHER || operation > OPERATION_PATTERN;
    /* A key or a position is no value to try. */
    if (operation == OPERATION_PATH || operation == OPERATION_ENTRY)
        parts.count = 1;
    for (int i = 0; i < parts.count; i++)
        if (expr->kind != EXPR_CASE || i % 2 == 1 || i == parts.count - 1)
            gather(builder, parts.items[i], inputs);
}

static Inputs inputs_of(Builder *builder, const Expr *expr) {
    Inputs inputs = {.budget = 200};
    gather(builder, expr, &inputs);
    return inputs;
}

static void add_seeds(Builder *builder, const Inputs *inputs, ValueList constants, CompareOp op,
                      bool is_pattern) {
    LIST_FOREACH (column, inputs->columns) {
        builder->computed[*column] = builder->computed[*column] || inputs->computed;
        LIST_FOREACH (constant, constants)
            LIST_PUSH(builder->arena, &builder->seeds[*column], (Seed){*constant, op, is_pattern});
    }
}

static void note_row_count(Builder *builder, Value count) {
    IntList *counts = &builder->domains->row_counts;
    double number = value_is_number(count) ? value_to_double(count) : 0;
    if (number >= 2 && number <= LARGEST_ROW_COUNT)
        int_list_add(builder->arena, counts, (int)number);
}

/* A number may be a count, a share or a percentage, which one row makes up or leaves. */
static void note_heights(Builder *builder, double number) {
    const double heights[] = {number, 1 / number, 1 / (1 - number), 100 / number,
                              100 / (100 - number)};
    for (size_t i = 0; i < G_N_ELEMENTS(heights); i++)
        if (heights[i] >= 3 && heights[i] <= LARGEST_ROW_COUNT)
            int_list_add(builder->arena, &builder->domains->heights, (int)round(heights[i]));
}

static CompareOp mirrored(CompareOp op) {
    return !compare_orders(op) ? op : op <= COMPARE_AT_MOST ? op + 2 : op - 2;
}

/* In `t + INTERVAL '1 day' < NOW()`, t matters a day before the clock. */
static void add_seeds_unshifted(Builder *builder, const Expr *shift, const Inputs *inputs,
                                ValueList constants, CompareOp op) {
    const Schema *schema = builder->domains->schema;
    if (shift->kind != EXPR_CALL || !type_is_calendar(shift->type.kind) || shift->args.count < 2)
        return;
    Expr start = {EXPR_CONSTANT}, probe = *shift;
    probe.args.items = arena_copy(builder->arena, (void *)shift->args.items,
                                  sizeof(Expr *) * (size_t)shift->args.count);
    probe.args.items[0] = &start;
    LIST_FOREACH (constant, constants) {
        Moment wanted = {0}, reached = {0};
        Value shifted = {0};
        start.value = *constant;
        if (!type_is_calendar(shift->arg_types[0].kind) || !calendar_parse(*constant, &wanted) ||
            !expr_fixed_value(builder->arena, schema->dialect, settings_usual(schema->settings),
                              &probe, &shifted) ||
            !calendar_parse(shifted, &reached))
            continue;
        Moment before = moment_shifted(wanted, moment_seconds(wanted) - moment_seconds(reached));
        if (!moment_in_range(before))
            continue;
        Value seed = calendar_format(builder->arena, before);
        add_seeds(builder, inputs, (ValueList){&seed, 1}, op, false);
    }
}

/* Text that is cast must spell a value of the target. */
static void add_seeds_castable(Builder *builder, const Expr *cast) {
    enum { FEW = 3 };
    const Type *target = cast->target;
    Inputs inputs = inputs_of(builder, cast->args.items[0]);
    if (cast->arg_types[0].kind != TYPE_TEXT || !(target->structure || target->labels.count > 0))
        return;
    Value sample = {0};
    for (int n = 0;
         n < MAX(FEW, target->labels.count) && type_sample(builder->arena, target, n, &sample);
         n++) {
        /* An amount serves with a unit after it, and also alone. */
        if (target->structure == STRUCTURE_INTERVAL)
            sample = value_integer(n + 1);
        add_seeds(builder, &inputs, (ValueList){&sample, 1}, COMPARE_EQUAL, false);
    }
}

static void add_reading(Builder *builder, const Expr *root, Reading reading) {
    Inputs inputs = inputs_of(builder, root);
    LIST_FOREACH (column, inputs.columns) {
        ReadingList *readings = &builder->readings[*column];
        Reading *known = LIST_FIND(each, *readings, readings_coincide(each, &reading));
        if (!known)
            LIST_PUSH(builder->arena, readings, (Reading){reading.path});
        known = known ?: &readings->items[readings->count - 1];
        LIST_FOREACH (wanted, reading.wanted)
            text_list_add(builder->arena, &known->wanted, *wanted);
    }
}

/* If the expression comes out of a document, that must have something there for it to meet. */
static void note_reading(Builder *builder, const Expr *expr, const Expr *peer) {
    Origin origin = origin_of(builder->arena, expr);
    if (!origin.root)
        return;
    ValueList constants = peer ? inputs_of(builder, peer).constants : (ValueList){0};
    if (origin.is_measure)
        reading_add_kinds(builder->arena, &origin.reading, constants);
    else if (peer && peer->type.kind != TYPE_NULL)
        reading_add_peer(builder->arena, &origin.reading, peer, constants);
    add_reading(builder, origin.root, origin.reading);
}

static void note_search(Builder *builder, const Expr *call) {
    Origin origin =
        origin_of(builder->arena, call->args.items[call->args.items[0]->kind == EXPR_CONSTANT]);
    const Expr *root = origin.root ?: call->args.items[0];
    ReadingList readings = readings_of_search(builder->arena, call, origin.reading);
    LIST_FOREACH (reading, readings)
        add_reading(builder, root, *reading);
}

static void add_seeds_matching(Builder *builder, const Expr *call) {
    enum { SAMPLES = 12 };
    Inputs text = inputs_of(builder, call->args.items[0]);
    ValueList patterns = inputs_of(builder, call->args.items[1]).constants, values = {0};
    LIST_FOREACH (pattern, patterns) {
        const char *regex =
            regex_of_pattern(builder->arena, call->function, value_show(builder->arena, *pattern));
        TextList samples = regex_samples(builder->arena, regex, SAMPLES);
        LIST_FOREACH (sample, samples)
            LIST_PUSH(builder->arena, &values, value_text(*sample));
    }
    add_seeds(builder, &text, values, COMPARE_EQUAL, false);
}

static void relate(Builder *builder, const Expr *a, const Expr *b, CompareOp op) {
    Inputs left = inputs_of(builder, a);
    Inputs right = inputs_of(builder, b);
    add_seeds(builder, &left, right.constants, op, false);
    add_seeds(builder, &right, left.constants, mirrored(op), false);
    note_reading(builder, a, b);
    note_reading(builder, b, a);
    add_seeds_unshifted(builder, a, &left, right.constants, op);
    add_seeds_unshifted(builder, b, &right, left.constants, mirrored(op));
    if (left.columns.count > 0 && right.columns.count > 0) {
        LIST_APPEND(builder->arena, &left.columns, right.columns);
        unite(builder, left.columns);
    }
    /* A value made of no column, such as a count or a sum of ones, grows with the rows. */
    if (left.columns.count == 0 && right.columns.count == 0) {
        note_row_count(builder, a->value);
        note_row_count(builder, b->value);
    }
}

/* Text glued from several columns can hide where one ends: 'a' and 'aa' join as 'aa' and 'a' do. */
static void add_seeds_overlapping(Builder *builder, const Inputs *inputs) {
    Value values[] = {value_text("a"), value_text("aa"), value_integer(1), value_integer(11)};
    add_seeds(builder, inputs, (ValueList){values, G_N_ELEMENTS(values)}, COMPARE_SAME, false);
}

static void visit_structured(Builder *builder, const Expr *call) {
    Operation operation = call->function->operation;
    bool searches = operation == OPERATION_CONTAINS && !type_is_array(call->arg_types);
    if (searches)
        note_search(builder, call);
    else
        note_reading(builder, call, NULL);
    bool compares_elements =
        operation == OPERATION_MEMBER || (operation == OPERATION_CONTAINS && !searches);
    if (compares_elements || (searches && call->args.items[1]->kind != EXPR_CONSTANT &&
                              type_is_document(&call->arg_types[1])))
        relate(builder, call->args.items[0], call->args.items[1], COMPARE_EQUAL);
}

static bool is_null_test(const Expr *expr) {
    return expr->kind == EXPR_COMPARE && expr->op == COMPARE_SAME &&
           expr->args.items[1]->kind == EXPR_CONSTANT && value_is_null(expr->args.items[1]->value);
}

static void note_optional(Builder *builder, const Expr *tested) {
    while (tested->function && tested->function->operation == OPERATION_CAST)
        tested = tested->args.items[0];
    if (tested->kind == EXPR_PARAMETER)
        int_list_add(builder->arena, &builder->domains->optional, tested->column);
}

static bool visit_expr(Expr *expr, void *context) {
    Builder *builder = context;
    if (value_is_number(expr->value))
        note_heights(builder, fabs(value_to_double(expr->value)));
    Operation operation = expr->function ? expr->function->operation : OPERATION_OTHER;
    if (expr->kind == EXPR_COALESCE ? expr->args.count > 1 : is_null_test(expr))
        note_optional(builder, expr->args.items[0]);
    if (operation == OPERATION_CAST)
        add_seeds_castable(builder, expr);
    if (operation == OPERATION_CAST && expr->type.kind != TYPE_TEXT &&
        !type_is_document(&expr->type))
        note_reading(builder, expr->args.items[0], &(Expr){EXPR_COALESCE, expr->type});
    if (expr->kind == EXPR_COMPARE) {
        relate(builder, expr->args.items[0], expr->args.items[1], expr->op);
    } else if (operation == OPERATION_REGEX) {
        add_seeds_matching(builder, expr);
    } else if (operation >= OPERATION_MEMBER && operation <= OPERATION_DOCUMENT) {
        visit_structured(builder, expr);
    } else if (operation == OPERATION_PATTERN) {
        Inputs text = inputs_of(builder, expr->args.items[0]);
        add_seeds(builder, &text, inputs_of(builder, expr->args.items[1]).constants, COMPARE_EQUAL,
                  true);
        relate(builder, expr->args.items[0], expr->args.items[1], COMPARE_EQUAL);
    } else if ((expr->kind == EXPR_CALL && operation != OPERATION_BUILD) ||
               expr->kind == EXPR_COALESCE) {
        Inputs inputs = inputs_of(builder, expr);
        /* A format is no value to try, but an amount, a replacement or a default is. */
        ValueList constants = {0};
        LIST_FOREACH (constant, inputs.constants)
            if (constant->kind != VALUE_TEXT || constant->bytes[0] != '%')
                LIST_PUSH(builder->arena, &constants, *constant);
        add_seeds(builder, &inputs, constants, COMPARE_SAME, false);
        if (expr->type.kind == TYPE_TEXT && expr->kind == EXPR_CALL && inputs.columns.count > 1)
            add_seeds_overlapping(builder, &inputs);
    }
    return true;
}

static bool visit_rel(Rel *rel, void *context) {
    Builder *builder = context;
    if (rel->kind == REL_SCAN)
        builder->domains->scanned[rel->table->slot] = true;
    for (int i = 0; rel->kind == REL_SET && i < rel->columns.count; i++)
        relate(builder, rel_output(rel->input).items[i], rel_output(rel->right).items[i],
               COMPARE_EQUAL);
    if (rel->limit || rel->offset)
        note_row_count(builder, value_real((rel->limit ? (double)rel->limit->value.integer : 0) +
                                           (rel->offset ? (double)rel->offset->value.integer : 0)));
    return true;
}

static void visit_constraints(Builder *builder, const Table *table, const Visitor *visitor) {
    LIST_FOREACH (check, table->checks)
        walk_expr(*check, visitor);
    LIST_FOREACH (key, table->keys)
        if (key->condition)
            walk_expr(key->condition, visitor);
    LIST_FOREACH (key, table->foreign_keys)
        for (int i = 0; i < key->columns.count; i++)
            relate(builder, table->row->columns.items[key->columns.items[i]],
                   key->parent->row->columns.items[key->parent_columns.items[i]], COMPARE_EQUAL);
}

/* In SQLite, any text may meet a date, and any value a column with no type. */
static bool may_meet(const Dialect *dialect, const Type *a, const Type *b) {
    if (dialect->typing == TYPING_AFFINITY || type_is_number(a->kind) || type_is_number(b->kind))
        return type_is_number(a->kind) == type_is_number(b->kind);
    return (a->kind == b->kind || a->kind == TYPE_ANY || b->kind == TYPE_ANY ||
            (type_is_calendar(a->kind) && type_is_calendar(b->kind))) &&
           g_strcmp0(a->prefix, b->prefix) == 0 && (a->labels.count > 0) == (b->labels.count > 0);
}

/* With no plan to go by, any two columns of one kind may be compared. */
static void relate_all(Builder *builder, ValueList loose) {
    const Schema *schema = builder->domains->schema;
    bool takes_all = !schema_has_loose_column(schema);
    typedef struct {
        const Type *type;
        IntList columns;
    } Kind;
    LIST(Kind) kinds = {0};
    LIST_FOREACH (table, schema->used) {
        LIST_FOREACH (column, (*table)->columns) {
            if (!column->is_loose && !(takes_all && column->queried))
                continue;
            builder->domains->scanned[(*table)->slot] = *table != schema->parameters;
            Kind *kind =
                LIST_FIND(each, kinds, may_meet(schema->dialect, each->type, &column->type));
            if (!kind) {
                LIST_PUSH(builder->arena, &kinds, (Kind){&column->type});
                kind = &kinds.items[kinds.count - 1];
            }
            LIST_PUSH(builder->arena, &kind->columns,
                      builder->first_number[(*table)->slot] +
                          (int)(column - (*table)->columns.items));
        }
    }
    LIST_FOREACH (kind, kinds) {
        unite(builder, kind->columns);
        int first = kind->columns.items[0];
        builder->computed[first] = true;
        LIST_FOREACH (constant, loose)
            LIST_PUSH(builder->arena, &builder->seeds[first],
                      (Seed){*constant, COMPARE_EQUAL, true, true});
    }
    LIST_FOREACH (constant, loose)
        if (constant->kind == VALUE_INTEGER && constant->integer <= 10)
            note_row_count(builder, *constant);
}

static int number_of(const Builder *builder, ColumnRef column) {
    return builder->first_number[column.table->slot] + column.column;
}

static bool belongs_to(const Builder *builder, ColumnRef column, const Family *family) {
    ColumnRef first = family->members.items[0];
    int a = number_of(builder, column), b = number_of(builder, first);
    return leader_of(builder, a) == leader_of(builder, b) &&
           shapes_match(&column_at(column)->type, builder->readings[a].count > 0,
                        &column_at(first)->type, builder->readings[b].count > 0);
}

/* Columns that meet but differ in shape, as an array and an element do, share only their seeds. */
static void grow_family(Builder *builder, Family *family) {
    Arena *arena = builder->arena;
    int leader = leader_of(builder, number_of(builder, family->members.items[0]));
    SeedList seeds = {0};
    ReadingList readings = {0};
    LIST_FOREACH (kin, builder->domains->families)
        if (leader_of(builder, number_of(builder, kin->members.items[0])) == leader)
            LIST_FOREACH (member, kin->members)
                LIST_APPEND(arena, &seeds, builder->seeds[number_of(builder, *member)]);
    LIST_FOREACH (member, family->members) {
        family->computed = family->computed || builder->computed[number_of(builder, *member)];
        LIST_APPEND(arena, &readings, builder->readings[number_of(builder, *member)]);
    }
    family_grow(arena, builder->domains->schema->dialect, family, seeds, readings);
}

static void form_families(Builder *builder) {
    Domains *domains = builder->domains;
    Arena *arena = builder->arena;
    LIST_FOREACH (table, domains->schema->used) {
        int *family_of = domains->family_of[(*table)->slot] =
            ARENA_ARRAY(arena, int, (*table)->columns.count);
        for (int c = 0; c < (*table)->columns.count; c++) {
            ColumnRef column = {*table, c};
            family_of[c] = -1;
            if (!column_matters(column_at(column)))
                continue;
            Family *family = LIST_FIND(each, domains->families, belongs_to(builder, column, each));
            if (!family)
                LIST_PUSH(arena, &domains->families, (Family){0});
            family = family ?: &domains->families.items[domains->families.count - 1];
            family_of[c] = (int)(family - domains->families.items);
            LIST_PUSH(arena, &family->members, column);
        }
    }
    LIST_FOREACH (family, domains->families)
        grow_family(builder, family);
}

static void fill_pool(Domains *domains) {
    LIST_FOREACH (family, domains->families) {
        for (Tier tier = 0; tier < TIER_EXTREME; tier++) {
            ValueList values = family->tiers[tier];
            values.count =
                MIN(values.count, tier == TIER_ODD ? POOL_FROM_ODD_TIER : POOL_FROM_EACH_TIER);
            LIST_FOREACH (value, values)
                if (!LIST_ANY(pooled, domains->pool, value_identical(*pooled, *value)))
                    LIST_PUSH(domains->arena, &domains->pool, *value);
        }
    }
}

Domains *domains_new(Arena *arena, const Schema *schema, RelList plans, const ValueList *loose) {
    Domains *domains = ARENA_MAKE(arena, Domains, arena, schema,
                                  .family_of = ARENA_ARRAY(arena, int *, schema->used.count),
                                  .scanned = ARENA_ARRAY(arena, bool, schema->used.count));
    Builder builder = {arena, domains, ARENA_ARRAY(arena, int, schema->used.count)};
    int column_count = 0;
    LIST_FOREACH (table, schema->used) {
        builder.first_number[(*table)->slot] = column_count;
        column_count += (*table)->columns.count;
    }
    builder.leader = ARENA_ARRAY(arena, int, column_count);
    builder.seeds = ARENA_ARRAY(arena, SeedList, column_count);
    builder.readings = ARENA_ARRAY(arena, ReadingList, column_count);
    builder.computed = ARENA_ARRAY(arena, bool, column_count);
    for (int i = 0; i < column_count; i++)
        builder.leader[i] = i;

    Visitor visitor = {visit_rel, visit_expr, &builder};
    LIST_FOREACH (plan, plans)
        walk_rel(*plan, &visitor);
    LIST_FOREACH (table, schema->used)
        visit_constraints(&builder, *table, &visitor);
    if (loose)
        relate_all(&builder, *loose);
    form_families(&builder);
    fill_pool(domains);
    return domains;
}
