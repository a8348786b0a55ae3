/* The calls, casts and subqueries that not every server takes. */
#include "base/language.h"
#include "base/words.h"
#include "sql/syntax/restrict.h"

/* Functions that are modelled although only some servers of their dialect have them. */
static const struct {
    unsigned releases;
    const char *names;
} RARE_FUNCTIONS[] = {
    {ON_POSTGRES | ON_MYSQL_8, "grouping"},
    {ON_POSTGRES_FROM_16 | ON_MYSQL_8, "any_value"},
    {ON_POSTGRES_FROM_14 | ON_MYSQL, "bit_xor"},
    {ON_POSTGRES, "div"},
};

/* What CAST takes in MySQL, and how many numbers in brackets. */
typedef struct {
    const char *names; /* separated by commas */
    unsigned releases;
    int least_sizes;
    int most_sizes;
} CastTarget;

static const CastTarget CAST_TARGETS[] = {
    {"signed,signed int,signed integer,unsigned,unsigned int,unsigned integer,date,double",
     ON_MYSQL, 0, 0},
    {"char,character,nchar,binary,time,datetime", ON_MYSQL, 0, 1},
    {"decimal,dec", ON_MYSQL, 0, 2},
    {"float", ON_MYSQL, 0, 0},
    {"float", ON_MYSQL_8, 1, 1},
    {"double precision,real,year,json,point,linestring,polygon,multipoint,multilinestring,"
     "multipolygon,geometrycollection",
     ON_MYSQL_8, 0, 0},
    {"int,integer,uuid,inet4,inet6,interval", ON_MARIADB, 0, 0},
    {"varchar", ON_MARIADB, 1, 1},
    {"double", ON_MARIADB, 2, 2},
};

static void survey_cast(Survey *survey, const AstExpr *cast) {
    const AstType *type = cast->type;
    const AstExpr *operand = cast->args.items[0];
    bool is_literal = !span_is_empty(cast->keyword) && cast->keyword.start == type->span.start;
    /* MySQL may take a month or a day of 00. */
    if (is_literal && word_in(type->name, "date datetime") && text_is_no_date(operand->text) &&
        !strstr(operand->text, "-00"))
        survey_add(survey, operand->span, ON_NONE, N_("has no such date"), NULL);
    if (!dialect_has(survey->dialect, CASTS_TO_CHAR_ONLY))
        return;
    int sizes = (type->size >= 0) + (type->scale >= 0);
    const CastTarget *target =
        TABLE_FIND(each, CAST_TARGETS,
                   sizes >= each->least_sizes && sizes <= each->most_sizes &&
                       words_have(each->names, ',', strncmp, type->name, strlen(type->name)));
    if (type->scale > type->size)
        survey_add(survey, type->span, ON_NONE, N_("takes no more places than digits"), NULL);
    survey_add(survey, type->span, target ? target->releases : ON_NONE,
               N_("has no cast to this type"),
               N_("there are SIGNED, UNSIGNED, DECIMAL, DOUBLE, CHAR, DATE, DATETIME and TIME"));
}

static bool is_plain_literal(const AstExpr *expr, AstExprKind kind) {
    return !expr->bracketed &&
           (expr->kind == kind || (kind == AST_STRING && expr->name.quote == '"'));
}

/* MySQL's grammar has a rule for each aggregate, where PostgreSQL's has one for all. */
static void survey_modifiers(Survey *survey, const AstExpr *call) {
    const char *name = call->name.text;
    bool concatenates = strcmp(name, "group_concat") == 0;
    if (call->distinct && !word_in(name, "count sum avg min max group_concat json_arrayagg"))
        survey_add(survey, call->keyword, ON_POSTGRES, N_("takes no DISTINCT in this function"),
                   NULL);
    if (!call->distinct && !span_is_empty(call->keyword) &&
        !word_in(name, "count sum avg min max bit_and bit_or bit_xor std stddev stddev_pop "
                       "stddev_samp variance var_pop var_samp"))
        survey_add(survey, call->keyword, ON_POSTGRES, N_("takes no ALL in this function"), NULL);
    if (call->order.count && !concatenates && strcmp(name, "json_arrayagg") != 0)
        survey_add(survey, call->order.items[0].span, ON_POSTGRES,
                   N_("takes no ORDER BY in this function"), NULL);
    if (call->operand && !(concatenates && is_plain_literal(call->operand, AST_STRING)))
        survey_add(survey, call->operand->span, ON_NONE,
                   N_("takes SEPARATOR only in GROUP_CONCAT, and only with a string"), NULL);
    if (call->window && (call->distinct || call->order.count))
        survey_add(survey, call->span, word_in(name, "min max") ? ON_MYSQL : ON_NONE,
                   N_("takes no DISTINCT or ORDER BY in a call with OVER"), NULL);
    if (call->window && concatenates)
        survey_add(survey, call->span, ON_NONE, N_("takes no OVER after GROUP_CONCAT"), NULL);
}

static void survey_star(Survey *survey, const AstExpr *call) {
    bool counts = strcmp(call->name.text, "count") == 0;
    if (counts && !call->star && !call->args.count)
        survey_add(survey, call->span, ON_NONE, N_("counts only `*` or an expression"), NULL);
    if (call->star && !span_is_empty(call->keyword))
        survey_add(survey, call->span, call->distinct ? ON_NONE : ON_MYSQL,
                   N_("takes no DISTINCT or ALL before `*`"), NULL);
    if (call->star && !counts)
        survey_add(survey, call->span,
                   word_in(call->name.text, "sum avg min max") ? ON_NONE : ON_POSTGRES,
                   N_("takes `*` only in COUNT"), NULL);
}

