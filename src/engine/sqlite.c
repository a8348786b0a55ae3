#include "engine/sqlite.h"

#include "engine/allowance.h"
#include "engine/collector.h"
#include "engine/driver.h"
#include "engine/sqlite_api.h"

#include <math.h>

enum {
    CACHE_SIZE = 64,
    STEPS_BETWEEN_CHECKS = 500, /* instructions of SQLite's virtual machine */
    MOST_VALUE_MEBIBYTES = 16,
    MOST_PLAN_MEBIBYTES = 128,
    MOST_HEAP_MEBIBYTES = 1024, /* for all connections together, since SQLite counts them so */
};

/* What a statement does, as far as keeping it prepared is concerned. */
typedef enum {
    EFFECT_DATA,   /* it reads or writes rows, and can run again */
    EFFECT_PRAGMA, /* it may act while it is prepared, and not when it runs */
    EFFECT_SCHEMA, /* it makes the plans of other statements stale */
} Effect;

typedef struct {
    char *sql; /* NULL in a free slot */
    guint hash;
    uint64_t last_use;
    sqlite3_stmt *statement;
} CacheSlot;

typedef struct {
    Engine engine;
    SqliteApi api;
    sqlite3 *db;
    CacheSlot cache[CACHE_SIZE];
    uint64_t uses;

    /* Shared with the callbacks, about the statement at hand. */
    Deadline deadline;
    Effect effect;
    bool describing;
} Sqlite;

/* Confinement */

static bool is_among(const char *name, const char *const *names) {
    for (; *names; names++)
        if (g_ascii_strcasecmp(name, *names) == 0)
            return true;
    return false;
}

static int authorize(void *context, int action, const char *first, const char *second,
                     G_GNUC_UNUSED const char *database, G_GNUC_UNUSED const char *trigger) {
    /* These reach files, raw memory, or the other connections of this process. */
    static const char *const barred_functions[] = {"fts3_tokenizer", "load_extension", NULL};
    static const char *const barred_pragmas[] = {"data_store_directory",
                                                 "hard_heap_limit",
                                                 "soft_heap_limit",
                                                 "temp_store",
                                                 "temp_store_directory",
                                                 "writable_schema",
                                                 NULL};

    Sqlite *sqlite = context;
    switch (action) {
    case SQLITE_ATTACH: /* VACUUM attaches too */
        return SQLITE_DENY;
    case SQLITE_FUNCTION:
        return is_among(second, barred_functions) ? SQLITE_DENY : SQLITE_OK;
    case SQLITE_PRAGMA:
        sqlite->effect = MAX(sqlite->effect, EFFECT_PRAGMA);
        if (is_among(first, barred_pragmas))
            return SQLITE_DENY;
        return sqlite->describing ? SQLITE_IGNORE : SQLITE_OK;
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT:
        return SQLITE_OK;
    default:
        sqlite->effect = EFFECT_SCHEMA;
        return SQLITE_OK;
    }
}

static int must_stop(void *context) {
    const Sqlite *sqlite = context;
    return deadline_passed(sqlite->deadline) ||
           sqlite->api.sqlite3_memory_used() >> 20 >= MOST_HEAP_MEBIBYTES;
}

static EngineStatus explain_failure(const Sqlite *sqlite, int code, int offset, Error *error) {
    if (code == SQLITE_INTERRUPT && deadline_passed(sqlite->deadline))
        return driver_time_out(error, sqlite->deadline);
    if (code == SQLITE_INTERRUPT || code == SQLITE_NOMEM)
        return driver_fail(error, ENGINE_REJECTED,
                           "the statement needs too much memory: over %d MiB", MOST_HEAP_MEBIBYTES);
    if (code == SQLITE_TOOBIG)
        return driver_fail(error, ENGINE_REJECTED, "a value is too large: over %d MiB",
                           MOST_VALUE_MEBIBYTES);
    return driver_reject(error, offset, sqlite->api.sqlite3_errmsg(sqlite->db));
}

