#include "app/cli/diagnose/card.h"

#include "base/language.h"

enum { PAGE_WIDTH = 96, LEAD_IN = 40, CONTEXT_LINES = 2 };

static const char *const SEVERITY_LABELS[] = {N_("error: "), N_("warning: "), N_("hint: ")};
static const char *const SEVERITY_COLOURS[] = {"\033[1;31m", "\033[1;33m", "\033[1;36m"};

/* Users' text must not move the cursor or send commands to the terminal. */
static void put_text(const Screen *screen, const char *start, const char *end) {
    for (const char *p = start; p < end; p = g_utf8_next_char(p)) {
        if (g_unichar_iscntrl(g_utf8_get_char(p)))
            fputc(g_ascii_isspace(*p) ? ' ' : '?', screen->stream);
        else
            fwrite(p, 1, (size_t)(g_utf8_next_char(p) - p), screen->stream);
    }
}

/* Where a line may break next: at a space, or beside a wide letter, but not before punctuation. */
static const char *word_end(const char *word) {
    const char *end = word;
    for (gunichar last = 0; *end && !strchr(" \n", *end); end = g_utf8_next_char(end)) {
        gunichar next = g_utf8_get_char(end);
        if (last && (g_unichar_iswide(last) || g_unichar_iswide(next)) &&
            !g_unichar_ispunct(next) && g_unichar_type(last) != G_UNICODE_OPEN_PUNCTUATION)
            break;
        last = next;
    }
    return end;
}

/* Wraps the text, with its later lines under the end of the label. */
static void show_paragraph(const Screen *screen, const char *label, const char *colour,
                           const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    int indent = display_width(label, label + strlen(label));
    screen_paint(screen, colour);
    fputs(label, screen->stream);
    screen_paint(screen, PLAIN);
    int column = indent;
    char gap = '\0';
    for (const char *word = valid; *word;) {
        const char *end = word_end(word);
        int width = display_width(word, end);
        if (column > indent && (column + (gap != '\0') + width > PAGE_WIDTH || gap == '\n'))
            column = fprintf(screen->stream, "\n%*s", indent, "") - 1;
        else if (gap)
            column += fprintf(screen->stream, " ");
        put_text(screen, word, end);
        column += width;
        gap = (char)(*end == ' ' || *end == '\n' ? *end : '\0');
        word = end + (gap != '\0');
    }
    fputc('\n', screen->stream);
}

static const char *step(const char *from, int letters, const char *bound) {
    for (; letters > 0 && from < bound; letters--)
        from = g_utf8_next_char(from);
    return from;
}

/* The first line of the span with carets under it. A long line is cut around it. */
static void show_place(const Screen *screen, const Source *source, const Finding *finding) {
    Span span = finding->span;
    const Source *query = source_origin(source, &span);
    const char *at = query->text + span.start;
    const char *line = at;
    while (line > query->text && line[-1] != '\n')
        line--;
    const char *line_end = at + strcspn(at, "\r\n");
    const char *start = line;
    if (g_utf8_strlen(line, line_end - line) > PAGE_WIDTH)
        start = step(line, (int)g_utf8_strlen(line, at - line) - LEAD_IN, at);
    const char *end = step(start, PAGE_WIDTH, line_end);
    const char *span_end = MIN(query->text + span.end, end);

    Position position = source_position(query, span.start);
    screen_paint(screen, FAINT);
    fputs("  ", screen->stream);
    g_autofree char *name = g_utf8_make_valid(query->name, -1);
    put_text(screen, name, name + strlen(name));
    fprintf(screen->stream, ":%d:%d\n", position.line, position.column);
    screen_paint(screen, PLAIN);
    int margin = fprintf(screen->stream, "  | %s", start > line ? "..." : "");
    put_text(screen, start, end);
    fprintf(screen->stream, "%s\n  |%*s", end < line_end ? "..." : "",
            margin - 3 + display_width(start, at), "");
    screen_paint(screen, SEVERITY_COLOURS[finding->severity]);
    for (int i = MAX(1, display_width(at, span_end)); i > 0; i--)
        fputc('^', screen->stream);
    screen_paint(screen, PLAIN);
    fputc('\n', screen->stream);
}

/* A table under its title, which says if rows are left out. `mark` points out the marked rows. */
static void show_excerpt(const Screen *screen, const Excerpt *excerpt, char mark) {
    if (!excerpt->title)
        return;
    const char *title = excerpt->title;
    if (excerpt->total > excerpt->result.rows.count)
        title = arena_printf(screen->arena,
                             excerpt->is_over ? _("%s over %s; some of them")
                                              : _("%s %s; some of them"),
                             title, count_of(screen->arena, excerpt->total, "%s row", "%s rows"));
    Screen own = *screen;
    own.omits_quotes = excerpt->is_change;
    show_result(&own, title, &excerpt->result, excerpt->marked, mark);
}