static void survey_shift(Survey *survey, const AstExpr *call) {
    bool shifts = word_in(call->name.text, "lag lead");
    int place = strcmp(call->name.text, "ntile") == 0 ? 0 : 1;
    if (shifts && call->args.count == 3)
        survey_add(survey, call->args.items[2]->span, ON_POSTGRES | ON_MYSQL_8,
                   N_("takes no default in LAG or LEAD"), NULL);
    if ((shifts || word_in(call->name.text, "ntile nth_value")) && call->args.count > place &&
        !is_plain_literal(call->args.items[place], AST_NUMBER) &&
        !is_plain_literal(call->args.items[place], AST_PARAMETER))
        survey_add(survey, call->args.items[place]->span, ON_POSTGRES | ON_MARIADB,
                   N_("takes only a number or a parameter here"), NULL);
}

static void survey_call(Survey *survey, const AstExpr *call) {
    const char *name = call->name.text;
    for (size_t i = 0; i < G_N_ELEMENTS(RARE_FUNCTIONS); i++)
        if (word_in(name, RARE_FUNCTIONS[i].names))
            survey_add(survey, call->name.span, RARE_FUNCTIONS[i].releases,
                       arena_printf(survey->arena, _("has no function `%s`"), name), NULL);
    if (word_in(name, "lpad rpad") && call->args.count == 2)
        survey_add(survey, call->span, ON_POSTGRES | ON_MARIADB, N_("needs the text to pad with"),
                   NULL);
    if (call->qualifier.text)
        survey_add(survey, call->qualifier.span, ON_POSTGRES, N_("has no pg_catalog"), NULL);
    if (word_in(name, "coalesce nullif greatest least grouping") &&
        (call->window || call->filter || call->order.count || !span_is_empty(call->keyword)))
        survey_add(survey, call->span, ON_NONE, N_("takes this only in an aggregate"), NULL);
    if (word_in(name, "if ifnull isnull any_value date_add date_sub adddate subdate") &&
        call->window)
        survey_add(survey, call->span, ON_POSTGRES, N_("takes OVER only after an aggregate"), NULL);
    if (word_in(name, "date_add date_sub") && call->args.count == 2 &&
        call->args.items[1]->kind != AST_INTERVAL)
        survey_add(survey, call->args.items[1]->span, ON_POSTGRES, N_("needs an INTERVAL here"),
                   N_("as in INTERVAL 1 DAY"));
    survey_modifiers(survey, call);
    survey_star(survey, call);
    survey_shift(survey, call);
}

/* That of the query or of one of its operands; NULL if there is none. */
static const AstExpr *find_limit(const AstQuery *query) {
    return !query ? NULL : query->limit ?: find_limit(query->left) ?: find_limit(query->right);
}

static void survey_quantified(Survey *survey, const AstExpr *test) {
    const AstExpr *limit = find_limit(test->query);
    if (limit)
        survey_add(survey, limit->span, ON_POSTGRES,
                   N_("takes no LIMIT in a subquery of IN, ANY or ALL"),
                   N_("put it in a derived table: IN (SELECT * FROM (... LIMIT n) AS s)"));
    bool is_membership = strcmp(test->text, test->all ? "<>" : "=") == 0;
    if (test->args.items[0]->kind == AST_ROW && !is_membership)
        survey_add(survey, test->keyword, ON_POSTGRES,
                   N_("compares a row with a subquery's only by IN and NOT IN"), NULL);
}

static void survey_pattern(Survey *survey, const AstExpr *test) {
    const AstExpr *pattern = test->args.items[1];
    const AstExpr *escape = test->args.count > 2 ? test->args.items[2] : NULL;
    bool is_like = strcmp(test->text, "like") == 0;
    if (is_like && pattern->kind == AST_BINARY && !pattern->bracketed)
        survey_add(survey, pattern->span, ON_POSTGRES | ON_MARIADB,
                   N_("needs brackets around this pattern"), NULL);
    if (escape && escape->kind == AST_STRING && g_utf8_strlen(escape->text, -1) > 1)
        survey_add(survey, escape->span, ON_NONE, N_("takes one character after ESCAPE"), NULL);
}

static void survey_collate(Survey *survey, const AstExpr *collate) {
    if (keyword_in(collate->name.text, "c posix") && !word_in(collate->name.text, "C POSIX"))
        survey_add(survey, collate->name.span, ON_NONE, N_("has no such collation"),
                   N_("PostgreSQL's is \"C\", in capitals and quotes"));
}

void survey_expr(Survey *survey, const AstExpr *expr) {
    if (expr->kind == AST_CALL)
        survey_call(survey, expr);
    if (!expr->args.count)
        return;
    const AstExpr *first = expr->operand ?: expr->args.items[0];
    bool is_row = first->kind == AST_ROW;
    if (expr->kind == AST_CAST)
        survey_cast(survey, expr);
    else if (expr->kind == AST_PATTERN)
        survey_pattern(survey, expr);
    else if (expr->kind == AST_COLLATE)
        survey_collate(survey, expr);
    else if (expr->kind == AST_QUANTIFIED && expr->query)
        survey_quantified(survey, expr);
    else if (is_row && (expr->kind == AST_BETWEEN || expr->kind == AST_CASE))
        survey_add(survey, first->span, ON_POSTGRES, N_("takes no row here"), NULL);
    if (first->kind == AST_SUBQUERY && first->query->select.items.count > 1)
        survey_add(survey, first->span, ON_MYSQL,
                   N_("takes a subquery of several columns only to the right of a row"), NULL);
}
