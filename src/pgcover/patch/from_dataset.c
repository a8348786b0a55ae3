#include "base/json.h"
#include "base/source.h"
#include "pgcover/patch/evaluator.h"
#include "pgcover/patch/reading.h"
#include "pgcover/patch/text.h"

/* `item` is each element of the array at `key`, if there is one. */
#define EACH(item, object, key)                                                                    \
    for (size_t item##_at = 0; ((item) = json_array_get(json_object_get(object, key), item##_at)); \
         item##_at++)

typedef struct {
    Arena *arena;
    const char *name; /* of the file and the commit, for errors */
    Change change;
    Error *error;
} Entry;

static const char *plain_text(Arena *arena, const json_t *text) {
    return text_trim(arena, text_plain_spaces(arena, json_string_value(text) ?: ""));
}

static const char *field(Arena *arena, const json_t *object, const char *key) {
    return plain_text(arena, json_object_get(object, key));
}

/* The diffs were copied from a web page: spaces do not break, and empty lines are stray. */
static void read_diff(Entry *entry, const json_t *patch) {
    Arena *arena = entry->arena;
    const char *raw = member_text_or_empty(patch, "raw_diff");
    TextList lines = text_lines(arena, text_plain_spaces(arena, raw));
    int kept = 0;
    LIST_FOREACH (line, lines)
        if (**line)
            lines.items[kept++] = *line;
    /* The targets do not depend on it, so a diff that is damaged is only not shown. */
    diff_parse(arena, entry->name, text_join(arena, lines, 0, kept), &entry->change.files,
               &(Error){0});

    const json_t *block = NULL;
    const json_t *added = NULL;
    EACH(block, patch, "diff_blocks")
    EACH(added, block, "added")
    entry->change.meaningful_added += line_is_meaningful(plain_text(arena, added));
}

static bool has_target(const Change *change, const char *file, int line) {
    return LIST_ANY(target, change->targets,
                    target->given_line == line && strcmp(target->file, file) == 0);
}

static bool read_target(Entry *entry, const char *file, const json_t *line) {
    const char *code = field(entry->arena, line, "code");
    const json_t *given = json_object_get(line, "source_line") ?: json_object_get(line, "line_no");
    json_int_t number = json_integer_value(given);
    if (line_is_comment(code) || line_is_declaration(code))
        return true;
    if (number < 1 || number > HIGHEST_LINE)
        return error_set(entry->error, ERROR_INPUT,
                         "%s has a matched line whose \"source_line\" is not a line number",
                         entry->name);
    if (!has_target(&entry->change, file, (int)number))
        LIST_PUSH(entry->arena, &entry->change.targets,
                  (Target){.file = file, .given_line = (int)number, .code = code});
    return true;
}

static bool read_targets(Entry *entry, const json_t *patch) {
    const char *file = field(entry->arena, patch, "file");
    const json_t *block = NULL;
    const json_t *line = NULL;
    EACH(block, patch, "blocks")
    if (member_is_true(block, "matched"))
        EACH(line, block, "lines")
    if (!read_target(entry, file, line))
        return false;
    return path_check(file, entry->name, entry->error);
}

/* The mail starts with the list's name and repeats the subject. */
static void read_words(Arena *arena, const json_t *commit, Change *change) {
    const char *subject = field(arena, commit, "subject");
    const char *body = field(arena, commit, "email_body");
    change->subject = text_after(subject, "pgsql: ") ?: subject;
    body = text_trim(arena, text_after(body, "pgsql-committers") ?: body);
    const char *rest = text_after(body, change->subject);
    change->message = rest && strchr("\n", *rest) ? text_trim(arena, rest) : body;
}

static bool read_commit(Arena *arena, const char *name, const json_t *commit, ChangeList *changes,
                        Error *error) {
    const json_t *id = json_object_get(commit, "id");
    const json_t *matches = json_object_get(commit, "match_info");
    if (!json_is_integer(id) && !json_is_string(id))
        return error_set(error, ERROR_INPUT, "%s has no \"id\", a whole number or a string", name);
    if (!matches && !json_object_get(commit, "patches")) {
        error_set(error, ERROR_INPUT, "%s has neither \"patches\" nor \"match_info\"", name);
        return error_hint(error, "is this a submission, and not the data set?");
    }
    Entry entry = {
        arena, name, {.origin = FROM_DATASET, .id_is_number = json_is_integer(id)}, error};
    Change *change = &entry.change;
    change->given_id = change->id_is_number ? arena_printf(arena, "%lld", json_integer_value(id))
                                            : arena_strdup(arena, json_string_value(id));
    LIST_FOREACH (other, *changes)
        if (strcmp(other->given_id, change->given_id) == 0)
            return error_set(error, ERROR_INPUT, "%s repeats the id %s", name, change->given_id);
    read_words(arena, commit, change);
    const char *tests = member_text(commit, "generated_sql_tests");
    change->reference_tests = tests && *tests ? arena_strdup(arena, tests) : NULL;

    const json_t *patch = NULL;
    EACH(patch, commit, "patches")
    read_diff(&entry, patch);
    EACH(patch, matches, "patches")
    if (!read_targets(&entry, patch))
        return false;
    return changes_add(arena, changes, *change, change->given_id, error);
}

bool changes_from_dataset(Arena *arena, const char *path, ChangeList *changes, Error *error) {
    const Source *source = source_read(arena, path, error);
    if (!source)
        return false;
    json_error_t fault;
    json_auto_t *commits = json_loads(source->text, 0, &fault);
    if (!commits)
        return error_set(error, ERROR_INPUT, "%s:%d:%d: not JSON: %s", source->name, fault.line,
                         fault.column, fault.text);
    if (json_array_size(commits) == 0)
        return error_set(error, ERROR_INPUT, "%s is not an array of one or more commits",
                         source->name);
    for (size_t i = 0; i < json_array_size(commits); i++) {
        const char *name = arena_printf(arena, "entry %zu of %s", i + 1, source->name);
        if (!read_commit(arena, name, json_array_get(commits, i), changes, error))
            return false;
    }
    return true;
}
