/* INSERT, UPDATE, DELETE and MERGE. */
#include "base/language.h"
#include "sql/syntax/parse_element.h"
#include "sql/syntax/write.h"

enum {
    WRITES_TO_JOINS = MYSQL,  /* UPDATE a JOIN b, and DELETE a FROM a JOIN b */
    HAS_MODIFIERS = MYSQL,    /* INSERT IGNORE, and INSERT without INTO */
    HAS_OR_CLAUSE = SQLITE,   /* INSERT OR IGNORE */
    INSERTS_BY_SET = MYSQL,   /* INSERT INTO t SET a = 1 */
    DELETES_USING = POSTGRES, /* DELETE FROM a USING b */
};

bool parser_sees_write(const Parser *parser) {
    return parser->takes_writes && !token_is(parser_peek(parser, 1), "(") &&
           parser_sees_any(parser, "INSERT|REPLACE|UPDATE|DELETE|MERGE");
}

bool parser_sees_upsert(const Parser *parser) {
    return parser_sees_any(parser, "ON CONFLICT (|ON CONFLICT DO|ON CONFLICT ON|ON DUPLICATE KEY");
}

static void refuse_if(Parser *parser, const char *phrases, const char *what) {
    if (parser_sees_any(parser, phrases))
        parser_fail(parser, ERROR_UNMODELLED, parser_peek(parser, 0)->span, _("%s is not modelled"),
                    _(what));
}

/* resolution: OR (IGNORE | REPLACE | ABORT | FAIL | ROLLBACK) | modifier* [IGNORE] */
static Resolution parse_resolution(Parser *parser) {
    if (dialect_has(parser->dialect, HAS_OR_CLAUSE) && parser_accept(parser, "OR"))
        return parse_conflict_resolution(parser);
    if (!dialect_has(parser->dialect, HAS_MODIFIERS))
        return RESOLVE_AS_DECLARED;
    while (parser_choose(parser, "LOW_PRIORITY|HIGH_PRIORITY|QUICK") >= 0)
        continue;
    refuse_if(parser, "DELAYED", "DELAYED");
    return parser_accept(parser, "IGNORE") ? RESOLVE_IGNORE : RESOLVE_AS_DECLARED;
}

/* target: [ONLY] name [[AS] alias]. That of an INSERT has an alias only after AS. */
static AstFrom *parse_target(Parser *parser, WriteKind kind) {
    AstFrom *target = ast_from_new(parser, FROM_TABLE, parser_offset(parser));
    if (dialect_has(parser->dialect, ONLY_BEFORE_TABLE) && kind != WRITE_INSERT)
        parser_accept(parser, "ONLY");
    target->table = parse_qualified_name(parser, N_("a table"), &target->qualifier);
    if (kind != WRITE_INSERT || parser_sees(parser, "AS"))
        target->alias = parse_alias(parser, NAME_PLAIN);
    if (parser_choose_on(parser, ON_NONE, "INDEXED BY|NOT INDEXED") == 0)
        parse_any_name(parser, N_("an index"));
    target->span = parser_span_from(parser, target->span.start);
    return target;
}

/* value: DEFAULT | expr */
static AstExpr *parse_value(Parser *parser) {
    return !parser_sees(parser, "DEFAULT (") && parser_accept(parser, "DEFAULT")
               ? NULL
               : parse_expr(parser);
}

/* row: [ROW] '(' [value (',' value)*] ')' */
static AstExprList parse_row(Parser *parser) {
    AstExprList row = {0};
    parser_accept(parser, "ROW");
    if (parser_choose_on(parser, ON_MYSQL, "( )") >= 0)
        return row;
    parser_expect(parser, "(");
    do
        LIST_PUSH(parser->arena, &row, parse_value(parser));
    while (parser_accept(parser, ","));
    parser_expect(parser, ")");
    return row;
}

/* row_assignment: name_list '=' (row | '(' query ')') */
static void parse_row_assignment(Parser *parser, AstAction *action) {
    int start = parser_offset(parser);
    NameList columns = parse_name_list(parser);
    parser_restrict(parser, parser_span_from(parser, start), ON_POSTGRES,
                    N_("assigns only one column at a time"), NULL);
    parser_expect(parser, "=");
    AstExpr *subquery = parser_sees_query(parser, 1) ? parse_primary(parser) : NULL;
    AstExprList row = subquery ? (AstExprList){0} : parse_row(parser);
    Span span = parser_span_from(parser, start);
    if (!subquery && row.count != columns.count) {
        parser_fail(parser, ERROR_COLUMN_COUNT, span, _("there are %d values for %d columns"),
                    row.count, columns.count);
        return;
    }
    for (int i = 0; i < columns.count; i++)
        LIST_PUSH(
            parser->arena, &action->assignments,
            (AstAssignment){
                .column = columns.items[i], subquery ?: row.items[i], subquery ? i : -1, span});
}

