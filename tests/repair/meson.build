test('repair',
  executable('test_repair', 'test_repair.c', dependencies: repair),
  env: {'G_TEST_SRCDIR': meson.current_source_dir()},
  protocol: 'tap')
