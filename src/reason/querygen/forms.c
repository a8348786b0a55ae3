/* The expressions that the inventor knows. A new one is a line here. */
#include "reason/querygen/inventor.h"

static const SqlForm INTEGERS[] = {
    {30, EVERY, "$i {+;-;+;-;*} $i"},
    {5, EVERY, "- $i"},
    {5, EVERY, "ABS($i)"},
    {5, EVERY & ~MYSQL, "$i / {2;3;NULLIF($i, 0)}"},
    {3, MYSQL, "$i DIV $i"},
    {5, ANY_DIALECT, "$i % {2;3;NULLIF($i, 0)}"},
    {3, SQLITE | POSTGRES, "$i {&;|} $i"},
    {1, SQLITE | POSTGRES, "{~ $i;$i {<<;>>} {1;2}}"},
    {4, ANY_DIALECT, "LENGTH($t)"},
    {2, SERVERS | STANDARD, "{CHAR_LENGTH($t);POSITION($t IN $t)}"},
    {2, LOOSE, "{INSTR($t, $t);SIGN($i)}"},
    {6, LOOSE, "$b"},
    {3, SQLITE, "{+ $i;LIKELY($i);MIN($i, $i);MAX($i, $i)}"},
    {3, SERVERS, "{LEAST;GREATEST}($i, $i)"},
    {4, SQLITE, "CAST($x AS {INTEGER;NUMERIC})"},
    {2, POSTGRES, "CAST({$n;$b;$i} AS INTEGER)"},
    {2, MYSQL, "CAST({$n;$i} AS SIGNED)"},
    {2, SQLITE, "CAST(STRFTIME({'%Y';'%m';'%w'}, $d) AS INTEGER)"},
    {2, POSTGRES, "$d - $d"},
    {3, MYSQL, "{DATEDIFF($d, $d);YEAR($d);MONTH($d);DAYOFWEEK($d);HOUR($m)}"},
    {3, POSTGRES | WIDE,
     "{CARDINALITY($a);ARRAY_LENGTH($a, 1);($a)[{1;2;$i}];ARRAY_POSITION($a, $i)}"},
    {1, SQLITE | WIDE, "JSON_ARRAY_LENGTH($j)"},
    {1, MYSQL | WIDE, "JSON_LENGTH($j)"},
    {0},
};

static const SqlForm FRACTIONS[] = {
    {20, EVERY, "$n {+;-;*} {$n;$i}"},
    {6, EVERY | QUOTIENT, "$n / {2;4.0;NULLIF($n, 0)}"},
    {4, MYSQL | QUOTIENT, "$i / $i"},
    {4, EVERY, "{ABS($n);- $n}"},
    {4, ANY_DIALECT, "ROUND($n)"},
    {3, LOOSE, "ROUND($n, 1)"},
    {3, SERVERS, "{FLOOR;CEIL}($n)"},
    {3, SQLITE, "CAST($x AS REAL)"},
    {3, SERVERS, "CAST({$i;$n} AS DECIMAL(8, 1))"},
    {2, SQLITE, "JULIANDAY($d) - JULIANDAY($d)"},
    {2, POSTGRES, "EXTRACT({YEAR;MONTH;DOW} FROM $d)"},
    {0},
};

static const SqlForm TEXTS[] = {
    {10, EVERY & ~MYSQL, "$t || $t"},
    {8, SERVERS, "CONCAT($t, {$t;$i})"},
    {10, EVERY, "{UPPER;LOWER}($t)"},
    {4, ANY_DIALECT, "{TRIM;LTRIM;RTRIM}($t)"},
    {6, ANY_DIALECT, "SUBSTR($t, {1;2}{;, 1;, 2})"},
    {3, ANY_DIALECT, "REPLACE($t, $T, $T)"},
    {3, SERVERS, "{REVERSE($t);LEFT($t, 1);RIGHT($t, 2)}"},
    {6, SQLITE, "$t COLLATE {NOCASE;BINARY;RTRIM}"},
    {4, SQLITE, "{CAST($x AS TEXT);TYPEOF($x);+ $t}"},
    {2, POSTGRES, "CAST({$i;$d} AS TEXT)"},
    {2, MYSQL, "{CAST($i AS CHAR);DATE_FORMAT($d, '%Y-%m')}"},
    {1, POSTGRES, "TO_CHAR($d, 'YYYY-MM')"},
    {4, POSTGRES | WIDE,
     "{$j ->> {'a';'b';0};JSONB_TYPEOF($j);ARRAY_TO_STRING($a, ',');CAST($u AS TEXT)}"},
    {3, SQLITE | WIDE, "{JSON_EXTRACT;JSON_TYPE}($j, {'\\$.a';'\\$.b[0]';'\\$[1]'})"},
    {3, MYSQL | WIDE, "JSON_UNQUOTE(JSON_EXTRACT($j, {'\\$.a';'\\$.b[0]';'\\$[1]'}))"},
    {0},
};

