#include "app/cli/command.h"
#include "app/cli/show.h"
#include "diagnose/agent/agent.h"
#include "diagnose/agent_eval/evaluation.h"

typedef struct {
    ModelFlags flags;
    const char *folder;
    const char *arms;
    const char *first;
    const char *steps;
    const char *grader_endpoint;
    const char *grader_model;
    gboolean no_grader;
} Options;

/* The request */

static bool read_arms(const char *list, bool *arms, Error *error) {
    g_auto(GStrv) names = g_strsplit(list ? list : "model,fixed,generic,agent,rules", ",", -1);
    for (char **name = names; name == names || *name; name++) {
        Arm arm = 0;
        while (arm < ARM_COUNT && g_strcmp0(*name ? g_strstrip(*name) : NULL, arm_name(arm)) != 0)
            arm++;
        if (arm == ARM_COUNT)
            return error_set(error, ERROR_INPUT,
                             "--arms takes some of model,fixed,generic,agent,rules, not `%s`",
                             list);
        arms[arm] = true;
    }
    return true;
}

/* The grader is the model itself, but for what [grader], its flags and its key's variable say. */
static bool read_grader(Arena *arena, const Options *options, const Config *config,
                        ModelSettings *grader, Error *error) {
    return model_settings_apply_group(arena, config, "grader", grader, error) &&
           model_settings_set(arena, grader, "endpoint", options->grader_endpoint, error) &&
           model_settings_set(arena, grader, "model", options->grader_model, error) &&
           model_settings_set(arena, grader, "api-key", g_getenv("SQLATTEST_GRADER_API_KEY"),
                              error);
}

static bool read_models(Arena *arena, const Options *options, EvaluationRequest *request,
                        Error *error) {
    ModelSettings *model = ARENA_NEW(arena, ModelSettings);
    ModelSettings *grader = ARENA_NEW(arena, ModelSettings);
    Config config;
    if (!config_load(arena, &config, error) ||
        !model_settings_resolve(arena, &options->flags, &config, model, error))
        return false;
    *grader = *model;
    if (!read_grader(arena, options, &config, grader, error))
        return false;
    request->grader = grader->endpoint && !options->no_grader ? grader : NULL;
    request->setup.model = model->endpoint ? model : NULL;
    for (Arm arm = 0; arm < ARM_RULES; arm++) {
        if (request->arms[arm] && !model_settings_check(model, error)) {
            g_strlcat(error->hint, *error->hint ? "; --arms rules needs no model" : "",
                      sizeof error->hint);
            return false;
        }
    }
    return true;
}

static bool read_request(Invocation *invocation, const Options *options,
                         EvaluationRequest *request) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    if (invocation->arguments.count != 1)
        return invocation_fail_usage(invocation, "a file of cases");
    if (!options->folder || strcmp(options->folder, "-") == 0)
        return error_set(error, ERROR_INPUT, "eval needs -o DIR, for its transcripts");
    int64_t first = INT32_MAX;
    int64_t steps = 0;
    if (!parse_number("--first", options->first, 1, INT32_MAX, &first, error) ||
        !parse_number("--max-steps", options->steps, 1, AGENT_MOST_STEPS, &steps, error) ||
        !read_arms(options->arms, request->arms, error) ||
        !read_models(arena, options, request, error))
        return false;
    const Source *source = invocation_read(invocation, invocation->arguments.items[0]);
    if (!source || !cases_read(arena, source, &request->cases, error))
        return false;
    request->cases.count = (int)MIN(request->cases.count, first);
    request->setup.steps = (int)steps;
    request->setup.cancelled = invocation->interrupted;
    request->folder = options->folder;
    return true;
}

/* The report */

static void show_arm(const Screen *screen, Arm arm, const ArmTotals *totals) {
    double mean = arm_mean_points(totals);
    int64_t tokens = totals->usage.prompt_tokens + totals->usage.completion_tokens;
    fprintf(screen->stream, "%-8s %6d %10d %9d %10d %7s %8.2f %7" G_GINT64_FORMAT "\n",
            arm_name(arm), totals->passed, totals->right_fixes,
            totals->failed_by_gate[GATE_EVIDENCE], totals->unanswered,
            mean < 0 ? "-" : arena_printf(screen->arena, "%.1f", mean),
            totals->seconds / totals->answers, tokens / totals->answers);
}

