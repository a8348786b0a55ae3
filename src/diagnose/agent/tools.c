#include "diagnose/agent/tools.h"

#include "base/json.h"
#include "base/source.h"
#include "base/spelling.h"
#include "base/words.h"
#include "diagnose/dataset/describe.h"
#include "diagnose/trace/trace.h"

/* What a model reads costs tokens, so it gets few; rows that we only compare may be many. */
enum { SAMPLE_ROWS = 3, RESULT_ROWS = 100, COMPARED_ROWS = 10000, FOUND_ENTRIES = 3 };

/* NULL for an empty text too: models send those for what they mean to leave out. */
static const char *argument(const json_t *arguments, const char *name) {
    const char *text = member_text(arguments, name);
    return text && text[strspn(text, " \t\r\n")] ? text : NULL;
}

static const Source *source_of(Arena *arena, const json_t *arguments, const char *name) {
    return source_from_text(arena, name, argument(arguments, name));
}

static json_t *inspect_schema(Arena *arena, const Toolbox *box, const json_t *arguments,
                              Error *error) {
    DataDescription description = data_describe(box->data, arena, SAMPLE_ROWS, box->deadline);
    Spelling spelling = {.written = argument(arguments, "table")};
    if (!spelling.written)
        return data_description_to_json(&description);
    LIST_FOREACH (table, description.tables) {
        spelling_offer(&spelling, table->name);
        if (g_ascii_strcasecmp(table->name, spelling.written) != 0)
            continue;
        json_t *json = data_description_to_json(&(DataDescription){box->data, {table, 1, 1}});
        json_object_del(json, "ddl");
        return json;
    }
    error_set(error, ERROR_INPUT, "there is no table `%s`", spelling.written);
    if (spelling.best)
        error_hint(error, "did you mean `%s`?", spelling.best);
    return NULL;
}

static json_t *analyze_sql(Arena *arena, const Toolbox *box, const json_t *arguments,
                           Error *error) {
    DiagnoseRequest request = {
        .dialect = data_dialect(box->data),
        .schema = data_schema(box->data),
        .query = source_of(arena, arguments, "sql"),
        .data = data_has_rows(box->data) ? box->data : NULL,
        .goal = box->goal,
        .knowledge = box->knowledge,
        .deadline = box->deadline,
        .seed = box->seed,
        .throwaways = data_throwaways(box->data),
    };
    Diagnosis diagnosis = {0};
    return diagnose_run(arena, &request, &diagnosis, error) ? diagnosis_to_json(&diagnosis) : NULL;
}

static DataSet *open_test_data(Arena *arena, const Toolbox *box, const char *inserts,
                               Error *error) {
    DataFile script = data_file_of_text("inserts.sql", inserts);
    DataSetup setup = {data_dialect(box->data),
                       data_file_of_text("schema.sql", data_schema(box->data)->text),
                       .files = {&script, 1, 1},
                       .deadline = box->deadline,
                       .mebibytes = RUN_USUAL_MEBIBYTES,
                       .throwaways = data_throwaways(box->data),
                       .distrusts_files = true};
    return data_open(arena, &setup, error);
}

static json_t *execute_sql(Arena *arena, const Toolbox *box, const json_t *arguments,
                           Error *error) {
    const char *inserts = argument(arguments, "inserts");
    g_autoptr(DataSet) test_data = inserts ? open_test_data(arena, box, inserts, error) : NULL;
    if (inserts && !test_data)
        return NULL;
    Run run = data_run(test_data ? test_data : box->data, arena, argument(arguments, "sql"),
                       (RunLimits){box->deadline, RESULT_ROWS, .writes = true});
    if (run_has_result(&run) || run.status == RUN_REJECTED || run.status == RUN_FAILED)
        return run_to_json(&run);
    error_set(error, ERROR_INPUT, "%s", run.message);
    return NULL;
}

static json_t *search_sql_knowledge(Arena *arena, const Toolbox *box, const json_t *arguments,
                                    Error *error) {
    if (box->knowledge)
        return knowledge_list_to_json(
            knowledge_search(box->knowledge, arena, argument(arguments, "query"), FOUND_ENTRIES));
    error_set(error, ERROR_INPUT, "no knowledge base is open");
    return NULL;
}

/* `same` is null where that is not known. */
static json_t *compare_on_data(Arena *arena, const Toolbox *box, const Setup *setup,
                               Comparison comparison) {
    RunLimits limits = {deadline_within(box->deadline, TOOL_SECONDS / 2.0), COMPARED_ROWS,
                        .writes = true};
    Run left = data_run(box->data, arena, setup->sides[0].query->text, limits);
    Run right = data_run(box->data, arena, setup->sides[1].query->text, limits);
    if (left.status != RUN_DONE || right.status != RUN_DONE)
        return json_pack("{sn ss}", "same", "message", left.message ? left.message : right.message);
    Excerpt first = excerpt_of(arena, "left", &left.result, &right.result, comparison);
    Excerpt second = excerpt_of(arena, "right", &right.result, &left.result, comparison);
    return json_pack("{sb so so}", "same", result_equal(&left.result, &right.result, comparison),
                     "left", excerpt_to_json(&first), "right", excerpt_to_json(&second));
}

