#include "diagnose/agent_eval/cases.h"

#include "base/json.h"
#include "base/source.h"
#include "base/spelling.h"
#include "diagnose/agent/audit.h"

const char *case_kind_name(CaseKind kind) {
    static const char *const NAMES[] = {
        [CASE_SYNTAX] = "syntax",
        [CASE_RUNTIME] = "runtime",
        [CASE_WRONG_RESULT] = "wrong_result",
        [CASE_CORRECT] = "correct",
        [CASE_AMBIGUOUS] = "ambiguous",
    };
    return NAMES[kind];
}

DataSet *case_open_data(Arena *arena, const GradeCase *test, Error *error) {
    DataSetup setup = {.schema = data_file_of_text("schema.sql", test->schema)};
    if (test->data)
        LIST_PUSH(arena, &setup.files, data_file_of_text("data.sql", test->data));
    return data_open(arena, &setup, error);
}

Run case_run(Arena *arena, DataSet *data, const char *sql) {
    return data_run(data, arena, sql, (RunLimits){deadline_after(TOOL_SECONDS, NULL)});
}

/* Other members are the user's own, but one that is nearly `key` would be lost in silence. */
static void refuse_misspelling(const json_t *json, const char *key, Error *error) {
    Spelling spelling = {.written = key};
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)json, name, value) {
        spelling_offer(&spelling, name);
    }
    if (spelling.best && spelling.distance <= 1)
        error_set(error, ERROR_INPUT, "the case has `%s`, but no `%s`", spelling.best, key);
}

/* An absent, null or empty member gives NULL. */
static const char *member(Arena *arena, const json_t *json, const char *key, bool required,
                          Error *error) {
    const json_t *value = json_object_get(json, key);
    if (json_string_length(value) > 0)
        return arena_strdup(arena, json_string_value(value));
    if (!value)
        refuse_misspelling(json, key, error);
    if (required || (value && !json_is_null(value) && !json_is_string(value)))
        error_set(error, ERROR_INPUT, "a case needs a text in `%s`", key);
    return NULL;
}

static bool read_kind(const char *name, CaseKind *kind, Error *error) {
    for (*kind = 0; *kind < CASE_KIND_COUNT; ++*kind)
        if (g_strcmp0(name, case_kind_name(*kind)) == 0)
            return true;
    return error_set(error, ERROR_INPUT,
                     "`kind` is syntax, runtime, wrong_result, correct or ambiguous");
}

static const char *digest_of(Arena *arena, const GradeCase *test) {
    json_auto_t *parts = json_pack("[i s s? s s? s s? i i]", test->kind, test->schema, test->data,
                                   test->goal, test->notes, test->query->text, test->fixed_sql,
                                   test->fault.start, test->fault.end);
    g_autofree char *text = json_dumps(parts, 0);
    return arena_take(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1));
}

static bool read_case(Arena *arena, const json_t *json, GradeCase *test, Error *error) {
    test->id = member(arena, json, "id", true, error);
    bool faulty =
        read_kind(member_text(json, "kind"), &test->kind, error) && test->kind <= CASE_WRONG_RESULT;
    test->schema = member(arena, json, "schema", true, error);
    test->data = member(arena, json, "data", false, error);
    test->goal = member(arena, json, "goal", true, error);
    test->notes = member(arena, json, "notes", false, error);
    test->fixed_sql = faulty ? member(arena, json, "fixed_sql", true, error) : NULL;
    const char *sql = member(arena, json, "sql", true, error);
    const char *fragment = faulty ? member(arena, json, "fragment", true, error) : NULL;
    test->query = source_from_text(arena, "sql", sql ? sql : "");
    if (error->kind != ERROR_NONE)
        return false;
    if (!g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}\\z", test->id, 0, 0))
        return error_set(error, ERROR_INPUT, "an `id` has up to 100 letters, digits, _, . and -");
    if (faulty && !audit_locate(test->query, fragment, &test->fault))
        return error_set(error, ERROR_INPUT, "`fragment` is not a part of `sql`");
    test->digest = digest_of(arena, test);
    return true;
}

static bool check_case(const GradeCase *test, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    Error problem = {0};
    g_autoptr(DataSet) data = case_open_data(arena, test, &problem);
    if (!data)
        return error_set(error, ERROR_INPUT, "`schema` or `data` does not load: %s",
                         problem.message);

    Run run = case_run(arena, data, test->query->text);
    if (run_has_result(&run) != (test->kind >= CASE_WRONG_RESULT))
        return error_set(
            error, ERROR_INPUT, "the kind is %s, but `sql` %s%s", case_kind_name(test->kind),
            run_has_result(&run) ? "runs" : "fails: ", run_has_result(&run) ? "" : run.message);
    if (!test->fixed_sql)
        return true;
    run = case_run(arena, data, test->fixed_sql);
    return run_has_result(&run) ||
           error_set(error, ERROR_INPUT, "`fixed_sql` fails: %s", run.message);
}

static bool add_case(Arena *arena, const char *line, int length, GradeCaseList *cases,
                     Error *error) {
    json_error_t syntax;
    json_auto_t *json = json_loadb(line, length, JSON_REJECT_DUPLICATES, &syntax);
    if (!json_is_object(json))
        return error_set(error, ERROR_INPUT, "each line must be a JSON object%s%s",
                         json ? "" : ": ", json ? "" : syntax.text);
    GradeCase test = {0};
    if (!read_case(arena, json, &test, error) || !check_case(&test, error))
        return false;
    LIST_FOREACH (other, *cases)
        if (g_ascii_strcasecmp(other->id, test.id) == 0)
            return error_set(error, ERROR_INPUT, "there is already a case `%s`", other->id);
    LIST_PUSH(arena, cases, test);
    return true;
}

bool cases_read(Arena *arena, const Source *source, GradeCaseList *cases, Error *error) {
    *cases = (GradeCaseList){0};
    for (int start = 0; (start += (int)strspn(source->text + start, " \t\r\n")) < source->length;) {
        int length = (int)strcspn(source->text + start, "\r\n");
        Error problem = {0};
        if (!add_case(arena, source->text + start, length, cases, &problem))
            return error_at(error, ERROR_INPUT, source, (Span){start, start + 1}, "%s",
                            problem.message);
        start += length;
    }
    return cases->count > 0 || error_set(error, ERROR_INPUT, "%s has no cases", source->name);
}
