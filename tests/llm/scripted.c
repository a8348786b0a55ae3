#include "scripted.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

Scripted *scripted_start(const char *script) {
    g_autofree char *text = g_strdelimit(g_strdup(script), "`", '"');
    json_error_t problem;
    json_t *json = json_loads(text, 0, &problem);
    if (!json)
        g_error("bad script at byte %d: %s", problem.position, problem.text);
    return scripted_start_json(json);
}

Scripted *scripted_start_json(json_t *script) {
    Scripted *server = g_new0(Scripted, 1);
    server->folder = g_dir_make_tmp("sqlattest-chat-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(server->folder, "script.json", NULL);
    g_autofree char *record = g_build_filename(server->folder, "requests.jsonl", NULL);
    g_assert_cmpint(json_dump_file(script, path, 0), ==, 0);
    json_decref(script);

    char *argv[] = {CHAT_SERVER, path, record, "--until-eof", NULL};
    int output = -1;
    g_autoptr(GError) problem = NULL;
    g_spawn_async_with_pipes(NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &server->pid,
                             &server->input, &output, NULL, &problem);
    g_assert_no_error(problem);
    char port[16] = {0};
    g_assert_cmpint(read(output, port, sizeof port - 1), >, 0);
    close(output);
    server->endpoint = g_strdup_printf("http://127.0.0.1:%s/v1", g_strchomp(port));
    return server;
}

json_t *scripted_requests(const Scripted *server) {
    g_autofree char *path = g_build_filename(server->folder, "requests.jsonl", NULL);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    json_t *requests = json_array();
    for (char **line = lines; *line && **line; line++)
        json_array_append_new(requests, json_loads(*line, 0, NULL));
    return requests;
}

void scripted_stop(Scripted *server) {
    kill(server->pid, SIGKILL);
    waitpid(server->pid, NULL, 0);
    close(server->input);
    const char *const files[] = {"script.json", "requests.jsonl"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(server->folder, files[i], NULL);
        g_remove(path);
    }
    g_rmdir(server->folder);
    g_free(server->folder);
    g_free(server->endpoint);
    g_free(server);
}
