/* From two texts to the edits between them, by a longest common subsequence of their words. */
#include "inquiry/edit.h"

#include <string.h>

/* Past this, all that lies between the common start and the common end is one edit. */
enum { MOST_CELLS = 4 * 1000 * 1000 };

typedef struct {
    const char *text;
    IntList starts; /* of each word, run of spaces or symbol; then the end of the text */
} Words;

static int class_of(char letter) {
    return g_ascii_isspace(letter) ? 1 : g_ascii_isalnum(letter) || letter == '_' ? 2 : 0;
}

static Words split(Arena *arena, const char *text) {
    Words words = {text};
    const char *p = text;
    while (*p) {
        LIST_PUSH(arena, &words.starts, (int)(p - text));
        int class = class_of(*p);
        do
            p++;
        while ((class && class_of(*p) == class) || (*p & 0xc0) == 0x80);
    }
    LIST_PUSH(arena, &words.starts, (int)(p - text));
    return words;
}

static bool same_word(const Words *a, int i, const Words *b, int j) {
    const int *x = a->starts.items + i;
    const int *y = b->starts.items + j;
    return x[1] - x[0] == y[1] - y[0] &&
           memcmp(a->text + x[0], b->text + y[0], (size_t)(x[1] - x[0])) == 0;
}

/* `from` and `to` count words. */
static void add_edit(Arena *arena, EditList *edits, const Words *a, Span from, const Words *b,
                     Span to) {
    const int *x = a->starts.items;
    const int *y = b->starts.items;
    if (from.start < from.end || to.start < to.end)
        edits_replace(
            arena, edits, (Span){x[from.start], x[from.end]},
            arena_strndup(arena, b->text + y[to.start], (size_t)(y[to.end] - y[to.start])));
}

/* A shared word is worth more than any shared spaces, which say little about what belongs where. */
static int worth(const Words *words, int i) {
    return g_ascii_isspace(words->text[words->starts.items[i]]) ? 1 : 4;
}

static void align(Arena *arena, EditList *edits, const Words *a, Span from, const Words *b,
                  Span to) {
    size_t width = (size_t)(to.end - to.start) + 1;
    g_autofree int *best = g_new0(int, width *((size_t)(from.end - from.start) + 1));
#define BEST(i, j) best[(size_t)((i)-from.start) * width + (size_t)((j)-to.start)]
    for (int i = from.end - 1; i >= from.start; i--)
        for (int j = to.end - 1; j >= to.start; j--)
            BEST(i, j) = same_word(a, i, b, j) ? BEST(i + 1, j + 1) + worth(a, i)
                                               : MAX(BEST(i + 1, j), BEST(i, j + 1));
    Span old = {from.start, from.start};
    Span new = {to.start, to.start};
    while (old.end < from.end && new.end < to.end) {
        if (same_word(a, old.end, b, new.end)) {
            add_edit(arena, edits, a, old, b, new);
            old.start = ++old.end;
            new.start = ++new.end;
        } else if (BEST(old.end + 1, new.end) >= BEST(old.end, new.end + 1)) {
            old.end++;
        } else {
            new.end++;
        }
    }
#undef BEST
    add_edit(arena, edits, a, (Span){old.start, from.end}, b, (Span){new.start, to.end});
}

EditList edits_between(Arena *arena, const char *before, const char *after) {
    Words a = split(arena, before);
    Words b = split(arena, after);
    Span from = {0, a.starts.count - 1};
    Span to = {0, b.starts.count - 1};
    while (from.start < from.end && to.start < to.end && same_word(&a, from.start, &b, to.start)) {
        from.start++;
        to.start++;
    }
    while (from.start < from.end && to.start < to.end &&
           same_word(&a, from.end - 1, &b, to.end - 1)) {
        from.end--;
        to.end--;
    }
    EditList edits = {0};
    if ((int64_t)(from.end - from.start) * (to.end - to.start) > MOST_CELLS)
        add_edit(arena, &edits, &a, from, &b, to);
    else
        align(arena, &edits, &a, from, &b, to);
    return edits;
}

/* An offset inside new text goes to the start or the end of what that text replaced. */
static int trace_offset(EditList edits, int offset, bool is_end) {
    int growth = 0;
    LIST_FOREACH (edit, edits) {
        int start = edit->span.start + growth;
        int end = start + (int)strlen(edit->text);
        if (offset < start || (offset == start && is_end))
            break;
        if (offset < end)
            return is_end ? edit->span.end : edit->span.start;
        growth = end - edit->span.end;
    }
    return offset - growth;
}

Span edits_trace_back(EditList edits, Span span) {
    int start = trace_offset(edits, span.start, false);
    return (Span){start, MAX(start, trace_offset(edits, span.end, true))};
}
