foreach name : ['progress', 'workers']
  test('base-' + name, executable('test_' + name, 'test_' + name + '.c', dependencies: base),
    protocol: 'tap')
endforeach
test('base/process', executable('test_process', 'test_process.c', dependencies: base), protocol: 'tap')
test('base/output',
  executable('test_output', 'test_output.c',
    link_args: ['-Wl,--wrap=access', '-Wl,--defsym=__wrap_access=access_in_test'],
    dependencies: base),
  protocol: 'tap')
