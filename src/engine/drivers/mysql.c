/* MariaDB and MySQL, through MariaDB Connector/C. The scratch space is a database. */
#include "base/library.h"
#include "base/regex.h"
#include "engine/drivers/cell.h"
#include "engine/drivers/mysql_address.h"
#include "engine/drivers/server.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

/* The connector's name for a connection is ours for the dialect. */
#define MYSQL Connection
#include <errmsg.h>
#include <mysql.h>
#include <mysqld_error.h>
#undef MYSQL

enum { BINARY_CHARSET = 63 }; /* the protocol's number for it */

#define FUNCTIONS(X)                 \
    X(Api, mysql_close)              \
    X(Api, mysql_errno)              \
    X(Api, mysql_sqlstate)           \
    X(Api, mysql_error)              \
    X(Api, mysql_fetch_fields)       \
    X(Api, mysql_fetch_lengths)      \
    X(Api, mysql_fetch_row)          \
    X(Api, mysql_free_result)        \
    X(Api, mysql_get_client_version) \
    X(Api, mysql_get_socket)         \
    X(Api, mysql_get_ssl_cipher)     \
    X(Api, mysql_init)               \
    X(Api, mysql_next_result)        \
    X(Api, mysql_num_fields)         \
    X(Api, mysql_options)            \
    X(Api, mysql_real_connect)       \
    X(Api, mysql_real_query)         \
    X(Api, mysql_use_result)

typedef struct {
    FUNCTIONS(LIBRARY_FIELD)
} Api;

static const LibrarySymbol SYMBOLS[] = {FUNCTIONS(LIBRARY_SYMBOL)};
static const Library LIBRARY = {"libmariadb.so.3", "libmariadb3", SYMBOLS, G_N_ELEMENTS(SYMBOLS)};

typedef struct {
    Api api;
    Connection *connection;
    int socket; /* a duplicate, which the connector cannot close under mysql_abort */
} Link;

static const char *const ENTER[] = {
    "USE {space}",
    "SET character_set_client = utf8mb4, character_set_results = utf8mb4,"
    " collation_connection = @@collation_database",
    "SET sql_mode = 'STRICT_TRANS_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION',"
    " time_zone = '+00:00',"
    " autocommit = 1, div_precision_increment = 4, group_concat_max_len = 1048576,"
    " sql_safe_updates = 0, sql_select_limit = 18446744073709551615, sql_auto_is_null = 0",
    NULL,
};

static const LeaseSql LEASE = {
    .mark =
        (const char *const[]){"DO GET_LOCK('{scratch}', 2)", "SET wait_timeout = 2000000", NULL},
    .unused =
        (const char *const[]){
            "SELECT schema_name, CONCAT('DROP DATABASE IF EXISTS ', schema_name)"
            " FROM information_schema.schemata"
            " WHERE schema_name LIKE 'sqlattest%' AND IS_FREE_LOCK(schema_name) AND NOT EXISTS"
            "  (SELECT 1 FROM information_schema.processlist WHERE db = BINARY schema_name)",
            "SELECT user, CONCAT('DROP USER IF EXISTS ', user) FROM mysql.user"
            " WHERE user LIKE 'sqlattest%' AND IS_FREE_LOCK(user)",
            NULL},
};

static const AccountSql ACCOUNT = {
    .create = "CREATE USER {scratch} IDENTIFIED BY '{password}'",
    .grant = (const char *const[]){"GRANT ALL ON {scratch}.* TO {scratch}", NULL},
    .drop = "DROP USER IF EXISTS {scratch}",
    .size_query = "SELECT CONCAT(COALESCE(SUM(data_length + index_length), 0))"
                  " FROM information_schema.tables WHERE table_schema = '{scratch}'",
    /* Views and routines run as their definer. */
    .seal = (const char *const[]){"REVOKE ALL ON {scratch}.* FROM {scratch}",
                                  "GRANT SELECT, EXECUTE ON {scratch}.* TO {scratch}", NULL},
    .grant_reading =
        (const char *const[]){"GRANT SELECT, EXECUTE, SHOW VIEW ON {space}.* TO {scratch}", NULL},
    .only_read = (const char *const[]){"SET SESSION TRANSACTION READ ONLY", NULL},
    /* Some servers open the databases named test to all. */
    .other_rights = "SELECT 1 FROM information_schema.schemata WHERE schema_name NOT IN"
                    " (DATABASE(), 'information_schema', 'performance_schema')",
    .grants_query = "SHOW GRANTS",
};

