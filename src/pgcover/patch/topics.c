#include "pgcover/patch/topics.h"

#include "pgcover/patch/text.h"

/* Guesses: an author picks the words of a subject, while changed lines name much in passing. */
enum { MOST_FEATURES = 6, SUBJECT_WEIGHT = 6, PATH_WEIGHT = 4, LINE_WEIGHT = 1 };

/* A feature with so many times less weight than the best is taken for chance. */
enum { FAINTEST = 4 };

/* The first that fits counts. */
static const struct {
    const char *prefix;
    const char *module;
} MODULES[] = {
    {"access/brin/", "brin"},
    {"access/gin/", "gin"},
    {"access/gist/", "gist"},
    {"access/hash/", "hash index"},
    {"access/heap/", "heap"},
    {"access/nbtree/", "btree"},
    {"access/spgist/", "spgist"},
    {"access/transam/", "transactions and WAL"},
    {"access/rmgrdesc/", "transactions and WAL"},
    {"access/", "access methods"},
    {"catalog/", "catalog"},
    {"commands/", "commands"},
    {"executor/", "executor"},
    {"foreign/", "foreign data"},
    {"jit/", "JIT"},
    {"libpq/", "connections"},
    {"nodes/", "nodes"},
    {"optimizer/", "planner"},
    {"parser/", "parser"},
    {"partitioning/", "partitioning"},
    {"postmaster/", "server processes"},
    {"regex/", "regular expressions"},
    {"replication/", "replication"},
    {"rewrite/", "rewriter"},
    {"statistics/", "statistics"},
    {"storage/", "storage"},
    {"tcop/", "statement dispatch"},
    {"tsearch/", "text search"},
    {"snowball/", "text search"},
    {"utils/adt/", "data types"},
    {"utils/cache/", "caches"},
    {"utils/mb/", "encodings"},
    {"utils/misc/guc", "settings"},
    {"utils/mmgr/", "memory"},
    {"utils/sort/", "sorting"},
    {"utils/", "utilities"},
    {"src/pl/plpgsql/", "PL/pgSQL"},
    {"src/pl/", "procedural languages"},
    {"src/bin/", "client programs"},
    {"src/interfaces/", "client libraries"},
    {"src/timezone/", "time zones"},
    {"src/common/", "common code"},
    {"src/port/", "common code"},
    {"src/test/", "tests"},
};

/*
 * Text is cut into lower-case words, at capitals too, so RelationGetPartitionKey holds "partition
 * key". A sign matches at the start of a word; one that ends with a space, only a whole word.
 */
static const struct {
    const char *name;
    const char *signs;
} FEATURES[] = {
    {"partitioning", "partition|partbound|partprune|partdesc"},
    {"inheritance", "inherit|inh |appendrel|append rel"},
    {"triggers", "trigger|trigdesc|tgrel"},
    {"event triggers", "event trigger|evtcache"},
    {"window functions", "window|winstate"},
    {"aggregates", "agg |aggref|aggregat|aggstate|transfn|pertrans"},
    {"grouping sets", "grouping set|groupingset|rollup|grouping func"},
    {"common table expressions", "cte |ctescan|ctename|common table|recursive union|worktable"},
    {"subqueries", "sublink|sub link|subplan|sub plan|subquer|subselect|lateral"},
    {"joins", "join|nestloop|nest loop|hashjoin|mergejoin"},
    {"set operations", "setop|set op|union |intersect |prepunion"},
    {"sorting", "sort|tuplesort|pathkey|order by"},
    {"parallel query", "parallel|gather"},
    {"views", "view |views |viewdef"},
    {"materialized views", "matview|mat view|materialized view"},
    {"rules", "rule |rules |rewrite define|rewrite handler"},
    {"deparsing", "ruleutils|deparse"},
    {"indexes", "index|btree|nbt|reindex|gin |gist|brin|spg"},
    {"constraints", "constraint|constr |conname|contype|not null"},
    {"foreign keys", "foreign key|fk |fkconstraint|ri triggers"},
    {"generated and identity columns", "generated|attgenerated|identity|attidentity"},
    {"sequences", "sequence|nextval"},
    {"ALTER TABLE", "alter table|tablecmds|at exec|atexec"},
    {"INSERT, UPDATE and DELETE", "modify table|returning|cmd insert|cmd update|cmd delete|dml "},
    {"ON CONFLICT", "on conflict|onconflict|arbiter|speculative"},
    {"MERGE", "merge action|cmd merge|merge stmt"},
    {"COPY", "copy from|copy to |copyfrom|copyto|copy state|cstate"},
    {"VACUUM and ANALYZE", "vacuum|analyze rel|freeze|cluster "},
    {"statistics", "statistic|selfuncs|selectivity|mcv |ndistinct|stats "},
    {"EXPLAIN", "explain|instrument"},
    {"transactions", "xact|transaction|subtrans|savepoint|twophase|two phase"},
    {"row locks", "row mark|rowmark|lock rows|eval plan qual|epq|multixact|tuple lock"},
    {"cursors", "cursor|portal"},
    {"prepared statements", "plancache|cached plan|prepared statement"},
    {"functions and procedures", "procedure|functioncmds|sql function|sql fn|call stmt|spi "},
    {"PL/pgSQL", "plpgsql|pl pg sql"},
    {"privileges", "acl |aclchk|aclcheck|privilege|grant|role |roles |superuser"},
    {"row security", "row security|rowsecurity|rls |policy|policies"},
    {"foreign tables", "fdw|foreign table|foreign scan|foreign server"},
    {"extensions", "extension"},
    {"temporary and unlogged tables", "temp |temporary|unlogged|relpersistence"},
    {"tablespaces", "tablespace|table space"},
    {"operators and their classes", "opclass|op class|opfamily|op family|operatorcmds"},
    {"domains", "domain"},
    {"composite types", "composite|rowtype|row type|row expr|whole row|wholerow"},
    {"enums", "enum "},
    {"arrays", "array"},
    {"ranges", "rangetype|range type|multirange|range bound"},
    {"JSON", "json|jsp "},
    {"XML", "xml|xpath"},
    {"text search", "tsvector|tsquery|ts vector|ts query|tsearch|headline|spell "},
    {"pattern matching", "regex|regcomp|like match|like support"},
    {"dates and times", "timestamp|datetime|date time|interval|timezone|time zone|timetz"},
    {"numbers", "numeric|float|int8 |cash "},
    {"formatting", "formatting|to char|to number"},
    {"collations and encodings", "collat|locale|encoding|mblen|wchar"},
    {"TOAST and large objects", "toast|detoast|large object"},
    {"settings", "guc|config option"},
    {"LISTEN and NOTIFY", "notify|listen "},
    {"logical replication",
     "publication|subscription|reorder buffer|logical decod|replication slot"},
    {"recovery", "recovery|redo|standby|checkpoint|xlog|wal "},
};

