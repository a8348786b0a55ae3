#include "engine/drivers/sqlite.h"

#include "base/language.h"
#include "engine/drivers/driver.h"
#include "engine/sqlite/api.h"
#include "engine/sqlite/cursor.h"
#include "engine/sqlite/errors.h"
#include "engine/sqlite/file.h"
#include "engine/sqlite/text.h"

enum {
    CACHE_SIZE = 64, /* a guess at how many statements a job repeats; each search reads them all */
    MOST_PLAN_MEBIBYTES = 128,  /* far more than any sane plan takes */
    MOST_HEAP_MEBIBYTES = 1024, /* for all connections together, since SQLite counts them so */
};

typedef struct {
    char *sql; /* NULL in a free slot */
    guint hash;
    uint64_t last_use;
    Cursor cursor;
} CacheSlot;

typedef struct {
    Engine engine;
    SqliteApi loaded;
    const SqliteApi *api; /* that one, or the linked one */
    Sandbox sandbox;
    CacheSlot cache[CACHE_SIZE];
    uint64_t uses;
} Sqlite;

/* The cache of prepared statements: a search runs the same few on thousands of databases. */

static void cache_evict(CacheSlot *slot) {
    cursor_close(&slot->cursor);
    g_free(slot->sql);
    *slot = (CacheSlot){0};
}

static void cache_clear(Sqlite *sqlite) {
    for (int i = 0; i < CACHE_SIZE; i++)
        cache_evict(&sqlite->cache[i]);
}

static Cursor *cache_find(Sqlite *sqlite, const char *sql, guint hash) {
    for (CacheSlot *slot = sqlite->cache; slot < sqlite->cache + CACHE_SIZE; slot++)
        if (slot->hash == hash && slot->sql && strcmp(slot->sql, sql) == 0) {
            slot->last_use = ++sqlite->uses;
            return &slot->cursor;
        }
    return NULL;
}

static void cache_add(Sqlite *sqlite, const char *sql, guint hash, Cursor cursor) {
    CacheSlot *oldest = sqlite->cache;
    for (CacheSlot *slot = sqlite->cache; slot < sqlite->cache + CACHE_SIZE; slot++)
        if (slot->last_use < oldest->last_use)
            oldest = slot;
    cache_evict(oldest);
    *oldest = (CacheSlot){g_strdup(sql), hash, ++sqlite->uses, cursor};
}

/* Running a statement */

static EngineStatus explain_failure(const Sandbox *sandbox, int offset, Error *error) {
    SqliteFailure failure = sandbox_failure(sandbox);
    if (failure.limit == HIT_INTERRUPT && deadline_passed(sandbox->deadline))
        return driver_time_out(error, sandbox->deadline);
    if (failure.limit == HIT_INTERRUPT || failure.limit == HIT_MEMORY_LIMIT)
        return driver_fail(error, ENGINE_REJECTED,
                           _("the statement needs too much memory: over %d MiB"),
                           MOST_HEAP_MEBIBYTES);
    if (failure.limit == HIT_VALUE_LIMIT)
        return driver_fail(error, ENGINE_REJECTED, _("a value is too large: over %d MiB"),
                           SANDBOX_VALUE_MEBIBYTES);
    sqlite_read_error(error, failure.message, offset);
    return ENGINE_REJECTED;
}

/* On failure, and if the SQL holds no statement, the cursor has none. */
static EngineStatus prepare(Sandbox *sandbox, const char *sql, Cursor *cursor, Error *error) {
    const char *start = sqlite_skip_filler(sql);
    const char *rest = NULL;
    /* Nothing interrupts the planner, and it may double an expression at each level of a query. */
    MemoryQuota quota = {(int64_t)MOST_PLAN_MEBIBYTES << 20};
    MemoryQuota *outer = quota_apply(&quota);
    *cursor = cursor_open(sandbox, start, -1, &rest);
    quota_apply(outer);
    if (cursor->failed) {
        SqliteFailure failure = sandbox_failure(sandbox);
        if (failure.limit == HIT_MEMORY_LIMIT)
            return driver_fail(error, ENGINE_REJECTED,
                               _("planning it needs too much memory: over %d MiB"),
                               MOST_PLAN_MEBIBYTES);
        bool placed = failure.offset >= 0 && (size_t)failure.offset <= strlen(start);
        return explain_failure(sandbox, placed ? (int)(start - sql) + failure.offset : -1, error);
    }
    rest = sqlite_skip_filler(rest);
    if (!*rest)
        return ENGINE_DONE;
    cursor_close(cursor);
    return driver_reject_second(error, (int)(rest - sql));
}

