/* `eval`, `model test` and `diagnose` with a model, as a user runs them. */
#include "reason/batch/shell.h"
#include "scripted.h"
#include "support/environment.h"

#define EVAL "sqlattest eval " PROJECT "/examples/eval/cases.jsonl --first 3 -o run"
#define ACCEPT "{`repeat`: true, `text`: {`verdict`: `correct`, `summary`: `Fine.`}}"
#define GRADE                                                                                     \
    "{`when`: `You grade`, `repeat`: true, `text`: {`fragment`: 2, `trigger`: 2, `mechanism`: 1," \
    " `rows`: 0, `change`: 1, `check`: 0, `support`: 2, `limits`: 1}}"

static const char KEY[] = "sk-secret-0123456789";

static Scripted *serve(const char *script) {
    Scripted *server = scripted_start(script);
    g_setenv("SQLATTEST_ENDPOINT", server->endpoint, true);
    return server;
}

static size_t count_requests(const Scripted *server) {
    json_auto_t *requests = scripted_requests(server);
    return json_array_size(requests);
}

static double figure(const Shell *shell, const char *arm, const char *key) {
    json_auto_t *report = json_loads(shell->out, 0, NULL);
    const json_t *value =
        json_object_get(json_object_get(json_object_get(report, "arms"), arm), key);
    return json_is_number(value) ? json_number_value(value) : -1;
}

/* The model accepts every query: a wrong one, one with a typing error, and a right one. */
static void test_five_arms(Shell *shell) {
    g_autoptr(Scripted) server = serve("[" GRADE ", " ACCEPT "]");
    shell_run(shell, 0, EVAL " --format json");
    g_assert_cmpfloat(figure(shell, "model", "passed"), ==, 1);
    g_assert_cmpfloat(figure(shell, "model", "model_graded_points"), ==, 3);
    g_assert_cmpfloat(figure(shell, "fixed", "passed"), ==, 1);
    g_assert_cmpfloat(figure(shell, "generic", "passed"), ==, 1);
    g_assert_cmpfloat(figure(shell, "agent", "removed"), >=, 1);
    g_assert_cmpfloat(figure(shell, "rules", "passed"), >=, 1);

    json_auto_t *requests = scripted_requests(server);
    const char *bodies[4];
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(free);
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        g_ptr_array_add(texts, json_dumps(json_array_get(requests, i), 0));
        bodies[i] = texts->pdata[i];
    }
    g_assert_true(!strstr(bodies[0], "\"tools\"") && !strstr(bodies[0], "Result t1"));
    g_assert_true(!strstr(bodies[1], "\"tools\"") && strstr(bodies[1], "Result t2"));
    g_assert_true(strstr(bodies[2], "execute_sql") && !strstr(bodies[2], "analyze_sql"));
    ASSERT_HOLDS(bodies[3], "search_sql_knowledge");

    g_autofree char *report = g_strdup(shell->out);
    shell_expect(shell, EVAL " --format json", report);
    g_assert_cmpuint(count_requests(server), ==, json_array_size(requests));
    shell_run(shell, 1, "grep -r sk-secret run");
    shell_run(shell, 2, EVAL " --model other");
    ASSERT_HOLDS(shell->err, "other settings");
}

static void test_resume(Shell *shell) {
    g_autoptr(Scripted) failing = serve("[{`text`: `No idea.`}, {`status`: 402, `body`: `Pay.`}]");
    shell_run(shell, 2, EVAL " --arms model");
    ASSERT_HOLDS(shell->err, "stopped at case misspelt-column");

    g_autoptr(Scripted) server =
        serve("[{`when`: `You grade`, `text`: `Good!`}, " GRADE ", " ACCEPT "]");
    shell_run(shell, 0, EVAL " --arms model --format json");
    g_assert_cmpuint(count_requests(server), ==, 3);
    g_assert_cmpfloat(figure(shell, "model", "unanswered"), ==, 1);
    g_assert_cmpfloat(figure(shell, "model", "model_graded_points"), ==, -1);
    shell_run(shell, 0, EVAL " --arms model");
    g_assert_cmpuint(count_requests(server), ==, 4);
    ASSERT_HOLDS(shell->out, "model-graded by m");
}

/* The first answer is kept. The signal comes while the model is slow over the second. */
static void test_signals(Shell *shell) {
    static const char *const ENDINGS[][2] = {{"INT", "2"}, {"KILL", "137"}};
    for (size_t i = 0; i < G_N_ELEMENTS(ENDINGS); i++) {
        g_autoptr(Scripted) slow =
            serve("[{`text`: `No idea.`}, {`text`: `Nor now.`, `hang`: true}]");
        g_autofree char *script =
            g_strdup_printf("rm -rf run; " EVAL " --arms model --no-grader &\n"
                            "until (($(cat %s/requests.jsonl | wc -l) == 2)); do sleep 0.05; done\n"
                            "kill -%s $!; wait $!; test $? = %s && find run -type f | sort",
                            slow->folder, ENDINGS[i][0], ENDINGS[i][1]);
        shell_expect(shell, script, "run/run.json\nrun/transcripts/not-in-null.model.json\n");

        g_autoptr(Scripted) server = serve("[" ACCEPT "]");
        shell_run(shell, 0, EVAL " --arms model --no-grader");
        g_assert_cmpuint(count_requests(server), ==, 2);
    }
}

