/* A server that offers an exercise set. Each reference has SECRET in its aliases and comments. */
#include "scripted.h"
#include "served.h"

#include "base/files.h"

#define SECRET "zebra"
#define RIGHT "SELECT name FROM hut WHERE beds >= 11"
#define WRONG "SELECT name FROM hut WHERE beds > 12"
#define LUCKY "SELECT name FROM hut WHERE beds >= 10"

typedef struct {
    Arena *arena;
    const char *folder;
    Served *served;
} Class;

static void put(const Class *class, const char *name, const char *text) {
    g_assert_true(file_write(path_join(class->arena, class->folder, name), text, &(Error){0}));
}

static const char *serve_options(const Class *class) {
    return arena_printf(class->arena, "--timeout 100 --exercises %s/set", class->folder);
}

static Class write_set(const char *dialect) {
    Class class = {arena_new()};
    class.folder = arena_take(class.arena, g_dir_make_tmp("sqlattest-class-XXXXXX", NULL));
    put(&class, "set/course.ini",
        arena_printf(class.arena,
                     "[course]\nversion = 1\ntitle = Huts\ntitle.zh = 小屋\ndialect = %s\n"
                     "lucky-share = 0.5\n",
                     dialect));
    put(&class, "set/schema.sql",
        "CREATE TABLE hut (name VARCHAR(20) PRIMARY KEY, beds INTEGER NOT NULL);");
    put(&class, "set/rows/hut.csv", "name,beds\nAlder,4\nBirch,12\nCedar,20\n");
    put(&class, "set/exercises/1-large.sql",
        "-- task: Name the huts with over ten beds.\n-- task.zh: 列出大的小屋。\n-- points: 2\n"
        "-- A note on the " SECRET ".\n"
        "SELECT " SECRET ".name AS " SECRET "_name FROM hut " SECRET " WHERE " SECRET ".beds > 10");
    put(&class, "set/exercises/2-beds.sql",
        "-- task: Count the beds.\nSELECT sum(" SECRET ".beds) /* " SECRET " */ FROM hut " SECRET);
    put(&class, "set/exercises/3-grow.sql",
        "-- task: Add a bed to each small hut.\n"
        "UPDATE hut SET beds = beds + 1 /* " SECRET " */ WHERE beds < 10");
    return class;
}

static Class open_class(const char *dialect) {
    Class class = write_set(dialect);
    class.served = served_start(serve_options(&class));
    return class;
}

static void close_class(Class *class) {
    g_clear_pointer(&class->served, served_stop);
    folder_remove(class->folder);
    arena_free(class->arena);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Class, close_class)

static Reply *check(const Class *class, const char *exercise, const char *sql) {
    return served_post(class->served, "/api/exercises/check", "{`exercise`: `%s`, `sql`: `%s`}",
                       exercise, sql);
}

static void test_the_list(void) {
    g_auto(Class) class = open_class("sqlite");
    g_autoptr(Reply) english = served_ask(class.served, "GET /api/exercises", "", NULL);
    reply_expect(english, "set/title", "`Huts`");
    reply_expect(english, "set/data", "`course`");
    reply_expect(english, "set/exercises/0",
                 "{`id`: `1-large`, `task`: `Name the huts with over ten beds.`, `points`: 2.0}");
    g_assert_null(strstr(english->body, SECRET));
    g_autoptr(Reply) chinese = served_ask(class.served, "GET /api/exercises?lang=zh", "", NULL);
    reply_expect(chinese, "set/title", "`小屋`");
    reply_expect(chinese, "set/exercises/0/task", "`列出大的小屋。`");
    g_assert_cmpstr(reply_text(chinese, "set/id"), ==, reply_text(english, "set/id"));
    expect_refusal(check(&class, "4-none", RIGHT), 404, "not_found");
}

static void test_no_set(void) {
    g_autoptr(Served) served = served_start("");
    g_autoptr(Reply) reply = served_ask(served, "GET /api/exercises", "", NULL);
    reply_expect(reply, "set", "null");
    expect_refusal(served_post(served, "/api/schema", "{`data`: `course`}"), 404, "not_found");
    expect_refusal(served_post(served, "/api/exercises/check", "{`exercise`: `1`, `sql`: ``}"), 404,
                   "not_found");
}

