lab = declare_dependency(
  dependencies: [cluster, psql, report],
  link_with: static_library('lab',
    'case.c', 'finish.c', 'goal.c', 'janitor.c', 'lab.c', 'shelf.c', 'shrink.c', 'statement.c',
    dependencies: [cluster, psql, report]))
