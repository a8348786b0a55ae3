/* The words that a server does not take for a name unless they are in quotes. */
#include "base/language.h"
#include "base/words.h"
#include "sql/syntax/parser.h"

typedef struct {
    DialectId dialect;
    unsigned releases; /* those in which they are names all the same */
    const char *words;
} Keywords;

static const Keywords RESERVED_WORDS[] = {
    {POSTGRES, ON_NONE,
     "all analyse analyze and any array as asc asymmetric authorization binary both case cast"
     " check collate collation column concurrently constraint create cross current_catalog"
     " current_date current_role current_schema current_time current_timestamp current_user"
     " default deferrable desc distinct do else end except false fetch for foreign freeze from"
     " full grant group having ilike in initially inner intersect into is isnull join lateral"
     " leading left like limit localtime localtimestamp natural not notnull null offset on only"
     " or order outer overlaps placing primary references returning right select session_user"
     " similar some symmetric table tablesample then to trailing true union unique user using"
     " variadic verbose when where window with"},
    {POSTGRES, ON_POSTGRES & ~ON_POSTGRES_FROM_16, "system_user"},
    {MYSQL, ON_NONE,
     "accessible add all alter analyze and as asc asensitive before between bigint binary blob"
     " both by call cascade case change char character check collate column condition constraint"
     " continue convert create cross current_date current_time current_timestamp current_user"
     " cursor databases day_hour day_microsecond day_minute day_second dec decimal declare"
     " default delayed delete desc describe deterministic distinct distinctrow div double drop"
     " dual each else elseif enclosed escaped except exists exit explain false fetch float float4"
     " float8 for force foreign from fulltext grant group having high_priority hour_microsecond"
     " hour_minute hour_second if ignore in index infile inner inout insensitive insert int int1"
     " int2 int3 int4 int8 integer intersect interval into is iterate join key keys kill leading"
     " leave left like limit linear lines load localtime localtimestamp lock long longblob"
     " longtext loop low_priority match maxvalue mediumblob mediumint mediumtext middleint"
     " minute_microsecond minute_second mod modifies natural no_write_to_binlog not null numeric"
     " on optimize optionally or order out outer outfile over partition precision primary"
     " procedure purge range read read_write reads real recursive references regexp release"
     " rename repeat replace require resignal restrict return revoke right rlike row_number rows"
     " schemas second_microsecond select sensitive separator set show signal smallint spatial"
     " specific sql sql_big_result sql_calc_found_rows sql_small_result sqlexception sqlstate"
     " sqlwarning ssl starting straight_join table terminated then tinyblob tinyint tinytext to"
     " trailing trigger true undo union unique unlock unsigned update usage use using utc_date"
     " utc_time utc_timestamp values varbinary varchar varcharacter varying when where while with"
     " write xor year_month zerofill"},
    {MYSQL, ON_MARIADB,
     "cube cume_dist database dense_rank empty external first_value function generated get"
     " grouping groups io_after_gtids io_before_gtids json_table lag last_value lateral lead"
     " library manual nth_value ntile of optimizer_costs option parallel percent_rank qualify"
     " rank row schema sets stored system tablesample virtual window"},
    {MYSQL, ON_MYSQL_8,
     "current_role delete_domain_id do_domain_ids ignore_domain_ids master_demote_to_replica"
     " master_demote_to_slave master_ssl_verify_server_cert offset page_checksum parse_vcol_expr"
     " portion ref_system_id returning stats_auto_recalc stats_persistent stats_sample_pages"},
};

/* These name a column of the result only after AS. In PostgreSQL 13 that goes for every keyword. */
static const Keywords WORDS_THAT_NEED_AS[] = {
    {POSTGRES, ON_NONE,
     "array as char character create day except fetch filter for from grant group having hour"
     " intersect into limit minute month offset on order over overlaps precision returning second"
     " to union varying where window with within without year"},
    {POSTGRES, ON_POSTGRES_FROM_14,
     "abort absolute access action add admin after aggregate also alter always assertion"
     " assignment at attach attribute backward before begin between bigint bit boolean by cache"
     " call called cascade cascaded catalog chain characteristics checkpoint class close cluster"
     " coalesce columns comment comments commit committed configuration conflict connection"
     " constraints content continue conversion copy cost csv cube current cursor cycle data"
     " database deallocate dec decimal declare defaults deferred definer delete delimiter"
     " delimiters depends detach dictionary disable discard document domain double drop each"
     " enable encoding encrypted enum escape event exclude excluding exclusive execute exists"
     " explain expression extension external extract family first float following force forward"
     " function functions generated global granted greatest grouping groups handler header hold"
     " identity if immediate immutable implicit import include including increment index indexes"
     " inherit inherits inline inout input insensitive insert instead int integer interval"
     " invoker isolation key label language large last leakproof least level listen load local"
     " location lock locked logged mapping match materialized maxvalue method minvalue mode move"
     " name names national nchar new next nfc nfd nfkc nfkd no none normalize normalized nothing"
     " notify nowait nullif nulls numeric object of off oids old operator option options"
     " ordinality others out overlay overriding owned owner parallel parser partial partition"
     " passing password plans policy position preceding prepare prepared preserve prior"
     " privileges procedural procedure procedures program publication quote range read real"
     " reassign recheck recursive ref referencing refresh reindex relative release rename"
     " repeatable replace replica reset restart restrict returns revoke role rollback rollup"
     " routine routines row rows rule savepoint schema schemas scroll search security sequence"
     " sequences serializable server session set setof sets share show simple skip smallint"
     " snapshot sql stable standalone start statement statistics stdin stdout storage stored"
     " strict strip subscription substring support sysid system tables tablespace temp template"
     " temporary text ties time timestamp transaction transform treat trigger trim truncate"
     " trusted type types uescape unbounded uncommitted unencrypted unknown unlisten unlogged"
     " until update vacuum valid validate validator value values varchar version view views"
     " volatile whitespace work wrapper write xml xmlattributes xmlconcat xmlelement xmlexists"
     " xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable yes zone"},
    {MYSQL, ON_NONE, "sounds"},
    {MYSQL, ON_MARIADB, "member"},
};