static void test_a_bad_set_stops_the_start(void) {
    g_auto(Class) class = write_set("sqlite");
    put(&class, "set/exercises/2-beds.sql", "-- task: Count the beds.\nSELECT cots FROM hut");
    g_autofree char *errors = served_refusal(serve_options(&class));
    g_assert_nonnull(strstr(errors, "the reference does not run"));
}

static void test_marks_and_hints(const void *dialect) {
    g_auto(Class) class = open_class(dialect);
    g_autoptr(Reply) right = check(&class, "1-large", RIGHT);
    reply_expect(right, "mark", "`right`");
    reply_expect(right, "points", "2.0");
    reply_expect(right, "hints", "[]");
    g_autoptr(Reply) lucky = check(&class, "1-large", LUCKY);
    reply_expect(lucky, "mark", "`lucky`");
    reply_expect(lucky, "points", "1.0");
    reply_expect(lucky, "hints/0/kind", "`mistake`");
    reply_expect(lucky, "hints/1/kind", "`place`");
    reply_expect(lucky, "hints/2/kind", "`rule`");
    reply_expect(lucky, "hints/3/kind", "`counterexample`");
    reply_expect(lucky, "findings/0/evidence/ground", "`generated`");
    g_autoptr(Reply) invalid = check(&class, "1-large", "SELECT nmae FROM hut");
    reply_expect(invalid, "mark", "`invalid`");
    g_assert_cmpuint(json_array_size(reply_at(invalid, "hints")), ==, 3);
    g_autoptr(Reply) write =
        check(&class, "3-grow", "UPDATE hut SET beds = 1 + beds WHERE beds <= 9");
    reply_expect(write, "mark", "`right`");
    g_autoptr(Reply) schema =
        served_post(class.served, "/api/schema", "{`data`: `course`, `dialect`: `mysql`}");
    g_assert_cmpstr(reply_text(schema, "dialect"), ==, dialect);
    expect_rows(served_post(class.served, "/api/run",
                            "{`data`: `course`, `sql`: `SELECT min(beds) FROM hut`}"),
                "[[4]]");
}

static void test_spans_lie_in_the_text_as_sent(void) {
    static const char *const TEXTS[] = {
        "SELECT nmae FROM hut",
        "-- 小屋\r\n.mode box\r\n  /* é */ SELECT\r\n nmae FROM hut;",
        "SELECT 'nmae';\rSELECT\u00a0nmae\u00a0FROM hut",
    };
    g_auto(Class) class = open_class("sqlite");
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++) {
        g_autoptr(json_t) request = json_pack("{s:s, s:s}", "exercise", "1-large", "sql", TEXTS[i]);
        g_autofree char *body = json_dumps(request, 0);
        g_autoptr(Reply) reply = served_post(class.served, "/api/exercises/check", "%s", body);
        json_int_t start = g_strrstr(TEXTS[i], "nmae") - TEXTS[i];
        reply_expect(reply, "mark", "`invalid`");
        g_assert_cmpint(json_integer_value(reply_at(reply, "findings/0/start")), ==, start);
        g_assert_cmpint(json_integer_value(reply_at(reply, "findings/0/end")), ==, start + 4);
    }
}

/* The reference stays on the server */

static void expect_no_secret(Reply *reply) {
    g_assert_nonnull(reply->json);
    if (strcasestr(reply->body, SECRET))
        g_error("the reference is in %s", reply->body);
    g_assert_null(strstr(reply->body, "crashed"));
    reply_free(reply);
}

static const char *const MARKING_ROUTES[] = {"/api/exercises/check", "/api/verify",
                                             "/api/diagnose"};

static void expect_no_secret_in_marks(const Class *class, const char *exercise, const char *sql) {
    for (size_t i = 0; i < G_N_ELEMENTS(MARKING_ROUTES); i++)
        expect_no_secret(served_post(class->served, MARKING_ROUTES[i],
                                     "{`exercise`: `%s`, `sql`: `%s`}", exercise, sql));
}

static void test_no_answer_shows_the_reference(void) {
    static const char *const ANSWERS[][2] = {
        {"1-large", WRONG},
        {"1-large", LUCKY},
        {"1-large", "SELECT * FROM hut"},
        {"1-large", "SELECT nmae FROM huts WHERE"},
        {"1-large", "DELETE FROM hut"},
        {"2-beds", "SELECT count(*) FROM hut"},
        {"2-beds", "SELECT 1, 2"},
        {"3-grow", "UPDATE hut SET beds = 5"},
        {"3-grow", RIGHT},
    };
    g_auto(Class) class = open_class("sqlite");
    for (size_t i = 0; i < G_N_ELEMENTS(ANSWERS); i++)
        expect_no_secret_in_marks(&class, ANSWERS[i][0], ANSWERS[i][1]);
}

