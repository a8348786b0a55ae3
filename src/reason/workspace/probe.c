#include "reason/workspace/probe.h"

#include "base/random.h"
#include "engine/staging/stage_text.h"
#include "reason/datagen/literals.h"
#include "reason/workspace/mentions.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"
#include "sql/value/opaque.h"

enum {
    SAMPLES = 4, /* of a type, or of a pattern */
    MOST_PATTERNS = 8,
    MOST_LABELS = 60,
    MOST_TRIES = 400, /* for one CHECK; each is a round trip */
    MOST_TUPLES = 24, /* the solver meets each as a case of its own */
    LONGEST_FILLER = 200,
};

enum { CASTS_TO_ANY_TYPE = POSTGRES };

typedef struct {
    Arena *arena;
    Schema *schema;
    WholeSchema *whole;
    ValueList constants;
    Deadline deadline;
    Settings settings;
} Prober;

static void start_over(const Prober *prober) {
    whole_load(prober->whole, "", prober->settings, prober->deadline, &(Error){0});
}

/* NULL if it fails. */
static const Value *select_value(const Prober *prober, const char *sql) {
    Result result = {0};
    sql = sql_with_clock(prober->arena, prober->schema->dialect, sql,
                         staged_clock(prober->arena, prober->schema->dialect, prober->settings));
    return whole_run(prober->whole, sql, 0, prober->deadline, prober->arena, &result,
                     &(Error){0}) == ENGINE_DONE &&
                   result.rows.count == 1
               ? result.rows.items[0]
               : NULL;
}

static const char *type_name_of(const Prober *prober, const Column *column) {
    const AstType *syntax = &column->definition->syntax.type;
    if (!syntax->name)
        return column->type_name ?: "text";
    return strstr(syntax->name, "serial")
               ? "bigint"
               : print_span(prober->arena, prober->schema->catalog->source, syntax->span);
}

static const char *typed_literal(const Prober *prober, const Column *column, Value value) {
    g_autoptr(GString) literal = g_string_new(NULL);
    type_write_literal(literal, &column->type, value, prober->schema->dialect);
    return dialect_has(prober->schema->dialect, CASTS_TO_ANY_TYPE)
               ? arena_printf(prober->arena, "CAST(%s AS %s)", literal->str,
                              type_name_of(prober, column))
               : arena_strdup(prober->arena, literal->str);
}

static void add_value(Arena *arena, ValueList *values, const Type *type, Value value) {
    Value adopted = {0};
    if (type_adopt(arena, type, value, &adopted) &&
        !LIST_ANY(known, *values, value_identical(*known, adopted)))
        LIST_PUSH(arena, values, adopted);
}

static ValueList samples_of(Arena *arena, const Type *type, ValueList constants) {
    ValueList values = {0};
    Value sample = {0};
    for (int n = 0; n < MAX(SAMPLES, type->labels.count) && type_sample(arena, type, n, &sample);
         n++)
        add_value(arena, &values, type, sample);
    LIST_FOREACH (constant, constants)
        add_value(arena, &values, type, *constant);
    return values;
}

/* Types */

static TextList candidates_for(const Prober *prober, const Column *column, ValueList constants) {
    Arena *arena = prober->arena;
    const char *name = column->definition->syntax.type.name ?: type_name_of(prober, column);
    TextList texts = {0};
    if (g_str_has_suffix(name, "]")) {
        Type element = catalog_element_type(arena, prober->schema->catalog, name);
        ValueList alike = {0};
        LIST_FOREACH (constant, constants)
            if (value_is_number(*constant) == type_is_number(element.kind))
                LIST_PUSH(arena, &alike, *constant);
        texts = array_literals(arena, samples_of(arena, &element, alike));
    } else if (strstr(name, "json") && !strstr(name, "path")) {
        return json_documents(arena, constants);
    } else if (!column->type.suffix || strstr(name, "range") || strstr(name, "interval")) {
        texts = assorted_literals(arena, column->definition->syntax.type.size);
    }
    ValueList samples = samples_of(arena, &column->type, (ValueList){0});
    LIST_APPEND(arena, &samples, constants);
    LIST_FOREACH (sample, samples)
        if (sample->kind == VALUE_TEXT)
            LIST_PUSH(arena, &texts, sample->bytes);
    TextList related = related_literals(arena, constants);
    LIST_APPEND(arena, &texts, related);
    return texts;
}

