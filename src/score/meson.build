score = declare_dependency(
  dependencies: [cluster, patch, psql],
  link_with: static_library('score',
    'merge.c', 'metrics.c', 'run.c', 'submission.c',
    dependencies: [cluster, patch, psql]))
