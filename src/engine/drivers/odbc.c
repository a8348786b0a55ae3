/* Any engine with a driver for unixODBC. What the driver calls the engine picks the profile. */
#include "base/library.h"
#include "engine/drivers/cell.h"
#include "engine/drivers/server.h"
#include "engine/drivers/sqlite.h"

#include <sql.h>
#include <sqlext.h>

#define FUNCTIONS(X)          \
    X(Api, SQLAllocHandle)    \
    X(Api, SQLCancel)         \
    X(Api, SQLDescribeCol)    \
    X(Api, SQLDisconnect)     \
    X(Api, SQLDriverConnect)  \
    X(Api, SQLExecDirect)     \
    X(Api, SQLFetch)          \
    X(Api, SQLFreeHandle)     \
    X(Api, SQLFreeStmt)       \
    X(Api, SQLGetData)        \
    X(Api, SQLGetDiagRec)     \
    X(Api, SQLGetInfo)        \
    X(Api, SQLNumResultCols)  \
    X(Api, SQLSetConnectAttr) \
    X(Api, SQLSetEnvAttr)

typedef struct {
    FUNCTIONS(LIBRARY_FIELD)
} Api;

static const LibrarySymbol SYMBOLS[] = {FUNCTIONS(LIBRARY_SYMBOL)};
static const Library LIBRARY = {"libodbc.so.2", "libodbc2", SYMBOLS, G_N_ELEMENTS(SYMBOLS)};

typedef struct {
    Api api;
    SQLHENV environment;
    SQLHDBC connection;
    SQLHSTMT statement;
    SQLHSTMT cancel_handle; /* if set, it is cancelled instead */
} Link;

typedef struct {
    char state[SQL_SQLSTATE_SIZE + 1];
    char message[SQL_MAX_MESSAGE_LENGTH];
} Diagnostic;

/* In Oracle a schema is a user. */
static const ServerProfile ORACLE_PROFILE = {
    .traits = {.name = "Oracle", .dialect = POSTGRES, .expression_indexes = true},
    .create = "CREATE USER {scratch} NO AUTHENTICATION",
    .drop = "DROP USER {scratch} CASCADE",
    .enter = (const char *const[]){"GRANT UNLIMITED TABLESPACE TO {scratch}",
                                   "ALTER SESSION SET CURRENT_SCHEMA = {scratch}",
                                   "ALTER SESSION SET TIME_ZONE = 'UTC'", NULL},
};

static const ServerProfile STANDARD_PROFILE = {
    .traits = {.dialect = POSTGRES},
    .create = "CREATE SCHEMA {scratch}",
    .drop = "DROP SCHEMA {scratch} CASCADE",
    .enter = (const char *const[]){"SET SCHEMA {scratch}", NULL},
};

/* SQLite has no schemas, so its scratch space is a database in memory instead of the file. */
static const ServerProfile SQLITE_PROFILE = {.traits = SQLITE_TRAITS(.blurs_types = true)};

typedef struct {
    const ServerProfile *profile;
    const char *keywords; /* to connect again with; may be NULL */
} Product;

static const Product PRODUCTS[] = {
    {&POSTGRES_PROFILE, "BoolsAsChar=0;"},
    {&MARIADB_PROFILE, "Charset=utf8mb4;"},
    {&MYSQL_PROFILE, "Charset=utf8mb4;"},
    {&SQLITE_PROFILE, "Database=:memory:;"},
    {&ORACLE_PROFILE},
};

static Diagnostic read_diagnostic(const Api *api, SQLSMALLINT handle_type, SQLHANDLE handle) {
    Diagnostic diagnostic = {.message = "the driver gave no reason"};
    SQLINTEGER code = 0;
    SQLSMALLINT length = 0;
    api->SQLGetDiagRec(handle_type, handle, 1, (SQLCHAR *)diagnostic.state, &code,
                       (SQLCHAR *)diagnostic.message, sizeof diagnostic.message, &length);
    return diagnostic;
}

static bool is_sqlite(const Link *link) {
    char name[64] = "";
    link->api.SQLGetInfo(link->connection, SQL_DBMS_NAME, name, sizeof name, &(SQLSMALLINT){0});
    return strcmp(name, SQLITE_PROFILE.traits.name) == 0;
}

/* Connecting */

