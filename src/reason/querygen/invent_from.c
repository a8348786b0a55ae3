/* FROM: tables, derived tables and chains of joins. */
#include "reason/querygen/inventor.h"

/* Part of a FROM. */
typedef struct {
    const char *sql;
    InventedColumns fields; /* with their tables' aliases */
    InventedColumns names;  /* what a star stands for */
    InventedColumns merged; /* by USING */
    bool lateral;
    bool is_join;
} Joined;

static const SqlForm JOINS[] = {
    {25, EVERY, "JOIN"},       {30, EVERY, "LEFT JOIN"},
    {14, EVERY, "RIGHT JOIN"}, {12, EVERY & ~MYSQL, "FULL JOIN"},
    {8, EVERY, "CROSS JOIN"},  {0},
};

static const char *invent_values(Inventor *inventor, ExprContext place, InventedColumns *fields) {
    for (int n = random_between(&inventor->random, 1, 2); n > 0; n--) {
        Sort sort = invent_sort(inventor, place);
        LIST_PUSH(
            inventor->arena, fields,
            (InventedColumn){arena_printf(inventor->arena, "column%d", fields->count + 1), sort});
    }
    g_autoptr(GString) sql = g_string_new("(VALUES ");
    for (int row = random_below(&inventor->random, 3); row >= 0; row--) {
        for (int i = 0; i < fields->count; i++)
            g_string_append_printf(sql, "%s%s", i ? ", " : "(",
                                   invent_expr(inventor, (ExprContext){0}, fields->items[i].sort));
        g_string_append(sql, row ? "), " : "))");
    }
    return arena_strdup(inventor->arena, sql->str);
}

/* `place.own` is what lies to its left. */
static Joined invent_table(Inventor *inventor, ExprContext place) {
    Joined table = {0};
    InventedTable relation = {0};
    if (place.nesting > 0 && inventor->fuel > 0 && inventor_chance(inventor, EVERY, 22)) {
        table.lateral = place.own.count > 0 && inventor_chance(inventor, POSTGRES, 35);
        ExprContext around = {
            .own = table.lateral ? place.own : (InventedColumns){0},
            .outer = inventor->flavour & (SQLITE | POSTGRES) ? place.outer : (InventedColumns){0},
            .nesting = place.nesting};
        relation = invent_subquery(inventor, around, (InventedColumns){0}, USE_TABLE);
        relation.sql =
            arena_printf(inventor->arena, "%s(%s)", table.lateral ? "LATERAL " : "", relation.sql);
    } else if (inventor_chance(inventor, SQLITE | POSTGRES, 3)) {
        relation.sql = invent_values(inventor, place, &relation.fields);
    } else {
        /* The last may be a CTE, which is there to be used. */
        int count = inventor->relations.count;
        int index = random_below(&inventor->random, count + 1);
        relation = inventor->relations.items[MIN(index, count - 1)];
    }
    int alias = ++inventor->names;
    table.sql = arena_printf(inventor->arena, "%s AS x%d", relation.sql, alias);
    table.names = relation.fields;
    LIST_FOREACH (field, relation.fields)
        LIST_PUSH(inventor->arena, &table.fields,
                  (InventedColumn){arena_printf(inventor->arena, "x%d.%s", alias, field->sql),
                                   field->sort});
    return table;
}

static int count_named(InventedColumns fields, const char *name) {
    int count = 0;
    LIST_FOREACH (field, fields)
        count += strcmp(field->sql, name) == 0;
    return count;
}

static InventedColumns concatenated(Inventor *inventor, InventedColumns first,
                                    InventedColumns second, InventedColumns dropped) {
    InventedColumns all = {0};
    LIST_APPEND(inventor->arena, &all, first);
    LIST_FOREACH (field, second)
        if (count_named(dropped, field->sql) == 0)
            LIST_PUSH(inventor->arena, &all, *field);
    return all;
}

/* The names on both sides; none if one of them is ambiguous or has two sorts. */
static InventedColumns shared_names(Inventor *inventor, InventedColumns left,
                                    InventedColumns right) {
    InventedColumns shared = {0};
    LIST_FOREACH (field, right) {
        int partners = count_named(left, field->sql);
        if (partners > 0 &&
            (partners > 1 || count_named(right, field->sql) > 1 ||
             g_str_has_prefix(field->sql, "column") ||
             LIST_ANY(other, left,
                      other->sort != field->sort && strcmp(other->sql, field->sql) == 0)))
            return (InventedColumns){0};
        if (partners == 1)
            LIST_PUSH(inventor->arena, &shared,
                      (InventedColumn){field->sql, field->sort, .local = true});
    }
    return shared;
}

