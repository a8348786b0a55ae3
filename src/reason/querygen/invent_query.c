/* Queries: SELECT clause by clause, set operations and WITH. */
#include "reason/querygen/inventor.h"

#include <assert.h>

static const char *invent_where(Inventor *inventor, ExprContext place) {
    const InventedColumn *own = invent_field(inventor, place.own, SORT_COUNT);
    const InventedColumn *outer = invent_field(inventor, place.outer, own->sort);
    if (!outer || inventor_chance(inventor, EVERY, 40))
        return invent_text(inventor, place, "{;; WHERE $b; WHERE $b; WHERE $b}", SORT_TRUTH);
    const char *relation = invent_choice(inventor, "{=;$o}");
    return arena_printf(inventor->arena, " WHERE %s %s %s%s", own->sql, relation, outer->sql,
                        invent_text(inventor, place, "{;;; AND $b; OR $b}", SORT_TRUTH));
}

/* A call from one of the tables that mix sorts, of the wanted sort if a few tries give one. */
static InventedColumn invent_call(Inventor *inventor, ExprContext place, const SqlForm *forms,
                                  Sort wanted) {
    const SqlForm *form = invent_form(inventor, forms);
    for (int tries = 0; tries < 8 && wanted != form->sort && MAX(wanted, form->sort) != SORT_COUNT;
         tries++)
        form = invent_form(inventor, forms);
    Sort alike =
        form->sort == SORT_COUNT && wanted != SORT_COUNT ? wanted : invent_sort(inventor, place);
    /* PostgreSQL has no MIN of truths, nor of most that follow them. */
    if (alike >= SORT_TRUTH && !(inventor->flavour & LOOSE))
        alike = SORT_INTEGER;
    ExprContext inside = {place.own, .height = 1};
    return (InventedColumn){invent_text(inventor, inside, form->template, alike),
                            form->sort == SORT_COUNT ? alike : form->sort, .local = true};
}

static const char *group_by(Inventor *inventor, InventedColumns keys) {
    Arena *arena = inventor->arena;
    const char *list = fields_joined(inventor, keys);
    if (keys.count == 0)
        return "";
    if (inventor_chance(inventor, MYSQL, 8))
        return arena_printf(arena, " GROUP BY %s WITH ROLLUP", list);
    if (inventor_chance(inventor, POSTGRES, 12))
        return arena_printf(arena, " GROUP BY %s (%s)", invent_choice(inventor, "{ROLLUP;CUBE}"),
                            list);
    if (inventor_chance(inventor, POSTGRES, 6))
        return arena_printf(arena, " GROUP BY GROUPING SETS ((%s), (%s))", list,
                            inventor_chance(inventor, EVERY, 50) ? keys.items[0].sql : "");
    return arena_printf(arena, " GROUP BY %s", list);
}

/* Gives GROUP BY and HAVING, and leaves in `place` only what may be read above the groups. */
static const char *invent_groups(Inventor *inventor, ExprContext *place, int key_count,
                                 Sort wanted) {
    InventedColumns fields = {0};
    for (int i = 0; i < key_count; i++) {
        InventedColumn key = *invent_field(inventor, place->own, SORT_COUNT);
        if (inventor_chance(inventor, EVERY, 12))
            key =
                (InventedColumn){invent_text(inventor, *place,
                                             invent_form(inventor, GROUP_KEYS)->template, key.sort),
                                 key.sort, .local = true};
        if (fields.count == 0 || strcmp(fields.items[0].sql, key.sql) != 0)
            LIST_PUSH(inventor->arena, &fields, key);
    }
    const char *clause = group_by(inventor, fields);
    if (fields.count > 0 && strstr(clause, " (") && inventor_chance(inventor, POSTGRES, 50))
        LIST_PUSH(
            inventor->arena, &fields,
            (InventedColumn){arena_printf(inventor->arena, "GROUPING(%s)", fields.items[0].sql),
                             SORT_INTEGER, .local = true});
    for (int n = random_below(&inventor->random, 2); n >= 0; n--)
        LIST_PUSH(inventor->arena, &fields,
                  invent_call(inventor, *place, FOLDS, n == 0 ? wanted : SORT_COUNT));
    place->own = fields;
    return arena_printf(inventor->arena, "%s%s", clause,
                        invent_text(inventor, *place, "{;;; HAVING $b}", SORT_TRUTH));
}

