#include "pgcover/patch/hunk.h"

#include "base/source.h"
#include "pgcover/patch/text.h"

enum { USUAL_CONTEXT = 3 };

static const char STARS[] = "***************";
static const char CUT_SHORT[] = "the hunk has fewer lines than its header says";
static const char TOO_LONG[] = "the hunk has more lines than its header says";

const char *reader_peek(const DiffReader *reader, int ahead) {
    int at = reader->at + ahead;
    return at < reader->lines.count ? reader->lines.items[at] : "";
}

bool reader_refuse(const DiffReader *reader, const char *message, const char *hint) {
    Arena *arena = reader->arena;
    const char *bytes =
        text_join(arena, reader->lines, 0, MIN(reader->at + 1, reader->lines.count));
    const Source *upto =
        source_from_text(arena, reader->name, text_valid(arena, bytes, strlen(bytes)));
    Span line = {upto->length - 1, upto->length - 1};
    while (line.start > 0 && upto->text[line.start - 1] != '\n')
        line.start--;
    error_at(reader->error, ERROR_INPUT, upto, line, "%s", message);
    return error_hint(reader->error, "%s", hint);
}

bool reader_fail(const DiffReader *reader, const char *message) {
    return reader_refuse(reader, message,
                         "the patch may be cut off, edited, or wrapped by a mailer");
}

bool reader_at_end(const DiffReader *reader) {
    return reader->at >= reader->lines.count;
}

/* Each of these takes and returns NULL once the text has failed to fit. */

static const char *read_word(const char *text, const char *word) {
    return text ? text_after(text, word) : NULL;
}

static const char *read_number(const char *text, int *number) {
    if (!text || !g_ascii_isdigit(*text))
        return NULL;
    for (*number = 0; g_ascii_isdigit(*text); text++)
        if ((*number = *number * 10 + (*text - '0')) > HIGHEST_LINE)
            return NULL;
    return text;
}

/* N[,M]; `second` is left alone if there is no M. */
static const char *read_pair(const char *text, int *first, int *second) {
    text = read_number(text, first);
    return text && *text == ',' ? read_number(text + 1, second) : text;
}

/* Takes the next line, and any "\ No newline at end of file" after it. */
static DiffLine take_line(DiffReader *reader, char mark, size_t mark_width) {
    const char *text = reader_peek(reader, 0);
    DiffLine line = {.mark = mark, .bytes = text + strnlen(text, mark_width)};
    line.text = text_valid(reader->arena, line.bytes, strlen(line.bytes));
    line.unended = *reader_peek(reader, 1) == '\\';
    reader->at += 1 + line.unended;
    return line;
}

/* Fails if a changed line follows the hunk, with at most lines of context before it. */
static bool check_end(const DiffReader *reader, bool (*is_change)(const char *line)) {
    DiffReader after = *reader;
    while (*reader_peek(&after, 0) == ' ')
        after.at++;
    return !is_change(reader_peek(&after, 0)) || reader_fail(&after, TOO_LONG);
}

/* The unified format */

/* A list's dash, the line above a signature and the name of a file are none. */
static bool is_unified_change(const char *line) {
    return *line == '+' || (*line == '-' && line[1] && line[1] != '-' && line[1] != ' ');
}

/* Empty lines of context at the very end of a patch are often trimmed away. */
static bool lacks_only_context(const Hunk *hunk, int old_left, int new_left) {
    return old_left == new_left && old_left < USUAL_CONTEXT && hunk->lines.count > USUAL_CONTEXT &&
           hunk->lines.items[hunk->lines.count - 1].mark == ' ';
}

static bool read_unified(DiffReader *reader, Hunk *hunk) {
    int old_left = 1;
    int new_left = 1;
    const char *text = read_word(reader_peek(reader, 0), "@@ -");
    text = read_pair(text, &hunk->old_start, &old_left);
    text = read_pair(read_word(text, " +"), &hunk->new_start, &new_left);
    if (!(text = read_word(text, " @@")))
        return reader_fail(reader, "the hunk's header is damaged");
    hunk->heading = g_strstrip(text_valid(reader->arena, text, strlen(text)));
    hunk->old_start += old_left == 0;
    hunk->new_start += new_left == 0;

    for (reader->at++; old_left > 0 || new_left > 0;) {
        if (reader_at_end(reader) && lacks_only_context(hunk, old_left, new_left))
            break;
        /* Editors and mailers drop the space before an empty line or a tab. */
        char first = *reader_peek(reader, 0);
        bool bare = first == '\0' || first == '\t';
        char mark = bare ? ' ' : first;
        old_left -= mark != '+';
        new_left -= mark != '-';
        if (reader_at_end(reader) || !strchr(" +-", mark))
            return reader_fail(reader, CUT_SHORT);
        if (old_left < 0 || new_left < 0)
            return reader_fail(reader, "the hunk's lines do not agree with its header");
        LIST_PUSH(reader->arena, &hunk->lines, take_line(reader, mark, bare ? 0 : 1));
    }
    return check_end(reader, is_unified_change);
}

/* The context format */

typedef struct {
    int start;
    int count; /* as its header says */
    DiffLineList lines;
} Side;

