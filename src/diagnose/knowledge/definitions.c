#include "diagnose/knowledge/definitions.h"

#include "base/language.h"
#include "base/regex.h"
#include "base/words.h"

static const Definition DEFINITIONS[] = {
    {"select|selectlist|选择列表", "SQL-007",
     N_("`SELECT` says which columns or expressions each row of the result has. `*` stands for all "
        "the columns of the tables.")},
    {"from", NULL,
     N_("`FROM` names the tables that a query reads, and says how they are joined. It is the first "
        "step of the query.")},
    {"where|filter|筛选|过滤|筛选条件", "SQL-001, SQL-024",
     N_("`WHERE` keeps the rows for which its condition is true, and drops those for which it is "
        "false or NULL. It runs after the joins and before the groups are made.")},
    {"join|innerjoin|连接|联接|内连接|内联接|表连接|关联", "SQL-028, SQL-030",
     N_("A `JOIN`, or `INNER JOIN`, pairs each row of one table with each row of another for which "
        "the `ON` condition is true. A row with no partner is dropped, and one with several is "
        "repeated.")},
    {"leftjoin|leftouterjoin|左连接|左外连接|左联接", "SQL-027, SQL-036",
     N_("A `LEFT JOIN` pairs rows as a `JOIN` does, and also keeps each row of the table before it "
        "that has no partner, with NULL in the other table's columns.")},
    {"rightjoin|rightouterjoin|右连接|右外连接", "SQL-027",
     N_("A `RIGHT JOIN` pairs rows as a `JOIN` does, and also keeps each row of the table after it "
        "that has no partner, with NULL in the other table's columns.")},
    {"outerjoin|fulljoin|fullouterjoin|外连接|全连接|全外连接", "SQL-027",
     N_("An outer join also keeps rows that have no partner, filled with NULL: `LEFT JOIN` those "
        "of the first table, `RIGHT JOIN` those of the second, and `FULL JOIN` those of both.")},
    {"crossjoin|cartesianproduct|交叉连接|笛卡尔积", "SQL-012",
     N_("A `CROSS JOIN`, or Cartesian product, pairs every row of one table with every row of "
        "another. A comma between tables does the same.")},
    {"selfjoin|自连接", "SQL-015",
     N_("A self join joins a table to itself under two aliases, so that one of its rows can be "
        "compared with another.")},
    {"naturaljoin|using|自然连接", "SQL-081",
     N_("`USING` joins two tables on the listed columns, which both must have. `NATURAL JOIN` does "
        "so on every column name that they share.")},
    {"on|joincondition|连接条件", "SQL-026, SQL-027",
     N_("`ON` says which rows of a join are partners. In a `LEFT JOIN` a row that fails it is "
        "kept, with NULLs, whereas a row that fails `WHERE` is dropped.")},
    {"groupby|group|grouping|分组", "SQL-020, SQL-009",
     N_("`GROUP BY` puts the rows that have the same values of its keys into one group. Each group "
        "gives one row of the result, and an aggregate such as `COUNT` is computed for each.")},
    {"having", "SQL-044, SQL-024",
     N_("`HAVING` keeps the groups for which its condition is true. It runs after `GROUP BY`, so "
        "unlike `WHERE` it can test an aggregate.")},
    {"orderby|asc|desc|sorting|排序|升序|降序", "SQL-011, SQL-078",
     N_("`ORDER BY` sorts the result by its first key, then by the next where that ties. `ASC` is "
        "upwards and the default; `DESC` is downwards. Without it, rows come in no promised "
        "order.")},
    {"limit|offset|分页", "SQL-048",
     N_("`LIMIT n` keeps the first n rows of the result, after `OFFSET` has skipped some. Which "
        "rows are the first is settled only by `ORDER BY`.")},
    {"distinct|去重", "SQL-008",
     N_("`DISTINCT` keeps one of each set of rows that are equal in every column. Inside an "
        "aggregate, as in `COUNT(DISTINCT x)`, it takes each value once.")},
    {"null|空值|threevaluedlogic|三值逻辑", "SQL-025, SQL-054",
     N_("`NULL` stands for a missing value. It is neither 0 nor the empty text. Comparing it with "
        "anything by `=` or `<>` gives NULL, not true or false, so test for it with `IS NULL`.")},
    {"isnull|isnotnull|=null", "SQL-025",
     N_("`x IS NULL` is true if `x` has no value, and `x IS NOT NULL` if it has one. `x = NULL` is "
        "never true.")},
    {"aggregate|aggregation|聚合|聚集", "SQL-024, SQL-029",
     N_("An aggregate, such as `COUNT`, `SUM`, `AVG`, `MIN` or `MAX`, makes one value of the rows "
        "of a group, or of all rows if there is no `GROUP BY`. These five skip NULL.")},
    {"count|count(*)|count(1)|count(column)|count(col)|count(x)|count(distinct)|countdistinct|计数",
     "SQL-043, SQL-036",
     N_("`COUNT(*)` counts rows. `COUNT(x)` counts those in which `x` is not NULL, and "
        "`COUNT(DISTINCT x)` the different values of `x`.")},
    {"sum|求和", "SQL-030, SQL-054",
     N_("`SUM(x)` adds up the values of `x` that are not NULL. If there are none it is NULL, not "
        "0.")},
    {"avg", "SQL-079",
     N_("`AVG(x)` is the mean of the values of `x` that are not NULL. A row with NULL does not "
        "count as 0.")},
    {"min|max", "SQL-009",
     N_("`MIN(x)` and `MAX(x)` are the lowest and the highest value of `x`, with NULL skipped. "
        "They give the value, not the row that has it.")},
    {"subquery|subqueries|nestedquery|子查询|嵌套查询", "SQL-046",
     N_("A subquery is a query in brackets inside another. It can stand for one value, for a list "
        "after `IN`, for a test after `EXISTS`, or for a table in `FROM`.")},
    {"correlatedsubquery|correlatedsubqueries|相关子查询|关联子查询", "SQL-047",
     N_("A correlated subquery uses a column of the query around it, so it has its own result for "
        "each row of that query.")},
    {"in|notin", "SQL-038",
     N_("`x IN (...)` is true if `x` equals one of the values, and `x NOT IN (...)` if it differs "
        "from them all. If one of the values is NULL, `NOT IN` is never true.")},
    {"exists|notexists", "SQL-037, SQL-047",
     N_("`EXISTS (...)` is true if its subquery has a row, and `NOT EXISTS (...)` if it has none. "
        "Neither is ever NULL.")},
    {"like|notlike|wildcard|%|模糊查询|通配符", "SQL-034, SQL-085",
     N_("`LIKE` matches a text against a pattern, in which `%` stands for any run of characters "
        "and `_` for exactly one.")},
    {"between", "SQL-090, SQL-050",
     N_("`x BETWEEN a AND b` means `x >= a AND x <= b`. Both bounds are included, and the lower "
        "comes first.")},
    {"and|or|not|逻辑运算", "SQL-013",
     N_("`AND` is true if both of its sides are, `OR` if at least one is, and `NOT` turns true "
        "into false and back. `NOT` binds tightest and `OR` loosest, so mix them with brackets.")},
    {"<>|!=|不等于", "SQL-049",
     N_("`<>` and `!=` both mean \"is not equal to\". Neither is true where a side is NULL.")},
    {"case|casewhen", "SQL-102, SQL-080",
     N_("`CASE WHEN ... THEN ... ELSE ... END` gives the value after the first condition that is "
        "true. If none is, it gives that after `ELSE`, or NULL.")},
    {"coalesce|ifnull", "SQL-054",
     N_("`COALESCE(a, b, ...)` gives the first of its arguments that is not NULL, so `COALESCE(x, "
        "0)` shows 0 for a missing value. SQLite and MySQL also have `IFNULL(a, b)`.")},
    {"nullif", "SQL-054",
     N_("`NULLIF(a, b)` is NULL if `a` equals `b`, and otherwise `a`. `x / NULLIF(y, 0)` avoids a "
        "division by zero.")},
    {"cast|类型转换", "SQL-035", N_("`CAST(x AS type)` converts a value to another type.")},
    {"as|alias|aliases|别名", "SQL-015, SQL-039",
     N_("An alias is a name that a query gives to a table or to a column of its result, usually "
        "after `AS`. A table that has one is called by it in the rest of the query.")},
    {"union|unionall|并集|联合查询", "SQL-058, SQL-057",
     N_("`UNION` gives the rows of two queries together, without repeats. `UNION ALL` keeps the "
        "repeats. Both queries must have as many columns.")},
    {"intersect|except|交集|差集", "SQL-089",
     N_("`INTERSECT` gives the rows that both queries have, and `EXCEPT` those of the first that "
        "the second lacks. Both remove repeats.")},
    {"with|cte|commontableexpression|公用表表达式|公共表表达式", "SQL-068",
     N_("`WITH name AS (...)` names a query, which the rest of the statement can read like a "
        "table. It is called a common table expression. With `RECURSIVE` it may read its own "
        "rows.")},
    {"window|over|partitionby|窗口|开窗", "SQL-076, SQL-064",
     N_("A window function, written with `OVER (...)`, computes a value for each row from related "
        "rows, without merging them as `GROUP BY` does. `PARTITION BY` says which rows are "
        "related.")},
    {"rank|denserank|rownumber|排名", "SQL-077",
     N_("`ROW_NUMBER` numbers rows 1, 2, 3 even where they tie. `RANK` gives tied rows one number "
        "and then skips, as in 1, 1, 3. `DENSE_RANK` does not skip: 1, 1, 2.")},
    {"primarykey|主键", NULL,
     N_("A primary key is the column, or the columns, whose values tell each row of a table from "
        "every other.")},
    {"foreignkey|外键", "SQL-026",
     N_("A foreign key is a column whose values refer to rows of another table, usually by its "
        "primary key. Tables are mostly joined on these two.")},
    {"view|视图", NULL,
     N_("A view is a query that is stored under a name, and can be read like a table.")},
    {"index|indexes|索引", NULL,
     N_("An index lets the engine find rows by a column's value without reading the whole table. A "
        "`UNIQUE` one also forbids repeats.")},
    {"insert|update|delete|插入|更新|删除", "SQL-091",
     N_("`INSERT` adds rows to a table, `UPDATE` changes rows, and `DELETE` removes them. With no "
        "`WHERE`, the last two take every row.")},
    {"orderofexecution|executionorder|orderofclauses|执行顺序", "SQL-005",
     N_("A query works as if in this order: `FROM` with its joins, `WHERE`, `GROUP BY`, `HAVING`, "
        "`SELECT`, `DISTINCT`, `ORDER BY`, `LIMIT`.")},
};

static const Definition *definition_named(const char *name) {
    return TABLE_FIND(each, DEFINITIONS,
                      words_have(each->names, '|', g_ascii_strncasecmp, name, strlen(name)));
}

const Definition *definition_find(const char *term) {
    g_autoptr(Arena) arena = arena_new();
    const char *name = regex_replace_all(arena, term, "[ _-]", "");
    return definition_named(name)
               ?: definition_named(
                      regex_replace_all(arena, name, "(?i)(?<=...)s$|functions?$|函数$|值$", ""));
}
