sql = declare_dependency(
  dependencies: base,
  link_with: static_library('sql',
    'dialect.c',
    dependencies: base))
