sql = declare_dependency(
  dependencies: base,
  link_with: static_library('sql',
    'dialect.c', 'lexer.c', 'limit.c', 'parser.c', 'parse_call.c', 'parse_ddl.c', 'parse_element.c',
    'parse_expr.c', 'parse_query.c', 'print.c',
    dependencies: base))
