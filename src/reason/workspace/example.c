/* A database as it is shown to users, with the settings that it needs. */
#include "base/language.h"
#include "base/source.h"
#include "reason/workspace/observe.h"
#include "sql/evaluator/script.h"
#include "sql/evaluator/validity.h"

static bool allows_all(const Outcome *outcome, const Outcome *other) {
    return LIST_ALL(result, other->results,
                    outcome_allows(outcome, result, result->tied ? COMPARE_LIST : COMPARE_BAG));
}

static bool is_same_on(const Subject *subject, Arena *arena, const Database *one,
                       const Database *other) {
    Outcome before = eval_query(subject->evaluator, arena, one, subject->query);
    Outcome after = eval_query(subject->evaluator, arena, other, subject->query);
    return before.status == after.status && allows_all(&before, &after) &&
           allows_all(&after, &before);
}

static bool holds_under(Workspace *workspace, Arena *arena, const Database *database,
                        Settings settings) {
    Database other = database_clone(arena, database);
    other.settings = settings;
    if (!database_complete(workspace->evaluator, arena, &other))
        return false;
    for (int i = 0; i < workspace->subject_count; i++) {
        const Subject *subject = &workspace->subjects[i];
        Database before = {0}, after = {0};
        if (subject->query && subject_database(subject, arena, database, &before) &&
            !(subject_database(subject, arena, &other, &after) &&
              is_same_on(subject, arena, &before, &after)))
            return false;
    }
    return true;
}

/* The second subject, if it has another dialect; else NULL. */
static const Subject *ported_subject(const Workspace *workspace) {
    const Subject *last = &workspace->subjects[workspace->subject_count - 1];
    return dialect_has(last->schema->dialect, workspace->schema->dialect->id) ? NULL : last;
}

static bool needs_setting(const Subject *subject, const Database *database, unsigned setting) {
    if (!subject->query || !(evaluator_settings_read(subject->evaluator) & setting))
        return false;
    g_autoptr(Arena) arena = arena_new();
    Database own = {0};
    if (!subject_database(subject, arena, database, &own))
        return false;
    SettingsList others = settings_variations(arena, settings_unknown(subject->schema->dialect),
                                              own.settings, setting);
    LIST_FOREACH (settings, others) {
        Database other = database_clone(arena, &own);
        other.settings = *settings;
        if (!database_complete(subject->evaluator, arena, &other) ||
            !is_same_on(subject, arena, &own, &other))
            return true;
    }
    return false;
}

/* The ported side always has the usual settings of its dialect. */
static unsigned right_settings_needed(const Workspace *workspace, const Database *database) {
    const Subject *ported = ported_subject(workspace);
    return (ported && needs_setting(ported, database, SETTING_COLLATION) ? SETTING_RIGHT_COLLATION
                                                                         : 0) |
           (ported && needs_setting(ported, database, SETTING_TIME_ZONE) ? SETTING_RIGHT_TIME_ZONE
                                                                         : 0);
}

unsigned workspace_settings_read(const Workspace *workspace) {
    unsigned last =
        evaluator_settings_read(workspace->subjects[workspace->subject_count - 1].evaluator);
    return evaluator_settings_read(workspace->evaluator) |
           (ported_subject(workspace) ? last & SETTING_CLOCK : last);
}

unsigned workspace_settings_needed(Workspace *workspace, const Database *database) {
    unsigned read = workspace_settings_read(workspace), needed = 0;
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
    return needed | right_settings_needed(workspace, database);
}

static void add_second_schema(Workspace *workspace, Arena *arena, Example *example) {
    const Subject *second = &workspace->subjects[1];
    Database own = {0};
    if (second->is_migrated || !subject_database(second, arena, &example->database, &own))
        return;
    const char *inserts = database_script(second->evaluator, arena, &own);
    example->right_inserts = strcmp(inserts, example->inserts) != 0 ? inserts : NULL;
    example->right_settings = own.settings;
    /* With no plan, nothing tells which of its server's settings count. */
    if (!second->query && workspace->second_whole && ported_subject(workspace)) {
        example->right_settings.collation =
            engine_settings(whole_engine(workspace->second_whole), arena).collations;
        example->settings_needed |= SETTING_RIGHT_COLLATION | SETTING_RIGHT_TIME_ZONE;
    }
}

Example workspace_example(Workspace *workspace, Arena *arena, const Database *database) {
    Example example = {database_copy(arena, database)};
    database_fill_idle(arena, &example.database);
    example.inserts = database_script(workspace->evaluator, arena, &example.database);
    example.settings_needed = workspace_settings_needed(workspace, &example.database);
    /* A few other times cannot show that none matters, as for rows of three to five years ago. */
    example.settings_needed |= workspace_settings_read(workspace) & SETTING_CLOCK;
    if (!workspace_has_one_schema(workspace))
        add_second_schema(workspace, arena, &example);
    return example;
}