static bool is_side_line(const char *line, const char *marks) {
    return !*line || (strchr(marks, *line) && (!line[1] || line[1] == ' ' || line[1] == '\t'));
}

static bool is_context_change(const char *line) {
    return *line && is_side_line(line, "+!");
}

static bool read_side_header(DiffReader *reader, const char *opening, const char *closing,
                             Side *side) {
    int last = -1;
    const char *text = read_pair(read_word(reader_peek(reader, 0), opening), &side->start, &last);
    if (!read_word(text, closing))
        return reader_fail(reader, "the hunk's header is damaged");
    side->count = last < 0 ? side->start > 0 : last - side->start + 1;
    reader->at++;
    return true;
}

static bool read_side(DiffReader *reader, const char *marks, Side *side) {
    while (side->lines.count < side->count) {
        const char *line = reader_peek(reader, 0);
        if (reader_at_end(reader) || !is_side_line(line, marks))
            return reader_fail(reader, CUT_SHORT);
        LIST_PUSH(reader->arena, &side->lines, take_line(reader, *line ?: ' ', 2));
    }
    return true;
}

static int count_marked(DiffLineList lines, char mark) {
    int count = 0;
    LIST_FOREACH (line, lines)
        count += line->mark == mark;
    return count;
}

/* A side with no changes of its own is left out, so the new one may be followed by anything. */
static bool new_side_follows(const DiffReader *reader, const Side *old, const Side *new) {
    return old->lines.count == 0 || count_marked(old->lines, '!') > 0 ||
           (new->count > count_marked(old->lines, ' ') && *reader_peek(reader, 0) == '+') ||
           new->count > MAX(count_marked(old->lines, ' '), 1);
}

/* Moves the changed lines at the start of a side into the hunk. Returns the context after them. */
static const DiffLine *take_changed(Arena *arena, Hunk *hunk, DiffLineList *side, char mark) {
    while (side->count > 0) {
        DiffLine *line = side->items++;
        side->count--;
        if (line->mark == ' ')
            return line;
        line->mark = mark;
        LIST_PUSH(arena, &hunk->lines, *line);
    }
    return NULL;
}

static void merge_sides(Arena *arena, Hunk *hunk, DiffLineList old, DiffLineList new) {
    while (old.count > 0 || new.count > 0) {
        const DiffLine *in_old = take_changed(arena, hunk, &old, '-');
        const DiffLine *in_new = take_changed(arena, hunk, &new, '+');
        if (in_old || in_new)
            LIST_PUSH(arena, &hunk->lines, in_old ? *in_old : *in_new);
    }
}

static bool read_context(DiffReader *reader, Hunk *hunk) {
    const char *text = reader_peek(reader, 0) + strlen(STARS);
    hunk->heading = g_strstrip(text_valid(reader->arena, text, strlen(text)));
    reader->at++;
    Side old = {0};
    Side new = {0};
    if (!read_side_header(reader, "*** ", " ****", &old) ||
        (!text_after(reader_peek(reader, 0), "--- ") && !read_side(reader, " -!", &old)) ||
        !read_side_header(reader, "--- ", " ----", &new) ||
        (new_side_follows(reader, &old, &new) && !read_side(reader, " +!", &new)))
        return false;
    if (count_marked(old.lines, ' ') == old.lines.count && new.lines.count == 0)
        return reader_fail(reader, CUT_SHORT);
    merge_sides(reader->arena, hunk, old.lines, new.lines);
    hunk->old_start = old.start + (count_marked(hunk->lines, '+') == hunk->lines.count);
    hunk->new_start = new.start + (count_marked(hunk->lines, '-') == hunk->lines.count);
    return check_end(reader, is_context_change);
}

bool hunk_starts(const DiffReader *reader) {
    return text_after(reader_peek(reader, 0), "@@ -") ||
           (text_after(reader_peek(reader, 0), STARS) &&
            text_after(reader_peek(reader, 1), "*** ") &&
            g_ascii_isdigit(reader_peek(reader, 1)[4]));
}

/* No count shows that a hunk's last line was wrapped, and the tree shows it only for an old one. */
static bool ends_wrapped(const DiffReader *reader, const Hunk *hunk) {
    static const char *const FOLLOWERS[] = {
        "@@", "--", "***", "diff ", "Index: ", "====", "```", "Only in ", "Binary files ", NULL};
    const DiffLine *last = hunk->lines.count > 0 ? &hunk->lines.items[hunk->lines.count - 1] : NULL;
    const char *next = reader_peek(reader, 0);
    return last && last->mark == '+' && !last->unended && next[strspn(next, " \t")] &&
           !text_starts_with_any(next, FOLLOWERS);
}

bool hunk_read(DiffReader *reader, Hunk *hunk) {
    if (!(*reader_peek(reader, 0) == '@' ? read_unified : read_context)(reader, hunk))
        return false;
    if (ends_wrapped(reader, hunk))
        return reader_refuse(reader, "this looks like the rest of the added line above it",
                             "a mailer may have wrapped it; if not, put an empty line before it");
    int new_line = hunk->new_start;
    LIST_FOREACH (line, hunk->lines)
        line->new_line = line->mark == '-' ? 0 : new_line++;
    return true;
}
