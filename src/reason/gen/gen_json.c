#include "base/json.h"
#include "reason/gen/gen.h"
#include "sql/evaluator/script.h"

json_t *suite_head_to_json(const Workspace *workspace) {
    const Schema *schema = workspace->schema;
    return json_pack("{s:i, s:s, s:s, s:s, s:s}", "format", SUITE_FORMAT, "oracle",
                     workspace->is_observed ? "engine" : "evaluator", "dialect",
                     schema->dialect->name, "schema", schema->catalog->source->text, "query",
                     workspace->subjects[0].sql);
}

/* With the columns that the INSERTs list, and parents first. */
static json_t *tables_to_json(const Database *database) {
    g_autoptr(Arena) arena = arena_new();
    json_t *json = json_object();
    TableList tables = schema_parents_first(arena, database->schema);
    LIST_FOREACH (table, tables) {
        Result rows = database_listed(arena, database, *table);
        json_object_set_new(json, table_full_name(arena, *table), result_to_json(&rows));
    }
    return json;
}

json_t *case_to_json(const Case *test) {
    json_t *json = json_pack("{s:o}", "covers", text_list_to_json(test->covers));
    example_to_json(&test->example, json);
    if (test->example.database.schema)
        json_object_set_new(json, "tables", tables_to_json(&test->example.database));
    json_object_set_new(json, "expected", result_to_json(&test->expected));
    return json;
}

json_t *suite_tail_to_json(const Suite *suite) {
    const MutationScore *score = &suite->mutants;
    json_t *mutants =
        json_pack("{s:i, s:i, s:i, s:o}", "total", score->total, "killed", score->killed,
                  "equivalent", score->equivalent, "survived", text_list_to_json(score->survived));
    return json_pack(
        "{s:o, s:o, s:i, s:o, s:s*, s:o}", "impossible", text_list_to_json(suite->impossible),
        "undecided", text_list_to_json(suite->undecided), "bound", suite->bound, "mutants", mutants,
        "replayed_on", suite->replayed_on, "warnings", text_list_to_json(suite->warnings));
}

json_t *suite_to_json(const Workspace *workspace, const Suite *suite) {
    json_t *json = suite_head_to_json(workspace);
    json_object_set_new(json, "cases", LIST_TO_JSON(suite->cases, case_to_json));
    json_object_update_new(json, suite_tail_to_json(suite));
    return json;
}
