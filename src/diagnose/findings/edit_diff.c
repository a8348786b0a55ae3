/* From two texts to the edits between them, by a longest common subsequence of their words. */
#include "diagnose/findings/tidy_edit.h"

/* Past this, all that lies between the common start and the common end is one edit. */
enum { MOST_CELLS = 4 * 1000 * 1000 };

/* The classic table: BEST(i, j) is the worth of the best pairing of what follows i and j. */
static void align_middle(Span from, Span to, Worth *worth, const void *context, int *partners) {
    size_t width = (size_t)(to.end - to.start) + 1;
    g_autofree int *best = g_malloc0_n(width * ((size_t)(from.end - from.start) + 1), sizeof(int));
#define BEST(i, j) best[(size_t)((i)-from.start) * width + (size_t)((j)-to.start)]
    for (int i = from.end - 1; i >= from.start; i--) {
        for (int j = to.end - 1; j >= to.start; j--) {
            int gain = worth(context, i, j);
            BEST(i, j) = gain ? BEST(i + 1, j + 1) + gain : MAX(BEST(i + 1, j), BEST(i, j + 1));
        }
    }
    for (int i = from.start, j = to.start; i < from.end && j < to.end;) {
        if (worth(context, i, j))
            partners[j++] = i++;
        else if (BEST(i + 1, j) >= BEST(i, j + 1))
            i++;
        else
            j++;
    }
#undef BEST
}

int *edits_align(Arena *arena, int earlier, int later, Worth *worth, const void *context) {
    int *partners = ARENA_ARRAY(arena, int, later + 1);
    for (int j = 0; j < later; j++)
        partners[j] = -1;
    int head = 0;
    for (; head < MIN(earlier, later) && worth(context, head, head); head++)
        partners[head] = head;
    while (head < MIN(earlier, later) && worth(context, earlier - 1, later - 1))
        partners[--later] = --earlier;
    if ((int64_t)(earlier - head) * (later - head) <= MOST_CELLS)
        align_middle((Span){head, earlier}, (Span){head, later}, worth, context, partners);
    return partners;
}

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

/* A shared word is worth more than any shared spaces, which say little about what belongs where. */
static int worth_of_words(const void *context, int i, int j) {
    const Words *both = context;
    const int *x = both[0].starts.items + i;
    const int *y = both[1].starts.items + j;
    if (x[1] - x[0] != y[1] - y[0] ||
        memcmp(both[0].text + x[0], both[1].text + y[0], (size_t)(x[1] - x[0])) != 0)
        return 0;
    return g_ascii_isspace(both[0].text[x[0]]) ? 1 : 4;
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

EditList edits_between(Arena *arena, const char *before, const char *after) {
    const Words both[] = {split(arena, before), split(arena, after)};
    int earlier = both[0].starts.count - 1;
    int later = both[1].starts.count - 1;
    const int *partners = edits_align(arena, earlier, later, worth_of_words, both);
    EditList edits = {0};
    Span from = {0};
    Span to = {0};
    for (; to.end <= later; to.end++) {
        from.end = to.end < later ? partners[to.end] : earlier;
        if (from.end < 0)
            continue;
        add_edit(arena, &edits, &both[0], from, &both[1], to);
        from.start = from.end + 1;
        to.start = to.end + 1;
    }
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
