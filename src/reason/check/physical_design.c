#include "reason/check/physical_design.h"

#include "engine/staging/stage_text.h"
#include "reason/check/planner.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/print.h"

/* Few, so that the optimiser takes an odd index for lack of a better one. */
enum { MOST_INDEXES = 3, MOST_PARTS = 3, TRIES_FOR_AN_EXPRESSION = 8 };

typedef struct {
    const CheckedQuery *checked;
    const Schema *schema;
    const EngineTraits *traits;
    Arena *arena;
    Random *random;
} Designer;

/* The expression as an index would spell it; NULL unless it reads the table, and nothing else. */
static const char *over_table(const Designer *designer, const Table *table, const AstExpr *expr) {
    const Source *source = designer->checked->query->source;
    TokenList tokens = {0};
    lex(designer->arena, designer->schema->dialect, source, expr->span, &tokens, &(Error){0});
    g_autoptr(GString) out = g_string_new(NULL);
    bool reads_table = false;
    for (const Token *token = tokens.items; token->kind != TOKEN_END; token++) {
        if (token_is(token, "SELECT") || token->kind == TOKEN_PARAMETER)
            return NULL;
        if (token_is(token, ".") || token_is(token + 1, "."))
            continue;
        bool after_qualifier =
            out->len > 0 && token_is(token - 1, ".") && out->str[out->len - 1] != '(';
        if (after_qualifier || (out->len > 0 && token[-1].span.end < token->span.start))
            g_string_append_c(out, ' ');
        g_string_append(out, print_span(designer->arena, source, token->span));
        reads_table = reads_table || (token->kind != TOKEN_STRING &&
                                      table_find_column(designer->schema, table, token->text) >= 0);
    }
    return reads_table ? arena_strdup(designer->arena, out->str) : NULL;
}

/* An optimiser uses an index on an expression only if the query has that very one. */
static const char *draw_expression(const Designer *designer, const Table *table) {
    AstExprList exprs = designer->checked->query->syntax->exprs;
    for (int i = 0; exprs.count > 0 && i < TRIES_FOR_AN_EXPRESSION; i++) {
        const AstExpr *expr = exprs.items[random_below(designer->random, exprs.count)];
        const char *text = expr->args.count > 0 ? over_table(designer, table, expr) : NULL;
        if (text)
            return text;
    }
    return NULL;
}

/* The columns that the query reads, in a random order. */
static TextList draw_columns(const Designer *designer, const Table *table) {
    TextList names = {0};
    LIST_FOREACH (column, table->columns) {
        if (!column->queried)
            continue;
        const char *name = respell_name(designer->arena, designer->schema->dialect, column->name);
        LIST_PUSH(designer->arena, &names, name);
        int place = random_below(designer->random, names.count);
        names.items[names.count - 1] = names.items[place];
        names.items[place] = name;
    }
    return names;
}

/* NULL if the query reads no column of the table. */
static const char *draw_index(const Designer *designer, const Table *table, int number) {
    Random *random = designer->random;
    TextList columns = draw_columns(designer, table);
    if (columns.count == 0 || table == designer->schema->parameters)
        return NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out, "CREATE INDEX extra_%d ON %s (", number,
                    respell_name(designer->arena, designer->schema->dialect, table->name));
    int parts = random_between(random, 1, MIN(columns.count, MOST_PARTS));
    for (int i = 0; i < parts; i++) {
        const char *expression = designer->traits->expression_indexes && random_percent(random, 20)
                                     ? draw_expression(designer, table)
                                     : NULL;
        g_string_append(out, i > 0 ? ", " : "");
        g_string_append_printf(out, expression ? "(%s)" : "%s",
                               expression ? expression : columns.items[i]);
        g_string_append(out, random_percent(random, 25) ? " DESC" : "");
    }
    g_string_append_c(out, ')');
    if (designer->traits->partial_indexes && random_percent(random, 25)) {
        const char *condition = draw_expression(designer, table);
        g_string_append_printf(out, condition ? " WHERE %s" : " WHERE %s IS NOT NULL",
                               condition ? condition : columns.items[columns.count - 1]);
    }
    return arena_strdup(designer->arena, out->str);
}

static TextList draw_indexes(const Designer *designer) {
    TableList tables = designer->schema->used;
    TextList indexes = {0};
    int wanted = tables.count > 0 ? random_between(designer->random, 1, MOST_INDEXES) : 0;
    for (int i = 0; i < wanted; i++) {
        const Table *table = tables.items[random_below(designer->random, tables.count)];
        const char *index = draw_index(designer, table, indexes.count + 1);
        if (index)
            LIST_PUSH(designer->arena, &indexes, index);
    }
    return indexes;
}

PhysicalDesign design_draw(const CheckedQuery *checked, Arena *arena, Random *random, int turn) {
    static const struct {
        bool bare;
        bool indexed;
        bool analyzes;
    } SERIES[] = {
        {0},
        {.indexed = true},
        {.analyzes = true},
        {0},
        {.indexed = true, .analyzes = true},
        {.bare = true},
        {.indexed = true},
        {.bare = true, .indexed = true},
    };
    Designer designer = {checked, checked->schema, engine_traits(checked->engine), arena, random};
    size_t kind = (size_t)turn % G_N_ELEMENTS(SERIES);
    PhysicalDesign design = {SERIES[kind].bare, .analyzes = SERIES[kind].analyzes};
    /* A whole schema is made by its script, and its rows are never committed, as ANALYZE would. */
    if (!checked->stage)
        design = (PhysicalDesign){0};
    if (SERIES[kind].indexed)
        design.indexes = draw_indexes(&designer);
    /* The engine's own settings are those that people use, so they keep half of the turns. */
    if (turn > 0 && random_percent(random, 50))
        design.planner = planner_draw(arena, random, checked->schema->dialect);
    return design;
}

TextList design_changes(const PhysicalDesign *design, const CheckedQuery *checked, Arena *arena) {
    TextList changes = {0};
    StageSteps steps = design->bare ? stage_steps(checked->stage) : (StageSteps){0};
    LIST_FOREACH (step, steps)
        if (step->undo)
            LIST_PUSH(arena, &changes, step->undo);
    LIST_APPEND(arena, &changes, design->indexes);
    LIST_APPEND(arena, &changes, design->planner);
    return changes;
}

TextList design_analysis(const PhysicalDesign *design, const CheckedQuery *checked, Arena *arena) {
    const Schema *schema = checked->schema;
    const char *command = engine_traits(checked->engine)->analyze;
    TextList statements = {0};
    LIST_FOREACH (table, schema->used)
        if (design->analyzes && command && *table != schema->parameters)
            LIST_PUSH(arena, &statements,
                      arena_printf(arena, "%s %s", command,
                                   respell_name(arena, schema->dialect, (*table)->name)));
    return statements;
}