static json_t *compare_queries(Arena *arena, const Toolbox *box, const json_t *arguments,
                               Error *error) {
    DiffOptions options = {0};
    comparison_parse(argument(arguments, "compare"), &options.comparison);
    const Source *left = source_of(arena, arguments, "left");
    const Source *right = source_of(arena, arguments, "right");
    Reliance reliance =
        reliance_find(box->data, arena, data_schema(box->data), left, right, box->deadline);
    Setup setup = {{{data_dialect(box->data), reliance.for_search, left}, {.query = right}},
                   box->deadline,
                   box->seed,
                   .takes_writes = true,
                   .throwaways = data_throwaways(box->data)};
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, error);
    if (!workspace)
        return NULL;
    Diff diff = {0};
    if (!reliance_diff(&reliance, &setup, workspace, &options, &diff, error))
        return NULL;
    json_t *json = diff_to_json(&diff);
    if (data_has_rows(box->data))
        json_object_set_new(json, "on_data", compare_on_data(arena, box, &setup, diff.comparison));
    return json;
}

static json_t *trace_query(Arena *arena, const Toolbox *box, const json_t *arguments,
                           Error *error) {
    TraceSetup setup = {
        box->data,   source_of(arena, arguments, "sql"), argument(arguments, "why_not"),
        SAMPLE_ROWS, .deadline = box->deadline,          .seed = box->seed};
    Trace trace = {0};
    return trace_run(arena, &setup, &trace, error) ? trace_to_json(&trace) : NULL;
}

const Tool TOOLS[TOOL_COUNT] = {
    {
        .name = "inspect_schema",
        .description = "Lists the tables with their columns, keys, row counts and a few rows.",
        .parameters = {{"table", "Only this table"}},
        .needs_data = true,
        .run = inspect_schema,
    },
    {
        .name = "analyze_sql",
        .description =
            "Checks a query for errors and known mistakes, and gives evidence and tested "
            "fixes. It cannot tell whether the query meets a goal in words.",
        .parameters = {{"sql", "One query", true}},
        .needs_data = true,
        .expert = true,
        .run = analyze_sql,
    },
    {
        .name = "execute_sql",
        .description =
            "Runs one query, and gives its first rows or its error. A write is taken back.",
        .parameters = {{"sql", "One query", true},
                       {"inserts", "INSERT statements: run on these rows instead of the user's"}},
        .needs_data = true,
        .run = execute_sql,
    },
    {
        .name = "search_sql_knowledge",
        .description = "Finds rules of SQL and explanations of errors, each with an id to cite.",
        .parameters = {{"query", "Keywords, an error message or an id", true}},
        .expert = true,
        .run = search_sql_knowledge,
    },
    {
        .name = "compare_queries",
        .description = "Finds a smallest database on which two queries differ, or proves that no "
                       "small one exists. Also compares them on the user's rows.",
        .parameters = {{"left", "One query", true},
                       {"right", "Another", true},
                       {"compare", "set ignores repeats; list counts order", false,
                        "auto|bag|set|list"}},
        .needs_data = true,
        .run = compare_queries,
    },
    {
        .name = "trace_query",
        .description = "Shows the rows after each clause of a query, and where a row is lost.",
        .parameters = {{"sql", "One query", true},
                       {"why_not", "A condition that picks the missing row, as name = 'Ann'"}},
        .needs_data = true,
        .run = trace_query,
    },
};

const Tool *tool_find(const char *name) {
    for (int i = 0; i < TOOL_COUNT; i++)
        if (g_strcmp0(TOOLS[i].name, name) == 0)
            return &TOOLS[i];
    return NULL;
}

json_t *tool_schema(const Tool *tool) {
    json_t *properties = json_object();
    json_t *required = json_array();
    for (int i = 0; i < MOST_TOOL_PARAMETERS && tool->parameters[i].name; i++) {
        const ToolParameter *parameter = &tool->parameters[i];
        json_t *property =
            json_pack("{ss ss}", "type", "string", "description", parameter->description);
        if (parameter->choices) {
            g_auto(GStrv) choices = g_strsplit(parameter->choices, "|", -1);
            json_object_set_new(
                property, "enum",
                text_list_to_json((TextList){(const char **)choices, (int)g_strv_length(choices)}));
        }
        json_object_set_new(properties, parameter->name, property);
        if (parameter->required)
            json_array_append_new(required, json_string(parameter->name));
    }
    return json_pack("{ss so so}", "type", "object", "properties", properties, "required",
                     required);
}

static bool check_argument(const Tool *tool, const ToolParameter *parameter,
                           const json_t *arguments, Error *error) {
    const json_t *value = json_object_get(arguments, parameter->name);
    const char *text = argument(arguments, parameter->name);
    if (value && !json_is_null(value) && !json_is_string(value))
        return error_set(error, ERROR_INPUT, "the argument `%s` must be a string", parameter->name);
    if (!text)
        return !parameter->required || error_set(error, ERROR_INPUT, "%s needs the argument `%s`",
                                                 tool->name, parameter->name);
    if (strlen(text) != json_string_length(value))
        return error_set(error, ERROR_INPUT, "the argument `%s` holds a zero byte",
                         parameter->name);
    return !parameter->choices ||
           words_have(parameter->choices, '|', strncmp, text, strlen(text)) ||
           error_set(error, ERROR_INPUT, "the argument `%s` takes %s", parameter->name,
                     parameter->choices);
}

json_t *tool_call(Arena *arena, const Toolbox *box, const Tool *tool, const json_t *arguments,
                  Error *error) {
    g_assert(box->data || !tool->needs_data);
    for (int i = 0; i < MOST_TOOL_PARAMETERS && tool->parameters[i].name; i++)
        if (!check_argument(tool, &tool->parameters[i], arguments, error))
            return NULL;
    Toolbox timed = *box;
    timed.deadline = deadline_within(box->deadline, TOOL_SECONDS);
    return tool->run(arena, &timed, arguments, error);
}