static InventedColumn invent_window(Inventor *inventor, ExprContext place, Sort wanted) {
    static const SqlForm FRAMED[] = {
        {8, ANY_DIALECT, "{COUNT(*);COUNT($x);SUM($i)}", SORT_INTEGER},
        {4, ANY_DIALECT, "{MIN;MAX}($x)", SORT_COUNT},
        {1, ANY_DIALECT | QUOTIENT, "AVG($i)", SORT_FRACTION},
        {3, ANY_DIALECT, "{FIRST_VALUE($x);LAST_VALUE($x);NTH_VALUE($x, 2)}", SORT_COUNT},
        {1, SQLITE | POSTGRES, "SUM($i) FILTER (WHERE $b)", SORT_INTEGER},
        {0},
    };
    Arena *arena = inventor->arena;
    bool framed = inventor_chance(inventor, EVERY, 55);
    InventedColumn call = invent_call(inventor, place, framed ? FRAMED : WINDOW_CALLS, wanted);
    const InventedColumn *part = invent_field(inventor, place.own, SORT_COUNT);
    const InventedColumn *key = invent_field(inventor, place.own, SORT_COUNT);
    const char *partition = inventor_chance(inventor, EVERY, 50)
                                ? arena_printf(arena, "PARTITION BY %s ", part->sql)
                                : "";
    const char *direction = invent_choice(inventor, "{; DESC}");
    const char *frame = framed ? invent_form(inventor, FRAMES)->template : "";
    if (framed && key->sort == SORT_INTEGER && inventor_chance(inventor, EVERY, 20))
        frame = " RANGE BETWEEN {1;2} PRECEDING AND {CURRENT ROW;1 FOLLOWING;1 PRECEDING}";
    const char *order = framed && inventor_chance(inventor, EVERY, 25)
                            ? ""
                            : arena_printf(arena, "ORDER BY %s%s%s", key->sql, direction,
                                           invent_choice(inventor, frame));
    call.sql = arena_printf(arena, "%s OVER (%s%s)", call.sql, partition, order);
    return call;
}

/* The last field is an aggregate or a window's value if `shows_last`, and must be in the list. */
static InventedTable invent_items(Inventor *inventor, ExprContext place, InventedColumns shape,
                                  QueryUse use, bool shows_last) {
    InventedTable items = {0};
    InventedColumns texts = {0};
    assert(place.own.count > 0);
    const InventedColumn *last = &place.own.items[place.own.count - 1];
    int count = shape.count ? shape.count : random_between(&inventor->random, 1, 3);
    for (int i = 0; i < count; i++) {
        Sort sort = shape.count            ? shape.items[i].sort
                    : shows_last && i == 0 ? last->sort
                                           : invent_sort(inventor, place);
        if (!shape.count && i > 0 && inventor_chance(inventor, EVERY, 10))
            sort = SORT_TRUTH;
        const char *sql = shows_last && i == 0 && sort == last->sort
                              ? last->sql
                              : invent_text(inventor, place, "{$k;$x;$x}", sort);
        const char *name = invent_column_name(inventor, items.fields, sort);
        LIST_PUSH(inventor->arena, &items.fields, (InventedColumn){name, sort});
        if (use == USE_TABLE || use == USE_OPERAND)
            sql = arena_printf(inventor->arena, "%s AS %s", sql, name);
        LIST_PUSH(inventor->arena, &texts, (InventedColumn){sql});
    }
    items.sql = fields_joined(inventor, texts);
    return items;
}

