/* The words that an editor offers: those of the dialect that a learner is likely to want. */
#include "app/server/routes.h"

typedef struct {
    unsigned dialects;
    const char *words; /* spaces separate them */
} WordGroup;

static const WordGroup KEYWORDS[] = {
    {ANY_DIALECT,
     "ALL AND AS ASC BETWEEN BY CASE CAST CROSS CURRENT CURRENT_DATE CURRENT_TIME "
     "CURRENT_TIMESTAMP "
     "DEFAULT DELETE DESC DISTINCT ELSE END ESCAPE EXCEPT EXISTS FALSE FOLLOWING FROM GROUP HAVING "
     "IN INNER INSERT INTERSECT INTO IS JOIN LEFT LIKE LIMIT NATURAL NOT NULL OFFSET ON OR ORDER "
     "OUTER OVER PARTITION PRECEDING RANGE RECURSIVE RIGHT ROW ROWS SELECT SET THEN TRUE UNBOUNDED "
     "UNION UPDATE USING VALUES WHEN WHERE WINDOW WITH"},
    {SQLITE | POSTGRES, "CONFLICT DO FILTER FIRST FULL LAST NOTHING NULLS RETURNING"},
    {POSTGRES | MYSQL, "ANY INTERVAL ROLLUP"},
    {SQLITE | MYSQL, "IGNORE"},
    {SQLITE, "GLOB"},
    {POSTGRES, "ARRAY FETCH ILIKE LATERAL ONLY"},
    {MYSQL, "DIV DUPLICATE KEY REGEXP SEPARATOR"},
    {0},
};

static const WordGroup TYPES[] = {
    {ANY_DIALECT, "BOOLEAN CHAR DATE DECIMAL INTEGER NUMERIC REAL TEXT VARCHAR"},
    {POSTGRES | MYSQL, "BIGINT JSON SMALLINT TIME TIMESTAMP"},
    {SQLITE | MYSQL, "BLOB DATETIME"},
    {POSTGRES, "BYTEA JSONB SERIAL TIMESTAMPTZ UUID"},
    {MYSQL, "DOUBLE SIGNED UNSIGNED"},
    {0},
};

static const WordGroup FUNCTIONS[] = {
    {ANY_DIALECT,
     "ABS AVG CEIL COALESCE COUNT DATE DENSE_RANK FIRST_VALUE FLOOR LAG LAST_VALUE LEAD LENGTH "
     "LOWER LTRIM MAX MIN MOD NTILE NULLIF PERCENT_RANK POWER RANK REPLACE ROUND ROW_NUMBER RTRIM "
     "SIGN SQRT SUBSTR SUBSTRING SUM TRIM UPPER"},
    {POSTGRES | MYSQL, "CHAR_LENGTH CONCAT CONCAT_WS EXTRACT GREATEST LEAST LPAD NOW POSITION "
                       "REGEXP_REPLACE REVERSE RPAD STDDEV VARIANCE"},
    {SQLITE | POSTGRES, "RANDOM TRUNC"},
    {SQLITE | MYSQL, "GROUP_CONCAT IFNULL INSTR JSON_EXTRACT"},
    {SQLITE, "DATETIME IIF JULIANDAY PRINTF STRFTIME TOTAL TYPEOF"},
    {POSTGRES, "AGE ARRAY_AGG BOOL_AND BOOL_OR DATE_PART DATE_TRUNC GENERATE_SERIES INITCAP "
               "PERCENTILE_CONT SPLIT_PART STRING_AGG STRPOS TO_CHAR TO_DATE UNNEST"},
    {MYSQL, "CURDATE DATE_ADD DATE_FORMAT DATE_SUB DATEDIFF DAY DAYNAME DAYOFWEEK HOUR IF LAST_DAY "
            "MINUTE MONTH RAND STR_TO_DATE TIMESTAMPDIFF YEAR"},
    {0},
};

static int compare_words(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static json_t *words_to_json(Arena *arena, const Dialect *dialect, const WordGroup *groups) {
    TextList words = {0};
    for (const WordGroup *group = groups; group->words; group++) {
        g_auto(GStrv) parts = g_strsplit(group->words, " ", -1);
        for (char **part = parts; *part && dialect_has(dialect, group->dialects); part++)
            LIST_PUSH(arena, &words, arena_strdup(arena, *part));
    }
    LIST_SORT_WITH(words, compare_words, NULL);
    return text_list_to_json(words);
}

json_t *job_words(Job *job) {
    Arena *arena = job->arena;
    const Dialect *dialect = job_dialect(job);
    if (job_refused(job))
        return NULL;
    return json_pack("{s:o, s:o, s:o}", "keywords", words_to_json(arena, dialect, KEYWORDS),
                     "functions", words_to_json(arena, dialect, FUNCTIONS), "types",
                     words_to_json(arena, dialect, TYPES));
}
