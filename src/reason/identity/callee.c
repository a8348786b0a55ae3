#include "reason/identity/callee.h"

#include "base/words.h"
#include "engine/schemas/clock.h"
#include "sql/function/aggregate.h"
#include "sql/syntax/parser.h"

enum { DESCRIBES_FUNCTIONS = POSTGRES };

/* Beside the reserved words and the types. */
static const char KEYWORDS[] =
    "any some array row cast filter over sets rollup cube grouping conflict key index partition "
    "against columns lateral interval value by zone escape ilike glob regexp rlike to of div xor "
    "operator varying second offset first next raise if elsif elseif return returning both "
    "leading trailing for distinctrow overlaps symmetric insert materialized";

static const char ROW_COLLECTORS[] =
    "array_agg json_agg jsonb_agg json_agg_strict jsonb_agg_strict any_value";

/* The first that fits decides. A `*` stands for any ending. */
static const struct {
    unsigned dialects;
    Callee callee;
    const char *names;
} KINDS[] = {
    {POSTGRES, CALLEE_STEADY, "pg_typeof pg_size_pretty pg_size_bytes pg_input_is_valid"},
    {POSTGRES, CALLEE_VOLATILE,
     "random* setseed gen_random_uuid uuidv* array_sample array_shuffle nextval currval lastval "
     "setval clock_timestamp timeofday set_config current_query pg_* txid_* mxid_age inet_client_* "
     "lo_* loread lowrite brin_* gin_* ts_stat ts_rewrite cursor_to_* database_to_* query_to_* "
     "schema_to_* table_to_*"},
    {MYSQL, CALLEE_VOLATILE,
     "rand random_bytes uuid uuid_short uuid_v* sys_guid encrypt des_* nextval lastval setval "
     "sysdate sleep benchmark get_lock release_* is_free_lock is_used_lock load_file master_* "
     "source_* wait_* wsrep_* ps_* binlog_* connection_id last_insert_id row_count found_rows "
     "default"},
    {SQLITE, CALLEE_VOLATILE,
     "random randomblob changes total_changes last_insert_rowid load_extension optimize "
     "sqlite_offset fts* rtree*"},
    {ANY_DIALECT, CALLEE_AGGREGATE, "median percentile*"},
    {POSTGRES, CALLEE_AGGREGATE, "corr covar_* regr_* range_agg range_intersect_agg"},
    {POSTGRES, CALLEE_COLLECTOR,
     "array_agg json_agg* jsonb_agg* json_object_agg* jsonb_object_agg* xmlagg mode"},
    {POSTGRES | MYSQL, CALLEE_COLLECTOR, "json_arrayagg json_objectagg any_value"},
    {MYSQL, CALLEE_COLLECTOR, "st_collect"},
    {SQLITE, CALLEE_COLLECTOR, "json_group_* jsonb_group_*"},
    {POSTGRES, CALLEE_SET,
     "unnest generate_* json_each* jsonb_each* json_array_elements* jsonb_array_elements* "
     "json_object_keys jsonb_object_keys"},
};

/*
 * The greatest Callee among the functions of a name, or '' if there is none. A stable function of
 * an extension that returns rows may run any query, as crosstab does. One in SQL that the catalog
 * does not have cannot be read.
 */
static const char DESCRIPTION[] =
    "SELECT COALESCE(max(CASE"
    " WHEN provolatile = 'v' OR (is_added AND proretset AND provolatile = 's')"
    "  OR (is_added AND lanname NOT IN ('c', 'internal') AND NOT EXISTS"
    "   (SELECT FROM pg_catalog.pg_depend WHERE objid = p.oid AND deptype = 'e')) THEN %d"
    " WHEN prokind = 'a' THEN %d WHEN proretset THEN %d ELSE %d END)::text, '')"
    " FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = prolang,"
    " LATERAL (SELECT pronamespace <> 'pg_catalog'::regnamespace AS is_added) added"
    " WHERE proname = '%s'";

static bool fits(const char *name, const char *patterns) {
    for (const char *at = patterns; *at; at += strspn(at, "* ")) {
        size_t length = strcspn(at, "* ");
        if (strncmp(at, name, length) == 0 && (at[length] == '*' || name[length] == '\0'))
            return true;
        at += length;
    }
    return false;
}