/* assignments: (row_assignment | [table '.'] name '=' value) (',' ...)* */
static void parse_assignments(Parser *parser, AstAction *action) {
    do {
        if (parser_sees(parser, "(")) {
            parse_row_assignment(parser, action);
            continue;
        }
        int start = parser_offset(parser);
        AstAssignment assignment = {.part = -1};
        assignment.column = parse_qualified_name(parser, N_("a column name"), &assignment.table);
        if (assignment.table.text)
            parser_restrict(parser, assignment.table.span, ON_MYSQL,
                            N_("takes no table before the column that is set"), NULL);
        refuse_if(parser, "[", N_("setting a part of a value"));
        parser_expect(parser, "=");
        assignment.value = parse_value(parser);
        assignment.span = parser_span_from(parser, start);
        LIST_PUSH(parser->arena, &action->assignments, assignment);
    } while (parser_accept(parser, ","));
}

static AstExpr *parse_where(Parser *parser) {
    refuse_if(parser, "WHERE CURRENT OF", N_("a cursor"));
    return parser_accept(parser, "WHERE") ? parse_expr(parser) : NULL;
}

/* MySQL's INSERT ... SET is a row of VALUES by another spelling. */
static void parse_row_by_name(Parser *parser, AstAction *action) {
    AstAction named = {0};
    AstExprList row = {0};
    parse_assignments(parser, &named);
    LIST_FOREACH (assignment, named.assignments) {
        LIST_PUSH(parser->arena, &action->columns, assignment->column);
        LIST_PUSH(parser->arena, &row, assignment->value);
    }
    LIST_PUSH(parser->arena, &action->rows, row);
}

/* new_rows: [name_list] [OVERRIDING ...] (DEFAULT VALUES | VALUES row (',' row)* | query) */
static void parse_new_rows(Parser *parser, AstAction *action) {
    if (parser_choose_on(parser, ON_MYSQL, "( )") < 0 && parser_sees(parser, "(") &&
        !parser_sees_query(parser, 1))
        action->columns = parse_name_list(parser);
    refuse_if(parser, "OVERRIDING USER", "OVERRIDING USER VALUE");
    action->overrides = parser_choose_on(parser, ON_POSTGRES, "OVERRIDING SYSTEM VALUE") >= 0;
    if (parser_choose_on(parser, ON_POSTGRES, "DEFAULT VALUES") >= 0) {
        LIST_PUSH(parser->arena, &action->rows, (AstExprList){0});
    } else if (dialect_has(parser->dialect, INSERTS_BY_SET) && parser_accept(parser, "SET")) {
        parse_row_by_name(parser, action);
    } else if (parser_accept(parser, "VALUES") ||
               parser_choose_on(parser, ON_MYSQL, "VALUE") >= 0) {
        do
            LIST_PUSH(parser->arena, &action->rows, parse_row(parser));
        while (parser_accept(parser, ","));
        refuse_if(parser, "ORDER|LIMIT|UNION|INTERSECT|EXCEPT", N_("this form of VALUES"));
    } else {
        action->source = parse_query(parser);
    }
}

/*
 * conflict: ON CONFLICT ['(' expr_list ')' [WHERE expr] | ON CONSTRAINT name]
 *           DO (NOTHING | UPDATE SET assignments [WHERE expr])
 */
static void parse_conflict(Parser *parser, AstBranch *branch) {
    if (parser_accept(parser, "ON CONSTRAINT")) {
        branch->key_name = parse_name(parser, N_("a constraint"));
    } else if (parser_accept(parser, "(")) {
        branch->key = parse_expr_list(parser);
        parser_expect(parser, ")");
        branch->key_condition = parse_where(parser);
    }
    parser_expect(parser, "DO");
    if (parser_accept(parser, "NOTHING"))
        return;
    if (!branch->key.count && !branch->key_name.text)
        parser_restrict(parser, parser_peek(parser, 0)->span, ON_NONE,
                        N_("must be told which key the conflict is on"),
                        N_("write ON CONFLICT (column)"));
    parser_expect(parser, "UPDATE SET");
    branch->action.kind = WRITE_UPDATE;
    parse_assignments(parser, &branch->action);
    branch->action.condition = parse_where(parser);
}