/* `sql` is the subject's own, or that with the time written in. */
static bool outcome_at(Workspace *workspace, Arena *arena, Database database, Settings settings,
                       const char *sql, Result *result) {
    const Subject *subject = &workspace->subjects[0];
    database.settings = settings;
    if (workspace->is_observed)
        return observe_loads(workspace, &database) &&
               observe_variant(workspace, subject, arena, &database, sql, result);
    Query *query = bind_alike(workspace->schema, source_from_text(workspace->arena, "", sql));
    EvalStatus status = eval_first(subject->evaluator, arena, &database, query ?: subject->query,
                                   result, &(bool){false});
    return status == EVAL_DONE || status == EVAL_FAILS;
}

bool workspace_free_from_clock(Workspace *workspace, Arena *arena, const Database *database,
                               bool pins_statement, Result *result) {
    const Dialect *dialect = workspace->schema->dialect;
    const char *sql =
        workspace->is_observed ? workspace->subjects[0].staged : workspace->subjects[0].sql;
    if (pins_statement)
        sql = sql_with_clock(workspace->arena, dialect, sql,
                             clock_literal(arena, dialect, database->settings.clock));
    SettingsList others = settings_unlike(arena, dialect, database->settings, SETTING_CLOCK);
    bool is_free = true;
    *result = result_copy(arena, result);
    LIST_FOREACH (settings, others) {
        Result other = {0};
        bool has_outcome = outcome_at(workspace, arena, *database, *settings, sql, &other);
        if (has_outcome)
            result_mark_fresh(result, &other);
        is_free = is_free && has_outcome && result_equal(result, &other, COMPARE_BAG);
    }
    return is_free;
}

static bool has_collation(const Stage *stage, const NamedCollation *collation) {
    if (!stage || !engine_options(stage_engine(stage)).is_throwaway)
        return true;
    g_autoptr(Arena) arena = arena_new();
    return strcmp(engine_settings(stage_engine(stage), arena).collations->name, collation->name) ==
           0;
}

bool workspace_can_replay(const Workspace *workspace, const Example *example) {
    return (!(example->settings_needed & SETTING_COLLATION) ||
            has_collation(workspace->subjects[0].stage, example->database.settings.collation)) &&
           (!(example->settings_needed & SETTING_RIGHT_COLLATION) ||
            has_collation(workspace->subjects[1].stage, example->right_settings.collation));
}

const char *example_describe_settings(Arena *arena, const Example *example) {
    Settings settings = example->database.settings;
    TextList parts = {0};
    if (example->settings_needed & SETTING_COLLATION)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, _("the collation %s"), settings.collation->name));
    if (example->settings_needed & SETTING_RIGHT_COLLATION)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, _("the collation %s on the right"),
                               example->right_settings.collation->name));
    if (example->settings_needed & (SETTING_TIME_ZONE | SETTING_RIGHT_TIME_ZONE))
        LIST_PUSH(arena, &parts, arena_printf(arena, _("the time zone %s"), settings.time_zone));
    if (example->settings_needed & SETTING_CLOCK)
        LIST_PUSH(arena, &parts, arena_printf(arena, _("the clock at %s"), settings.clock));
    const char *all = NULL;
    LIST_FOREACH (part, parts)
        all = all ? arena_printf(arena, _("%s and %s"), all, *part) : *part;
    return all;
}

/* Ports are compared in UTC alone, for which both servers take this name. */
static json_t *settings_to_json(const Example *example) {
    Settings settings = example->database.settings;
    unsigned needed = example->settings_needed;
    const char *left = needed & SETTING_COLLATION ? settings.collation->name : NULL;
    const char *right =
        needed & SETTING_RIGHT_COLLATION ? example->right_settings.collation->name : NULL;
    const char *zone =
        example->right_settings.collation && example->right_settings.time_zone != settings.time_zone
            ? "+00:00"
            : settings.time_zone;
    return json_pack("{s:s*, s:s*, s:s*, s:s*}", "collation", left ?: right, "right_collation",
                     left ? right : NULL, "time_zone",
                     needed & (SETTING_TIME_ZONE | SETTING_RIGHT_TIME_ZONE) ? zone : NULL, "clock",
                     needed & SETTING_CLOCK ? settings.clock : NULL);
}

void example_to_json(const Example *example, json_t *object) {
    json_object_set_new(object, "inserts", json_string(example->inserts));
    if (example->right_inserts)
        json_object_set_new(object, "right_inserts", json_string(example->right_inserts));
    if (example->settings_needed)
        json_object_set_new(object, "settings", settings_to_json(example));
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