/* The cache of prepared statements */

static void cache_evict(Sqlite *sqlite, CacheSlot *slot) {
    if (!slot->sql)
        return;
    sqlite->api.sqlite3_finalize(slot->statement);
    g_free(slot->sql);
    *slot = (CacheSlot){0};
}

static void cache_clear(Sqlite *sqlite) {
    for (int i = 0; i < CACHE_SIZE; i++)
        cache_evict(sqlite, &sqlite->cache[i]);
}

static sqlite3_stmt *cache_find(Sqlite *sqlite, const char *sql, guint hash) {
    for (CacheSlot *slot = sqlite->cache; slot < sqlite->cache + CACHE_SIZE; slot++)
        if (slot->hash == hash && slot->sql && strcmp(slot->sql, sql) == 0) {
            slot->last_use = ++sqlite->uses;
            return slot->statement;
        }
    return NULL;
}

static void cache_add(Sqlite *sqlite, const char *sql, guint hash, sqlite3_stmt *statement) {
    CacheSlot *oldest = sqlite->cache;
    for (CacheSlot *slot = sqlite->cache; slot < sqlite->cache + CACHE_SIZE; slot++)
        if (slot->last_use < oldest->last_use)
            oldest = slot;
    cache_evict(sqlite, oldest);
    *oldest = (CacheSlot){g_strdup(sql), hash, ++sqlite->uses, statement};
}

/* Running a statement */

/* Skips white space, comments and semicolons. */
static const char *skip_filler(const char *sql) {
    for (;;) {
        if (g_ascii_isspace(*sql) || *sql == ';') {
            sql++;
        } else if (g_str_has_prefix(sql, "--")) {
            sql += strcspn(sql, "\n");
        } else if (g_str_has_prefix(sql, "/*")) {
            const char *end = strstr(sql + 2, "*/");
            sql = end ? end + 2 : sql + strlen(sql);
        } else {
            return sql;
        }
    }
}

/* Leaves `statement` NULL if the SQL holds none, and sets sqlite->effect. */
static EngineStatus prepare(Sqlite *sqlite, const char *sql, sqlite3_stmt **statement,
                            Error *error) {
    const SqliteApi *api = &sqlite->api;
    const char *start = skip_filler(sql);
    const char *rest = NULL;
    sqlite->effect = EFFECT_DATA;
    /* Nothing interrupts the planner, and it may double an expression at each level of a query. */
    Allowance allowance = {(int64_t)MOST_PLAN_MEBIBYTES << 20};
    Allowance *outer = allowance_apply(&allowance);
    int code = api->sqlite3_prepare_v2(sqlite->db, start, -1, statement, &rest);
    allowance_apply(outer);
    if (code == SQLITE_NOMEM)
        return driver_fail(error, ENGINE_REJECTED, "planning it needs too much memory: over %d MiB",
                           MOST_PLAN_MEBIBYTES);
    if (code != SQLITE_OK) {
        int offset = api->sqlite3_error_offset ? api->sqlite3_error_offset(sqlite->db) : -1;
        bool placed = offset >= 0 && (size_t)offset <= strlen(start);
        return explain_failure(sqlite, code, placed ? (int)(start - sql) + offset : -1, error);
    }
    rest = skip_filler(rest);
    if (!*rest)
        return ENGINE_DONE;
    api->sqlite3_finalize(g_steal_pointer(statement));
    return driver_reject(error, (int)(rest - sql), "only one statement can run at a time");
}

/* 0 if the statement has no such parameter. "?2" also names a second, bare question mark. */
static int parameter_index(const SqliteApi *api, sqlite3_stmt *statement, const char *name) {
    int index = api->sqlite3_bind_parameter_index(statement, name);
    guint64 number = 0;
    if (index == 0 && name[0] == '?' &&
        g_ascii_string_to_unsigned(name + 1, 10, 1, INT_MAX, &number, NULL) &&
        !api->sqlite3_bind_parameter_name(statement, (int)number))
        return (int)number;
    return index;
}