/* Ordered by all of its columns, a query's LIMIT rarely leaves a choice. */
static const char *invent_order(Inventor *inventor, int width, const char *limit) {
    g_autoptr(GString) sql = g_string_new(" ORDER BY ");
    assert(width > 0);
    int first = random_below(&inventor->random, width);
    int count = inventor_chance(inventor, EVERY, 80) ? width : 1;
    for (int i = 0; i < count; i++) {
        g_string_append_printf(sql, "%s%d%s", i ? ", " : "", (first + i) % width + 1,
                               invent_choice(inventor, "{;; DESC}"));
        if (inventor->flavour == STANDARD || inventor_chance(inventor, SQLITE | POSTGRES, 20))
            g_string_append(sql, invent_choice(inventor, " NULLS {FIRST;LAST}"));
    }
    return arena_printf(inventor->arena, "%s%s", sql->str, invent_choice(inventor, limit));
}

static const char *invent_ending(Inventor *inventor, int width, QueryUse use) {
    bool may_limit =
        use <= USE_TABLE || (use == USE_MEMBERS && !(inventor->flavour & NO_LIMIT_INSIDE_IN));
    if (!may_limit || !inventor_chance(inventor, EVERY, 14))
        return "";
    if (inventor_chance(inventor, POSTGRES, 10))
        return invent_order(inventor, width, " FETCH FIRST {1;2} ROWS WITH TIES");
    return invent_order(inventor, width, "{; LIMIT {1;2;3}; LIMIT {1;2;3}; LIMIT {1;2} OFFSET 1}");
}

static InventedTable invent_select(Inventor *inventor, ExprContext place, InventedColumns shape,
                                   QueryUse use) {
    Sort wanted = shape.count ? shape.items[0].sort : SORT_COUNT;
    const char *from = invent_from(inventor, &place);
    const char *where = invent_where(inventor, place);
    bool totals = inventor_chance(inventor, EVERY, use == USE_VALUE ? 60 : 8);
    bool grouped = totals || inventor_chance(inventor, EVERY, 18);
    int key_count = totals ? 0 : random_between(&inventor->random, 1, 2);
    const char *groups = grouped ? invent_groups(inventor, &place, key_count, wanted) : "";
    bool windowed = !totals && inventor_chance(inventor, ANY_DIALECT, 12);
    if (windowed)
        LIST_PUSH(inventor->arena, &place.own, invent_window(inventor, place, wanted));

    place.height = 1;
    InventedTable select = invent_items(inventor, place, shape, use, grouped || windowed);
    if (use == USE_RESULT && !grouped && !windowed && inventor_chance(inventor, EVERY, 20))
        select.sql = "*";
    const char *distinct = inventor_chance(inventor, EVERY, 13) ? "DISTINCT " : "";
    const char *ending = "";
    if (use == USE_VALUE &&
        !(totals && strstr(select.sql, place.own.items[place.own.count - 1].sql)))
        ending = invent_order(inventor, 1, " LIMIT 1");
    else if (use != USE_VALUE)
        ending = invent_ending(inventor, select.sql[0] == '*' ? 1 : select.fields.count, use);
    select.sql = arena_printf(inventor->arena, "SELECT %s%s FROM %s%s%s%s", distinct, select.sql,
                              from, where, groups, ending);
    return select;
}

static InventedTable invent_compound(Inventor *inventor, ExprContext place, InventedColumns shape,
                                     QueryUse use) {
    static const SqlForm OPERATORS[] = {
        {6, EVERY, "UNION ALL"},
        {7, EVERY, "{UNION;UNION;INTERSECT;EXCEPT}"},
        {2, SERVERS, "{INTERSECT;EXCEPT} ALL"},
        {0},
    };
    InventedTable compound = invent_select(inventor, place, shape, USE_OPERAND);
    do {
        const char *keyword = invent_choice(inventor, invent_form(inventor, OPERATORS)->template);
        inventor->fuel--;
        compound.sql =
            arena_printf(inventor->arena, "%s %s %s", compound.sql, keyword,
                         invent_select(inventor, place, compound.fields, USE_OPERAND).sql);
    } while (inventor_chance(inventor, EVERY, 15));
    compound.sql = arena_printf(inventor->arena, "%s%s", compound.sql,
                                invent_ending(inventor, compound.fields.count, use));
    return compound;
}

