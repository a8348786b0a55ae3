#include "diagnose/reference/goal.h"

#include "diagnose/reference/fix_search.h"
#include "diagnose/trace/outline.h"
#include "sql/plan/bind.h"
#include "sql/syntax/parse.h"

enum { CERTAIN = 100, LIKELY = 90 }; /* likelihoods, with a fix and without */

/* Of the time that is left: the rest is for the search for an edit. */
static const double VERIFY_SHARE = 0.6;

/* Reading the goal */

/* SQLite must not see such a query, as it could take all time and memory. */
static bool is_within_limits(const Analysis *analysis, const Source *query, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    Error problem = {0};
    if (bind_source(schema_new(arena, analysis->schema->catalog), query, &problem) ||
        problem.code != ERROR_TOO_COMPLEX)
        return true;
    *error = problem;
    return false;
}

static bool read_reference(GoalTarget *target, Error *error) {
    const Analysis *analysis = target->analysis;
    const Source *reference = target->reference;
    if (!is_within_limits(analysis, reference, error))
        return false;
    Run run = data_prepare(analysis->sandbox, analysis->arena, reference->text);
    if (run.status != RUN_DONE && run.status != RUN_UNSUPPORTED)
        return error_at(error, ERROR_INPUT, reference,
                        (Span){MAX(0, run.offset), MAX(0, run.offset)},
                        "the reference does not run: %s", run.message);
    const AstStatement *syntax = parse_statement(analysis->arena, analysis->dialect, reference,
                                                 source_span(reference), &(Error){0});
    target->comparison = syntax && syntax->query->order.count > 0 ? COMPARE_LIST : COMPARE_BAG;
    Result *wanted = ARENA_NEW(analysis->arena, Result);
    if (analysis->has_rows && target_run(target, analysis->arena, reference->text,
                                         analysis_share(analysis, VERIFY_SHARE / 2), wanted))
        target->wanted = wanted;
    return true;
}

static bool read_expected(GoalTarget *target, const Source *csv, TextList *notes, Error *error) {
    const Analysis *analysis = target->analysis;
    if (!data_has_rows(analysis->sandbox)) {
        error_set(error, ERROR_INPUT, "the expected rows in %s need the data that they come from",
                  csv->name);
        return error_hint(error, "give that data too");
    }
    const Result *sample = target->wanted ? target->wanted : analysis->result;
    Result *expected = ARENA_NEW(analysis->arena, Result);
    if (!expected_read(analysis->arena, csv, sample ? sample : &(Result){0}, expected, notes,
                       error))
        return false;
    if (!target->reference) {
        target->wanted = expected;
        target->untyped = true;
    } else if (target->wanted) {
        Result right = result_copy(analysis->arena, target->wanted);
        expected_loosen(analysis->arena, &right);
        if (!result_equal(&right, expected, COMPARE_BAG))
            return error_set(error, ERROR_INPUT,
                             "the reference does not return the rows in %s, so the goal is unclear",
                             csv->name);
    }
    return true;
}

/* Evidence */

static Result only_in(Arena *arena, const Result *result, const Result *other) {
    const bool *unmatched = result_unmatched(arena, result, other, COMPARE_BAG);
    Result rows = {result->width, result->names};
    for (int i = 0; i < result->rows.count; i++)
        if (unmatched[i])
            LIST_PUSH(arena, &rows.rows, result->rows.items[i]);
    return rows;
}

static const char *difference(Arena *arena, const GoalCheck *missed, int missing, int extra) {
    if (result_fails(&missed->got))
        return arena_printf(arena, "is an error: %s", missed->got.failure.message);
    if (result_fails(&missed->wanted))
        return arena_printf(arena, "is no error, but the reference's is: %s",
                            missed->wanted.failure.message);
    if (missed->got.width != missed->wanted.width)
        return arena_printf(arena, "has %s where the goal has %d",
                            counted(arena, missed->got.width, "column"), missed->wanted.width);
    if (missing + extra == 0)
        return "has the right rows in the wrong order";
    const char *lacks = arena_printf(arena, "lacks %s", counted(arena, missing, "row"));
    const char *has =
        arena_printf(arena, "has %s that the goal does not", counted(arena, extra, "row"));
    return missing && extra ? arena_printf(arena, "%s, and %s", lacks, has) : missing ? lacks : has;
}

