#include "pgcover/cover/run_state.h"

#include "base/files.h"
#include "base/json.h"
#include "pgcover/patch/text.h"

#include <unistd.h>

/* Mutants of one seed crash in one way again and again, and a few show it well enough. */
enum { MOST_ALIKE_INCIDENTS = 2, MOST_INCIDENTS = 40 };

struct RunState {
    Arena *arena;
    const char *folder;
    const char *path;
    int file_lock;
    json_t *json;
    TextList claimed;
    Error error;
    GMutex lock;
};

#define HOLD(state) g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(state)->lock)

static json_t *part(const RunState *state, const char *name) {
    return json_object_get(state->json, name);
}

static void save(RunState *state) {
    g_autofree char *text = json_dumps(state->json, JSON_INDENT(1));
    file_write(state->path, text, &state->error);
}

static bool read_state(RunState *state, Error *error) {
    if (!g_file_test(state->path, G_FILE_TEST_EXISTS)) {
        state->json = json_pack("{s:i, s:[], s:[], s:[], s:[], s:{}}", "format", RUN_STATE_VERSION,
                                "cases", "scripts", "incidents", "files", "spent");
        return true;
    }
    state->json = json_load_file(state->path, 0, NULL);
    if (json_integer_value(part(state, "format")) > RUN_STATE_VERSION)
        return error_set(error, ERROR_INPUT, "%s was written by a later version of sqlattest",
                         state->path);
    if (json_is_array(part(state, "cases")) && json_is_array(part(state, "scripts")) &&
        json_is_array(part(state, "incidents")) && json_is_array(part(state, "files")) &&
        json_is_object(part(state, "spent")))
        return true;
    error_set(error, ERROR_INPUT, "%s is damaged, or was not written by sqlattest cover",
              state->path);
    return error_hint(error, "move it away to start afresh, or choose another folder");
}

RunState *run_state_open(const char *folder, Error *error) {
    Arena *arena = arena_new();
    g_autoptr(RunState) state =
        ARENA_MAKE(arena, RunState, arena, folder, path_join(arena, folder, "state.json"), -1);
    if (!folder_make(folder, error))
        return NULL;
    state->file_lock = file_lock(path_join(arena, folder, ".lock"), error);
    if (state->file_lock < 0) {
        error_set(error, ERROR_INPUT, "another run is writing to %s", folder);
        return NULL;
    }
    return read_state(state, error) ? g_steal_pointer(&state) : NULL;
}

void run_state_close(RunState *state) {
    if (!state)
        return;
    if (state->file_lock >= 0)
        close(state->file_lock);
    json_decref(state->json);
    arena_free(state->arena);
}

bool run_state_is_sound(const RunState *state, Error *error) {
    return state->error.kind == ERROR_NONE ||
           error_set(error, state->error.kind, "%s", state->error.message);
}

CaseList run_state_cases(Arena *arena, RunState *state) {
    HOLD(state);
    CaseList cases = {0};
    size_t i = 0;
    json_t *saved = NULL;
    json_array_foreach(part(state, "cases"), i, saved) {
        SqlCase test_case = {.settings = member_text(saved, "settings"),
                             .source = member_text(saved, "source"),
                             .origin = ORIGIN_USER};
        case_origin_named(member_text(saved, "origin"), &test_case.origin);
        const json_t *statements = json_object_get(saved, "statements");
        for (size_t k = 0; json_is_string(json_array_get(statements, k)); k++)
            LIST_PUSH(arena, &test_case.statements,
                      json_string_value(json_array_get(statements, k)));
        test_case.cleanup =
            (int)CLAMP(member_integer(saved, "cleanup"), 0, MAX(test_case.statements.count - 1, 0));
        if (member_text(saved, "differs"))
            test_case.differs = ARENA_MAKE(arena, BuildComparison,
                                           arena_strdup(arena, member_text(saved, "differs")));
        LIST_PUSH(arena, &cases, case_keep(arena, &test_case));
    }
    return cases;
}

/* Takes over the item. */
static void add_once(RunState *state, json_t *array, json_t *item) {
    json_auto_t *owned = item;
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), owned))
            return;
    json_array_append(array, owned);
    save(state);
}