/* As the engine shows it; NULL if it is no value of the type. */
static const char *canonical(const Prober *prober, const Column *column, const char *text) {
    if (!dialect_has(prober->schema->dialect, CASTS_TO_ANY_TYPE))
        return text;
    const Value *shown =
        select_value(prober, arena_printf(prober->arena, "SELECT format('%%s', %s)",
                                          typed_literal(prober, column, value_text(text))));
    return shown && shown->kind == VALUE_TEXT ? shown->bytes : NULL;
}

static void learn_type(const Prober *prober, Column *column, ValueList constants) {
    bool can_ask = dialect_has(prober->schema->dialect, CASTS_TO_ANY_TYPE);
    if (column->type.kind != TYPE_OPAQUE || opaque_is_uuid(&column->type) ||
        column->type.labels.count > 0 ||
        (!can_ask && g_strcmp0(column->definition->syntax.type.name, "json") != 0))
        return;
    TextList candidates = candidates_for(prober, column, constants), labels = {0};
    LIST_FOREACH (candidate, candidates) {
        const char *label =
            labels.count < MOST_LABELS ? canonical(prober, column, *candidate) : NULL;
        if (label)
            text_list_add(prober->arena, &labels, label);
    }
    if (labels.count == 0)
        return;
    column->type.labels = labels;
    column->type.prefix = column->type.prefix ?: labels.items[0];
}

/* CHECKs */

static void add_texts(Arena *arena, ValueList *values, const Type *type, TextList texts) {
    LIST_FOREACH (text, texts)
        add_value(arena, values, type, value_text(*text));
}

/* Any text in a CHECK may be a pattern, and any number a length or a bound. */
static ValueList values_for(const Prober *prober, const Column *column, ValueList own) {
    static const char *const SHAPES[] = {"a@example.com",
                                         "b@example.com",
                                         "https://example.com/a",
                                         "A",
                                         "AB",
                                         "ABC",
                                         "1",
                                         "12345",
                                         "0",
                                         "10",
                                         "100",
                                         "-1",
                                         "{}",
                                         "[]",
                                         "2000-01-01",
                                         "1950-01-01",
                                         "2999-01-01",
                                         "2999-01-02"};
    Arena *arena = prober->arena;
    const Type *type = &column->type;
    ValueList values = {0};
    LIST_FOREACH (constant, prober->constants)
        add_value(arena, &values, type, *constant);
    ValueList samples = samples_of(arena, type, (ValueList){0});
    LIST_FOREACH (sample, samples)
        add_value(arena, &values, type, *sample);
    int patterns = 0;
    LIST_FOREACH (constant, own) {
        if (constant->kind == VALUE_TEXT && type->kind == TYPE_TEXT && patterns++ < MOST_PATTERNS) {
            add_texts(arena, &values, type, regex_samples(arena, constant->bytes, 2 * SAMPLES));
            add_value(arena, &values, type,
                      value_text(g_strdelimit(arena_strdup(arena, constant->bytes), "%_", 'a')));
        }
        add_value(arena, &values, type, *constant);
        for (int side = -1;
             constant->kind == VALUE_INTEGER && constant->integer < INT32_MAX && side <= 1;
             side++) {
            int64_t number = constant->integer + side;
            add_value(arena, &values, type, value_integer(number));
            if (type->kind == TYPE_TEXT && number > 0 && number <= LONGEST_FILLER)
                add_value(arena, &values, type,
                          value_text(arena_take(arena, g_strnfill((gsize)number, 'a'))));
        }
    }
    add_texts(arena, &values, type, (TextList){(const char **)SHAPES, G_N_ELEMENTS(SHAPES)});
    if (!column->not_null)
        LIST_PUSH(arena, &values, value_null());
    return values;
}

typedef struct {
    Table *table;
    RowRule *rule;
    IntList columns; /* those that get values; the others that it reads stay NULL */
    IntList idle;
} Trial;

static bool passes(const Prober *prober, const Trial *trial, const Value *tuple) {
    Arena *arena = prober->arena;
    const Dialect *dialect = prober->schema->dialect;
    TextList items = {0};
    for (int i = 0; i < trial->columns.count + trial->idle.count; i++) {
        bool is_idle = i >= trial->columns.count;
        const Column *column =
            &trial->table->columns.items[is_idle ? trial->idle.items[i - trial->columns.count]
                                                 : trial->columns.items[i]];
        LIST_PUSH(
            arena, &items,
            arena_printf(
                arena, "%s AS %s", typed_literal(prober, column, is_idle ? value_null() : tuple[i]),
                trial->rule->value_name ? "value" : respell_name(arena, dialect, column->name)));
    }
    const Value *verdict = select_value(
        prober,
        arena_printf(arena, "SELECT (%s) IS NOT FALSE FROM (SELECT %s) AS %s",
                     print_span(arena, prober->schema->catalog->source, trial->rule->condition),
                     text_list_join(arena, items, ", "),
                     respell_name(arena, dialect, trial->table->name)));
    return verdict && value_is_true(*verdict);
}

