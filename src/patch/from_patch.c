#include "base/source.h"
#include "patch/mail.h"
#include "patch/reading.h"
#include "patch/text.h"

#include <string.h>

enum { DEEPEST_LEVEL = 16 };

/* The prose before the diff, or before the line "---" that git puts under a message. */
static const char *read_message(Arena *arena, const char *body) {
    static const char *const openings[] = {"diff -", "--- ", "*** ", "Index: "};
    TextList lines = text_lines(arena, body);
    int count = 0;
    for (bool ended = false; !ended && count < lines.count; count += !ended) {
        ended = strcmp(lines.items[count], "---") == 0;
        for (size_t i = 0; i < G_N_ELEMENTS(openings); i++)
            ended = ended || text_after(lines.items[count], openings[i]);
    }
    return g_strstrip(text_join(arena, lines, 0, count));
}

/* The file's name less its folder and suffix. */
static const char *file_stem(Arena *arena, const char *path) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *dot = strrchr(name, '.');
    return arena_strndup(arena, name, dot ? (size_t)(dot - name) : strlen(name));
}

bool changes_parse_patch(Arena *arena, const Source *source, ChangeList *changes, Error *error) {
    int before = changes->count;
    LetterList letters = mail_split(arena, source->text);
    LIST_FOREACH (letter, letters) {
        const char *name =
            arena_printf(arena, "%s, body of \"%.60s\"", source->name, letter->subject);
        const Source *body =
            letter->verbatim ? source : source_from_text(arena, name, letter->body);
        Change change = {.origin = FROM_PATCH,
                         .given_id = letter->hash,
                         .subject = letter->subject,
                         .message = read_message(arena, letter->body)};
        if (!diff_parse(arena, body, &change.files, error))
            return false;
        const char *stem = *letter->subject ? letter->subject : file_stem(arena, source->name);
        if (change.files.count > 0 && !changes_add(arena, changes, change, stem, error))
            return false;
    }
    if (changes->count > before)
        return true;
    error_set(error, ERROR_INPUT, "%s holds no diff", source->name);
    return error_hint(error, "give the output of git diff, git format-patch, diff -u or diff -c, "
                             "without colours and not compressed");
}

/* The -p level */

/* Without its first `level` folders; NULL if it has too few. */
static const char *strip_path(const char *path, int level) {
    for (; path && level > 0; level--) {
        path = strchr(path, '/');
        path = path ? path + strspn(path, "/") : NULL;
    }
    while (path && text_after(path, "./"))
        path += 2;
    return path;
}

/* 2 if the tree has the file, 1 if it has its folder. */
static int path_score(Tree *tree, const char *path) {
    if (!path)
        return 0;
    g_autofree char *folder = g_path_get_dirname(path);
    return tree_file(tree, path) ? 2 : strchr(path, '/') && tree_has_folder(tree, folder);
}

static int choose_level(const Change *change, Tree *tree) {
    int best_level = 0;
    int best_score = 0;
    for (int level = 0; level <= DEEPEST_LEVEL; level++) {
        int score = 0;
        LIST_FOREACH (file, change->files) {
            int old = path_score(tree, strip_path(file->old_path, level));
            int new = path_score(tree, strip_path(file->new_path, level));
            /* A new Makefile must not be taken for one that is nearer the root. */
            score += file->old_path ? MAX(old, new) : MIN(new, 1);
        }
        if (score > best_score) {
            best_score = score;
            best_level = level;
        }
    }
    return best_level;
}

static bool settle_paths(Change *change, Tree *tree, const char *input, Error *error) {
    int level = choose_level(change, tree);
    LIST_FOREACH (file, change->files) {
        const char *old = strip_path(file->old_path, level) ?: file->old_path;
        const char *new = strip_path(file->new_path, level) ?: file->new_path;
        /* As in `diff x.c.orig x.c`, two names may mean one file. */
        if (old && new && !file->renamed && !file->copied)
            old = new = path_score(tree, old) > path_score(tree, new) ? old : new;
        if (!path_check(old, input, error) || !path_check(new, input, error))
            return false;
        file->old_path = old;
        file->new_path = new;
    }
    return true;
}

/* A patch has the encodings of its files and its author, so bytes that are not UTF-8 may be right.
 */
static const Source *read_patch(Arena *arena, const char *path, Error *error) {
    Error refusal = {0};
    const Source *source = source_read(arena, path, &refusal);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!source && refusal.source && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(path, &bytes, &size, NULL))
        return source_from_text(arena, arena_strdup(arena, path), text_mend(arena, bytes, size));
    if (!source && error->kind == ERROR_NONE)
        *error = refusal;
    return source;
}

bool changes_from_patch(Arena *arena, const char *path, Tree *tree, ChangeList *changes,
                        Error *error) {
    int first = changes->count;
    const Source *source = read_patch(arena, path, error);
    if (!source || !changes_parse_patch(arena, source, changes, error))
        return false;
    for (int i = first; i < changes->count; i++) {
        if (!settle_paths(&changes->items[i], tree, source->name, error))
            return false;
        change_take_targets(arena, &changes->items[i]);
    }
    return true;
}
