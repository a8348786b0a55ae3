#include "sql/evaluator/script.h"

#include "sql/plan/write.h"
#include "sql/syntax/lexer.h"

#include <inttypes.h>

#include "sql/evaluator/breach.h"
#include "sql/evaluator/validity.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

/* Up to this many columns, a table is written whole even if some hold only NULL. */
enum { NARROW_TABLE = 6 };

/* Elsewhere a row that brings its own key moves the counter past that. */
enum { SEQUENCES_IGNORE_ROWS = POSTGRES };

/* NULL if none is known. */
static Value idle_value(Arena *arena, const Column *column, int row) {
    Value value = column->definition->filler;
    if (value_is_null(value) && !type_sample(arena, &column->type, row, &value))
        type_sample(arena, &column->type, 0, &value);
    return value;
}

void database_fill_idle(Arena *arena, Database *database) {
    LIST_FOREACH (table, database->schema->used) {
        RowList rows = database_rows(database, *table);
        for (int c = 0; c < (*table)->columns.count; c++) {
            const Column *column = &(*table)->columns.items[c];
            for (int r = 0; column->not_null && !column_matters(column) && r < rows.count; r++)
                rows.items[r][c] = idle_value(arena, column, r);
        }
    }
}

IntList database_listed_columns(Arena *arena, const Database *database, const Table *table) {
    IntList listed = {0};
    for (int c = 0; c < table->columns.count; c++) {
        const Column *column = &table->columns.items[c];
        bool needed = table->columns.count <= NARROW_TABLE || column->queried ||
                      column->definition->syntax.has_default || (c == 0 && !column->generated);
        needed = needed || LIST_ANY(row, database->tables[table->slot], !value_is_null((*row)[c]));
        /* With no known value, the engine's default is the only way to meet NOT NULL. */
        bool only_default =
            column->not_null && column->type.kind == TYPE_OPAQUE && !column->type.prefix;
        if (needed && !only_default && span_is_empty(column->definition->syntax.generated))
            LIST_PUSH(arena, &listed, c);
    }
    return listed;
}

static const char *full_name(Arena *arena, const Dialect *dialect, const char *qualifier,
                             const char *name) {
    g_autoptr(GString) out = g_string_new(NULL);
    if (qualifier) {
        print_name(out, qualifier, dialect);
        g_string_append_c(out, '.');
    }
    print_name(out, name, dialect);
    return arena_strdup(arena, out->str);
}

const char *table_sql_name(Arena *arena, const Schema *schema, const Table *table) {
    return full_name(arena, schema->dialect, table->definition->qualifier, table->name);
}

static const char *write_insert(Arena *arena, const Database *database, const Table *table,
                                IntList rows, bool qualified) {
    const Dialect *dialect = database->schema->dialect;
    IntList listed = database_listed_columns(arena, database, table);
    g_autoptr(GString) out = g_string_new("INSERT INTO ");
    g_string_append(out, full_name(arena, dialect, qualified ? table->definition->qualifier : NULL,
                                   table->name));
    bool overrides = false;
    for (int i = 0; i < listed.count; i++) {
        const Column *column = &table->columns.items[listed.items[i]];
        g_string_append(out, i == 0 ? " (" : ", ");
        print_name(out, column->name, dialect);
        overrides = overrides || column->definition->syntax.identity_always;
    }
    g_string_append(out, overrides ? ") OVERRIDING SYSTEM VALUE VALUES " : ") VALUES ");
    for (int r = 0; r < rows.count; r++) {
        const Value *row = database_rows(database, table).items[rows.items[r]];
        for (int i = 0; i < listed.count; i++) {
            g_string_append(out, i > 0 ? ", " : r > 0 ? ", (" : "(");
            int column = listed.items[i];
            type_write_literal(out, &table->columns.items[column].type, row[column], dialect);
        }
        g_string_append_c(out, ')');
    }
    return arena_strdup(arena, out->str);
}

typedef struct {
    Evaluator *evaluator;
    Arena *arena;
    const Database *database;
    bool **written; /* by slot and row */
} Ordering;

