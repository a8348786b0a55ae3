/*
 * The values of a script's rows. The evaluator knows nothing of a session, so before it gets an
 * expression, the clock, the counters and their like are replaced by what they give.
 */
#include "diagnose/dataset/foreign.h"

#include "base/language.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/print.h"

void compute_refuse(Parser *parser, Span span, const char *why) {
    if (parser->error->kind != ERROR_NONE)
        return;
    const char *title = parser->dialect->title;
    parser_fail(parser, ERROR_TOO_COMPLEX, span,
                _("these rows cannot be worked out without %s: %s"), title, why);
    error_hint(parser->error, _("write plain values, or run the script on %s and give its dump"),
               title);
}

/* Each of these has passed its phrase, and gives the SQL that stands for the call. */

static const char *read_clock(Session *session, Parser *parser) {
    if (parser_sees(parser, "("))
        parser_skip(parser);
    if (parser_sees(parser, "AT TIME ZONE") &&
        g_ascii_strcasecmp(parser_peek(parser, 3)->text, "UTC") == 0)
        parser->next += 4;
    if (!session->now) {
        g_autoptr(GDateTime) now = g_date_time_new_now_utc();
        session->now = arena_take(session->data->arena, g_date_time_format(now, "%F %T"));
    }
    return session->now;
}

static const char *spell_now(Session *session, Parser *parser) {
    return arena_printf(parser->arena, "TIMESTAMP '%s'", read_clock(session, parser));
}

static const char *spell_today(Session *session, Parser *parser) {
    return arena_printf(parser->arena, "DATE '%.10s'", read_clock(session, parser));
}

static const char *spell_time(Session *session, Parser *parser) {
    return arena_printf(parser->arena, "TIME '%s'", strchr(read_clock(session, parser), ' ') + 1);
}

static const char *spell_integer(Parser *parser, int64_t integer) {
    parser_skip(parser);
    return arena_printf(parser->arena, "(%" G_GINT64_FORMAT ")", integer);
}

static Counter *counter_in_brackets(Session *session, Parser *parser) {
    const Token *name = parser_peek(parser, 1);
    if (name->kind != TOKEN_STRING)
        compute_refuse(parser, name->span, _("the sequence is not named plainly"));
    return counter_named(session, name->text);
}

static const char *spell_next(Session *session, Parser *parser) {
    return spell_integer(parser, counter_draw(session, counter_in_brackets(session, parser)));
}

static const char *spell_current(Session *session, Parser *parser) {
    const Counter *counter = counter_in_brackets(session, parser);
    return spell_integer(parser, (int64_t)((uint64_t)counter->next - (uint64_t)counter->step));
}

static const char *spell_last(Session *session, Parser *parser) {
    return spell_integer(parser, session->last_number);
}

/* Any will do, so they are the same in every run. */
static const char *spell_uuid(Session *session, Parser *parser) {
    parser_skip(parser);
    return arena_printf(parser->arena, "'00000000-0000-4000-8000-%012" G_GINT64_FORMAT "'",
                        ++session->uuids);
}

/* In FROM: generate_series '(' first ',' last [',' step] ')' [[AS] alias ['(' column ')']] */
static const char *spell_series(Session *session, Parser *parser) {
    Span span = parser_peek(parser, 0)->span;
    Value bounds[] = {value_null(), value_null(), value_integer(1)};
    for (int i = 0; i < 3 && parser_choose(parser, "(|,") >= 0; i++)
        bounds[i] = compute_value(session, parser);
    parser_expect(parser, ")");
    parser_accept(parser, "AS");
    const char *alias = parser_sees_name(parser) ? parser_take(parser)->text : "generate_series";
    const char *column = parser_sees(parser, "(") ? parse_name_list(parser).items[0].text : alias;
    double count = 0;
    if (!ARRAY_ANY(bound, bounds, 3, bound->kind != VALUE_INTEGER) && bounds[2].integer != 0)
        count =
            (value_to_double(bounds[1]) - value_to_double(bounds[0])) / value_to_double(bounds[2]) +
            1;
    if (count < 1 || count > MOST_EVALUATED_ROWS) {
        compute_refuse(parser, span, _("only a short series of integers is modelled"));
        return "";
    }
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int i = 0; i < (int)count; i++)
        g_string_append_printf(rows, "%s(%" G_GINT64_FORMAT ")", i > 0 ? ", " : "",
                               bounds[0].integer + i * bounds[2].integer);
    return arena_printf(parser->arena, "(VALUES %s) AS %s (%s)", rows->str, alias, column);
}

typedef struct {
    const char *names;
    const char *(*spell)(Session *, Parser *);
    bool needs_brackets;
    bool varies; /* from call to call */
} SessionCall;

static const SessionCall CALLS[] = {
    {"CURRENT_TIMESTAMP|LOCALTIMESTAMP", spell_now},
    {"NOW|SYSDATE|UTC_TIMESTAMP|CLOCK_TIMESTAMP|STATEMENT_TIMESTAMP|TRANSACTION_TIMESTAMP",
     spell_now, true},
    {"CURRENT_DATE", spell_today},
    {"CURDATE|UTC_DATE", spell_today, true},
    {"CURRENT_TIME", spell_time},
    {"CURTIME|UTC_TIME", spell_time, true},
    {"NEXTVAL", spell_next, true, .varies = true},
    {"CURRVAL", spell_current, true},
    {"LASTVAL|LAST_INSERT_ID", spell_last, true},
    {"GEN_RANDOM_UUID|UUID_GENERATE_V4|UUIDV4|UUID", spell_uuid, true, .varies = true},
    {"GENERATE_SERIES", spell_series, true},
};