static const SqlForm DATES[] = {
    {4, SQLITE, "DATE($d, {'+1 day';'-1 month';'start of month'})"},
    {2, ANY_DIALECT, "DATE($m)"},
    {4, POSTGRES, "$d {+;-} $i"},
    {4, MYSQL, "$d {+;-} INTERVAL $i {DAY;MONTH}"},
    {2, SERVERS | STANDARD, "CAST($m AS DATE)"},
    {0},
};

static const SqlForm MOMENTS[] = {
    {4, SQLITE, "DATETIME({$d;$m}{;, '+1 hour'})"},
    {4, POSTGRES, "{$d;$m} + INTERVAL {'1 month';'2 hours'}"},
    {2, POSTGRES, "DATE_TRUNC({'day';'month'}, $m)"},
    {4, MYSQL, "$m + INTERVAL $i {HOUR;DAY}"},
    {2, POSTGRES | STANDARD, "CAST($d AS TIMESTAMP)"},
    {0},
};

static const SqlForm CONDITIONS[] = {
    {25, EVERY, "$k $o $x"},
    {15, EVERY, "$k $o $X"},
    {10, EVERY, "$x $o $x"},
    {3, EVERY, "$n $o $i"},
    {2, LOOSE, "$i $o {'1';'2';$t}"},
    {10, EVERY, "$b AND $b"},
    {14, EVERY, "$b OR $b"},
    {3, EVERY, "$k = $x OR $k = $x"},
    {6, EVERY, "NOT $b"},
    {12, EVERY, "$x IS {;NOT }NULL"},
    {5, EVERY, "$b IS {;NOT }{TRUE;FALSE}"},
    {5, EVERY & ~MYSQL, "$x IS {;NOT }DISTINCT FROM $x"},
    {4, MYSQL, "$x <=> $x"},
    {1, MYSQL, "$b XOR $b"},
    {6, EVERY, "$x {;NOT }BETWEEN $x AND $x"},
    {7, EVERY, "$k {;NOT }IN ({$X;$x}{;, $X;, $X, $x})"},
    {3, ANY_DIALECT, "($x, $y) $o ($x, $y)"},
    {1, SERVERS, "($x, $y) {;NOT }IN (($x, $y), ($x, $y))"},
    {3, ANY_DIALECT | WIDE, "($k, $l) $o ({$X, $Y;$k, $l;$X, $l})"},
    {3, SERVERS | WIDE, "({$k, $l;$X, $Y}) {;NOT }IN (({$X, $Y;$k, $Y}){;, ($X, $y)})"},
    {2, SQLITE | POSTGRES | WIDE, "($k, $l) {;NOT }IN (VALUES ($X, $Y){;, ($X, $Y)})"},
    {1, SQLITE | POSTGRES | WIDE, "($k, $l) {;NOT }BETWEEN ($X, $y) AND ($x, $Y)"},
    {1, SQLITE | POSTGRES | WIDE, "($k, $l) IS {;NOT }DISTINCT FROM ($x, $y)"},
    {1, MYSQL | WIDE, "($k, $l) <=> ($x, $y)"},
    {1, ANY_DIALECT | WIDE, "($k, $l, $i) $o ($x, $y, $i)"},
    {4, EVERY, "$t {;NOT }LIKE {'a%';'%b';'_';'A%';'%';'a_%';'1%'}"},
    {1, ANY_DIALECT, "$t LIKE {$t;'a!%' ESCAPE '!'}"},
    {1, SQLITE, "$t GLOB {'a*';'?';'[a-b]*'}"},
    {1, POSTGRES, "$t ILIKE 'a%'"},
    {4, POSTGRES | WIDE, "{$i $o {ANY;ANY;ALL} ($a);$a {@>;<@;&&} $a}"},
    {3, POSTGRES | WIDE, "{$j {@>;<@} $j;JSONB_EXISTS($j, 'a')}"},
    {1, MYSQL | WIDE, "JSON_CONTAINS_PATH($j, 'one', '\\$.a')"},
    {2, LOOSE, "$i"},
    {0},
};

static const SqlForm UUIDS[] = {
    {1, ANY_DIALECT, "COALESCE($u, $U)"},
    {0},
};

static const SqlForm ARRAYS[] = {
    {3, POSTGRES, "ARRAY[$i{;, $i}]"},
    {3, POSTGRES, "$a || {$a;$i}"},
    {3, POSTGRES, "{ARRAY_APPEND;ARRAY_REMOVE}($a, $i)"},
    {0},
};

static const SqlForm DOCUMENTS[] = {
    {4, POSTGRES, "$j {-> {'a';'b';0};|| $j}"},
    {3, POSTGRES, "{JSONB_BUILD_OBJECT('a', {$i;$t});JSONB_BUILD_ARRAY($i, $t);TO_JSONB($i)}"},
    {1, POSTGRES, "JSONB_SET($j, '\\{a\\}', $j)"},
    {3, LOOSE, "{JSON_OBJECT('a', {$I;$T});JSON_ARRAY($I, $T)}"},
    {2, LOOSE, "{JSON_SET($j, '\\$.a', $I);JSON_REMOVE($j, '\\$.a')}"},
    {0},
};