/* upsert: conflict | ON DUPLICATE KEY UPDATE assignments */
static AstBranch parse_upsert(Parser *parser) {
    AstBranch branch = {0};
    int start = parser_offset(parser);
    if (parser_choose_on(parser, ON_POSTGRES, "ON CONFLICT") >= 0) {
        parse_conflict(parser, &branch);
    } else {
        if (parser_choose_on(parser, ON_MYSQL, "ON DUPLICATE KEY UPDATE") < 0)
            parser_fail_expecting(parser, "ON DUPLICATE KEY UPDATE");
        branch.action.kind = WRITE_UPDATE;
        parser->in_upsert = true;
        parse_assignments(parser, &branch.action);
        parser->in_upsert = false;
    }
    branch.action.span = parser_span_from(parser, start);
    return branch;
}

/* insert: INTO target new_rows [AS alias] upsert* */
static void parse_insert(Parser *parser, AstWrite *write) {
    if (!parser_accept(parser, "INTO") && !dialect_has(parser->dialect, HAS_MODIFIERS))
        parser_fail_expecting(parser, "INTO");
    write->target = parse_target(parser, WRITE_INSERT);
    parse_new_rows(parser, &write->action);
    if (!write->action.source && parser_choose_on(parser, ON_MYSQL_8, "AS") >= 0) {
        write->row_alias = parse_name(parser, N_("a name for the new row"));
        refuse_if(parser, "(", N_("renaming the columns of the new row"));
    }
    while (parser_sees_upsert(parser)) {
        if (write->branches.count > 0)
            parser_restrict(parser, parser_peek(parser, 0)->span, ON_NONE,
                            N_("takes only one clause for conflicts"), NULL);
        LIST_PUSH(parser->arena, &write->branches, parse_upsert(parser));
    }
}

/* update: (target | joins) SET assignments [FROM from] */
static void parse_update(Parser *parser, AstWrite *write) {
    write->target = dialect_has(parser->dialect, WRITES_TO_JOINS)
                        ? parse_from(parser)
                        : parse_target(parser, WRITE_UPDATE);
    parser_expect(parser, "SET");
    parse_assignments(parser, &write->action);
    if (parser_choose_on(parser, ON_POSTGRES, "FROM") >= 0)
        write->others = parse_from(parser);
}

/* purged: name ['.' '*'] (',' ...)* */
static NameList parse_purged(Parser *parser) {
    NameList names = {0};
    do {
        LIST_PUSH(parser->arena, &names, parse_name(parser, N_("a table")));
        parser_accept(parser, ". *");
    } while (parser_accept(parser, ","));
    return names;
}

static bool sees_purged(const Parser *parser) {
    Parser after = *parser;
    parser_take(&after);
    return parser_sees_any(&after, "USING|,|. *");
}

/* delete: FROM target [USING from] | purged FROM from | FROM purged USING from */
static void parse_delete(Parser *parser, AstWrite *write) {
    bool has_from = parser_accept(parser, "FROM");
    if (dialect_has(parser->dialect, WRITES_TO_JOINS) && (!has_from || sees_purged(parser))) {
        write->purged = parse_purged(parser);
        parser_expect(parser, has_from ? "USING" : "FROM");
        write->target = parse_from(parser);
        return;
    }
    if (!has_from)
        parser_fail_expecting(parser, "FROM");
    write->target = parse_target(parser, WRITE_DELETE);
    if (write->target->alias.text)
        parser_restrict(parser, write->target->alias.span, ON_POSTGRES | ON_MYSQL_8,
                        N_("takes no alias here"), N_("write DELETE alias FROM table alias"));
    if (dialect_has(parser->dialect, DELETES_USING) && parser_accept(parser, "USING"))
        write->others = parse_from(parser);
}

