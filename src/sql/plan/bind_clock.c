/* The many names of the clock. Each is one reading of it, converted. */
#include "base/language.h"
#include "base/words.h"
#include "sql/plan/binder.h"

typedef struct {
    const char *names;
    unsigned dialects;
    const char *clock;
    TypeKind kind;
    bool zoned;
    bool takes_places;
} ClockName;

/* PostgreSQL's CURRENT_TIME is a time with a zone, which is not modelled. */
static const ClockName CLOCK_NAMES[] = {
    {"now transaction_timestamp", POSTGRES, "op clock", TYPE_DATETIME, .zoned = true},
    {"current_timestamp", POSTGRES, "op clock", TYPE_DATETIME, .zoned = true, .takes_places = true},
    {"localtimestamp", POSTGRES, "op clock", TYPE_DATETIME, .takes_places = true},
    {"localtime", POSTGRES, "op clock", TYPE_TIME, .takes_places = true},
    {"current_date", POSTGRES | SQLITE, "op clock", TYPE_DATE},
    {"current_timestamp", SQLITE, "op clock", TYPE_DATETIME},
    {"current_time", SQLITE, "op clock", TYPE_TIME},
    {"now current_timestamp localtime localtimestamp", MYSQL, "op session clock", TYPE_DATETIME,
     .takes_places = true},
    {"curdate current_date", MYSQL, "op session clock", TYPE_DATE},
    {"curtime current_time", MYSQL, "op session clock", TYPE_TIME, .takes_places = true},
    {"utc_timestamp", MYSQL, "op clock", TYPE_DATETIME, .takes_places = true},
    {"utc_date", MYSQL, "op clock", TYPE_DATE},
    {"utc_time", MYSQL, "op clock", TYPE_TIME, .takes_places = true},
    {"unix_timestamp", MYSQL, "op clock", TYPE_INTEGER},
};

/* Stored rows met a rule, and a materialized view was filled, when the clock showed another time.
 */
static bool speaks_of_the_past(const Binder *binder) {
    return binder->viewpoint.snapshot || (binder->source == binder->schema->catalog->source &&
                                          !binder->viewpoint.view && !binder->writer);
}

static Expr *read_clock(Binder *binder, const char *clock, int places, Span span) {
    if (speaks_of_the_past(binder))
        return binder_fail(binder, ERROR_UNMODELLED, span, _("the clock is not modelled here"));
    Type type = type_plain(TYPE_DATETIME);
    type.zoned = binder->dialect->typing == TYPING_STRICT;
    type.scale = dialect_has(binder->dialect, SECONDS_HAVE_FIXED_PLACES) ? MAX(places, 0) : -1;
    return make_call(binder, clock, (ExprList){0}, binder_keep_type(binder, type), span);
}

static Expr *seconds_since_1970(Binder *binder, Expr *clock, Span span) {
    ExprList args = list_of(binder, expr_constant(binder->schema, value_text("second")),
                            expr_constant(binder->schema, value_text("1970-01-01 00:00:00")));
    LIST_PUSH(binder->arena, &args, clock);
    return make_call(binder, "timestampdiff", args, NULL, span);
}

static Expr *convert_clock(Binder *binder, Expr *clock, const ClockName *name, int places,
                           Span span) {
    if (name->kind == TYPE_INTEGER)
        return seconds_since_1970(binder, clock, span);
    if (binder->dialect->typing == TYPING_AFFINITY)
        return make_call(binder, type_name(name->kind), list_of(binder, clock, NULL), NULL, span);
    Type type = type_plain(name->kind);
    type.zoned = name->zoned;
    type.scale = name->kind == TYPE_DATE ? -1 : MAX(places, clock->type.scale);
    if (type.kind == TYPE_DATETIME && type.zoned == clock->type.zoned &&
        type.scale == clock->type.scale)
        return clock;
    return make_call(binder, "op cast", list_of(binder, clock, NULL),
                     binder_keep_type(binder, type), span);
}

Expr *bind_clock(Binder *binder, const AstExpr *call) {
    const ClockName *name = TABLE_FIND(each, CLOCK_NAMES,
                                       dialect_has(binder->dialect, each->dialects) &&
                                           word_in(call->name.text, each->names));
    const AstExpr *digit = call->args.count == 1 ? call->args.items[0] : NULL;
    bool has_places = name && name->takes_places && digit && digit->kind == AST_NUMBER &&
                      word_in(digit->text, "0 1 2 3 4 5 6");
    if (!name || (call->args.count > 0 && !has_places) || call->star || call->window)
        return NULL;
    int places = has_places ? *digit->text - '0' : -1;
    Expr *clock = read_clock(binder, name->clock, places, call->span);
    return convert_clock(binder, clock, name, places, call->span);
}

ExprList spell_out_now(Binder *binder, const char *function, ExprList args, Span span) {
    int place = strcmp(function, "strftime") == 0;
    if (binder->dialect->typing != TYPING_AFFINITY ||
        !word_in(function, "date time datetime julianday unixepoch strftime"))
        return args;
    if (args.count == place)
        LIST_PUSH(binder->arena, &args, read_clock(binder, "op clock", -1, span));
    else if (args.items[place]->value.kind == VALUE_TEXT &&
             keyword_in(args.items[place]->value.bytes, "now"))
        args.items[place] = read_clock(binder, "op clock", -1, span);
    return args;
}
