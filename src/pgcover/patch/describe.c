/* The context of a change as JSON and in words. */
#include "pgcover/patch/clues.h"
#include "pgcover/patch/context.h"

#include "base/json.h"

const char *chain_describe(Arena *arena, const CodeFunction *function, const Chain *chain) {
    g_autoptr(GString) text = g_string_new(function->name);
    LIST_FOREACH (call, chain->calls)
        g_string_append_printf(text, " <- %s (%s:%d%s)", call->caller->name,
                               strrchr(call->caller->file, '/') + 1, call->line,
                               call->by_pointer ? ", by pointer" : "");
    EntryKind kind = chain->entry->entry;
    TextList names = chain->entry->sql_names;
    bool one_of_many = kind == ENTRY_UTILITY || kind == ENTRY_PROCESS;
    g_string_append_printf(text, ", %s %s", one_of_many ? "a" : "the", entry_kind_name(kind));
    if (names.count > 0)
        g_string_append_printf(text, " %s()", text_list_join(arena, names, "() or "));
    return arena_strdup(arena, text->str);
}

json_t *guard_to_json(const CodeGuard *guard) {
    static const char *const kinds[] = {
        [GUARD_IF] = "if", [GUARD_CASE] = "case", [GUARD_LOOP] = "loop", [GUARD_EXIT] = "exit"};
    return json_pack("{ss si ss sb so*}", "kind", kinds[guard->kind], "line", guard->line,
                     "condition", guard->text, "holds", guard->holds, "labels",
                     guard->kind == GUARD_CASE ? text_list_to_json(guard->labels) : NULL);
}

json_t *target_to_json(const Target *target, const TargetContext *context) {
    return json_pack("{ss so? si ss ss ss ss?}", "file", target->file, "line",
                     target->line ? json_integer(target->line) : NULL, "given_line",
                     target->given_line, "code", target->code, "match",
                     target_match_name(target->match), "class", target_class_name(target->class),
                     "function", context && context->function ? context->function->name : NULL);
}

json_t *change_to_json(const Change *change, const ChangeContext *context) {
    return json_pack("{so ss ss si so}", "id", change_given_id(change), "name", change->id,
                     "subject", change->subject, "meaningful_added", change->meaningful_added,
                     "features", text_list_to_json(context ? context->features : (TextList){0}));
}

static json_t *explained_target_to_json(const Target *target, const TargetContext *context) {
    json_t *guards = LIST_TO_JSON(context->guards, guard_to_json);
    json_t *clues = json_array();
    LIST_FOREACH (clue, context->clues)
        json_array_append_new(clues, json_pack("{ss ss si}", "kind", clue_kind_name(clue->kind),
                                               "text", clue->text, "line", clue->line));
    json_t *json = target_to_json(target, context);
    json_object_update_new(json, json_pack("{so so}", "guards", guards, "clues", clues));
    return json;
}

static json_t *chain_to_json(const Chain *chain) {
    json_t *calls = json_array();
    LIST_FOREACH (call, chain->calls)
        json_array_append_new(calls, json_pack("{ss ss si sb}", "caller", call->caller->name,
                                               "file", call->caller->file, "line", call->line,
                                               "by_pointer", call->by_pointer));
    return json_pack("{ss ss so so}", "entry", chain->entry->name, "kind",
                     entry_kind_name(chain->entry->entry), "sql_names",
                     text_list_to_json(chain->entry->sql_names), "calls", calls);
}

static json_t *function_to_json(const FunctionContext *context) {
    json_t *chains = LIST_TO_JSON(context->chains, chain_to_json);
    const CodeFunction *function = context->function;
    return json_pack("{ss si si ss so}", "name", function->name, "first_line", function->first_line,
                     "last_line", function->last_line, "comment", context->comment, "chains",
                     chains);
}

static json_t *group_to_json(const TargetGroup *group, const GroupContext *context) {
    json_t *targets = json_array();
    LIST_FOREACH (index, group->targets)
        json_array_append_new(targets, json_integer(*index));
    json_t *functions = LIST_TO_JSON(context->functions, function_to_json);
    return json_pack("{ss si si so ss ss so}", "file", group->file, "first_line", group->first_line,
                     "last_line", group->last_line, "targets", targets, "module", context->module,
                     "file_comment", context->file_comment, "functions", functions);
}

json_t *context_to_json(const Change *change, const ChangeContext *context) {
    json_t *targets = json_array();
    for (int i = 0; i < change->targets.count; i++)
        json_array_append_new(
            targets, explained_target_to_json(&change->targets.items[i], &context->targets[i]));
    json_t *groups = json_array();
    for (int i = 0; i < change->groups.count; i++)
        json_array_append_new(groups, group_to_json(&change->groups.items[i], &context->groups[i]));
    json_t *json = change_to_json(change, context);
    json_object_update_new(json, json_pack("{so so}", "targets", targets, "groups", groups));
    return json;
}
