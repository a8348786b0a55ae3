test('property-engines',
  executable('test_engines', 'test_engines.c', 'known_bugs.c', 'trial.c',
    dependencies: [invent, search, engine, test_support]),
  env: {'G_TEST_SRCDIR': meson.current_source_dir()},
  protocol: 'tap',
  timeout: 60)

test('property-damage',
  executable('test_damage', 'test_damage.c', dependencies: [invent, search, test_support]),
  protocol: 'tap')
