test('check',
  executable('test_check', 'test_check.c', 'faulty_engine.c', dependencies: check),
  env: {'G_TEST_SRCDIR': meson.current_source_dir()},
  protocol: 'tap')

# It is loaded into a linker namespace that has no sanitizer runtime.
brittle_sqlite = shared_library('brittle_sqlite', 'brittle_sqlite.c',
  c_args: '-fno-sanitize=all',
  link_args: '-fno-sanitize=all',
  dependencies: [sqlite, cc.find_library('dl')],
  override_options: ['b_lto=false'])

check_commands = executable('test_commands', 'test_commands.c',
  c_args: [
    '-DSQLATTEST="@0@"'.format(sqlattest.full_path()),
    '-DBRITTLE_SQLITE="@0@"'.format(brittle_sqlite.full_path()),
  ],
  dependencies: [engine, test_support])

test('check-commands', check_commands, depends: [sqlattest, brittle_sqlite], protocol: 'tap')
foreach kind : ['postgres', 'mariadb', 'hsqldb']
  test('check-' + kind, check_commands, args: kind, depends: sqlattest, protocol: 'tap')
endforeach
