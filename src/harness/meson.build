kit = files('kit/at_exit.c.in', 'kit/contents.sql', 'kit/initdb.sh', 'kit/profiles.conf',
  'kit/run.sh', 'kit/workload.sql')
foreach name : [
  'archive', 'autovacuum', 'bad_settings', 'cascade', 'checksums', 'command_line', 'crash',
  'decoding', 'ordinary_user', 'prepared', 'publication', 'restart', 'single_user', 'standby',
  'subscription', 'synchronous', 'tablespace']
  kit += files('scenarios' / name + '.pl')
endforeach
kit_files = custom_target('kit files',
  input: kit,
  output: 'kit_files.c',
  capture: true,
  command: [embed, 'KIT_FILES', '@INPUT@'])

harness = declare_dependency(
  dependencies: mine,
  link_with: static_library('harness',
    'agenda.c', 'draft.c', 'explore.c', 'footprint.c', 'quarry.c', 'reduce.c', 'regex.c',
    'script.c', 'settings.c', 'shrink.c', 'spec.c', 'test.c', 'venue.c', kit_files,
    dependencies: mine))
