#include "engine/drivers/pq.h"

#include "base/library.h"
#include "base/words.h"
#include "engine/drivers/cell.h"

#include <fcntl.h>
#include <libpq-fe.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_OPTIONS = 8, POLL_MILLISECONDS = 20 };

#define FUNCTIONS(X)             \
    X(Api, PQclear)              \
    X(Api, PQconnectPoll)        \
    X(Api, PQconnectStartParams) \
    X(Api, PQconninfoFree)       \
    X(Api, PQconninfoParse)      \
    X(Api, PQerrorMessage)       \
    X(Api, PQfinish)             \
    X(Api, PQfname)              \
    X(Api, PQftype)              \
    X(Api, PQgetResult)          \
    X(Api, PQgetisnull)          \
    X(Api, PQgetlength)          \
    X(Api, PQgetvalue)           \
    X(Api, PQnfields)            \
    X(Api, PQntuples)            \
    X(Api, PQpass)               \
    X(Api, PQputCopyData)        \
    X(Api, PQputCopyEnd)         \
    X(Api, PQresultErrorField)   \
    X(Api, PQresultStatus)       \
    X(Api, PQsendQueryParams)    \
    X(Api, PQsetNoticeProcessor) \
    X(Api, PQsetSingleRowMode)   \
    X(Api, PQsocket)             \
    X(Api, PQstatus)

typedef struct {
    FUNCTIONS(LIBRARY_FIELD)
} Api;

static const LibrarySymbol SYMBOLS[] = {FUNCTIONS(LIBRARY_SYMBOL)};
static const Library LIBRARY = {"libpq.so.5", "libpq5", SYMBOLS, G_N_ELEMENTS(SYMBOLS)};

typedef struct {
    Api api;
    PGconn *connection;
    int socket; /* a duplicate, which libpq cannot close under pq_abort */
} Link;

/* Connecting */

static void ignore_notice(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *message) {
}

/* libpq's own message would quote the URL, password and all. */
static bool check_url(const Api *api, const char *url, Error *error) {
    PQconninfoOption *parsed = api->PQconninfoParse(url, NULL);
    api->PQconninfoFree(parsed);
    if (parsed)
        return true;
    error_set(error, ERROR_INPUT, "libpq cannot read the engine's address");
    return error_hint(error, "check its options, and write %% in a password as %%25");
}

static PGconn *start_connecting(const Api *api, const char *url, const PqOption *options) {
    const char *keywords[MOST_OPTIONS + 2] = {"dbname"};
    const char *values[MOST_OPTIONS + 2] = {url};
    for (int i = 0; options[i].keyword; i++) {
        g_assert(i < MOST_OPTIONS);
        keywords[i + 1] = options[i].keyword;
        values[i + 1] = options[i].value;
    }
    PGconn *connection = api->PQconnectStartParams(keywords, values, true);
    api->PQsetNoticeProcessor(connection, ignore_notice, NULL);
    return connection;
}

/* NULL, or why it failed. */
static const char *finish_connecting(const Api *api, PGconn *connection, Deadline deadline) {
    PostgresPollingStatusType status = PGRES_POLLING_WRITING;
    while (status != PGRES_POLLING_OK) {
        if (status == PGRES_POLLING_FAILED || api->PQstatus(connection) == CONNECTION_BAD)
            return api->PQerrorMessage(connection);
        if (deadline_passed(deadline))
            return deadline_cancelled(deadline) ? "interrupted" : "it did not answer in time";
        struct pollfd wanted = {api->PQsocket(connection),
                                status == PGRES_POLLING_READING ? POLLIN : POLLOUT};
        if (poll(&wanted, 1, POLL_MILLISECONDS) > 0)
            status = api->PQconnectPoll(connection);
    }
    return NULL;
}

void *pq_connect(const char *url, const PqOption *options, Deadline deadline, Error *error) {
    Link link = {0};
    const Api *api = &link.api;
    if (!library_load(&LIBRARY, &link.api, error) || !check_url(api, url, error))
        return NULL;
    link.connection = start_connecting(api, url, options);
    const char *failure = finish_connecting(api, link.connection, deadline);
    if (failure) {
        server_refused(url, failure, error);
        api->PQfinish(link.connection);
        return NULL;
    }
    link.socket = fcntl(api->PQsocket(link.connection), F_DUPFD_CLOEXEC, 0);
    return g_memdup2(&link, sizeof link);
}

void pq_disconnect(void *opaque) {
    g_autofree Link *link = opaque;
    link->api.PQfinish(link->connection);
    close(link->socket);
}

void pq_abort(void *opaque) {
    const Link *link = opaque;
    shutdown(link->socket, SHUT_RDWR);
}

const char *pq_password(void *opaque) {
    const Link *link = opaque;
    return link->api.PQpass(link->connection);
}

/* Querying */

static CellKind kind_of(Oid type) {
    /* These numbers are fixed, but only the server's headers name them. */
    static const struct {
        Oid type;
        CellKind kind;
    } kinds[] = {
        {23, CELL_INTEGER},   /* integer */
        {20, CELL_INTEGER},   /* bigint */
        {21, CELL_INTEGER},   /* smallint */
        {1700, CELL_DECIMAL}, /* numeric */
        {700, CELL_REAL},     /* real */
        {701, CELL_REAL},     /* double precision */
        {16, CELL_BOOLEAN},   /* boolean */
        {17, CELL_BYTEA},     /* bytea */
        {1083, CELL_CLOCK},   /* time */
        {1114, CELL_CLOCK},   /* timestamp */
        {1184, CELL_CLOCK},   /* timestamp with time zone */
        {1296, CELL_CLOCK},   /* HSQLDB's number for the same */
        {1266, CELL_CLOCK},   /* time with time zone */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].type == type)
            return kinds[i].kind;
    return CELL_TEXT;
}

