counters = declare_dependency(
  dependencies: base,
  link_with: static_library('counters', 'atlas.c', 'flow.c', 'instrument.c', 'notes.c', 'tally.c',
    dependencies: base))