static void test_failed_writes(Shell *shell) {
    g_autoptr(Scripted) server = serve("[" ACCEPT "]");
    shell_expect(shell,
                 "trap '' XFSZ; ulimit -f 0; " EVAL " --arms model 2>&1 | grep ^error; ls run",
                 "error: cannot write run/run.json: File too large\n");
    shell_run(shell, 2, EVAL " --arms model --no-grader >/dev/full");
    ASSERT_HOLDS(shell->err, "No space left on device");
    shell_expect(shell, "ls run", "report.json\nrun.json\ntranscripts\n");
}

static void test_folder_of_version_1(Shell *shell) {
    g_autoptr(Scripted) server = serve("[]");
    shell_run(shell, 0,
              "cp -r " PROJECT "/tests/diagnose/agent_eval/run-v1 run\n"
              "sqlattest eval run/cases.jsonl --arms model -o run --format json");
    g_assert_cmpfloat(figure(shell, "model", "model_graded_points"), ==, 9);
    shell_run(shell, 2, "sqlattest eval run/cases.jsonl -o .");
    ASSERT_HOLDS(shell->err, "neither empty nor");
}

static void test_model_test(Shell *shell) {
    g_autoptr(Scripted) server = serve(
        "{`models`: [`m`], `replies`: [{`calls`: [{`name`: `execute_sql`}]}, {`text`: `1`}]}");
    shell_expect(shell, "sqlattest model test", "Ready: m answers, and calls tools\n");
    shell_run(shell, 1, "sqlattest model test --model n --format json");
    ASSERT_HOLDS(shell->out, "\"status\": \"unknown_model\"");
    shell_run(shell, 2, "SQLATTEST_ENDPOINT= sqlattest model test");
    ASSERT_HOLDS(shell->err, "no model endpoint is set");
}

static void test_chat(Shell *shell) {
    g_autoptr(Scripted) server =
        serve("[{`last`: `Why?`, `when`: `Fine.`, `text`: `Because \\u001b[2Jso.`},"
              " {`last`: `Sure?`, `when`: `Why?`, `text`: `Yes.`}, " ACCEPT "]");
    shell_run(shell, 0,
              "echo 'Sure?' | sqlattest diagnose schema.sql old.sql --goal g --ask 'Why?' --chat");
    g_assert_true(g_str_has_prefix(shell->out, "From the rules"));
    ASSERT_HOLDS(shell->out, "From the model:\n\nFine.\n");
    g_assert_null(strstr(strstr(shell->out, "Fine."), "is not checked"));
    ASSERT_HOLDS(shell->out, "> Why?\nBecause [2Jso.\n\n> Sure?\nYes.\n");
    shell_run(shell, 0, "sqlattest diagnose schema.sql old.sql --format json");
    ASSERT_HOLDS(shell->out, "\"assessment\": \"correct\"");
    ASSERT_HOLDS(shell->out, "\"status\": \"complete\"");

    size_t before = count_requests(server);
    shell_run(shell, 0, "sqlattest diagnose schema.sql old.sql --no-model");
    shell_run(shell, 2, "sqlattest diagnose schema.sql old.sql --hints");
    shell_run(shell, 1,
              "echo 'What is NULL?' | "
              "sqlattest diagnose schema.sql broken.sql --no-model --hints --ask 'Fix it' --chat");
    ASSERT_HOLDS(shell->out, "> Fix it\nThe fix is yours to find.");
    ASSERT_HOLDS(shell->out, "> What is NULL?\n`NULL` stands for");
    g_assert_cmpuint(count_requests(server), ==, before);
}

static void test_model_fails(Shell *shell) {
    g_autoptr(Scripted) server = serve("{`key`: `another`, `replies`: []}");
    shell_run(shell, 1, "sqlattest diagnose schema.sql broken.sql");
    ASSERT_HOLDS(shell->out, "error: ");
    g_assert_true(strstr(shell->out, "Problems found") == g_strrstr(shell->out, "Problems found"));
    ASSERT_HOLDS(shell->out, "the server refused the key");
    shell_run(shell, 3, "sqlattest diagnose schema.sql old.sql");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    unset_sqlattest_variables();
    g_setenv("SQLATTEST_CONFIG", "/dev/null", true);
    g_setenv("SQLATTEST_MODEL", "m", true);
    g_setenv("SQLATTEST_API_KEY", KEY, true);
    shell_add_test("/eval/five-arms", test_five_arms);
    shell_add_test("/eval/resume", test_resume);
    shell_add_test("/eval/signals", test_signals);
    shell_add_test("/eval/failed-writes", test_failed_writes);
    shell_add_test("/eval/folder-of-version-1", test_folder_of_version_1);
    shell_add_test("/model/test", test_model_test);
    shell_add_test("/diagnose/chat", test_chat);
    shell_add_test("/diagnose/model-fails", test_model_fails);
    return g_test_run();
}
