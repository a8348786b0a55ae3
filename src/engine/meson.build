engine = declare_dependency(
  dependencies: [sql, sqlite],
  link_with: static_library('engine',
    'collector.c', 'driver.c', 'engine.c', 'sqlite.c', 'sqlite_api.c', 'sqlite_file.c',
    dependencies: [sql, sqlite]))