/* Hosted servers often have this on, and switching it off takes a privilege, even for a session. */
static const char KEY_RULE[] =
    "SHOW VARIABLES WHERE Value = 'ON'"
    " AND Variable_name IN ('sql_require_primary_key', 'innodb_force_primary_key')";

/* The scratch space must hold any text, so a narrower character set gives way to utf8mb4. */
static const char SETTINGS_QUERY[] =
    "SELECT @@collation_database, '+00:00', COALESCE("
    " (SELECT collation_name FROM information_schema.collations WHERE character_set_name = "
    "'utf8mb4'"
    "   AND collation_name = CONCAT('utf8mb4', SUBSTRING(@@collation_database, LOCATE('_', "
    "@@collation_database)))"
    "   AND @@collation_database LIKE 'utf8%'),"
    " CASE WHEN @@collation_database LIKE 'utf8mb4%' THEN @@collation_database"
    "      WHEN @@collation_database LIKE '%bin' THEN 'utf8mb4_bin'"
    "      ELSE 'utf8mb4_general_ci' END)";

/* The defaults differ most in whether trailing spaces count, and in how signs sort. */
static const char OTHER_SETTINGS_QUERY[] =
    "SELECT collation_name, '+00:00', collation_name FROM information_schema.collations"
    " WHERE collation_name <> @@collation_database AND collation_name IN"
    "  ('utf8mb4_0900_ai_ci', 'utf8mb4_general_ci', 'utf8mb4_unicode_520_nopad_ci')"
    " ORDER BY collation_name LIMIT 1";

static const char *const VISIT[] = {"SET SESSION TRANSACTION READ ONLY",
                                    "SET sql_mode = '', sql_quote_show_create = 1", NULL};

#define PROFILE(...)                                                                       \
    {                                                                                      \
        .traits = {.dialect = MYSQL, .analyze = "ANALYZE TABLE", __VA_ARGS__},             \
        .create = "CREATE DATABASE {scratch} CHARACTER SET utf8mb4 COLLATE {locale}",      \
        .drop = "DROP DATABASE IF EXISTS {scratch}", .enter = ENTER,                       \
        .cancel_query = "SELECT CONCAT('KILL QUERY ', CONNECTION_ID())", .lease = &LEASE,  \
        .key_rule = KEY_RULE, .settings_query = SETTINGS_QUERY,                            \
        .other_settings_query = OTHER_SETTINGS_QUERY, .account = &ACCOUNT, .visit = VISIT, \
    }

const ServerProfile MARIADB_PROFILE = PROFILE(.name = "MariaDB");
const ServerProfile MYSQL_PROFILE =
    PROFILE(.name = "MySQL", .expression_indexes = true, .totals_empty_rollup = true);

/* Connecting */

/*
 * The connector has no modes. Its ENFORCE only prefers TLS, and its VERIFY_SERVER_CERT checks the
 * host's name too. Without that, 3.3 still checks against an authority, but 3.4 checks nothing.
 */
static void set_tls(const Link *link, const MysqlAddress *address) {
    enum { CONNECTOR_3_4 = 30400 };
    const Api *api = &link->api;
    Connection *connection = link->connection;
    TlsMode needs_verify =
        api->mysql_get_client_version() < CONNECTOR_3_4 ? TLS_VERIFY_IDENTITY : TLS_VERIFY_CA;
    api->mysql_options(connection, MYSQL_OPT_SSL_ENFORCE, &(my_bool){address->tls != TLS_DISABLED});
    api->mysql_options(connection, MYSQL_OPT_SSL_VERIFY_SERVER_CERT,
                       &(my_bool){address->tls >= needs_verify});
    api->mysql_options(connection, MYSQL_OPT_SSL_CA, address->authority);
    api->mysql_options(connection, MYSQL_OPT_SSL_CERT, address->certificate);
    api->mysql_options(connection, MYSQL_OPT_SSL_KEY, address->key);
}

