/* A review on a terminal, and as a comment on a pull request. */
#include "app/cli/review/report.h"
#include "base/regex.h"

enum { MOST_COMMENT_BYTES = 60000 }; /* GitHub takes 65,536 characters */

/* A hint gets a line, unless it fails the gate. */
static bool deserves_details(const Remark *remark) {
    return *remark->details &&
           (remark->fails || !remark->finding || strcmp(remark->level, "note") != 0);
}

static void write_text(const Screen *screen, const ReviewReport *report) {
    Arena *arena = screen->arena;
    Remarks remarks = remarks_on_all(arena, report);
    LIST_FOREACH (remark, remarks) {
        const char *head = arena_printf(arena, "%s:%d: %s: ", remark->file, remark->line,
                                        member_text(remark->statement, "name"));
        const char *message = !remark->finding ? remark->message
                              : deserves_details(remark)
                                  ? remark->rule
                                  : arena_printf(arena, "hint %s: %s", remark->rule,
                                                 member_text(remark->finding, "message"));
        screen_paint(screen, remark->fails ? RED : BOLD);
        fputs(text_printable(arena, head, NULL), screen->stream);
        screen_paint(screen, PLAIN);
        fprintf(screen->stream, "%s\n", text_printable(arena, message, " "));
        if (deserves_details(remark))
            fprintf(screen->stream, "\n%s\n",
                    regex_replace_all(arena, remark->details, "^(?=.)", "    "));
    }
    fputs(remarks.count > 0 && !deserves_details(&remarks.items[remarks.count - 1]) ? "\n" : "",
          screen->stream);
    show_heading(screen, "%s", report_summary(arena, report));
}

/* Markdown */

/* Within HTML's own tags, with each sign as an entity, nothing in it is markup or a mention. */
static const char *escaped(Arena *arena, const char *text) {
    GString *out = g_string_new(NULL);
    for (const char *at = text_printable(arena, text, " "); *at; at++)
        g_string_append_printf(out,
                               strchr("&<>\"\\`*[]|~@#$!", *at) ||
                                       (*at == '_' && !(out->len > 0 && g_ascii_isalnum(at[-1]) &&
                                                        g_ascii_isalnum(at[1])))
                                   ? "&#%d;"
                                   : "%c",
                               *at);
    return arena_take(arena, g_string_free(out, false));
}

static const char *prose(Arena *arena, const char *message) {
    return regex_replace_all(arena, escaped(arena, message), "&#96;(.*?)&#96;", "<code>\\1</code>");
}

static const char *fenced(Arena *arena, const char *text) {
    const char *fence = "```";
    while (strstr(text, fence))
        fence = arena_printf(arena, "%s`", fence);
    return arena_printf(arena, "%stext\n%s%s\n", fence, text, fence);
}

static const char *item_of(Arena *arena, const Remark *remark) {
    const char *line = arena_printf(
        arena, "%s<code>%s</code> (%s:%d): %s%s", remark->fails ? "<b>Fails.</b> " : "",
        escaped(arena, member_text(remark->statement, "name")), escaped(arena, remark->file),
        remark->line,
        remark->finding ? arena_printf(arena, "%s %s. ", member_text(remark->finding, "severity"),
                                       escaped(arena, remark->rule))
                        : "",
        prose(arena, remark->message));
    return deserves_details(remark)
               ? arena_printf(arena, "\n<details%s><summary>%s</summary>\n\n%s\n</details>\n\n",
                              remark->fails ? " open" : "", line, fenced(arena, remark->details))
               : arena_printf(arena, "- %s\n", line);
}

static void write_markdown(const Screen *screen, const ReviewReport *report) {
    Arena *arena = screen->arena;
    Remarks remarks = remarks_on_all(arena, report);
    fprintf(screen->stream, "## SQL review\n\n%s\n\n", report_summary(arena, report));
    size_t size = 0;
    int left_out = 0;
    for (int fails = 1; fails >= 0; fails--) {
        LIST_FOREACH (remark, remarks) {
            const char *item = remark->fails == fails ? item_of(arena, remark) : "";
            if ((size += strlen(item)) <= MOST_COMMENT_BYTES)
                fputs(item, screen->stream);
            else
                left_out += *item != '\0';
        }
    }
    if (left_out > 0)
        fprintf(screen->stream, "\nThere is no room for %s; the other formats have them all.\n",
                counted(arena, left_out, "more remark"));
}

void review_report_write(const Screen *screen, const char *format, const ReviewReport *report) {
    static const struct {
        const char *name;
        void (*write)(const Screen *screen, const ReviewReport *report);
    } FORMATS[] = {{"text", write_text},          {"markdown", write_markdown},
                   {"json", review_write_json},   {"junit", review_write_junit},
                   {"sarif", review_write_sarif}, {"github", review_write_github}};
    TABLE_FIND(each, FORMATS, strcmp(each->name, format) == 0)->write(screen, report);
}
