foreach name : ['diff', 'enumerate', 'gen']
  test('witness/' + name,
    executable('test_' + name, 'test_' + name + '.c', 'fixture.c', dependencies: witness),
    env: {'G_TEST_SRCDIR': meson.current_source_dir()},
    protocol: 'tap',
    timeout: 60)
endforeach
