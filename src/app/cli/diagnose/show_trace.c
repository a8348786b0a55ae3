#include "app/cli/diagnose/show_trace.h"

static void show_step(const Screen *screen, int number, const TraceStep *step) {
    const char *title = arena_printf(screen->arena, "%d. %s", number, step->text);
    if (step->sample.width > 0) {
        if (step->rows != step->sample.rows.count)
            title = arena_printf(screen->arena, "%s: %s; a sample", title,
                                 step->rows < 0 ? "not counted"
                                                : counted(screen->arena, step->rows, "row"));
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
    show_heading(screen, "Why not %s?", why_not->condition);
    const char *message =
        steps && why_not->step >= 0
            ? arena_printf(screen->arena, "%s See step %d.", why_not->message, why_not->step + 1)
            : why_not->message;
    show_list(screen, NULL, (TextList){&message, 1});
    if (why_not->sample.rows.count > 0)
        show_result(screen,
                    why_not->verdict == WHY_NOT_PRESENT ? "A sample of them"
                                                        : "A sample of them, as last seen",
                    &why_not->sample, NULL, ' ');
}

void show_trace(const Screen *screen, const Trace *trace, bool steps) {
    if (trace->inserts) {
        fputc('\n', screen->stream);
        show_heading(screen, "With no data of yours, the trace runs on these generated rows:");
        g_auto(GStrv) lines = g_strsplit(trace->inserts, "\n", -1);
        for (char **line = lines; *line && **line; line++)
            show_list(screen, NULL, (TextList){(const char **)line, 1});
    }
    for (int i = 0; steps && i < trace->steps.count; i++)
        show_step(screen, i + 1, &trace->steps.items[i]);
    if (trace->why_not)
        show_why_not(screen, trace->why_not, steps);
}
