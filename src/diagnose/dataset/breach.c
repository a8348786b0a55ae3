/* Each test is a query for a row that breaks the declaration. */
#include "diagnose/dataset/breach.h"

#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

typedef DeclarationState Test(const BreachSearch *search, const char *sql, const Column *column);

static DeclarationState ask_once(const BreachSearch *search, Test *test, const char *sql,
                                 const Column *column) {
    DataSet *data = search->data;
    data->answers = data->answers ?: arena_new_table(data->arena, g_str_hash, g_str_equal);
    DeclarationState *state = g_hash_table_lookup(data->answers, sql);
    if (!state) {
        state = ARENA_MAKE(data->arena, DeclarationState, test(search, sql, column));
        g_hash_table_insert(data->answers, arena_strdup(data->arena, sql), state);
    }
    return *state;
}

/* On the stored rows. With a column, only a row whose value is not of its type counts. */
static DeclarationState test_storage(const BreachSearch *search, const char *sql,
                                     const Column *column) {
    Sandbox *sandbox = &search->data->sandbox;
    g_autoptr(Arena) scratch = arena_new();
    sandbox_limit(sandbox, TRUST_QUERY, search->deadline, RUN_USUAL_MEBIBYTES);
    Cursor cursor = cursor_open(sandbox, sql, -1, NULL);
    bool broken = false;
    while (!broken && cursor_step(&cursor)) {
        Result one = {.width = 1};
        cursor_read_row(&cursor, &(Collector){scratch, &one, .is_unbounded = true});
        broken = !column || !store_adopt(search->data, scratch, column, one.rows.items[0]);
        arena_clear(scratch);
    }
    bool failed = cursor.failed;
    cursor_close(&cursor);
    sandbox_unlimit(sandbox);
    return broken ? DECLARATION_BROKEN : failed ? DECLARATION_UNTESTED : DECLARATION_KEPT;
}

/* In the dialect of the schema, whose expressions and collations it may use. */
static DeclarationState test_query(const BreachSearch *search, const char *sql,
                                   G_GNUC_UNUSED const Column *column) {
    g_autoptr(Arena) scratch = arena_new();
    Run run = data_run(search->data, scratch, sql, (RunLimits){search->deadline, .rows = 1});
    return !run_has_result(&run)       ? DECLARATION_UNTESTED
           : run.result.rows.count > 0 ? DECLARATION_BROKEN
                                       : DECLARATION_KEPT;
}

static const char *quoted(const BreachSearch *search, const char *name, const Dialect *dialect) {
    g_autoptr(GString) text = g_string_new(NULL);
    print_name(text, name, dialect);
    return arena_strdup(search->arena, text->str);
}

static const char *stored(const BreachSearch *search, const char *name) {
    return quoted(search, name, dialect_get(SQLITE));
}

static const char *storage_of(const BreachSearch *search, const Table *table) {
    return stored(search, store_name_of(search->arena, table));
}

static const char *name_of(const BreachSearch *search, const Table *table) {
    return store_sql_name(search->arena, search->data, table);
}

static const char *text_of(const BreachSearch *search, Span span) {
    return print_span(search->arena, search->schema->catalog->source, span);
}

static bool is_embedded(const BreachSearch *search) {
    return dialect_has(search->data->dialect, IS_EMBEDDED);
}

DeclarationState breach_of_type(const BreachSearch *search, const Table *table,
                                const Column *column) {
    const char *sql = arena_printf(search->arena, "SELECT %s FROM %s", stored(search, column->name),
                                   storage_of(search, table));
    return ask_once(search, test_storage, sql, column);
}

/* A foreign dialect's storage takes no such row. */
DeclarationState breach_of_not_null(const BreachSearch *search, const Table *table,
                                    const char *column) {
    const char *sql = arena_printf(search->arena, "SELECT 1 FROM %s WHERE %s IS NULL",
                                   storage_of(search, table), stored(search, column));
    return is_embedded(search) ? ask_once(search, test_storage, sql, NULL) : DECLARATION_KEPT;
}

static const Column *column_of(const BreachSearch *search, const Table *table, Name name) {
    int index = name.text ? table_find_column(search->schema, table, name.text) : -1;
    return index < 0 ? NULL : &table->columns.items[index];
}

static bool is_loose_text(const Column *column) {
    return column && column->type.kind == TYPE_TEXT &&
           collation_of_equality(column->type.collation) != COLLATION_BINARY;
}

/* Nor does it take two rows that agree, byte for byte, on a key of plain columns. */
static bool storage_enforces(const BreachSearch *search, const Table *table,
                             const AstConstraint *key) {
    LIST_FOREACH (part, key->parts) {
        const Column *column = column_of(search, table, part->column);
        if (!column || part->prefix > 0 || part->collation.text || is_loose_text(column))
            return false;
    }
    return !is_embedded(search) && span_is_empty(key->condition) && !key->nulls_collide;
}

static const char *key_part_text(const BreachSearch *search, const Table *table,
                                 const AstKeyPart *part) {
    const char *text = part->column.text ? quoted(search, part->column.text, search->data->dialect)
                                         : text_of(search, part->expression);
    if (part->prefix > 0)
        return arena_printf(search->arena, "left(%s, %d)", text, part->prefix);
    /* A database that comes with a schema may have another collation than that declares. */
    const Column *column = column_of(search, table, part->column);
    Name collation = part->collation.text || !column ? part->collation
                                                     : column->definition->syntax.text.collation;
    return collation.text && is_embedded(search)
               ? arena_printf(search->arena, "%s COLLATE %s", text, collation.text)
               : text;
}

