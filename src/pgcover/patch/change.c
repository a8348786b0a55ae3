#include "pgcover/patch/change.h"

#include "base/files.h"
#include "pgcover/patch/evaluator.h"
#include "pgcover/patch/reading.h"
#include "pgcover/patch/text.h"

/* Room is left for a suffix that makes the id unique. */
enum { LONGEST_STEM = 42 };

const char *target_class_name(TargetClass class) {
    static const char *const names[] = {
        [TARGET_NOT_FOUND] = "not_found",
        [TARGET_NOT_COMPILED] = "not_compiled",
        [TARGET_NOT_EXECUTABLE] = "not_executable",
        [TARGET_EXECUTABLE] = "executable",
    };
    return names[class];
}

const char *target_match_name(TargetMatch match) {
    static const char *const names[] = {
        [MATCH_NONE] = "none",
        [MATCH_EXACT] = "exact",
        [MATCH_MOVED] = "moved",
        [MATCH_LINE] = "line",
    };
    return names[match];
}

const char *change_title(const Change *change) {
    return *change->subject ? change->subject : change->given_id;
}

bool change_adds_line(const Change *change, const char *path, int line) {
    return LIST_ANY(
        file, change->files,
        g_strcmp0(file->new_path, path) == 0 &&
            LIST_ANY(hunk, file->hunks,
                     LIST_ANY(own, hunk->lines, own->mark == '+' && own->tree_line == line)));
}

void changes_move_into(Arena *arena, ChangeList changes, const char *folder) {
    LIST_FOREACH (change, changes) {
        LIST_FOREACH (file, change->files) {
            file->old_path = file->old_path ? path_join(arena, folder, file->old_path) : NULL;
            file->new_path = file->new_path ? path_join(arena, folder, file->new_path) : NULL;
        }
        LIST_FOREACH (target, change->targets)
            target->file = path_join(arena, folder, target->file);
    }
}

json_t *change_given_id(const Change *change) {
    return change->id_is_number ? json_integer(g_ascii_strtoll(change->given_id, NULL, 10))
                                : json_string(change->given_id);
}

/* Ids */

static const char *make_stem(Arena *arena, const char *name) {
    char *stem = arena_alloc(arena, LONGEST_STEM + 1);
    int length = 0;
    for (; *name && length < LONGEST_STEM; name++) {
        if (g_ascii_isalnum(*name))
            stem[length++] = g_ascii_tolower(*name);
        else if (length > 0 && stem[length - 1] != '_')
            stem[length++] = '_';
    }
    if (length > 0 && stem[length - 1] == '_')
        stem[length - 1] = '\0';
    return *stem ? stem : "change";
}

static bool id_is_taken(ChangeList changes, const char *id) {
    return LIST_ANY(change, changes, strcmp(change->id, id) == 0);
}

bool changes_add(Arena *arena, ChangeList *changes, Change change, const char *name, Error *error) {
    if (changes->count == MOST_CHANGES)
        return error_set(error, ERROR_INPUT, "there are more changes than the limit of %d",
                         MOST_CHANGES);
    const char *stem = change.id = make_stem(arena, name);
    for (int number = changes->count + 1; id_is_taken(*changes, change.id); number++)
        change.id = arena_printf(arena, "%s_%d", stem, number);
    change.given_id = change.given_id ?: change.id;
    change.subject = change.subject ?: "";
    change.message = change.message ?: "";
    LIST_PUSH(arena, changes, change);
    return true;
}

bool path_check(const char *path, const char *input, Error *error) {
    return !path || path_stays_inside(path) ||
           error_set(error, ERROR_INPUT, "%s names \"%s\", which is not within the source tree",
                     input, path);
}

/* The targets of a diff */

/* A hunk may start within a comment: its lines then start with a lone star. */
static bool continues_comment(const char *text) {
    text += strspn(text, " \t");
    return *text == '*' && strchr(" \t/-*", text[1]) && !strpbrk(text, ";");
}

/* Whether a line has more than comments and braces. `in_comment` carries over to the next. */
static bool has_code(const char *text, bool *in_comment) {
    bool found = false;
    char quote = 0;
    for (const char *p = text; *p; p++) {
        if (quote) {
            quote = *p == quote ? 0 : quote;
            p += *p == '\\' && p[1];
        } else if (text_after(p, *in_comment ? "*/" : "/*")) {
            *in_comment = !*in_comment;
            p++;
        } else if (!*in_comment) {
            if (text_after(p, "//"))
                break;
            quote = *p == '"' || *p == '\'' ? *p : 0;
            found = found || !strchr(" \t{}", *p);
        }
    }
    return found;
}

static void take_hunk_targets(Arena *arena, Change *change, const char *path, const Hunk *hunk) {
    bool in_comment = false;
    bool at_start = true;
    LIST_FOREACH (line, hunk->lines) {
        if (line->mark == '-')
            continue;
        in_comment = in_comment || (at_start && continues_comment(line->text));
        bool is_code = has_code(line->text, &in_comment);
        at_start = at_start && (line->mark == ' ' || !is_code);
        if (line->mark != '+')
            continue;
        const char *code = text_trim(arena, line->text);
        change->meaningful_added += line_is_meaningful(code);
        if (is_code && *code != '#')
            LIST_PUSH(arena, &change->targets,
                      (Target){.file = path, .given_line = line->new_line, .code = code});
    }
}

void change_take_targets(Arena *arena, Change *change) {
    LIST_FOREACH (file, change->files)
        if (file->new_path && path_is_source(file->new_path))
            LIST_FOREACH (hunk, file->hunks)
                take_hunk_targets(arena, change, file->new_path, hunk);
}

/* Classes and groups */

void changes_classify(ChangeList changes, LineProbe probe, void *context) {
    LIST_FOREACH (change, changes)
        LIST_FOREACH (target, change->targets)
            if (target->line > 0)
                target->class = probe(context, target->file, target->line);
}

static int compare_places(const void *left, const void *right, void *targets) {
    const Target *a = (const Target *)targets + *(const int *)left;
    const Target *b = (const Target *)targets + *(const int *)right;
    return strcmp(a->file, b->file) ?: a->line != b->line ? a->line - b->line : (int)(a - b);
}

static void group_targets(Arena *arena, Change *change, int window) {
    IntList order = {0};
    for (int i = 0; i < change->targets.count; i++)
        if (change->targets.items[i].line > 0)
            LIST_PUSH(arena, &order, i);
    LIST_SORT_WITH(order, compare_places, change->targets.items);

    change->groups.count = 0;
    TargetGroup *group = NULL;
    LIST_FOREACH (index, order) {
        const Target *target = &change->targets.items[*index];
        if (!group || strcmp(group->file, target->file) != 0 ||
            target->line - group->last_line > window) {
            LIST_PUSH(arena, &change->groups, (TargetGroup){target->file, target->line});
            group = &change->groups.items[change->groups.count - 1];
        }
        group->last_line = target->line;
        LIST_PUSH(arena, &group->targets, *index);
    }
}

void changes_group(Arena *arena, ChangeList changes, int window) {
    LIST_FOREACH (change, changes)
        group_targets(arena, change, window);
}
