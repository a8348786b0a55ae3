/* Whether a repair changes anything: on the user's rows, on random ones, or on any at all. */
#include "base/language.h"
#include "base/source.h"
#include "diagnose/findings/analysis.h"
#include "diagnose/findings/changes.h"
#include "sql/evaluator/script.h"

/* Tried in one search. Fewer while the user types, and where an engine has to load each. */
enum { QUICK_DATABASES = 300, USUAL_DATABASES = 1500, UNMODELLED_DATABASES = 300 };

/* For one search: in a job with a time limit, and in one without. */
static const double USUAL_SECONDS = 1;
static const double PATIENT_SECONDS = 20;

static Excerpt excerpt_of_table(Arena *arena, const Database *database, const Table *table) {
    Result result = database_shown(arena, database, table);
    return (Excerpt){arena_strdup(arena, table->name), result_copy(arena, &result)};
}

static bool is_read(const Table *table) {
    return LIST_ANY(column, table->columns, column->queried);
}

ExcerptList excerpts_of_database(Arena *arena, const Database *database) {
    ExcerptList excerpts = {0};
    TableList tables = schema_parents_first(arena, database->schema);
    LIST_FOREACH (table, tables)
        if (database_rows(database, *table).count > 0 || is_read(*table))
            LIST_PUSH(arena, &excerpts, excerpt_of_table(arena, database, *table));
    if (database->schema->parameters)
        LIST_PUSH(arena, &excerpts,
                  excerpt_of_table(arena, database, database->schema->parameters));
    return excerpts;
}

static const char *rows_in_words(Arena *arena, int64_t count) {
    return count == 0 ? _("no rows") : count_of(arena, count, "%s row", "%s rows");
}

/* What follows "On your data". */
static const char *describe_difference(const Analysis *analysis, const Result *before,
                                       const Result *after) {
    Arena *arena = analysis->arena;
    if (before->is_of_write || after->is_of_write) {
        const char *ours = changes_describe(arena, analysis->schema->catalog, before);
        const char *theirs = changes_describe(arena, analysis->schema->catalog, after);
        return strcmp(ours, theirs) == 0
                   ? _("the statement and the fix leave different rows")
                   : arena_printf(arena, _("the statement %s, and the fix %s"), ours, theirs);
    }
    if (before->width != after->width)
        return arena_printf(arena, _("the query returns %s, and the fix %d"),
                            count_of(arena, before->width, "%s column", "%s columns"),
                            after->width);
    if (before->rows.count != after->rows.count)
        return arena_printf(arena, _("the query returns %s, and the fix %s"),
                            rows_in_words(arena, before->rows.count),
                            rows_in_words(arena, after->rows.count));
    return result_equal(before, after, COMPARE_BAG)
               ? _("the query and the fix return their rows in different orders")
               : _("the query and the fix return different rows");
}

void analysis_show_writes(const Analysis *analysis, const char *const titles[2],
                          const Result *before, const Result *after, Evidence *evidence) {
    const Result *outcomes[] = {before, after};
    Excerpt *firsts[] = {&evidence->before, &evidence->after};
    for (int i = 0; i < 2; i++) {
        ExcerptList tables = changes_excerpts(analysis->arena, analysis->schema->catalog, titles[i],
                                              outcomes[i], EXCERPT_ROWS);
        *firsts[i] = tables.count > 0 ? tables.items[0] : (Excerpt){0};
        for (int k = 1; k < tables.count; k++)
            LIST_PUSH(analysis->arena, &evidence->more, tables.items[k]);
    }
}

/* `example` is NULL for the user's rows. */
static Evidence evidence_of(const Analysis *analysis, const Example *example, const Result *before,
                            const Result *after, Comparison comparison) {
    Arena *arena = analysis->arena;
    const char *how = describe_difference(analysis, before, after);
    const char *settings = example ? example_describe_settings(arena, example) : NULL;
    Evidence evidence = {
        example ? GROUND_GENERATED : GROUND_USER_DATA,
        settings
            ? arena_printf(arena, _("On this generated database, under %s, %s."), settings, how)
        : example ? arena_printf(arena, _("On this generated database %s."), how)
                  : arena_printf(arena, _("On your data %s."), how)};
    if (before->changes.count + after->changes.count > 0) {
        const char *const titles[] = {_("In `%s` your statement changes"),
                                      _("In `%s` the fix changes")};
        analysis_show_writes(analysis, titles, before, after, &evidence);
    } else {
        evidence.before = excerpt_of(arena, _("Your query returns"), before, after, comparison);
        evidence.after = excerpt_of(arena, _("The fix returns"), after, before, comparison);
    }
    return evidence;
}

