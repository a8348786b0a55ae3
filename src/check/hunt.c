#include "check/hunt.h"

#include "base/files.h"
#include "base/progress.h"
#include "check/hunter.h"

#include <inttypes.h>

enum { MOST_WARNINGS = 10 };

/* JSON numbers are exact up to here in every language. */
static const uint64_t SEED_MASK = (UINT64_C(1) << 53) - 1;

static const double CONNECT_SECONDS = 30;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef struct {
    Arena *arena;
    const HuntOptions *options;
    Hunt *hunt;
    Error *error;
} Party;

void hunt_clear(Hunt *hunt) {
    LIST_FOREACH (group, hunt->groups)
        json_decref(group->stored);
    hunt->groups.count = 0;
}

static const char *text_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static int64_t number_of(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

/* The files are named after the group's first seed, so a later hunt leaves them alone. */
static bool save(Party *party, Group *group) {
    const char *folder = party->options->folder;
    int64_t first = json_integer_value(json_array_get(json_object_get(group->stored, "seeds"), 0));
    if (!group->path)
        group->path = arena_printf(party->arena, "%s/%" PRId64 ".sql", folder, first);
    g_autofree char *path = g_strdup_printf("%s/%" PRId64 ".json", folder, first);
    g_autofree char *json = json_dumps(group->stored, JSON_INDENT(2));
    g_autofree char *script =
        g_strdup_printf("%s-- Replay: sqlattest hunt --replay %" PRId64 "\n",
                        text_of(group->stored, "script"), number_of(group->stored, "seed"));
    return file_write(path, json, party->error) && file_write(group->path, script, party->error);
}

static Group *group_for(Party *party, const json_t *finding) {
    Hunt *hunt = party->hunt;
    LIST_FOREACH (group, hunt->groups)
        if (strcmp(text_of(group->stored, "signature"), text_of(finding, "signature")) == 0)
            return group;
    LIST_PUSH(party->arena, &hunt->groups,
              (Group){json_pack("{s:i, s:s, s:[]}", "format", FINDING_FORMAT, "sqlattest",
                                SQLATTEST_VERSION, "seeds")});
    return &hunt->groups.items[hunt->groups.count - 1];
}

static void add_finding(Party *party, int64_t seed, json_t *finding) {
    static const char *const KEPT[] = {"engine",   "symptom", "signature", "script",
                                       "dialect",  "schema",  "query",     "inserts",
                                       "expected", "actual",  "message"};
    Group *group = group_for(party, finding);
    json_array_append_new(json_object_get(group->stored, "seeds"), json_integer(seed));
    size_t shortest = strlen(text_of(group->stored, "script"));
    if (shortest == 0 || strlen(text_of(finding, "script")) < shortest) {
        json_object_set_new(group->stored, "seed", json_integer(seed));
        for (size_t i = 0; i < G_N_ELEMENTS(KEPT); i++)
            if (json_object_get(finding, KEPT[i]))
                json_object_set(group->stored, KEPT[i], json_object_get(finding, KEPT[i]));
    }
    if (party->options->folder)
        save(party, group);
}

static void warn(Party *party, int64_t seed, const char *what) {
    if (party->hunt->warnings.count < MOST_WARNINGS)
        LIST_PUSH(party->arena, &party->hunt->warnings,
                  arena_printf(party->arena, "with --replay %" PRId64 ", %s", seed, what));
}

static void collect(Party *party, const TaskReport *report) {
    Hunt *hunt = party->hunt;
    bool is_cut_short = deadline_passed(party->options->deadline);
    if (report->fate != TASK_DONE) {
        if (!is_cut_short)
            warn(party, report->number,
                 arena_printf(party->arena, "sqlattest itself failed: %s", report->cause));
        return;
    }
    g_autoptr(json_t) check = json_loadb(report->reply, report->size, JSON_ALLOW_NUL, NULL);
    if (json_object_get(check, "error")) {
        if (deadline_cancelled(party->options->deadline))
            return;
        error_set(party->error, ERROR_SYSTEM, "%s", text_of(check, "error"));
        error_hint(party->error, "it was at the query of --replay %" PRId64, report->number);
        return;
    }
    if (json_object_get(check, "warning")) {
        warn(party, report->number, text_of(check, "warning"));
        return;
    }
    int64_t compared = number_of(check, "compared");
    hunt->databases += compared;
    if (compared > 0)
        hunt->queries++;
    else if (number_of(check, "rejected") > 0)
        hunt->rejected++;
    else if (!is_cut_short)
        hunt->unmodelled++;
    if (json_object_get(check, "script"))
        add_finding(party, report->number, check);
    else if (compared > 0 && json_object_get(check, "reason") && !is_cut_short)
        warn(party, report->number, text_of(check, "reason"));
}

/* A bad address is best reported once, before any process starts. */
static bool identify(Party *party) {
    const HuntOptions *options = party->options;
    g_autoptr(Engine) engine =
        engine_open(options->address, deadline_after(CONNECT_SECONDS, options->deadline.cancelled),
                    party->error);
    if (engine)
        party->hunt->engine = arena_strdup(party->arena, engine_version(engine));
    return engine != NULL;
}

static bool wants_more(const Party *party, int64_t started) {
    int64_t most = party->options->replays ? 1 : party->options->queries;
    return party->error->kind == ERROR_NONE && !deadline_passed(party->options->deadline) &&
           (most == 0 || started < most);
}

bool hunt_run(Arena *arena, const HuntOptions *options, Hunt *hunt, Error *error) {
    Party party = {arena, options, hunt, error};
    if (!identify(&party))
        return false;
    /* Only a cancellation may get a worker killed, since that would leave its scratch space. */
    Work work = {options->jobs, .deadline.cancelled = options->deadline.cancelled,
                 .perform = hunter_perform, .leave = hunter_leave,
                 .context = &(Hunter){options->address, options->deadline.end}};
    g_autoptr(Workers) workers = workers_new(&work);
    g_auto(Progress) progress = progress_start("queries", options->queries, options->deadline);
    Random seeds = {options->seed};
    int64_t started = 0;
    do {
        for (; workers_have_room(workers) && wants_more(&party, started); started++) {
            uint64_t seed = options->replays ? options->seed : random_next(&seeds) & SEED_MASK;
            workers_submit(workers, (int64_t)seed, "", 0, error);
        }
        TaskReport report = {0};
        if (workers_wait(workers, &report))
            collect(&party, &report);
        progress_update(&progress, hunt->queries + hunt->rejected + hunt->unmodelled,
                        "%d kinds of finding", hunt->groups.count);
    } while (workers_busy(workers) || wants_more(&party, started));
    return error->kind == ERROR_NONE;
}

json_t *hunt_to_json(const Hunt *hunt) {
    json_t *findings = json_array();
    LIST_FOREACH (group, hunt->groups)
        json_array_append(findings, group->stored);
    return json_pack("{s:s, s:I, s:I, s:I, s:I, s:o, s:o}", "engine", hunt->engine, "queries",
                     (json_int_t)hunt->queries, "unmodelled", (json_int_t)hunt->unmodelled,
                     "rejected", (json_int_t)hunt->rejected, "databases",
                     (json_int_t)hunt->databases, "findings", findings, "warnings",
                     text_list_to_json(hunt->warnings));
}
