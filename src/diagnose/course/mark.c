#include "diagnose/course/mark.h"

#include "base/json.h"
#include "base/source.h"
#include "diagnose/dataset/scan.h"
#include "sql/syntax/parse.h"

/* Of the time, for the answer's first run. The diagnosis gives its own run more than that. */
static const double RUN_SHARE = 0.25;

static const struct {
    const char *name;
    const char *title;
} KINDS[] = {
    [MARK_RIGHT] = {"right", N_("right")},
    [MARK_LUCKY] = {"lucky", N_("right only on the course's rows")},
    [MARK_WRONG] = {"wrong", N_("wrong")},
    [MARK_INVALID] = {"invalid", N_("does not run")},
    [MARK_MISSING] = {"missing", N_("missing")},
    [MARK_UNDECIDED] = {"undecided", N_("undecided")},
};

/* How the answer's result on the course's rows compares with the reference's. */
typedef enum {
    ROWS_UNKNOWN,
    ROWS_EQUAL,
    ROWS_AS_MANY,
    ROWS_OTHER_COUNT,
    ROWS_PAST_LIMIT, /* of time or memory */
} RowsOutcome;

static Comparison comparison_of(Arena *arena, const MarkRequest *request) {
    const Source *reference = request->exercise->reference;
    const AstStatement *syntax = parse_statement(arena, request->course->dialect, reference,
                                                 source_span(reference), &(Error){0});
    return syntax && syntax->query->order.count == 0 ? COMPARE_BAG : COMPARE_LIST;
}

static RowsOutcome try_on_rows(const MarkRequest *request) {
    if (!data_has_rows(request->data))
        return ROWS_UNKNOWN;
    g_autoptr(Arena) arena = arena_new();
    Run wanted = data_run(request->data, arena, request->exercise->reference->text,
                          (RunLimits){request->deadline, MOST_REFERENCE_ROWS, .writes = true});
    Deadline share =
        deadline_within(request->deadline, deadline_seconds_left(request->deadline) * RUN_SHARE);
    Run got = data_run(request->data, arena, request->answer.sql,
                       (RunLimits){share, wanted.result.rows.count + 1, .writes = true});
    if (got.status == RUN_TIMED_OUT || got.status == RUN_OUT_OF_MEMORY)
        return ROWS_PAST_LIMIT;
    if (wanted.status != RUN_DONE || !run_has_result(&got))
        return ROWS_UNKNOWN;
    if (got.result.is_of_write || wanted.result.is_of_write)
        return result_equal(&got.result, &wanted.result, COMPARE_BAG) ? ROWS_EQUAL : ROWS_UNKNOWN;
    if (got.result.rows.count != wanted.result.rows.count)
        return ROWS_OTHER_COUNT;
    return result_equal(&got.result, &wanted.result, comparison_of(arena, request)) ? ROWS_EQUAL
                                                                                    : ROWS_AS_MANY;
}

static void settle(Marking *mark, MarkKind kind, const char *summary) {
    mark->kind = kind;
    mark->summary = summary;
}

/* A message that quotes the student's text would put each student in a group of their own. */
static void name_mistake(Marking *mark, Finding *finding) {
    bool is_general = !strchr(finding->message, '`') && mark->kind != MARK_INVALID;
    /* With the whole answer to blame, the entry is only a guess. */
    if (is_general && finding->span.end - finding->span.start == mark->answer->length) {
        finding->rule = NULL;
        finding->citation = NULL;
    }
    mark->mistake =
        is_general || !finding->citation ? finding->message : _(finding->citation->title);
    mark->rule = finding->rule;
}

static void judge_error(Marking *mark, const Diagnosis *diagnosis, RowsOutcome rows) {
    bool shown_on_rows = LIST_ANY(finding, mark->findings,
                                  finding->severity == SEVERITY_ERROR &&
                                      finding->evidence.ground == GROUND_USER_DATA);
    if (!diagnosis->runs)
        settle(mark, MARK_INVALID, _("The answer does not run."));
    else if (shown_on_rows || rows == ROWS_OTHER_COUNT)
        settle(mark, MARK_WRONG, _("The result is wrong on the course's rows."));
    else if (rows == ROWS_EQUAL || rows == ROWS_AS_MANY)
        settle(mark, MARK_LUCKY,
               _("The result is right on the course's rows, but wrong on another database."));
    else
        settle(mark, MARK_WRONG, _("The result is wrong on a generated database."));
    name_mistake(mark, &mark->findings.items[0]);
}