static void collect(const Api *api, const PGresult *part, Collector *collector) {
    int width = api->PQnfields(part);
    if (collector->result && !collector->result->names) {
        collector_set_width(collector, width);
        for (int i = 0; i < width; i++)
            collector_set_name(collector, i, api->PQfname(part, i));
    }
    for (int r = 0; r < api->PQntuples(part); r++) {
        Value *row = collector_add_row(collector);
        for (int i = 0; row && i < MIN(width, collector->result->width); i++)
            if (!api->PQgetisnull(part, r, i))
                row[i] = cell_read(collector, kind_of(api->PQftype(part, i)),
                                   api->PQgetvalue(part, r, i), api->PQgetlength(part, r, i));
    }
}

/* The server counts characters, from 1. */
static int blamed_offset(const char *sql, const char *position) {
    gint64 characters = position ? g_ascii_strtoll(position, NULL, 10) - 1 : -1;
    if (characters < 0 || characters > g_utf8_strlen(sql, -1) || !g_utf8_validate(sql, -1, NULL))
        return -1;
    return (int)(g_utf8_offset_to_pointer(sql, characters) - sql);
}

static EngineStatus explain_failure(const Link *link, const PGresult *part, const char *sql,
                                    Error *error) {
    const Api *api = &link->api;
    const char *message = api->PQresultErrorField(part, PG_DIAG_MESSAGE_PRIMARY);
    const char *severity = api->PQresultErrorField(part, PG_DIAG_SEVERITY_NONLOCALIZED);
    const char *state = api->PQresultErrorField(part, PG_DIAG_SQLSTATE);
    bool fatal = g_strcmp0(severity, "FATAL") == 0 || g_strcmp0(severity, "PANIC") == 0;
    /* The class "connection exception", but for the code that an unbound $1 gets. */
    bool disconnected = state && g_str_has_prefix(state, "08") && strcmp(state, "08P01") != 0;
    if (!message || fatal || disconnected)
        return server_lost(message ? message : api->PQerrorMessage(link->connection), error);
    if (g_strcmp0(state, "57014") == 0) /* query_canceled */
        return driver_fail(error, ENGINE_TIMED_OUT, "%s", message);
    if (state && word_in(state, "53100 53200 53400")) /* disk, memory, a limit on those */
        return driver_out_of_room(error);
    const char *position = api->PQresultErrorField(part, PG_DIAG_STATEMENT_POSITION);
    state = state ?: "";
    return driver_reject(error, error_code_of_sqlstate(state), state, blamed_offset(sql, position),
                         message);
}

static EngineStatus send_rows(const Link *link, const char *input, Error *error) {
    const Api *api = &link->api;
    bool is_sent = api->PQputCopyData(link->connection, input, (int)strlen(input)) == 1 &&
                   api->PQputCopyEnd(link->connection, NULL) == 1;
    return is_sent ? ENGINE_DONE : server_lost(api->PQerrorMessage(link->connection), error);
}

static EngineStatus receive(const Link *link, const PGresult *part, Statement statement,
                            Collector *collector, Error *error) {
    if (statement.input && link->api.PQresultStatus(part) == PGRES_COPY_IN)
        return send_rows(link, statement.input, error);
    switch (link->api.PQresultStatus(part)) {
    case PGRES_EMPTY_QUERY:
    case PGRES_COMMAND_OK:
        return ENGINE_DONE;
    case PGRES_SINGLE_TUPLE:
    case PGRES_TUPLES_OK:
        collect(&link->api, part, collector);
        return ENGINE_DONE;
    case PGRES_COPY_IN:
    case PGRES_COPY_OUT:
    case PGRES_COPY_BOTH:
        return server_lost("COPY is not supported", error);
    default:
        return explain_failure(link, part, statement.sql, error);
    }
}

static EngineStatus exchange(const Link *link, Statement statement, Collector *collector,
                             Error *error) {
    const Api *api = &link->api;
    /* The extended protocol takes one statement only, and is the one that HSQLDB needs. */
    if (!api->PQsendQueryParams(link->connection, statement.sql, 0, NULL, NULL, NULL, NULL, 0))
        return server_lost(api->PQerrorMessage(link->connection), error);
    api->PQsetSingleRowMode(link->connection);

    EngineStatus status = ENGINE_DONE;
    for (PGresult *part; status != ENGINE_LOST && (part = api->PQgetResult(link->connection));) {
        EngineStatus received = receive(link, part, statement, collector, error);
        if (received != ENGINE_DONE)
            status = received;
        api->PQclear(part);
    }
    return status;
}

EngineStatus pq_query(void *opaque, const char *sql, Collector *collector, Error *error) {
    return exchange(opaque, (Statement){sql}, collector, error);
}

EngineStatus pq_copy(void *opaque, const char *sql, const char *input, Error *error) {
    return exchange(opaque, (Statement){sql, .input = input}, &(Collector){0}, error);
}
