search = declare_dependency(
  dependencies: eval,
  link_with: static_library('search',
    'candidates.c', 'domains.c', 'enumerate.c', 'alphabet.c', 'generator.c', 'readable.c', 'shrink.c',
    dependencies: eval))
