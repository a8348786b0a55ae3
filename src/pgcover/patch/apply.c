#include "pgcover/patch/apply.h"

#include "pgcover/patch/text.h"

#include <stdlib.h>

/* One line that matches outweighs any offset. */
static const int64_t LINE_EVIDENCE = 1 << 24;

typedef struct {
    const char *start;
    size_t length; /* without its end */
    uint64_t hash;
} Row;

typedef LIST(Row) RowList;

typedef struct {
    RowList rows; /* and one more, which is empty, at the end of the text */
    Strictness strictness;
    char arriving; /* the mark of the lines that the text lacks */
    const char *line_end;
    int next; /* the first row that is not yet copied */
    GString *out;
} Editor;

static Row row_of(const char *start, size_t length) {
    return (Row){start, length, text_hash(start, length)};
}

static RowList split_rows(Arena *arena, const char *text, size_t size) {
    RowList rows = {0};
    const char *end = text + size;
    while (text < end) {
        const char *newline = memchr(text, '\n', end - text) ?: end;
        size_t length = newline - text;
        LIST_PUSH(arena, &rows, row_of(text, length - (length && newline[-1] == '\r')));
        text = newline + (newline < end);
    }
    LIST_PUSH(arena, &rows, (Row){end});
    rows.count--;
    return rows;
}

static bool fits_at(const Editor *editor, RowList wanted, int at, int lead, int trail) {
    for (int i = lead; i < wanted.count - trail; i++) {
        const Row *have = &editor->rows.items[at + i];
        const Row *want = &wanted.items[i];
        if (have->hash != want->hash ||
            (editor->strictness == FIT_EXACT &&
             (have->length != want->length || memcmp(have->start, want->start, want->length) != 0)))
            return false;
    }
    return true;
}

/* The row nearest to `expected` at which the lines start, or -1. Some at the ends may differ. */
static int find_place(const Editor *editor, RowList wanted, int expected, int lead, int trail) {
    int best = -1;
    for (int at = editor->next; at + wanted.count <= editor->rows.count; at++) {
        if (!fits_at(editor, wanted, at, lead, trail))
            continue;
        if (best >= 0 && lead + trail > 0)
            return -1;
        if (best < 0 || abs(at - expected) < abs(best - expected))
            best = at;
    }
    return best;
}

/* 1 if the hunk can spare a line of context at this end and still have two. */
static int spare_context(const Hunk *hunk, bool at_start) {
    int count = hunk->lines.count;
    for (int i = 0; i < 3; i++)
        if (i >= count || hunk->lines.items[at_start ? i : count - 1 - i].mark != ' ')
            return 0;
    return 1;
}

static void copy_rows(Editor *editor, int end) {
    const char *from = editor->rows.items[editor->next].start;
    g_string_append_len(editor->out, from, editor->rows.items[end].start - from);
    editor->next = end;
}

static void edit(Editor *editor, const Hunk *hunk, int at) {
    GString *out = editor->out;
    copy_rows(editor, at);
    LIST_FOREACH (line, hunk->lines) {
        if (line->mark == ' ') {
            copy_rows(editor, editor->next + 1);
        } else if (line->mark != editor->arriving) {
            editor->next++;
        } else {
            if (out->len > 0 && out->str[out->len - 1] != '\n')
                g_string_append(out, editor->line_end);
            g_string_append(g_string_append(out, line->bytes),
                            line->unended ? "" : editor->line_end);
        }
    }
}

/* As patch(1) does: each hunk goes nearest to its stated line, shifted as the one before it was. */
Applied hunks_apply(Arena *arena, const FileDiff *file, const char *text, size_t size,
                    bool backwards, Strictness strictness) {
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GString) out = g_string_new(NULL);
    RowList rows = split_rows(scratch, text, size);
    bool has_crlf = rows.count > 0 && text[rows.items[0].length] == '\r';
    Editor editor = {rows, strictness, backwards ? '-' : '+', has_crlf ? "\r\n" : "\n", 0, out};
    Applied applied = {0};
    int shift = 0;
    LIST_FOREACH (hunk, file->hunks) {
        RowList wanted = {0};
        LIST_FOREACH (line, hunk->lines)
            if (line->mark != editor.arriving)
                LIST_PUSH(scratch, &wanted, row_of(line->bytes, strlen(line->bytes)));
        int stated = (backwards ? hunk->new_start : hunk->old_start) - 1;
        int at = find_place(&editor, wanted, stated + shift, 0, 0);
        if (at < 0 && strictness == FIT_FUZZY)
            at = find_place(&editor, wanted, stated + shift, spare_context(hunk, true),
                            spare_context(hunk, false));
        if (at < 0)
            return (Applied){.misfit = hunk};
        applied.evidence += wanted.count * LINE_EVIDENCE - abs(at - stated - shift);
        shift = at - stated;
        edit(&editor, hunk, at);
    }
    copy_rows(&editor, rows.count);
    applied.text = arena_copy(arena, out->str, out->len + 1);
    applied.size = out->len;
    return applied;
}
