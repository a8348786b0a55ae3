data = declare_dependency(
  dependencies: [witness, cc.find_library('csv')],
  link_with: static_library('data',
    'convert.c', 'data.c', 'describe.c', 'extract.c', 'glance.c', 'guard.c',
    'load_csv.c', 'load_database.c', 'load_foreign.c', 'load_script.c', 'notation.c', 'run.c',
    'run_foreign.c', 'sheet.c', 'store.c',
    dependencies: witness))
