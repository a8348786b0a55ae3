foreach name : ['cases', 'process']
  test('cli/' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: base),
    env: {
      'SQLATTEST': sqlattest.full_path(),
      'PROJECT': meson.project_source_root(),
    },
    depends: sqlattest,
    protocol: 'tap',
    timeout: 60)
endforeach
