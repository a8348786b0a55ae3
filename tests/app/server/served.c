#include "served.h"

#include <glib/gstdio.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The server */

static GStrv command_with(const char *options) {
    g_autofree char *line = g_strconcat("sqlattest serve --no-open --port 0 ", options, NULL);
    GStrv command = g_strsplit(g_strstrip(line), " ", -1);
    g_free(command[0]);
    command[0] = g_strdup(g_getenv("SQLATTEST"));
    return command;
}

static void die_with_test(G_GNUC_UNUSED void *unused) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

Served *served_start(const char *options) {
    Served *served = g_new0(Served, 1);
    g_auto(GStrv) command = command_with(options);
    int output = -1, log = g_file_open_tmp("sqlattest-serve-XXXXXX", &served->log, NULL);
    g_assert_true(g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)command, NULL, G_SPAWN_DO_NOT_REAP_CHILD, die_with_test, NULL,
        -1, -1, log, NULL, NULL, 0, &served->pid, NULL, &output, NULL, NULL));
    close(log);
    FILE *stream = fdopen(output, "r");
    char line[512];
    g_assert_nonnull(fgets(line, sizeof line, stream));
    fclose(stream);
    served->address = g_strdup(g_strchomp(line));
    g_assert_true(g_uri_split_network(line, G_URI_FLAGS_NONE, NULL, NULL, &served->port, NULL));
    const char *token = strstr(line, "?token=");
    served->token = token ? g_strdup(token + strlen("?token=")) : NULL;
    return served;
}

static void served_free(Served *served) {
    g_unlink(served->log);
    g_free(served->log);
    g_free(served->address);
    g_free(served->token);
    g_free(served);
}

void served_kill(Served *served) {
    kill(served->pid, SIGKILL);
    waitpid(served->pid, NULL, 0);
    served_free(served);
}

void served_stop(Served *served) {
    int status = 0;
    kill(served->pid, SIGTERM);
    waitpid(served->pid, &status, 0);
    g_autofree char *log = NULL;
    g_assert_true(g_file_get_contents(served->log, &log, NULL, NULL));
    if (status != 0 || strstr(log, "Sanitizer"))
        g_error("the server ended with status %d:\n%s", status, log);
    served_free(served);
}

char *served_refusal(const char *options) {
    g_auto(GStrv) command = command_with(options);
    char *errors = NULL;
    int status = 0;
    g_assert_true(
        g_spawn_sync(NULL, command, NULL, 0, die_with_test, NULL, NULL, &errors, &status, NULL));
    g_assert_cmpint(WEXITSTATUS(status), ==, 2);
    return errors;
}

/* Until it has started anew, a child has the server's arguments. */
static bool is_job(const char *pid) {
    static const char ARGUMENTS[] = "sqlattest\0serve\0--job";
    g_autofree char *path = g_build_filename("/proc", pid, "cmdline", NULL);
    g_autofree char *arguments = NULL;
    size_t size = 0;
    return g_file_get_contents(path, &arguments, &size, NULL) && size == sizeof ARGUMENTS &&
           memcmp(arguments, ARGUMENTS, size) == 0;
}

static int count_jobs(GPid parent, GPid *last) {
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    g_autofree char *mark = g_strdup_printf("\nPPid:\t%d\n", parent);
    int count = 0;
    for (const char *name; (name = g_dir_read_name(processes));) {
        g_autofree char *path = g_build_filename("/proc", name, "status", NULL);
        g_autofree char *status = NULL;
        if (g_ascii_isdigit(name[0]) && g_file_get_contents(path, &status, NULL, NULL) &&
            strstr(status, mark) && is_job(name)) {
            *last = (GPid)g_ascii_strtoll(name, NULL, 10);
            count++;
        }
    }
    return count;
}

GPid served_await_jobs(const Served *served, int count) {
    GPid job = 0;
    while (count_jobs(served->pid, &job) != count)
        g_usleep(G_USEC_PER_SEC / 20);
    return count > 0 ? job : 0;
}

/* Requests */

static char *with_quotes(const char *text) {
    return g_strdelimit(g_strdup(text), "`", '"');
}

