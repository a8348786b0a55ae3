/* A database as it is shown to users, with the settings that it needs. */
#include "reason/workspace/observe.h"
#include "sql/evaluator/script.h"
#include "sql/evaluator/validity.h"

static bool allows_all(const Outcome *outcome, const Outcome *other) {
    return LIST_ALL(result, other->results,
                    outcome_allows(outcome, result, result->tied ? COMPARE_LIST : COMPARE_BAG));
}

static bool holds_under(Workspace *workspace, Arena *arena, const Database *database,
                        Settings settings) {
    Database other = database_clone(arena, database);
    other.settings = settings;
    if (!database_complete(workspace->evaluator, arena, &other))
        return false;
    for (int i = 0; i < workspace->subject_count; i++) {
        const Subject *subject = &workspace->subjects[i];
        if (!subject->query || subject->schema != workspace->schema)
            continue;
        Outcome before = eval_query(subject->evaluator, arena, database, subject->query);
        Outcome after = eval_query(subject->evaluator, arena, &other, subject->query);
        if (before.status != after.status || !allows_all(&before, &after) ||
            !allows_all(&after, &before))
            return false;
    }
    return true;
}

unsigned workspace_settings_needed(Workspace *workspace, const Database *database) {
    unsigned read = evaluator_settings_read(workspace->evaluator), needed = 0;
    g_autoptr(Arena) arena = read ? arena_new() : NULL;
    /* A server settles them only for itself, and the example may be run on another.
     * Each alone, and then, if neither matters, both together. */
    for (unsigned varied = 1; varied <= read; varied++) {
        if ((varied & ~read) || (varied & needed))
            continue;
        SettingsList others = settings_variations(
            arena, settings_unknown(workspace->schema->dialect), database->settings, varied);
        if (LIST_ANY(other, others,
                     memcmp(other, &database->settings, sizeof *other) != 0 &&
                         !holds_under(workspace, arena, database, *other)))
            needed |= varied;
    }
    return needed;
}

Example workspace_example(Workspace *workspace, Arena *arena, const Database *database) {
    Example example = {database_copy(arena, database)};
    database_fill_idle(arena, &example.database);
    example.inserts = database_script(workspace->evaluator, arena, &example.database);
    example.settings_needed = workspace_settings_needed(workspace, &example.database);
    /* A few other times cannot show that none matters, as for rows of three to five years ago. */
    example.settings_needed |= evaluator_settings_read(workspace->evaluator) & SETTING_CLOCK;
    return example;
}

static bool outcome_at(Workspace *workspace, Arena *arena, Database database, Settings settings,
                       Result *result) {
    const Subject *subject = &workspace->subjects[0];
    database.settings = settings;
    if (workspace->is_observed)
        return observe_outcomes(workspace, arena, &database, result);
    EvalStatus status =
        eval_first(subject->evaluator, arena, &database, subject->query, result, &(bool){false});
    return status == EVAL_DONE || status == EVAL_FAILS;
}

bool workspace_free_from_clock(Workspace *workspace, Arena *arena, const Database *database,
                               Result *result) {
    SettingsList others =
        settings_unlike(arena, workspace->schema->dialect, database->settings, SETTING_CLOCK);
    bool is_free = true;
    *result = result_copy(arena, result);
    LIST_FOREACH (settings, others) {
        Result other = {0};
        bool has_outcome = outcome_at(workspace, arena, *database, *settings, &other);
        if (has_outcome)
            result_mark_fresh(result, &other);
        is_free = is_free && has_outcome && result_equal(result, &other, COMPARE_BAG);
    }
    return is_free;
}

bool workspace_can_replay(const Workspace *workspace, const Example *example) {
    const Stage *stage = workspace->subjects[0].stage;
    if (!stage || !(example->settings_needed & SETTING_COLLATION) ||
        !engine_options(stage_engine(stage)).is_throwaway)
        return true;
    g_autoptr(Arena) arena = arena_new();
    return strcmp(engine_settings(stage_engine(stage), arena).collations->name,
                  example->database.settings.collation->name) == 0;
}

const char *example_describe_settings(Arena *arena, const Example *example) {
    Settings settings = example->database.settings;
    TextList parts = {0};
    if (example->settings_needed & SETTING_COLLATION)
        LIST_PUSH(arena, &parts, arena_printf(arena, "the collation %s", settings.collation->name));
    if (example->settings_needed & SETTING_TIME_ZONE)
        LIST_PUSH(arena, &parts, arena_printf(arena, "the time zone %s", settings.time_zone));
    if (example->settings_needed & SETTING_CLOCK)
        LIST_PUSH(arena, &parts, arena_printf(arena, "the clock at %s", settings.clock));
    return parts.count > 0 ? text_list_join(arena, parts, " and ") : NULL;
}

static json_t *settings_to_json(Settings settings, unsigned needed) {
    return json_pack("{s:s*, s:s*, s:s*}", "collation",
                     needed & SETTING_COLLATION ? settings.collation->name : NULL, "time_zone",
                     needed & SETTING_TIME_ZONE ? settings.time_zone : NULL, "clock",
                     needed & SETTING_CLOCK ? settings.clock : NULL);
}

void example_to_json(const Example *example, json_t *object) {
    json_object_set_new(object, "inserts", json_string(example->inserts));
    if (example->settings_needed)
        json_object_set_new(object, "settings",
                            settings_to_json(example->database.settings, example->settings_needed));
    const Schema *schema = example->database.schema;
    const Table *parameters = schema ? schema->parameters : NULL;
    if (!parameters)
        return;
    json_t *values = json_object();
    const Value *row = database_rows(&example->database, parameters).items[0];
    g_autoptr(Arena) arena = arena_new();
    for (int i = 0; i < parameters->columns.count; i++) {
        const Column *column = &parameters->columns.items[i];
        Value given =
            column->type.zoned ? type_show(arena, schema->dialect, &column->type, row[i]) : row[i];
        json_object_set_new(values, column->name, value_to_json(given));
    }
    json_object_set_new(object, "parameters", values);
}
