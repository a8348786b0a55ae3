#include "diagnose/reference/goal.h"

#include "base/language.h"
#include "diagnose/dataset/scan.h"
#include "diagnose/findings/changes.h"
#include "diagnose/reference/fix_search.h"
#include "diagnose/reference/write_fix.h"
#include "diagnose/rules/rules.h"
#include "diagnose/trace/outline.h"
#include "sql/syntax/parse.h"

enum { CERTAIN = 100, LIKELY = 90 }; /* likelihoods, with a fix and without */

/* Of the time that is left: the rest is for the search for an edit. */
static const double VERIFY_SHARE = 0.6;

/* Reading the goal */

static bool read_reference(GoalTarget *target, Error *error) {
    const Analysis *analysis = target->analysis;
    const Source *reference = target->reference;
    if (!reference_is_within_limits(analysis, reference, error))
        return false;
    target->writes = analysis->writes || sql_writes(analysis->dialect, reference->text);
    Run run = data_prepare(analysis->sandbox, analysis->arena, reference->text);
    if (run.status != RUN_DONE && run.status != RUN_UNSUPPORTED)
        return error_at(error, ERROR_INPUT, reference,
                        (Span){MAX(0, run.offset), MAX(0, run.offset)},
                        _("the reference does not run: %s"), run.message);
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
    if (analysis->writes) {
        error_set(error, ERROR_INPUT,
                  _("the expected rows in %s are for a query, but this is a write"), csv->name);
        return error_hint(error, flags_or_plain("give a write that is right with --reference",
                                                _("give a write that is right as the reference")));
    }
    if (!data_has_rows(analysis->sandbox)) {
        error_set(error, ERROR_INPUT,
                  _("the expected rows in %s need the data that they come from"), csv->name);
        return error_hint(error, _("give that data too"));
    }
    const Result *sample = target->wanted ? target->wanted : analysis->result;
    Result *expected = ARENA_NEW(analysis->arena, Result);
    if (!expected_read(analysis->arena, csv, sample ? sample : &(Result){0}, expected, notes,
                       error))
        return false;
    if (!target->reference) {
        target->wanted = expected;
        target->untyped = true;
        target->comparison = expected_comparison(analysis);
    } else if (target->wanted) {
        Result right = result_copy(analysis->arena, target->wanted);
        expected_loosen(analysis->arena, &right);
        if (!result_equal(&right, expected, COMPARE_BAG))
            return error_set(
                error, ERROR_INPUT,
                _("the reference does not return the rows in %s, so the goal is unclear"),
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

/* What is said of a result: it follows "the result", or "a result that". */
static const char *difference(Arena *arena, const GoalCheck *missed, int missing, int extra) {
    if (result_fails(&missed->got))
        return arena_printf(arena, _("is an error: %s"), missed->got.failure.message);
    if (result_fails(&missed->wanted))
        return arena_printf(arena, _("is no error, but the reference's is: %s"),
                            missed->wanted.failure.message);
    if (missed->got.width != missed->wanted.width)
        return arena_printf(arena, _("has %s where the goal has %d"),
                            count_of(arena, missed->got.width, "%s column", "%s columns"),
                            missed->wanted.width);
    if (missing + extra == 0)
        return _("has the right rows in the wrong order");
    const char *lacked = count_of(arena, missing, "%s row", "%s rows");
    const char *spare = count_of(arena, extra, "%s row", "%s rows");
    if (missing && extra)
        return arena_printf(arena, _("lacks %s, and has %s that the goal does not"), lacked, spare);
    return missing ? arena_printf(arena, _("lacks %s"), lacked)
                   : arena_printf(arena, _("has %s that the goal does not"), spare);
}

/* The names of the reference's columns are pieces of its text. */
static Result without_names(Arena *arena, Result wanted) {
    wanted.names = ARENA_ARRAY(arena, const char *, wanted.width);
    for (int i = 0; i < wanted.width; i++)
        wanted.names[i] = arena_printf(arena, _("column %d"), i + 1);
    return wanted;
}

static const char *place_of(Arena *arena, const GoalCheck *missed) {
    const char *settings =
        missed->on_data ? NULL : example_describe_settings(arena, &missed->witness);
    if (settings)
        return arena_printf(arena, _("this generated database, under %s,"), settings);
    return missed->on_data ? _("your data") : _("this generated database");
}

static const char *summary_of(const GoalTarget *target, const GoalCheck *missed, int missing,
                              int extra) {
    Arena *arena = target->analysis->arena;
    TextList sentences = {0};
    /* The cause may quote the reference. */
    if (missed->only_when && target->hints)
        LIST_PUSH(arena, &sentences,
                  _("The query is wrong only when a value is extreme, or an error is raised."));
    else if (missed->only_when)
        LIST_PUSH(arena, &sentences,
                  arena_printf(arena, _("The query is wrong only when %s."), missed->only_when));
    else if (missed->by_luck)
        LIST_PUSH(arena, &sentences, _("On your data the query is right only by luck."));
    LIST_PUSH(arena, &sentences,
              arena_printf(arena,
                           missed->by_choice ? _("On %s the engine may return a result that %s.")
                                             : _("On %s the result %s."),
                           place_of(arena, missed), difference(arena, missed, missing, extra)));
    return sentences_join(arena, sentences);
}

static Evidence evidence_of_writes(const GoalTarget *target, const GoalCheck *missed) {
    const Analysis *analysis = target->analysis;
    Arena *arena = analysis->arena;
    const char *got = changes_describe(arena, analysis->schema->catalog, &missed->got);
    const char *wanted = changes_describe(arena, analysis->schema->catalog, &missed->wanted);
    Evidence evidence = {
        missed->on_data ? GROUND_USER_DATA : GROUND_GENERATED,
        strcmp(got, wanted) == 0
            ? arena_printf(arena, _("On %s the statement leaves other rows than the goal."),
                           place_of(arena, missed))
            : arena_printf(arena, _("On %s the statement %s, where the goal %s."),
                           place_of(arena, missed), got, wanted)};
    const char *const titles[] = {_("In `%s` your statement changes"),
                                  _("In `%s` the goal changes")};
    analysis_show_writes(analysis, titles, &missed->got, &missed->wanted, &evidence);
    if (!missed->on_data) {
        evidence.tables = excerpts_of_database(arena, &missed->witness.database);
        evidence.inserts = missed->witness.inserts;
    }
    return evidence;
}

static Evidence evidence_of(const GoalTarget *target, const GoalCheck *missed) {
    if (missed->got.changes.count + missed->wanted.changes.count > 0)
        return evidence_of_writes(target, missed);
    Arena *arena = target->analysis->arena;
    const Result *got = &missed->got;
    Result wanted =
        target->hints && target->reference ? without_names(arena, missed->wanted) : missed->wanted;
    Result missing = only_in(arena, &wanted, got);
    Result extra = only_in(arena, got, &wanted);
    Comparison comparison = missing.rows.count + extra.rows.count > 0 ? COMPARE_BAG : COMPARE_LIST;
    Evidence evidence = {
        .ground = missed->on_data ? GROUND_USER_DATA : GROUND_GENERATED,
        .summary = summary_of(target, missed, missing.rows.count, extra.rows.count),
        .before = excerpt_of(
            arena, missed->by_choice ? _("Your query may return") : _("Your query returns"), got,
            &wanted, comparison),
        .after = excerpt_of(arena, _("The goal is"), &wanted, got, comparison)};
    if (!missed->on_data) {
        evidence.tables = excerpts_of_database(arena, &missed->witness.database);
        evidence.inserts = missed->witness.inserts;
        return evidence;
    }
    if (got->width == wanted.width && missing.rows.count > 0)
        LIST_PUSH(arena, &evidence.more,
                  excerpt_of(arena, _("Missing rows"), &missing, NULL, COMPARE_BAG));
    if (got->width == wanted.width && extra.rows.count > 0)
        LIST_PUSH(arena, &evidence.more,
                  excerpt_of(arena, _("Extra rows"), &extra, NULL, COMPARE_BAG));
    return evidence;
}

/* Findings */

/* With no edit to point at a place, the results alone must. */
static Finding *report_unplaced(Analysis *analysis, const GoalCheck *missed) {
    Finding finding = {fault_rule(FAULT_CONDITION, "WHERE"), .span = source_span(analysis->source),
                       .message = _("The query does not return what the goal asks for.")};
    const AstQuery *query = analysis->syntax ? analysis->syntax->query : NULL;
    finding.span = query ? query->span : finding.span;
    if (analysis->writes || missed->wanted.is_of_write) {
        finding.message = _("The statement does not change what the goal asks for.");
    } else if (missed->got.width != missed->wanted.width) {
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
                  found->steps.count > 0
                      ? _("No small edit was found that meets the goal. A change "
                          "here comes nearest, so the place is a guess.")
                      : _("No small edit was found that meets the goal, so the "
                          "place of the fault is not known."));
        return limits;
    }
    if (found->steps.count > 1)
        LIST_PUSH(arena, &limits,
                  arena_printf(arena,
                               hints
                                   ? _("An edit meets the goal only with the %d changes together.")
                                   : _("The fix meets the goal only with the %d changes together."),
                               found->steps.count));
    if (found->check.against)
        LIST_PUSH(arena, &limits,
                  arena_printf(arena,
                               hints ? _("An edit here was verified against %s.")
                                     : _("The fix was verified against %s."),
                               found->check.against));
    if (!hints)
        LIST_APPEND(arena, &limits, found->check.limits);
    return limits;
}

/* These are no mistakes, though the fix does without them. */
static void report_idle(Analysis *analysis, FixStepList steps, const char *fix) {
    LIST_FOREACH (step, steps) {
        if (step->fault != FAULT_IDLE)
            continue;
        Finding *finding = report_step(analysis, step);
        finding->severity = SEVERITY_HINT;
        finding->fix = fix;
        finding->remedy = fix ? finding->remedy : NULL;
    }
}

static void report(Analysis *analysis, const GoalTarget *target, const GoalCheck *missed) {
    GoalFix found = target->writes ? write_fix_search(target) : fix_search(target, missed);
    FixStepList all = found.steps;
    LIST_KEEP(analysis->arena, &all);
    LIST_REMOVE_IF(step, &found.steps, step->fault == FAULT_IDLE);
    bool placed =
        found.steps.count > 0 && (found.fix || missed->got.width == missed->wanted.width ||
                                  found.steps.items[0].fault == FAULT_TABLES);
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
    if (!found.fix)
        return;
    /* A hint asks what was meant. The edit has answered that, and other fixes lead away from it. */
    LIST_REMOVE_IF(finding, &analysis->findings, finding->severity == SEVERITY_HINT);
    report_idle(analysis, all, target->hints ? NULL : found.fix);
}

static bool is_shared(const Finding *finding, FindingList others) {
    return finding->severity == SEVERITY_WARNING &&
           LIST_ANY(other, others,
                    other->severity == SEVERITY_WARNING &&
                        g_strcmp0(other->rule, finding->rule) == 0);
}

/* A query that meets a faulty reference may have to share its faults, which are not the user's. */
static void blame_reference(Analysis *analysis, const Source *reference, TextList *limits) {
    if (!LIST_ANY(finding, analysis->findings, finding->severity == SEVERITY_WARNING))
        return;
    g_autoptr(Analysis) theirs = analysis_reopen(analysis, reference->text);
    if (theirs->runs)
        rules_apply(theirs);
    LIST_FOREACH (finding, analysis->findings)
        if (is_shared(finding, theirs->findings))
            LIST_PUSH(
                analysis->arena, limits,
                arena_printf(
                    analysis->arena,
                    _("The reference itself has a fault (%s), which the query only shares: %s"),
                    finding->rule, finding->message));
    LIST_REMOVE_IF(finding, &analysis->findings, is_shared(finding, theirs->findings));
}

bool goal_check(Analysis *analysis, const Goal *goal, GoalAnswer *answer, Error *error) {
    GoalTarget target = {analysis, goal->reference, COMPARE_BAG, goal->hints};
    *answer = (GoalAnswer){GOAL_UNDECIDED};
    if ((goal->reference && !read_reference(&target, error)) ||
        (goal->expected && !read_expected(&target, goal->expected, &answer->limits, error)))
        return false;
    if (!analysis->runs) {
        LIST_PUSH(analysis->arena, &answer->limits,
                  _("The goal was not checked, since the query does not run."));
        return true;
    }
    GoalCheck check =
        verify_query(&target, analysis->source->text, analysis_share(analysis, VERIFY_SHARE));
    answer->verdict = check.verdict;
    answer->against = check.against;
    LIST_APPEND(analysis->arena, &answer->limits, check.limits);
    if (check.verdict == GOAL_MISSED)
        report(analysis, &target, &check);
    else if (goal->reference && check.verdict == GOAL_MET)
        blame_reference(analysis, goal->reference, &answer->limits);
    return true;
}