static char *connection_string(const ServerEngine *server) {
    GString *text = g_string_new(server->engine.address + strlen("odbc:"));
    const char *password = g_getenv("SQLATTEST_ODBC_PASSWORD");
    if (password) {
        g_autoptr(GString) escaped = g_string_new(password);
        g_string_replace(escaped, "}", "}}", 0);
        g_string_append_printf(text, "%sPWD={%s}", g_str_has_suffix(text->str, ";") ? "" : ";",
                               escaped->str);
    }
    if (server->keywords)
        g_string_prepend(text, server->keywords);
    return g_string_free(text, false);
}

static void odbc_disconnect(void *opaque) {
    g_autofree Link *link = opaque;
    const Api *api = &link->api;
    api->SQLFreeHandle(SQL_HANDLE_STMT, link->cancel_handle);
    api->SQLFreeHandle(SQL_HANDLE_STMT, link->statement);
    api->SQLDisconnect(link->connection);
    api->SQLFreeHandle(SQL_HANDLE_DBC, link->connection);
    api->SQLFreeHandle(SQL_HANDLE_ENV, link->environment);
}

static bool connect_to(Link *link, char *text, Deadline deadline) {
    const Api *api = &link->api;
    uintptr_t seconds = server_connect_seconds(deadline);
    api->SQLAllocHandle(SQL_HANDLE_ENV, NULL, &link->environment);
    api->SQLSetEnvAttr(link->environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0);
    api->SQLAllocHandle(SQL_HANDLE_DBC, link->environment, &link->connection);
    api->SQLSetConnectAttr(link->connection, SQL_ATTR_LOGIN_TIMEOUT, (SQLPOINTER)seconds, 0);
    return SQL_SUCCEEDED(api->SQLDriverConnect(link->connection, NULL, (SQLCHAR *)text, SQL_NTS,
                                               NULL, 0, NULL, SQL_DRIVER_NOPROMPT)) &&
           SQL_SUCCEEDED(api->SQLAllocHandle(SQL_HANDLE_STMT, link->connection, &link->statement));
}

static void *odbc_connect(const ServerEngine *server, Deadline deadline, Error *error) {
    g_autofree Link *link = g_new0(Link, 1);
    if (!library_load(&LIBRARY, &link->api, error))
        return NULL;
    g_autofree char *text = connection_string(server);
    if (connect_to(link, text, deadline)) {
        /* SQLite's driver interrupts the whole connection, and frees a statement in use. */
        if (is_sqlite(link))
            link->api.SQLAllocHandle(SQL_HANDLE_STMT, link->connection, &link->cancel_handle);
        return g_steal_pointer(&link);
    }

    /* The password from the environment is in `text`, but not in the address. */
    Diagnostic diagnostic = read_diagnostic(&link->api, SQL_HANDLE_DBC, link->connection);
    g_autofree char *address = g_strconcat("odbc:", text, NULL);
    server_refused(address, diagnostic.message, error);
    odbc_disconnect(g_steal_pointer(&link));
    return NULL;
}

static void odbc_abort(void *opaque) {
    const Link *link = opaque;
    link->api.SQLCancel(link->cancel_handle ? link->cancel_handle : link->statement);
}

/* Querying */

static CellKind kind_of(SQLSMALLINT type) {
    switch (type) {
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT:
        return CELL_INTEGER;
    case SQL_DECIMAL:
    case SQL_NUMERIC:
        return CELL_DECIMAL;
    case SQL_REAL:
    case SQL_FLOAT:
    case SQL_DOUBLE:
        return CELL_REAL;
    case SQL_BIT:
        return CELL_BOOLEAN;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
        return CELL_BYTES;
    case SQL_TYPE_TIME:
    case SQL_TYPE_TIMESTAMP:
        return CELL_CLOCK;
    default:
        return CELL_TEXT;
    }
}

static CellKind describe_column(const Link *link, int column, Collector *collector) {
    char name[256] = "";
    SQLSMALLINT type = SQL_VARCHAR;
    SQLSMALLINT unused = 0;
    link->api.SQLDescribeCol(link->statement, column + 1, (SQLCHAR *)name, sizeof name, &unused,
                             &type, &(SQLULEN){0}, &unused, &unused);
    collector_set_name(collector, column, name);
    return kind_of(type);
}

