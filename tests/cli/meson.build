foreach name : ['cases', 'process']
  test('cli/' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: base),
    env: {
      'G_TEST_SRCDIR': meson.current_source_dir(),
      'SQLATTEST': sqlattest.full_path(),
      'PROJECT': meson.project_source_root(),
    },
    depends: sqlattest,
    protocol: 'tap',
    timeout: 60)
endforeach