static const SessionCall *accept_call(Parser *parser) {
    Parser trial = *parser;
    parser_choose(&trial, "PG_CATALOG .|PUBLIC .");
    bool has_brackets = token_is(parser_peek(&trial, 1), "(");
    const SessionCall *found = TABLE_FIND(call, CALLS,
                                          (has_brackets || !call->needs_brackets) &&
                                              parser_choose(&trial, call->names) >= 0);
    parser->next = found ? trial.next : parser->next;
    return found;
}

const char *compute_text(Session *session, Parser *parser, int end, bool for_many_rows) {
    int start = parser_offset(parser);
    EditList edits = {0};
    parser_descend(parser);
    while (!statement_at_end(parser) && parser->next < end) {
        const Token *first = parser_peek(parser, 0);
        const SessionCall *call = accept_call(parser);
        if (!call) {
            parser_take(parser);
            continue;
        }
        if (call->varies && for_many_rows)
            compute_refuse(parser, first->span, _("this gives another value for each row"));
        const char *text = call->spell(session, parser);
        edits_replace(parser->arena, &edits, parser_span_from(parser, first->span.start), text);
    }
    parser_ascend(parser);
    return edits_apply_within(parser->arena, parser->source, parser_span_from(parser, start), edits)
               ?: "";
}

Result compute_query(Session *session, Parser *parser, const char *sql, Span span) {
    if (parser->error->kind != ERROR_NONE)
        return (Result){0};
    Run run = run_on_model(session->data, parser->arena, sql, false);
    if (run.status == RUN_UNSUPPORTED)
        compute_refuse(parser, span, run.message);
    else if (run.status != RUN_DONE)
        parser_fail(parser, ERROR_INPUT, span, "%s", run.message);
    return run.result;
}

/* bytes: [_binary] (0xHEX | x'HEX') | _binary string | b'BITS' */
static bool read_bytes(Parser *parser, Value *value) {
    bool is_binary = parser_accept(parser, "_BINARY");
    bool is_bits = parser_accept(parser, "B");
    const Token *token = parser_take(parser);
    guint64 bits = 0;
    *value = value_null();
    if (token->kind == TOKEN_BLOB ||
        (token->kind == TOKEN_NUMBER && g_str_has_prefix(token->text, "0x")))
        *value = storage_read_hex(parser->arena, token->text + (token->kind == TOKEN_BLOB ? 0 : 2),
                                  *value);
    else if (token->kind == TOKEN_STRING && is_binary)
        *value = value_text(token->text);
    else if (is_bits && g_ascii_string_to_unsigned(token->text, 2, 0, INT64_MAX, &bits, NULL))
        *value = value_integer((int64_t)bits);
    return !value_is_null(*value);
}

/* Nearly every value of a dump is one, and needs no evaluator. */
static bool read_literal(Parser *parser, Value *value) {
    const Dialect *dialect = parser->dialect;
    int first = parser->next;
    if (dialect_has(dialect, HEXADECIMAL_IS_BYTES) && read_bytes(parser, value))
        return true;
    parser->next = first;
    bool minus = parser_accept(parser, "-");
    const Token *token = parser_take(parser);
    if (token->kind == TOKEN_NUMBER) {
        const char *text = minus ? arena_printf(parser->arena, "-%s", token->text) : token->text;
        *value = value_text(text);
        return value_parse_number(text, dialect, value) || !strpbrk(text, "xX");
    }
    bool is_text = token->kind == TOKEN_STRING ||
                   (token->quote == '"' && dialect_has(dialect, DOUBLE_QUOTES_ARE_TEXT));
    bool is_truth = token_is(token, "TRUE") || token_is(token, "FALSE");
    *value = is_text    ? value_text(token->text)
             : is_truth ? value_integer(token_is(token, "TRUE"))
                        : value_null();
    return !minus && (is_text || is_truth || token_is(token, "NULL"));
}

/* The evaluator casts to no type that is only stored, such as jsonb, so the text stays. */
static bool accept_idle_cast(Parser *parser) {
    if (!parser_accept(parser, "::"))
        return true;
    AstType type = parse_type(parser);
    Type target;
    return !type_of_cast(parser->dialect, type.name, type.size, type.scale, &target) ||
           (target.kind == TYPE_TEXT && type.size < 0);
}

Value compute_value(Session *session, Parser *parser) {
    Parser trial = *parser;
    Value value = {0};
    if (read_literal(&trial, &value) && (value_is_number(value) || accept_idle_cast(&trial)) &&
        (statement_at_end(&trial) || parser_sees_any(&trial, ",|)"))) {
        parser->next = trial.next;
        return value;
    }
    trial = *parser;
    statement_seek(&trial, ",|)");
    if (trial.next == parser->next)
        parser_fail_expecting(parser, N_("a value"));
    Span span = parser_span_from(&trial, parser_offset(parser));
    const char *text = compute_text(session, parser, trial.next, false);
    Result result =
        compute_query(session, parser, arena_printf(parser->arena, "SELECT %s", text), span);
    return result.rows.count > 0 ? result.rows.items[0][0] : value_null();
}

const char *compute_prefix(Session *session, const ScriptStatement *statement) {
    Parser parser = statement->parser;
    parser.next = 0;
    const Token *after =
        LIST_FIND(token, parser.tokens, token->span.start >= statement->prefix.end);
    return compute_text(session, &parser, (int)(after - parser.tokens.items), true);
}
