#include "sql/syntax/edit.h"

void edits_replace(Arena *arena, EditList *edits, Span span, const char *text) {
    LIST_PUSH(arena, edits, (Edit){span, text});
}

void edits_insert(Arena *arena, EditList *edits, int at, const char *text) {
    edits_replace(arena, edits, (Span){at, at}, text);
}

static int compare_edits(const void *left, const void *right, G_GNUC_UNUSED void *context) {
    Span a = ((const Edit *)left)->span;
    Span b = ((const Edit *)right)->span;
    return a.start != b.start ? a.start - b.start : a.end - b.end;
}

void edits_sort(EditList edits) {
    LIST_SORT_WITH(edits, compare_edits, NULL);
}

char *edits_apply_within(Arena *arena, const Source *source, Span part, EditList edits) {
    EditList inside = {0};
    LIST_FOREACH (edit, edits)
        if (span_contains(part, edit->span))
            LIST_PUSH(arena, &inside, *edit);
    edits_sort(inside);

    g_autoptr(GString) out = g_string_new(NULL);
    int copied = part.start;
    LIST_FOREACH (edit, inside) {
        /* Two removals may both claim the blanks between them. */
        for (int i = edit->span.start; i < copied; i++)
            if (!g_ascii_isspace(source->text[i]))
                return NULL;
        g_string_append_len(out, source->text + copied, MAX(0, edit->span.start - copied));
        g_string_append(out, edit->text);
        copied = MAX(copied, edit->span.end);
    }
    g_string_append_len(out, source->text + copied, part.end - copied);
    return arena_strdup(arena, out->str);
}

char *edits_apply(Arena *arena, const Source *source, EditList edits) {
    return edits_apply_within(arena, source, (Span){0, source->length}, edits);
}

char *edit_apply_one(Arena *arena, const Source *source, Span whole, Edit edit) {
    return edits_apply_within(arena, source, whole, (EditList){&edit, 1});
}