/* Whether it printed a table. */
static bool show_evidence(const Screen *screen, const Evidence *evidence) {
    if (evidence->summary)
        show_paragraph(screen, _("Evidence: "), BOLD, evidence->summary);
    LIST_FOREACH (table, evidence->tables)
        show_excerpt(screen, table, '*');
    show_excerpt(screen, &evidence->before, '<');
    show_excerpt(screen, &evidence->after, '>');
    LIST_FOREACH (excerpt, evidence->more)
        show_excerpt(screen, excerpt, '*');
    return evidence->tables.count + evidence->more.count > 0 || evidence->before.title ||
           evidence->after.title;
}

static void show_lines(const Screen *screen, char mark, char *const *lines, int from, int to) {
    for (int i = from; i < to; i++) {
        screen_paint(screen, mark == '-' ? RED : mark == '+' ? GREEN : PLAIN);
        fprintf(screen->stream, "  %c ", mark);
        put_text(screen, lines[i], lines[i] + strlen(g_strchomp(lines[i])));
        screen_paint(screen, PLAIN);
        fputc('\n', screen->stream);
    }
}

static GStrv split_lines(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_strsplit(g_strchomp(valid), "\n", -1);
}

static void show_change(const Screen *screen, const char *query, const char *fix) {
    g_auto(GStrv) old = split_lines(query);
    g_auto(GStrv) new = split_lines(fix);
    int count = (int)g_strv_length(new);
    int old_end = (int)g_strv_length(old);
    int new_end = count;
    int first = 0;
    while (first < MIN(old_end, new_end) && strcmp(old[first], new[first]) == 0)
        first++;
    while (first < MIN(old_end, new_end) && strcmp(old[old_end - 1], new[new_end - 1]) == 0) {
        old_end--;
        new_end--;
    }
    show_lines(screen, ' ', new, MAX(0, first - CONTEXT_LINES), first);
    show_lines(screen, '-', old, first, old_end);
    show_lines(screen, '+', new, first, new_end);
    show_lines(screen, ' ', new, new_end, MIN(count, new_end + CONTEXT_LINES));
}

static void show_limits(const Screen *screen, TextList limits) {
    if (limits.count > 0)
        show_paragraph(screen, _("Limits:   "), BOLD, sentences_join(screen->arena, limits));
}

void show_finding(const Screen *screen, const Source *query, const Finding *finding) {
    Arena *arena = screen->arena;
    show_paragraph(screen, _(SEVERITY_LABELS[finding->severity]),
                   SEVERITY_COLOURS[finding->severity], finding->message);
    if (query)
        show_place(screen, query, finding);
    if (finding->cause)
        show_paragraph(screen, _("Cause:    "), BOLD, finding->cause);
    if (show_evidence(screen, &finding->evidence))
        fputc('\n', screen->stream);
    if (finding->fix || finding->remedy)
        show_paragraph(screen, _("Fix:      "), BOLD,
                       finding->remedy ? finding->remedy : _("Run this:"));
    if (finding->fix)
        show_change(screen, query ? query->text : "", finding->fix);
    const KnowledgeEntry *entry = finding->citation;
    if (entry)
        show_paragraph(screen, _("See:      "), BOLD,
                       arena_printf(arena, _("%s, %s (%s, %s)"), entry->id, _(entry->title),
                                    entry->source.work, entry->source.place));
    show_limits(screen, finding->limits);
}

void show_diagnosis(const Screen *screen, const Diagnosis *diagnosis) {
    FindingList findings = diagnosis->findings;
    for (int i = 0; i < findings.count; i++) {
        Finding finding = findings.items[i];
        /* Errors that share a repair show it once, after the last of them. */
        if (finding.fix && i + 1 < findings.count &&
            g_strcmp0(finding.fix, findings.items[i + 1].fix) == 0) {
            finding.fix = NULL;
            finding.evidence.after = (Excerpt){0};
            finding.limits = (TextList){0};
        }
        show_finding(screen, diagnosis->query, &finding);
        fputc('\n', screen->stream);
    }
    if (diagnosis->effect) {
        show_paragraph(screen, "", PLAIN, diagnosis->effect);
        LIST_FOREACH (change, diagnosis->changes)
            show_excerpt(screen, change, ' ');
        fputc('\n', screen->stream);
    }
    show_heading(screen, "%s", diagnosis->summary);
    show_limits(screen, diagnosis->limits);
    if (findings.count == 0)
        show_excerpt(screen, &diagnosis->result, ' ');
}
