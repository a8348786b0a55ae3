#include "app/cli/cover/show_targets.h"

#include "pgcover/patch/text.h"

enum { LONGEST_COMMENT = 300 };

static const char *on_one_line(Arena *arena, const char *text) {
    return text_on_one_line(arena, text, strlen(text));
}

/* Its opening, on one line. */
static void show_comment(const Screen *screen, const char *title, const char *comment) {
    const char *text = on_one_line(screen->arena, comment);
    if (strlen(text) > LONGEST_COMMENT)
        SAY(screen, "%s%s...", title,
            g_strchomp(arena_strndup(screen->arena, text,
                                     g_utf8_find_prev_char(text, text + LONGEST_COMMENT) - text)));
    else if (*text)
        SAY(screen, "%s%s", title, text);
}

static void show_function(const Screen *screen, const FunctionContext *context) {
    const CodeFunction *function = context->function;
    SAY(screen, "  in %s, lines %d-%d", function->name, function->first_line, function->last_line);
    show_comment(screen, "    about: ", context->comment);
    LIST_FOREACH (chain, context->chains)
        SAY(screen, "    from:  %s", chain_describe(screen->arena, function, chain));
    if (context->chains.count == 0)
        SAY(screen, "    from:  no entry point that could be traced");
}

/* Of the guards, only those that the target before it does not share. */
static void show_target(const Screen *screen, const Target *target, GuardList guards,
                        GuardList before) {
    Arena *arena = screen->arena;
    int shared = 0;
    while (shared < MIN(guards.count, before.count) &&
           strcmp(guard_describe(arena, &guards.items[shared]),
                  guard_describe(arena, &before.items[shared])) == 0)
        shared++;
    int indent = 0;
    for (int i = 0; i < guards.count; i++) {
        const CodeGuard *guard = &guards.items[i];
        bool encloses = guard->kind != GUARD_EXIT;
        if (i >= shared)
            SAY(screen, "    %6d  %*s%s %s:", guard->line, indent, "",
                encloses ? "when" : "past here if", guard_describe(arena, guard));
        indent += 2 * encloses;
    }
    const char *class = target->class == TARGET_NOT_COMPILED     ? "  [not compiled in]"
                        : target->class == TARGET_NOT_EXECUTABLE ? "  [not executable]"
                                                                 : "";
    const char *moved = target->match == MATCH_MOVED
                            ? arena_printf(arena, "  [given as %d]", target->given_line)
                            : "";
    SAY(screen, "  > %6d  %*s%s%s%s", target->line, indent, "", on_one_line(arena, target->code),
        class, moved);
}

static void show_group(const Screen *screen, const Change *change, const ChangeContext *context,
                       int at) {
    const TargetGroup *group = &change->groups.items[at];
    const GroupContext *about = &context->groups[at];
    const char *range = group->last_line > group->first_line
                            ? arena_printf(screen->arena, "-%d", group->last_line)
                            : "";
    fputc('\n', screen->stream);
    show_heading(screen, "%s:%d%s (%s)", group->file, group->first_line, range, about->module);
    if (at == 0 || strcmp(group[-1].file, group->file) != 0)
        show_comment(screen, "  file: ", about->file_comment);
    int functions = 0;
    GuardList before = {0};
    LIST_FOREACH (index, group->targets) {
        const TargetContext *target = &context->targets[*index];
        if (functions < about->functions.count &&
            about->functions.items[functions].function == target->function) {
            show_function(screen, &about->functions.items[functions++]);
            before = (GuardList){0};
        }
        show_target(screen, &change->targets.items[*index], target->guards, before);
        before = target->guards;
    }
}

void show_explanation(const Screen *screen, const Change *change, const ChangeContext *context) {
    Arena *arena = screen->arena;
    show_heading(screen, "%s%s%s", change->id, *change->subject ? ": " : "", change->subject);
    SAY(screen, "%s in %s", counted(arena, change->targets.count, "target"),
        counted(arena, change->groups.count, "group"));
    if (context->features.count > 0)
        SAY(screen, "SQL features: %s", text_list_join(arena, context->features, "; "));
    LIST_FOREACH (target, change->targets)
        if (target->class == TARGET_NOT_FOUND)
            SAY(screen, "not found: %s:%d %s", target->file, target->given_line,
                on_one_line(arena, target->code));
    for (int i = 0; i < change->groups.count; i++)
        show_group(screen, change, context, i);
    fputc('\n', screen->stream);
}
