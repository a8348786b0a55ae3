/* How a table is partitioned, and which rows each partition takes. */
#include "base/language.h"
#include "sql/syntax/parse_element.h"

#include <stdlib.h>

/* tuple: '(' expr (',' expr)* ')' | expr */
static SpanList parse_tuple(Parser *parser) {
    SpanList values = {0};
    bool bracketed = parser_accept(parser, "(");
    do {
        int start = parser_offset(parser);
        if (!parser_accept(parser, "MAXVALUE"))
            skip_element(parser);
        LIST_PUSH(parser->arena, &values, parser_span_from(parser, start));
    } while (bracketed && parser_accept(parser, ","));
    if (bracketed)
        parser_expect(parser, ")");
    return values;
}

/* list: IN '(' tuple (',' tuple)* ')' */
static AstBound parse_list(Parser *parser) {
    AstBound bound = {BOUND_LIST};
    parser_expect(parser, "IN (");
    do
        LIST_PUSH(parser->arena, &bound.values, parse_tuple(parser));
    while (parser_accept(parser, ","));
    parser_expect(parser, ")");
    return bound;
}

/* hash: WITH '(' MODULUS number ',' REMAINDER number ')', in either order */
static AstBound parse_hash(Parser *parser) {
    AstBound bound = {BOUND_HASH};
    parser_expect(parser, "WITH (");
    do {
        if (parser_accept(parser, "MODULUS"))
            bound.modulus = (int)MIN(strtol(parser_peek(parser, 0)->text, NULL, 10), G_MAXINT);
        skip_element(parser);
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
    return bound;
}

/* bound: DEFAULT | [FOR] VALUES (FROM tuple TO tuple | LESS THAN tuple | list | hash) */
AstBound parse_partition_bound(Parser *parser) {
    /* MySQL's partitions by hash state no bound, and together take every row. */
    if (parser_accept(parser, "DEFAULT") || parser_choose(parser, "FOR VALUES|VALUES") < 0)
        return (AstBound){BOUND_DEFAULT};
    if (parser_sees_any(parser, "IN|WITH"))
        return parser_sees(parser, "IN") ? parse_list(parser) : parse_hash(parser);
    AstBound bound = {BOUND_RANGE};
    if (parser_accept(parser, "FROM"))
        bound.from = parse_tuple(parser);
    parser_expect(parser, bound.from.count > 0 ? "TO" : "LESS THAN");
    bound.to = parse_tuple(parser);
    return bound;
}

/* partitions: '(' PARTITION name bound option* (',' ...)* ')' */
static void parse_partitions(Parser *parser, AstPartitioning *partitioning) {
    while (!at_statement_end(parser) && !parser_sees(parser, "( PARTITION"))
        parser_skip(parser);
    parser_expect(parser, "(");
    do {
        parser_expect(parser, "PARTITION");
        parse_any_name(parser, N_("a name for the partition"));
        LIST_PUSH(parser->arena, &partitioning->bounds, parse_partition_bound(parser));
        skip_element(parser);
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
}

/* partitioning: PARTITION BY method key [partitions] */
AstPartitioning parse_partitioning(Parser *parser) {
    int start = parser_offset(parser);
    parser_expect(parser, "PARTITION BY");
    bool is_inline = dialect_has(parser->dialect, PARTITIONS_ARE_INLINE);
    if (is_inline && !parser_sees_any(parser, "RANGE|LIST"))
        return (AstPartitioning){0};
    /* Here name(10) would be a call and not a prefix, so MySQL's key is read as a tuple. */
    AstConstraint key = {CONSTRAINT_INDEX};
    bool is_by_hash = parser_sees(parser, "HASH");
    if (is_inline) {
        parser_choose(parser, "RANGE COLUMNS|LIST COLUMNS|RANGE|LIST");
        SpanList parts = parse_tuple(parser);
        LIST_FOREACH (part, parts)
            LIST_PUSH(parser->arena, &key.parts, (AstKeyPart){.expression = *part});
    } else {
        parse_key(parser, &key);
    }
    AstPartitioning partitioning = {parser_span_from(parser, start), key.parts,
                                    .is_by_hash = is_by_hash};
    if (is_inline)
        parse_partitions(parser, &partitioning);
    return partitioning;
}