static int bind_value(const SqliteApi *api, sqlite3_stmt *statement, int index, Value value) {
    switch (value.kind) {
    case VALUE_INTEGER:
        return api->sqlite3_bind_int64(statement, index, value.integer);
    case VALUE_DECIMAL:
        return api->sqlite3_bind_double(statement, index,
                                        (double)value.integer / pow(10, value.scale));
    case VALUE_REAL:
        return api->sqlite3_bind_double(statement, index, value.real);
    case VALUE_TEXT:
        return api->sqlite3_bind_text(statement, index, value.bytes, value.length, SQLITE_STATIC);
    case VALUE_BLOB:
        return api->sqlite3_bind_blob(statement, index, value.bytes, value.length, SQLITE_STATIC);
    default:
        return api->sqlite3_bind_null(statement, index);
    }
}

static int bind_parameters(const SqliteApi *api, sqlite3_stmt *prepared, Statement statement) {
    for (int i = 0; i < statement.parameter_count; i++) {
        int index = parameter_index(api, prepared, statement.parameter_names[i]);
        int code = bind_value(api, prepared, index, statement.parameters[i]);
        if (code != SQLITE_OK && code != SQLITE_RANGE)
            return code;
    }
    return SQLITE_OK;
}

static void collect_names(const SqliteApi *api, sqlite3_stmt *statement, Collector *collector) {
    int width = api->sqlite3_column_count(statement);
    collector_set_width(collector, width);
    for (int i = 0; i < width; i++)
        collector_set_name(collector, i, api->sqlite3_column_name(statement, i));
}