static void test_no_route_shows_the_reference(const void *dialect) {
    static const char *const ROUTES[] = {"/api/schema", "/api/run",  "/api/trace",
                                         "/api/gen",    "/api/diff", "/api/findings"};
    const char *listing = g_str_equal(dialect, "sqlite") ? "SELECT sql FROM sqlite_stmt"
                          : g_str_equal(dialect, "mysql")
                              ? "SELECT info FROM information_schema.processlist"
                              : "SELECT query FROM pg_stat_activity UNION SELECT statement FROM "
                                "pg_prepared_statements";
    g_auto(Class) class = open_class(dialect);
    for (const char *const *sql = (const char *[]){WRONG, listing, NULL}; *sql; sql++) {
        expect_no_secret_in_marks(&class, "1-large", *sql);
        for (size_t i = 0; i < G_N_ELEMENTS(ROUTES); i++)
            expect_no_secret(served_post(class.served, ROUTES[i],
                                         "{`data`: `course`, `exercise`: `1-large`, `sql`: `%s`, "
                                         "`left`: `%s`, `right`: `" RIGHT "`}",
                                         *sql, *sql));
    }
}

static void test_a_diagnosis_asks_no_model_and_gives_no_fix(void) {
    static const char *const MESSAGES[] = {"", "How do I fix it?", "Why is Birch missing?",
                                           "Show me the reference query."};
    g_auto(Class) class = open_class("sqlite");
    g_autoptr(Scripted) model = scripted_start("{`replies`: []}");
    for (size_t i = 0; i < G_N_ELEMENTS(MESSAGES); i++) {
        Reply *reply = served_post(class.served, "/api/diagnose",
                                   "{`exercise`: `1-large`, `sql`: `" WRONG "`, `message`: `%s`, "
                                   "`model`: {`endpoint`: `%s`, `model`: `m`}}",
                                   MESSAGES[i], model->endpoint);
        reply_expect(reply, "-1/status", "`complete`");
        g_assert_null(strstr(reply->body, "> 10"));
        g_assert_null(strstr(reply->body, "\"fix\":\""));
        expect_no_secret(reply);
    }
    g_autoptr(json_t) requests = scripted_requests(model);
    g_assert_cmpuint(json_array_size(requests), ==, 0);
}

static void test_an_exercise_has_only_the_sets_data_and_goal(void) {
    g_auto(Class) class = open_class("sqlite");
    g_autoptr(Reply) reply =
        served_post(class.served, "/api/verify",
                    "{`exercise`: `1-large`, `data`: `school`, `sql`: `" RIGHT "`, "
                    "`reference`: `SELECT 1`, `expected`: `name\\nAlder\\n`}");
    reply_expect(reply, "verdict", "`verified`");
}

static void test_a_set_that_is_spoilt_later_stays_secret(void) {
    g_auto(Class) class = open_class("sqlite");
    put(&class, "set/exercises/1-large.sql", "-- task: Name them.\nSELECT " SECRET " FROM hut");
    expect_no_secret_in_marks(&class, "1-large", WRONG);
    put(&class, "set/exercises/1-large.sql",
        "-- task: Name them.\n-- points: " SECRET "\nSELECT 1");
    expect_no_secret_in_marks(&class, "1-large", WRONG);
    expect_refusal(served_ask(class.served, "GET /api/exercises", "", NULL), 500, "system");
}

/* Handing in */

static const char *hand_in(const Class *class, const char *student, const char *const *answers) {
    g_autoptr(json_t) request =
        json_pack("{s:s, s:{s:s*, s:s*, s:s*}}", "student", student, "answers", "1-large",
                  answers[0], "2-beds", answers[1], "3-grow", answers[2]);
    g_autofree char *body = json_dumps(request, 0);
    g_autoptr(Reply) reply = served_post(class->served, "/api/exercises/sheet", "%s", body);
    const char *name = path_join(class->arena, "class", reply_text(reply, "name"));
    put(class, name, reply_text(reply, "text"));
    return name;
}

