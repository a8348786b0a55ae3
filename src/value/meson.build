value = declare_dependency(
  dependencies: sql,
  link_with: static_library('value',
    'calendar.c', 'compare.c', 'decimal.c', 'literal.c', 'result.c', 'type.c', 'type_name.c',
    'value.c',
    dependencies: sql))
