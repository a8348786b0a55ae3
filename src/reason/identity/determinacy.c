#include "reason/identity/determinacy.h"

#include "base/source.h"
#include "reason/identity/referents.h"
#include "sql/plan/bind.h"
#include "sql/plan/dependency.h"
#include "sql/plan/walk.h"
#include "sql/value/structure.h"

/* A query for the rows, in parts. */
typedef struct {
    const Sketch *sketch;
    Arena *arena;
    const char *with;
    const char *around; /* the tables that the block may be correlated with; or NULL */
    const char *from;
} Trial;

void block_columns_read(const Sketch *sketch, const SketchBlock *block, Passage passage,
                        PassageList *columns) {
    for (const Token *first = passage.first, *last; first < passage.end; first = last + 1) {
        for (last = first; token_is(last + 1, ".") && last + 2 < passage.end;)
            last += 2;
        bool is_star = token_is(last, "*") &&
                       (last > first || LIST_ANY(item, block->items, item->value.first == last));
        bool is_column = token_may_be_name(last) && !token_is(last + 1, "(") &&
                         sketch_role(sketch, last) == ROLE_UNKNOWN &&
                         (last > first || !token_is_reserved_everywhere(last));
        Referents referents = is_column ? referents_of_column(sketch, last) : (Referents){0};
        bool may_be_call = is_column && last > first && referents.path.count == 0;
        if (is_star || may_be_call || LIST_HAS(referents.blocks, block))
            LIST_PUSH(sketch->arena, columns, (Passage){first, last + 1});
    }
}

bool type_has_respellings(const Type *type) {
    return (type->kind == TYPE_DECIMAL && type->scale < 0) || type->kind == TYPE_NUMBER ||
           type->kind == TYPE_ANY || structure_has_respellings(type);
}

/* The query */

static const char *tables_of(const Sketch *sketch, const SketchBlock *block) {
    const char *from = sketch_text(sketch, block->sections[SECTION_FROM]);
    if (!block_writes(block))
        return from;
    Passage target = {block->tables.items[0].whole.first, block->sections[SECTION_TARGET].end};
    return arena_printf(sketch->arena, "%s%s%s", sketch_text(sketch, target), *from ? ", " : "",
                        from);
}

static void mark_ctes(const Sketch *sketch, Passage passage, bool *is_needed) {
    for (const Token *token = passage.first; token < passage.end; token++) {
        const SketchCte *cte =
            sketch_role(sketch, token) == ROLE_TABLE ? referent_cte(sketch, token) : NULL;
        if (cte && !is_needed[cte - sketch->ctes.items]) {
            is_needed[cte - sketch->ctes.items] = true;
            mark_ctes(sketch, sketch_inside(sketch, cte->bracket), is_needed);
        }
    }
}

/* Those that the tables need, as one WITH. NULL if a name could then mean something else. */
static const char *ctes_of(const Sketch *sketch, const SketchBlock *block,
                           const SketchBlock *outer) {
    bool *is_needed = ARENA_ARRAY(sketch->arena, bool, sketch->ctes.count + 1);
    mark_ctes(sketch, block->sections[SECTION_FROM], is_needed);
    mark_ctes(sketch, block->sections[SECTION_TARGET], is_needed);
    if (outer)
        mark_ctes(sketch, outer->sections[SECTION_FROM], is_needed);
    TextList texts = {0};
    LIST_FOREACH (cte, sketch->ctes) {
        const char *name = sketch_name(sketch, cte->name);
        if (catalog_find_table(sketch->catalog, NULL, name) ||
            catalog_find_view(sketch->catalog, name) ||
            LIST_ANY(other, sketch->ctes,
                     other != cte && sketch_same_name(sketch, other->name, cte->name)))
            return NULL;
        if (is_needed[cte - sketch->ctes.items])
            LIST_PUSH(
                sketch->arena, &texts,
                sketch_text(sketch, (Passage){cte->name, sketch_after(sketch, cte->bracket)}));
    }
    return texts.count ? arena_printf(sketch->arena, "WITH RECURSIVE %s ",
                                      text_list_join(sketch->arena, texts, ", "))
                       : "";
}

/* The projection of the columns, and of a last one by which it is found. NULL on failure. */
static const Rel *bind_trial(const Trial *trial, Schema *schema, TextList columns,
                             TextList conditions) {
    Arena *arena = schema->arena;
    const char *head = arena_printf(
        arena, "%s%sSELECT %s%s", trial->with,
        trial->around ? arena_printf(arena, "SELECT 1 FROM %s WHERE EXISTS (", trial->around) : "",
        text_list_join(arena, columns, ", "), columns.count ? ", " : "");
    const Source *source = source_from_text(
        arena, "",
        arena_printf(arena, "%s1 FROM %s WHERE (%s)%s", head, trial->from,
                     conditions.count ? text_list_join(arena, conditions, ") AND (") : "1 = 1",
                     trial->around ? ")" : ""));
    const Query *query = bind_source(schema, source, &(Error){0});
    RelList rels = query ? rel_operators(arena, query->root) : (RelList){0};
    Rel **project = LIST_FIND(
        rel, rels,
        (*rel)->kind == REL_PROJECT &&
            LIST_ANY(expr, (*rel)->exprs,
                     (*expr)->source == source && (*expr)->span.start == (int)strlen(head)));
    return project ? *project : NULL;
}

