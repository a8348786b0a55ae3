kit_files = custom_target(output: 'kit_files.c', depfile: 'kit_files.d',
  command: [embed_folders, 'KIT_FILES',
    meson.current_source_dir() / 'kit', meson.current_source_dir() / 'scenarios'])

harness = declare_dependency(
  dependencies: mine,
  link_with: static_library('harness',
    'agenda.c', 'draft.c', 'explore.c', 'footprint.c', 'lines.c', 'quarry.c', 'reduce.c',
    'script.c', 'settings.c', 'shrink.c', 'spec.c', 'test.c', 'venue.c', kit_files,
    dependencies: mine))