static bool parents_written(const Ordering *ordering, const Table *table, int index) {
    const Value *row = database_rows(ordering->database, table).items[index];
    LIST_FOREACH (key, table->foreign_keys) {
        int parent =
            row_parent(ordering->evaluator, ordering->arena, ordering->database, table, row, key);
        bool is_itself = key->parent == table && parent == index;
        if (parent >= 0 && !is_itself && !ordering->written[key->parent->slot][parent])
            return false;
    }
    return true;
}

/* Takes the table's rows that can go in now; with `force`, all that are left. */
static IntList take_ready_rows(const Ordering *ordering, const Table *table, bool force) {
    IntList ready = {0};
    bool *written = ordering->written[table->slot];
    for (int before = -1; before != ready.count;) {
        before = ready.count;
        for (int r = 0; r < database_rows(ordering->database, table).count; r++) {
            if (!written[r] && (force || parents_written(ordering, table, r))) {
                written[r] = true;
                LIST_PUSH(ordering->arena, &ready, r);
            }
        }
    }
    return ready;
}

/* The rows of the table that wait only for each other, which one statement can hold. */
static IntList take_ring(const Ordering *ordering, const Table *table) {
    bool *written = ordering->written[table->slot];
    IntList ring = take_ready_rows(ordering, table, true);
    for (int before = -1; before != ring.count;) {
        before = ring.count;
        LIST_FOREACH (r, ring)
            written[*r] = parents_written(ordering, table, *r);
        LIST_REMOVE_IF(r, &ring, !written[*r]);
    }
    return ring;
}

static void visit_parents_first(Arena *arena, Table *table, bool *visited, TableList *order) {
    if (visited[table->slot])
        return;
    visited[table->slot] = true;
    LIST_FOREACH (key, table->foreign_keys)
        visit_parents_first(arena, key->parent, visited, order);
    LIST_PUSH(arena, order, table);
}

TableList schema_parents_first(Arena *arena, const Schema *schema) {
    TableList order = {0};
    bool *visited = ARENA_ARRAY(arena, bool, schema->used.count);
    LIST_FOREACH (table, schema->tables)
        if ((*table)->slot >= 0)
            visit_parents_first(arena, *table, visited, &order);
    return order;
}

Inserts database_inserts(Evaluator *evaluator, Arena *arena, const Database *database,
                         bool qualified) {
    TableList tables = schema_parents_first(arena, database->schema);
    Ordering ordering = {.evaluator = evaluator,
                         .arena = arena,
                         .database = database,
                         .written = ARENA_ARRAY(arena, bool *, database->schema->used.count)};
    LIST_FOREACH (table, tables)
        ordering.written[(*table)->slot] =
            ARENA_ARRAY(arena, bool, database_rows(database, *table).count);
    Inserts inserts = {0};
    bool takes_rings = false;
    for (int left = database_size(database); left > 0;) {
        int left_before = left;
        LIST_FOREACH (table, tables) {
            IntList rows = takes_rings && !inserts.has_cycle
                               ? take_ring(&ordering, *table)
                               : take_ready_rows(&ordering, *table, inserts.has_cycle);
            if (rows.count > 0)
                LIST_PUSH(arena, &inserts.statements,
                          write_insert(arena, database, *table, rows, qualified));
            left -= rows.count;
        }
        if (left == left_before && !takes_rings &&
            !dialect_has(database->schema->dialect, CHECKS_REFERENCES_BY_ROW))
            takes_rings = true;
        else
            inserts.has_cycle = inserts.has_cycle || left == left_before;
    }
    return inserts;
}

TextList schema_refreshes(Arena *arena, const Schema *schema) {
    TextList statements = {0};
    LIST_FOREACH (view, schema->views)
        if (view->used && view->syntax->materialized)
            LIST_PUSH(arena, &statements,
                      arena_printf(arena, "REFRESH MATERIALIZED VIEW %s",
                                   full_name(arena, schema->dialect, view->syntax->qualifier.text,
                                             view->syntax->name.text)));
    return statements;
}

TextList schema_sweeps(Arena *arena, const Schema *schema) {
    TextList statements = {0};
    LIST_FOREACH (table, schema->used)
        if ((*table)->definition->ignores_foreign_keys)
            LIST_PUSH(arena, &statements,
                      arena_printf(arena, "DELETE FROM %s", table_sql_name(arena, schema, *table)));
    return statements;
}