static const char *invent_on(Inventor *inventor, ExprContext place, const Joined *left,
                             const Joined *right, bool needs_equality) {
    const InventedColumn *a = invent_field(inventor, left->fields, SORT_COUNT);
    const InventedColumn *b = invent_field(inventor, right->fields, a->sort);
    if (!b) {
        b = invent_field(inventor, right->fields, SORT_COUNT);
        a = invent_field(inventor, left->fields, b->sort);
    }
    if (!a || (!needs_equality && inventor_chance(inventor, EVERY, 30)))
        return invent_text(inventor, place, needs_equality ? "$B" : "{$b;$b;$b;$B}", SORT_TRUTH);
    const char *relation = needs_equality ? "=" : invent_choice(inventor, "{=;=;=;$o}");
    const char *rest = needs_equality ? "{;; AND $b}" : "{;;;; AND $b; AND $b; OR $b}";
    return arena_printf(inventor->arena, "%s %s %s%s", a->sql, relation, b->sql,
                        invent_text(inventor, place, rest, SORT_TRUTH));
}

static Joined invent_join(Inventor *inventor, ExprContext place, Joined left, Joined right) {
    Arena *arena = inventor->arena;
    const char *keyword = right.lateral ? invent_choice(inventor, "{;LEFT ;CROSS }JOIN")
                                        : invent_form(inventor, JOINS)->template;
    InventedColumns none = {0};
    Joined join = {.fields = concatenated(inventor, left.fields, right.fields, none),
                   .is_join = true};
    InventedColumns shared = shared_names(inventor, left.names, right.names);
    InventedColumns merged = {0};
    const char *condition = "";
    bool cross = g_str_has_prefix(keyword, "CROSS");
    if (!cross && shared.count > 0 && inventor_chance(inventor, EVERY, 7)) {
        keyword = arena_printf(arena, "NATURAL %s", keyword);
        merged = shared;
    } else if (!cross && shared.count > 0 && inventor_chance(inventor, EVERY, 15)) {
        merged =
            (InventedColumns){shared.items, random_between(&inventor->random, 1, shared.count)};
        condition = arena_printf(arena, " USING (%s)", fields_joined(inventor, merged));
    } else if (!cross) {
        /* PostgreSQL can only merge or hash a full join. */
        bool needs_equality =
            (inventor->flavour & FULL_JOIN_NEEDS_EQUALITY) && g_str_has_prefix(keyword, "FULL");
        place.own = join.fields;
        place.height = 1;
        condition = arena_printf(arena, " ON %s",
                                 invent_on(inventor, place, &left, &right, needs_equality));
    }
    join.names = concatenated(inventor, left.names, right.names, merged);
    join.merged = concatenated(inventor, left.merged, merged, none);
    join.sql = arena_printf(arena, right.is_join ? "%s %s (%s)%s" : "%s %s %s%s", left.sql, keyword,
                            right.sql, condition);
    return join;
}

static Joined invent_joins(Inventor *inventor, ExprContext place, int tables) {
    if (tables == 1)
        return invent_table(inventor, place);
    int on_right = tables > 2 && inventor_chance(inventor, EVERY, 20) ? 2 : 1;
    Joined left = invent_joins(inventor, place, tables - on_right);
    ExprContext beside = place;
    beside.own = on_right == 1 ? left.fields : (InventedColumns){0};
    return invent_join(inventor, place, left, invent_joins(inventor, beside, on_right));
}

const char *invent_from(Inventor *inventor, ExprContext *place) {
    static const int TABLES[] = {1, 1, 1, 1, 1, 1, 2, 2, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4};
    /* Inner queries draw from the first half. */
    int choices = (int)G_N_ELEMENTS(TABLES) / (inventor->names > 0 ? 2 : 1);
    Joined from = invent_joins(inventor, *place, TABLES[random_below(&inventor->random, choices)]);
    place->own = from.fields;
    LIST_FOREACH (field, from.merged)
        if (count_named(from.names, field->sql) == 1)
            LIST_PUSH(inventor->arena, &place->own, *field);
    return from.sql;
}