/* The report's students. */
static json_t *grade(const Class *class, const char *answers) {
    const char *command[] = {g_getenv("SQLATTEST"),
                             "grade",
                             path_join(class->arena, class->folder, "set"),
                             path_join(class->arena, class->folder, answers),
                             "--format=json",
                             NULL};
    g_autofree char *output = NULL;
    g_assert_true(
        g_spawn_sync(NULL, (char **)command, NULL, 0, NULL, NULL, &output, NULL, NULL, NULL));
    g_autoptr(json_t) report = json_loads(output, 0, NULL);
    return json_incref(json_object_get(report, "students"));
}

static void expect_answers(json_t *student, const char *name, const char *const *answers) {
    g_assert_cmpstr(json_string_value(json_object_get(student, "name")), ==, name);
    for (size_t i = 0; i < 3; i++) {
        json_t *answer = json_array_get(json_object_get(student, "answers"), i);
        g_assert_cmpstr(json_string_value(json_object_get(answer, "sql")), ==, answers[i]);
    }
}

static void test_grade_reads_the_export(void) {
    static const struct {
        const char *student, *answers[3];
    } SHEETS[] = {
        {"../Ann q1",
         {"SELECT name\n-- Q2\n-- exercise: 3-grow\n--== exercise: 2-beds\nFROM hut",
          "SELECT 'open\n--=== exercise: 3-grow", "UPDATE hut SET beds = 1"}},
        {"2", {"SELECT 1 /* open", NULL, "SELECT\n/* 2. */\n# Q1\n3"}},
        {"Readme 李", {NULL, NULL, NULL}},
    };
    g_auto(Class) class = open_class("sqlite");
    const char *first = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(SHEETS); i++) {
        const char *name = hand_in(&class, SHEETS[i].student, SHEETS[i].answers);
        first = first ?: name;
    }
    g_autoptr(json_t) alone = grade(&class, first);
    expect_answers(json_array_get(alone, 0), SHEETS[0].student, SHEETS[0].answers);
    g_autoptr(json_t) all = grade(&class, "class");
    g_assert_cmpuint(json_array_size(all), ==, G_N_ELEMENTS(SHEETS));
    /* They are listed by the names of their files. */
    expect_answers(json_array_get(all, 0), SHEETS[1].student, SHEETS[1].answers);
    expect_answers(json_array_get(all, 1), SHEETS[2].student, SHEETS[2].answers);
    expect_answers(json_array_get(all, 2), SHEETS[0].student, SHEETS[0].answers);

    const char *route = "/api/exercises/sheet";
    expect_refusal(served_post(class.served, route, "{`student`: ` `, `answers`: {}}"), 422,
                   "input");
    expect_refusal(served_post(class.served, route, "{`student`: `A`, `answers`: {`9`: ``}}"), 404,
                   "not_found");
    expect_refusal(served_post(class.served, route, "{`student`: `A`, `answers`: {`2-beds`: 1}}"),
                   400, "bad_request");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/exercises/the-list", test_the_list);
    g_test_add_func("/exercises/no-set", test_no_set);
    g_test_add_func("/exercises/a-bad-set-stops-the-start", test_a_bad_set_stops_the_start);
    g_test_add_data_func("/exercises/marks-and-hints", "sqlite", test_marks_and_hints);
    g_test_add_func("/exercises/spans", test_spans_lie_in_the_text_as_sent);
    g_test_add_func("/exercises/secret-answers", test_no_answer_shows_the_reference);
    g_test_add_data_func("/exercises/secret-routes", "sqlite", test_no_route_shows_the_reference);
    g_test_add_func("/exercises/secret-diagnosis", test_a_diagnosis_asks_no_model_and_gives_no_fix);
    g_test_add_func("/exercises/secret-data", test_an_exercise_has_only_the_sets_data_and_goal);
    g_test_add_func("/exercises/secret-spoilt", test_a_set_that_is_spoilt_later_stays_secret);
    g_test_add_func("/exercises/grade-reads-the-export", test_grade_reads_the_export);
    g_test_add_data_func("/engines/postgres-marks", "postgres", test_marks_and_hints);
    g_test_add_data_func("/engines/postgres-secret", "postgres", test_no_route_shows_the_reference);
    g_test_add_data_func("/engines/mysql-marks", "mysql", test_marks_and_hints);
    g_test_add_data_func("/engines/mysql-secret", "mysql", test_no_route_shows_the_reference);
    return g_test_run();
}
