/*
 * Each pair takes a place in a queue as it is read. Its answer comes from the reader (a bad line),
 * from the journal or from a worker, and the pair leaves the queue once all before it have left.
 */
#include "reason/batch/batch.h"

#include "base/json.h"
#include "base/progress.h"
#include "reason/batch/journal.h"
#include "reason/batch/report.h"

/* How far reading may run ahead of a slow pair, which bounds the memory. */
enum { QUEUE_LENGTH = 1 << 16 };

typedef struct {
    json_t *id;
    int64_t line;
    char *digest; /* of its question; NULL with no journal */
    char *answer; /* NULL while it is open */
} Place;

typedef struct {
    const BatchOptions *options;
    BatchSummary *summary;
    Error *error;
    Arena *scratch;
    const Dialect *usual_dialect;
    const char *engine_version;

    Pairs *pairs;
    Journal *journal;
    PairWorker pair_worker;
    Workers *workers;
    Report report;
    Progress progress;

    Place *queue; /* a ring, from pair number `written` up to `taken` */
    int64_t written;
    int64_t taken;
    int64_t answered;
    bool input_ended;
} Run;

static Place *place_of(const Run *run, int64_t number) {
    return &run->queue[number % QUEUE_LENGTH];
}

static void place_clear(Place *place) {
    json_decref(place->id);
    g_free(place->digest);
    g_free(place->answer);
    *place = (Place){0};
}

