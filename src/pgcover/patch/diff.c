#include "pgcover/patch/diff.h"

#include "base/regex.h"
#include "pgcover/patch/hunk.h"
#include "pgcover/patch/text.h"
#include "pgcover/patch/token.h"
#include "pgcover/patch/tree.h"

static const char BREAKS_OFF[] = "the patch ends in the header of a file or a hunk";

const char *file_diff_path(const FileDiff *file) {
    return file->new_path ? file->new_path : file->old_path;
}

/* Names */

/* Git puts a name with unusual bytes in quotes, with the escapes of C. */
static const char *unquote(Arena *arena, const char *name, size_t length) {
    if (length < 2 || name[0] != '"' || name[length - 1] != '"')
        return text_valid(arena, name, length);
    g_autoptr(GString) plain = g_string_new(NULL);
    c_append_unquoted(plain, name, length);
    return text_valid(arena, plain->str, plain->len);
}

/* What follows "--- " and its like. NULL for a file that is absent, which diff -N dates at 0. */
static const char *read_name(Arena *arena, const char *text, const char *prefix, bool empty) {
    /* The time follows a tab, or the spaces that a mailer made of it. */
    const char *time = regex_find(
        arena, text, " (?:\\d{4}-\\d\\d-\\d\\d|\\w{3} \\w{3} [ \\d]\\d) \\d\\d:\\d\\d:\\d\\d");
    const char *stamp = strchr(text, '\t') ?: time ? strstr(text, time) : text + strlen(text);
    size_t length = stamp - text;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    const char *name = unquote(arena, text, length);
    bool at_epoch = strstr(stamp, "1970") || strstr(stamp, "1969");
    if (strcmp(name, "/dev/null") == 0 || (empty && at_epoch))
        return NULL;
    return text_after(name, prefix) ?: name;
}

/* The name in "a/NAME b/NAME", with any prefixes or none. NULL if the two differ. */
static const char *read_git_name(Arena *arena, const char *text) {
    size_t half = strlen(text) / 2;
    if (text[half] != ' ')
        return NULL;
    const char *old = unquote(arena, text, half);
    const char *new = unquote(arena, text + half + 1, strlen(text + half + 1));
    if (strcmp(old, new) == 0)
        return old;
    old = strchr(old, '/');
    return old && g_strcmp0(old, strchr(new, '/')) == 0 ? old + 1 : NULL;
}

/* Files */

static bool names_follow(const DiffReader *reader) {
    const char *first = reader_peek(reader, 0);
    const char *second = reader_peek(reader, 1);
    DiffReader after = *reader;
    after.at += 2;
    return ((text_after(first, "--- ") && text_after(second, "+++ ")) ||
            (text_after(first, "*** ") && text_after(second, "--- "))) &&
           hunk_starts(&after);
}

/* Whether the hunks have no line but those with this mark. */
static bool has_only(const FileDiff *file, char mark) {
    return LIST_ALL(hunk, file->hunks, LIST_ALL(line, hunk->lines, line->mark == mark));
}

static void skip_empty_lines(DiffReader *reader) {
    while (!reader_at_end(reader) && !*reader_peek(reader, 0))
        reader->at++;
}

/* Whether the next line opens a hunk or a file, and the text ends before any line of it. */
static bool breaks_off(const DiffReader *reader) {
    static const char *const OPENINGS[] = {"*** ", "****", "--- ", "diff ", "Index: ", NULL};
    enum { LONGEST_HEADER = 4 };
    return text_starts_with_any(reader_peek(reader, 0), OPENINGS) &&
           reader->lines.count - reader->at <= LONGEST_HEADER;
}

/* Two lines of names, then hunks. The names count unless git's header has given them. */
static bool read_body(DiffReader *reader, FileDiff *file) {
    const char *old_text = reader_peek(reader, 0) + strlen("--- ");
    const char *new_text = reader_peek(reader, 1) + strlen("+++ ");
    reader->at += 2;
    for (; hunk_starts(reader) || text_after(reader_peek(reader, 0), "@@");
         skip_empty_lines(reader)) {
        Hunk hunk = {0};
        if (!hunk_read(reader, &hunk))
            return false;
        LIST_PUSH(reader->arena, &file->hunks, hunk);
    }
    const char *old = read_name(reader->arena, old_text, "a/", has_only(file, '+'));
    const char *new = read_name(reader->arena, new_text, "b/", has_only(file, '-'));
    bool named = file->old_path || file->new_path;
    file->old_path = named && old ? file->old_path : old;
    file->new_path = named && new ? file->new_path : new;
    return true;
}

