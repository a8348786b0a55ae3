#include "engine/throwaway/leftovers.h"

#include "base/files.h"

enum {
    STATEMENT_SECONDS = 20,
    STUBBORN_SECONDS = 20, /* a guess; what has not come right by then never will */
    DROPS_A_TIDYING = 256,
};

/* Each query yields names, and for each the statement that removes it. */
typedef struct {
    const char *enter;
    const char *sessions;
    const char *spaces;
    const char *accounts;
    const char
        *sizes;       /* yields the spaces with their bytes; NULL if readers cannot make one grow */
    const char *tidy; /* gives back the room of what was dropped; may be NULL */
} SweepSql;

static const SweepSql POSTGRES_SQL = {
    "SET default_transaction_read_only = off",
    "SELECT usename::text, format('SELECT pg_terminate_backend(%s)', pid) FROM pg_stat_activity"
    " WHERE usename ~ '^sqlattest_'",
    "SELECT datname::text, format('DROP DATABASE IF EXISTS %I WITH (FORCE)', datname)"
    " FROM pg_database WHERE datname ~ '^sqlattest_'",
    /* A session that outlasted its role would have no name, like one whose role is brand new. */
    "SELECT rolname::text, format('DROP ROLE IF EXISTS %I', rolname) FROM pg_roles"
    " WHERE rolname ~ '^sqlattest_'"
    " AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE usesysid = pg_roles.oid)",
    "SELECT datname::text, pg_database_size(oid) FROM pg_database WHERE datname ~ '^sqlattest_'",
    "VACUUM pg_authid, pg_auth_members, pg_database, pg_db_role_setting, pg_shdepend",
};

/* A grant takes an underscore for any character, so an account can make spaces of like names. */
static const SweepSql MYSQL_SQL = {
    "SET SESSION TRANSACTION READ WRITE",
    "SELECT user, CONCAT('KILL ', id) FROM information_schema.processlist"
    " WHERE user LIKE 'sqlattest%'",
    "SELECT CONVERT(schema_name USING utf8mb4),"
    " CONVERT(CONCAT('DROP DATABASE IF EXISTS `', REPLACE(schema_name, '`', '``'), '`') USING "
    "utf8mb4)"
    " FROM information_schema.schemata WHERE schema_name LIKE 'sqlattest%'",
    "SELECT CONVERT(user USING utf8mb4), CONVERT(CONCAT('DROP USER IF EXISTS ', user) USING "
    "utf8mb4)"
    " FROM mysql.user WHERE user LIKE 'sqlattest%'",
};

struct Sweeper {
    Engine *engine;
    const SweepSql *sql;
    const atomic_bool *cancelled;
    int drops;     /* since it last tidied */
    char *suspect; /* the statement that was to end a session; or NULL */
    int64_t suspected_at;
    int64_t answered_at; /* when all listings last worked; one may fail while the disk is full */
};

int leftover_tag(const char *name) {
    static const char START[] = "sqlattest_";
    if (!g_str_has_prefix(name, START))
        return 0;
    const char *end = name + strlen(START) + strspn(name + strlen(START), G_CSET_DIGITS);
    return *end == '_' ? (int)g_ascii_strtoll(end + 1, NULL, 10) : 0;
}

static Deadline in_time(const Sweeper *sweeper) {
    return deadline_after(STATEMENT_SECONDS, sweeper->cancelled);
}

Sweeper *sweeper_open(const char *address, const atomic_bool *cancelled, Error *error) {
    Sweeper sweeper = {.cancelled = cancelled, .answered_at = g_get_monotonic_time()};
    g_autoptr(Engine) engine =
        engine_open_as(address, (EngineOptions){.is_visitor = true, .is_throwaway = true},
                       in_time(&sweeper), error);
    if (!engine)
        return NULL;
    sweeper.sql = dialect_has(engine_dialect(engine), POSTGRES) ? &POSTGRES_SQL : &MYSQL_SQL;
    if (!engine_execute(engine, sweeper.sql->enter, in_time(&sweeper), error))
        return NULL;
    sweeper.engine = g_steal_pointer(&engine);
    return g_memdup2(&sweeper, sizeof sweeper);
}