/* The names of the reference's columns are pieces of its text. */
static Result without_names(Arena *arena, Result wanted) {
    wanted.names = ARENA_ARRAY(arena, const char *, wanted.width);
    for (int i = 0; i < wanted.width; i++)
        wanted.names[i] = arena_printf(arena, "column %d", i + 1);
    return wanted;
}

static const char *preamble(Arena *arena, const GoalTarget *target, const GoalCheck *missed) {
    /* The cause may quote the reference. */
    if (missed->only_when)
        return arena_printf(arena, "The query is wrong only when %s. ",
                            target->hints ? "a value is extreme, or an error is raised"
                                          : missed->only_when);
    return missed->by_luck ? "On your data the query is right only by luck. " : "";
}

static const char *place_of(Arena *arena, const GoalCheck *missed) {
    const char *settings =
        missed->on_data ? NULL : example_describe_settings(arena, &missed->witness);
    if (settings)
        return arena_printf(arena, "this generated database, under %s,", settings);
    return missed->on_data ? "your data" : "this generated database";
}

static Evidence evidence_of(const GoalTarget *target, const GoalCheck *missed) {
    Arena *arena = target->analysis->arena;
    const Result *got = &missed->got;
    Result wanted =
        target->hints && target->reference ? without_names(arena, missed->wanted) : missed->wanted;
    Result missing = only_in(arena, &wanted, got);
    Result extra = only_in(arena, got, &wanted);
    Comparison comparison = missing.rows.count + extra.rows.count > 0 ? COMPARE_BAG : COMPARE_LIST;
    Evidence evidence = {
        .ground = missed->on_data ? GROUND_USER_DATA : GROUND_GENERATED,
        .summary = arena_printf(
            arena, "%sOn %s %s %s.", preamble(arena, target, missed), place_of(arena, missed),
            missed->by_choice ? "the engine may return a result that" : "the result",
            difference(arena, missed, missing.rows.count, extra.rows.count)),
        .before =
            excerpt_of(arena, missed->by_choice ? "Your query may return" : "Your query returns",
                       got, &wanted, comparison),
        .after = excerpt_of(arena, "The goal is", &wanted, got, comparison)};
    if (!missed->on_data) {
        evidence.tables = excerpts_of_database(arena, &missed->witness.database);
        evidence.inserts = missed->witness.inserts;
        return evidence;
    }
    if (got->width == wanted.width && missing.rows.count > 0)
        LIST_PUSH(arena, &evidence.more,
                  excerpt_of(arena, "Missing rows", &missing, NULL, COMPARE_BAG));
    if (got->width == wanted.width && extra.rows.count > 0)
        LIST_PUSH(arena, &evidence.more,
                  excerpt_of(arena, "Extra rows", &extra, NULL, COMPARE_BAG));
    return evidence;
}

/* Findings */

/* With no edit to point at a place, the results alone must. */
static Finding *report_unplaced(Analysis *analysis, const GoalCheck *missed) {
    Finding finding = {fault_rule(FAULT_CONDITION, "WHERE"), .span = source_span(analysis->source),
                       .message = "The query does not return what the goal asks for."};
    const AstQuery *query = analysis->syntax ? analysis->syntax->query : NULL;
    finding.span = query ? query->span : finding.span;
    if (missed->got.width != missed->wanted.width) {
        finding.rule = fault_rule(FAULT_COLUMNS, "SELECT");
        finding.message = fault_message(analysis->arena, FAULT_COLUMNS, "SELECT");
        finding.span =
            query ? outline_of(analysis->tokens, query).clauses[CLAUSE_SELECT] : finding.span;
    }
    return analysis_report(analysis, finding);
}