static EngineStatus execute(const Sandbox *sandbox, Cursor *cursor, Statement statement,
                            Collector *collector, Error *error) {
    g_free(cursor_bind_names(cursor, statement.parameter_names, statement.parameters,
                             statement.parameter_count));
    if (!cursor_run(cursor, collector))
        return explain_failure(sandbox, -1, error);
    return collector->full ? driver_overflow(error) : ENGINE_DONE;
}

static EngineStatus sqlite_run(Engine *engine, Statement statement, Deadline deadline, Arena *arena,
                               Result *result, Error *error) {
    Sqlite *sqlite = (Sqlite *)engine;
    Sandbox *sandbox = &sqlite->sandbox;
    Collector collector = {arena, result};
    sandbox->deadline = deadline;
    guint hash = g_str_hash(statement.sql);
    Cursor *cached = cache_find(sqlite, statement.sql, hash);
    if (cached)
        return execute(sandbox, cached, statement, &collector, error);

    Cursor cursor = {0};
    EngineStatus status = prepare(sandbox, statement.sql, &cursor, error);
    if (!cursor.statement)
        return status;
    StatementEffect effect = sandbox->effect;
    if (effect == AFFECTS_SCHEMA)
        cache_clear(sqlite);
    status = execute(sandbox, &cursor, statement, &collector, error);
    if (effect == AFFECTS_ROWS)
        cache_add(sqlite, statement.sql, hash, cursor);
    else
        cursor_close(&cursor);
    return status;
}

/* The driver */

static EngineStatus sqlite_reset(Engine *engine, G_GNUC_UNUSED Deadline deadline, Error *error) {
    Sqlite *sqlite = (Sqlite *)engine;
    cache_clear(sqlite);
    if (sandbox_open(&sqlite->sandbox, sqlite->api))
        return ENGINE_DONE;
    return driver_fail(error, ENGINE_LOST, "cannot start SQLite: %s",
                       sandbox_failure(&sqlite->sandbox).message);
}

static void sqlite_close(Engine *engine) {
    g_autofree Sqlite *sqlite = (Sqlite *)engine;
    cache_clear(sqlite);
    sandbox_close(&sqlite->sandbox);
}

static const Driver DRIVER = {.run = sqlite_run, .reset = sqlite_reset, .close = sqlite_close};

Engine *sqlite_open(const char *library, Error *error) {
    Sqlite *sqlite = g_new0(Sqlite, 1);
    sqlite->engine = (Engine){&DRIVER, SQLITE_TRAITS(.parameters = true)};
    sqlite->api = library ? &sqlite->loaded : &SQLITE_LINKED;
    sqlite->sandbox = (Sandbox){TRUST_OWN, .heap_mebibytes = MOST_HEAP_MEBIBYTES};
    g_autoptr(Engine) engine = &sqlite->engine;
    if (library && !sqlite_api_load(library, &sqlite->loaded, error))
        return NULL;
    g_snprintf(engine->version, sizeof engine->version, "SQLite %s",
               sqlite->api->sqlite3_libversion());
    return sqlite_reset(engine, (Deadline){0}, error) == ENGINE_DONE ? g_steal_pointer(&engine)
                                                                     : NULL;
}

Engine *engine_open_embedded(Error *error) {
    return sqlite_open(NULL, error);
}

bool engine_describe(Engine *engine, const char *sql, Arena *arena, Description *description,
                     Error *error) {
    g_assert(engine->driver == &DRIVER);
    Sandbox *sandbox = &((Sqlite *)engine)->sandbox;
    g_auto(Cursor) cursor = {0};
    sandbox->deadline = (Deadline){0};
    sandbox->skips_pragmas = true;
    EngineStatus status = prepare(sandbox, sql, &cursor, error);
    sandbox->skips_pragmas = false;
    *description = (Description){0};
    if (!cursor.statement)
        return status == ENGINE_DONE;

    Result columns = {0};
    cursor_read_names(&cursor, &(Collector){arena, &columns});
    bool reads = cursor_is_read_only(&cursor) && !cursor_is_explain(&cursor);
    *description = (Description){reads && columns.width > 0, columns.width, columns.names};
    return true;
}

char *engine_read_sqlite_schema(Arena *arena, const char *path, Error *error) {
    g_auto(Sandbox) sandbox = {TRUST_OWN};
    char *ddl = sandbox_open_file(&sandbox, path) ? sandbox_ddl(&sandbox, arena) : NULL;
    if (!ddl)
        error_set(error, ERROR_INPUT, "cannot read the database %s: %s", path,
                  sandbox_failure(&sandbox).message);
    return ddl;
}

char *engine_embedded_schema(Engine *engine, Arena *arena) {
    g_assert(engine->driver == &DRIVER);
    return sandbox_ddl(&((Sqlite *)engine)->sandbox, arena);
}