void sweeper_close(Sweeper *sweeper) {
    engine_close(sweeper->engine);
    g_free(sweeper->suspect);
    g_free(sweeper);
}

typedef struct {
    Sweeper *sweeper;
    Arena *arena;
    NameTest *is_wanted;
    void *context;
    EngineStatus worst; /* of the listings */
} Sweep;

/* Returns the statements that it has run. */
static TextList remove_unwanted(Sweep *sweep, const char *listing) {
    Sweeper *sweeper = sweep->sweeper;
    Result found = {0};
    TextList statements = {0};
    EngineStatus status = engine_run(sweeper->engine, (Statement){listing}, in_time(sweeper),
                                     sweep->arena, &found, &(Error){0});
    sweep->worst = MAX(sweep->worst, status);
    if (status != ENGINE_DONE)
        return statements;
    LIST_FOREACH (row, found.rows)
        if (!sweep->is_wanted((*row)[0].bytes, sweep->context))
            LIST_PUSH(sweep->arena, &statements, (*row)[1].bytes);
    LIST_FOREACH (sql, statements)
        engine_execute(sweeper->engine, *sql, in_time(sweeper), &(Error){0});
    return statements;
}

/* It follows one session at a time, until that has gone. */
static bool sessions_end(Sweeper *sweeper, TextList statements) {
    if (sweeper->suspect && text_list_has(statements, sweeper->suspect))
        return seconds_since(sweeper->suspected_at) < STUBBORN_SECONDS;
    g_free(sweeper->suspect);
    sweeper->suspect = statements.count > 0 ? g_strdup(statements.items[0]) : NULL;
    sweeper->suspected_at = g_get_monotonic_time();
    return true;
}

bool sweeper_sweep(Sweeper *sweeper, NameTest *is_wanted, void *context) {
    g_autoptr(Arena) arena = arena_new();
    const SweepSql *sql = sweeper->sql;
    Sweep sweep = {sweeper, arena, is_wanted, context};
    if (!sessions_end(sweeper, remove_unwanted(&sweep, sql->sessions)))
        return false;
    sweeper->drops += remove_unwanted(&sweep, sql->spaces).count;
    sweeper->drops += remove_unwanted(&sweep, sql->accounts).count;
    if (sql->tidy && sweeper->drops >= DROPS_A_TIDYING) {
        engine_execute(sweeper->engine, sql->tidy, in_time(sweeper), &(Error){0});
        sweeper->drops = 0;
    }
    if (sweep.worst == ENGINE_DONE)
        sweeper->answered_at = g_get_monotonic_time();
    return sweep.worst != ENGINE_LOST && seconds_since(sweeper->answered_at) < STUBBORN_SECONDS;
}

void sweeper_measure(Sweeper *sweeper, SizeReport *report, void *context) {
    g_autoptr(Arena) arena = arena_new();
    Result sizes = {0};
    if (!sweeper->sql->sizes ||
        engine_run(sweeper->engine, (Statement){sweeper->sql->sizes}, in_time(sweeper), arena,
                   &sizes, &(Error){0}) != ENGINE_DONE)
        return;
    LIST_FOREACH (row, sizes.rows)
        if ((*row)[1].kind == VALUE_INTEGER)
            report((*row)[0].bytes, (*row)[1].integer, context);
}

/* Processes */

/* PostgreSQL starts the title of a session's process with the name of its account. */
static int tag_of_process(Arena *arena, GPid pid) {
    static const char START[] = "postgres: ";
    const char *title = file_read(arena, arena_printf(arena, "/proc/%d/cmdline", pid));
    return title && g_str_has_prefix(title, START) ? leftover_tag(title + strlen(START)) : 0;
}

void server_processes_find(Arena *arena, GPid root, ServerProcesses *processes) {
    int tag = tag_of_process(arena, root);
    LIST_PUSH(arena, processes, (ServerProcess){root, tag});
    const char *children =
        tag ? NULL : file_read(arena, arena_printf(arena, "/proc/%d/task/%d/children", root, root));
    char *rest = (char *)children;
    for (GPid child; rest && (child = (GPid)g_ascii_strtoll(rest, &rest, 10));)
        server_processes_find(arena, child, processes);
}
