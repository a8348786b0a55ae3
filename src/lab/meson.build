lab = declare_dependency(
  dependencies: [cluster, psql, report],
  link_with: static_library('lab',
    'brief.c', 'case.c', 'finish.c', 'goal.c', 'janitor.c', 'knobs.c', 'lab.c', 'shelf.c',
    'shrink.c', 'statement.c',
    dependencies: [cluster, psql, report]))
