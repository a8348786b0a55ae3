-- Other ways to say the value {@}. A comment names the nodes that the server makes of it.

-- CoalesceExpr
COALESCE({@}, {NULL|NULL|NULL, NULL})

-- CaseExpr CaseWhen
CASE WHEN {true|now() IS NOT NULL} THEN {@} END

-- CaseExpr CaseTestExpr
CASE {@} WHEN {@} THEN {@} END

-- MinMaxExpr
{GREATEST|LEAST}({@}, {@})

-- NullIfExpr
NULLIF({@}, NULL)

-- SubLink SubPlan InitPlan Param subquery
(SELECT {@}{| OFFSET 0| FROM generate_series(1, 1)})

-- SubscriptingRef ArrayExpr subscript
(ARRAY[{@}])[1]

-- ArrayExpr ArrayCoerceExpr
ARRAY[{@}]{|::text[]}

-- FieldSelect RowExpr field
(ROW({@})).f1

-- RowExpr record composite
ROW({@}{|, 1})

-- CoerceViaIO RelabelType FuncExpr coercion
({@})::{text|varchar|text::int|bigint|numeric|float8}

-- TypeCast coercion
CAST({@} AS {type})

-- CollateExpr RelabelType
({@} COLLATE {"C"|"POSIX"|"default"})

-- OpExpr operator
({@} {+ 0|+ 1|* -1|/ 2|% 2|/ 0})

-- OpExpr
({@} || {@})

-- NullTest BooleanTest
({@} IS {NULL|NOT NULL|NOT TRUE|UNKNOWN})

-- BoolExpr
({@} {AND|OR|AND NOT} {@})

-- ScalarArrayOpExpr
({@} {= ANY|<> ALL} (ARRAY[{@}, NULL]))

-- DistinctExpr RowCompareExpr
(({@}, 1) {<|=|IS DISTINCT FROM} ({@}, 2))

-- Aggref aggregate
{min|count|array_agg}({|DISTINCT} {@}){| FILTER (WHERE true)}

-- WindowFunc window
{min|first_value|lag}({@}) OVER ({|ORDER BY 1})

-- srf ProjectSet
unnest(ARRAY[{@}, {@}])

-- SetToDefault Const
{DEFAULT|NULL}

{operand}
