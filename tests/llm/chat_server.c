/*
 * A scripted chat-completions server on loopback, for tests.
 *
 *     chat_server SCRIPT.json [REQUESTS.jsonl] [--until-eof]
 *
 * It prints its port on a line and serves http://127.0.0.1:PORT/v1 until it is killed, or with
 * --until-eof until its standard input closes. Before answering a request it appends it to
 * REQUESTS.jsonl as {"method", "path", "headers" (names in lower case), "body"}.
 * C tests start it with scripted.h (the dependency `scripted_chat`).
 *
 * The script is {"key": ..., "models": [...], "replies": [...]}, or just the array of replies.
 * With "key", any other key gets a 401. With "models", any other model gets a 404, and GET /models
 * lists them. A chat request gets the first reply that fits it and is not used up, or else a 400.
 *
 *   Which requests a reply fits
 *     "when": TEXT      the request's body holds this text
 *     "last": TEXT      its last message, as JSON, holds this text
 *     "repeat": true    the reply is never used up
 *   A well-formed stream
 *     "text": TEXT      sent a word at a time; any other JSON value is sent as its JSON text
 *     "reasoning": TEXT
 *     "calls": [{"name": NAME, "arguments": OBJECT or TEXT}]
 *     "finish": REASON  "stop" or "tool_calls" unless given; null breaks off without one
 *     "usage": [PROMPT, COMPLETION]     [100, 10] unless given
 *   Or anything else
 *     "events": [...]   an object is sent as a `data:` event, a string as it is
 *     "body": OBJECT or TEXT            the whole body, with "status": N (200)
 *     "headers": {NAME: VALUE}
 *   How it is sent
 *     "crlf": true, "bytewise": true, "delay_ms": N (before each event),
 *     "hang": true      nothing more comes after the last piece, until the client leaves
 *
 * For example: [{"calls": [{"name": "execute_sql", "arguments": {"sql": "SELECT 1"}}]},
 *               {"text": "It gives 1."}]
 */
#include <glib.h>
#include <jansson.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    json_t *script;
    json_t *replies; /* those not used up */
    FILE *record;
    GMutex lock;
    int calls; /* so far, to give each its own id */
} Server;