static bool binds(const Trial *trial, const char *column, const char *condition) {
    g_autoptr(Arena) arena = arena_new();
    return bind_trial(trial, schema_new(arena, trial->sketch->catalog),
                      (TextList){&column, column != NULL},
                      (TextList){&condition, condition != NULL});
}

/* With as much of the surroundings as is modelled. False if not even the block's tables are. */
static bool start_trial(Trial *trial, const SketchBlock *block) {
    const Sketch *sketch = trial->sketch;
    const SketchBlock *outer = block->bracket ? sketch_block_at(sketch, block->bracket) : NULL;
    trial->from = tables_of(sketch, block);
    if (outer && outer->tables.count > 0 && outer->kind != BLOCK_INSERT &&
        outer->kind != BLOCK_MERGE && !sketch_is_table(sketch, block)) {
        trial->with = ctes_of(sketch, block, outer);
        trial->around = arena_printf(trial->arena, "%s%s%s", tables_of(sketch, outer),
                                     sketch->trigger_rows ? ", " : "", sketch->trigger_rows ?: "");
        if (trial->with && binds(trial, NULL, NULL))
            return true;
    }
    trial->with = ctes_of(sketch, block, NULL);
    trial->around = sketch->trigger_rows;
    return trial->with && binds(trial, NULL, NULL);
}

/* SQLite may take such a name for the item, which the trial does not have. */
static bool may_read_item(const Sketch *sketch, const SketchBlock *block, Passage passage) {
    return dialect_has(sketch->catalog->dialect, ALIASES_IN_WHERE) &&
           block_mentions_alias(sketch, block, passage);
}

static void add_conjuncts(const Trial *trial, const SketchBlock *block, Passage condition,
                          TextList *conjuncts) {
    const Sketch *sketch = trial->sketch;
    while (token_is(condition.first, "(") &&
           sketch_after(sketch, condition.first) == condition.end &&
           !sketch_holds_query(sketch, condition.first))
        condition = sketch_inside(sketch, condition.first);
    PassageList parts = {0};
    int open = 0; /* the BETWEENs and CASEs that have not ended */
    const Token *first = condition.first;
    for (const Token *token = first; token < condition.end; token = sketch_after(sketch, token)) {
        if (token_is(sketch_before(sketch, token), "."))
            continue;
        if (token_is_keyword_in(token, "or xor") ||
            (token_is(token, "||") && dialect_has(sketch->catalog->dialect, C_LOGIC_OPERATORS)))
            return;
        /* An `end` may be a column, so nothing after a CASE is split. */
        open += token_is(token, "CASE") ? sketch->tokens.count : token_is(token, "BETWEEN");
        if (token_is(token, "AND") && open == 0) {
            LIST_PUSH(trial->arena, &parts, (Passage){first, token});
            first = token + 1;
        }
        open -= token_is(token, "AND") && open > 0;
    }
    LIST_PUSH(trial->arena, &parts, (Passage){first, condition.end});
    LIST_FOREACH (part, parts)
        if (!may_read_item(sketch, block, *part) && binds(trial, NULL, sketch_text(sketch, *part)))
            LIST_PUSH(trial->arena, conjuncts, sketch_text(sketch, *part));
}

/*
 * Keys. An Agreement takes in only texts that are identical and only keys with no NULL. A table's
 * key asks for less: values that its own collation calls equal, and that are not NULL here.
 */

typedef struct {
    Agreement agreement;
    ExprList equal;   /* columns on which the rows agree under their own collation */
    ExprList present; /* and those that are not NULL */
} Likeness;

static bool has_column(ExprList columns, const Rel *source, int index) {
    return LIST_ANY(column, columns, (*column)->origin == source && (*column)->column == index);
}

static bool is_pinned(const Likeness *likeness, const Rel *rel, const Expr *test, Expr *value) {
    return agreement_covers(&likeness->agreement, rel, value) ||
           (value->kind == EXPR_COLUMN && test->compares_by == expr_collation(value) &&
            has_column(likeness->equal, value->origin, value->column));
}

static void use_condition(Likeness *likeness, const Rel *rel, Expr *condition, const Rel *target) {
    Arena *arena = likeness->agreement.arena;
    ExprList conjuncts = {0};
    expr_conjuncts(arena, condition, &conjuncts);
    LIST_FOREACH (conjunct, conjuncts) {
        const Expr *test = *conjunct;
        for (int side = 0; test->kind == EXPR_COMPARE && test->op == COMPARE_EQUAL && side < 2;
             side++) {
            Expr *column = test->args.items[side];
            if (column->kind == EXPR_COLUMN && rel_has_source(target, column->origin) &&
                collation_of_equality(test->compares_by) == expr_collation(column) &&
                !has_column(likeness->present, column->origin, column->column) &&
                is_pinned(likeness, rel, test, test->args.items[!side])) {
                LIST_PUSH(arena, &likeness->equal, column);
                LIST_PUSH(arena, &likeness->present, column);
            }
        }
    }
}

