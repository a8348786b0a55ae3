function = declare_dependency(
  dependencies: value,
  link_with: static_library('function',
    'aggregate.c', 'arithmetic.c', 'bits.c', 'call.c', 'cast.c', 'catalog.c', 'choice.c',
    'coerce.c', 'date_format.c', 'date_mysql.c', 'date_postgres.c', 'date_sqlite.c', 'exact.c',
    'fold.c', 'function.c', 'math.c', 'moment.c', 'pattern.c', 'rounding.c', 'signature.c',
    'substring.c', 'text.c',
    dependencies: value))
