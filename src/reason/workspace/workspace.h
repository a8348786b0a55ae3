/* What every job starts from: a schema with its queries bound, and the tools to find databases. */
#pragma once

#include "base/json.h"
#include "base/text.h"
#include "engine/throwaway/throwaway.h"
#include "reason/datagen/construct.h"
#include "reason/datagen/generator.h"
#include "reason/datagen/shrink.h"
#include "reason/solver/solver.h"
#include "reason/workspace/subject.h"

enum { MOST_SUBJECTS = 2 };

/* A query, and where it runs. */
typedef struct {
    const Dialect *dialect;
    const Source *schema;
    const Source *query;
    Engine *engine; /* confirms answers; if NULL, embedded SQLite does so for its own dialect */
    const Catalog *catalog; /* that of `schema`, if the caller has loaded it */
} Side;

/*
 * With no query, there is no second side. It takes the first's dialect and schema where it gives
 * none, and the first's engine if it gives neither: an engine holds the tables of one schema.
 */
typedef struct {
    Side sides[MOST_SUBJECTS];
    Deadline deadline;
    uint64_t seed;
    bool lenient;      /* as in Schema */
    bool whole_schema; /* use every table and column, not just those that the queries need */
    bool takes_writes; /* else only queries */
    bool has_rows;     /* the user gives them, so they need not be sure to load */
    /* For a schema or a query that is not modelled, where no engine is named; NULL forbids them. */
    Throwaways *throwaways;
    /* It runs between the two sides, and unless the second has a schema, gives it one. */
    const Source *migration;
    bool only_binds; /* to learn whether the queries run; the workspace then makes no databases */
    bool skips_added_columns; /* those that the second query returns beside all of the first's */
    bool matches_names;       /* with that: columns are paired by name, not by place */
} Setup;

/* The side with what it takes from the first filled in, and its dialect narrowed to its server. */
Side setup_side(const Setup *setup, int index);

bool setup_has_two_schemas(const Setup *setup);

/* Gives each of two sides a schema of its own, as an engine reads it if need be. */
bool setup_read_schemas(Setup *setup, Arena *arena, Error *error);

/* A throwaway server does not count. It is not the one that the user's SQL will meet. */
bool side_names_engine(const Side *side);

/* False if its engine speaks another dialect. */
bool side_check_engine(const Side *side, Error *error);

/*
 * Has an engine read the side's schema, if the catalog's own loader fails on it or has doubts. That
 * changes `side->schema`. False only if neither can read it.
 */
bool side_read_schema(Side *side, Arena *arena, const Setup *setup, Error *error);

/* Gives the schema the settings of the side's engine, if it has one. */
void side_settle(const Side *side, Schema *schema);

/* As schema_close, with regard to `whole_schema`. The rules for rows that are shown then hold. */
bool setup_close_schema(const Setup *setup, Schema *schema, Error *error);

typedef struct {
    Arena *arena;
    Setup setup;       /* with the schema that an engine has read, if one has */
    Deadline deadline; /* the time that a server takes to be set up does not count */
    Subject subjects[MOST_SUBJECTS];
    int subject_count;
    bool modelled;     /* every subject has a plan */
    bool is_observed;  /* results are what an engine gave, and no plan vouches for them */
    bool shows_lapses; /* the solver may answer with rows that break a lapsed rule, if it must */

    /* Databases are made for the first subject's schema; see subject_database for the other. */
    Schema *schema;
    Evaluator *evaluator;
    ValueList loose; /* the constants of what has no plan over that schema */
    Domains *domains;
    Generator *generator;
    Constructor *constructor;
    Solver *solver; /* NULL until workspace_solver */
    Error solver_problem;

    const Catalog *catalog;    /* the first side's */
    WholeSchema *whole;        /* on a server, if the model does not suffice */
    WholeSchema *second_whole; /* the same for a second schema; with a migration, on any engine */
    Error server_problem;      /* why there can be none */
    Error loss;                /* of the connection, while something was observed */
    int failed_migrations;     /* databases that were of no use for that reason */
} Workspace;