static void show_evaluation(const Screen *screen, const Evaluation *evaluation,
                            const char *folder) {
    const int *kinds = evaluation->cases_by_kind;
    FILE *stream = screen->stream;
    show_heading(screen, "%s (%d faulty, %d correct, %d unclear)%s%s",
                 counted(screen->arena, evaluation->cases, "case"),
                 kinds[CASE_SYNTAX] + kinds[CASE_RUNTIME] + kinds[CASE_WRONG_RESULT],
                 kinds[CASE_CORRECT], kinds[CASE_AMBIGUOUS], evaluation->model ? ", with " : "",
                 evaluation->model ? evaluation->model : "");
    fputs("\narm      passed  right fix  invented  no answer  points  seconds  tokens\n", stream);
    int ungraded = 0;
    for (Arm arm = 0; arm < ARM_COUNT; arm++) {
        if (evaluation->arms[arm].answers > 0)
            show_arm(screen, arm, &evaluation->arms[arm]);
        ungraded += evaluation->arms[arm].ungraded;
    }
    fputs("\nPoints, seconds and tokens are means over the cases.\n", stream);
    if (evaluation->grader)
        fprintf(stream, "Points are out of 16, and model-graded by %s.\n", evaluation->grader);
    if (ungraded > 0)
        fprintf(stream, "No points for %s: %s.\n",
                counted(screen->arena, ungraded, "passing answer"),
                evaluation->grader ? "the grader gave none that were valid" : "there is no grader");
    if (evaluation->resumed > 0)
        fprintf(stream, "%s came from an earlier run.\n",
                counted(screen->arena, evaluation->resumed, "answer"));
    fprintf(stream, "The report and the transcripts are in %s.\n", folder);
}

static Status run(Invocation *invocation) {
    Error *error = &invocation->error;
    Options options = {0};
    const GOptionEntry own[] = {
        OUTPUT_OPTION(&options.folder, "DIR", "Where the report and the transcripts go"),
        TEXT_OPTION("arms", &options.arms, "LIST", "Some of model,fixed,generic,agent,rules (all)"),
        TEXT_OPTION("first", &options.first, "N", "Only the first cases"),
        TEXT_OPTION("max-steps", &options.steps, "N", "The most requests for one answer (12)"),
        TEXT_OPTION("grader-endpoint", &options.grader_endpoint, "URL",
                    "Where the grading model is (--endpoint)"),
        TEXT_OPTION("grader-model", &options.grader_model, "ID",
                    "The model that gives the points (--model)"),
        SWITCH_OPTION("no-grader", &options.no_grader, "Check only the gates"),
        {0},
    };
    g_autoptr(Knowledge) knowledge = knowledge_open(NULL, error);
    EvaluationRequest request = {.setup.knowledge = knowledge};
    Evaluation evaluation;
    if (!invocation_parse(invocation,
                          model_flags_entries(invocation->arena, &options.flags, own)) ||
        !read_request(invocation, &options, &request) ||
        !evaluation_run(&request, &evaluation, error) || !invocation_open_output(invocation))
        return STATUS_FAILED;
    Screen screen = screen_on(invocation->output.stream, invocation->arena);
    if (invocation_wants(invocation, "json"))
        write_json(invocation->output.stream, evaluation_to_json(&evaluation));
    else
        show_evaluation(&screen, &evaluation, request.folder);
    return STATUS_FINE;
}

const Command EVAL_COMMAND = {
    .name = "eval",
    .usage = "CASES.jsonl -o DIR",
    .summary = "Measures what a model, its tools and the rules each add to a diagnosis.",
    .example = "sqlattest eval examples/eval/cases.jsonl -o run --endpoint URL --model ID",
    .formats = "text|json",
    .options = OPTION_FORMAT | OPTION_ENCODING,
    .run = run,
};