static Finding *report_step(Analysis *analysis, const FixStep *step) {
    if (step->finding >= 0)
        return &analysis->findings.items[step->finding];
    return analysis_report(
        analysis, (Finding){fault_rule(step->fault, step->clause), .span = step->span,
                            .message = fault_message(analysis->arena, step->fault, step->clause),
                            .cause = fault_cause(step->fault), .remedy = step->remedy});
}

static TextList limits_of(Arena *arena, const GoalFix *found, bool hints) {
    TextList limits = {0};
    if (!found->fix) {
        LIST_PUSH(arena, &limits,
                  found->steps.count > 0 ? "No small edit was found that meets the goal. A change "
                                           "here comes nearest, so the place is a guess."
                                         : "No small edit was found that meets the goal, so the "
                                           "place of the fault is not known.");
        return limits;
    }
    const char *edit = hints ? "An edit" : "The fix";
    if (found->steps.count > 1)
        LIST_PUSH(arena, &limits,
                  arena_printf(arena, "%s meets the goal only with the %d changes together.", edit,
                               found->steps.count));
    if (found->check.against)
        LIST_PUSH(arena, &limits,
                  arena_printf(arena, "%s was verified against %s.", hints ? "An edit here" : edit,
                               found->check.against));
    if (!hints)
        LIST_APPEND(arena, &limits, found->check.limits);
    return limits;
}

/* A hint asks what was meant. The edit has answered that, and other fixes lead away from it. */
static void drop_hints(FindingList *findings) {
    int kept = 0;
    LIST_FOREACH (finding, *findings)
        if (finding->severity != SEVERITY_HINT)
            findings->items[kept++] = *finding;
    findings->count = kept;
}

static void report(Analysis *analysis, const GoalTarget *target, const GoalCheck *missed) {
    GoalFix found = fix_search(target, missed);
    bool placed = found.fix || (found.steps.count > 0 && missed->got.width == missed->wanted.width);
    found.steps.count *= placed;
    for (int i = 0; i < MAX(1, found.steps.count); i++) {
        Finding *finding = placed ? report_step(analysis, &found.steps.items[i])
                                  : report_unplaced(analysis, missed);
        finding->severity = SEVERITY_ERROR;
        finding->likelihood = (found.fix ? CERTAIN : LIKELY) - i;
        finding->evidence = i == 0 ? evidence_of(target, missed) : (Evidence){0};
        finding->limits =
            i == 0 ? limits_of(analysis->arena, &found, target->hints) : (TextList){0};
        finding->fix = target->hints ? NULL : found.fix;
        finding->remedy = finding->fix ? finding->remedy : NULL;
    }
    if (found.fix)
        drop_hints(&analysis->findings);
}

bool goal_check(Analysis *analysis, const Goal *goal, GoalAnswer *answer, Error *error) {
    GoalTarget target = {analysis, goal->reference, COMPARE_BAG, goal->hints};
    *answer = (GoalAnswer){GOAL_UNDECIDED};
    if ((goal->reference && !read_reference(&target, error)) ||
        (goal->expected && !read_expected(&target, goal->expected, &answer->limits, error)))
        return false;
    if (!analysis->runs) {
        LIST_PUSH(analysis->arena, &answer->limits,
                  "The goal was not checked, since the query does not run.");
        return true;
    }
    GoalCheck check =
        verify_query(&target, analysis->source->text, analysis_share(analysis, VERIFY_SHARE));
    answer->verdict = check.verdict;
    answer->against = check.against;
    LIST_APPEND(analysis->arena, &answer->limits, check.limits);
    if (check.verdict == GOAL_MISSED)
        report(analysis, &target, &check);
    return true;
}
