prompt = declare_dependency(
  dependencies: [model, patch, psql],
  link_with: static_library('prompt',
    'asker.c', 'cache.c', 'compose.c', 'examples.c', 'reply.c', 'rounds.c',
    dependencies: [model, patch, psql]))
