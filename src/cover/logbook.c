#include "cover/logbook.h"

#include "base/files.h"

#include <unistd.h>

enum { MOST_ALIKE_INCIDENTS = 2, MOST_INCIDENTS = 40 };

struct Logbook {
    Arena *arena;
    const char *folder;
    const char *path;
    int file_lock;
    json_t *state;
    TextList claimed;
    Error error;
    GMutex lock;
};

#define HOLD(logbook) g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(logbook)->lock)

static json_t *part(const Logbook *logbook, const char *name) {
    return json_object_get(logbook->state, name);
}

static const char *text_of(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

static json_t *valid_string(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

static void save(Logbook *logbook) {
    char *text = json_dumps(logbook->state, JSON_INDENT(1));
    file_write(logbook->path, text, &logbook->error);
    free(text);
}

static bool read_state(Logbook *logbook, Error *error) {
    if (!g_file_test(logbook->path, G_FILE_TEST_EXISTS)) {
        logbook->state = json_pack("{s:i, s:[], s:[], s:[], s:[], s:{}}", "format", LOGBOOK_VERSION,
                                   "cases", "scripts", "incidents", "files", "spent");
        return true;
    }
    logbook->state = json_load_file(logbook->path, 0, NULL);
    if (json_integer_value(part(logbook, "format")) > LOGBOOK_VERSION)
        return error_set(error, ERROR_INPUT, "%s was written by a later version of sqlattest",
                         logbook->path);
    if (json_is_array(part(logbook, "cases")) && json_is_array(part(logbook, "scripts")) &&
        json_is_array(part(logbook, "incidents")) && json_is_array(part(logbook, "files")) &&
        json_is_object(part(logbook, "spent")))
        return true;
    error_set(error, ERROR_INPUT, "%s is damaged, or was not written by sqlattest cover",
              logbook->path);
    return error_hint(error, "move it away to start afresh, or choose another folder");
}

Logbook *logbook_open(const char *folder, Error *error) {
    Arena *arena = arena_new();
    g_autoptr(Logbook) logbook = ARENA_NEW(arena, Logbook);
    *logbook = (Logbook){arena, folder, path_join(arena, folder, "state.json"), -1};
    if (!folder_make(folder, error))
        return NULL;
    logbook->file_lock = file_lock(path_join(arena, folder, ".lock"), error);
    if (logbook->file_lock < 0) {
        error_set(error, ERROR_INPUT, "another run is writing to %s", folder);
        return NULL;
    }
    return read_state(logbook, error) ? g_steal_pointer(&logbook) : NULL;
}

void logbook_close(Logbook *logbook) {
    if (!logbook)
        return;
    if (logbook->file_lock >= 0)
        close(logbook->file_lock);
    json_decref(logbook->state);
    arena_free(logbook->arena);
}

bool logbook_is_sound(const Logbook *logbook, Error *error) {
    return logbook->error.kind == ERROR_NONE ||
           error_set(error, logbook->error.kind, "%s", logbook->error.message);
}

CaseList logbook_cases(Arena *arena, Logbook *logbook) {
    HOLD(logbook);
    CaseList cases = {0};
    size_t i = 0;
    json_t *saved = NULL;
    json_array_foreach(part(logbook, "cases"), i, saved) {
        Case test_case = {.settings = text_of(saved, "settings"),
                          .source = text_of(saved, "source"),
                          .origin = ORIGIN_USER};
        case_origin_named(text_of(saved, "origin"), &test_case.origin);
        const json_t *statements = json_object_get(saved, "statements");
        for (size_t k = 0; json_is_string(json_array_get(statements, k)); k++)
            LIST_PUSH(arena, &test_case.statements,
                      json_string_value(json_array_get(statements, k)));
        LIST_PUSH(arena, &cases, case_keep(arena, &test_case));
    }
    return cases;
}

/* Takes over the item. */
static void add_once(Logbook *logbook, json_t *array, json_t *item) {
    size_t i = 0;
    json_t *present = NULL;
    json_array_foreach(array, i, present) {
        if (json_equal(present, item)) {
            json_decref(item);
            return;
        }
    }
    json_array_append_new(array, item);
    save(logbook);
}

void logbook_note_case(Logbook *logbook, const Case *test_case) {
    HOLD(logbook);
    json_t *statements = json_array();
    LIST_FOREACH (statement, test_case->statements)
        json_array_append_new(statements, valid_string(*statement));
    add_once(logbook, part(logbook, "cases"),
             json_pack("{s:o, s:o, s:s, s:o}", "statements", statements, "settings",
                       valid_string(test_case->settings), "origin",
                       case_origin_name(test_case->origin), "source",
                       valid_string(test_case->source)));
}

HarnessTestList logbook_scripts(Arena *arena, Logbook *logbook) {
    HOLD(logbook);
    HarnessTestList scripts = {0};
    size_t i = 0;
    json_t *saved = NULL;
    json_array_foreach(part(logbook, "scripts"), i, saved) {
        HarnessTest script = {0};
        if (harness_test_from_json(arena, saved, &script))
            LIST_PUSH(arena, &scripts, script);
    }
    return scripts;
}

void logbook_note_script(Logbook *logbook, const HarnessTest *script) {
    HOLD(logbook);
    add_once(logbook, part(logbook, "scripts"), harness_test_to_json(script));
}

double logbook_spent(Logbook *logbook, const char *key) {
    HOLD(logbook);
    return json_number_value(json_object_get(part(logbook, "spent"), key));
}

void logbook_note_spent(Logbook *logbook, const char *key, double seconds) {
    HOLD(logbook);
    json_object_set_new(logbook->state, "spent", json_pack("{s:f}", key, seconds));
    save(logbook);
}

/* Crashes of one cause tend to end in statements that start alike. */
static const char *ending_of(Arena *arena, const char *sql) {
    enum { ALIKE_BYTES = 24 };
    g_autofree char *trimmed = g_strchomp(g_strdup(sql));
    const char *last = g_strrstr(trimmed, ";\n");
    last = last ? last + 2 : trimmed;
    return arena_strndup(arena, last, MIN(strlen(last), (size_t)ALIKE_BYTES));
}

void logbook_note_incident(Logbook *logbook, bool hang, const char *sql, const char *detail) {
    HOLD(logbook);
    g_autoptr(Arena) arena = arena_new();
    json_t *incidents = part(logbook, "incidents");
    int alike = 0;
    size_t i = 0;
    json_t *incident = NULL;
    json_array_foreach(incidents, i, incident) {
        const char *earlier = text_of(incident, "sql");
        if (g_strcmp0(earlier, sql) == 0)
            return;
        alike += earlier && strcmp(ending_of(arena, earlier), ending_of(arena, sql)) == 0;
    }
    if (alike >= MOST_ALIKE_INCIDENTS || i >= MOST_INCIDENTS)
        return;
    const char *path = arena_printf(arena, "findings/%s-%zu.sql", hang ? "hang" : "crash", i + 1);
    if (file_write(path_join(arena, logbook->folder, path), sql, &logbook->error))
        add_once(logbook, incidents,
                 json_pack("{s:b, s:o, s:o, s:s}", "hang", hang, "sql", valid_string(sql), "detail",
                           valid_string(detail), "path", path));
}

void logbook_report_incidents(Arena *arena, Logbook *logbook, CoverReport *report) {
    HOLD(logbook);
    size_t i = 0;
    json_t *incident = NULL;
    json_array_foreach(part(logbook, "incidents"), i, incident) {
        ReportFinding finding = {
            json_is_true(json_object_get(incident, "hang")) ? INCIDENT_HANG : INCIDENT_CRASH,
            text_of(incident, "sql"), text_of(incident, "detail"), text_of(incident, "path")};
        if (finding.sql)
            LIST_PUSH(arena, &report->findings, finding);
    }
}

void logbook_claim(Logbook *logbook, const char *path) {
    HOLD(logbook);
    LIST_PUSH(logbook->arena, &logbook->claimed, arena_strdup(logbook->arena, path));
    add_once(logbook, part(logbook, "files"), json_string(path));
}

void logbook_remove_unclaimed(Logbook *logbook) {
    HOLD(logbook);
    json_t *files = part(logbook, "files");
    for (size_t i = json_array_size(files); i-- > 0;) {
        const char *path = json_string_value(json_array_get(files, i));
        if (path && text_list_has(logbook->claimed, path))
            continue;
        if (path && path_stays_inside(path))
            unlink(path_join(logbook->arena, logbook->folder, path));
        json_array_remove(files, i);
    }
    save(logbook);
}