/* Those that the parser reserves although the dialect does not. */
static const Keywords FREE_WORDS[] = {
    {POSTGRES, .words = "between exists set values"},
    {MYSQL, .words = "full"},
};

static bool is_among(const Parser *parser, const Token *token, const Keywords *keywords) {
    return token->kind == TOKEN_WORD && dialect_has(parser->dialect, keywords->dialect) &&
           keyword_in(token->text, keywords->words);
}

#define FIND_KEYWORD(parser, token, table) TABLE_FIND(each, table, is_among(parser, token, each))

bool parser_sees_name(const Parser *parser) {
    const Token *token = parser_peek(parser, 0);
    if (token->kind != TOKEN_WORD)
        return token->kind == TOKEN_QUOTED_NAME;
    return !word_is_reserved(token->text) ||
           (!parser->lexer && !token_is(parser_peek(parser, 1), "(") &&
            FIND_KEYWORD(parser, token, FREE_WORDS));
}

bool parser_sees_label(const Parser *parser) {
    const Token *token = parser_peek(parser, 0);
    if (token->kind != TOKEN_WORD || !dialect_has(parser->dialect, KEYWORDS_AS_LABELS))
        return false;
    Parser after = *parser;
    parser_take(&after);
    if (parser_peek(&after, 0)->kind != TOKEN_END && !parser_sees_any(&after, ",|FROM|)|;"))
        return false;
    const Keywords *keywords = FIND_KEYWORD(parser, token, WORDS_THAT_NEED_AS);
    return !keywords || keywords->releases != ON_NONE;
}

static void restrict_reserved(Parser *parser, const Token *token) {
    const Keywords *reserved = FIND_KEYWORD(parser, token, RESERVED_WORDS);
    if (reserved)
        parser_restrict(parser, token->span, reserved->releases,
                        arena_printf(parser->arena, _("reserves the word `%s`"), token->text),
                        N_("put it in quotes, or choose another name"));
}

static void restrict_spelling(Parser *parser, const Token *token, unsigned releases) {
    if (token->kind == TOKEN_STRING)
        parser_restrict(parser, token->span, releases, N_("takes this for text, not for a name"),
                        N_("remove the quotes"));
    else if (token->quote == '"' && dialect_has(parser->dialect, DOUBLE_QUOTES_ARE_TEXT))
        parser_restrict(parser, token->span, releases, N_("takes this for text, not for a name"),
                        N_("a name is quoted with backticks"));
    else if (token->kind == TOKEN_WORD && token->text[0] == '$')
        parser_restrict(parser, token->span, ON_MYSQL, N_("has no names that start with $"), NULL);
    else if (token->quote && !token->text[0])
        parser_restrict(parser, token->span, releases, N_("has no empty names"), NULL);
}

void parser_restrict_name(Parser *parser, const Token *token, NamePlace place) {
    if (parser->lexer || !parser->dialect->releases)
        return;
    restrict_spelling(parser, token, place >= NAME_LABEL ? ON_MYSQL : ON_NONE);
    bool any_word = place >= NAME_LABEL && dialect_has(parser->dialect, KEYWORDS_AS_LABELS);
    if (place != NAME_AT_DOT && !any_word)
        restrict_reserved(parser, token);
    if (place != NAME_BARE_LABEL)
        return;
    const Keywords *keywords = FIND_KEYWORD(parser, token, WORDS_THAT_NEED_AS);
    if (keywords || (any_word && FIND_KEYWORD(parser, token, RESERVED_WORDS)))
        parser_restrict(
            parser, token->span, keywords ? keywords->releases : ON_POSTGRES_FROM_14,
            arena_printf(parser->arena, _("needs AS before the name `%s`"), token->text), NULL);
}