void run_state_note_case(RunState *state, const SqlCase *test_case) {
    HOLD(state);
    json_t *saved =
        json_pack("{s:o, s:o, s:s, s:o}", "statements", text_list_to_json(test_case->statements),
                  "settings", text_to_json(test_case->settings), "origin",
                  case_origin_name(test_case->origin), "source", text_to_json(test_case->source));
    if (test_case->cleanup > 0)
        json_object_set_new(saved, "cleanup", json_integer(test_case->cleanup));
    if (test_case->differs)
        json_object_set_new(saved, "differs", text_to_json(test_case->differs->name));
    add_once(state, part(state, "cases"), saved);
}

HarnessTestList run_state_scripts(Arena *arena, RunState *state) {
    HOLD(state);
    HarnessTestList scripts = {0};
    size_t i = 0;
    json_t *saved = NULL;
    json_array_foreach(part(state, "scripts"), i, saved) {
        HarnessTest script = {0};
        if (harness_test_from_json(arena, saved, &script))
            LIST_PUSH(arena, &scripts, script);
    }
    return scripts;
}

void run_state_note_script(RunState *state, const HarnessTest *script) {
    HOLD(state);
    add_once(state, part(state, "scripts"), harness_test_to_json(script));
}

double run_state_spent(RunState *state, const char *key) {
    HOLD(state);
    return json_number_value(json_object_get(part(state, "spent"), key));
}

void run_state_note_spent(RunState *state, const char *key, double seconds) {
    HOLD(state);
    json_object_set_new(state->json, "spent", json_pack("{s:f}", key, seconds));
    save(state);
}

/* Crashes of one cause tend to end in statements that start alike. */
static const char *ending_of(Arena *arena, const char *sql) {
    enum { ALIKE_BYTES = 24 };
    g_autofree char *trimmed = g_strchomp(g_strdup(sql));
    const char *last = g_strrstr(trimmed, ";\n");
    last = last ? last + 2 : trimmed;
    return arena_strndup(arena, last, MIN(strlen(last), (size_t)ALIKE_BYTES));
}

void run_state_note_incident(RunState *state, bool hang, const char *sql, const char *detail) {
    HOLD(state);
    g_autoptr(Arena) arena = arena_new();
    json_t *incidents = part(state, "incidents");
    int alike = 0;
    size_t i = 0;
    json_t *incident = NULL;
    json_array_foreach(incidents, i, incident) {
        const char *earlier = member_text(incident, "sql");
        if (g_strcmp0(earlier, sql) == 0)
            return;
        alike += earlier && strcmp(ending_of(arena, earlier), ending_of(arena, sql)) == 0;
    }
    if (alike >= MOST_ALIKE_INCIDENTS || i >= MOST_INCIDENTS)
        return;
    const char *path = arena_printf(arena, "findings/%s-%zu.sql", hang ? "hang" : "crash", i + 1);
    if (file_write(path_join(arena, state->folder, path), sql, &state->error))
        add_once(state, incidents,
                 json_pack("{s:b, s:o, s:o, s:s}", "hang", hang, "sql", text_to_json(sql), "detail",
                           text_to_json(detail), "path", path));
}

void run_state_report_incidents(Arena *arena, RunState *state, CoverReport *report) {
    HOLD(state);
    size_t i = 0;
    json_t *incident = NULL;
    json_array_foreach(part(state, "incidents"), i, incident) {
        ReportFinding finding = {member_is_true(incident, "hang") ? INCIDENT_HANG : INCIDENT_CRASH,
                                 member_text(incident, "sql"), member_text(incident, "detail"),
                                 member_text(incident, "path")};
        if (finding.sql)
            LIST_PUSH(arena, &report->findings, finding);
    }
}

void run_state_claim(RunState *state, const char *path) {
    HOLD(state);
    LIST_PUSH(state->arena, &state->claimed, arena_strdup(state->arena, path));
    add_once(state, part(state, "files"), json_string(path));
}

void run_state_remove_unclaimed(RunState *state) {
    HOLD(state);
    json_t *files = part(state, "files");
    for (size_t i = json_array_size(files); i-- > 0;) {
        const char *path = json_string_value(json_array_get(files, i));
        if (path && text_list_has(state->claimed, path))
            continue;
        if (path && path_stays_inside(path))
            unlink(path_join(state->arena, state->folder, path));
        json_array_remove(files, i);
    }
    save(state);
}