static void run_clear(Run *run) {
    progress_clear(&run->progress);
    workers_free(run->workers);
    while (run->written < run->taken)
        place_clear(place_of(run, run->written++));
    g_free(run->queue);
    report_close(&run->report);
    journal_close(run->journal);
    pairs_close(run->pairs);
    arena_free(run->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static bool is_cancelled(const Run *run) {
    return deadline_cancelled((Deadline){.cancelled = run->options->cancelled});
}

static bool has_failed(const Run *run) {
    return run->error->kind != ERROR_NONE;
}

/* Before the work: what would spoil every pair is reported once. */

static bool adopt_engine(Run *run, Arena *arena, const Engine *engine) {
    run->usual_dialect = engine_dialect(engine);
    run->engine_version = arena_strdup(arena, engine_version(engine));
    const Dialect *wanted = run->options->input.dialect;
    if (!wanted || dialect_get(wanted->id) == run->usual_dialect)
        return true;
    error_set(run->error, ERROR_INPUT, "%s does not speak the dialect %s", run->engine_version,
              wanted->name);
    return error_hint(run->error, "give --dialect %s", run->usual_dialect->name);
}

/* The engine is closed again, since its thread must not be there when the workers are forked. */
static bool probe(Run *run, Arena *arena) {
    const PairSettings *settings = &run->options->settings;
    const PairInput *input = &run->options->input;
    Deadline deadline = deadline_after(CONNECTING_SECONDS, run->options->cancelled);
    g_autoptr(Engine) engine =
        settings->engine_address
            ? throwaways_open_address(settings->throwaways, settings->engine_address, deadline,
                                      run->error)
            : NULL;
    if (settings->engine_address && (!engine || !adopt_engine(run, arena, engine)))
        return false;
    if (!input->reference)
        return true;
    Setup setup = {
        {{input->dialect ?: run->usual_dialect, input->schema, input->reference, engine}},
        {.cancelled = run->options->cancelled},
        .takes_writes = true,
        .throwaways = settings->throwaways};
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, run->error);
    return workspace != NULL;
}

/* The engine is known by its version, since its address may hold a password. */
static json_t *settings_to_json(const Run *run) {
    const PairSettings *settings = &run->options->settings;
    const PairInput *input = &run->options->input;
    return json_pack("{s:b, s:s?, s:s?, s:i, s:s, s:f, s:I, s:o}", "--lenient", settings->lenient,
                     "--dialect", input->dialect ? input->dialect->name : NULL, "--engine",
                     run->engine_version, "--rows", settings->diff.rows, "--compare",
                     comparison_name(settings->diff.comparison), "--timeout",
                     MIN(settings->timeout, G_MAXINT), "--seed", (json_int_t)settings->seed,
                     "--shard", json_sprintf("%d/%d", input->shard.index, input->shard.count));
}

static bool open_journal(Run *run, Arena *arena) {
    if (!report_is_file(run->options->output_path))
        return true;
    run->summary->journal = arena_printf(arena, "%s.journal", run->options->output_path);
    json_auto_t *settings = settings_to_json(run);
    run->journal = journal_open(run->summary->journal, settings, run->error);
    return run->journal != NULL;
}

static bool prepare(Run *run, Arena *arena) {
    const BatchOptions *options = run->options;
    run->pairs = pairs_open(&options->input, run->error);
    if (!run->pairs || !probe(run, arena) || !open_journal(run, arena) ||
        !report_open(&run->report, run->error))
        return false;
    solver_preload();
    Work work = pair_worker_work(&run->pair_worker, options->jobs, options->cancelled);
    run->workers = workers_new(&work);
    run->progress = progress_start("pairs", 0, (Deadline){0});
    if (run->progress.enabled)
        run->progress.total = pairs_count(&options->input);
    return true;
}

/* The work */

static void ask(Run *run, const Pair *pair, int64_t number) {
    Place *place = place_of(run, number);
    g_autoptr(GString) question = pair_worker_question(pair);
    if (run->journal) {
        place->digest =
            g_compute_checksum_for_string(G_CHECKSUM_SHA256, question->str, (gssize)question->len);
        place->answer = journal_find(run->journal, place->digest);
    }
    if (place->answer)
        run->progress.skipped = ++run->summary->resumed;
    else
        workers_submit(run->workers, number, question->str, question->len, run->error);
}

/* False if no pair can be taken now. */
static bool take_pair(Run *run) {
    if (run->input_ended || is_cancelled(run) || !workers_have_room(run->workers) ||
        run->taken - run->written == QUEUE_LENGTH)
        return false;
    Pair pair;
    ReadStatus status =
        pairs_read(run->pairs, !workers_busy(run->workers), run->scratch, &pair, run->error);
    run->input_ended = status == READ_END;
    if (status != READ_DONE)
        return false;
    Place *place = place_of(run, run->taken);
    *place = (Place){pair.id, pair.line};
    if (!pair.dialect)
        pair.dialect = run->usual_dialect;
    if (pair.problem.kind != ERROR_NONE)
        place->answer = pair_worker_error(&pair.problem);
    else
        ask(run, &pair, run->taken);
    run->taken++;
    run->answered += place->answer != NULL;
    return true;
}

/* A lost connection or a killed worker says nothing about the pair. */
static bool deserves_retry(const char *answer) {
    json_auto_t *json = json_loads(answer, JSON_ALLOW_NUL, NULL);
    return strcmp(member_text_or_empty(json_object_get(json, "error"), "kind"), "system") == 0;
}

static void collect(Run *run) {
    TaskReport task;
    if (!workers_wait(run->workers, &task) || (task.fate != TASK_DONE && is_cancelled(run)))
        return;
    Place *place = place_of(run, task.number);
    place->answer = pair_worker_answer(&task);
    run->answered += place->answer != NULL;
    if (!place->answer || !run->journal)
        return;
    if (deserves_retry(place->answer))
        run->summary->retries++;
    else
        journal_add(run->journal, place->digest, place->answer, run->error);
}

static void write_ready(Run *run) {
    while (!has_failed(run) && run->written < run->taken && place_of(run, run->written)->answer) {
        Place *place = place_of(run, run->written++);
        json_t *record = json_pack("{s:O, s:o*}", "id", place->id, "line",
                                   place->line > 0 ? json_integer(place->line) : NULL);
        json_object_update_new(record, json_loads(place->answer, JSON_ALLOW_NUL, NULL));
        json_object_set_new(record, "format", json_integer(RECORD_FORMAT));
        if (!run->report.spool)
            progress_clear(&run->progress);
        report_add(&run->report, run->scratch, record, run->error);
        json_decref(record);
        place_clear(place);
        arena_clear(run->scratch);
    }
}

/* After a cancellation, it still gathers the answers that were on their way. */
static void work(Run *run) {
    while (!has_failed(run) &&
           (workers_busy(run->workers) || !(run->input_ended || is_cancelled(run)))) {
        if (!take_pair(run))
            collect(run);
        arena_clear(run->scratch);
        write_ready(run);
        g_autofree char *so_far = counts_format(&run->report.counts);
        progress_update(&run->progress, run->answered, "%s", so_far);
    }
}

static bool finish(Run *run) {
    BatchSummary *summary = run->summary;
    if (!run->input_ended || run->written < run->taken) {
        error_set(run->error, ERROR_SYSTEM, "interrupted after %" G_GINT64_FORMAT " pair%s",
                  run->answered, run->answered == 1 ? "" : "s");
        return error_hint(run->error, run->journal ? "the same command goes on from here"
                                                   : "with --output FILE, a batch can resume");
    }
    if (!report_commit(&run->report, run->error))
        return false;
    summary->counts = run->report.counts;
    summary->outdated = run->journal ? journal_unclaimed(run->journal) : 0;
    if (run->journal && summary->retries == 0)
        journal_retire(run->journal);
    return true;
}

bool batch_run(Arena *arena, const BatchOptions *options, BatchSummary *summary, Error *error) {
    *summary = (BatchSummary){0};
    g_auto(Run) run = {options,
                       summary,
                       error,
                       arena_new(),
                       dialect_get(SQLITE),
                       .pair_worker = {options->settings},
                       .report = {options->format, options->output_path, options->input.shard},
                       .queue = g_new0(Place, QUEUE_LENGTH)};
    if (prepare(&run, arena))
        work(&run);
    return !has_failed(&run) && finish(&run);
}
