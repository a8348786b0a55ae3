#include "scene.h"

#include "base/source.h"

static const char SCHEMA[] =
    "CREATE TABLE pet(id INTEGER PRIMARY KEY, name TEXT NOT NULL, kg INTEGER);"
    "INSERT INTO pet VALUES (1, 'Rexford', 30), (2, 'Misoshiru', 4), (3, 'Pipsqueak', NULL);";

json_t *json_of(const char *text) {
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "`", '"');
    json_t *json = json_loads(quoted, 0, NULL);
    g_assert_nonnull(json);
    return json;
}

const char *scene_text(const Scene *scene, const json_t *json) {
    g_autofree char *text = json_dumps(json, JSON_ENCODE_ANY);
    return arena_strdup(scene->arena, text ? text : "");
}

void assert_has(const char *text, const char *part) {
    if (!strstr(text, part))
        g_error("`%s` is not in: %s", part, text);
}

void assert_lacks(const char *text, const char *part) {
    if (strstr(text, part))
        g_error("`%s` is in: %s", part, text);
}

static void receive(void *opaque, const Event *event) {
    Scene *scene = opaque;
    transcript_add(scene->events, event);
    if (event->kind == EVENT_DIAGNOSIS)
        scene->card = card_to_json(event->turn->card);
    if (event->kind == EVENT_TEXT && scene->cancel_at_text)
        atomic_store(&scene->cancelled, true);
}

Scene *scene_new(const char *sql, json_t *replies) {
    Scene *scene = g_new0(Scene, 1);
    Arena *arena = scene->arena = arena_new();
    scene->server = scripted_start_json(replies);
    scene->data =
        data_open(arena, &(DataSetup){.schema = data_file_of_text("s.sql", SCHEMA)}, &(Error){0});
    scene->knowledge = knowledge_open(NULL, &(Error){0});
    scene->events = json_array();
    scene->settings = model_settings_default();
    scene->settings.endpoint = scene->server->endpoint;
    scene->settings.model = "m";
    scene->settings.retries = 0;
    scene->request = (AgentRequest){
        .task = {dialect_get(SQLITE), source_from_text(arena, "s.sql", SCHEMA),
                 source_from_text(arena, "q.sql", sql), scene->data,
                 "Name the pets that have not been weighed.", .knowledge = scene->knowledge,
                 .deadline = {.cancelled = &scene->cancelled}, .seed = 1},
        .model = &scene->settings,
        .sink = {receive, scene},
    };
    return scene;
}

void scene_free(Scene *scene) {
    json_decref(scene->events);
    json_decref(scene->card);
    json_decref(scene->requests);
    knowledge_free(scene->knowledge);
    data_close(scene->data);
    scripted_stop(scene->server);
    arena_free(scene->arena);
    g_free(scene);
}

static bool is(const json_t *object, const char *key, const char *text) {
    return g_strcmp0(json_string_value(json_object_get(object, key)), text) == 0;
}

/* Exactly one event is the last, and every tool that starts also ends. */
static void check_events(const json_t *events) {
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        const json_t *next = json_array_get(events, i + 1);
        g_assert_true(is(event, "type", "done") == !next);
        if (is(event, "type", "tool_started"))
            g_assert_true(json_equal(json_object_get(event, "id"), json_object_get(next, "id")));
    }
}

/* Each call has its result before anything else is said, and no role speaks twice in a row. */
static void check_messages(const json_t *messages) {
    size_t owed = 0;
    for (size_t i = 1; i < json_array_size(messages); i++) {
        const json_t *message = json_array_get(messages, i);
        const json_t *role = json_object_get(json_array_get(messages, i - 1), "role");
        g_assert_true(is(message, "role", "tool") == (owed > 0));
        g_assert_true(owed > 0 || !is(message, "role", json_string_value(role)));
        owed = owed ? owed - 1 : json_array_size(json_object_get(message, "tool_calls"));
    }
    g_assert_cmpuint(owed, ==, 0);
    g_assert_true(is(json_array_get(messages, 1), "role", "user"));
}

void scene_play(Scene *scene) {
    Error error = {0};
    bool has_card = agent_run(scene->arena, &scene->request, &scene->turn, &error);
    g_assert_true(has_card == (error.kind == ERROR_NONE));
    scene->requests = scripted_requests(scene->server);
    check_events(scene->events);
    for (size_t i = 0; i < json_array_size(scene->requests); i++)
        check_messages(json_object_get(json_object_get(json_array_get(scene->requests, i), "body"),
                                       "messages"));
}