/* False if it has no such function, or cannot be asked. */
static bool ask_server(Callees *callees, const char *name, Callee *callee) {
    if (!callees->server || !dialect_has(engine_dialect(callees->server), DESCRIBES_FUNCTIONS) ||
        name[strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_")])
        return false;
    Arena *arena = callees->arena;
    callees->answers = callees->answers ?: arena_new_table(arena, g_str_hash, g_str_equal);
    const char *answer = g_hash_table_lookup(callees->answers, name);
    if (!answer) {
        TextList texts = {0};
        const char *sql = arena_printf(arena, DESCRIPTION, CALLEE_VOLATILE, CALLEE_COLLECTOR,
                                       CALLEE_SET, CALLEE_STEADY, name);
        bool is_answered = engine_select_texts(callees->server, sql, callees->deadline, arena,
                                               &texts, &(Error){0});
        answer = is_answered && texts.count == 1 ? texts.items[0]
                                                 : arena_printf(arena, "%d", CALLEE_VOLATILE);
        g_hash_table_insert(callees->answers, arena_strdup(arena, name), (void *)answer);
    }
    *callee = (Callee)g_ascii_digit_value(answer[0]);
    return answer[0] != '\0';
}

bool token_calls_routine(const Sketch *sketch, const Token *token) {
    const Catalog *catalog = sketch->catalog;
    bool may_be_call =
        token_is(token + 1, "(") || (token_is(sketch_before(sketch, token), ".") &&
                                     dialect_has(catalog->dialect, TABLES_ARE_VALUES));
    return token_may_be_name(token) && may_be_call && sketch_role(sketch, token) == ROLE_UNKNOWN &&
           LIST_ANY(routine, catalog->script,
                    routine->kind == DDL_ROUTINE && !routine->undone &&
                        catalog_same_name(catalog, routine->name.text, sketch_name(sketch, token)));
}

static bool may_return_rows(const Sketch *sketch, const Token *name) {
    const Catalog *catalog = sketch->catalog;
    return LIST_ANY(routine, catalog->script,
                    routine->kind == DDL_ROUTINE &&
                        catalog_same_name(catalog, routine->name.text, sketch_name(sketch, name)) &&
                        (catalog_mentions(catalog, routine->span, "setof") ||
                         catalog_mentions(catalog, routine->span, "table")));
}

static Callee classify(Callees *callees, const Sketch *sketch, const Token *token) {
    const Dialect *dialect = sketch->catalog->dialect;
    const char *name = arena_take(sketch->arena, g_ascii_strdown(token->text, -1));
    const __typeof__(*KINDS) *listed =
        TABLE_FIND(each, KINDS, dialect_has(dialect, each->dialects) && fits(name, each->names));
    if (listed)
        return listed->callee;
    /* The server has a function of ours by such a name, which stops its clock. */
    if (clock_use_at(dialect, sketch->tokens, token) == CLOCK_READ)
        return CALLEE_STEADY;
    Passage arguments = sketch_inside(sketch, token + 1);
    arguments.end = sketch_find(sketch, arguments, "order") ?: arguments.end;
    int count = sketch_split(sketch, arguments).count;
    const AggregateFunction *aggregate = aggregate_find(dialect, name, count);
    /* MySQL's take lists, and SQLite's min and max of several are no aggregates. */
    if (!aggregate && !function_find(dialect, name, count))
        aggregate = aggregate_find(dialect, name, 1);
    if (aggregate)
        return aggregate->kind == AGGREGATE_CONCAT       ? CALLEE_COLLECTOR
               : aggregate_needs_window(aggregate->kind) ? CALLEE_STEADY
                                                         : CALLEE_AGGREGATE;
    if (token_calls_routine(sketch, token) && !function_exists(dialect, name))
        return may_return_rows(sketch, token) ? CALLEE_SET : CALLEE_STEADY;
    Callee callee = CALLEE_STEADY;
    if (strcmp(name, sketch_name(sketch, token)) == 0 && ask_server(callees, name, &callee))
        return callee;
    bool is_keyword = token->kind == TOKEN_WORD &&
                      (word_is_reserved(name) || word_in(name, KEYWORDS) || word_starts_type(name));
    return is_keyword || function_exists(dialect, name) ? CALLEE_STEADY : CALLEE_VOLATILE;
}

/* PostgreSQL reads `t.json_agg` as `json_agg(t)`, if t has no such column. */
static bool is_attribute_call(const Sketch *sketch, const Token *token) {
    return token_may_be_name(token) && !token_is(token + 1, "(") &&
           token_is(sketch_before(sketch, token), ".") &&
           dialect_has(sketch->catalog->dialect, TABLES_ARE_VALUES) &&
           word_in(sketch_name(sketch, token), ROW_COLLECTORS);
}

Callee callee_at(Callees *callees, const Sketch *sketch, const Token *token) {
    const Token *before = sketch_before(sketch, token);
    if (is_attribute_call(sketch, token))
        return CALLEE_VOLATILE;
    if (!token_may_be_name(token) || !token_is(token + 1, "(") ||
        sketch_role(sketch, token) != ROLE_UNKNOWN || token_is(before, "::") ||
        token_is(before, "AS"))
        return CALLEE_STEADY;
    bool is_known_schema =
        !token_is(before, ".") || token_calls_routine(sketch, token) ||
        token_is(sketch_before(sketch, before), "pg_catalog") ||
        (callees->server && dialect_has(sketch->catalog->dialect, DESCRIBES_FUNCTIONS));
    return is_known_schema ? classify(callees, sketch, token) : CALLEE_VOLATILE;
}