/* As HTTP/1.0, the response has no chunks, and ends with the connection. */
int served_send(const Served *served, const char *line, const char *headers, const char *body) {
    g_autoptr(GString) request = g_string_new(NULL);
    g_autofree char *json = with_quotes(body ? body : "");
    g_string_printf(request, "%s HTTP/1.0\r\n%s", line, headers);
    if (!strstr(headers, "Host:"))
        g_string_append_printf(request, "Host: 127.0.0.1:%d\r\n", served->port);
    if (body && !strstr(headers, "Content-Type:"))
        g_string_append(request, "Content-Type: application/json\r\n");
    if (body && !strstr(headers, "Content-Length:"))
        g_string_append_printf(request, "Content-Length: %zu\r\n", strlen(json));
    g_string_append_printf(request, "\r\n%s", json);

    int client = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {AF_INET, htons((uint16_t)served->port), {htonl(INADDR_LOOPBACK)}};
    g_assert_no_errno(connect(client, (struct sockaddr *)&address, sizeof address));
    g_assert_cmpint(send(client, request->str, request->len, MSG_NOSIGNAL), ==, request->len);
    return client;
}

static json_t *parse_events(const char *body) {
    json_t *events = json_array();
    g_auto(GStrv) lines = g_strsplit(body, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, "data: "))
            g_assert_cmpint(json_array_append_new(events, json_loads(*line + 6, 0, NULL)), ==, 0);
    return events;
}

Reply *reply_receive(int socket) {
    g_autoptr(GString) text = g_string_new(NULL);
    char bytes[1 << 14];
    for (ssize_t size; (size = read(socket, bytes, sizeof bytes)) > 0;)
        g_string_append_len(text, bytes, size);
    close(socket);
    const char *gap = strstr(text->str, "\r\n\r\n");
    g_assert_nonnull(gap);
    Reply *reply = g_new(Reply, 1);
    reply->status = (int)g_ascii_strtoll(text->str + strlen("HTTP/1.1 "), NULL, 10);
    reply->head = g_strndup(text->str, (size_t)(gap + 2 - text->str));
    reply->body = g_strdup(gap + 4);
    reply->json = strstr(reply->head, "text/event-stream") ? parse_events(reply->body)
                                                           : json_loads(reply->body, 0, NULL);
    return reply;
}

void reply_free(Reply *reply) {
    json_decref(reply->json);
    g_free(reply->head);
    g_free(reply->body);
    g_free(reply);
}

Reply *served_ask(const Served *served, const char *line, const char *headers, const char *body) {
    return reply_receive(served_send(served, line, headers, body));
}

Reply *served_post(const Served *served, const char *path, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *body = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = g_strconcat("POST ", path, NULL);
    return served_ask(served, line, "", body);
}

/* Assertions */

json_t *reply_at(const Reply *reply, const char *path) {
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);
    json_t *json = reply->json;
    for (char **step = steps; *step; step++) {
        int64_t index = g_ascii_strtoll(*step, NULL, 10);
        json = json_is_array(json)
                   ? json_array_get(json, index < 0 ? json_array_size(json) - 1 : (size_t)index)
                   : json_object_get(json, *step);
    }
    return json;
}

const char *reply_text(const Reply *reply, const char *path) {
    const char *text = json_string_value(reply_at(reply, path));
    if (!text)
        g_error("there is no text at %s in %s", path, reply->body);
    return text;
}

void reply_expect(const Reply *reply, const char *path, const char *expected) {
    g_autofree char *text = with_quotes(expected);
    g_autoptr(json_t) wanted = json_loads(text, JSON_DECODE_ANY, NULL);
    if (!json_equal(reply_at(reply, path), wanted))
        g_error("%s is not %s in %s", path, text, reply->body);
}

void expect_status(Reply *reply, int status) {
    if (reply->status != status)
        g_error("the status is %d, not %d: %s", reply->status, status, reply->body);
    reply_free(reply);
}

void expect_refusal(Reply *reply, int status, const char *code) {
    g_assert_cmpstr(reply_text(reply, "error/code"), ==, code);
    g_assert_cmpstr(reply_text(reply, "error/message"), !=, "");
    expect_status(reply, status);
}

void expect_rows(Reply *reply, const char *rows) {
    reply_expect(reply, "rows", rows);
    expect_status(reply, 200);
}