static bool is_whole_column(const Rel *scan, const Expr *part) {
    return part->kind == EXPR_COLUMN &&
           expr_collation(part) == expr_collation(scan->columns.items[part->column]);
}

static bool has_like_key(const Likeness *likeness, const Rel *scan) {
    return LIST_ANY(key, scan->table->keys,
                    key->columns.count > 0 &&
                        LIST_ALL(part, key->parts, is_whole_column(scan, *part)) &&
                        LIST_ALL(index, key->columns,
                                 has_column(likeness->present, scan, *index) ||
                                     (scan->table->columns.items[*index].not_null &&
                                      (has_column(likeness->equal, scan, *index) ||
                                       has_column(likeness->agreement.columns, scan, *index)))));
}

static void use_keys(Likeness *likeness, const Rel *whole, const Rel *rel) {
    Agreement *agreement = &likeness->agreement;
    bool is_left = rel->kind == REL_JOIN && rel->join == JOIN_LEFT;
    if (rel->kind == REL_SCAN && !LIST_HAS(agreement->sources, rel) && has_like_key(likeness, rel))
        LIST_PUSH(agreement->arena, &agreement->sources, (Rel *)rel);
    if (rel->kind == REL_FILTER || (rel->kind == REL_JOIN && rel->join == JOIN_INNER))
        use_condition(likeness, whole, rel->condition, rel);
    else if (!is_left)
        return;
    use_keys(likeness, whole, rel->input);
    /* Both rows must have the same partners to choose from. */
    if (is_left && !LIST_ALL(source, rel->input->sources, LIST_HAS(agreement->sources, *source)))
        return;
    if (is_left)
        use_condition(likeness, whole, rel->condition, rel->right);
    if (rel->right && !rel->lateral)
        use_keys(likeness, whole, rel->right);
}

/* True if they must be one row. */
static bool extend(Likeness *likeness, const Rel *rel) {
    for (;;) {
        int facts = likeness->equal.count + likeness->agreement.sources.count;
        if (agreement_extend(&likeness->agreement, rel))
            return true;
        use_keys(likeness, rel, rel);
        if (facts == likeness->equal.count + likeness->agreement.sources.count)
            return false;
    }
}

/* With no columns to read, only being one row will do. */
static bool follows(const TiedRows *tied, PassageList read) {
    const Sketch *sketch = tied->sketch;
    const SketchBlock *block = tied->block;
    g_autoptr(Arena) arena = arena_new();
    Trial trial = {sketch, arena};
    if (sketch->has_variables || may_read_item(sketch, block, block->sections[SECTION_FROM]) ||
        !start_trial(&trial, block))
        return false;
    TextList columns = {0}, conditions = {0};
    if (tied->same_row)
        LIST_PUSH(arena, &columns, tied->same_row);
    LIST_FOREACH (key, tied->keys)
        if (sketch_column(sketch, *key) && !token_is(key->end - 1, "*") &&
            binds(&trial, sketch_text(sketch, *key), NULL))
            LIST_PUSH(arena, &columns, sketch_text(sketch, *key));
    int key_count = columns.count;
    bool reads =
        read.count > 0 && LIST_ALL(column, read, binds(&trial, sketch_text(sketch, *column), NULL));
    for (int i = 0; reads && i < read.count; i++)
        LIST_PUSH(arena, &columns, sketch_text(sketch, read.items[i]));
    if (block_has(block, SECTION_WHERE))
        add_conjuncts(&trial, block, block->sections[SECTION_WHERE], &conditions);

    Schema *schema = schema_new(arena, sketch->catalog);
    const Rel *project = bind_trial(&trial, schema, columns, conditions);
    if (!project || !schema_close(schema, &(Error){0}))
        return false;
    Likeness likeness = {{arena}};
    for (int i = 0; i < key_count; i++) {
        Expr *key = project->exprs.items[i];
        if (key->kind != EXPR_COLUMN || key->type.caseless)
            continue;
        if (!type_has_respellings(&key->type))
            agreement_add(&likeness.agreement, key);
        LIST_PUSH(arena, &likeness.equal, key);
        if (i == 0 && tied->same_row)
            LIST_PUSH(arena, &likeness.agreement.sources, (Rel *)key->origin);
    }
    ExprList values = {project->exprs.items + key_count, project->exprs.count - key_count};
    return extend(&likeness, project->input) ||
           (reads &&
            LIST_ALL(value, values, agreement_covers(&likeness.agreement, project->input, *value)));
}

bool tied_rows_are_one(const TiedRows *tied) {
    return tied->block->tables.count == 0 || follows(tied, (PassageList){0});
}

bool tied_rows_agree(const TiedRows *tied, PassageList values) {
    PassageList read = {0};
    LIST_FOREACH (value, values)
        block_columns_read(tied->sketch, tied->block, *value, &read);
    return read.count == 0 || tied->block->tables.count == 0 || follows(tied, read);
}
