#include "reason/check/hunt.h"

#include "base/files.h"
#include "base/json.h"
#include "base/progress.h"
#include "base/regex.h"
#include "engine/drivers/address.h"
#include "reason/check/hunt_worker.h"
#include "reason/querygen/invent.h"

#include <inttypes.h>

enum { MOST_WARNINGS = 10 };

/* JSON numbers are exact up to here in every language. */
static const uint64_t SEED_MASK = (UINT64_C(1) << 53) - 1;

typedef struct {
    Arena *arena;
    const HuntOptions *options;
    Hunt *hunt;
    Error *error;
    const char *schema_name; /* with no password, if it is a database's address */
    const Catalog *catalog;  /* of the user's schema */
} HuntState;

void hunt_clear(Hunt *hunt) {
    LIST_FOREACH (group, hunt->groups)
        json_decref(group->stored);
    hunt->groups.count = 0;
}

char *hunt_script(const Hunt *hunt, const FindingGroup *group) {
    return g_strdup_printf("%s-- Replay: %s --replay %" PRId64 "\n",
                           member_text_or_empty(group->stored, "script"), hunt->command,
                           member_integer(group->stored, "seed"));
}

/* The files are named after the group's first seed, so a later hunt leaves them alone. */
static bool save(HuntState *state, FindingGroup *group) {
    const char *folder = state->options->folder;
    int64_t first = json_integer_value(json_array_get(json_object_get(group->stored, "seeds"), 0));
    if (!group->path)
        group->path = arena_printf(state->arena, "%s/%" PRId64 ".sql", folder, first);
    g_autofree char *path = g_strdup_printf("%s/%" PRId64 ".json", folder, first);
    g_autofree char *json = json_dumps(group->stored, JSON_INDENT(2));
    g_autofree char *script = hunt_script(state->hunt, group);
    return file_write(path, json, state->error) && file_write(group->path, script, state->error);
}

static FindingGroup *group_for(HuntState *state, const json_t *finding) {
    Hunt *hunt = state->hunt;
    LIST_FOREACH (group, hunt->groups)
        if (strcmp(member_text_or_empty(group->stored, "signature"),
                   member_text_or_empty(finding, "signature")) == 0)
            return group;
    LIST_PUSH(state->arena, &hunt->groups,
              (FindingGroup){json_pack("{s:i, s:s, s:[]}", "format", FINDING_FORMAT, "sqlattest",
                                       SQLATTEST_VERSION, "seeds")});
    return &hunt->groups.items[hunt->groups.count - 1];
}

static void add_finding(HuntState *state, int64_t seed, json_t *finding) {
    static const char *const KEPT[] = {"engine",   "symptom", "signature", "script",
                                       "dialect",  "schema",  "query",     "inserts",
                                       "expected", "actual",  "message"};
    FindingGroup *group = group_for(state, finding);
    json_array_append_new(json_object_get(group->stored, "seeds"), json_integer(seed));
    size_t shortest = strlen(member_text_or_empty(group->stored, "script"));
    if (shortest == 0 || strlen(member_text_or_empty(finding, "script")) < shortest) {
        json_object_set_new(group->stored, "seed", json_integer(seed));
        for (size_t i = 0; i < G_N_ELEMENTS(KEPT); i++)
            if (json_object_get(finding, KEPT[i]))
                json_object_set(group->stored, KEPT[i], json_object_get(finding, KEPT[i]));
    }
    if (state->options->folder)
        save(state, group);
}

static void warn(HuntState *state, int64_t seed, const char *what) {
    if (state->hunt->warnings.count < MOST_WARNINGS)
        LIST_PUSH(state->arena, &state->hunt->warnings,
                  arena_printf(state->arena, "with --replay %" PRId64 ", %s", seed, what));
}

static void collect(HuntState *state, const TaskReport *report) {
    Hunt *hunt = state->hunt;
    bool is_cut_short = deadline_passed(state->options->deadline);
    if (report->fate != TASK_DONE) {
        if (!is_cut_short)
            warn(state, report->number,
                 arena_printf(state->arena, "sqlattest itself failed: %s", report->cause));
        return;
    }
    json_auto_t *check = json_loadb(report->reply, report->size, JSON_ALLOW_NUL, NULL);
    if (json_object_get(check, "error")) {
        if (deadline_cancelled(state->options->deadline))
            return;
        error_set(state->error, ERROR_SYSTEM, "%s", member_text_or_empty(check, "error"));
        error_hint(state->error, "it was at the query of --replay %" PRId64, report->number);
        return;
    }
    if (json_object_get(check, "warning")) {
        warn(state, report->number, member_text_or_empty(check, "warning"));
        return;
    }
    int64_t compared = member_integer(check, "compared");
    hunt->databases += compared;
    if (compared > 0)
        hunt->queries++;
    else if (member_integer(check, "rejected") > 0)
        hunt->rejected++;
    else if (!is_cut_short)
        hunt->unmodelled++;
    if (json_object_get(check, "script"))
        add_finding(state, report->number, check);
    else if (compared > 0 && json_object_get(check, "reason") && !is_cut_short)
        warn(state, report->number, member_text_or_empty(check, "reason"));
}