const char *table_first_partition(Arena *arena, const Dialect *dialect, const CatalogTable *table) {
    if (!table_awaits_partitions(table))
        return NULL;
    return arena_printf(
        arena, "CREATE TABLE IF NOT EXISTS %s PARTITION OF %s %s",
        full_name(arena, dialect, table->qualifier, arena_printf(arena, "rows_of_%s", table->name)),
        full_name(arena, dialect, table->qualifier, table->name),
        table_partitioning(table)->is_by_hash ? "FOR VALUES WITH (MODULUS 1, REMAINDER 0)"
                                              : "DEFAULT");
}

TextList schema_first_partitions(Arena *arena, const Schema *schema) {
    bool may_write_any = (schema->is_approximate && schema->is_written) ||
                         (schema->has_server &&
                          LIST_ANY(table, schema->used, table_has_trigger((*table)->definition)));
    TextList statements = {0};
    LIST_FOREACH (table, schema->tables)
        if (((*table)->slot >= 0 || may_write_any) && table_awaits_partitions((*table)->definition))
            LIST_PUSH(arena, &statements,
                      table_first_partition(arena, schema->dialect, (*table)->definition));
    return statements;
}

typedef struct {
    TextList before;
    TextList after;
} Lifting;

/* PostgreSQL tests new rows against a rule that old ones may break, so these go in as old ones. */
static void lift(Arena *arena, const Schema *schema, const Table *table, const RowRule *rule,
                 Lifting *lifting) {
    const AstConstraint *syntax = rule->syntax;
    const CatalogTable *definition = table->definition;
    if (syntax->enforcement == NOT_ENFORCED || syntax->partitions_without > 0 ||
        definition->ignores_foreign_keys)
        return;
    const char *alter = arena_printf(arena, "ALTER TABLE %s", table_sql_name(arena, schema, table));
    if (!rule->check) {
        text_list_add(arena, &lifting->before,
                      arena_printf(arena, "%s DISABLE TRIGGER ALL", alter));
        if (!definition->triggers_disabled)
            text_list_add(arena, &lifting->after,
                          arena_printf(arena, "%s ENABLE TRIGGER ALL", alter));
        return;
    }
    text_list_add(arena, &lifting->before,
                  arena_printf(arena, "%s DROP CONSTRAINT %s", alter,
                               full_name(arena, schema->dialect, NULL, syntax->name.text)));
    text_list_add(arena, &lifting->after,
                  arena_printf(arena, "%s ADD %s", alter,
                               print_span(arena, schema->catalog->source, syntax->span)));
}

static Lifting lift_broken_rules(Evaluator *evaluator, Arena *arena, const Database *database) {
    Lifting lifting = {0};
    LIST_FOREACH (table, database->schema->used) {
        LIST_FOREACH (rule, (*table)->rules) {
            if (rule->standing != RULE_LAPSED ||
                !database_breaks(evaluator, arena, database, *table, rule))
                continue;
            /* A table cannot be altered while checks of its rows are put off. */
            if (rule->check && LIST_ANY(key, (*table)->definition->constraints, key->deferrable))
                text_list_add(arena, &lifting.after, "SET CONSTRAINTS ALL IMMEDIATE");
            lift(arena, database->schema, *table, rule, &lifting);
        }
    }
    return lifting;
}

/* An expression for PostgreSQL's sequence behind the column. */
static void write_sequence(GString *out, Arena *arena, const Schema *schema, const Table *table,
                           const Column *column) {
    Span call = column->definition->syntax.default_value;
    TokenList tokens = lex_tolerantly(arena, schema->dialect, schema->catalog->source, call);
    const Token *name = LIST_FIND(token, tokens, token->kind == TOKEN_STRING);
    if (name) {
        g_string_append(out, "CAST(");
        value_write_literal(out, value_text(name->text), schema->dialect);
        g_string_append(out, " AS regclass)");
        return;
    }
    g_string_append(out, "pg_get_serial_sequence(");
    value_write_literal(out, value_text(table_sql_name(arena, schema, table)), schema->dialect);
    g_string_append(out, ", ");
    value_write_literal(out, value_text(column->name), schema->dialect);
    g_string_append_c(out, ')');
}

