#include "base/files.h"
#include "base/process.h"
#include "base/regex.h"
#include "base/source.h"
#include "pgcover/patch/mail.h"
#include "pgcover/patch/reading.h"
#include "pgcover/patch/text.h"

enum { DEEPEST_LEVEL = 16, LONGEST_TITLE = 60 };

/* The prose before the diff, or before the line "---" that git puts under a message. */
static const char *read_message(Arena *arena, const char *body) {
    static const char *const openings[] = {"diff -", "--- ", "*** ", "Index: ", NULL};
    TextList lines = text_lines(arena, body);
    int count = 0;
    while (count < lines.count && strcmp(lines.items[count], "---") != 0 &&
           !text_starts_with_any(lines.items[count], openings))
        count++;
    return text_join(arena, lines, 0, count);
}

/* The file's name less its folder and suffix. */
static const char *file_stem(Arena *arena, const char *path) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return regex_replace_all(arena, name, "\\.[^.]*(\\.gz)?$", "");
}

static int count_changed_lines(FileDiffList files) {
    int count = 0;
    LIST_FOREACH (file, files) {
        /* git counts the lines of a symbolic link, which are not kept. */
        if (file->binary)
            return INT_MAX;
        LIST_FOREACH (hunk, file->hunks)
            LIST_FOREACH (line, hunk->lines)
                count += line->mark != ' ';
    }
    return count;
}

/* A patch that is cut between two hunks reads well, but git's summary shows the loss. */
static bool check_summary(const PatchMail *mail, const char *name, FileDiffList files,
                          Error *error) {
    int count = count_changed_lines(files);
    /* One that still has its signature was edited, not cut. */
    if (count >= mail->changed_lines || regex_matches(mail->body, "\n-- ?\n."))
        return true;
    error_set(error, ERROR_INPUT, "%s has %d changed lines, but its summary counts %d", name, count,
              mail->changed_lines);
    return error_hint(error, "the patch may be cut off; if it was edited, delete the summary");
}

/* In quoted-printable each = starts an escape or ends a line, and =3D stands for one. */
static bool is_still_encoded(const FileDiff *file) {
    bool found = false;
    LIST_FOREACH (hunk, file->hunks)
        LIST_FOREACH (line, hunk->lines)
            for (const char *at = line->text; (at = strchr(at, '=')); at++) {
                if (at[1] && strspn(at + 1, "0123456789ABCDEF") < 2)
                    return false;
                found = found || text_after(at, "=3D");
            }
    return found && path_is_source(file_diff_path(file));
}

static bool ends_within_added_line(const char *patch, const FileDiff *file) {
    const char *last = strrchr(patch, '\n') ?: "";
    if (file->hunks.count == 0 || !(text_after(last, "\n+") || text_after(last, "\n! ")))
        return false;
    DiffLineList lines = file->hunks.items[file->hunks.count - 1].lines;
    return lines.count > 0 && lines.items[lines.count - 1].mark == '+' &&
           g_str_has_suffix(last, lines.items[lines.count - 1].bytes);
}

/* Damage to added lines, which no comparison with the tree would show. */
static bool check_added_lines(const char *name, const char *patch, const FileDiff *file,
                              Error *error) {
    if (is_still_encoded(file)) {
        error_set(error, ERROR_INPUT, "%s is in quoted-printable, but no header says so", name);
        return error_hint(error, "give the whole mail, or save its attachment");
    }
    if (!ends_within_added_line(patch, file))
        return true;
    error_set(error, ERROR_INPUT, "%s ends within an added line", name);
    return error_hint(error, "the patch may be cut off; if it is whole, end its last line");
}

static bool read_change(Arena *arena, const char *name, const char *patch, const PatchMail *mail,
                        ChangeList *changes, Error *error) {
    const Source *subject =
        source_from_text(arena, "", text_valid(arena, mail->subject, strlen(mail->subject)));
    const char *title = source_quote(arena, subject, (Span){0, subject->length}, LONGEST_TITLE);
    const char *place =
        mail->body == patch ? name : arena_printf(arena, "%s, body of \"%s\"", name, title);
    const char *message = mail->message ?: read_message(arena, mail->body);
    Change change = {.origin = FROM_PATCH,
                     .given_id = mail->hash,
                     .subject = subject->text,
                     .message = g_strstrip(text_valid(arena, message, strlen(message)))};
    if (!diff_parse(arena, place, mail->body, &change.files, error) ||
        !check_summary(mail, place, change.files, error))
        return false;
    LIST_FOREACH (file, change.files)
        if (!check_added_lines(name, patch, file, error))
            return false;
    const char *stem = *change.subject ? change.subject : file_stem(arena, name);
    return change.files.count == 0 || changes_add(arena, changes, change, stem, error);
}