/* False if it is not one of the lines that follow "diff --git". */
static bool read_git_line(Arena *arena, const char *line, FileDiff *file) {
    static const char *const ignored[] = {
        "index ", "old mode ", "new mode ", "similarity index ", "dissimilarity index ", NULL};
    const char *name = NULL;
    if ((name = text_after(line, "rename from ") ?: text_after(line, "copy from "))) {
        file->old_path = unquote(arena, name, strlen(name));
        file->copied = *line == 'c';
        file->renamed = !file->copied;
        return true;
    }
    if ((name = text_after(line, "rename to ") ?: text_after(line, "copy to "))) {
        file->new_path = unquote(arena, name, strlen(name));
        return true;
    }
    bool known = true;
    if (text_after(line, "new file mode ")) {
        file->old_path = NULL;
    } else if (text_after(line, "deleted file mode ")) {
        file->new_path = NULL;
    } else if (text_after(line, "Binary files ") || text_after(line, "GIT binary patch")) {
        file->binary = true;
    } else {
        known = !*line || text_starts_with_any(line, ignored);
    }
    /* These modes are those of a symbolic link and a submodule. */
    if (known && (g_str_has_suffix(line, " 120000") || g_str_has_suffix(line, " 160000")))
        file->binary = true;
    return known;
}

/* Whether it is git's line of hashes, and neither is that of an empty file. */
static bool names_contents(const char *line) {
    return text_after(line, "index ") && !strstr(line, "e69de29") && !strstr(line, "473a0f4");
}

static bool read_git_file(DiffReader *reader, const char *names, FileDiff *file) {
    file->old_path = file->new_path = read_git_name(reader->arena, names);
    int start = reader->at;
    bool has_changed_lines = false;
    for (reader->at++;
         !reader_at_end(reader) && read_git_line(reader->arena, reader_peek(reader, 0), file);
         reader->at++)
        has_changed_lines |= names_contents(reader_peek(reader, 0));
    if (reader_at_end(reader) && !file->binary && (has_changed_lines || reader->at == start + 1))
        return reader_fail(reader, BREAKS_OFF);
    if (names_follow(reader) && !read_body(reader, file))
        return false;
    if (text_after(reader_peek(reader, 0), "--- ") && file->hunks.count == 0)
        return reader_fail(reader, "no hunk follows the file's names");
    if (file->binary)
        file->hunks.count = 0;
    return true;
}

static bool read_file(DiffReader *reader, const char *git_names, FileDiffList *files) {
    FileDiff file = {0};
    if (!(git_names ? read_git_file(reader, git_names, &file) : read_body(reader, &file)))
        return false;
    if (!file_diff_path(&file) ||
        ((file.renamed || file.copied) && !(file.old_path && file.new_path)))
        return reader_fail(reader, "the diff before this line does not name its file");
    LIST_PUSH(reader->arena, files, file);
    return true;
}

/* Fails if the next line, which starts no file, shows that some change would be lost. */
static bool check_prose(const DiffReader *reader) {
    const char *line = reader_peek(reader, 0);
    if (text_after(line, "diff --cc "))
        return reader_refuse(reader, "this is the combined diff of a merge",
                             "give the diff against one parent");
    if (text_after(line, "Only in ") && strstr(line, ": ") && path_is_source(line))
        return reader_refuse(reader, "diff has left this file out",
                             "make the patch with diff -N, or else delete this line");
    return !hunk_starts(reader) || reader_fail(reader, "this hunk belongs to no file");
}

bool diff_parse(Arena *arena, const char *name, const char *text, FileDiffList *files,
                Error *error) {
    DiffReader reader = {arena, name, text_lines(arena, text), 0, error};
    for (int file_end = -1; !reader_at_end(&reader);) {
        const char *names = text_after(reader_peek(&reader, 0), "diff --git ");
        if (names || names_follow(&reader)) {
            if (!read_file(&reader, names, files))
                return false;
            file_end = reader.at;
        } else if (reader.at == file_end && breaks_off(&reader)) {
            return reader_fail(&reader, BREAKS_OFF);
        } else if (check_prose(&reader)) {
            reader.at++;
        } else {
            return false;
        }
    }
    return true;
}

/* Writing */

static void format_hunk(GString *text, const Hunk *hunk) {
    int old_count = 0;
    int new_count = 0;
    LIST_FOREACH (line, hunk->lines) {
        old_count += line->mark != '+';
        new_count += line->mark != '-';
    }
    g_string_append_printf(text, "@@ -%d,%d +%d,%d @@%s%s\n", hunk->old_start - !old_count,
                           old_count, hunk->new_start - !new_count, new_count,
                           *hunk->heading ? " " : "", hunk->heading);
    LIST_FOREACH (line, hunk->lines)
        g_string_append_printf(text, "%c%s\n%s", line->mark, line->text,
                               line->unended ? "\\ No newline at end of file\n" : "");
}

const char *diff_format(Arena *arena, FileDiffList files) {
    g_autoptr(GString) text = g_string_new(NULL);
    LIST_FOREACH (file, files) {
        g_string_append_printf(text, "--- %s%s\n+++ %s%s\n", file->old_path ? "a/" : "",
                               file->old_path ?: "/dev/null", file->new_path ? "b/" : "",
                               file->new_path ?: "/dev/null");
        LIST_FOREACH (hunk, file->hunks)
            format_hunk(text, hunk);
    }
    return arena_strdup(arena, text->str);
}