typedef struct {
    Server *server;
    int socket;
} Client;

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static bool is_set(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

static char *as_text(const json_t *value) {
    return json_is_string(value) ? g_strdup(json_string_value(value))
                                 : json_dumps(value, JSON_ENCODE_ANY);
}

/* Reading */

static json_t *read_request(FILE *stream) {
    char line[8192];
    char method[16];
    char path[1024];
    if (!fgets(line, sizeof line, stream) || sscanf(line, "%15s %1023s", method, path) != 2)
        return NULL;
    json_t *headers = json_object();
    for (char *colon; fgets(line, sizeof line, stream) && (colon = strchr(line, ':'));) {
        g_autofree char *name = g_ascii_strdown(line, colon - line);
        json_object_set_new(headers, name, json_string(g_strstrip(colon + 1)));
    }
    const char *length = text_of(headers, "content-length");
    size_t size = length ? g_ascii_strtoull(length, NULL, 10) : 0;
    g_autofree char *body = g_malloc0(size + 1);
    size = fread(body, 1, size, stream);
    return json_pack("{ss ss so so?}", "method", method, "path", path, "headers", headers, "body",
                     json_loadb(body, size, 0, NULL));
}

/* Choosing the reply */

static json_t *refusal(int status, const char *code, const char *message) {
    return json_pack("{si s{s{ss ss ss}}}", "status", status, "body", "error", "message", message,
                     "type", "invalid_request_error", "code", code);
}

static bool holds(const json_t *value, const char *wanted) {
    g_autofree char *text = wanted ? json_dumps(value, 0) : NULL;
    return !wanted || (text && strstr(text, wanted));
}

static json_t *list_models(const json_t *models) {
    json_t *data = json_array();
    for (size_t i = 0; i < json_array_size(models); i++)
        json_array_append_new(data, json_pack("{sO}", "id", json_array_get(models, i)));
    return json_pack("{s{so}}", "body", "data", data);
}

static json_t *choose(Server *server, const json_t *request) {
    const json_t *body = json_object_get(request, "body");
    const json_t *models = json_object_get(server->script, "models");
    const char *key = text_of(server->script, "key");
    g_autofree char *bearer = g_strconcat("Bearer ", key, NULL);
    if (key && g_strcmp0(text_of(json_object_get(request, "headers"), "authorization"), bearer))
        return refusal(401, "invalid_api_key", "Incorrect API key provided");
    if (models && g_str_has_suffix(text_of(request, "path"), "/models"))
        return list_models(models);
    if (!g_str_has_suffix(text_of(request, "path"), "/v1/chat/completions"))
        return json_pack("{si ss}", "status", 404, "body", "404 page not found");
    bool known = !models;
    for (size_t i = 0; i < json_array_size(models); i++)
        known |= json_equal(json_array_get(models, i), json_object_get(body, "model"));
    if (!known)
        return refusal(404, "model_not_found", "The model does not exist");

    const json_t *messages = json_object_get(body, "messages");
    const json_t *last = json_array_get(messages, json_array_size(messages) - 1);
    for (size_t i = 0; i < json_array_size(server->replies); i++) {
        json_t *reply = json_array_get(server->replies, i);
        if (!holds(body, text_of(reply, "when")) || !holds(last, text_of(reply, "last")))
            continue;
        json_t *chosen = json_deep_copy(reply);
        if (!is_set(reply, "repeat"))
            json_array_remove(server->replies, i);
        return chosen;
    }
    return refusal(400, "script_ended", "the script has no reply for this request");
}

/* Making a well-formed stream */

static void add_delta(json_t *events, json_t *delta, const char *finish) {
    json_array_append_new(events, json_pack("{s[{si so ss?}]}", "choices", "index", 0, "delta",
                                            delta, "finish_reason", finish));
}

static void add_words(json_t *events, const char *field, const json_t *value) {
    g_autofree char *text = value ? as_text(value) : g_strdup("");
    for (const char *word = text; *word;) {
        size_t length = 1 + strcspn(word + 1, " ");
        add_delta(events, json_pack("{ss%}", field, word, length), NULL);
        word += length;
    }
}

static void add_call(json_t *events, int index, int number, const json_t *call) {
    g_autofree char *id = g_strdup_printf("call_%d", number);
    const json_t *given = json_object_get(call, "arguments");
    g_autofree char *arguments = given ? as_text(given) : g_strdup("{}");
    add_delta(events,
              json_pack("{s[{si ss ss s{ss ss}}]}", "tool_calls", "index", index, "id", id, "type",
                        "function", "function", "name", text_of(call, "name"), "arguments", ""),
              NULL);
    add_delta(events,
              json_pack("{s[{si s{ss}}]}", "tool_calls", "index", index, "function", "arguments",
                        arguments),
              NULL);
}

static json_t *make_events(Server *server, const json_t *reply) {
    json_t *events = json_array();
    add_delta(events, json_pack("{ss sn}", "role", "assistant", "content"), NULL);
    add_words(events, "reasoning_content", json_object_get(reply, "reasoning"));
    add_words(events, "content", json_object_get(reply, "text"));
    const json_t *calls = json_object_get(reply, "calls");
    for (size_t i = 0; i < json_array_size(calls); i++)
        add_call(events, (int)i, g_atomic_int_add(&server->calls, 1), json_array_get(calls, i));
    const json_t *finish = json_object_get(reply, "finish");
    if (json_is_null(finish) || is_set(reply, "hang"))
        return events;
    add_delta(events, json_object(),
              finish ? json_string_value(finish) : (calls ? "tool_calls" : "stop"));
    int prompt = 100;
    int completion = 10;
    json_unpack(json_object_get(reply, "usage"), "[ii]", &prompt, &completion);
    json_array_append_new(events, json_pack("{s[] s{si si}}", "choices", "usage", "prompt_tokens",
                                            prompt, "completion_tokens", completion));
    json_array_append_new(events, json_string("data: [DONE]\n\n"));
    return events;
}

/* Sending */

static void send_text(int socket, const char *text, bool bytewise) {
    for (size_t left = strlen(text); left > 0;) {
        ssize_t sent = send(socket, text, bytewise ? 1 : left, MSG_NOSIGNAL);
        if (sent <= 0)
            return;
        text += sent;
        left -= sent;
        if (bytewise)
            g_usleep(100);
    }
}

static void send_head(int socket, const json_t *reply) {
    const json_t *body = json_object_get(reply, "body");
    const json_t *status = json_object_get(reply, "status");
    const char *type = json_is_string(body) ? "text/html" : "application/json";
    g_autoptr(GString) head = g_string_new(NULL);
    g_string_printf(head, "HTTP/1.1 %d Scripted\r\nConnection: close\r\nContent-Type: %s\r\n",
                    status ? (int)json_integer_value(status) : 200,
                    body ? type : "text/event-stream");
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(reply, "headers"), name, value)
        g_string_append_printf(head, "%s: %s\r\n", name, json_string_value(value));
    send_text(socket, g_string_append(head, "\r\n")->str, false);
}

