foreach name : ['repair', 'damage']
  test('repair-' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: repair),
    env: {'G_TEST_SRCDIR': meson.current_source_dir()},
    protocol: 'tap')
endforeach