InventedTable invent_subquery(Inventor *inventor, ExprContext around, InventedColumns shape,
                              QueryUse use) {
    ExprContext place = {.height = 2, .nesting = around.nesting - 1};
    LIST_APPEND(inventor->arena, &place.outer, around.outer);
    LIST_FOREACH (field, around.own)
        if (!field->local)
            LIST_PUSH(inventor->arena, &place.outer, *field);
    if (use != USE_RESULT)
        place.height = 1;
    inventor->fuel--;
    return use != USE_VALUE && inventor_chance(inventor, EVERY, 12)
               ? invent_compound(inventor, place, shape, use)
               : invent_select(inventor, place, shape, use);
}

/* Column `a` counts the rounds, so that the recursion ends. */
static InventedTable invent_recursion(Inventor *inventor) {
    Arena *arena = inventor->arena;
    InventedTable table = inventor->relations.items[0];
    const char *carried = invent_field(inventor, table.fields, SORT_INTEGER)->sql;
    const char *linked = invent_field(inventor, table.fields, SORT_INTEGER)->sql;
    const char *all = invent_choice(inventor, "{; ALL}");
    const char *step = inventor_chance(inventor, EVERY, 50)
                           ? "w.b FROM w"
                           : arena_printf(arena, "y.%s FROM w JOIN %s AS y ON y.%s = w.b", carried,
                                          table.sql, linked);
    InventedTable cte = {
        arena_printf(arena,
                     "WITH RECURSIVE w (a, b) AS (SELECT 1, %s FROM %s UNION%s SELECT "
                     "w.a + 1, %s WHERE w.a < %d) ",
                     carried, table.sql, all, step, random_between(&inventor->random, 2, 3))};
    LIST_PUSH(arena, &cte.fields, (InventedColumn){"a", SORT_INTEGER});
    LIST_PUSH(arena, &cte.fields, (InventedColumn){"b", SORT_INTEGER});
    return cte;
}

static InventedTable invent_with(Inventor *inventor) {
    bool can_count =
        LIST_ANY(field, inventor->relations.items[0].fields, field->sort == SORT_INTEGER);
    if (can_count && inventor_chance(inventor, ANY_DIALECT, 25))
        return invent_recursion(inventor);
    InventedTable cte =
        invent_subquery(inventor, (ExprContext){.nesting = 2}, (InventedColumns){0}, USE_TABLE);
    const char *hint = inventor_chance(inventor, SQLITE | POSTGRES, 30)
                           ? invent_choice(inventor, "{;NOT }MATERIALIZED ")
                           : "";
    cte.sql = arena_printf(inventor->arena, "WITH w AS %s(%s) ", hint, cte.sql);
    return cte;
}

const char *inventor_query(Inventor *inventor) {
    int stored = inventor->relations.count;
    inventor->fuel = random_between(&inventor->random, 1, 4);
    inventor->names = 0;
    InventedTable with = {""};
    if (inventor_chance(inventor, EVERY, 10)) {
        with = invent_with(inventor);
        LIST_PUSH(inventor->arena, &inventor->relations, (InventedTable){"w", with.fields});
    }
    InventedTable query =
        invent_subquery(inventor, (ExprContext){.nesting = 3}, (InventedColumns){0}, USE_RESULT);
    inventor->relations.count = stored;
    return arena_printf(inventor->arena, "%s%s", with.sql, query.sql);
}
