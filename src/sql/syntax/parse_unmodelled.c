/*
 * The syntax that servers have and the parser does not. It is known only by the words at which the
 * parser comes to a stop, which is enough not to call it a mistake.
 */
#include "base/language.h"
#include "base/words.h"
#include "sql/syntax/parser.h"
#include "sql/syntax/print.h"

/* A form's first words are often read as a name and its alias before the parser stops. */
enum { WORDS_MISREAD = 2 };

static const struct {
    unsigned dialects;
    const char *phrases;
    const char *what;
} FORMS[] = {
    {POSTGRES | MYSQL, "INTO", "SELECT ... INTO"},
    {POSTGRES | MYSQL, "TABLE", N_("TABLE as a query")},
    {POSTGRES | MYSQL, "TABLESAMPLE", "TABLESAMPLE"},
    {POSTGRES | MYSQL, "CYCLE|SEARCH DEPTH|SEARCH BREADTH", N_("SEARCH or CYCLE")},
    {POSTGRES, "[", N_("this use of an array")},
    {POSTGRES, ") .|ROW ( )", N_("this use of a row")},
    {POSTGRES, ") OVERLAPS (", "OVERLAPS"},
    {POSTGRES, "AT LOCAL", "AT LOCAL"},
    {POSTGRES, "OPERATOR (", "OPERATOR (...)"},
    {POSTGRES, "COLLATION FOR", "COLLATION FOR"},
    {POSTGRES, "ROWS FROM (", N_("a function as a table")},
    {POSTGRES, "ONLY (", N_("ONLY with brackets")},
    {POSTGRES, "USING <|USING >|USING ~<~|USING ~>~|USING OPERATOR", N_("sorting by an operator")},
    {POSTGRES, "VARIADIC", "VARIADIC"},
    {POSTGRES, "( INSERT|( UPDATE|( DELETE|( MERGE", N_("a WITH that changes data")},
    {POSTGRES, "YEAR TO|DAY TO|HOUR TO|MINUTE TO|SECOND (|INTERVAL (", N_("this form of INTERVAL")},
    {MYSQL, "SOUNDS LIKE", "SOUNDS LIKE"},
    {MYSQL, "MEMBER OF|MEMBER (", "MEMBER OF"},
    {MYSQL, "AGAINST (|MATCH", N_("full-text search")},
    {MYSQL, "PARTITION (", N_("a choice of partitions")},
    {MYSQL, "FOR SYSTEM_TIME", "FOR SYSTEM_TIME"},
    {MYSQL, "VALUE FOR", N_("a sequence")},
    {MYSQL, "ROWS EXAMINED|PROCEDURE", N_("this clause")},
    {MYSQL, "FROM FIRST|FROM LAST|FIRST OVER|LAST OVER", "NTH_VALUE ... FROM"},
    {MYSQL, "{", N_("ODBC's escape")},
    {MYSQL, "CHARACTER SET|CHAR SET|CHARSET|CHAR BINARY|CHAR ASCII|CHAR UNICODE|) BINARY|) ASCII",
     N_("a character set")},
    {MYSQL, "AT TIME ZONE", "AT TIME ZONE"},
};

/* Functions with keywords among their arguments. */
static const struct {
    unsigned dialects;
    const char *names;
} CALLS[] = {
    {POSTGRES, "json json_array json_arrayagg json_exists json_object json_objectagg json_query "
               "json_serialize json_value normalize overlay treat xmlelement xmlexists xmlforest "
               "xmlparse xmlpi xmlroot xmlserialize"},
    {MYSQL, "char column_add column_create column_get get_format json_arrayagg json_value "
            "st_collect weight_string"},
};

/* Words that may stand among the arguments of a function that is otherwise modelled. */
static const struct {
    unsigned dialects;
    const char *name; /* NULL for any */
    const char *phrases;
} ARGUMENTS[] = {
    {POSTGRES, NULL, "= >|:="},
    {POSTGRES, "substring", "FOR|SIMILAR|FROM"},
    {POSTGRES, "op trim", ",|)"},
    {MYSQL, "group_concat", "LIMIT"},
};

static const char POSTGRES_OPERATORS[] =
    "!! ## #- &< &<| &> *< *<= *<> *= *> *>= -|- <-> <<= <<| <^ >>= >^ @ @-@ @@ @@@ ^@ "
    "|&> |/ |>> ||/ ~<=~ ~<~ ~= ~>=~ ~>~";

/* Whether one of the phrases reaches the place where the parser has stopped. */
static bool stopped_at(const Parser *parser, unsigned dialects, const char *phrases) {
    for (int back = 0; back <= MIN(WORDS_MISREAD, parser->next); back++) {
        Parser trial = *parser;
        trial.next -= back;
        if (parser_choose(&trial, phrases) >= 0 && trial.next >= parser->next)
            return dialect_has(parser->dialect, dialects);
    }
    return false;
}

static const char *form_here(const Parser *parser) {
    for (size_t i = 0; i < G_N_ELEMENTS(FORMS); i++)
        if (stopped_at(parser, FORMS[i].dialects, FORMS[i].phrases))
            return FORMS[i].what;
    return NULL;
}

static bool is_in_special_call(const Parser *parser) {
    const char *name = parser->call ? parser->call->name.text : NULL;
    const Dialect *dialect = parser->dialect;
    return name &&
           (TABLE_FIND(each, CALLS,
                       dialect_has(dialect, each->dialects) && word_in(name, each->names)) ||
            TABLE_FIND(each, ARGUMENTS,
                       (!each->name || strcmp(each->name, name) == 0) &&
                           stopped_at(parser, each->dialects, each->phrases)));
}

/* The lexer takes the ? of an operator for a parameter. */
static bool is_other_operator(const Parser *parser, const Token *token) {
    return dialect_has(parser->dialect, DEFINABLE_OPERATORS) &&
           (token->kind == TOKEN_SYMBOL || token->kind == TOKEN_PARAMETER) &&
           word_in(token->text, POSTGRES_OPERATORS);
}

void parser_fail_if_unmodelled(Parser *parser) {
    const Token *token = parser_peek(parser, 0);
    const char *form = form_here(parser);
    if (form)
        parser_fail(parser, ERROR_UNMODELLED, token->span, _("%s is not modelled"), _(form));
    else if (is_in_special_call(parser))
        parser_fail(parser, ERROR_UNMODELLED, token->span, _("this form of `%s` is not modelled"),
                    print_span(parser->arena, parser->source, parser->call->name.span));
    else if (is_other_operator(parser, token))
        parser_fail(parser, ERROR_UNMODELLED, token->span, _("this operator is not modelled"));
}
