#include "diagnose/agent_eval/folder.h"

#include "base/files.h"
#include "base/json.h"
#include "base/output.h"

bool run_folder_write(const char *folder, const char *name, const json_t *json, Error *error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_auto(Output) output = {0};
    if (!output_open(&output, path, error))
        return false;
    json_dumpf(json, output.stream, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    fputc('\n', output.stream);
    return output_commit(&output, error);
}

static bool is_empty(const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    return !listing || !g_dir_read_name(listing);
}

static bool check_folder(const char *folder, json_t *settings, Error *error) {
    g_autofree char *path = g_build_filename(folder, "run.json", NULL);
    json_auto_t *run = json_load_file(path, 0, NULL);
    json_int_t version = member_integer(run, "version");
    const char *name;
    json_t *value;
    if (version < 1)
        error_set(error, ERROR_INPUT, "%s is neither empty nor the folder of an evaluation",
                  folder);
    else if (version > RUN_FOLDER_VERSION)
        error_set(error, ERROR_INPUT, "%s was written by a later version of sqlattest", folder);
    json_object_foreach(settings, name, value) {
        if (!json_equal(value, json_object_get(json_object_get(run, "settings"), name)))
            error_set(error, ERROR_INPUT, "%s was run with other settings: see `%s` in %s", folder,
                      name, path);
    }
    return error->kind == ERROR_NONE || error_hint(error, "give -o a new folder");
}

bool run_folder_open(const char *folder, json_t *settings, Error *error) {
    json_auto_t *run = json_pack("{si sO}", "version", RUN_FOLDER_VERSION, "settings", settings);
    bool ours = is_empty(folder)
                    ? folder_make(folder, error) && run_folder_write(folder, "run.json", run, error)
                    : check_folder(folder, settings, error);
    g_autofree char *transcripts = g_build_filename(folder, "transcripts", NULL);
    return ours && folder_make(transcripts, error);
}

static char *transcript_name(const GradeCase *test, Arm arm) {
    return g_strdup_printf("transcripts/%s.%s.json", test->id, arm_name(arm));
}

json_t *run_folder_find(const char *folder, const GradeCase *test, Arm arm) {
    g_autofree char *name = transcript_name(test, arm);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    json_auto_t *transcript = json_load_file(path, JSON_ALLOW_NUL, NULL);
    const char *digest = member_text(transcript, "digest");
    return g_strcmp0(digest, test->digest) == 0 ? json_incref(transcript) : NULL;
}

bool run_folder_keep(const char *folder, const GradeCase *test, Arm arm, const json_t *transcript,
                     Error *error) {
    g_autofree char *name = transcript_name(test, arm);
    return run_folder_write(folder, name, transcript, error);
}