/* A rollback leaves a sequence where it is, so none is ever moved back. */
TextList database_advances(Arena *arena, const Database *database) {
    const Schema *schema = database->schema;
    TextList statements = {0};
    LIST_FOREACH (table, schema->used) {
        LIST_FOREACH (column, (*table)->columns) {
            int64_t highest = 0;
            LIST_FOREACH (row, database->tables[(*table)->slot])
                if (column->is_drawn && dialect_has(schema->dialect, SEQUENCES_IGNORE_ROWS))
                    highest = MAX(highest, (*row)[column - (*table)->columns.items].integer);
            if (highest == 0)
                continue;
            g_autoptr(GString) sequence = g_string_new(NULL);
            write_sequence(sequence, arena, schema, *table, column);
            LIST_PUSH(arena, &statements,
                      arena_printf(
                          arena, "SELECT setval(s, greatest(nextval(s), %" PRId64 ")) FROM %s AS s",
                          highest, sequence->str));
        }
    }
    return statements;
}

static void append_statements(GString *out, TextList statements) {
    LIST_FOREACH (statement, statements)
        g_string_append_printf(out, "%s;\n", *statement);
}

char *database_script(Evaluator *evaluator, Arena *arena, const Database *database) {
    const Dialect *dialect = database->schema->dialect;
    Inserts inserts = database_inserts(evaluator, arena, database, true);
    Lifting lifting = lift_broken_rules(evaluator, arena, database);
    g_autoptr(GString) out = g_string_new(NULL);
    append_statements(out, schema_first_partitions(arena, database->schema));
    append_statements(out, lifting.before);
    g_string_append(out, inserts.has_cycle ? dialect->suspend_keys : "");
    append_statements(out, inserts.statements);
    g_string_append(out, inserts.has_cycle ? dialect->resume_keys : "");
    append_statements(out, lifting.after);
    append_statements(out, schema_refreshes(arena, database->schema));
    append_statements(out, database_advances(arena, database));
    return arena_strdup(arena, out->str);
}

const char *table_full_name(Arena *arena, const Table *table) {
    const char *qualifier = table->definition->qualifier;
    return qualifier ? arena_printf(arena, "%s.%s", qualifier, table->name) : table->name;
}

Result table_show(Arena *arena, const Schema *schema, const Table *table, RowList rows) {
    Result result = {.names = ARENA_ARRAY(arena, const char *, table->columns.count)};
    LIST_FOREACH (row, rows)
        LIST_PUSH(arena, &result.rows, ARENA_ARRAY(arena, Value, table->columns.count));
    for (int i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (column->definition->syntax.invisible)
            continue;
        bool has_form = schema->dialect->typing != TYPING_AFFINITY &&
                        type_has_own_form(schema->dialect, &column->type);
        for (int r = 0; r < result.rows.count; r++)
            result.rows.items[r][result.width] =
                has_form ? type_show(arena, schema->dialect, &column->type, rows.items[r][i])
                         : rows.items[r][i];
        result.names[result.width++] = column->name;
    }
    return result;
}

static Result with_columns(Arena *arena, const Database *database, const Table *table,
                           IntList columns) {
    Result all = {table->columns.count, ARENA_ARRAY(arena, const char *, table->columns.count),
                  database_rows(database, table)};
    for (int i = 0; i < all.width; i++)
        all.names[i] = table->columns.items[i].name;
    return result_with_columns(arena, &all, columns);
}

Result database_shown(Arena *arena, const Database *database, const Table *table) {
    IntList shown = {0};
    for (int i = 0; i < table->columns.count; i++)
        if (column_matters(&table->columns.items[i]))
            LIST_PUSH(arena, &shown, i);
    return with_columns(arena, database, table,
                        shown.count > 0 ? shown : database_listed_columns(arena, database, table));
}

Result database_listed(Arena *arena, const Database *database, const Table *table) {
    const Dialect *dialect = database->schema->dialect;
    IntList listed = database_listed_columns(arena, database, table);
    Result result = with_columns(arena, database, table, listed);
    LIST_FOREACH (row, result.rows)
        for (int i = 0; dialect->typing != TYPING_AFFINITY && i < listed.count; i++)
            (*row)[i] =
                type_show(arena, dialect, &table->columns.items[listed.items[i]].type, (*row)[i]);
    return result;
}