/* Some rows of `one` that `other` lacks, found by the engine. False if it cannot tell. */
static bool find_rows_only_in(const Analysis *analysis, const char *one, const char *other,
                              bool only_first_rows, const char *title, Excerpt *excerpt) {
    Arena *arena = analysis->arena;
    one = analysis_strip(analysis, one);
    if (only_first_rows)
        one = arena_printf(arena, "SELECT * FROM (%s) AS whole LIMIT %d", one, ANALYSIS_ROWS);
    const char *question =
        arena_printf(arena, "SELECT * FROM (%s) AS one EXCEPT SELECT * FROM (%s) AS other LIMIT %d",
                     one, analysis_strip(analysis, other), EXCERPT_ROWS);
    Result rows = {0};
    bool answered = analysis_ask(analysis, question, &rows);
    if (answered && rows.rows.count > 0)
        *excerpt = (Excerpt){title, rows};
    return answered;
}

/* For results too long to fetch. Their first rows go first, as that needs no large sort. */
static bool differ_in_bulk(const Analysis *analysis, const char *sql, const char *other,
                           Evidence *evidence, bool *unfinished) {
    Arena *arena = analysis->arena;
    int64_t before = analysis_count(analysis, sql);
    int64_t after = analysis_count(analysis, other);
    *unfinished = before < 0 || after < 0;
    bool differ = false;
    for (int pass = 0; pass < 2 && !differ && !*unfinished; pass++) {
        *unfinished =
            !find_rows_only_in(analysis, sql, other, pass == 0,
                               _("Some rows that only your query returns"), &evidence->before) ||
            !find_rows_only_in(analysis, other, sql, pass == 0,
                               _("Some rows that only the fix returns"), &evidence->after);
        differ = before != after || evidence->before.title || evidence->after.title;
    }
    evidence->ground = GROUND_USER_DATA;
    evidence->before.total = after == 0 ? before : 0;
    evidence->summary = arena_printf(
        arena,
        before == after
            ? _("On your data the query returns %s, and the fix %s that are not all the same.")
            : _("On your data the query returns %s, and the fix %s."),
        rows_in_words(arena, before), rows_in_words(arena, after));
    return differ;
}

static void note(const Analysis *analysis, Contrast *contrast, const char *sentence) {
    LIST_PUSH(analysis->arena, &contrast->limits, sentence);
}

static bool agree_on_data(const Analysis *analysis, Arena *scratch, const char *sql,
                          const Result *before, const Result *after, Comparison comparison) {
    if (result_equal(before, after, comparison))
        return true;
    Run again = analysis_run(analysis, scratch, sql);
    return again.status == RUN_DONE && outcomes_agree(before, &again.result, after, comparison);
}

static void contrast_on_data(const Analysis *analysis, const char *other,
                             const ContrastOptions *options, Contrast *contrast) {
    Arena *arena = analysis->arena;
    g_autoptr(Arena) scratch = arena_new();
    Run after = analysis_run(analysis, scratch, other);
    if (after.status >= RUN_REJECTED && after.status <= RUN_FORBIDDEN)
        contrast->kind = CONTRAST_FAILS;
    Run before = {analysis->result ? (analysis->cut_short ? RUN_CUT_SHORT : RUN_DONE) : RUN_FAILED};
    if (options->sql)
        before = analysis_run(analysis, scratch, options->sql);
    else if (analysis->result)
        before.result = *analysis->result;
    if (!run_has_result(&before) || !run_has_result(&after)) {
        contrast->unfinished = after.status >= RUN_TIMED_OUT && after.status <= RUN_OUT_OF_MEMORY;
        note(analysis, contrast, _("The query and the fix could not be compared on your data."));
        return;
    }

    bool whole = before.status == RUN_DONE && after.status == RUN_DONE;
    const char *sql = options->sql ? options->sql : analysis->source->text;
    Evidence evidence = {0};
    if (whole ? agree_on_data(analysis, scratch, sql, &before.result, &after.result,
                              options->comparison)
              : !differ_in_bulk(analysis, sql, other, &evidence, &contrast->unfinished)) {
        note(analysis, contrast,
             whole ? _("On your present data the query and the fix return the same rows.")
                   : _("Your data showed no difference, but the results are too long to compare in "
                       "full."));
        return;
    }
    contrast->kind = CONTRAST_DIFFERS;
    contrast->evidence =
        whole ? evidence_of(analysis, NULL, &before.result, &after.result, options->comparison)
              : evidence;
    note(analysis, contrast,
         arena_printf(arena, _("The fix ran on your data (%s)."), after.engine));
}