static DeclarationState test_key(const BreachSearch *search, const Table *table,
                                 const AstConstraint *key) {
    if (storage_enforces(search, table, key))
        return DECLARATION_KEPT;
    TextList parts = {0};
    g_autoptr(GString) condition = g_string_new(NULL);
    g_string_printf(condition, "(%s)",
                    span_is_empty(key->condition) ? "1 = 1" : text_of(search, key->condition));
    LIST_FOREACH (part, key->parts) {
        const char *text = key_part_text(search, table, part);
        LIST_PUSH(search->arena, &parts, text);
        if (!key->nulls_collide)
            g_string_append_printf(condition, " AND (%s) IS NOT NULL", text);
    }
    const char *sql = arena_printf(
        search->arena, "SELECT 1 FROM %s WHERE %s GROUP BY %s HAVING count(*) > 1",
        name_of(search, table), condition->str, text_list_join(search->arena, parts, ", "));
    return ask_once(search, test_query, sql, NULL);
}

static DeclarationState test_check(const BreachSearch *search, const Table *table,
                                   const AstConstraint *check) {
    const char *rows = name_of(search, table);
    /* The CHECK of a domain calls its column VALUE. */
    if (check->parts.count > 0)
        rows = arena_printf(search->arena, "(SELECT %s AS value FROM %s) AS d",
                            key_part_text(search, table, check->parts.items), rows);
    const char *sql = arena_printf(search->arena, "SELECT 1 FROM %s WHERE NOT %s", rows,
                                   text_of(search, check->condition));
    return ask_once(search, test_query, sql, NULL);
}

static const char *parent_column(const Table *parent, const AstConstraint *key, int index) {
    if (key->parent_columns.count > 0)
        return index < key->parent_columns.count ? key->parent_columns.items[index].text : NULL;
    const AstConstraint *primary =
        LIST_FIND(own, parent->definition->constraints, own->kind == CONSTRAINT_PRIMARY_KEY);
    return primary && index < primary->parts.count ? primary->parts.items[index].column.text : NULL;
}

/* One that does not match its parent is not relied on anyway. */
static DeclarationState test_reference(const BreachSearch *search, const Table *table,
                                       const AstConstraint *key) {
    const Table *parent =
        schema_find_table(search->schema, key->parent_qualifier.text, key->parent.text);
    bool is_served = search->data->is_served;
    const Dialect *dialect = is_served ? search->data->dialect : dialect_get(SQLITE);
    const char *(*name)(const BreachSearch *, const Table *) = is_served ? name_of : storage_of;
    TextList matches = {0};
    TextList given = {0};
    const char *target = NULL;
    for (int i = 0; i < key->parts.count; i++) {
        const char *own = key->parts.items[i].column.text;
        if (!parent || !own || !(target = parent_column(parent, key, i)))
            return DECLARATION_KEPT;
        own = quoted(search, own, dialect);
        target = quoted(search, target, dialect);
        /* The plus leaves it to the parent's column to say how they compare. */
        LIST_PUSH(
            search->arena, &matches,
            arena_printf(search->arena, is_served ? "p.%s = c.%s" : "p.%s = +c.%s", target, own));
        LIST_PUSH(search->arena, &given, arena_printf(search->arena, "c.%s IS NOT NULL", own));
    }
    const char *sql = arena_printf(
        search->arena, "SELECT 1 FROM %s c LEFT JOIN %s p ON %s WHERE p.%s IS NULL AND (%s)",
        name(search, table), name(search, parent), text_list_join(search->arena, matches, " AND "),
        target, text_list_join(search->arena, given, key->match_full ? " OR " : " AND "));
    if (is_served)
        return ask_once(search, test_query, sql, NULL);
    DeclarationState state = ask_once(search, test_storage, sql, NULL);
    /* Storage compares bytes, where the dialect may find a parent in another case. */
    bool is_loose =
        !is_embedded(search) &&
        LIST_ANY(part, key->parts, is_loose_text(column_of(search, table, part->column)));
    return state == DECLARATION_BROKEN && is_loose ? DECLARATION_UNTESTED : state;
}

DeclarationState breach_of_constraint(const BreachSearch *search, const Table *table,
                                      const AstConstraint *constraint) {
    /* A server enforces its rules, but for the foreign keys that loading may switch off. */
    const DataSet *data = search->data;
    if (data->is_served && (constraint->kind != CONSTRAINT_FOREIGN_KEY ||
                            (data->live && dialect_has(data->dialect, POSTGRES))))
        return DECLARATION_KEPT;
    if (constraint->kind == CONSTRAINT_CHECK)
        return test_check(search, table, constraint);
    if (constraint->parts.count == 0)
        return DECLARATION_KEPT;
    if (constraint->kind == CONSTRAINT_FOREIGN_KEY)
        return test_reference(search, table, constraint);
    return constraint->kind <= CONSTRAINT_UNIQUE ? test_key(search, table, constraint)
                                                 : DECLARATION_KEPT;
}