/* Everything that it hands out lives in `arena`, which must outlive it. NULL on failure. */
Workspace *workspace_open(Arena *arena, const Setup *setup, Error *error);
void workspace_close(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_close)

/* Whether the subjects are over one schema, as the solver needs them to be. */
static inline bool workspace_has_one_schema(const Workspace *workspace) {
    return workspace->subjects[workspace->subject_count - 1].schema == workspace->schema;
}

/* The whole schema on which that subject runs, or NULL. */
WholeSchema *workspace_whole_of(const Workspace *workspace, int subject);

/* Whether a server could find rows that the model alone must forgo, and has not been asked. */
bool workspace_wants_server(const Workspace *workspace);

/*
 * Then sets one up, and binds everything anew, which outdates all that was handed out. If there can
 * be none, only `server_problem` changes. False on failure.
 */
bool workspace_call_server(Workspace *workspace, Error *error);

/* asking.c */

/* Starts the solver on first use. If that fails, the answer is unknown and says why. */
Answer workspace_ask(Workspace *workspace, Arena *arena, const Question *question,
                     Deadline deadline);
Solver *workspace_solver(Workspace *workspace);

/* writes.c */

/* Whether the model of the schema is too thin for an engine to run the subjects on it. */
bool workspace_needs_whole_schema(const Workspace *workspace);

/* Makes the columns that a write only passes on matter, where they could tell two subjects apart.
 */
void workspace_watch_written_tables(Workspace *workspace);

/* A stage for a write on any SQLite. NULL on failure. */
Stage *stage_whole_sqlite(const Schema *schema, Engine *sqlite, Deadline deadline, Error *error);

/* sides.c */

/* Makes the second subject return only the first's columns, if it has those and more. */
void workspace_skip_added_columns(Workspace *workspace);

/* Leaves those out of a result that an engine gave. */
void subject_narrow_result(const Subject *subject, Arena *arena, Result *result);

/* Results over two schemas, in forms that compare: without what only spelling or the schemas tell
 * apart. */
void results_make_comparable(const Workspace *workspace, Arena *arena, Result *results);

/* example.c */

/* In a set of settings: those of a second side that has another dialect. */
enum { SETTING_RIGHT_COLLATION = SETTING_CLOCK << 1, SETTING_RIGHT_TIME_ZONE = SETTING_CLOCK << 2 };

/* Those that any result of the evaluators has depended on so far. */
unsigned workspace_settings_read(const Workspace *workspace);

/* The set of the settings on which the database's validity or an outcome on it depends. */
unsigned workspace_settings_needed(Workspace *workspace, const Database *database);

/* A database as it is shown to users. */
typedef struct {
    Database database; /* with no schema, only its settings are known */
    const char *inserts;
    unsigned settings_needed;
    const char *right_inserts; /* if a second schema takes another script; else NULL */
    Settings right_settings;
} Example;

/* Copies the database into `arena` and fills its idle columns. */
Example workspace_example(Workspace *workspace, Arena *arena, const Database *database);

/*
 * For a test that cannot stop the clock which the schema reads: makes fresh the values of `result`
 * that come from the clock. False if more than its values do. With `pins_statement`, the test
 * writes the time into the statement itself.
 */
bool workspace_free_from_clock(Workspace *workspace, Arena *arena, const Database *database,
                               bool pins_statement, Result *result);

/* False if the stage cannot have the collation that the example needs, and so cannot confirm it. */
bool workspace_can_replay(const Workspace *workspace, const Example *example);

/* Such as "the collation C and the time zone UTC"; NULL if it needs none. */
const char *example_describe_settings(Arena *arena, const Example *example);

/* Adds `inserts`, and `right_inserts`, `parameters` and `settings` if there are any. */
void example_to_json(const Example *example, json_t *object);