/* A long value comes in pieces. */
static bool read_value(const Link *link, int column, CellKind kind, Collector *collector,
                       Value *value) {
    char piece[4096];
    bool binary = kind == CELL_BYTES;
    SQLLEN room = (SQLLEN)sizeof piece - !binary;
    g_autoptr(GString) text = g_string_new(NULL);
    for (bool more = true; more;) {
        SQLLEN left = 0;
        SQLRETURN code =
            link->api.SQLGetData(link->statement, column + 1, binary ? SQL_C_BINARY : SQL_C_CHAR,
                                 piece, sizeof piece, &left);
        if (code == SQL_NO_DATA)
            break;
        if (!SQL_SUCCEEDED(code) || left == SQL_NULL_DATA)
            return SQL_SUCCEEDED(code);
        more = left == SQL_NO_TOTAL || left > room;
        g_string_append_len(text, piece, more ? room : left);
    }
    *value = cell_read(collector, kind, text->str, text->len);
    return true;
}

static bool collect(const Link *link, Collector *collector) {
    SQLSMALLINT width = 0;
    if (!SQL_SUCCEEDED(link->api.SQLNumResultCols(link->statement, &width)))
        return false;
    if (width == 0)
        return true;
    collector_set_width(collector, width);
    g_autofree CellKind *kinds = g_new(CellKind, width);
    for (int i = 0; i < width; i++)
        kinds[i] = describe_column(link, i, collector);

    SQLRETURN code = SQL_SUCCESS;
    while (!collector->full && SQL_SUCCEEDED(code = link->api.SQLFetch(link->statement))) {
        Value *row = collector_add_row(collector);
        for (int i = 0; row && i < width; i++)
            if (!read_value(link, i, kinds[i], collector, &row[i]))
                return false;
    }
    return collector->full || code == SQL_NO_DATA;
}

static EngineStatus explain_failure(const Link *link, Error *error) {
    Diagnostic diagnostic = read_diagnostic(&link->api, SQL_HANDLE_STMT, link->statement);
    /* The classes "connection exception" and PostgreSQL's "shutdown". */
    if (g_str_has_prefix(diagnostic.state, "08") || g_str_has_prefix(diagnostic.state, "57P"))
        return server_lost(diagnostic.message, error);
    return driver_reject(error, error_code_of_sqlstate(diagnostic.state), diagnostic.state, -1,
                         diagnostic.message);
}

static EngineStatus odbc_query(void *opaque, const char *sql, Collector *collector, Error *error) {
    const Link *link = opaque;
    /* Drivers answer this with whatever error they met last. */
    if (!sql[strspn(sql, " \t\r\n;")])
        return ENGINE_DONE;
    SQLRETURN code = link->api.SQLExecDirect(link->statement, (SQLCHAR *)sql, SQL_NTS);
    bool done = code == SQL_NO_DATA || (SQL_SUCCEEDED(code) && collect(link, collector));
    EngineStatus status = done ? ENGINE_DONE : explain_failure(link, error);
    link->api.SQLFreeStmt(link->statement, SQL_CLOSE);
    return status;
}

/* Choosing the profile */

static const char *ask_driver(ServerEngine *server, SQLUSMALLINT item) {
    const Link *link = server->link;
    char answer[64] = "";
    link->api.SQLGetInfo(link->connection, item, answer, sizeof answer, &(SQLSMALLINT){0});
    return arena_strdup(server->arena, answer);
}

static Product find_product(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(PRODUCTS); i++)
        if (g_str_has_prefix(name, PRODUCTS[i].profile->traits.name))
            return PRODUCTS[i];
    return (Product){&STANDARD_PROFILE};
}

static bool check_in_memory(ServerEngine *server, Error *error) {
    g_autofree char *file = server_query_text(
        server, "SELECT 'file:' || file FROM pragma_database_list WHERE name = 'main'", error);
    return g_strcmp0(file, "file:") == 0 ||
           error_set(error, ERROR_SYSTEM, "the driver will not open a database in memory");
}

static bool odbc_identify(ServerEngine *server, Error *error) {
    const char *name = ask_driver(server, SQL_DBMS_NAME);
    Product product = find_product(name);
    server->keywords = product.keywords;
    if (product.keywords && !server_reconnect(server, error))
        return false;
    if (product.profile == &SQLITE_PROFILE && !check_in_memory(server, error))
        return false;

    ServerProfile *profile = arena_copy(server->arena, product.profile, sizeof(ServerProfile));
    profile->traits.name = name;
    profile->reset_session = NULL; /* it would undo the settings that a driver makes */
    server_set_profile(server, profile,
                       arena_printf(server->arena, "%s (ODBC)", ask_driver(server, SQL_DBMS_VER)));
    return true;
}

const Client ODBC_CLIENT = {odbc_connect, odbc_disconnect, odbc_query, odbc_abort, odbc_identify};