const SqlForm *const OPERATIONS[SORT_COUNT] = {INTEGERS,   FRACTIONS, TEXTS,  DATES,    MOMENTS,
                                               CONDITIONS, UUIDS,     ARRAYS, DOCUMENTS};

/* These yield the sort that they are given. */
const SqlForm ALIKE[] = {
    {8, EVERY, "COALESCE($x, $x)"},
    {4, EVERY, "NULLIF($x, $x)"},
    {8, EVERY, "CASE WHEN $b THEN $x {;ELSE $x ;WHEN $b THEN $x ELSE $x }END"},
    {3, EVERY, "CASE $y WHEN $y THEN $x ELSE $x END"},
    {2, LOOSE, "IFNULL($x, $x)"},
    {2, SQLITE, "IIF($b, $x, $x)"},
    {2, MYSQL, "IF($b, $x, $x)"},
    {0},
};

const SqlForm SUBQUERY_TESTS[] = {
    {10, EVERY, "{;NOT }EXISTS $e"},
    {12, EVERY, "$x {;NOT }IN $q"},
    {3, ANY_DIALECT, "($x, $y) {;NOT }IN $r"},
    {4, ANY_DIALECT | WIDE, "($k, $l) {;;NOT }IN $r"},
    {7, SERVERS | STANDARD, "$x $o {ANY;ALL} $q"},
    {0},
};

/* Each has a column in it, since a constant would be taken for a position. */
const SqlForm GROUP_KEYS[] = {
    {3, EVERY, "COALESCE($k, $X)"},
    {1, EVERY, "NULLIF($k, $X)"},
    {1, EVERY, "CASE WHEN $k $o $X THEN $k ELSE $X END"},
    {0},
};

/* In these two tables SORT_COUNT is the sort of $x. */
const SqlForm FOLDS[] = {
    {12, EVERY, "COUNT(*)", SORT_INTEGER},
    {10, EVERY, "COUNT({;;DISTINCT }$x)", SORT_INTEGER},
    {10, EVERY, "SUM({;;;DISTINCT }$i)", SORT_INTEGER},
    {3, EVERY, "SUM($n)", SORT_FRACTION},
    {5, EVERY | QUOTIENT, "AVG({;;;DISTINCT }{$i;$n})", SORT_FRACTION},
    {18, EVERY, "{MIN;MAX}($x)", SORT_COUNT},
    {5, SQLITE | POSTGRES, "{COUNT(*);SUM($i);MAX($i)} FILTER (WHERE $b)", SORT_INTEGER},
    {1, SQLITE, "TOTAL($n)", SORT_FRACTION},
    {1, SQLITE, "GROUP_CONCAT($t)", SORT_TEXT},
    {1, MYSQL, "GROUP_CONCAT($t{; ORDER BY $k})", SORT_TEXT},
    {1, POSTGRES, "STRING_AGG($t, ','{; ORDER BY $k})", SORT_TEXT},
    {2, POSTGRES, "{BOOL_AND;BOOL_OR}($b)", SORT_TRUTH},
    {1, POSTGRES, "{BIT_AND;BIT_OR}($i)", SORT_INTEGER},
    {1, POSTGRES | WIDE, "ARRAY_AGG($i ORDER BY $k)", SORT_ARRAY},
    {1, POSTGRES | WIDE, "JSONB_AGG($k ORDER BY $k)", SORT_DOCUMENT},
    {0},
};

const SqlForm WINDOW_CALLS[] = {
    {10, ANY_DIALECT, "{ROW_NUMBER;RANK;DENSE_RANK}()", SORT_INTEGER},
    {1, ANY_DIALECT, "NTILE({2;3})", SORT_INTEGER},
    {1, ANY_DIALECT, "{PERCENT_RANK;CUME_DIST}()", SORT_FRACTION},
    {3, ANY_DIALECT, "{LAG;LEAD}($x{;, 2;, 0})", SORT_COUNT},
    {2, SQLITE | POSTGRES, "{LAG;LEAD}($x, 1, $x)", SORT_COUNT},
    {0},
};

const SqlForm FRAMES[] = {
    {10, ANY_DIALECT, ""},
    {6, ANY_DIALECT,
     " ROWS BETWEEN {UNBOUNDED PRECEDING;1 PRECEDING;CURRENT ROW} AND "
     "{CURRENT ROW;1 FOLLOWING;UNBOUNDED FOLLOWING}"},
    {2, ANY_DIALECT, " ROWS BETWEEN {2 PRECEDING AND 1 PRECEDING;1 FOLLOWING AND 2 FOLLOWING}"},
    {3, ANY_DIALECT, " RANGE BETWEEN {UNBOUNDED PRECEDING;CURRENT ROW} AND UNBOUNDED FOLLOWING"},
    {3, SQLITE | POSTGRES,
     " {GROUPS;ROWS} BETWEEN {1;UNBOUNDED} PRECEDING AND {CURRENT ROW;1 FOLLOWING}"
     "{; EXCLUDE CURRENT ROW; EXCLUDE GROUP; EXCLUDE TIES}"},
    {0},
};
