SELECT format('SELECT %L, md5(string_agg(t::text, '','' ORDER BY t::text)) FROM ONLY %1$s t', oid::regclass)
  FROM pg_class
  WHERE oid >= 16384 AND relkind IN ('r', 'm') AND relpersistence = 'p' AND relispopulated
  ORDER BY oid \gexec