static bool read_schema(HuntState *state, Engine *engine) {
    const HuntOptions *options = state->options;
    Setup setup = {{{engine_dialect(engine), options->schema, .engine = engine}},
                   options->deadline,
                   .throwaways = options->throwaways};
    Side *side = &setup.sides[0];
    if (!side_read_schema(side, state->arena, &setup, state->error))
        return false;
    state->catalog = catalog_load(state->arena, side->dialect, side->schema, state->error);
    return state->catalog &&
           (inventor_over(state->arena, (InventOptions){side->dialect}, 0, state->catalog) ||
            error_set(state->error, ERROR_INPUT,
                      "%s has no table with a number, a text or a date to invent queries over",
                      state->schema_name));
}

/* A bad address or schema is best reported once, before any process starts. */
static bool identify(HuntState *state) {
    const HuntOptions *options = state->options;
    g_autoptr(Engine) engine = throwaways_open_address(
        options->throwaways, options->address,
        deadline_after(CONNECT_SECONDS, options->deadline.cancelled), state->error);
    if (engine)
        state->hunt->engine = arena_strdup(state->arena, engine_version(engine));
    return engine && (!options->schema || read_schema(state, engine));
}

static bool wants_more(const HuntState *state, int64_t started) {
    int64_t most = state->options->replays ? 1 : state->options->queries;
    return state->error->kind == ERROR_NONE && !deadline_passed(state->options->deadline) &&
           (most == 0 || started < most);
}

static const char *shell_word(Arena *arena, const char *text) {
    return regex_matches(text, "[^\\w@:/.=+,%-]") ? arena_take(arena, g_shell_quote(text)) : text;
}

bool hunt_run(Arena *arena, const HuntOptions *options, Hunt *hunt, Error *error) {
    HuntState state = {arena, options, hunt, error};
    if (options->schema)
        state.schema_name = address_without_passwords(arena, options->schema_path);
    hunt->command =
        arena_printf(arena, "sqlattest hunt --engine %s",
                     shell_word(arena, address_without_passwords(arena, options->address)));
    if (options->schema)
        hunt->command = arena_printf(arena, "%s --schema %s", hunt->command,
                                     shell_word(arena, state.schema_name));
    if (!identify(&state))
        return false;
    /* Only a cancellation may get a worker killed, since that would leave its scratch space. */
    Work work = {options->jobs, .deadline.cancelled = options->deadline.cancelled,
                 .perform = hunt_worker_perform, .leave = hunt_worker_leave,
                 .context = &(HuntWorker){options->address, options->throwaways,
                                          options->deadline.end, state.catalog}};
    g_autoptr(Workers) workers = workers_new(&work);
    g_auto(Progress) progress = progress_start("queries", options->queries, options->deadline);
    Random seeds = {options->seed};
    int64_t started = 0;
    do {
        for (; workers_have_room(workers) && wants_more(&state, started); started++) {
            uint64_t seed = options->replays ? options->seed : random_next(&seeds) & SEED_MASK;
            workers_submit(workers, (int64_t)seed, "", 0, error);
        }
        TaskReport report = {0};
        if (workers_wait(workers, &report))
            collect(&state, &report);
        progress_update(&progress, hunt->queries + hunt->rejected + hunt->unmodelled,
                        "%d kinds of finding", hunt->groups.count);
    } while (workers_busy(workers) || wants_more(&state, started));
    hunt->interrupted = deadline_cancelled(options->deadline);
    return error->kind == ERROR_NONE;
}

json_t *hunt_to_json(const Hunt *hunt) {
    json_t *findings = json_array();
    LIST_FOREACH (group, hunt->groups)
        json_array_append(findings, group->stored);
    return json_pack("{s:s, s:I, s:I, s:I, s:I, s:o, s:o, s:b}", "engine", hunt->engine, "queries",
                     (json_int_t)hunt->queries, "unmodelled", (json_int_t)hunt->unmodelled,
                     "rejected", (json_int_t)hunt->rejected, "databases",
                     (json_int_t)hunt->databases, "findings", findings, "warnings",
                     text_list_to_json(hunt->warnings), "interrupted", hunt->interrupted);
}