static Value read_value(const SqliteApi *api, sqlite3_stmt *statement, int column,
                        Collector *collector) {
    switch (api->sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
        return value_integer(api->sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT:
        return value_real(api->sqlite3_column_double(statement, column));
    case SQLITE_TEXT: {
        const char *text = (const char *)api->sqlite3_column_text(statement, column);
        return collector_text(collector, text, api->sqlite3_column_bytes(statement, column));
    }
    case SQLITE_BLOB: {
        const void *bytes = api->sqlite3_column_blob(statement, column);
        return collector_blob(collector, bytes, api->sqlite3_column_bytes(statement, column));
    }
    default:
        return value_null();
    }
}

static EngineStatus collect_rows(Sqlite *sqlite, sqlite3_stmt *statement, Collector *collector,
                                 Error *error) {
    const SqliteApi *api = &sqlite->api;
    int code = api->sqlite3_step(statement);
    /* Only now are the columns certain: the first step may prepare the statement again. */
    if (collector->result)
        collect_names(api, statement, collector);
    for (; code == SQLITE_ROW; code = api->sqlite3_step(statement)) {
        Value *row = collector_add_row(collector);
        if (collector->full)
            return collector_overflow(error);
        for (int i = 0; row && i < collector->result->width; i++)
            row[i] = read_value(api, statement, i, collector);
    }
    return code == SQLITE_DONE ? ENGINE_DONE : explain_failure(sqlite, code, -1, error);
}

static EngineStatus execute(Sqlite *sqlite, sqlite3_stmt *prepared, Statement statement,
                            Collector *collector, Error *error) {
    int code = bind_parameters(&sqlite->api, prepared, statement);
    EngineStatus status = code == SQLITE_OK ? collect_rows(sqlite, prepared, collector, error)
                                            : explain_failure(sqlite, code, -1, error);
    sqlite->api.sqlite3_reset(prepared);
    sqlite->api.sqlite3_clear_bindings(prepared);
    return status;
}

static EngineStatus sqlite_run(Engine *engine, Statement statement, Deadline deadline, Arena *arena,
                               Result *result, Error *error) {
    Sqlite *sqlite = (Sqlite *)engine;
    Collector collector = {arena, result};
    sqlite->deadline = deadline;
    guint hash = g_str_hash(statement.sql);
    sqlite3_stmt *prepared = cache_find(sqlite, statement.sql, hash);
    if (prepared)
        return execute(sqlite, prepared, statement, &collector, error);

    EngineStatus status = prepare(sqlite, statement.sql, &prepared, error);
    if (!prepared)
        return status;
    Effect effect = sqlite->effect;
    if (effect == EFFECT_SCHEMA)
        cache_clear(sqlite);
    status = execute(sqlite, prepared, statement, &collector, error);
    if (effect == EFFECT_DATA)
        cache_add(sqlite, statement.sql, hash, prepared);
    else
        sqlite->api.sqlite3_finalize(prepared);
    return status;
}

/* The connection */

static void close_database(Sqlite *sqlite) {
    cache_clear(sqlite);
    sqlite->api.sqlite3_close(g_steal_pointer(&sqlite->db));
}

static EngineStatus sqlite_reset(Engine *engine, G_GNUC_UNUSED Deadline deadline, Error *error) {
    Sqlite *sqlite = (Sqlite *)engine;
    const SqliteApi *api = &sqlite->api;
    close_database(sqlite);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (api->sqlite3_open_v2(":memory:", &sqlite->db, flags, NULL) != SQLITE_OK ||
        api->sqlite3_exec(sqlite->db, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL) != SQLITE_OK)
        return driver_fail(error, ENGINE_LOST, "cannot start SQLite: %s",
                           api->sqlite3_errmsg(sqlite->db));
    api->sqlite3_limit(sqlite->db, SQLITE_LIMIT_ATTACHED, 0);
    api->sqlite3_limit(sqlite->db, SQLITE_LIMIT_LENGTH, MOST_VALUE_MEBIBYTES << 20);
    api->sqlite3_set_authorizer(sqlite->db, authorize, sqlite);
    api->sqlite3_progress_handler(sqlite->db, STEPS_BETWEEN_CHECKS, must_stop, sqlite);
    return ENGINE_DONE;
}

static void sqlite_close(Engine *engine) {
    close_database((Sqlite *)engine);
    g_free(engine);
}

static const Driver DRIVER = {.run = sqlite_run, .reset = sqlite_reset, .close = sqlite_close};

const EngineTraits SQLITE_TRAITS = {
    .name = "SQLite",
    .dialect = SQLITE,
    .analyze = "ANALYZE",
    .partial_indexes = true,
    .expression_indexes = true,
    .parameters = true,
};

Engine *sqlite_open(const char *library, Error *error) {
    SqliteApi api = sqlite_api_linked();
    if (library && !sqlite_api_load(library, &api, error))
        return NULL;
    Sqlite *sqlite = g_new0(Sqlite, 1);
    sqlite->api = api;
    sqlite->engine = (Engine){&DRIVER, SQLITE_TRAITS};
    g_autoptr(Engine) engine = &sqlite->engine;
    g_snprintf(engine->version, sizeof engine->version, "SQLite %s", api.sqlite3_libversion());
    return sqlite_reset(engine, (Deadline){0}, error) == ENGINE_DONE ? g_steal_pointer(&engine)
                                                                     : NULL;
}

Engine *engine_open_embedded(Error *error) {
    return sqlite_open(NULL, error);
}

bool engine_describe(Engine *engine, const char *sql, Arena *arena, Description *description,
                     Error *error) {
    g_assert(engine->driver == &DRIVER);
    Sqlite *sqlite = (Sqlite *)engine;
    sqlite3_stmt *statement = NULL;
    sqlite->deadline = (Deadline){0};
    sqlite->describing = true;
    EngineStatus status = prepare(sqlite, sql, &statement, error);
    sqlite->describing = false;
    *description = (Description){0};
    if (!statement)
        return status == ENGINE_DONE;

    Result columns = {0};
    collect_names(&sqlite->api, statement, &(Collector){arena, &columns});
    bool reads = sqlite3_stmt_readonly(statement) && !sqlite3_stmt_isexplain(statement);
    *description = (Description){reads && columns.width > 0, columns.width, columns.names};
    sqlite3_finalize(statement);
    return true;
}