/* One column's values are tried in turn, and several columns' at random. */
static RowList find_tuples(const Prober *prober, const Trial *trial, ValueList own) {
    Arena *arena = prober->arena;
    int width = trial->columns.count;
    ValueList *values = ARENA_ARRAY(arena, ValueList, width);
    for (int i = 0; i < width; i++)
        if (!(values[i] =
                  values_for(prober, &trial->table->columns.items[trial->columns.items[i]], own))
                 .count)
            return (RowList){0};
    Random random = {1};
    RowList tuples = {0};
    for (int n = 0; n < (width == 1 ? MIN(values->count, MOST_TRIES) : MOST_TRIES) &&
                    tuples.count < MOST_TUPLES;
         n++) {
        Value *tuple = ARENA_ARRAY(arena, Value, width);
        for (int i = 0; i < width; i++)
            tuple[i] =
                values[i].items[width == 1
                                    ? n
                                    : random_below(&random, MIN(values[i].count, SAMPLES + n / 4))];
        if (passes(prober, trial, tuple))
            LIST_PUSH(arena, &tuples, tuple);
    }
    return tuples;
}

/* A row that loads at any time is better than one that needs a certain clock. */
static RowList keep_timeless(const Prober *prober, const Trial *trial, RowList tuples) {
    RowList timeless = {0};
    LIST_APPEND(prober->arena, &timeless, tuples);
    SettingsList others =
        settings_unlike(prober->arena, prober->schema->dialect, prober->settings, SETTING_CLOCK);
    LIST_FOREACH (settings, others) {
        Prober then = *prober;
        then.settings = *settings;
        start_over(&then);
        LIST_REMOVE_IF(tuple, &timeless, !passes(&then, trial, *tuple));
    }
    start_over(prober);
    return timeless.count > 0 ? timeless : tuples;
}

static void learn_check(const Prober *prober, Table *table, RowRule *rule) {
    const Catalog *catalog = prober->schema->catalog;
    Mentions mentions = mentions_of(prober->arena, catalog, catalog->source, rule->condition);
    ValueList constants = {0};
    LIST_APPEND(prober->arena, &constants, mentions.constants);
    LIST_APPEND(prober->arena, &constants, prober->constants);
    Trial trial = {table, rule};
    LIST_FOREACH (column, table->columns) {
        if (rule->value_name ? strcmp(column->name, rule->value_name) != 0
                             : !catalog_mentions(catalog, rule->condition, column->name))
            continue;
        if (!span_is_empty(column->definition->syntax.generated))
            return;
        bool gets_values = column->not_null || column_matters(column);
        LIST_PUSH(prober->arena, gets_values ? &trial.columns : &trial.idle,
                  (int)(column - table->columns.items));
        if (gets_values)
            learn_type(prober, column, constants);
    }
    RowList tuples =
        trial.columns.count > 0 ? find_tuples(prober, &trial, mentions.constants) : (RowList){0};
    if (mentions.clock)
        tuples = keep_timeless(prober, &trial, tuples);
    if (tuples.count > 0)
        rule_admit(prober->schema, table, rule, trial.columns, tuples);
}

/* A type with one known value could not be a key, and ranges that all overlap could not be one. */
static bool needs_more_values(const Schema *schema, const Table *table, const Column *column) {
    if (column->is_loose || column->type.structure || !(column->not_null || column_matters(column)))
        return column->is_loose;
    return !column->type.prefix || (!column->type.suffix && column->constrained) ||
           LIST_ANY(rule, table->rules,
                    rule->stands_in && rule->key &&
                        catalog_mentions(schema->catalog, rule->span, column->name));
}

void probe_values(Schema *schema, WholeSchema *whole, ValueList constants, Deadline deadline) {
    Prober prober = {schema->arena, schema,   whole,
                     constants,     deadline, settings_usual(schema->settings)};
    start_over(&prober);
    LIST_FOREACH (table, schema->used) {
        LIST_FOREACH (rule, (*table)->rules)
            if (!span_is_empty(rule->condition))
                learn_check(&prober, *table, rule);
        LIST_FOREACH (column, (*table)->columns) {
            if (needs_more_values(schema, *table, column))
                learn_type(&prober, column, constants);
        }
    }
    schema_hold(schema, schema->held);
}