/* Returns why it failed, or NULL. */
static const char *connect_to(const Link *link, const MysqlAddress *address, Deadline deadline) {
    const Api *api = &link->api;
    Connection *connection = link->connection;
    if (!address->ignores_option_files)
        api->mysql_options(connection, MYSQL_READ_DEFAULT_GROUP, "sqlattest");
    api->mysql_options(connection, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    api->mysql_options(connection, MYSQL_OPT_CONNECT_TIMEOUT,
                       &(unsigned){server_connect_seconds(deadline)});
    api->mysql_options(connection, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
    /* Otherwise "localhost" means the default socket, and so perhaps another server. */
    if (address->port)
        api->mysql_options(connection, MYSQL_OPT_PROTOCOL, &(unsigned){MYSQL_PROTOCOL_TCP});
    set_tls(link, address);
    if (!api->mysql_real_connect(connection, address->host, address->user, address->password,
                                 address->database, address->port, address->socket, 0))
        return api->mysql_error(connection);
    if (address->tls >= TLS_REQUIRED && !api->mysql_get_ssl_cipher(connection))
        return "SSL is required, but the server does not support it";
    /* A silent new session would be outside the scratch space. An option file may ask for it. */
    api->mysql_options(connection, MYSQL_OPT_RECONNECT, &(my_bool){false});
    return NULL;
}

static void *mysql_connect_link(const ServerEngine *server, Deadline deadline, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    MysqlAddress address = {0};
    Link link = {0};
    if (!mysql_address_read(arena, server->engine.address, &address, error) ||
        !library_load(&LIBRARY, &link.api, error))
        return NULL;
    /* An option file could send a throwaway server's session to the user's own server. */
    address.ignores_option_files = server->engine.options.is_throwaway;
    if (!server->engine.options.is_visitor)
        address.database = NULL;
    if (server->account_password) {
        address.user = server->scratch;
        address.password = server->account_password;
    }
    link.connection = link.api.mysql_init(NULL);
    const char *failure = connect_to(&link, &address, deadline);
    if (failure) {
        server_refused(server->engine.address, failure, error);
        link.api.mysql_close(link.connection);
        return NULL;
    }
    link.socket = fcntl(link.api.mysql_get_socket(link.connection), F_DUPFD_CLOEXEC, 0);
    return g_memdup2(&link, sizeof link);
}

static void mysql_disconnect(void *opaque) {
    g_autofree Link *link = opaque;
    link->api.mysql_close(link->connection);
    close(link->socket);
}

static void mysql_abort(void *opaque) {
    const Link *link = opaque;
    shutdown(link->socket, SHUT_RDWR);
}

/* Querying */

static CellKind kind_of(const MYSQL_FIELD *field) {
    switch (field->type) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
    case MYSQL_TYPE_LONGLONG:
    case MYSQL_TYPE_YEAR:
        return CELL_INTEGER;
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL:
        return CELL_DECIMAL;
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE:
        return CELL_REAL;
    case MYSQL_TYPE_BIT:
        return CELL_BYTES;
    case MYSQL_TYPE_TIME:
    case MYSQL_TYPE_DATETIME:
    case MYSQL_TYPE_TIMESTAMP:
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_NEWDATE:
    case MYSQL_TYPE_JSON:
        return CELL_TEXT;
    default:
        return field->charsetnr == BINARY_CHARSET ? CELL_BYTES : CELL_TEXT;
    }
}

static void collect(const Api *api, MYSQL_RES *rows, Collector *collector) {
    int width = (int)api->mysql_num_fields(rows);
    const MYSQL_FIELD *fields = api->mysql_fetch_fields(rows);
    collector_set_width(collector, width);
    for (int i = 0; i < width; i++)
        collector_set_name(collector, i, fields[i].name);
    for (MYSQL_ROW cells; (cells = api->mysql_fetch_row(rows));) {
        const unsigned long *lengths = api->mysql_fetch_lengths(rows);
        Value *row = collector_add_row(collector);
        for (int i = 0; row && i < width; i++)
            if (cells[i])
                row[i] = cell_read(collector, kind_of(&fields[i]), cells[i], lengths[i]);
    }
}

/* Its SQLSTATEs are coarse: an ambiguous column has that of a broken constraint. */
static ErrorCode code_of(unsigned number, const char *sqlstate) {
    static const struct {
        unsigned number;
        ErrorCode code;
    } CODES[] = {
        {ER_PARSE_ERROR, ERROR_SYNTAX},
        {ER_NO_SUCH_TABLE, ERROR_NO_TABLE},
        {ER_BAD_FIELD_ERROR, ERROR_NO_COLUMN},
        {ER_SP_DOES_NOT_EXIST, ERROR_NO_FUNCTION},
        {ER_NON_UNIQ_ERROR, ERROR_AMBIGUOUS_COLUMN},
        {ER_INVALID_GROUP_FUNC_USE, ERROR_MISPLACED_AGGREGATE},
        {ER_OPERAND_COLUMNS, ERROR_COLUMN_COUNT},
        {ER_WRONG_NUMBER_OF_COLUMNS_IN_SELECT, ERROR_COLUMN_COUNT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CODES); i++)
        if (CODES[i].number == number)
            return CODES[i].code;
    return error_code_of_sqlstate(sqlstate);
}

static bool is_out_of_room(unsigned code, const char *message) {
    return (code == ER_OPTION_PREVENTS_STATEMENT && strstr(message, "max-session-mem-used")) ||
           code == ER_RECORD_FILE_FULL || code == ER_DISK_FULL || code == ER_OUTOFMEMORY ||
           code == ER_OUT_OF_RESOURCES ||
           (code <= ER_GET_ERRNO &&
            regex_matches(message, "No space left on device|^Can't change size of file"));
}

static EngineStatus explain_failure(const Link *link, Error *error) {
    unsigned code = link->api.mysql_errno(link->connection);
    const char *message = link->api.mysql_error(link->connection);
    bool from_client = (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) ||
                       (code >= CER_MIN_ERROR && code <= CER_MAX_ERROR);
    if (from_client || code == ER_SERVER_SHUTDOWN || code == ER_CONNECTION_KILLED)
        return server_lost(message, error);
    if (code == ER_QUERY_INTERRUPTED || code == ER_STATEMENT_TIMEOUT)
        return driver_fail(error, ENGINE_TIMED_OUT, "%s", message);
    const char *sqlstate = link->api.mysql_sqlstate(link->connection);
    if (is_out_of_room(code, message))
        return driver_out_of_room(error);
    return driver_reject(error, code_of(code, sqlstate), sqlstate, -1, message);
}

static EngineStatus mysql_query_link(void *opaque, const char *sql, Collector *collector,
                                     Error *error) {
    const Link *link = opaque;
    const Api *api = &link->api;
    if (api->mysql_real_query(link->connection, sql, strlen(sql)) != 0)
        return explain_failure(link, error);
    /* A CALL can have several results. The last one with rows counts. */
    do {
        MYSQL_RES *rows = api->mysql_use_result(link->connection);
        if (rows)
            collect(api, rows, collector);
        api->mysql_free_result(rows);
    } while (!api->mysql_errno(link->connection) && api->mysql_next_result(link->connection) == 0);
    return api->mysql_errno(link->connection) ? explain_failure(link, error) : ENGINE_DONE;
}

static bool mysql_identify(ServerEngine *server, Error *error) {
    g_autofree char *version = server_query_text(server, "SELECT VERSION()", error);
    if (!version)
        return false;
    const ServerProfile *profile = strstr(version, "MariaDB") ? &MARIADB_PROFILE : &MYSQL_PROFILE;
    version[strcspn(version, "-")] = '\0';
    server_set_profile(server, profile, version);
    return true;
}

const Client MARIADB_CLIENT = {mysql_connect_link, mysql_disconnect, mysql_query_link, mysql_abort,
                               mysql_identify};
