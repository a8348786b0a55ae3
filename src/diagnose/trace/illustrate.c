/* With no rows of the user's: a small database on which each clause has something to do. */
#include "diagnose/trace/tracer.h"

#include "base/source.h"
#include "reason/workspace/workspace.h"

/* Guesses. The tables start with few enough rows to read, and grow in case those show nothing. */
enum { TRIES = 600, TABLE_ROWS = 4, TRIES_FOR_A_SIZE = 100, ENOUGH_ROWS = 3 };
static const double RUN_SECONDS = 0.1;

typedef struct {
    Workspace *workspace;
    RelList wanted; /* each should have a row */
    int best;
} Illustrator;

/* That each step has rows, and that each filter drops some. */
static void list_wanted(Illustrator *illustrator, Rel *rel) {
    Schema *schema = illustrator->workspace->schema;
    for (; rel && rel->kind != REL_RECURSION; rel = rel->input) {
        if (rel->kind == REL_FILTER || rel->kind == REL_JOIN)
            LIST_PUSH(schema->arena, &illustrator->wanted, rel);
        if (rel->kind == REL_FILTER)
            LIST_PUSH(schema->arena, &illustrator->wanted,
                      rel_filter(schema, rel->input, expr_not(schema, rel->condition)));
        if (!rel->lateral)
            list_wanted(illustrator, rel->right);
    }
}

/* How many rows a subject returns. */
static int rows_of(Workspace *workspace, Arena *arena, const Database *database,
                   const Subject *subject) {
    Result result = {0};
    if (subject->query)
        return eval_first(workspace->evaluator, arena, database, subject->query, &result,
                          &(bool){false}) == EVAL_DONE
                   ? result.rows.count
                   : 0;
    Deadline deadline = deadline_within(workspace->deadline, RUN_SECONDS);
    Example example = workspace_example(workspace, arena, database);
    bool ran = stage_load(subject->stage, workspace->evaluator, arena, &example.database, deadline,
                          &(Error){0}) == ENGINE_DONE &&
               stage_run(subject->stage, arena, database, subject->sql, deadline, &result,
                         &(Error){0}) == ENGINE_DONE;
    return ran ? result.rows.count : 0;
}

/* A result matters most, then a row at each step, then rows to look at. */
static int score(const Illustrator *illustrator, Arena *arena, const Database *database) {
    enum { FOR_A_SUBJECT = 100, FOR_A_STEP = 20, FOR_A_RESULT_ROW = 4 };
    Workspace *workspace = illustrator->workspace;
    int points = 0;
    for (int i = 0; i < workspace->subject_count; i++) {
        int rows = rows_of(workspace, arena, database, &workspace->subjects[i]);
        points += FOR_A_SUBJECT * (rows > 0) + (i == 0) * FOR_A_RESULT_ROW * MIN(rows, ENOUGH_ROWS);
    }
    LIST_FOREACH (rel, illustrator->wanted)
        points += FOR_A_STEP * eval_has_row(workspace->evaluator, arena, database, *rel);
    LIST_FOREACH (table, workspace->schema->used)
        points += workspace->domains->scanned[(*table)->slot] *
                  MIN(database_rows(database, *table).count, ENOUGH_ROWS);
    return points;
}

static bool is_as_good(Arena *arena, const Database *database, void *context) {
    const Illustrator *illustrator = context;
    return score(illustrator, arena, database) >= illustrator->best;
}

/* Draws and variations of the best take turns. The winner is shrunk while its score holds. */
static Database search(Illustrator *illustrator, Arena *arena) {
    Workspace *workspace = illustrator->workspace;
    Database best = generator_empty(workspace->generator, arena);
    g_autoptr(Arena) scratch = arena_new();
    for (int turn = 0; turn < TRIES && !deadline_passed(workspace->deadline); turn++) {
        arena_clear(scratch);
        Database trial = {0};
        bool drawn = turn % 2 ? generator_vary(workspace->generator, scratch, &best, &trial)
                              : generator_draw(workspace->generator, scratch,
                                               TABLE_ROWS + turn / TRIES_FOR_A_SIZE, &trial);
        int points = drawn ? score(illustrator, scratch, &trial) : 0;
        if (points > illustrator->best) {
            illustrator->best = points;
            best = database_copy(arena, &trial);
        }
    }
    Shrinker shrinker = {workspace->domains, workspace->evaluator, workspace->deadline, is_as_good,
                         illustrator};
    Database small = shrink_rows(&shrinker, arena, &best);
    return shrink_values(&shrinker, arena, &small);
}

/* A query that has a row if the tables hold one that meets the condition; or NULL. */
static const Source *wanted_rows(Tracer *tracer, const Wish *wish) {
    const AstQuery *first = outline_first(tracer->syntax->query);
    if (!wish || !first->select.from)
        return NULL;
    const char *condition =
        tracer_on_rows(tracer, tracer_outputs(tracer, &first->select, tracer->names), wish);
    AstFromList froms = outline_tables(tracer->arena, first->select.from);
    LIST_PUSH(tracer->arena, &froms, first->select.from);
    LIST_FOREACH (from, froms) {
        const char *sql = arena_printf(tracer->arena, "SELECT 1 FROM %s WHERE %s",
                                       tracer_text(tracer, (*from)->span), condition);
        if (tracer_accepts(tracer, sql))
            return source_from_text(tracer->arena, "condition",
                                    arena_printf(tracer->arena, "%s%s", tracer->with, sql));
    }
    return NULL;
}

DataSet *tracer_illustrate(Tracer *tracer, const Wish *wish, Error *error) {
    Deadline whole = tracer->setup->deadline;
    Setup setup = {{{tracer->dialect, data_schema(tracer->data), tracer->source},
                    {.query = wanted_rows(tracer, wish)}},
                   deadline_within(whole, deadline_seconds_left(whole) / 3),
                   tracer->setup->seed};
    g_autoptr(Workspace) workspace = workspace_open(tracer->arena, &setup, error);
    if (!workspace)
        return NULL;
    Illustrator illustrator = {workspace};
    if (workspace->subjects[0].query)
        list_wanted(&illustrator, workspace->subjects[0].query->root);
    Database database = search(&illustrator, tracer->arena);
    Example example = workspace_example(workspace, tracer->arena, &database);
    tracer->trace->inserts = example.inserts;
    return data_of_database(tracer->arena, &example.database, data_throwaways(tracer->data), error);
}