enum { FEATURE_COUNT = G_N_ELEMENTS(FEATURES) };

const char *module_of_file(Arena *arena, const char *file) {
    const char *contrib = text_after(file, "contrib/");
    if (contrib)
        return arena_printf(arena, "contrib/%.*s", (int)strcspn(contrib, "/"), contrib);
    file = text_after(file, "src/backend/") ?: text_after(file, "src/include/") ?: file;
    for (size_t i = 0; i < G_N_ELEMENTS(MODULES); i++)
        if (text_after(file, MODULES[i].prefix))
            return MODULES[i].module;
    return "other";
}

/* Each sign adds the weight for each time it is found, up to three. */
static void score_text(Arena *arena, const char *text, int weight, int scores[FEATURE_COUNT]) {
    const char *words = text_words(arena, text);
    for (int i = 0; i < FEATURE_COUNT; i++) {
        g_auto(GStrv) signs = g_strsplit(FEATURES[i].signs, "|", -1);
        for (char **sign = signs; *sign; sign++) {
            int found = 0;
            for (const char *at = words; found < 3 && (at = strstr(at + 1, *sign));)
                found += at[-1] == ' ';
            scores[i] += found * weight;
        }
    }
}

static TextList best_features(Arena *arena, int scores[FEATURE_COUNT]) {
    TextList features = {0};
    int highest = 0;
    while (features.count < MOST_FEATURES) {
        int best = 0;
        for (int i = 1; i < FEATURE_COUNT; i++)
            best = scores[i] > scores[best] ? i : best;
        highest = MAX(highest, scores[best]);
        if (scores[best] * FAINTEST <= highest)
            break;
        LIST_PUSH(arena, &features, FEATURES[best].name);
        scores[best] = 0;
    }
    return features;
}

TextList features_of_change(Arena *arena, const Change *change) {
    g_autoptr(GString) paths = g_string_new(NULL);
    g_autoptr(GString) lines = g_string_new(NULL);
    LIST_FOREACH (file, change->files) {
        if (!path_is_source(file_diff_path(file)))
            continue;
        g_string_append_printf(paths, "%s\n", file_diff_path(file));
        LIST_FOREACH (hunk, file->hunks) {
            g_string_append_printf(lines, "%s\n", hunk->heading);
            LIST_FOREACH (line, hunk->lines)
                if (line->mark != ' ')
                    g_string_append_printf(lines, "%s\n", line->text);
        }
    }
    LIST_FOREACH (target, change->targets) {
        if (!strstr(paths->str, target->file))
            g_string_append_printf(paths, "%s\n", target->file);
        if (change->files.count == 0)
            g_string_append_printf(lines, "%s\n", target->code);
    }
    int scores[FEATURE_COUNT] = {0};
    score_text(arena, change->subject, SUBJECT_WEIGHT, scores);
    score_text(arena, paths->str, PATH_WEIGHT, scores);
    score_text(arena, lines->str, LINE_WEIGHT, scores);
    return best_features(arena, scores);
}
