test('rules',
  executable('test_rules', 'test_rules.c', dependencies: rules),
  env: {'G_TEST_SRCDIR': meson.current_source_dir()},
  protocol: 'tap',
  timeout: 120)
