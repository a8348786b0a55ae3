#include "diagnose/trace/tracer.h"

#include "base/json.h"
#include "base/language.h"
#include "base/source.h"
#include "diagnose/dataset/scan.h"
#include "diagnose/dataset/selection.h"
#include "sql/syntax/parse.h"

enum { USUAL_SAMPLE_ROWS = 5 };

static void note_words(Tracer *tracer, TokenList tokens) {
    LIST_FOREACH (token, tokens)
        if (token->kind == TOKEN_WORD || token->kind == TOKEN_QUOTED_NAME)
            LIST_PUSH(tracer->arena, &tracer->words, token->text);
}

static bool read_query(Tracer *tracer, Error *error) {
    /* Of a write, the way by which it finds its rows. */
    const Source *source = tracer->source =
        write_selection(tracer->arena, tracer->dialect, tracer->source) ?: tracer->source;
    Run run = data_prepare(tracer->data, tracer->arena, source->text);
    int at = MAX(0, run.offset);
    if (run.status != RUN_DONE)
        return error_at(error, run.status == RUN_UNSUPPORTED ? ERROR_UNMODELLED : ERROR_INPUT,
                        source, (Span){at, at}, _("the query cannot be traced: %s"), run.message);
    if (sql_writes(tracer->dialect, source->text))
        return error_set(error, ERROR_UNMODELLED, "%s",
                         _("this write reads no rows in a way that can be traced"));
    tracer->names = (TextList){run.result.names, run.result.width};
    tracer->tokens = lex_tolerantly(tracer->arena, tracer->dialect, source, source_span(source));
    tracer->syntax = tracer_parse(tracer, error);
    if (!tracer->syntax)
        return false;
    note_words(tracer, tracer->tokens);
    LIST_FOREACH (expr, tracer->syntax->exprs)
        tracer->has_star = tracer->has_star || (*expr)->kind == AST_STAR;
    const AstQuery *query = tracer->syntax->query;
    tracer->with =
        tracer_text(tracer, (Span){query->span.start,
                                   outline_of(tracer->tokens, query).clauses[CLAUSE_SELECT].start});
    return true;
}

/* People may write it with its WHERE. */
static AstExpr *read_condition(Tracer *tracer, const Source *condition, Error *error) {
    TokenList tokens = {0};
    if (!lex(tracer->arena, tracer->dialect, condition, source_span(condition), &tokens, error))
        return NULL;
    note_words(tracer, tokens);
    Span span = {token_is(tokens.items, "WHERE") ? tokens.items[0].span.end : 0, condition->length};
    return parse_lone_expr(tracer->arena, tracer->dialect, condition, span, error);
}

static int find_step(const Trace *trace, Span span) {
    for (int i = 0; !span_is_empty(span) && i < trace->steps.count; i++)
        if (span_contains(trace->steps.items[i].span, span))
            return i;
    return -1;
}

static bool trace_query(Arena *arena, const TraceSetup *given, bool lists_steps, Trace *trace,
                        Error *error) {
    TraceSetup setup = *given;
    setup.sample_rows = setup.sample_rows > 0 ? setup.sample_rows : USUAL_SAMPLE_ROWS;
    *trace = (Trace){setup.query};
    Tracer tracer = {arena,       &setup,        setup.data, data_dialect(setup.data),
                     setup.query, .trace = trace};
    if (!read_query(&tracer, error))
        return false;
    const Source *condition = setup.why_not
                                  ? source_from_text(arena, flags_or_plain("why-not", "why_not"),
                                                     arena_strdup(arena, setup.why_not))
                                  : NULL;
    AstExpr *syntax = condition ? read_condition(&tracer, condition, error) : NULL;
    if (condition && !syntax)
        return false;
    Wish wish = {condition, syntax};
    g_autoptr(DataSet) generated = NULL;
    if (!data_has_rows(setup.data)) {
        generated = tracer_illustrate(&tracer, syntax ? &wish : NULL, error);
        if (!generated)
            return false;
        tracer.data = generated;
    }
    /* The question comes first, so that slow counts cannot take its time. */
    WhyNot *why_not = syntax ? tracer_why_not(&tracer, &wish, error) : NULL;
    if (syntax && !why_not)
        return false;
    if (lists_steps)
        tracer_list_steps(&tracer);
    if (why_not)
        why_not->step = find_step(trace, why_not->span);
    trace->why_not = why_not;
    return true;
}

bool trace_run(Arena *arena, const TraceSetup *setup, Trace *trace, Error *error) {
    return trace_query(arena, setup, true, trace, error);
}

const WhyNot *trace_why_empty(Arena *arena, const TraceSetup *setup) {
    TraceSetup every_row = *setup;
    every_row.why_not = "1 = 1";
    Trace trace = {0};
    trace_query(arena, &every_row, false, &trace, &(Error){0});
    return trace.why_not && !span_is_empty(trace.why_not->span) ? trace.why_not : NULL;
}

const char *trace_clause_name(TraceClause clause) {
    static const char *const NAMES[] = {
        [TRACE_WITH] = "WITH",         [TRACE_FROM] = "FROM",         [TRACE_JOIN] = "JOIN",
        [TRACE_WHERE] = "WHERE",       [TRACE_GROUP_BY] = "GROUP BY", [TRACE_HAVING] = "HAVING",
        [TRACE_SELECT] = "SELECT",     [TRACE_DISTINCT] = "DISTINCT", [TRACE_SET] = "COMPOUND",
        [TRACE_ORDER_BY] = "ORDER BY", [TRACE_LIMIT] = "LIMIT",
    };
    return NAMES[clause];
}

static json_t *count_to_json(int64_t count) {
    return count < 0 ? json_null() : json_integer(count);
}

static json_t *step_to_json(const TraceStep *step) {
    const FanOut *fan_out = step->fan_out;
    json_t *partners = fan_out
                           ? json_pack("{so so so}", "unmatched", count_to_json(fan_out->unmatched),
                                       "multiplied", count_to_json(fan_out->multiplied),
                                       "most_matches", count_to_json(fan_out->most_matches))
                           : NULL;
    return json_pack("{ss si si ss si so so so* ss*}", "clause", trace_clause_name(step->clause),
                     "start", step->span.start, "end", step->span.end, "text", step->text, "branch",
                     step->branch, "rows", count_to_json(step->rows), "sample",
                     data_result_to_json(&step->sample), "fan_out", partners, "note", step->note);
}

static json_t *why_not_to_json(const WhyNot *why_not) {
    static const char *const VERDICTS[] = {[WHY_NOT_LOST] = "lost",
                                           [WHY_NOT_ABSENT] = "absent",
                                           [WHY_NOT_PRESENT] = "present",
                                           [WHY_NOT_UNKNOWN] = "unknown"};
    return json_pack("{ss ss ss so si si so ss*}", "condition", why_not->condition, "verdict",
                     VERDICTS[why_not->verdict], "message", why_not->message, "step",
                     count_to_json(why_not->step), "start", why_not->span.start, "end",
                     why_not->span.end, "sample", data_result_to_json(&why_not->sample),
                     "repetition", why_not->repetition);
}

json_t *trace_to_json(const Trace *trace) {
    json_t *steps = LIST_TO_JSON(trace->steps, step_to_json);
    return json_pack("{ss? so so*}", "inserts", trace->inserts, "steps", steps, "why_not",
                     trace->why_not ? why_not_to_json(trace->why_not) : NULL);
}
