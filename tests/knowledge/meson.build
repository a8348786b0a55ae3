foreach name : ['entries', 'lookup']
  test('knowledge-' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: knowledge),
    env: {'G_TEST_SRCDIR': meson.current_source_dir()},
    protocol: 'tap')
endforeach