bool changes_parse_patch(Arena *arena, const char *name, const char *text, ChangeList *changes,
                         Error *error) {
    int before = changes->count;
    /* A web page keeps the spaces that start lines by making them no-break spaces. */
    if (strstr(text, "\n\u00A0"))
        text = text_plain_spaces(arena, text);
    PatchMailList mails = {0};
    if (!mail_split(arena, text, &mails, error))
        return false;
    LIST_FOREACH (mail, mails)
        if (!read_change(arena, name, text, mail, changes, error))
            return false;
    if (changes->count > before)
        return true;
    error_set(error, ERROR_INPUT, "%s holds no diff", name);
    return error_hint(error, "give the output of git diff, git format-patch, diff -u or diff -c, "
                             "without colours");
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

/* The lowest level at which the most paths are in the tree. */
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

/* As the lists send large patches. */
static const char *read_gzipped(Arena *arena, const char *path, Error *error) {
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(GString) complaint = g_string_new(NULL);
    const char *script =
        arena_printf(arena, "ulimit -f %d; exec gzip -dc <\"$0\"", MOST_SOURCE_MEGABYTES * 2048);
    int status = process_capture(&(Launch){(const char *[]){"sh", "-c", script, path, NULL}},
                                 (Deadline){0}, bytes, complaint, error);
    if (status != 0) {
        error_set(error, ERROR_INPUT, "%s cannot be unpacked: %s", path,
                  complaint->len > 0 ? g_strstrip(complaint->str) : "it is too large");
        return NULL;
    }
    const Source *source =
        source_decode_file(arena, path, bytes->str, bytes->len, NULL, &(Error){0});
    return source ? source->text : text_without_zeros(arena, bytes->str, bytes->len);
}

/* A patch has the encodings of its files, so one that is not Unicode is taken byte for byte. */
static const char *read_patch(Arena *arena, const char *path, Error *error) {
    if (file_starts_with(path, "\x1f\x8b", 2))
        return read_gzipped(arena, path, error);
    Error refusal = {0};
    const Source *source = source_read(arena, path, &refusal);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (source)
        return source->text;
    if (refusal.source && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(path, &bytes, &size, NULL))
        return text_without_zeros(arena, bytes, size);
    *error = refusal;
    return NULL;
}

static int by_numbers_within(const void *left, const void *right) {
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

static bool is_named_as_patch(const char *name) {
    return regex_matches(name, "(?i)\\.(patch|diff|eml|mbox)(\\.txt)?(\\.gz)?$");
}

/* In the order of their names, as git format-patch numbers them. A cover letter has no diff. */
static bool changes_from_folder(Arena *arena, const char *folder, Tree *tree, ChangeList *changes,
                                Error *error) {
    TextList names = folder_list(arena, folder);
    LIST_REMOVE_IF(name, &names,
                   regex_matches(*name, "^[.#]|(~|\\.(orig|rej|bak))$|0000-cover-letter"));
    LIST_FOREACH (name, names) {
        const char *path = path_join(arena, folder, *name);
        if (!is_named_as_patch(*name) && strstr(file_read(arena, path) ?: "", "\n@@ -")) {
            error_set(error, ERROR_INPUT, "%s holds a diff, but is not named as a patch", path);
            return error_hint(error, "end its name in .patch, or move it out of the folder");
        }
    }
    LIST_REMOVE_IF(name, &names, !is_named_as_patch(*name));
    LIST_SORT(names, by_numbers_within);
    if (names.count == 0)
        return error_set(error, ERROR_INPUT,
                         "%s holds no file named *.patch, *.diff, *.eml or *.mbox", folder);
    return LIST_ALL(
        name, names,
        changes_from_patch(arena, path_join(arena, folder, *name), tree, changes, error));
}

bool changes_from_patch(Arena *arena, const char *path, Tree *tree, ChangeList *changes,
                        Error *error) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return changes_from_folder(arena, path, tree, changes, error);
    int first = changes->count;
    const char *name = strcmp(path, "-") == 0 ? "<stdin>" : arena_strdup(arena, path);
    const char *text = read_patch(arena, path, error);
    if (!text || !changes_parse_patch(arena, name, text, changes, error))
        return false;
    for (int i = first; i < changes->count; i++) {
        if (!settle_paths(&changes->items[i], tree, name, error))
            return false;
        change_take_targets(arena, &changes->items[i]);
    }
    return true;
}
