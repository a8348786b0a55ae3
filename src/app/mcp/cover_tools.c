#include "app/mcp/cover_tools.h"

#include "base/source.h"

static const char INSTRUCTIONS[] =
    "Tools for writing regression tests for a PostgreSQL patch. A good test fails without the "
    "patch. "
    "Start with list_targets, read the guards with explain_target, check each idea with try_sql, "
    "and "
    "call keep_case only for SQL that try_sql showed to differ or to reach new lines.";

static json_t *place_to_json(Arena *arena, const Target *target) {
    return text_to_json(arena_printf(arena, "%s:%d", target->file, target->line));
}

static json_t *list_targets(Arena *arena, CoverJob *job, G_GNUC_UNUSED const char *argument,
                            Error *error) {
    const CoverReport *report = cover_survey(job, PROFILE_QUICK, error);
    if (!report)
        return NULL;
    json_t *commits = json_array();
    LIST_FOREACH (change, report->changes) {
        json_t *targets = json_array();
        for (int i = 0; i < change->change->targets.count; i++) {
            const Target *target = &change->change->targets.items[i];
            const CodeFunction *function = change->context->targets[i].function;
            if (target->class == TARGET_EXECUTABLE)
                json_array_append_new(
                    targets, json_pack("{so so so so}", "target", place_to_json(arena, target),
                                       "code", text_to_json(target->code), "function",
                                       text_to_json(function ? function->name : NULL), "in_suite",
                                       known_to_json(change->outcomes[i].in_suite)));
        }
        json_array_append_new(commits, json_pack("{so so}", "subject",
                                                 text_to_json(change_title(change->change)),
                                                 "targets", targets));
    }
    return json_pack("{so}", "commits", commits);
}

/* The target as --explain has it, with the group that it is in. */
static json_t *explain_target(Arena *arena, CoverJob *job, const char *place, Error *error) {
    LIST_FOREACH (change, cover_explain(job)->changes) {
        const Change *own = change->change;
        const Target *target =
            LIST_FIND(each, own->targets,
                      strcmp(place, arena_printf(arena, "%s:%d", each->file, each->line)) == 0);
        int index = target ? (int)(target - own->targets.items) : -1;
        const TargetGroup *group = LIST_FIND(each, own->groups, LIST_HAS(each->targets, index));
        if (!group || !change->context)
            continue;
        json_auto_t *all = context_to_json(own, change->context);
        return json_pack(
            "{sO sO}", "target", json_array_get(json_object_get(all, "targets"), (size_t)index),
            "group",
            json_array_get(json_object_get(all, "groups"), (size_t)(group - own->groups.items)));
    }
    error_set(error, ERROR_INPUT, "`%s` is not among the targets that list_targets gives", place);
    return NULL;
}

static json_t *attempt_to_json(Arena *arena, const ReportChange *change) {
    json_t *reached = json_array();
    json_t *missed = json_array();
    for (int i = 0; i < change->change->targets.count; i++) {
        const Target *target = &change->change->targets.items[i];
        const TargetOutcome *outcome = &change->outcomes[i];
        if (target->class == TARGET_EXECUTABLE && outcome->status == STATUS_REACHED)
            json_array_append_new(reached, place_to_json(arena, target));
        if (target->class == TARGET_EXECUTABLE && outcome->status == STATUS_MISSED)
            json_array_append_new(missed,
                                  json_pack("{so so}", "target", place_to_json(arena, target),
                                            "reason", text_to_json(miss_describe(arena, outcome))));
    }
    return json_pack("{so so so so so}", "subject", text_to_json(change_title(change->change)),
                     "reached", reached, "missed", missed, "output_without",
                     text_to_json(change->base_output), "difference",
                     difference_to_json(&change->tests.items[0].cases.items[0].difference));
}

static json_t *try_sql(Arena *arena, CoverJob *job, const char *sql, Error *error) {
    const char *transcript = NULL;
    const CoverReport *report =
        cover_try(job, source_from_text(arena, "sql", sql), &transcript, error);
    if (!report)
        return NULL;
    json_t *commits = json_array();
    LIST_FOREACH (change, report->changes)
        json_array_append_new(commits, attempt_to_json(arena, change));
    return json_pack("{so sb so so}", "output", text_to_json(transcript), "crashed_or_hung",
                     report->findings.count > 0, "commits", commits, "warnings",
                     text_list_to_json(report->warnings));
}

static json_t *keep_case(Arena *arena, CoverJob *job, const char *sql, Error *error) {
    const CoverReport *report =
        cover_keep(job, source_from_text(arena, "an assistant", sql), error);
    if (!report)
        return NULL;
    json_auto_t *all = cover_report_to_json(report);
    return json_pack("{sO sO sO}", "summary", json_object_get(all, "summary"), "patch",
                     json_object_get(all, "patch"), "warnings", json_object_get(all, "warnings"));
}

static const struct {
    const char *name;
    const char *description;
    const char *parameter; /* may be NULL */
    const char *about;
    bool writes;
    json_t *(*run)(Arena *arena, CoverJob *job, const char *argument, Error *error);
} TOOLS[] = {
    {"list_targets",
     "Lists the executable lines of the patch, and says which the existing tests are known to run.",
     .run = list_targets},
    {"explain_target", "Gives the conditions above a line, and the calls that lead to it from SQL.",
     "target", "FILE:LINE, as list_targets gives it.", .run = explain_target},
    {"try_sql",
     "Runs SQL in an empty database, with the patch and without it. Gives both outputs, the first "
     "difference, the lines reached, and for each missed line the condition at which the SQL "
     "turned away.",
     "sql", "A psql script that creates all that it uses.", .run = try_sql},
    {"keep_case",
     "Adds SQL to the tests and to the patch of tests in the output folder, with names of its own "
     "and "
     "a clean-up. It is refused unless it differs without the patch or reaches one of its lines.",
     "sql", "One case: a few statements that create all that they use.", true, keep_case},
};

static json_t *call(Arena *arena, const void *context, const char *name, const json_t *arguments,
                    const atomic_bool *cancelled, Error *error) {
    __typeof__(*TOOLS) *tool = TABLE_FIND(each, TOOLS, strcmp(each->name, name) == 0);
    g_assert(tool);
    const char *argument = tool->parameter ? member_text(arguments, tool->parameter) : "";
    if (!argument) {
        error_set(error, ERROR_INPUT, "`%s` must be a string", tool->parameter);
        return NULL;
    }
    CoverRequest request = *(const CoverRequest *)context;
    request.cancelled = cancelled;
    request.folder = tool->writes ? request.folder : NULL;
    g_autoptr(CoverJob) job = cover_open(arena, &request, error);
    return job ? tool->run(arena, job, argument, error) : NULL;
}

McpTools cover_tools(const CoverRequest *request) {
    json_t *tools = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(TOOLS); i++) {
        const char *parameter = TOOLS[i].parameter;
        json_t *schema = parameter ? json_pack("{ss s{s{ss ss}} s[s]}", "type", "object",
                                               "properties", parameter, "type", "string",
                                               "description", TOOLS[i].about, "required", parameter)
                                   : json_pack("{ss s{}}", "type", "object", "properties");
        json_array_append_new(tools,
                              json_pack("{ss ss so s{sb sb}}", "name", TOOLS[i].name, "description",
                                        TOOLS[i].description, "inputSchema", schema, "annotations",
                                        "readOnlyHint", !TOOLS[i].writes, "openWorldHint", false));
    }
    /* One build serves one run at a time. */
    return (McpTools){INSTRUCTIONS, tools, 1, call, request};
}
