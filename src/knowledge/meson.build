built_in_entries = custom_target('built-in entries',
  output: 'built_in.c',
  depfile: 'built_in.d',
  command: [embed_folders, 'BUILT_IN_ENTRIES', meson.project_source_root() / 'knowledge'])

knowledge = declare_dependency(
  dependencies: [base, sqlite],
  link_with: static_library('knowledge',
    'entry.c', 'index.c', 'knowledge.c', built_in_entries,
    dependencies: [base, sqlite]))
