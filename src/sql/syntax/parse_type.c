/* The names of types, in a schema or a cast. */
#include "base/language.h"
#include "base/words.h"
#include "sql/syntax/parser.h"

#include <stdlib.h>

/* PostgreSQL's, separated by commas. Only the first take numbers in brackets. */
static const char SIZED_TYPES[] =
    "bit,bit varying,bpchar,char,char varying,character,character varying,dec,decimal,float,"
    "interval,national char,national char varying,national character,national character varying,"
    "nchar,nchar varying,numeric,time,time with time zone,time without time zone,timestamp,"
    "timestamp with time zone,timestamp without time zone,timestamptz,timetz,varbit,varchar";
static const char PLAIN_TYPES[] =
    "aclitem,bigint,bool,boolean,box,bytea,cid,cidr,circle,cstring,date,datemultirange,daterange,"
    "double precision,float4,float8,inet,int,int2,int2vector,int4,int4multirange,int4range,int8,"
    "int8multirange,int8range,integer,json,jsonb,jsonpath,line,lseg,macaddr,macaddr8,money,name,"
    "nummultirange,numrange,oid,oidvector,path,point,polygon,real,record,refcursor,regclass,"
    "regcollation,regconfig,regdictionary,regnamespace,regoper,regoperator,regproc,regprocedure,"
    "regrole,regtype,smallint,text,tid,tsmultirange,tsquery,tsrange,tstzmultirange,tstzrange,"
    "tsvector,txid_snapshot,unknown,uuid,void,xid,xid8,xml";

static bool is_listed(const char *types, const char *name, size_t length) {
    return words_have(types, ',', g_ascii_strncasecmp, name, length);
}

bool type_is_built_in(const AstType *type) {
    size_t length = strcspn(type->name, "[");
    return is_listed(SIZED_TYPES, type->name, length) || g_str_has_prefix(type->name, "pg_") ||
           g_str_has_prefix(type->name, "interval ") ||
           (type->size < 0 && is_listed(PLAIN_TYPES, type->name, length));
}

bool word_starts_type(const char *word) {
    return is_listed(SIZED_TYPES, word, strlen(word)) ||
           is_listed(PLAIN_TYPES, word, strlen(word)) || keyword_in(word, "double");
}

static bool continues_type(const Parser *parser) {
    if (parser_sees_any(parser, "PRECISION|VARYING|UNSIGNED|SIGNED|ZEROFILL|INTEGER|INT"))
        return true;
    /* SQLite takes any run of words for a type. */
    return parser->dialect->typing == TYPING_AFFINITY && parser_sees_name(parser) &&
           !parser_sees(parser, "GENERATED ALWAYS");
}

/* sizes: '(' (number | string) (',' (number | string))* ')' */
static void parse_type_sizes(Parser *parser, AstType *type, bool is_plain) {
    int *size = &type->size;
    do {
        type->scale_is_negative = parser_choose(parser, "-|+") == 0;
        const Token *token = parser_take(parser);
        if (token->kind == TOKEN_NUMBER)
            *size = (int)MIN(strtol(token->text, NULL, 10), G_MAXINT);
        else if (token->kind == TOKEN_STRING || token->quote == '"')
            LIST_PUSH(parser->arena, &type->labels, token->text);
        if (is_plain && (token->kind != TOKEN_NUMBER || strchr(token->text, '.')))
            parser_restrict(parser, token->span, ON_NONE, N_("takes only a whole number here"),
                            NULL);
        size = &type->scale;
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
}

/* type: name+ [sizes] name* ['[' [number] ']'] */
AstType parse_type(Parser *parser) {
    AstType type = {.size = -1, .scale = -1};
    int start = parser_offset(parser);
    Name name = parse_any_name(parser, N_("a type"));
    while (parser_accept(parser, "."))
        name = parse_any_name(parser, N_("a type"));
    g_autoptr(GString) words = g_string_new(name.text);
    for (;;) {
        if (continues_type(parser)) {
            g_string_append_printf(words, " %s", parser_take(parser)->text);
        } else if (parser_accept(parser, "WITH TIME ZONE")) {
            g_string_append(words, " with time zone");
        } else if (parser_accept(parser, "WITHOUT TIME ZONE")) {
            g_string_append(words, " without time zone");
        } else if (parser_accept(parser, "(")) {
            parse_type_sizes(parser, &type, word_starts_type(name.text));
        } else if (parser_accept(parser, "[")) {
            if (parser_peek(parser, 0)->kind == TOKEN_NUMBER)
                parser_take(parser);
            parser_expect(parser, "]");
            g_string_append(words, "[]");
        } else {
            break;
        }
    }
    type.name = arena_take(parser->arena, g_ascii_strdown(words->str, -1));
    /* Such an interval drops the smaller units, so it is a type of its own. */
    while (g_str_has_prefix(type.name, "interval") &&
           parser_choose(parser, "YEAR|MONTH|DAY|HOUR|MINUTE|SECOND|TO") >= 0)
        type.name = "interval of units";
    type.span = parser_span_from(parser, start);
    return type;
}

AstType *parse_cast_type(Parser *parser) {
    AstType type = parse_type(parser);
    if (dialect_has(parser->dialect, TYPED_LITERALS) && parser_sees(parser, "ARRAY"))
        parser_fail(parser, ERROR_UNMODELLED, type.span, _("arrays are not modelled"));
    return arena_copy(parser->arena, &type, sizeof type);
}
