/*
 * Questions to the rules, as whole turns with no model.
 *
 * Each case of questions.json has the `sql`, perhaps a `reference`, `hints` and `lang`, and several
 * ways to `ask` one thing. The answer to each `has` some texts and `lacks` others, and is
 * `answered` unless that is false. With the argument `servers`, the cases that are `portable` run
 * on PostgreSQL and MySQL.
 */
#include "base/json.h"
#include "base/language.h"
#include "base/source.h"
#include "diagnose/agent/agent.h"
#include "diagnose/followup/markdown.h"

static Knowledge *knowledge;
static LIST(DataSet *) data_sets;

static void record(void *events, const Event *event) {
    transcript_add(events, event);
}

/* The text of the turn's events, which must be those of a reply. */
static const char *reply_of(Arena *arena, const json_t *events, bool answered) {
    const char *text = NULL;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        const char *type = member_text(event, "type");
        g_assert_cmpstr(type, !=, "diagnosis");
        g_assert_cmpstr(type, !=, "tool_failed");
        text = g_str_equal(type, "text") ? member_text(event, "text") : text;
    }
    const json_t *done = json_array_get(events, json_array_size(events) - 1);
    g_assert_cmpstr(member_text(done, "status"), ==, "complete");
    g_assert_cmpstr(member_text(done, "content"), ==, text);
    g_assert_true(json_object_get(done, "answered") == json_boolean(answered));
    return arena_strdup(arena, text ?: "");
}

static void ask(const json_t *test, DataSet *data, const char *question) {
    g_autoptr(Arena) arena = arena_new();
    json_auto_t *events = json_array();
    const char *reference = member_text(test, "reference");
    AgentRequest request = {
        .task = {data_dialect(data), .data = data, .knowledge = knowledge, .seed = 1,
                 .query = source_from_text(arena, "sql", member_text(test, "sql")),
                 .reference = reference ? source_from_text(arena, "reference", reference) : NULL,
                 .hints = member_is_true(test, "hints")},
        .rule_seconds = 600,
        .message = question,
        .sink = {record, events},
    };
    g_assert_true(agent_run(arena, &request, &(Turn){0}, &(Error){0}));
    g_test_message("%s: %s", data_dialect(data)->name, question);
    const char *reply = reply_of(arena, events, !json_is_false(json_object_get(test, "answered")));
    g_test_message("%s", reply);
    const char *const keys[] = {"lacks", "has"};
    for (int wanted = 0; wanted < 2; wanted++) {
        const json_t *parts = json_object_get(test, keys[wanted]);
        for (size_t i = 0; i < json_array_size(parts); i++) {
            const char *part = json_string_value(json_array_get(parts, i));
            if ((strstr(reply, part) != NULL) != wanted)
                g_test_fail_printf("the answer to \"%s\" %s \"%s\"", question, keys[!wanted], part);
        }
    }
}

static void test_case(const void *test) {
    language_use(language_find(member_text(test, "lang") ?: "en"));
    const json_t *questions = json_object_get(test, "ask");
    g_assert_cmpuint(json_array_size(questions), >, 0);
    LIST_FOREACH (data, data_sets)
        for (size_t i = 0; i < json_array_size(questions); i++)
            ask(test, *data, json_string_value(json_array_get(questions, i)));
}

static void test_markdown(void) {
    static const char *const SENTENCES[][2] = {
        {"Write `a * b`, not COUNT(*).", "Write `a * b`, not `COUNT(*)`."},
        {"no such column: [x](http://y) <b>", "no such column: `[x](http://y)` `<b>`"},
        {"a@b.org, www.b.org", "`a@b.org`, `www.b.org`"},
        {"At `a`*b*`c`\n# d", "At `a` `*b*` `c` `#` d"},
        {"odd ` one", "odd `` ` `` one"},
        {"对 `x` 用 <> 比较。", "对 `x` 用 `<>` 比较。"},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(SENTENCES); i++)
        g_assert_cmpstr(markdown_sentences(arena, SENTENCES[i][0]), ==, SENTENCES[i][1]);
    g_assert_cmpstr(markdown_code(arena, "a``\n\n*b*"), ==, "``` a``  *b* ```");
    g_assert_cmpstr(markdown_sql(arena, "SELECT '\n```\n'\n"), ==,
                    "````sql\nSELECT '\n```\n'\n````");
}

static void add_data(Arena *arena, DialectId dialect, Throwaways *throwaways) {
    Error error = {0};
    DataSetup setup = {dialect_get(dialect), {SCHOOL}, .throwaways = throwaways};
    DataSet *data = data_open(arena, &setup, &error);
    g_assert_cmpstr(error.message, ==, "");
    LIST_PUSH(arena, &data_sets, arena_own(arena, data, (GDestroyNotify)data_close));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    bool on_servers = argc > 1 && g_str_equal(argv[1], "servers");
    g_autoptr(Arena) arena = arena_new();
    knowledge = arena_own(arena, knowledge_open(NULL, &(Error){0}), (GDestroyNotify)knowledge_free);
    if (on_servers) {
        Throwaways *servers = arena_own(arena, throwaways_new(), (GDestroyNotify)throwaways_free);
        add_data(arena, POSTGRES, servers);
        add_data(arena, MYSQL, servers);
    } else {
        add_data(arena, SQLITE, NULL);
        g_test_add_func("/followup/markdown", test_markdown);
    }
    json_auto_t *cases = json_load_file(QUESTIONS, JSON_REJECT_DUPLICATES, NULL);
    g_assert_nonnull(cases);
    const char *name;
    json_t *test;
    json_object_foreach(cases, name, test) {
        if (!on_servers || member_is_true(test, "portable"))
            g_test_add_data_func(arena_printf(arena, "/followup/%s", name), test, test_case);
    }
    return g_test_run();
}
