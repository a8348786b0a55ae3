cluster = declare_dependency(
  dependencies: [counters, patch],
  link_with: static_library('cluster', 'build.c', 'cluster.c', 'compile.c', 'jail.c', 'mirror.c',
    dependencies: [counters, patch]))