static void adopt_diff(const Analysis *analysis, const Diff *diff, Contrast *contrast) {
    static const ContrastKind KINDS[] = {[VERDICT_SAME] = CONTRAST_SAME,
                                         [VERDICT_DIFFER] = CONTRAST_DIFFERS,
                                         [VERDICT_OPEN] = CONTRAST_OPEN,
                                         [VERDICT_UNKNOWN] = CONTRAST_UNKNOWN};
    Arena *arena = analysis->arena;
    contrast->kind = KINDS[diff->verdict];
    contrast->extent = diff_describe_extent(arena, diff);
    if (diff->verdict == VERDICT_UNKNOWN) {
        note(analysis, contrast, arena_printf(arena, _("Nothing is proved: %s."), diff->reason));
        return;
    }
    if (diff->verdict == VERDICT_SAME) {
        note(analysis, contrast, arena_printf(arena, _("The proof covers %s."), contrast->extent));
        LIST_FOREACH (assumption, diff->assumptions)
            note(analysis, contrast, arena_printf(arena, _("It assumes: %s."), *assumption));
        return;
    }
    Evidence *evidence = &contrast->evidence;
    *evidence = evidence_of(analysis, &diff->example, &diff->results[0], &diff->results[1],
                            diff->comparison);
    evidence->tables = excerpts_of_database(arena, &diff->example.database);
    evidence->inserts = arena_strdup(arena, diff->example.inserts);
    if (diff->verdict == VERDICT_OPEN)
        evidence->summary = _("On this generated database SQL leaves the result to the engine.");
    if (diff->verdict == VERDICT_OPEN && !diff->results[0].is_of_write) {
        evidence->before.title = _("Your query may return");
        evidence->after.title = _("The fix may return");
    }
    note(analysis, contrast,
         arena_printf(arena, _("The fix ran on a generated database that obeys the schema (%s)."),
                      diff->replayed_on ? diff->replayed_on : _("reference evaluator")));
}

static void contrast_by_search(const Analysis *analysis, const char *other,
                               const ContrastOptions *options, Contrast *contrast) {
    g_autoptr(Arena) arena = arena_new();
    const AnalysisSetup *given = &analysis->setup;
    const Source *before = options->sql
                               ? source_from_text(arena, analysis->source->name, options->sql)
                               : analysis->source;
    double seconds = given->deadline.end ? USUAL_SECONDS : PATIENT_SECONDS;
    const Source *after = source_from_text(arena, "the fix", other);
    Reliance reliance = analysis_reliance(analysis, arena, before, after);
    Setup setup = {
        {{analysis->dialect, reliance.for_search, before, .catalog = given->catalog},
         {.query = after}},
        deadline_within(given->deadline, options->seconds > 0 ? options->seconds : seconds),
        given->seed,
        .lenient = true, /* a fix must mend more than the extremes */
        .takes_writes = true,
        .throwaways = given->quick ? NULL : given->throwaways};
    Error error = {0};
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, &error);
    DiffOptions how = {.comparison = options->comparison, .model = 1};
    if (workspace && !workspace->modelled)
        how.databases = UNMODELLED_DATABASES;
    else if (given->quick || options->effort < EFFORT_PROOF)
        how.databases = given->quick ? QUICK_DATABASES : USUAL_DATABASES;
    Diff diff = {0};
    if (workspace && reliance_diff(&reliance, &setup, workspace, &how, &diff, &error))
        adopt_diff(analysis, &diff, contrast);
    else
        note(
            analysis, contrast,
            arena_printf(analysis->arena, _("No database could be generated: %s."), error.message));
    contrast->unfinished |= error.kind == ERROR_UNMODELLED || error.kind == ERROR_SYSTEM;
}

Contrast analysis_contrast(const Analysis *analysis, const char *other, ContrastOptions options) {
    Contrast contrast = {CONTRAST_UNKNOWN};
    if (analysis->has_rows && !options.skip_data)
        contrast_on_data(analysis, other, &options, &contrast);
    else if (!analysis_runs(analysis, other, NULL))
        contrast.kind = CONTRAST_FAILS;
    if (contrast.kind == CONTRAST_UNKNOWN && options.effort > EFFORT_DATA)
        contrast_by_search(analysis, other, &options, &contrast);
    return contrast;
}