static void judge_unsettled(Marking *mark, const MarkRequest *request, RowsOutcome rows) {
    if (rows == ROWS_OTHER_COUNT) {
        settle(mark, MARK_WRONG, _("The result is wrong on the course's rows."));
        mark->mistake = _("The result has too many rows or too few.");
    } else if (rows == ROWS_EQUAL) {
        settle(mark, request->course->accepts_unproved ? MARK_RIGHT : MARK_UNDECIDED,
               _("The result is right on the course's rows, and no counterexample was found, but "
                 "nothing is proved."));
    } else {
        settle(mark, MARK_UNDECIDED, _("The answer could be shown neither right nor wrong."));
    }
}

Marking mark_unread(const StudentAnswer *answer) {
    return answer->obstacle ? (Marking){MARK_UNDECIDED, answer->obstacle}
                            : (Marking){MARK_MISSING, _("No answer was found.")};
}

Marking mark_answer(Arena *arena, const MarkRequest *request) {
    if (request->answer.obstacle || !request->answer.sql)
        return mark_unread(&request->answer);
    if (sql_asks_about_engine(arena, request->answer.sql, data_schema(request->data)->text,
                              request->exercise->reference->text))
        return (Marking){MARK_UNDECIDED,
                         _("The answer asks the engine about itself, so it was not run.")};
    RowsOutcome rows = try_on_rows(request);
    Marking mark = {.answer = source_from_text(arena, request->exercise->id, request->answer.sql)};
    /* What is too slow on the course's rows may still be shown wrong on a few generated ones. */
    DiagnoseRequest asked = {.dialect = request->course->dialect,
                             .schema = data_schema(request->data),
                             .query = mark.answer,
                             .data = rows == ROWS_PAST_LIMIT ? NULL : request->data,
                             .reference = request->exercise->reference,
                             .hints = true,
                             .knowledge = request->knowledge,
                             .deadline = request->deadline,
                             .seed = request->seed,
                             .lenient = request->exercise->lenient,
                             .throwaways = data_throwaways(request->data)};
    Diagnosis diagnosis = {0};
    /* The error stays unsaid, since it may quote the reference. */
    if (!diagnose_run(arena, &asked, &diagnosis, &(Error){0}))
        return (Marking){MARK_UNDECIDED,
                         _("The answer is beyond the limits of what can be checked.")};
    mark.findings = diagnosis.findings;
    LIST_REMOVE_IF(finding, &mark.findings, finding->severity == SEVERITY_HINT);
    bool has_error = LIST_ANY(finding, mark.findings, finding->severity == SEVERITY_ERROR);
    /* It ran a moment ago or never ended, so what stopped it now is a limit and not a fault. */
    bool was_stopped = !diagnosis.runs && rows != ROWS_UNKNOWN;
    if (has_error && !was_stopped) {
        judge_error(&mark, &diagnosis, rows);
    } else if (rows == ROWS_PAST_LIMIT) {
        mark = (Marking){MARK_UNDECIDED,
                         _("The answer ran out of time or memory on the course's rows.")};
    } else if (diagnosis.runs && diagnosis.met) {
        settle(&mark, MARK_RIGHT, arena_printf(arena, _("Verified against %s."), diagnosis.met));
    } else {
        mark.findings.count *= !was_stopped;
        judge_unsettled(&mark, request, rows);
    }
    if (mark.kind == MARK_RIGHT || mark.kind == MARK_UNDECIDED)
        mark.limits = diagnosis.limits;
    return mark;
}

double mark_points(const Course *course, const Exercise *exercise, MarkKind kind) {
    return exercise->points * (kind == MARK_RIGHT   ? 1
                               : kind == MARK_LUCKY ? course->lucky_share
                                                    : 0);
}

const char *mark_name(MarkKind kind) {
    return KINDS[kind].name;
}

const char *mark_title(MarkKind kind) {
    return _(KINDS[kind].title);
}

json_t *mark_to_json(const Marking *mark) {
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "mark", mark_name(mark->kind), "summary",
                     text_to_json(mark->summary), "mistake", text_to_json(mark->mistake), "rule",
                     text_to_json(mark->rule), "findings", findings_to_json(mark->findings),
                     "limits", text_list_to_json(mark->limits));
}