/* when: WHEN [NOT] MATCHED [BY side] [AND expr] THEN (UPDATE ... | INSERT ... | DELETE | ...) */
static AstBranch parse_when(Parser *parser, int start) {
    static const MergeCase CASES[] = {WHEN_MATCHED, WHEN_NO_SOURCE, WHEN_NO_TARGET, WHEN_NO_TARGET};
    int form =
        parser_choose(parser, "MATCHED|NOT MATCHED BY SOURCE|NOT MATCHED BY TARGET|NOT MATCHED");
    if (form < 0)
        parser_fail_expecting(parser, N_("MATCHED or NOT MATCHED"));
    AstBranch branch = {.when = CASES[MAX(form, 0)]};
    AstAction *action = &branch.action;
    action->condition = parser_accept(parser, "AND") ? parse_expr(parser) : NULL;
    parser_expect(parser, "THEN");
    if (branch.when == WHEN_NO_TARGET && parser_accept(parser, "INSERT")) {
        action->kind = WRITE_INSERT;
        parse_new_rows(parser, action);
        if (action->rows.count != 1)
            parser_fail(parser, ERROR_SYNTAX, parser_span_from(parser, start),
                        _("MERGE inserts one row of VALUES"));
    } else if (branch.when != WHEN_NO_TARGET && parser_accept(parser, "UPDATE SET")) {
        action->kind = WRITE_UPDATE;
        parse_assignments(parser, action);
    } else if (branch.when != WHEN_NO_TARGET && parser_accept(parser, "DELETE")) {
        action->kind = WRITE_DELETE;
    } else {
        parser_expect(parser, "DO NOTHING");
    }
    action->span = parser_span_from(parser, start);
    return branch;
}

/* merge: INTO target USING from ON expr when+ */
static void parse_merge(Parser *parser, AstWrite *write) {
    parser_expect(parser, "INTO");
    write->target = parse_target(parser, WRITE_MERGE);
    parser_expect(parser, "USING");
    write->others = parse_from(parser);
    parser_expect(parser, "ON");
    write->on = parse_expr(parser);
    do {
        int start = parser_offset(parser);
        parser_expect(parser, "WHEN");
        LIST_PUSH(parser->arena, &write->branches, parse_when(parser, start));
    } while (parser_sees(parser, "WHEN"));
}

/* choice: [WHERE expr] [order_by] [LIMIT expr] */
static void parse_choice_of_rows(Parser *parser, AstQuery *query) {
    query->select.where = parse_where(parser);
    int start = parser_offset(parser);
    query->order = parse_order_by(parser);
    if (parser_accept(parser, "LIMIT"))
        query->limit = parse_expr(parser);
    if (query->limit || query->order.count)
        parser_restrict(parser, parser_span_from(parser, start),
                        query->write->target->kind == FROM_TABLE && !query->write->purged.count
                            ? ON_MYSQL
                            : ON_NONE,
                        N_("takes no ORDER BY or LIMIT in this write"), NULL);
}

/* returning: RETURNING item (',' item)* */
static void parse_returning(Parser *parser, AstQuery *query) {
    const AstWrite *write = query->write;
    bool in_mariadb = write->action.kind != WRITE_UPDATE && !write->purged.count;
    if (parser_choose_on(parser, ON_POSTGRES | (in_mariadb ? ON_MARIADB : 0), "RETURNING") < 0)
        return;
    do
        LIST_PUSH(parser->arena, &query->select.items, parse_item(parser));
    while (parser_accept(parser, ","));
}

/* write: ((INSERT | REPLACE) insert | (UPDATE update | DELETE delete) choice | MERGE merge) ... */
AstQuery *parse_write_statement(Parser *parser) {
    AstQuery *query = ast_query_new(parser, QUERY_WRITE, parser_offset(parser));
    AstWrite *write = query->write = ARENA_NEW(parser->arena, AstWrite);
    parser->statement->writes = true;
    if (parser_choose_on(parser, ON_POSTGRES_FROM_14, "MERGE") >= 0) {
        write->action.kind = WRITE_MERGE;
        parse_merge(parser, write);
    } else if (parser_choose_on(parser, ON_MYSQL, "REPLACE") >= 0) {
        write->action.kind = WRITE_INSERT;
        write->resolution = RESOLVE_REPLACE;
        parse_insert(parser, write);
    } else {
        write->action.kind =
            WRITE_INSERT + (WriteKind)parser_choose(parser, "INSERT|UPDATE|DELETE");
        write->resolution = parse_resolution(parser);
        if (write->action.kind == WRITE_INSERT) {
            parse_insert(parser, write);
        } else {
            (write->action.kind == WRITE_UPDATE ? parse_update : parse_delete)(parser, write);
            parse_choice_of_rows(parser, query);
        }
    }
    parse_returning(parser, query);
    query->span = write->action.span = parser_span_from(parser, query->span.start);
    return query;
}
