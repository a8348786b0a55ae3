psql = declare_dependency(
  dependencies: base,
  link_with: static_library('psql',
    'lexer.c', 'quote.c', 'script.c', 'value.c',
    dependencies: base))