static void send_events(const Client *client, const json_t *reply) {
    json_t *given = json_object_get(reply, "events");
    json_auto_t *events = given ? json_incref(given) : make_events(client->server, reply);
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        g_autofree char *text = as_text(event);
        g_autoptr(GString) piece = g_string_new(text);
        if (!json_is_string(event))
            g_string_printf(piece, "data: %s\n\n", text);
        if (is_set(reply, "crlf"))
            g_string_replace(piece, "\n", "\r\n", 0);
        g_usleep(1000 * json_integer_value(json_object_get(reply, "delay_ms")));
        send_text(client->socket, piece->str, is_set(reply, "bytewise"));
    }
}

static void *serve(void *opaque) {
    g_autofree Client *client = opaque;
    Server *server = client->server;
    FILE *stream = fdopen(client->socket, "r");
    json_auto_t *request = read_request(stream);
    if (request) {
        g_mutex_lock(&server->lock);
        if (server->record) {
            json_dumpf(request, server->record, 0);
            fputc('\n', server->record);
            fflush(server->record);
        }
        json_auto_t *reply = choose(server, request);
        g_mutex_unlock(&server->lock);

        send_head(client->socket, reply);
        const json_t *body = json_object_get(reply, "body");
        g_autofree char *text = body ? as_text(body) : NULL;
        if (text)
            send_text(client->socket, text, is_set(reply, "bytewise"));
        else
            send_events(client, reply);
        while (is_set(reply, "hang") && fgetc(stream) != EOF)
            continue;
    }
    fclose(stream);
    return NULL;
}

static void *leave_at_eof(G_GNUC_UNUSED void *nothing) {
    while (getchar() != EOF)
        continue;
    _exit(0);
}

static int listen_on_loopback(void) {
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        g_error("cannot listen: %s", g_strerror(errno));
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    return listener;
}

int main(int argc, char **argv) {
    bool until_eof = strcmp(argv[argc - 1], "--until-eof") == 0;
    argc -= until_eof;
    json_error_t problem = {.text = "usage: chat_server SCRIPT [REQUESTS] [--until-eof]"};
    Server server = {.script = argc > 1 ? json_load_file(argv[1], 0, &problem) : NULL};
    if (!server.script) {
        fprintf(stderr, "%s\n", problem.text);
        return 2;
    }
    server.replies =
        json_is_array(server.script) ? server.script : json_object_get(server.script, "replies");
    server.record = argc > 2 ? fopen(argv[2], "a") : NULL;
    if (until_eof)
        g_thread_unref(g_thread_new("input", leave_at_eof, NULL));
    for (int listener = listen_on_loopback();;) {
        Client client = {&server, accept(listener, NULL, NULL)};
        if (client.socket < 0)
            continue;
        setsockopt(client.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        g_thread_unref(g_thread_new("client", serve, g_memdup2(&client, sizeof client)));
    }
}
