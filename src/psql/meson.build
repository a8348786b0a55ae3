psql = declare_dependency(
  dependencies: base,
  link_with: static_library('psql',
    'blocks.c', 'danger.c', 'lexer.c', 'quote.c', 'screen.c', 'script.c', 'value.c',
    dependencies: base))
