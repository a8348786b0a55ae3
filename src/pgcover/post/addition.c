#include "pgcover/post/addition.h"

enum { CONTEXT_LINES = 3 };

void additions_add(Arena *arena, AdditionList *additions, const char *path, const char *text) {
    Addition *known = LIST_FIND(each, *additions, strcmp(each->path, path) == 0);
    if (known)
        known->text = arena_printf(arena, "%s%s", known->text, text);
    else
        LIST_PUSH(arena, additions, (Addition){path, text});
}

/* Gives how many there were. */
static int append_lines(GString *hunk, char mark, const char *text, const char *end) {
    int count = 0;
    for (; text < end; count++) {
        const char *line_end = memchr(text, '\n', (size_t)(end - text)) ?: end;
        g_string_append_printf(hunk, "%c%.*s\n", mark, (int)(line_end - text), text);
        text = line_end + (line_end < end);
    }
    return count;
}

/* The start of the line that ends just before `at`. */
static const char *line_before(const char *text, const char *at) {
    const char *newline = at > text ? memrchr(text, '\n', (size_t)(at - 1 - text)) : NULL;
    return newline ? newline + 1 : text;
}

static void append_hunk(GString *diff, const TreeFile *file, const char *added) {
    g_autoptr(GString) hunk = g_string_new(NULL);
    const char *text = file ? file->text : "";
    const char *end = text + (file ? file->size : 0);
    /* A last line with no end must be replaced by one that has it. */
    const char *unended = end > text && end[-1] != '\n' ? line_before(text, end) : end;
    const char *context = unended;
    for (int i = 0; i < CONTEXT_LINES; i++)
        context = line_before(text, context);
    int kept = append_lines(hunk, ' ', context, unended);
    if (append_lines(hunk, '-', unended, end) > 0) {
        g_string_append(hunk, "\\ No newline at end of file\n");
        kept += append_lines(hunk, '+', unended, end);
    }
    int count = append_lines(hunk, '+', added, added + strlen(added));
    int start = (file ? file->lines.count : 0) - kept + 1;
    g_string_append_printf(diff, "@@ -%d,%d +%d,%d @@\n%s", kept > 0 ? start : 0, kept, start,
                           kept + count, hunk->str);
}

const char *additions_to_diff(Arena *arena, AdditionList additions, Tree *tree,
                              const char *folder) {
    g_autoptr(GString) diff = g_string_new(NULL);
    LIST_FOREACH (addition, additions) {
        const TreeFile *file = tree_file(tree, addition->path);
        const char *path = addition->path + (folder ? strlen(folder) + 1 : 0);
        g_string_append_printf(diff, "diff --git a/%1$s b/%1$s\n", path);
        if (file)
            g_string_append_printf(diff, "--- a/%s\n", path);
        else
            g_string_append(diff, "new file mode 100644\n--- /dev/null\n");
        g_string_append_printf(diff, "+++ b/%s\n", path);
        append_hunk(diff, file, addition->text);
    }
    return arena_strdup(arena, diff->str);
}
