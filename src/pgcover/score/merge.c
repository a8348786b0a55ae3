#include "pgcover/score/merge.h"

#include "base/source.h"
#include "pgcover/patch/text.h"

enum { QUOTED_BYTES = 70 };

/* `starts` receives the offset of each case. */
static const char *join_cases(Arena *arena, const Submission *submission, int *starts) {
    g_autoptr(GString) joined = g_string_new(SCORE_PRELUDE);
    LIST_FOREACH (submitted, submission->cases) {
        g_autofree char *id = g_strdelimit(g_strdup(submitted->id), "\r\n", ' ');
        g_string_append_printf(joined, "\n-- %s, case %d\n", id, submitted->number);
        *starts++ = (int)joined->len;
        g_string_append_printf(joined, "%s\n", submitted->sql);
    }
    return arena_strdup(arena, joined->str);
}

static RefusedStatement describe(Arena *arena, const Submission *submission, const int *starts,
                                 const PsqlUnit *unit, PsqlRefusal refusal) {
    int index = 0;
    while (index + 1 < submission->cases.count && starts[index + 1] <= refusal.span.start)
        index++;
    const SubmittedCase *submitted = &submission->cases.items[index];
    const Source *sql = source_from_text(arena, submitted->id, submitted->sql);
    int offset = CLAMP(refusal.span.start - starts[index], 0, sql->length);
    return (RefusedStatement){submitted, source_position(sql, offset).line, refusal.reason,
                              source_quote(arena, source_from_text(arena, "", unit->text),
                                           (Span){0, unit->sql_length}, QUOTED_BYTES)};
}

MergedScript score_merge(Arena *arena, const Submission *submission, PsqlScreenMode mode) {
    int *starts = ARENA_ARRAY(arena, int, submission->cases.count);
    const char *joined = join_cases(arena, submission, starts);
    PsqlUnitList units = psql_split(arena, joined);
    PsqlScreen *screen = psql_screen_new(arena, mode);
    MergedScript merged = {0};
    g_autoptr(GString) script = g_string_new(NULL);
    int done = 0;
    LIST_FOREACH (unit, units) {
        g_string_append_len(script, joined + done, unit->span.start - done);
        done = unit->span.end;
        PsqlRefusal refusal = psql_screen_unit(screen, unit);
        if (refusal.reason) {
            LIST_PUSH(arena, &merged.refused, describe(arena, submission, starts, unit, refusal));
            g_string_append_printf(script, "\n-- Refused: %s\n", refusal.reason);
            continue;
        }
        g_string_append(script, unit->text);
        /* The end of data must be alone on its line. */
        if (unit->text[unit->sql_length] && joined[done] != '\n')
            g_string_append_c(script, '\n');
    }
    merged.script = arena_printf(arena, "%s%s", script->str, joined + done);
    return merged;
}

json_t *score_refusals_to_json(const MergedScript *merged) {
    json_t *array = json_array();
    LIST_FOREACH (refused, merged->refused)
        json_array_append_new(
            array, json_pack("{so si si ss ss}", "id", text_to_json(refused->submitted->id), "case",
                             refused->submitted->number, "line", refused->line, "reason",
                             refused->reason, "statement", refused->statement));
    return array;
}
