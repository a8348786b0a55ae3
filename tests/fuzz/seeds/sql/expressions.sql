SELECT CASE b WHEN 1 THEN 'é' ELSE c || "c" END COLLATE nocase, CAST(e AS decimal(3, 1)), x'0a',
       (a, b) < (1, 2), coalesce(-a % 2, 0x1F), f IS NOT TRUE /* why */ -- end
FROM t
