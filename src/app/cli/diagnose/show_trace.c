#include "app/cli/diagnose/show_trace.h"

#include "base/language.h"

static void show_step(const Screen *screen, int number, const TraceStep *step) {
    const char *title = arena_printf(screen->arena, "%d. %s", number, step->text);
    if (step->sample.width > 0) {
        if (step->rows != step->sample.rows.count)
            title = arena_printf(screen->arena, _("%s: %s; a sample"), title,
                                 step->rows < 0
                                     ? _("not counted")
                                     : count_of(screen->arena, step->rows, "%s row", "%s rows"));
        show_result(screen, title, &step->sample, NULL, ' ');
    } else {
        fputc('\n', screen->stream);
        show_heading(screen, "%s", title);
    }
    if (step->note)
        show_list(screen, NULL, (TextList){(const char *[]){step->note}, 1});
}

static void show_why_not(const Screen *screen, const WhyNot *why_not, bool steps) {
    fputc('\n', screen->stream);
    show_heading(screen, _("Why not %s?"), why_not->condition);
    const char *sentences[] = {why_not->message,
                               arena_printf(screen->arena, _("See step %d."), why_not->step + 1)};
    const char *message =
        sentences_join(screen->arena, (TextList){sentences, steps && why_not->step >= 0 ? 2 : 1});
    show_list(screen, NULL, (TextList){&message, 1});
    if (why_not->sample.rows.count > 0)
        show_result(screen,
                    why_not->verdict == WHY_NOT_PRESENT ? _("A sample of them")
                                                        : _("A sample of them, as last seen"),
                    &why_not->sample, NULL, ' ');
}

void show_trace(const Screen *screen, const Trace *trace, bool steps) {
    if (trace->inserts) {
        fputc('\n', screen->stream);
        show_heading(screen, "%s",
                     _("With no data of yours, the trace runs on these generated rows:"));
        g_auto(GStrv) lines = g_strsplit(trace->inserts, "\n", -1);
        for (char **line = lines; *line && **line; line++)
            show_list(screen, NULL, (TextList){(const char **)line, 1});
    }
    for (int i = 0; steps && i < trace->steps.count; i++)
        show_step(screen, i + 1, &trace->steps.items[i]);
    if (trace->why_not)
        show_why_not(screen, trace->why_not, steps);
}
